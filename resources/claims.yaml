# The claims of the two studies, and the rule that decides each.
#
# where, claim, published   the claim, and the source's own figure
# measure                   UUAS, unless it names Cohen's d or another measure
# datasets                  EWT-DEV-10, unless it names others; a user's dataset stands in for the one that it cites
# systems, against          what is measured, and what is subtracted from it on the same sentences
# edges                     only the edges of these lengths or relations; an inner list is pooled
# rule                      above, below or away from a value, or within a margin of it
# needs                     all of the checks, or most
# main                      the claim as a clause, if the first page gives its verdict
# variants                  systems of our own in place of the source's, which are shown as further evidence
# equal_terms               also check it with each of the grid's constraint sets given to all its systems
# algebra                   why the verdict does not depend on the data
# sampler_only              no other estimator gives scores of zero, so none can test the claim
#
# There is one check for each dataset, system, rival and group of edges. It holds if its whole interval obeys the rule,
# and fails if none of the interval does. A claim is reproduced if enough checks hold, and not reproduced if so many fail
# that enough never could. Otherwise it is undecided. One that was not run has no verdict. Intervals are not corrected
# for the number of checks. On equal terms, the verdict is the one that most of the constraint sets give.
#
# On a treebank that the paper did not use, all of its claims are tested except those about its own figures.
#
# The margins come from the sources, and not from our results. For UUAS it is 0.04, which is just under the lead of 0.046
# that the paper's conclusion rests on. For Cohen's d it is 0.2, Cohen's small effect.
#
# A run may score delta-energy by a cheaper estimator, and have the paper's sampler on a sample, as `report.sampler`.
# Each claim is then first checked with the sampler's scores in their place, by the same rule. If that decides the claim,
# it is the verdict. If not, the cheaper estimator's verdict stands, and both figures are given.
#
# The results of `sweep` and of `joint-gpt2` were known when the rules were written. Those of the other `joint`
# systems and of the sampler were not. The checks on equal terms were added after the grid had been seen.

# What the sources ran, by "dataset/system". The first pattern that matches counts.
published_with:
  pud/delta-energy: {models: [opt-125m, bert-large-cased], estimator: mh, samples: 128, thinning: 12}
  "*/delta-energy*": &paper {models: [gpt2-large, bert-large-cased], estimator: mh, samples: 128, thinning: 12}
  "*/cmi": *paper
  "*/joint-*": *paper
  "*/guided-*": *paper
  "*/mh-*": *paper
  "*/perturbed-masking": &masking {models: [bert-base-uncased]}
  "*/released": *masking
  "*/corrected": *masking
  pud/mlmbias: {models: [bert-base-cased], sweeps: 1000}
  "*/mlmbias": {models: [bert-base-cased], sweeps: 2000}
  wsj-22/bert-base: {models: [bert-base-cased], context: 60}
  wsj-22/bert-large: {models: [bert-large-cased], context: 60}
  wsj-22/distilbert: {models: [distilbert-base-cased], context: 60}
  "pud-*/mbert*": {models: [bert-base-multilingual-cased], context: 30}

