# The search that chose the autoencoders' defaults: 12 candidates for each method.
#
# It uses seeds that the label-bias suite does not, and measures none of their test rows.
name: label-bias-tuning
seeds: [100, 101, 102, 103]
split: validation
datasets:
  - {name: adult, params: {preparation: dbrf}}
scenario:
  label_bias: [0, 0.45]
select: {rule: best, metric: accuracy, view: clean, across_seeds: true, across_scenarios: true}
metrics: [accuracy, dp_gap, positive_rate]
methods:
  - name: erm
    params: {hidden: 30}
    tune: {learning_rate: [0.001, 0.003, 0.01, 0.03], dropout: [0, 0.1, 0.2]}
  - name: vae
    tune: {kl_weight: [0.0003, 0.003, 0.01, 0.03, 0.1, 0.2], learning_rate: [0.01, 0.03]}
  - name: fvae
    tune: {kl_weight: [0.003, 0.03], alpha: [1, 3], beta: [100, 200, 400]}
  - name: ffvae
    tune: {kl_weight: [0.01, 0.03], alpha: [0.03, 0.1], gamma: [0.001, 0.003, 0.01]}
  - name: dbrf
    from_label_bias: {0.35: {beta: 0.5}}
    tune: {kl_weight: [0.1, 0.2, 0.3], supervision_weight: [1, 3], gamma: [0.003, 0.01]}
