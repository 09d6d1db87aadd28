#block(sticky: true)[#strong("What this run found.") #""]

#table(
  columns: (auto, auto,),
  align: (left, left,),
  stroke: none,
  table.hline(),
  table.header("topic", "finding"),
  table.hline(stroke: 0.3pt),
  "data", "This run is on the 981 English sentences of 2 to 10 words in the dev file of UD English-EWT 2.11, here called ewt-dev-10, with a lexicon from the train file of UD English-EWT 2.11; Table 4 adds ewt-test-10, pud and pud-300.",
  "models", "Delta-energy uses gpt2-large and bert-large-cased, as in the paper; perturbed masking uses bert-base-uncased; PMI uses bert-base-cased.",
  "sampler", "The paper's sampler ran on only 60 sentences, with gpt2 and bert-base-cased, so the other figures come from sweep, a cheaper estimate.",
  "verdicts", "Of the paper's 29 claims, this run tests 28: 19 reproduced, 4 not reproduced and 5 undecided.",
  "main claim 1", "The claim that delta-energy separates dependencies from other pairs best is not reproduced: with the sampler, on 60 sentences, its Cohen's d is 1.16, against 1.37 for perturbed masking and 0.89 for PMI.",
  "main claim 2", "The claim that delta-energy is as accurate as published is reproduced: its UUAS is 0.614, against the published 0.631.",
  "main claim 3", "The claim that delta-energy gives better trees than the other two scores is reproduced as the paper ran it, but not reproduced on equal terms: its UUAS is 0.614, against 0.588 for perturbed masking and 0.526 for PMI.",
  "equal terms", "When delta-energy, PMI and perturbed masking all get the same constraints, perturbed masking leads under 6 of 6 sets of them, and is clearly ahead of delta-energy under 4.",
  "control", "With no language model, linking the nearest words under the same constraints gets 0.604, which is 98% of the 0.614 of delta-energy; the scores add +0.010 [-0.004, +0.024].",
  "best", "The highest UUAS in Table 2 is 0.795, for “Two scores combined”, and rules over gold tags get 0.793 with no language model.",
  table.hline(),
)
