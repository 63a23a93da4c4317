# The grid of the Semi-FairVAE paper's Table 4, on MovieLens-100K in place of its private data.
#
# The models are narrowed, and train for one pass, so that the grid suits a laptop.
name: movielens
seeds: 5
datasets:
  - {name: movielens-100k, params: {history: 20, title_words: 5, abstract_words: 3}}
scenario:
  attribute_ratio: [0.1, 0.2, 0.5]
methods:
  - name: erm
    params: &narrow {hidden: 32, word_size: 32, attention: 16, heads: 2, dropout: 0.1,
                     batch_size: 512, epochs: 1, learning_rate: 0.03, category_size: 16}
    grid: &backbones {backbone: [naml, lstur, nrms]}
  - {name: al, params: *narrow, grid: *backbones}
  - {name: st, label: al+st, params: {<<: *narrow, base: al, predictor_steps: 50}, grid: *backbones}
  - {name: dal, params: *narrow, grid: *backbones}
  - {name: st, label: fairrec+st, params: {<<: *narrow, base: dal, predictor_steps: 50}, grid: *backbones}
  - {name: semi-fairvae, params: *narrow, grid: *backbones}
metrics: [auc, attribute_accuracy_at_5, auc_gap, mrr, ndcg_at_10]
