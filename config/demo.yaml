# The whole workflow in a few minutes, with small models, on a model-labelled treebank. Its figures are no benchmark.
require_gpu: false
precision: float32
threads: 1
shards: 1
pathvars: {results: results/demo}

models:
  target: distilbert/distilgpt2
  proposal: &masked distilbert/distilbert-base-uncased
  perturbed: *masked
  gibbs: *masked
  embedding: *masked
  multilingual: *masked
  encoder: *masked

datasets:
  demo:
    source: resources/demo-test.conllu
    train: resources/demo-train.conllu
    max_words: 10
    cite: ewt-dev-10
  example:
    train: resources/demo-train.conllu
  ewt-dev-10: null
  ewt-test-10: null
  pud: null
  ewt-dev: null

scorers:
  delta-energy: {estimator: sweep, candidates: 6}
  forward-cmi: {candidates: 8}
  masked-embedding: {layer: 3}
  mlmbias: {sweeps: 5, subsample: 10}
  one-pass: &one-pass
    layers: [2, 4]
    training: {seeds: 2, rounds: 2, batch: 4, texts: [{source: resources/demo-train.conllu}]}
  random-encoder: *one-pass
  student: &student
    encoder: encoder
    depth: 2
    training: {tuned_layers: 1, epochs: 4, batch: 100, texts: [{source: resources/demo-train.conllu}]}
  student-small: null
  transfer: null
  supervised: *student

report: {dataset: demo}

cpmi:
  english: [demo]
  compare: [word2vec, distilbert, ib-distilbert, onlstm-syd]
  languages: [demo]
  scorers:
    word2vec: {training: {size: 16, min_count: 1}}
    distilbert: {proposal: proposal, context: 0}
    ib-distilbert: {method: pos-pmi, training: {probe: bottleneck}}
    onlstm-syd:
      training: {embedding: 20, hidden: 40, layers: 2, epochs: 30, optimiser: adam, rate: 0.01}
    mbert: {context: 0}

languages:
  compare: [demo]
  layers: {dataset: demo}
