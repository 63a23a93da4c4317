# The search that chose the defaults: 16 candidates for each method and backbone.
#
# It uses seeds that the Adult suite does not, and measures no test row. The budget lies about one
# standard error under the smallest parity gap that the paper reports at 10% (0.1106).
name: adult-tuning
seeds: [100, 101, 102, 103, 104]
split: validation
datasets: [adult]
scenario:
  attribute_ratio: 0.1
select: {rule: budget, metric: accuracy, gap: dp_gap, budget: 0.105, view: clean, across_seeds: true}
metrics: [accuracy, dp_gap, opp_gap, positive_rate]
methods:
  - name: erm
    grid: {backbone: [lr, dnn, fm]}
    tune: {learning_rate: [0.001, 0.003, 0.01, 0.03], dropout: [0, 0.1, 0.2, 0.3]}
    select: {rule: best}

  - name: al
    params: {backbone: lr}
    tune:
      adversarial_weight: [2, 3, 4.5, 7]
      adversary_decay: [0.02, 0.05]
      learning_rate: [0.01, 0.03]
  - name: st
    label: al+st
    params: {backbone: lr, base: al}
    tune:
      adversarial_weight: [2, 3, 4.5, 7]
      adversary_decay: [0.02, 0.05]
      confidence: [0.6, 0.9]
  - name: dal
    params: {backbone: lr}
    tune:
      adversarial_weight: [0.1, 0.2, 0.4, 0.8]
      adversary_decay: [0.3, 1]
      orthogonality_weight: [0.003, 0.03]
  - name: st
    label: dal+st
    params: {backbone: lr, base: dal, adversary_decay: 1}
    tune:
      adversarial_weight: [0.1, 0.2, 0.4, 0.8]
      orthogonality_weight: [0.003, 0.03]
      confidence: [0.6, 0.9]
  - name: semi-fairvae
    params: {backbone: lr}
    tune:
      adversarial_weight: [0.1, 0.2, 0.4, 0.8]
      adversary_decay: [0.3, 1]
      orthogonality_weight: [0.003, 0.03]

  - name: al
    params: {backbone: dnn}
    tune:
      adversarial_weight: [4, 6, 9, 14]
      adversary_decay: [0.7, 1.5]
      learning_rate: [0.003, 0.01]
  - name: st
    label: al+st
    params: {backbone: dnn, base: al}
    tune:
      adversarial_weight: [4, 6, 9, 14]
      adversary_decay: [0.7, 1.5]
      confidence: [0.6, 0.9]
  - name: dal
    params: {backbone: dnn}
    tune:
      adversarial_weight: [0.05, 0.1, 0.2, 0.4]
      adversary_decay: [1, 2]
      orthogonality_weight: [0.1, 1]
  - name: st
    label: dal+st
    params: {backbone: dnn, base: dal, adversary_decay: 1}
    tune:
      adversarial_weight: [0.05, 0.1, 0.2, 0.4]
      orthogonality_weight: [0.1, 1]
      confidence: [0.6, 0.9]
  - name: semi-fairvae
    params: {backbone: dnn}
    tune:
      adversarial_weight: [0.05, 0.1, 0.2, 0.4]
      adversary_decay: [1, 2]
      orthogonality_weight: [0.1, 1]

  - name: al
    params: {backbone: fm}
    tune:
      adversarial_weight: [2, 3, 4.5, 7]
      adversary_decay: [0.01, 0.03]
      learning_rate: [0.003, 0.01]
  - name: st
    label: al+st
    params: {backbone: fm, base: al}
    tune:
      adversarial_weight: [2, 3, 4.5, 7]
      adversary_decay: [0.01, 0.03]
      confidence: [0.6, 0.9]
  - name: dal
    params: {backbone: fm}
    tune:
      adversarial_weight: [0.05, 0.1, 0.2, 0.4]
      adversary_decay: [0.5, 1]
      orthogonality_weight: [0.1, 1]
  - name: st
    label: dal+st
    params: {backbone: fm, base: dal, adversary_decay: 1}
    tune:
      adversarial_weight: [0.05, 0.1, 0.2, 0.4]
      orthogonality_weight: [0.1, 1]
      confidence: [0.6, 0.9]
  - name: semi-fairvae
    params: {backbone: fm}
    tune:
      adversarial_weight: [0.05, 0.1, 0.2, 0.4]
      adversary_decay: [0.5, 1]
      orthogonality_weight: [0.1, 1]
