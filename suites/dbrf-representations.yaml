# Figure 4 of the DBRF paper, with probes: x, z without the label terms, and z under the full loss.
name: dbrf-representations
seeds: 5
datasets:
  - {name: adult, params: {preparation: dbrf}}
scenario:
  label_bias: 0.45
methods:
  - {name: dbrf, label: dbvae, params: {xi: 0, beta: 0, supervision_weight: 0, predictor: lr}}
  - {name: dbrf, params: {beta: 0.5}}
baseline: dbvae
metrics: [accuracy, dp_gap, probe_auc_linear, probe_auc]
save: representations
