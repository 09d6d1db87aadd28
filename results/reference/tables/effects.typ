#block(sticky: true)[#strong("Paired differences in Cohen's d and UUAS, on ewt-dev-10 (981 sentences).") #"Two systems are compared on the n sentences that both have. Brackets hold 95% paired intervals."]

#table(
  columns: (30fr, 31fr, 6fr, 7fr, 21fr, 8fr, 23fr,),
  align: (left, left, right, right, right, right, right,),
  stroke: none,
  table.hline(),
  table.header("system", "against", "n", "d", "difference", "UUAS", "difference"),
  table.hline(stroke: 0.3pt),
  "Delta-energy (gpt2-large, sweep 24)", "Perturbed masking (bert-base-uncased, gold root)", "981", "0.84", "-0.38 [-0.43, -0.33]", "0.614", "+0.023 [+0.009, +0.039]",
  "Delta-energy (gpt2-large, sweep 24)", "Delta-energy (gpt2, sweep 24)", "981", "0.84", "-0.06 [-0.10, -0.03]", "0.614", "-0.009 [-0.022, +0.004]",
  "Delta-energy (gpt2, sweep 24)", "Perturbed masking (bert-base-uncased, gold root)", "981", "0.91", "-0.32 [-0.36, -0.27]", "0.623", "+0.033 [+0.018, +0.047]",
  "Delta-energy (gpt2, sweep 24, no POS)", "Delta-energy (gpt2, sweep 24)", "981", "0.91", "+0.01 [-0.03, +0.05]", "0.615", "-0.009 [-0.021, +0.004]",
  "Delta-energy (gpt2, joint 96)", "Delta-energy (gpt2, sweep 24)", "200", "0.97", "+0.08 [+0.00, +0.16]", "0.632", "+0.017 [-0.009, +0.042]",
  "Delta-energy (gpt2, joint 96)", "Perturbed masking (bert-base-uncased, gold root)", "200", "0.97", "-0.28 [-0.38, -0.18]", "0.632", "+0.016 [-0.016, +0.048]",
  "Delta-energy (gpt2-large, joint 96)", "Perturbed masking (bert-base-uncased, gold root)", "10", "1.18", "-0.09 [-0.43, +0.35]", "0.720", "+0.100 [-0.020, +0.211]",
  "Delta-energy (gpt2-large, joint 96)", "Delta-energy (gpt2-large, sweep 24)", "10", "1.18", "+0.10 [-0.10, +0.32]", "0.720", "+0.100 [+0.026, +0.172]",
  "Delta-energy (gpt2-large, joint 96)", "Delta-energy (gpt2, joint 96)", "10", "1.18", "-0.10 [-0.28, +0.12]", "0.720", "-0.040 [-0.114, +0.000]",
  "Signed PMI (bert-base-cased)", "PMI (bert-base-cased)", "981", "0.61", "-0.16 [-0.19, -0.13]", "0.503", "-0.024 [-0.033, -0.014]",
  "PMI (bert-large-cased)", "PMI (bert-base-cased)", "200", "0.86", "+0.05 [-0.01, +0.11]", "0.525", "-0.008 [-0.035, +0.018]",
  "Signed PMI (bert-large-cased)", "PMI (bert-base-cased)", "200", "0.71", "-0.10 [-0.18, -0.03]", "0.488", "-0.046 [-0.070, -0.020]",
  table.hline(),
)
