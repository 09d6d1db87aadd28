#block(sticky: true)[#strong("UUAS of every scorer under every constraint set, on ewt-dev-10 (981 sentences).") #"± is half of the 95% interval. The control links the nearest words, with no model. The TSV file has each cell's paired test against it."]

#table(
  columns: (52fr, 13fr, 13fr, 13fr, 13fr, 13fr, 13fr,),
  align: (left, right, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("scores", "none", "projective", "paper", "leaves", "right", "best"),
  table.hline(stroke: 0.3pt),
  "Delta-energy (gpt2-large, sweep 24)", ".558 ±.013", ".572 ±.013", ".614 ±.013", ".591 ±.013", ".686 ±.014", ".746 ±.014",
  "True CMI (gpt2-large, sweep 24)", ".555 ±.013", ".569 ±.014", ".617 ±.014", ".588 ±.013", ".681 ±.014", ".745 ±.014",
  "Forward CMI (gpt2)", ".600 ±.013", ".601 ±.013", ".667 ±.014", ".671 ±.014", ".712 ±.015", ".756 ±.014",
  "PMI (bert-base-cased)", ".526 ±.013", ".536 ±.013", ".575 ±.014", ".577 ±.014", ".659 ±.015", ".743 ±.014",
  "Perturbed masking (bert-base-uncased)", ".571 ±.012", ".573 ±.012", ".636 ±.012", ".641 ±.012", ".721 ±.013", ".784 ±.013",
  "Masked embedding (roberta-base)", ".580 ±.012", ".584 ±.012", ".640 ±.012", ".642 ±.013", ".721 ±.014", ".785 ±.014",
  "mlmbias (bert-base-cased, 15 sweeps, 60 sentences)", ".500 ±.044", ".526 ±.046", ".602 ±.056", ".546 ±.046", ".625 ±.055", ".720 ±.060",
  "Conditional PMI (bert-base-cased, 15 sweeps, 60 sentences)", ".536 ±.051", ".549 ±.051", ".579 ±.053", ".553 ±.053", ".651 ±.058", ".737 ±.059",
  "Corpus PMI", ".396 ±.013", ".412 ±.013", ".462 ±.014", ".445 ±.014", ".558 ±.016", ".681 ±.016",
  "Two scores combined (gpt2, roberta-base)", ".647 ±.013", ".653 ±.013", ".696 ±.014", ".698 ±.014", ".754 ±.014", ".795 ±.015",
  "Adjacent words", ".498 ±.010", ".498 ±.010", ".498 ±.010", ".601 ±.011", ".624 ±.011", ".720 ±.013",
  "Random trees", ".336 ±.013", ".373 ±.015", ".399 ±.014", ".391 ±.014", ".517 ±.017", ".669 ±.016",
  "Control", ".498 ±.010", ".498 ±.010", ".604 ±.012", ".617 ±.012", ".643 ±.013", ".725 ±.014",
  table.hline(),
)

#block(sticky: true, text(size: 0.8em, "none: any tree. projective: no edges cross. paper: any tree; a word with low scores is drawn to the next; the scores of ADP, AUX, DET, PART, SCONJ are halved until they take no dependents. leaves: any tree; ADP, AUX, CCONJ, DET, PART, SCONJ take no dependents. right: no edges cross; ADP, AUX, CCONJ, DET, PART, SCONJ take no dependents; ADP, AUX, CCONJ, DET, PART, SCONJ have their heads to the right. best: no edges cross; ADP, AUX, CCONJ, DET, PART, SCONJ, PRON, ADV, NUM, INTJ take no dependents; ADP, AUX, CCONJ, DET, PART, SCONJ, ADJ have their heads to the right; VERB have their heads to the left."))
