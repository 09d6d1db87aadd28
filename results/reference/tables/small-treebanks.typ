#block(sticky: true)[#strong("UAS / LAS in languages that have only a small treebank.") #""]

#table(
  columns: (14fr, 16fr, 16fr, 21fr, 16fr, 22fr, 12fr,),
  align: (left, right, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("language", "refined-rules", "student", "student-given-tags", "transfer", "transfer-given-tags", "UDapter's LAS (cited)"),
  table.hline(stroke: 0.3pt),
  "Bambara-CRB", "0.774 / 0.510", "0.333 / 0.043", "0.762 / 0.503", "0.323 / 0.065", "0.765 / 0.503", "",
  "Breton-KEB", "0.810 / 0.735", "0.669 / 0.442", "0.803 / 0.715", "0.688 / 0.466", "0.833 / 0.742", "0.585",
  "Erzya-JR", "0.664 / 0.505", "0.331 / 0.089", "0.662 / 0.502", "0.326 / 0.097", "0.665 / 0.505", "",
  "Faroese-OFT", "0.666 / 0.600", "0.687 / 0.557", "0.723 / 0.638", "0.763 / 0.647", "0.810 / 0.728", "0.692",
  "Kazakh-KTB", "0.700 / 0.538", "0.687 / 0.476", "0.749 / 0.571", "0.737 / 0.598", "0.794 / 0.644", "0.607",
  "Tagalog-TRG", "0.845 / 0.613", "0.800 / 0.419", "0.836 / 0.609", "0.825 / 0.451", "0.878 / 0.619", "0.695",
  "Yoruba-YTB", "0.679 / 0.538", "0.269 / 0.052", "0.679 / 0.539", "0.243 / 0.045", "0.679 / 0.538", "0.427",
  "mean of 7", "0.734 / 0.577", "0.539 / 0.297", "0.745 / 0.582", "0.558 / 0.338", "0.775 / 0.612", "",
  table.hline(),
)

#block(sticky: true, text(size: 0.8em, "The rules, and the systems whose names say so, are given the treebank's tags and features. UUAS is the share of gold edges found, and UAS the share of words with the right head, both without punctuation. Figures are means over any training seeds, with 95% bootstrap intervals over sentences. Gold trees were used to train transfer and transfer-given-tags. The TSV file also has intervals, UUAS, the tagger's accuracy, and paired tests against the first system. UDapter's figures are cited from Üstün et al. (2020). It is supervised, and they are for an older release and very likely count punctuation, so compare loosely."))
