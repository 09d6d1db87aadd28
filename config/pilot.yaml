# Tries a cluster in minutes: every rule, the paper's models and its sampler, on a few sentences with short chains.
#   snakemake all cpmi languages --profile slurm --configfile config/pilot.yaml
# Its figures mean nothing, but later estimates use its speeds.
pathvars: {results: results/pilot}

datasets:
  ewt-dev-10: {subsample: 150, cite: nothing}
  ewt-test-10: null
  pud: {subsample: 4, cite: nothing, scorers: {mlmbias: {sweeps: 5}}}
  ewt-dev: {subsample: 4, max_words: 4, lexicon: held-out}

scorers:
  # Its steps are as large as a real run's: as many chains at once, and two new tries, as in most steps of a whole chain.
  delta-energy: {samples: 4, thinning: 1, burn_in: 36, tries: 2}
  guided: {method: delta-energy, estimator: guided, window: 11, subsample: 40}
  mlmbias: {sweeps: 5, subsample: 40}
  one-pass: &one-pass
    training:
      seeds: 1
      rounds: 1
      texts: &few [{source: {ud: English-EWT, release: "2.11", split: train}, sentences: 50}]
  random-encoder: *one-pass
  student: {encoder: encoder, depth: 2, training: {tuned_layers: 1, epochs: 1, texts: *few}}
  student-small: null
  transfer: null
  supervised: null

systems:
  dmv: {grammar: {iterations: 3, max_words: 6}}
  lcdmv: {grammar: {iterations: 3, max_words: 6}}

report: {grid: [none, paper]}

cpmi:
  english: [ewt-dev]
  compare: [word2vec, lstm]
  languages: [ewt-dev]
  systems: [forward-cmi]
  scorers:
    word2vec: {training: {size: 16, epochs: 1}}
    lstm: {training: {embedding: 20, hidden: 20, layers: 1, epochs: 1, sentences: 200}}
    mbert: {context: 0}

languages:
  compare: [ewt-dev]
  beside: []
  layers: {models: [encoder], sentences: 50}
