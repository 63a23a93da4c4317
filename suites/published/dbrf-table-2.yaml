# Copied from the paper, whose authors measured them. fairbench only shows them beside its own.
source: Zhang, Zhou, Li, Wang and Chen, Table 2
figures:
  - {label: dbvae+umi+lp, label_bias: 0.45, accuracy: 0.8383, dp_gap: 0.16}
  - {label: dbvae, label_bias: 0.45, accuracy: 0.8050, dp_gap: 0.28}
  - {label: dbvae+lp, label_bias: 0.45, accuracy: 0.7989, dp_gap: 0.05}
  - {label: dbvae+umi, label_bias: 0.45, accuracy: 0.8075, dp_gap: 0.12}
  - {label: dbvae+xi, label_bias: 0.45, accuracy: 0.7922, dp_gap: 0.33}
  - {label: dbvae+beta, label_bias: 0.45, accuracy: 0.7851, dp_gap: 0.06}
  - {label: dbvae+beta+lp, label_bias: 0.45, accuracy: 0.7921, dp_gap: 0.06}
