#block(sticky: true)[#strong("Table 4. UUAS on each dataset.") #"± is half of the 95% interval. A system with an n ran on a sample of that many sentences. The control links the nearest words under the same constraints, with no model. Published figures are cited from the paper. The appendix has the other systems and datasets."]

#table(
  columns: (16fr, 36fr, 16fr, 12fr, 16fr, 12fr, 10fr, 12fr,),
  align: (left, left, right, right, right, right, left, right,),
  stroke: none,
  table.hline(),
  table.header("system", "run with", "ewt-test-10 (1020 sentences)", "published", "pud (1000 sentences)", "published", "wsj-10", "published"),
  table.hline(stroke: 0.3pt),
  "Delta-energy", "gpt2-large, sweep 24; on pud-300: gpt2, sweep 24", ".611 ±.013", ".615", ".528 ±.011 (n=300)", ".525", "not run", ".592",
  "Perturbed masking", "bert-base-uncased, gold root", ".587 ±.012", ".591", ".509 ±.011 (n=300)", ".507", "not run", ".584",
  "mlmbias", "bert-base-cased, 15 sweeps", ".524 ±.026 (n=250)", ".352", ".486 ±.057 (n=8)", ".495", "not run", ".586",
  "DMV", "", ".614 ±.013", ".611", ".494 ±.006", ".484", "not run", ".597",
  "LC-DMV", "", ".651 ±.013", ".659", ".557 ±.007", ".554", "not run", ".614",
  "Control", "for delta-energy", ".607", "", ".537", "", "", "",
  table.hline(stroke: 0.3pt),
  table.cell(colspan: 8, align: left, emph("On wsj-10, not run: needs a licensed copy")),
  table.hline(),
)
