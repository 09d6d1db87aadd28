# Forward CMI and delta-energy in twenty languages: snakemake cpmi-languages --profile slurm --configfile <this file>
# Half of each PUD treebank is evaluated, and the other half gives its lexicon.
models:
  target: {name: ai-forever/mGPT, allow_pickle: true}
  proposal: google-bert/bert-base-multilingual-cased

scorers:
  delta-energy: {estimator: sweep}
  forward-cmi: {window: 8}

cpmi:
  subsample: 500
  systems: [forward-cmi, delta-energy]
