# Our own study of twenty PUD languages, of seven that have only a small treebank,
# and of a model's layers: `snakemake languages`.
languages:
  compare: [Arabic, Chinese, Czech, English, Finnish, French, German, Hindi, Icelandic, Indonesian, Italian, Japanese,
            Korean, Polish, Portuguese, Russian, Spanish, Swedish, Thai, Turkish,
            Tagalog-TRG, Kazakh-KTB, Faroese-OFT, Breton-KEB, Erzya-JR, Bambara-CRB, Yoruba-YTB]
  releases: {English: "2.11", Japanese: "2.5"}
  beside: [ewt-dev-10, ewt-test-10]
  systems: [adjacent, rules, refined-rules, random-encoder, one-pass, one-pass-own-tags, student-small, student,
            supervised, transfer]
  small_systems: [refined-rules, student, student-given-tags, transfer, transfer-given-tags]
  control: rules
  layers: {models: [encoder, proposal, target], dataset: ewt-dev-10}

# These two come from config/config.yaml. Where that does not have them, the study does without.
datasets: {ewt-dev-10: null, ewt-test-10: null}

# The tables show the students with their own tags, unless a name says otherwise.
systems:
  student: {retag: true}
  student-small: {retag: true}
  transfer: {retag: true}
  student-given-tags: {scores: [student], constraints: projective, tables: []}
  transfer-given-tags: {scores: [transfer], constraints: projective, tables: []}
