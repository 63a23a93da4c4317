# Figure 3 of the DBRF paper: β against ξ, then α, then λ, on Adult at flip rate 0.45.
name: dbrf-hyperparameters
seeds: 10
datasets:
  - {name: adult, params: {preparation: dbrf}}
scenario:
  label_bias: 0.45
methods:
  - {name: dbrf, grid: {beta: [0.1, 0.3, 0.5, 0.7], xi: [0.1, 0.3, 0.5, 0.7]}}
  - {name: dbrf, label: vary-alpha, params: {beta: 0.5}, grid: {alpha: [0.2, 0.4, 0.6, 0.8, 1.0]}}
  - {name: dbrf, label: vary-lambda, params: {beta: 0.5}, grid: {compression: [0.1, 0.3, 0.5, 0.7, 0.9]}}
baseline: dbrf beta=0.5 xi=0.1
metrics: [accuracy, dp_gap]
