# Where recover's assumptions strain: unequal hiding, unequal flips, and flips that follow age.
name: recover-hard
seeds: 5
datasets:
  - {name: adult, params: {preparation: dbrf}}
scenario:
  attribute_ratio: 0.2
  label_bias: 0.4
  known_factors: [{}, {protected: 0.25}]
  flip_factors: [{}, {rest: 0.25}]
  flips_by: [null, age]
methods:
  - {name: erm, params: {backbone: gbdt}}
  - recover
  - {name: recover, label: recover-dp, params: {max_dp_gap: 0.1}}
metrics: [accuracy, dp_gap, opp_gap]
