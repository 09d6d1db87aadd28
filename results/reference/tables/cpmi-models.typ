#block(sticky: true)[#strong("CPMI trees (signed, summed, projective) on ewt-dev (a subsample of 300 sentences).") #""]

#table(
  columns: (24fr, 12fr, 23fr, 11fr, 10fr, 26fr, 12fr, 12fr,),
  align: (left, right, right, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("scores", "sentences", "UUAS", "sentence mean", "control", "gain", "p", "published"),
  table.hline(stroke: 0.3pt),
  "random", "300", "0.295 [0.277, 0.312]", "0.400", "0.455", "-0.161 [-0.179, -0.142]", "<= 0.0001", "0.22",
  "adjacent", "300", "0.455 [0.442, 0.468]", "0.520", "0.455", "+0.000 [+0.000, +0.000]", "1.0000", "0.49",
  "word2vec", "300", "0.348 [0.329, 0.367]", "0.431", "0.455", "-0.108 [-0.125, -0.090]", "<= 0.0001", "0.39",
  "bert-base", "300", "0.471 [0.452, 0.490]", "0.539", "0.455", "+0.015 [-0.001, +0.034]", "0.1062", "0.46",
  "bert-large", "100", "0.464 [0.436, 0.496]", "0.538", "0.469", "-0.004 [-0.031, +0.023]", "0.8366", "0.47",
  "distilbert", "300", "0.469 [0.452, 0.487]", "0.534", "0.455", "+0.014 [-0.003, +0.031]", "0.1248", "0.48",
  "bart-base", "100", "0.493 [0.464, 0.523]", "0.580", "0.469", "+0.024 [-0.002, +0.050]", "0.0933", "",
  "roberta", "100", "0.467 [0.433, 0.504]", "0.560", "0.469", "-0.001 [-0.038, +0.035]", "1.0000", "",
  "mbert", "100", "0.447 [0.415, 0.482]", "0.525", "0.469", "-0.021 [-0.051, +0.010]", "0.2100", "",
  "gpt2", "300", "0.423 [0.401, 0.445]", "0.489", "0.455", "-0.033 [-0.058, -0.007]", "0.0110", "",
  "pos-bert-base", "100", "0.396 [0.369, 0.425]", "0.489", "0.469", "-0.073 [-0.096, -0.049]", "<= 0.0001", "",
  "ib-bert-base", "100", "0.379 [0.347, 0.413]", "0.486", "0.469", "-0.090 [-0.116, -0.063]", "<= 0.0001", "",
  "lstm", "300", "0.366 [0.350, 0.384]", "0.448", "0.455", "-0.089 [-0.105, -0.072]", "<= 0.0001", "0.44",
  "onlstm", "300", "0.373 [0.355, 0.392]", "0.451", "0.455", "-0.083 [-0.100, -0.065]", "<= 0.0001", "0.44",
  "onlstm-syd", "300", "0.355 [0.339, 0.372]", "0.437", "0.455", "-0.101 [-0.116, -0.085]", "<= 0.0001", "0.45",
  "pos-bert-base (released pooling)", "100", "0.407 [0.381, 0.438]", "0.494", "0.469", "-0.061 [-0.085, -0.036]", "<= 0.0001", "",
  "ib-bert-base (released pooling)", "100", "0.386 [0.357, 0.419]", "0.486", "0.469", "-0.083 [-0.109, -0.056]", "<= 0.0001", "0.41",
  "control: distance, cpmi-projective", "300", "0.455 [0.442, 0.468]", "0.520", "", "", "", "",
  table.hline(),
)

#block(sticky: true, text(size: 0.8em, "UUAS pools undirected edges, without the root arc and punctuation. In brackets: the 95% bootstrap interval over sentences. A control links the nearest words under the same constraints and decoder, with no language model. The gain and p compare a system with its control on the system's own sentences, by a paired permutation test. With no constraints, the control is the adjacent baseline. word2vec: 100 dimensions, trained on the training split alone. bert-base: google-bert/bert-base-cased, half precision for some sentences. bert-large: google-bert/bert-large-cased, half precision for some sentences. distilbert: distilbert/distilbert-base-cased, half precision for some sentences. bart-base: facebook/bart-base, half precision for some sentences. roberta: FacebookAI/roberta-base, half precision for some sentences. mbert: google-bert/bert-base-multilingual-cased, half precision for some sentences. gpt2: openai-community/gpt2, context 30, half precision. pos-bert-base, pos-bert-base (released pooling): google-bert/bert-base-cased, linear probe, supervised with gold tags, half precision. ib-bert-base, ib-bert-base (released pooling): google-bert/bert-base-cased, bottleneck probe, supervised with gold tags, half precision. lstm, onlstm: 2 layers of 200 units, at most 4 epochs. onlstm-syd: 2 layers of 200 units, at most 4 epochs, supervised with distances from gold dependency brackets. random, adjacent, word2vec, bert-base, distilbert, gpt2, lstm, onlstm, onlstm-syd: seeded subsample of 300 sentences of up to 20 words. bert-large, bart-base, roberta, mbert, pos-bert-base, ib-bert-base, pos-bert-base (released pooling), ib-bert-base (released pooling): seeded subsample of 100 sentences of up to 20 words. Published figures are cited from Hoover et al. (2021), for all of wsj-22. They were not computed here."))
