# Merged over config/cpu.yaml, this made results/reference: delta-energy with the paper's own models, and gpt2 beside it.
models:
  large-target: openai-community/gpt2-large
  large-proposal: google-bert/bert-large-cased

datasets:
  pud:
    skip: [delta-energy, delta-energy-gpt2, perturbed-masking, mlmbias]
  pud-100: null
  pud-300:
    source: {ud: English-PUD, release: "2.11"}
    train: {ud: English-EWT, release: "2.11", split: train}
    subsample: 300
    cite: pud
    skip: [delta-energy-gpt2]
    scorers:
      delta-energy: {target: target, proposal: proposal}  # gpt2 stands in for opt-125m
      forward-cmi: {window: 8}
      masked-embedding: {window: 8}
      mlmbias: {subsample: 8}

scorers:
  one-pass: {retrain: true}
  delta-energy:
    method: delta-energy
    estimator: sweep
    window: 11
    target: large-target
    proposal: large-proposal
  delta-energy-gpt2: &gpt2 {method: delta-energy, estimator: sweep, window: 11}
  delta-energy-gpt2-no-pos: {<<: *gpt2, pos: false}
  joint-gpt2: {<<: *gpt2, estimator: joint, precision: float32, subsample: 200, shards: 2}

systems:
  delta-energy-gpt2: {scores: [delta-energy-gpt2], constraints: paper, tables: [table1, table2, table4]}
  delta-energy-gpt2-no-pos: {scores: [delta-energy-gpt2-no-pos], constraints: paper, tables: [table2]}
  joint-gpt2: {scores: [joint-gpt2], constraints: paper, tables: [table2]}

report:
  effects:
    - [delta-energy, delta-energy-gpt2]
    - [delta-energy-gpt2, perturbed-masking]
    - [delta-energy-gpt2-no-pos, delta-energy-gpt2]
    - [joint-gpt2, delta-energy-gpt2]
    - [joint-gpt2, perturbed-masking]

languages: {in_summary: true}
