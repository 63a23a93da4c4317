# recover without a budget, on clean and on flipped labels, with all attributes and a tenth.
name: recover-bias
seeds: 10
datasets:
  - {name: adult, params: {preparation: dbrf}}
scenario:
  attribute_ratio: [0.1, 1]
  label_bias: [0, 0.45]
methods:
  - {name: erm, params: {backbone: gbdt}}
  - recover
metrics: [accuracy, dp_gap, opp_gap]
