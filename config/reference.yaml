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
  student: {retrain: true}
  student-small: {retrain: true}
  delta-energy:
    method: delta-energy
    estimator: sweep
    window: 11
    target: large-target
    proposal: large-proposal
  delta-energy-gpt2: &gpt2 {method: delta-energy, estimator: sweep, window: 11}
  delta-energy-gpt2-no-pos: {<<: *gpt2, pos: false}
  joint-gpt2: &joint {<<: *gpt2, estimator: joint, precision: float32, subsample: 200, shards: 2}
  joint-gpt2-no-pos: {<<: *joint, pos: false, shards: 1}
  joint-gpt2-24: &rung {<<: *joint, candidates: 24, subsample: 80, shards: 1}
  joint-gpt2-256: {<<: *rung, candidates: 256, cells: 576}
  mh-gpt2: &sampled {<<: *gpt2, estimator: mh, precision: int8, subsample: 60, shards: 2}
  guided-gpt2: {<<: *sampled, estimator: guided, shards: 1}
  joint-large: &large
    <<: *gpt2
    estimator: joint
    target: large-target
    proposal: large-proposal
    precision: int8
    subsample: 120
    shards: 2
  joint-large-float32: {<<: *large, precision: float32, subsample: 10}  # to show what int8 changes
  delta-energy-gpt2-authors: {<<: *gpt2, conventions: authors, precision: float32, subsample: 200}
  pmi-large: {method: pmi, proposal: large-proposal, subsample: 200, shards: 2}

systems:
  delta-energy-gpt2: {scores: [delta-energy-gpt2], constraints: paper, tables: [table1, table2, table4]}
  delta-energy-gpt2-no-pos: {scores: [delta-energy-gpt2-no-pos], constraints: paper, tables: [table2]}
  joint-gpt2: {scores: [joint-gpt2], constraints: paper, tables: [table2]}
  joint-gpt2-no-pos: {scores: [joint-gpt2-no-pos], constraints: paper, tables: []}
  joint-gpt2-24: {scores: [joint-gpt2-24], constraints: paper, tables: []}
  joint-gpt2-256: {scores: [joint-gpt2-256], constraints: paper, tables: []}
  guided-gpt2: {scores: [guided-gpt2], constraints: paper, tables: []}
  mh-gpt2: {scores: [mh-gpt2], constraints: paper, tables: [table1, table2]}
  joint-large: {scores: [joint-large], constraints: paper, tables: [table1, table2]}
  joint-large-float32: {scores: [joint-large-float32], constraints: paper, tables: []}
  delta-energy-gpt2-authors: {scores: [delta-energy-gpt2-authors], constraints: paper, tables: []}
  pmi-signed: {scores: [pmi], tables: []}
  pmi-large: {scores: [pmi-large], absolute: true, tables: []}
  pmi-large-signed: {scores: [pmi-large], tables: []}

report:
  names:
    delta-energy-gpt2: Delta-energy
    delta-energy-gpt2-no-pos: Delta-energy
    joint-gpt2: Delta-energy
    joint-gpt2-no-pos: Delta-energy
    joint-gpt2-24: Delta-energy
    joint-gpt2-256: Delta-energy
    guided-gpt2: Delta-energy
    mh-gpt2: Delta-energy
    joint-large: Delta-energy
    joint-large-float32: Delta-energy
    delta-energy-gpt2-authors: Delta-energy
    pmi-signed: Signed PMI
    pmi-large: PMI
    pmi-large-signed: Signed PMI
  ladder: [delta-energy-gpt2, joint-gpt2-24, joint-gpt2, joint-gpt2-256, guided-gpt2, mh-gpt2]
  sampler: mh-gpt2
  effects:
    - [delta-energy, delta-energy-gpt2]
    - [delta-energy-gpt2, perturbed-masking]
    - [delta-energy-gpt2-no-pos, delta-energy-gpt2]
    - [delta-energy-gpt2-authors, delta-energy-gpt2]
    - [joint-gpt2, delta-energy-gpt2]
    - [joint-gpt2, perturbed-masking]
    - [joint-gpt2-no-pos, joint-gpt2]
    - [joint-gpt2-24, joint-gpt2]
    - [joint-gpt2-256, joint-gpt2]
    - [joint-gpt2-256, perturbed-masking]
    - [mh-gpt2, joint-gpt2]
    - [mh-gpt2, guided-gpt2]
    - [mh-gpt2, perturbed-masking]
    - [joint-large, perturbed-masking]
    - [joint-large, delta-energy]
    - [joint-large, joint-gpt2]
    - [joint-large, joint-large-float32]
    - [pmi-signed, pmi]
    - [pmi-large, pmi]
    - [pmi-large-signed, pmi]

languages:
  in_summary: true
  kept: [student, one-pass, one-pass-own-tags, rules]
  # transfer runs only on the small treebanks here. `make starting` measures it on PUD.
  systems: [adjacent, rules, refined-rules, random-encoder, one-pass, one-pass-own-tags, student-small, student,
            supervised]
