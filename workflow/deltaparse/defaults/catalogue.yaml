# Every model, scorer, constraint set and system that has a name. The workflow and `deltaparse parse` both start here.
# The models and the estimator suit a laptop, and config/config.yaml puts the paper's in their place.
# To change an entry, give the same keys in a config file of your own.
models:
  target: openai-community/gpt2
  proposal: google-bert/bert-base-cased
  perturbed: google-bert/bert-base-uncased
  gibbs: google-bert/bert-base-cased
  embedding: FacebookAI/roberta-base
  multilingual: google-bert/bert-base-multilingual-cased
  encoder: FacebookAI/xlm-roberta-base
  # These publishers offer pickled weights. They are read with torch's weights-only loader.
  bart-large: {name: facebook/bart-large, allow_pickle: true}
  xlm: {name: FacebookAI/xlm-mlm-en-2048, allow_pickle: true}
  xlnet-base: {name: xlnet/xlnet-base-cased, allow_pickle: true}
  xlnet-large: {name: xlnet/xlnet-large-cased, allow_pickle: true}

# A scorer gives each pair of words a score.
scorers:
  delta-energy: {method: delta-energy, estimator: sweep, window: 11}
  forward-cmi: {method: forward-cmi}
  pmi: {method: pmi}
  perturbed-masking: {method: perturbed-masking, proposal: perturbed}
  masked-embedding: {method: masked-embedding, proposal: embedding}
  mlmbias: {method: mlmbias, proposal: gibbs}
  corpus-pmi: {method: corpus-pmi}
  adjacent: {method: adjacent}
  rules: {method: rules}
  refined-rules: {method: refined-rules}
  # The package has the weights that these settings make, so they are trained only if one changes, or with retrain: true.
  one-pass: &one-pass
    method: one-pass
    precision: int8
    training:
      seeds: 3
      # No PUD treebank is among them. Only the dev files of the last nine are used, and never their heads.
      texts:
        - {source: {ud: English-EWT, release: "2.11", split: train}, sentences: 2500}
        - {source: {ud: Chinese-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Finnish-TDT, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: German-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Indonesian-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Japanese-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Korean-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Russian-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Spanish-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Turkish-BOUN, release: "2.11", split: dev}, sentences: 450}
  random-encoder: {<<: *one-pass, random_weights: true}
  student: &student
    method: student
    encoder: FacebookAI/xlm-roberta-base
    precision: int8
    training: &teaching
      teacher: one-pass
      max_tokens: 50
      epochs: 2
      texts:
        - {source: {ud: English-EWT, release: "2.11", split: train}, sentences: 5000}
        - {source: {ud: Chinese-GSD, release: "2.11", split: dev}, sentences: 400}
        - {source: {ud: Czech-CAC, release: "2.11", split: dev}, sentences: 500}
        - {source: {ud: Finnish-TDT, release: "2.11", split: dev}, sentences: 800}
        - {source: {ud: French-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: German-GSD, release: "2.11", split: dev}, sentences: 650}
        - {source: {ud: Hebrew-IAHLTwiki, release: "2.11", split: dev}, sentences: 300}
        - {source: {ud: Indonesian-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Japanese-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Korean-GSD, release: "2.11", split: dev}, sentences: 600}
        - {source: {ud: Marathi-UFAL, release: "2.11", split: train}}
        - {source: {ud: Persian-Seraji, release: "2.11", split: dev}, sentences: 250}
        - {source: {ud: Russian-GSD, release: "2.11", split: dev}, sentences: 500}
        - {source: {ud: Spanish-GSD, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Swedish-Talbanken, release: "2.11", split: dev}, sentences: 450}
        - {source: {ud: Thai-TUD, release: "2.17", split: dev}, sentences: 300}
        - {source: {ud: Turkish-BOUN, release: "2.11", split: dev}, sentences: 800}
  student-small:
    <<: *student
    shipped: student-small
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    depth: 4
    training: {<<: *teaching, units: 512, tuned_layers: 4, epochs: 5, rate: 0.0004}
  # The ceiling: the same student, on gold trees.
  supervised: {<<: *student, training: {<<: *teaching, teacher: null}}
  # SUPERVISED: our most accurate parser, which learns from the gold trees of 17 languages.
  transfer:
    <<: *student
    shipped: transfer
    training:
      teacher: null
      max_tokens: 60
      epochs: 3
      masking: 0.1
      bfloat16: true
      texts:
        - {source: {ud: English-EWT, release: "2.11", split: train}, sentences: 4000}
        - {source: {ud: Chinese-GSD, release: "2.11", split: dev}}
        - {source: {ud: Czech-CAC, release: "2.11", split: dev}}
        - {source: {ud: Finnish-TDT, release: "2.11", split: dev}, sentences: 1000}
        - {source: {ud: French-GSD, release: "2.11", split: dev}, sentences: 900}
        - {source: {ud: German-GSD, release: "2.11", split: dev}}
        - {source: {ud: Hebrew-IAHLTwiki, release: "2.11", split: dev}}
        - {source: {ud: Indonesian-GSD, release: "2.11", split: dev}}
        - {source: {ud: Japanese-GSD, release: "2.11", split: dev}}
        - {source: {ud: Korean-GSD, release: "2.11", split: dev}}
        - {source: {ud: Marathi-UFAL, release: "2.11", split: train}}
        - {source: {ud: Persian-Seraji, release: "2.11", split: dev}}
        - {source: {ud: Russian-GSD, release: "2.11", split: dev}}
        - {source: {ud: Spanish-GSD, release: "2.11", split: dev}, sentences: 900}
        - {source: {ud: Swedish-Talbanken, release: "2.11", split: dev}}
        - {source: {ud: Thai-TUD, release: "2.17", split: dev}}
        - {source: {ud: Turkish-BOUN, release: "2.11", split: dev}}
  distance: {method: distance}
  random: {method: random}

