# Table 3 of the Semi-FairVAE paper: 3 backbones, 6 methods, 3 ratios and 5 seeds.
#
# Every method runs with its defaults, which adult-tuning.yaml chose on validation rows.
# `fairbench show METHOD` lists them.
name: adult
seeds: 5
datasets: [adult]
scenario:
  attribute_ratio: [0.1, 0.2, 0.5]
methods:
  - {name: erm, grid: &backbones {backbone: [lr, dnn, fm]}}
  - {name: al, grid: *backbones}
  - {name: st, label: al+st, params: {base: al}, grid: *backbones}
  - {name: dal, grid: *backbones}
  - {name: st, label: dal+st, params: {base: dal}, grid: *backbones}
  - {name: semi-fairvae, grid: *backbones}
metrics: [accuracy, dp_gap, opp_gap]
published: published/semi-fairvae-table-3.yaml
