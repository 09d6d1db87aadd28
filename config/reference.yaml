# Merged over config/cpu.yaml, this made results/reference: delta-energy with the paper's own models, and gpt2 beside it.
models:
  large-target: openai-community/gpt2-large
  large-proposal: google-bert/bert-large-cased

datasets:
  pud:
    skip: [delta-energy, delta-energy-gpt2, perturbed-masking, mlmbias]
  pud-100:
    # gpt2 stands in for the paper's opt-125m, which is of the same size.
    scorers:
      delta-energy: {target: target, proposal: proposal, precision: half}

scorers:
  delta-energy: &large
    method: delta-energy
    estimator: sweep
    window: 11
    target: large-target
    proposal: large-proposal
    precision: float32
    subsample: 200
  # Table 3 derives this scorer by itself. It is written out only to give it a subsample.
  delta-energy-no-pos: {<<: *large, pos: false, subsample: 200}
  delta-energy-gpt2: &gpt2 {method: delta-energy, estimator: sweep, window: 11}
  delta-energy-gpt2-no-pos: {<<: *gpt2, pos: false}
  joint-gpt2: {<<: *gpt2, estimator: joint, precision: float32, subsample: 200}

systems:
  delta-energy-no-pos: {scores: [delta-energy-no-pos], constraints: paper, tables: []}
  delta-energy-gpt2: {scores: [delta-energy-gpt2], constraints: paper}
  cmi-gpt2: {scores: [{scorer: delta-energy-gpt2, quantity: cmi}], constraints: paper, tables: [table2, table4]}
  delta-energy-gpt2-no-pos: {scores: [delta-energy-gpt2-no-pos], constraints: paper, tables: [table2]}
  joint-gpt2: {scores: [joint-gpt2], constraints: paper, tables: [table2]}

report:
  effects:
    - [delta-energy, pmi]
    - [delta-energy, delta-energy-gpt2]
    - [joint-gpt2, delta-energy-gpt2]
    - [joint-gpt2, perturbed-masking]
