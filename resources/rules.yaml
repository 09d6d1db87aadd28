# The universal rules: scores for arcs from tags alone, written from the UD guidelines, with weights chosen on dev data.
# config/README.md explains each key. To change one, give it under scorers.rules.table in config, where it replaces this.

# An arc gets the sum of the entries that list its head and its dependent. An entry with no dependents is for any.
arcs:
  - {heads: [VERB], dependents: [VERB], score: 3}
  - {heads: [VERB], dependents: [NOUN, PROPN, PRON, ADV, AUX, SCONJ, PART, CCONJ, INTJ], score: 2}
  - {heads: [VERB], dependents: [ADJ], score: 1}
  - {heads: [NOUN], dependents: [ADV], score: -1}
  - {heads: [NOUN], dependents: [NOUN, PROPN, ADJ, DET, NUM, ADP, CCONJ], score: 2}
  - {heads: [PROPN], dependents: [PROPN, ADJ, DET, NUM, ADP, CCONJ], score: 2}
  - {heads: [ADJ], dependents: [ADV, AUX, CCONJ], score: 2}
  - {heads: [PRON], dependents: [ADP], score: 2}
  - {heads: [NUM], dependents: [ADP, SYM], score: 2}
  - {heads: [ADP, AUX, CCONJ, DET, PART, SCONJ], score: -8}
  - {heads: [PRON, ADV, NUM, INTJ], score: -1.5}
roots: {VERB: 2, ADP: -8, AUX: -8, CCONJ: -8, DET: -8, PART: -8, SCONJ: -8}
distance: -1
across_punctuation: -1.5
across_verb: -0.5
name: 1
verb_final: -2.5
adjective_side: -1.5
compound_side: -1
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
