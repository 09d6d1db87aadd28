# Both studies on real treebanks, sized for two cores.
require_gpu: false
precision: half
threads: 1
shards: 1

models:
  target: openai-community/gpt2
  proposal: google-bert/bert-base-cased

datasets:
  ewt-test-10:
    scorers:
      mlmbias: {subsample: 250}
  pud:
    models: {target: openai-community/gpt2}
    scorers: {mlmbias: null}
    skip: [delta-energy, perturbed-masking, mlmbias]
  pud-100:
    source: {ud: English-PUD, release: "2.11"}
    train: {ud: English-EWT, release: "2.11", split: train}
    subsample: 100
    cite: pud
    scorers:
      forward-cmi: {window: 8}
      masked-embedding: {window: 8}
      mlmbias: {subsample: 8}
  wsj-22: {subsample: 300, max_words: 20}
  ewt-dev: {subsample: 300, max_words: 20}

scorers:
  delta-energy: {estimator: sweep}
  mlmbias: {sweeps: 15, subsample: 60}

cpmi:
  compare: [word2vec, bert-base, bert-large, distilbert, bart-base, roberta, mbert, gpt2,
            pos-bert-base, ib-bert-base, lstm, onlstm, onlstm-syd]
  multilingual: mbert-sample
  max_words: 10
  releases: {Japanese: "2.5"}  # the same file as in the study of twenty languages
  scorers:
    word2vec: {training: {size: 100}}
    bert-base: {context: 0}
    bert-large: {context: 0, subsample: 100}
    distilbert: {context: 0}
    bart-base: {method: pmi, proposal: facebook/bart-base, subsample: 100}
    roberta: {context: 0, subsample: 100}
    mbert: {context: 0, subsample: 100}
    mbert-sample: {method: pmi, proposal: multilingual, subsample: 100}
    pos-bert-base: {training: {sentences: 2000}, subsample: 100}
    ib-bert-base: {training: {sentences: 2000}, subsample: 100}
    lstm: &small
      training: {embedding: 100, hidden: 200, layers: 2, vocabulary: 5000, epochs: 4, batch: 32,
                 optimiser: adam, rate: 0.005, dropout: 0.15}
    onlstm: *small
    onlstm-syd: *small
