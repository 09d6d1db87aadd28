# How the delta-energy paper's tables and figures are made up. config/config.yaml has its data, models and ablation.
report:
  system: delta-energy
  rival: perturbed-masking
  perturbed: perturbed-masking
  paper: [delta-energy, perturbed-masking, pmi]
  grid: [none, projective, paper, leaves, right, best]
  comparisons:
    - [best, rules]
    - [forward-cmi, rules]
    - [best, best-control]
    - [best, lcdmv]
    - [forward-cmi, lcdmv]
    - [lcdmv, dmv]
  names:
    delta-energy: Delta-energy
    perturbed-masking: Perturbed masking
    pmi: PMI
    cmi: True CMI
    forward-cmi: Forward CMI
    masked-embedding: Masked embedding
    conditional-pmi: Conditional PMI
    corpus-pmi: Corpus PMI
    dmv: DMV
    lcdmv: LC-DMV
    best: Two scores combined
    best-control: Strict constraints, no model
    rules: Rules over tags
    distance: Distance
    adjacent: Adjacent words
    random: Random trees
    released: Released softmax
    corrected: Corrected softmax
    corrected-no-root: Corrected, no root