# A constraint set says how scores become a tree.
constraints:
  none: {}
  projective: {decoder: projective}
  # The paper's list has UD v1's CONJ, so that CCONJ escapes it.
  paper: {adjacent: 0.5, halve: [ADP, AUX, DET, PART, SCONJ], forest: true}
  leaves:
    leaves: &function [ADP, AUX, CCONJ, DET, PART, SCONJ]
  leaves-projective: {leaves: *function, decoder: projective}
  right:
    leaves: *function
    decoder: projective
    sides: {ADP: right, AUX: right, CCONJ: right, DET: right, PART: right, SCONJ: right}
  rules: {decoder: projective}
  gold-root: {decoder: perturbed-corrected, gold_root: true}
  # The next two were chosen for English on EWT-DEV-10.
  best:
    decoder: projective
    leaves: &closed [ADP, AUX, CCONJ, DET, PART, SCONJ, PRON, ADV, NUM, INTJ]
    sides: {ADP: right, AUX: right, CCONJ: right, DET: right, PART: right, SCONJ: right, ADJ: right, VERB: left}
  best-control:
    decoder: projective
    leaves: *closed
    sides: {ADP: right, AUX: right, CCONJ: right, DET: right, PART: right, SCONJ: right, ADJ: right, VERB: left,
            NOUN: left, PROPN: left}

# A system is scores under a constraint set. It is a row in the tables that it lists, and by default in all.
systems:
  delta-energy: {scores: [delta-energy], constraints: paper}
  cmi: {scores: [{scorer: delta-energy, quantity: cmi}], constraints: paper}
  forward-cmi: {scores: [forward-cmi], constraints: leaves}
  pmi: {scores: [pmi], absolute: true, tables: [table1, table2, grid]}
  perturbed-masking: {scores: [perturbed-masking], constraints: gold-root}
  masked-embedding: {scores: [masked-embedding], constraints: leaves}
  mlmbias: {scores: [mlmbias], symmetrise: none, tables: [table4, grid]}
  conditional-pmi: {scores: [{scorer: mlmbias, quantity: conditional-pmi}], symmetrise: none, tables: [table4, grid]}
  corpus-pmi: {scores: [corpus-pmi], tables: [table4, grid]}
  dmv: {grammar: {}, constraints: leaves-projective, tables: [table4]}
  lcdmv: {grammar: {depth: 1, chunk: 3}, constraints: leaves-projective, tables: [table4]}
  best:
    scores: [forward-cmi, masked-embedding]
    standardise: true
    distance: 1
    language: en
    constraints: best
    tables: [table2, table4, grid]
  # The control for any system that is given tags.
  rules: {scores: [rules], constraints: rules, tables: [table2, table4]}
  one-pass: {scores: [one-pass], prior: {}, constraints: projective, tables: []}
  one-pass-own-tags: {scores: [one-pass], prior: {}, retag: true, constraints: projective, tables: []}
  random-encoder: {scores: [random-encoder], prior: {}, constraints: projective, tables: []}
  refined-rules: {scores: [refined-rules], constraints: projective, tables: []}
  student: {scores: [student], constraints: projective, tables: []}
  student-small: {scores: [student-small], constraints: projective, tables: []}
  transfer: {scores: [transfer], constraints: projective, tables: []}
  supervised: {scores: [supervised], retag: true, constraints: projective, tables: []}
  best-control: {scores: [distance], constraints: best-control, language: en, tables: [table2, table4]}
  distance: {scores: [distance], tables: [table1]}
  adjacent: {scores: [adjacent], tables: [table2, table4, grid]}
  random: {scores: [random], symmetrise: none, tables: [table2, grid]}

# More scorers, which stay out of the paper's tables.
cpmi:
  scorers:
    word2vec: {method: word2vec}
    bert-base: {method: pmi, proposal: google-bert/bert-base-cased}
    bert-large: {method: pmi, proposal: google-bert/bert-large-cased}
    distilbert: {method: pmi, proposal: distilbert/distilbert-base-cased}
    bart-base: {method: pmi, proposal: facebook/bart-base}
    bart-large: {method: pmi, proposal: bart-large, context: 60}
    xlm: {method: pmi, proposal: xlm, context: 60}
    xlnet-base: {method: pmi, proposal: xlnet-base, context: 30}
    xlnet-large: {method: pmi, proposal: xlnet-large, context: 30}
    roberta: {method: pmi, proposal: FacebookAI/roberta-base}
    mbert: {method: pmi, proposal: multilingual}
    mbert-sample: {method: pmi, proposal: multilingual}
    gpt2: {method: pmi, causal: true, target: openai-community/gpt2, context: 30}
    pos-bert-base: {method: pos-pmi, proposal: google-bert/bert-base-cased}
    ib-bert-base: {method: pos-pmi, proposal: google-bert/bert-base-cased, training: {probe: bottleneck}}
    ib-bert-large: {method: pos-pmi, proposal: google-bert/bert-large-cased, training: {probe: bottleneck}}
    ib-xlnet-base: {method: pos-pmi, proposal: xlnet-base, training: {probe: bottleneck}}
    ib-xlnet-large: {method: pos-pmi, proposal: xlnet-large, training: {probe: bottleneck}}
    lstm: {method: lstm-pmi, training: {cell: lstm}}
    onlstm: {method: lstm-pmi, training: {cell: onlstm}}
    onlstm-syd: {method: lstm-pmi, training: {cell: onlstm-syd}}
