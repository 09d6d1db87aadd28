#block(sticky: true)[#strong("The trained models.") #""]

#table(
  columns: (auto, auto, auto, auto, auto,),
  align: (left, right, left, right, right,),
  stroke: none,
  table.hline(),
  table.header("model", "training sentences", "measure", "held out", "baseline"),
  table.hline(stroke: 0.3pt),
  "pos-bert-base", "1800", "tagging accuracy", "0.8227", "0.1918",
  "ib-bert-base", "1800", "tagging accuracy", "0.8276", "0.1918",
  "lstm", "11254", "perplexity", "139.4", "374.4",
  "onlstm", "11254", "perplexity", "145.2", "374.4",
  "onlstm-syd", "11254", "perplexity", "151.5", "374.4",
  table.hline(),
)

#block(sticky: true, text(size: 0.8em, "A tenth of the training treebank's sample is held out. It also chooses the epoch that is kept. The baseline is a unigram model's perplexity, or the commonest tag's share of word pieces. The probes are supervised with gold tags, and ON-LSTM-SYD with distances from gold dependency brackets."))
