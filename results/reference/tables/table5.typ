#block(sticky: true)[#strong("Table 5. Perturbed masking with its released and its corrected softmax.") #"The released softmax inflates every arc from the gold root. ± is half of the 95% interval, and n marks a subsample. The control links the nearest words under the same constraints, with no model. Published figures are cited from the paper."]

#table(
  columns: (21fr, 31fr, 14fr, 12fr, 10fr, 13fr, 12fr, 10fr,),
  align: (left, left, right, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("system", "run with", "ewt-test-10 (1020 sentences)", "published", "control", "pud-300 (a subsample of 300 sentences)", "published", "control"),
  table.hline(stroke: 0.3pt),
  "Released softmax", "bert-base-uncased, gold root", ".627 ±.014", "", ".574", ".506 ±.012", "", ".219",
  "Corrected softmax", "bert-base-uncased, gold root", ".589 ±.012", ".591", ".502", ".509 ±.011", ".507", ".428",
  "Corrected, no root", "bert-base-uncased", ".579 ±.012", "", ".502", ".507 ±.010", "", ".428",
  table.hline(),
)

#table(
  columns: (21fr, 31fr, 13fr, 12fr, 10fr,),
  align: (left, left, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("system", "run with", "ewt-dev-10 (981 sentences)", "published", "control"),
  table.hline(stroke: 0.3pt),
  "Released softmax", "bert-base-uncased, gold root", ".629 ±.013", "", ".550",
  "Corrected softmax", "bert-base-uncased, gold root", ".591 ±.012", ".586", ".498",
  "Corrected, no root", "bert-base-uncased", ".577 ±.012", "", ".498",
  table.hline(stroke: 0.3pt),
  table.cell(colspan: 5, align: left, emph("On pud, not run: skipped in config")),
  table.hline(stroke: 0.3pt),
  table.cell(colspan: 5, align: left, emph("On wsj-10, not run: needs a licensed copy")),
  table.hline(),
)

#table(
  columns: (auto, auto,),
  align: (left, right,),
  stroke: none,
  table.hline(),
  table.header("dataset", "released less corrected"),
  table.hline(stroke: 0.3pt),
  "ewt-test-10", "+0.039 [+0.022, +0.055]",
  "pud-300", "-0.003 [-0.014, +0.008]",
  "ewt-dev-10", "+0.038 [+0.022, +0.055]",
  table.hline(),
)