delta-energy paper:
  - where: Section 3
    claim: Delta-energy is an unbiased estimate of conditional mutual information.
    measure: mean score
    systems: [delta-energy]
    against: [cmi]
    rule: within 0.01 of 0
    algebra: the two differ by a KL divergence, which is positive for any words that depend on each other
  - where: Table 1
    claim: All three scores separate dependencies from other pairs of words.
    published: 1.14, 1.11 and 0.69
    measure: d
    systems: [delta-energy, perturbed-masking, pmi]
    rule: above 0
  - where: Table 1
    claim: Delta-energy's d is as large as published.
    published: "1.14"
    measure: d
    systems: [delta-energy]
    rule: within 0.2 of 1.14
    variants: [{systems: [joint-large]}]
  - where: Table 1
    claim: Delta-energy separates dependencies best.
    main: delta-energy separates dependencies from other pairs best
    variants: [{systems: [joint-large]}]
    published: +0.03 and +0.45
    measure: d
    systems: [delta-energy]
    against: [perturbed-masking, pmi]
    rule: above 0
  - where: Figure 2
    claim: Delta-energy separates better than perturbed masking at most lengths.
    measure: d
    systems: [delta-energy]
    against: [perturbed-masking]
    edges: [1, 2, 3, 4, 5, 6]
    rule: above 0
    needs: most
  - where: Table 2
    claim: Delta-energy has the published UUAS.
    main: delta-energy is as accurate as published
    variants: [{systems: [joint-large]}]
    published: "0.631"
    systems: [delta-energy]
    rule: within 0.04 of 0.631
  - where: Table 2
    claim: PMI has the published UUAS.
    published: "0.559"
    systems: [pmi]
    rule: within 0.04 of 0.559
  - where: Table 2
    claim: Delta-energy leads the other two scores.
    main: delta-energy gives better trees than the other two scores
    equal_terms: true
    variants: [{systems: [joint-large]}]
    published: +0.045 and +0.072
    systems: [delta-energy]
    against: [perturbed-masking, pmi]
    rule: above 0
  - where: Table 2
    claim: All three scores beat linking adjacent words.
    equal_terms: true
    published: +0.134, +0.089 and +0.062
    systems: [delta-energy, perturbed-masking, pmi]
    against: [adjacent]
    rule: above 0
  - where: Figure 3
    claim: Delta-energy is best on short edges, of lengths 1 to 3.
    equal_terms: true
    systems: [delta-energy]
    against: [perturbed-masking, pmi]
    edges: [[1, 2, 3]]
    rule: above 0
  - where: Figure 3
    claim: Delta-energy is worst on longer edges, of lengths 5 and 6.
    systems: [delta-energy]
    against: [perturbed-masking, pmi]
    edges: [[5, 6]]
    rule: below 0
  - where: Figure 4
    claim: Delta-energy beats perturbed masking on semantic relations.
    equal_terms: true
    systems: [delta-energy]
    against: [perturbed-masking]
    edges: [&semantic [nsubj, obl, advcl, nmod, acl]]
    rule: above 0
  - where: Figure 4
    claim: Delta-energy trails perturbed masking on functional relations.
    equal_terms: true
    systems: [delta-energy]
    against: [perturbed-masking]
    edges: [[aux, case, cc, cop, det, mark]]
    rule: below 0
  - where: Table 3
    claim: The function-word constraint helps.
    systems: [delta-energy]
    against: [delta-energy/paper-no-function]
    rule: above 0
  - where: Table 3
    claim: The adjacent-connect constraint helps.
    systems: [delta-energy]
    against: [delta-energy/paper-no-adjacent]
    rule: above 0
  - where: Table 3
    claim: The POS constraint helps.
    variants: [{systems: [joint-gpt2], against: [joint-gpt2-no-pos]}]
    systems: [delta-energy]
    against: [delta-energy-no-pos]
    rule: above 0
  # Fewer than one word in a hundred could not change UUAS by a hundredth. The interval is the exact binomial one.
  - where: Table 3
    claim: The sampler leaves some words with no score at all.
    measure: share of words with no score
    systems: [delta-energy]
    rule: above 0.01
    sampler_only: true
  - where: Table 3
    claim: Adjacent-connect mends orphaned words.
    measure: edges left out
    systems: [delta-energy/paper-no-adjacent]
    against: [delta-energy]
    rule: above 0
    sampler_only: true
  - where: Figure 5
    claim: The function-word constraint helps the semantic relations.
    systems: [delta-energy]
    against: [delta-energy/paper-no-function]
    edges: [*semantic]
    rule: above 0
  - where: Figure 5
    claim: The POS constraint helps conj and parataxis.
    published: over +0.1
    systems: [delta-energy]
    against: [delta-energy-no-pos]
    edges: [conj, parataxis]
    rule: above 0.1
  - where: Table 4
    claim: Delta-energy has the published UUAS on EWT-TEST-10.
    published: "0.615"
    datasets: [ewt-test-10]
    systems: [delta-energy]
    rule: within 0.04 of 0.615
  - where: Table 4
    claim: Delta-energy has the published UUAS on PUD.
    published: "0.525"
    datasets: [pud]
    systems: [delta-energy]
    rule: within 0.04 of 0.525
  - where: Table 4
    claim: Delta-energy has the published UUAS on WSJ-10.
    published: "0.592"
    datasets: [wsj-10]
    systems: [delta-energy]
    rule: within 0.04 of 0.592
  - where: Table 4
    claim: Delta-energy leads perturbed masking on EWT-TEST-10 and PUD.
    equal_terms: true
    published: +0.024 and +0.018
    datasets: [ewt-test-10, pud]
    systems: [delta-energy]
    against: [perturbed-masking]
    rule: above 0
  - where: Table 4
    claim: mlmbias has the published UUAS on EWT-TEST-10.
    published: "0.352"
    datasets: [ewt-test-10]
    systems: [mlmbias]
    rule: within 0.04 of 0.352
  - where: Table 4
    claim: DMV matches delta-energy on EWT-TEST-10.
    published: "-0.004"
    datasets: [ewt-test-10]
    systems: [dmv]
    against: [delta-energy]
    rule: within 0.04 of 0
  - where: Table 4
    claim: DMV trails delta-energy on PUD.
    published: "-0.041"
    datasets: [pud]
    systems: [dmv]
    against: [delta-energy]
    rule: below 0
  - where: Table 4
    claim: LC-DMV beats delta-energy on EWT-TEST-10 and PUD.
    published: +0.044 and +0.029
    datasets: [ewt-test-10, pud]
    systems: [lcdmv]
    against: [delta-energy]
    rule: above 0
  - where: Table 5
    claim: The faulty softmax in perturbed masking's released code changes its result.
    systems: [released]
    against: [corrected]
    rule: away from 0

