# What `Parser` and `deltaparse parse` change in config/config.yaml: models and an estimator that suit a laptop.
precision: float32
models:
  target: openai-community/gpt2
  proposal: google-bert/bert-base-cased
scorers:
  delta-energy: {estimator: sweep}
# The tables show the students with their own tags. A user's tags are kept.
systems:
  student: {retag: false}
  student-small: {retag: false}
cpmi:
  scorers:
    bert-base: {context: 0}
    bert-large: {context: 0}
    distilbert: {context: 0}
    roberta: {context: 0}
    mbert: {context: 0}
    bart-base: {method: pmi, proposal: facebook/bart-base}
    mbert-sample: {method: pmi, proposal: multilingual}
