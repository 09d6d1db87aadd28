# Every table and figure of the paper, with its own models, in a few GPU-hours. The tables name what differs.
pathvars: {results: results/fast}
shard_minutes: 15

scorers:
  delta-energy: {estimator: guided}
  mlmbias: {sweeps: 100, subsample: 250}

datasets:
  pud:
    scorers:
      mlmbias: {sweeps: 100, subsample: 50}
