# The default configuration, with the paper's models and whole chain, on three sentences of three words.
# It needs no GPU: snakemake table2 --cores 1 --configfile config/sampler.yaml
pathvars: {results: results/sampler}
require_gpu: false
threads: 1
shards: 1
# This seed draws sentences with few nouns, whose chains meet the fewest new sentences.
sample_seed: 431

datasets:
  ewt-dev-10: {min_words: 3, max_words: 3, subsample: 3, cite: nothing}
