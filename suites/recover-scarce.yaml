# recover's budgets with few attributes, with and without the column that gives sex away.
name: recover-scarce
seeds: 20
datasets:
  - adult
  - {name: adult, params: {relationship: false}}
scenario:
  attribute_ratio: [0.01, 0.1]
methods:
  - {name: erm, params: {backbone: gbdt}}
  - {name: recover, grid: {max_dp_gap: [0.114, 0.057]}}
  - {name: recover, label: recover-both, params: {max_dp_gap: 0.114, max_opp_gap: 0.058}}
frontier: {budget: 0.114}
metrics: [accuracy, dp_gap, opp_gap]
