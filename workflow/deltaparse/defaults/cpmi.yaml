# The CPMI study, by Hoover et al.: `snakemake cpmi`. Its scorers are in catalogue.yaml.
datasets:
  # The CPMI study's English: section 22 if you have it, or else EWT.
  wsj-22:
    source: {path: null}
    train: {path: null}
    tables: false
  ewt-dev:
    source: {ud: English-EWT, release: "2.11", split: dev}
    train: {ud: English-EWT, release: "2.11", split: train}
    tables: false

cpmi:
  english: [wsj-22, ewt-dev]
  compare: [word2vec, bert-base, bert-large, distilbert, bart-large, xlm, xlnet-base, xlnet-large, roberta, mbert, gpt2,
            pos-bert-base, ib-bert-base, ib-bert-large, ib-xlnet-base, ib-xlnet-large, lstm, onlstm, onlstm-syd]
  multilingual: mbert
  languages: [Arabic, Chinese, Czech, English, Finnish, French, German, Hindi, Icelandic, Indonesian, Italian, Japanese,
              Korean, Polish, Portuguese, Russian, Spanish, Swedish, Thai, Turkish]
  # The study's models also read this many words of the neighbouring sentences.
  scorers:
    bert-base: {context: 60}
    bert-large: {context: 60}
    distilbert: {context: 60}
    roberta: {context: 60}
    mbert: {context: 30}
