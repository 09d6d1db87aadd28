#block(sticky: true)[#strong("Table 5. Perturbed masking with its released and its corrected softmax.") #"The released softmax inflates every arc from the gold root, which its decoder is given. ± is half of the 95% interval. The control links the nearest words under the same constraints, with no model. Published figures are cited from the paper."]

#table(
  columns: (39fr, 13fr, 13fr, 12fr, 13fr, 26fr, 14fr,),
  align: (left, right, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("dataset", "released", "corrected", "published", "corrected, no root", "released less corrected", "controls"),
  table.hline(stroke: 0.3pt),
  table.header(level: 2, repeat: false, table.cell(colspan: 7, align: left, emph("With bert-base-uncased"))),
  "ewt-test-10 (1020 sentences)", ".626 ±.014", ".587 ±.012", ".591", ".578 ±.012", "+0.039 [+0.023, +0.055]", ".574 / .502",
  "pud-300 (a subsample of 300 sentences)", ".506 ±.012", ".509 ±.011", ".507", ".507 ±.010", "-0.003 [-0.014, +0.008]", ".219 / .428",
  "ewt-dev-10 (981 sentences)", ".629 ±.013", ".588 ±.012", ".586", ".575 ±.012", "+0.041 [+0.025, +0.057]", ".550 / .498",
  table.hline(stroke: 0.3pt),
  table.cell(colspan: 7, align: left, emph("On pud, not run: skipped in config")),
  table.hline(stroke: 0.3pt),
  table.cell(colspan: 7, align: left, emph("On wsj-10, not run: needs a licensed copy")),
  table.hline(),
)

#block(sticky: true, text(size: 0.8em, "The two controls are for the released and the corrected decoder. With no model's scores to outweigh its fault, the released one hangs nearly every word from the root. On long sentences that is far worse than adjacent words."))