CPMI study:
  - &cpmi
    where: Table 1
    claim: CPMI trees are no better than linking adjacent words.
    published: -0.03, -0.02 and -0.01
    datasets: [wsj-22]
    systems: [bert-base, bert-large, distilbert]
    against: [adjacent]
    rule: below 0.04
  - <<: *cpmi
    claim: CPMI trees beat Word2Vec and random trees.
    published: +0.07 and +0.24
    systems: [bert-base]
    against: [word2vec, random]
    rule: above 0
  - <<: *cpmi
    claim: BART large is below adjacent words.
    published: "-0.11"
    systems: [bart-large]
    rule: below 0
  - <<: *cpmi
    claim: XLM and XLNet are below adjacent words.
    published: -0.07, -0.04 and -0.08
    systems: [xlm, xlnet-base, xlnet-large]
    rule: below 0
  - <<: *cpmi
    claim: LSTMs do no better, even those that are built or trained for syntax.
    published: -0.05, -0.05 and -0.04
    systems: [lstm, onlstm, onlstm-syd]
  - <<: *cpmi
    where: Table 3
    claim: CPMI between tags does no better.
    published: "-0.08"
    systems: [ib-bert-base (released pooling)]
  - where: languages
    claim: In most other languages too, CPMI trees are no better than adjacent words.
    datasets: [pud-*]
    systems: [mbert*/score-signed-sum-projective]
    against: [adjacent]
    rule: below 0.04
    needs: most
  - where: languages
    claim: Adjacent words have the published UUAS in each language.
    measure: UUAS less the published figure
    datasets: [whole-pud-*]
    systems: [adjacent]
    rule: within 0.04 of 0
  - where: arc lengths
    claim: CPMI predicts too many adjacent arcs.
    published: "+0.23"
    measure: excess of adjacent arcs
    datasets: [wsj-22]
    systems: [bert-base]
    rule: above 0
  - where: agreement
    claim: Models differ substantially in the edges that they find.
    measure: share of edges in common
    datasets: [wsj-22]
    systems: [bert-base]
    against: [bert-large, distilbert, gpt2]
    rule: below 0.8
  - where: relations
    claim: No common relation is found especially well.
    datasets: [wsj-22]
    systems: [bert-base]
    edges: [nsubj, obj, obl, nmod, amod, advmod, det, case, compound, conj]
    rule: below 0.9
