#block(sticky: true)[#strong("Table 1. How well each score separates dependencies from other pairs, on ewt-dev-10 (981 sentences).") #"Welch's t-test treats the pairs of one sentence as independent, so p is too small. Brackets hold 95% intervals over sentences. Published figures are cited from the paper."]

#table(
  columns: (20fr, 31fr, 12fr, 7fr, 11fr, 20fr, 12fr,),
  align: (left, left, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("score", "run with", "sentences", "t", "p", "Cohen's d", "published"),
  table.hline(stroke: 0.3pt),
  table.header(level: 2, repeat: false, table.cell(colspan: 7, align: left, emph("The paper's systems"))),
  "Delta-energy", "gpt2-large, sweep 24", "981", "37.8", "3.9e-278", "0.84 [0.80, 0.89]", "1.14",
  "PMI", "bert-base-cased", "981", "36.2", "1.2e-259", "0.77 [0.71, 0.83]", "0.69",
  "Perturbed masking", "bert-base-uncased, gold root", "981", "65.2", "< 1e-300", "1.23 [1.19, 1.27]", "1.11",
  table.hline(stroke: 0.3pt),
  table.header(level: 2, repeat: false, table.cell(colspan: 7, align: left, emph("Other systems"))),
  "Delta-energy", "gpt2, sweep 24", "981", "40.5", "< 1e-300", "0.91 [0.87, 0.96]", "",
  "Delta-energy", "gpt2, mh 128, int8", "60", "12.2", "1.4e-28", "1.16 [1.03, 1.28]", "",
  "Delta-energy", "gpt2-large, joint 96, int8", "120", "14.7", "9.3e-43", "0.98 [0.87, 1.09]", "",
  "True CMI", "gpt2-large, sweep 24", "981", "42.5", "< 1e-300", "0.95 [0.91, 0.99]", "",
  "Forward CMI", "gpt2", "981", "68.1", "< 1e-300", "1.38 [1.32, 1.43]", "",
  "Masked embedding", "roberta-base", "981", "63.2", "< 1e-300", "1.21 [1.17, 1.25]", "",
  "Distance", "", "981", "53.8", "< 1e-300", "0.79 [0.76, 0.83]", "",
  table.hline(),
)
