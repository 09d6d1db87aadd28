# Our own study of twenty languages, and of a model's layers: `snakemake languages`.
languages:
  compare: [Arabic, Chinese, Czech, English, Finnish, French, German, Hindi, Icelandic, Indonesian, Italian, Japanese,
            Korean, Polish, Portuguese, Russian, Spanish, Swedish, Thai, Turkish]
  releases: {English: "2.11", Japanese: "2.5"}
  beside: [ewt-dev-10, ewt-test-10]
  systems: [adjacent, rules, refined-rules, random-encoder, one-pass, one-pass-own-tags, student-small, student,
            supervised]
  control: rules
  layers: {models: [encoder, proposal, target], dataset: ewt-dev-10}

# These two come from config/config.yaml. Where that does not have them, the study does without.
datasets: {ewt-dev-10: null, ewt-test-10: null}

# The tables show the students with their own tags.
systems:
  student: {retag: true}
  student-small: {retag: true}
  transfer: {retag: true}
