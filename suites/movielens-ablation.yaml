# The ranking half of the Semi-FairVAE paper's Figure 2, on MovieLens-100K.
name: movielens-ablation
seeds: 5
datasets:
  - {name: movielens-100k, params: {history: 20, title_words: 5, abstract_words: 3}}
scenario:
  attribute_ratio: 0.2
methods:
  - name: semi-fairvae
    params: &narrow {hidden: 32, word_size: 32, attention: 16, heads: 2, dropout: 0.1,
                     batch_size: 512, epochs: 1, learning_rate: 0.03, backbone: nrms}
  - {name: semi-fairvae, label: no aware label, params: {<<: *narrow, decode_aware: false}}
  - {name: semi-fairvae, label: no free label, params: {<<: *narrow, decode_free: false}}
  - {name: semi-fairvae, label: no aware entropy, params: {<<: *narrow, aware_entropy_weight: 0}}
  - {name: semi-fairvae, label: no free entropy, params: {<<: *narrow, free_entropy_weight: 0}}
baseline: semi-fairvae
