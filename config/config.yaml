# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# The delta-energy paper at full size: `snakemake --profile slurm`. config/README.md explains every key.
#
# The scorers and systems that stand beside the paper's in its tables come with the package, as do the other studies.
# They are in workflow/deltaparse/defaults/. To change one, give its keys here, or in a file of your own.

models:
  target: openai-community/gpt2-large  # the causal model, whose probabilities are measured
  proposal: google-bert/bert-large-cased  # the masked model, which suggests words to try
  perturbed: google-bert/bert-base-uncased  # for the baseline perturbed-masking
  gibbs: google-bert/bert-base-cased  # for the baseline mlmbias

# Each dataset is a column of Tables 4 and 5. `train` gives the lexicon, and the grammars' training text.
datasets:
  ewt-dev-10:
    source: {ud: English-EWT, release: "2.11", split: dev}
    train: {ud: English-EWT, release: "2.11", split: train}
    max_words: 10
  ewt-test-10:
    source: {ud: English-EWT, release: "2.11", split: test}
    train: {ud: English-EWT, release: "2.11", split: train}
    max_words: 10
  # From your own Penn Treebank: section 23 as the source, and sections 02-21 to train on.
  wsj-10:
    source: {path: null}
    train: {path: null}
    max_words: 10
  pud:
    source: {ud: English-PUD, release: "2.11"}
    train: {ud: English-EWT, release: "2.11", split: train}
    models:
      target: {name: facebook/opt-125m, allow_pickle: true}
    scorers:
      forward-cmi: {window: 8}
      masked-embedding: {window: 8}
      mlmbias: {sweeps: 1000}
  # Figure 1's sentence.
  example:
    source: resources/example.conllu
    train: {ud: English-EWT, release: "2.11", split: train}
    tables: false
  # A treebank of your own needs only a source: a file, an address, or a release of Universal Dependencies.
  # german:
  #   source: {ud: German-GSD, release: "2.11", split: dev}
  #   max_words: 10
  #   models: {target: dbmdz/german-gpt2}

scorers:
  # The paper's sampler runs a Metropolis-Hastings chain for each pair of words. `guided` and `sweep` are far cheaper.
  delta-energy:
    estimator: mh
    samples: 128  # kept from each chain
    thinning: 12  # steps between two samples
    window: 11  # words that are further apart are not scored

# Table 3 has every combination of these switches, and Figure 5 has a panel for each.
# A switch says what turning it off changes: the settings of the `scorer`, of the `system` or of its `constraints`.
ablation:
  adjacent:
    title: adjacent-connect
    constraints: {adjacent: null}
  pos:
    title: POS
    scorer: {pos: false}
  function:
    title: function word
    constraints: {halve: [], leaves: [], sides: {}}
  # forest:
  #   constraints: {forest: false}

report:
  dataset: ewt-dev-10  # for Tables 1 to 3 and Figures 2 to 5
  example: example  # for Figure 1

seeds: [0]
require_gpu: true  # stop at once if there is neither a GPU nor a cluster
precision: half
threads: 2
shards: null  # split each scorer's work into as many jobs as its cost calls for
