# Figure 3 of the Semi-FairVAE paper: how many rows without attributes the VAE's terms use.
name: semi-fairvae-unlabelled
seeds: 5
datasets: [adult]
scenario:
  attribute_ratio: 0.2
methods:
  - name: semi-fairvae
    params: {backbone: fm}
    grid: {unlabelled_share: [0, 0.2, 0.4, 0.6, 0.8, 1]}
baseline: semi-fairvae unlabelled_share=0.0
metrics: [accuracy, dp_gap, opp_gap]
