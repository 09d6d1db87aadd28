# The universal rules: scores for arcs from tags alone, written from the UD guidelines. docs/methods.md explains them.
# To change them, give any of these keys under scorers.rules.table in config. A key that you give replaces this one.

# An arc gets the sum of the entries that list its head and its dependent. An entry with no dependents is for any.
arcs:
  - {heads: [VERB], dependents: [VERB, NOUN, PROPN, PRON, ADV, AUX, SCONJ, PART, ADJ, CCONJ, INTJ], score: 2}
  - {heads: [NOUN], dependents: [NOUN, PROPN, ADJ, DET, NUM, ADP, CCONJ], score: 2}
  - {heads: [PROPN], dependents: [PROPN, ADJ, DET, NUM, ADP, CCONJ], score: 2}
  - {heads: [ADJ], dependents: [ADV, AUX, CCONJ], score: 2}
  - {heads: [PRON], dependents: [ADP], score: 2}
  - {heads: [NUM], dependents: [ADP, SYM], score: 2}
  - {heads: [ADP, AUX, CCONJ, DET, PART, SCONJ], score: -8}
  - {heads: [PRON, ADV, NUM, INTJ], score: -1.5}
roots: {VERB: 2, ADP: -8, AUX: -8, CCONJ: -8, DET: -8, PART: -8, SCONJ: -8}
distance: -1
wrong_side: -6
sides: {ADP: learnt, AUX: learnt, CCONJ: right, DET: learnt, PART: learnt, SCONJ: learnt}
second_order:
  copular: 1
  marked_root: -3
  later_root: -1
  conjunct_before_head: -3
  conjunct_of_another_tag: -1.5
  clause_before_head: -1
  across_adposition: -2
  noun_over_verb: 1.5
