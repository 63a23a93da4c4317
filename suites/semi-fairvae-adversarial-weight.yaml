# Figure 4 of the Semi-FairVAE paper: the adversarial weight λ.
name: semi-fairvae-adversarial-weight
seeds: 5
datasets: [adult]
scenario:
  attribute_ratio: 0.2
methods:
  - name: semi-fairvae
    params: {backbone: fm}
    grid: {adversarial_weight: [0, 0.2, 0.4, 0.6, 0.8, 1, 3, 10]}
baseline: semi-fairvae adversarial_weight=0.0
metrics: [accuracy, dp_gap, opp_gap]
