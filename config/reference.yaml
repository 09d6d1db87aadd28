# Merged over config/cpu.yaml, this made results/reference. It asks what the paper's models and a faithful estimator change.
models:
  large-target: openai-community/gpt2-large
  large-proposal: google-bert/bert-large-cased

datasets:
  pud-100: null
  pud-300:
    source: {ud: English-PUD, release: "2.11"}
    train: {ud: English-EWT, release: "2.11", split: train}
    subsample: 300
    cite: pud
    scorers:
      forward-cmi: {window: 8}
      masked-embedding: {window: 8}
      mlmbias: {subsample: 8}

scorers:
  one-pass: {retrain: true}
  delta-energy-large:
    method: delta-energy
    estimator: sweep
    window: 11
    target: large-target
    proposal: large-proposal
    precision: float32
    subsample: 100
  joint: {method: delta-energy, estimator: joint, window: 11, precision: float32, subsample: 200, shards: 2}

systems:
  delta-energy-large: {scores: [delta-energy-large], constraints: paper, tables: [table2]}
  joint: {scores: [joint], constraints: paper, tables: [table2]}

report:
  effects:
    - [delta-energy-large, delta-energy]
    - [delta-energy-large, perturbed-masking]
    - [joint, delta-energy]
    - [joint, perturbed-masking]

languages: {in_summary: true}
