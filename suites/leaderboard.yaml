# Every tabular method on three datasets: with scarce attributes, biased labels, both and neither.
#
# All run with their defaults, except that dnn is 64 wide.
name: leaderboard
seeds: 5
datasets: [adult, compas, bank]
scenario:
  attribute_ratio: [0.1, 1]
  label_bias: [0, 0.3]
methods:
  - {name: erm, params: {backbone: gbdt}}
  - recover
  - {name: recover, label: recover-dp, params: {max_dp_gap: 0.1}}
  - reweighing
  - jiang-nachum
  - exponentiated-gradient
  - threshold-optimizer
  - {name: erm, params: &narrow {hidden: 64}}
  - {name: al, params: *narrow}
  - {name: st, label: al+st, params: *narrow}
  - {name: dal, params: *narrow}
  - {name: semi-fairvae, params: *narrow}
  - {name: diffdp, params: *narrow}
  - {name: hsic, params: *narrow}
  - {name: laftr, params: *narrow}
  - {name: cgl, params: *narrow}
  - vae
  - fvae
  - ffvae
  - dbrf
metrics: [accuracy, dp_gap, opp_gap]
