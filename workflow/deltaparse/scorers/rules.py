"""Directed scores from tags alone. Matrices here are [head, dependent] over the words, with roots on the diagonal."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from deltaparse.config.base import UPOS
from deltaparse.config.scorers.rules import Rules, RuleTable, SecondOrder
from deltaparse.decode.directed import in_batches
from deltaparse.decode.projective import marginals
from deltaparse.scorers.base import Matrix, Resources, Scores
from deltaparse.treebank.read import read
from deltaparse.treebank.text import Text

LEFT, RIGHT = -1, 1
_INDEX: dict[str, int] = {tag: index for index, tag in enumerate(UPOS)}


def learn_sides(texts: Iterable[Text]) -> dict[str, int]:
    """A tag that opens a stretch between punctuation marks more often than it closes one has its head to the right."""
    balance: Counter[str] = Counter()
    for text in texts:
        for is_mark, run in groupby(text.tags or (), key=lambda tag: tag == "PUNCT"):
            if not is_mark:
                stretch = list(run)
                balance[stretch[0]] += 1
                balance[stretch[-1]] -= 1
    return {tag: int(np.sign(count)) for tag, count in balance.items()}


class Rulebook:
    """A table of rules as arrays, with the sides of one language."""

    def __init__(self, table: RuleTable, learnt: Mapping[str, int]) -> None:
        self.table = table
        self.by_tags = np.zeros((len(UPOS), len(UPOS)))
        for rule in table.arcs:
            self.by_tags += rule.score * np.outer(np.isin(UPOS, rule.heads), np.isin(UPOS, rule.dependents))
        self.as_root = np.array([table.roots.get(tag, 0.0) for tag in UPOS])
        fixed = {None: 0, "left": LEFT, "right": RIGHT}
        self.sides = np.array([fixed.get(table.sides.get(tag), learnt.get(tag, 0)) for tag in UPOS])

    def first_order(self, tags: Sequence[str]) -> Matrix:
        ids, offsets = [_INDEX[tag] for tag in tags], _head_offsets(len(tags))
        scores: Matrix = self.by_tags[np.ix_(ids, ids)] + self.table.distance * np.log(np.maximum(np.abs(offsets), 1))
        scores += self.table.wrong_side * (offsets * self.sides[ids] < 0)
        np.fill_diagonal(scores, self.as_root[ids])
        return scores

    def second_order(self, tags: Sequence[str], probabilities: Matrix, weights: SecondOrder) -> Matrix:
        """`probabilities` are the marginals of the first-order scores."""
        names, ids, offsets = np.array(tags), [_INDEX[tag] for tag in tags], _head_offsets(len(tags))
        arcs = np.where(offsets == 0, 0, probabilities)

        def has(*wanted: str) -> Matrix:
            """For each word, the probability that it has a dependent with one of these tags."""
            chance: Matrix = 1 - np.prod(1 - arcs[:, np.isin(names, wanted)], axis=1)
            return chance

        case, mark, conjunct, auxiliary = has("ADP"), has("SCONJ", "PART"), has("CCONJ"), has("AUX")
        verb, noun = names == "VERB", np.isin(names, ("NOUN", "PROPN"))
        copular = auxiliary * ~verb
        clause = verb + copular
        head_follows, on_adpositions_side = offsets > 0, offsets * self.sides[_INDEX["ADP"]] > 0

        verbs_lead = np.maximum(self.by_tags[_INDEX["VERB"], ids] - self.by_tags[np.ix_(ids, ids)].clip(0), 0)
        scores: Matrix = weights.copular * copular[:, None] * verbs_lead
        scores += weights.conjunct_before_head * conjunct * head_follows
        scores += weights.conjunct_of_another_tag * conjunct * (names[:, None] != names)
        scores += weights.clause_before_head * np.outer(clause, clause * (1 - mark)) * head_follows
        scores += weights.across_adposition * np.outer(case, noun * (1 - case)) * on_adpositions_side
        scores += weights.noun_over_verb * np.outer(noun, verb)

        main_clause = clause * (1 - mark) * (1 - conjunct)
        marked = case * (1 - auxiliary) + verb * mark + conjunct * (np.arange(len(tags)) > 1)
        roots = weights.copular * copular * self.as_root[_INDEX["VERB"]] + weights.marked_root * marked
        roots += weights.later_root * np.minimum(main_clause.cumsum() - main_clause, 2)
        np.fill_diagonal(scores, roots)
        return scores

    def scores(self, sentences: Sequence[Sequence[str]]) -> list[Matrix]:
        first = [self.first_order(tags) for tags in sentences]
        if not (weights := self.table.second_order):
            return first
        together = zip(sentences, first, in_batches(marginals, first), strict=True)
        return [own + self.second_order(tags, probabilities, weights) for tags, own, probabilities in together]


def _head_offsets(size: int) -> Matrix:
    """[head, dependent]: how many words to the right of the dependent the head is."""
    return np.subtract.outer(np.arange(size), np.arange(size))


def score(texts: Sequence[Text], settings: Rules, resources: Resources) -> list[Scores]:
    def sides() -> dict[str, int]:
        treebank = resources.files.get("treebank")
        return learn_sides(sentence.text for sentence in read(treebank)) if treebank else {}

    rulebook = Rulebook(settings.table, resources.once("sides", sides))
    results = [Scores.blank(text) for text in texts]
    for text, result, own in zip(texts, results, rulebook.scores([text.scored_tags for text in texts]), strict=True):
        result.matrices["score"][np.ix_(text.scored, text.scored)] = own
        result.keep_within(settings.window)
    return results
