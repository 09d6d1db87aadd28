#block(sticky: true)[#strong("Table 3. The constraints, on and off, on ewt-dev-10 (981 sentences).") #"± is half of the 95% interval. The control links the nearest words under the same constraints, with no model. Published figures are cited from the paper."]

#table(
  columns: (6fr, 19fr, 11fr, 13fr, 12fr, 10fr, 12fr, 26fr,),
  align: (left, left, left, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("POS", "adjacent-connect", "function word", "UUAS", "published", "control", "precision", "against all on"),
  table.hline(stroke: 0.3pt),
  table.header(level: 2, repeat: false, table.cell(colspan: 8, align: left, emph("Delta-energy (gpt2-large, sweep 24)"))),
  "on", "on", "on", ".614 ±.013", ".631", ".604", ".614", "",
  "on", "on", "off", ".584 ±.013", "", ".498", ".584", "-0.030 [-0.038, -0.024]",
  "on", "off", "on", ".590 ±.013", "", ".604", ".590", "-0.024 [-0.033, -0.016]",
  "on", "off", "off", ".558 ±.013", "", ".498", ".558", "-0.056 [-0.066, -0.047]",
  "off", "on", "on", ".611 ±.013", "", ".604", ".611", "-0.003 [-0.017, +0.010]",
  "off", "on", "off", ".571 ±.012", "", ".498", ".571", "-0.043 [-0.057, -0.030]",
  "off", "off", "on", ".591 ±.013", "", ".604", ".591", "-0.023 [-0.037, -0.009]",
  "off", "off", "off", ".551 ±.013", "", ".498", ".551", "-0.063 [-0.077, -0.049]",
  table.hline(),
)
