"""Uses the tags that a user gives as evidence for a student's heads and relations.

A student tags each sentence itself. Where its tags differ from the given ones, it has misread the sentence, and the
refined rules, which read only the given tags and features, get that much more say. The constants were chosen on dev
trees, as they are written and with their letters exchanged so that the encoder cannot read them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from deltaparse.decode.directed import best_heads
from deltaparse.methods.base import Scores
from deltaparse.methods.rules import RuleTable
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.rules.labelling import relation_scores
from deltaparse.methods.rules.refined import RefinedRulebook
from deltaparse.methods.rules.refinements import Refinements
from deltaparse.treebank.text import Matrix, Text

# With at most the first share of its tags right, the student has no say. From the second on, the rules have none.
_LOST, _AT_HOME = 0.2, 0.9
# The rules rank relations in steps of 1, and this puts those steps on the scale of the student's log probabilities.
_RELATION_STEP = 8
# A language's word order is learnt from at most so many sentences, and from fewer than so many it is not learnt.
_MOST_SENTENCES, _FEWEST_SENTENCES = 300, 10


def habits_of(texts: Sequence[Text]) -> Habits:
    """The word order of the first sentences that have tags."""
    sample = [text for text in texts if text.tags][:_MOST_SENTENCES]
    return Habits.learn(sample if len(sample) >= _FEWEST_SENTENCES else ())


def share_of_rules(text: Text, own: Scores) -> float:
    """The rules' weight in a sentence, from 0 to 1. The student's is the rest."""
    if not (text.tags and own.tags and text.scored):
        return 0
    agreement = np.mean([text.tags[word] == own.tags[word] for word in text.scored])
    if agreement >= _AT_HOME:
        return 0
    return min(float(1 - agreement) / (1 - _LOST), 1)


def _with_arcs(text: Text, own: Scores, by_rules: Matrix, share: float) -> Scores:
    """`by_rules` is [head, dependent] over the words that are not punctuation."""
    words = np.ix_(text.scored, text.scored)
    arcs = own.matrices["score"].copy()
    arcs[words] = (1 - share) * arcs[words] + share * by_rules
    return replace(own, matrices={"score": arcs})


def with_given_tags(texts: Sequence[Text], scores: Sequence[Scores], habits: Habits) -> list[Scores]:
    """A student's scores for each text, mixed with the rules' scores for that text's tags."""
    shares = [share_of_rules(text, own) for text, own in zip(texts, scores, strict=True)]
    misread = [number for number, share in enumerate(shares) if share]
    rulebook = RefinedRulebook(RuleTable(), Refinements(), habits)
    by_rules = rulebook.scores([texts[number] for number in misread])

    results = list(scores)
    among_words = []
    for number, matrix in zip(misread, by_rules, strict=True):
        text = texts[number]
        results[number] = _with_arcs(text, scores[number], matrix, shares[number])
        among_words.append(results[number].matrices["score"][np.ix_(text.scored, text.scored)])

    # The rules can label only a tree, so they are given the best one.
    for number, heads in zip(misread, best_heads(among_words), strict=True):
        own_relations = scores[number].relations
        assert own_relations is not None
        ranks = relation_scores(texts[number], heads, habits)
        share = shares[number]
        results[number].relations = (1 - share) * own_relations + share * _RELATION_STEP * ranks
    return results
