name: "example"
seeds: 3
datasets: [adult]
scenario:
  attribute_ratio: 0.1
methods:
  - {name: erm, params: {backbone: lr}}
  - {name: "example", grid: {strength: [0.5, 1]}}
