# The ranking half of the Semi-FairVAE paper's Figure 3, on MovieLens-100K.
name: movielens-unlabelled
seeds: 5
datasets:
  - {name: movielens-100k, params: {history: 20, title_words: 5, abstract_words: 3}}
scenario:
  attribute_ratio: 0.2
methods:
  - name: semi-fairvae
    params: {hidden: 32, word_size: 32, attention: 16, heads: 2, dropout: 0.1,
             batch_size: 512, epochs: 1, learning_rate: 0.03, backbone: nrms}
    grid: {unlabelled_share: [0, 0.5, 1]}
baseline: semi-fairvae unlabelled_share=0.0
