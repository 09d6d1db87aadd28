"""Directed scores from tags alone. Matrices here are [head, dependent] over the words, with roots on the diagonal."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from deltaparse.config.base import FUNCTION_TAGS, UPOS
from deltaparse.decode.constraints import Constraints
from deltaparse.decode.directed import constrained, in_batches
from deltaparse.decode.projective import marginals
from deltaparse.methods.base import Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import Rules, RuleTable, SecondOrder
from deltaparse.treebank.text import Matrix, Text

_INDEX: dict[str, int] = {tag: index for index, tag in enumerate(UPOS)}


def _ids(tags: Sequence[str]) -> NDArray[np.intp]:
    return np.array([_INDEX[tag] for tag in tags], dtype=np.intp)


def _among(*tags: str) -> Matrix:
    """By a tag's index, 1 if it is one of these."""
    return np.isin(UPOS, tags).astype(float)


_CONTENT, _NOMINAL = 1 - _among(*FUNCTION_TAGS), _among("NOUN", "PROPN")
_ADJECTIVE, _NAME, _VERB = _among("ADJ"), _among("PROPN"), _among("VERB")


LEFT, RIGHT = -1, 1
# As if a tag had also been seen this often with no preference, so that a rare one gets a weak side.
_NEUTRAL_SIGHTINGS = 5
# German has .6 and is not verb-final in main clauses. Japanese, Korean and Turkish have .8.
_VERB_FINAL_SHARE = 2 / 3


@dataclass(frozen=True)
class WordOrder:
    """The default says nothing, for a language that is not known."""

    sides: Mapping[str, float] = field(default_factory=dict)
    """Where a tag's head lies, from `LEFT` through 0 for no preference to `RIGHT`."""
    verb_final: bool = False
    modified_noun: int = 0
    """On which side of an adjective its noun stands."""

    @classmethod
    def learn(cls, texts: Iterable[Text]) -> "WordOrder":
        """A tag that opens stretches between punctuation marks more than it closes them has its head to the right."""
        opens, closes, last_words = Counter[str](), Counter[str](), Counter[str]()
        neighbours = Counter[tuple[str, str]]()
        for tags in (text.tags for text in texts if text.tags):
            neighbours.update(pairwise(tags))
            for is_mark, run in groupby(tags, key=lambda tag: tag == "PUNCT"):
                if not is_mark:
                    stretch = list(run)
                    opens[stretch[0]] += 1
                    closes[stretch[-1]] += 1
            content = [tag for tag in tags if tag in ("NOUN", "PROPN", "VERB")]
            if "VERB" in content and len(set(content)) > 1:
                last_words[content[-1]] += 1
        sides = {}
        for tag, seen in (opens + closes).items():
            sides[tag] = (opens[tag] - closes[tag]) / (seen + _NEUTRAL_SIGHTINGS)
        verb_final = last_words["VERB"] > _VERB_FINAL_SHARE * last_words.total()
        adjective_leads_by = neighbours["ADJ", "NOUN"] - neighbours["NOUN", "ADJ"]
        return cls(sides, verb_final, int(np.sign(adjective_leads_by)))


class Rulebook:
    """A table of rules as arrays, with the word order of one language."""

    def __init__(self, table: RuleTable, order: WordOrder) -> None:
        self.table, self.order = table, order
        self.by_tags = np.zeros((len(UPOS), len(UPOS)))
        for rule in table.arcs:
            self.by_tags += rule.score * np.outer(_among(*rule.heads), _among(*rule.dependents))
        self.as_root = np.array([table.roots.get(tag, 0.0) for tag in UPOS])
        fixed = {None: 0, "left": LEFT, "right": RIGHT}
        sides = [fixed.get(table.sides.get(tag), order.sides.get(tag, 0)) for tag in UPOS]
        self.sides = np.array(sides)

    def grammar(self, text: Text) -> Matrix:
        """The first-order terms that do not favour near words."""
        table, ids = self.table, _ids(text.scored_tags)
        side = np.sign(_head_offsets(len(ids)))
        nominal, name = _NOMINAL[ids], _NAME[ids]
        on_wrong_side = np.maximum(-side * self.sides[ids], 0)
        scores: Matrix = self.by_tags[np.ix_(ids, ids)] + table.wrong_side * on_wrong_side
        if self.order.verb_final:
            scores += table.verb_final * (side == LEFT) * _CONTENT[ids]

        against_modifiers = side * self.order.modified_noun < 0
        scores += table.adjective_side * against_modifiers * np.outer(nominal, _ADJECTIVE[ids])
        compound = _in_one_run(text, nominal) * (1 - np.outer(name, name))
        scores += table.compound_side * against_modifiers * compound
        one_name = _in_one_run(text, name)
        opens_name = np.tril(one_name, -1).sum(1) == 0
        scores += table.name * one_name * opens_name[:, None]
        np.fill_diagonal(scores, self.as_root[ids])
        return scores

    def nearness(self, text: Text) -> Matrix:
        """The terms for what lies between a word and its head."""
        table, verb = self.table, _VERB[_ids(text.scored_tags)]
        marks_before = np.array(text.scored) - np.arange(len(verb))
        # [left end, right end]
        verb_between = np.triu(verb.cumsum()[:, None] < verb.cumsum() - verb)
        scores: Matrix = table.distance * np.log(np.maximum(np.abs(_head_offsets(len(verb))), 1))
        scores += table.across_punctuation * (marks_before[:, None] != marks_before)
        scores += table.across_verb * (verb_between | verb_between.T) * (1 - verb)
        return scores

    def second_order(self, tags: Sequence[str], probabilities: Matrix, weights: SecondOrder) -> Matrix:
        """`probabilities` are the marginals of the first-order scores."""
        names, ids, offsets = np.array(tags, dtype=str), _ids(tags), _head_offsets(len(tags))
        arcs = np.where(offsets == 0, 0, probabilities)

        def has(*wanted: str) -> Matrix:
            """For each word, the probability that it has a dependent with one of these tags."""
            chance: Matrix = 1 - np.prod(1 - arcs[:, [tag in wanted for tag in tags]], axis=1)
            return chance

        case, mark, conjunct, auxiliary = has("ADP"), has("SCONJ", "PART"), has("CCONJ"), has("AUX")
        verb, noun = names == "VERB", _NOMINAL[ids]
        copular = auxiliary * ~verb
        clause = verb + copular
        first_clause_leads = not self.order.verb_final
        head_follows, on_adpositions_side = offsets > 0, offsets * self.sides[_INDEX["ADP"]] > 0

        under_a_verb = self.by_tags[_INDEX["VERB"], ids]
        under_each_word = self.by_tags[np.ix_(ids, ids)].clip(0)
        verbs_lead = np.maximum(under_a_verb - under_each_word, 0)
        scores: Matrix = weights.copular * copular[:, None] * verbs_lead
        scores += weights.conjunct_before_head * conjunct * head_follows
        scores += weights.conjunct_of_another_tag * conjunct * (names[:, None] != names)
        over_unmarked_clause = np.outer(clause, clause * (1 - mark))
        scores += weights.clause_before_head * first_clause_leads * over_unmarked_clause * head_follows
        over_bare_noun = np.outer(case, noun * (1 - case))
        scores += weights.across_adposition * over_bare_noun * on_adpositions_side
        scores += weights.noun_over_verb * np.outer(noun, verb)

        main_clause = clause * (1 - mark) * (1 - conjunct)
        marked = case * (1 - auxiliary) + verb * mark + conjunct * (np.arange(len(tags)) > 1)
        verb_as_root = self.as_root[_INDEX["VERB"]]
        roots = weights.copular * copular * verb_as_root + weights.marked_root * marked
        main_clauses_before = np.minimum(main_clause.cumsum() - main_clause, 2)
        roots += weights.later_root * first_clause_leads * main_clauses_before
        np.fill_diagonal(scores, roots)
        return scores

    def corrections(self, texts: Sequence[Text], scores: Sequence[Matrix]) -> list[Matrix]:
        """The second-order terms, with the probabilities that these scores give."""
        if not (weights := self.table.second_order):
            return [np.zeros(matrix.shape) for matrix in scores]
        together = zip(texts, in_batches(marginals, scores), strict=True)
        return [self.second_order(text.scored_tags, chances, weights) for text, chances in together]

    def scores(self, texts: Sequence[Text]) -> list[Matrix]:
        first = [self.grammar(text) + self.nearness(text) for text in texts]
        corrections = self.corrections(texts, first)
        return [matrix + more for matrix, more in zip(first, corrections, strict=True)]

    def added_to(self, texts: Sequence[Text], scores: Sequence[Matrix], weight: float) -> list[Matrix]:
        """A model's scores, with the rules as a prior. The model knows better than they do which words are near."""
        together = zip(texts, scores, strict=True)
        first = [matrix + weight * self.grammar(text) for text, matrix in together]
        without_gaps = [constrained(matrix, (), Constraints()) for matrix in first]
        corrections = self.corrections(texts, without_gaps)
        return [matrix + weight * more for matrix, more in zip(first, corrections, strict=True)]


def _in_one_run(text: Text, belongs: Matrix) -> Matrix:
    """[word, word]: both belong, as does every token between them."""
    marks_before = np.array(text.scored) - np.arange(len(belongs))
    breaks = marks_before + (1 - belongs).cumsum()
    together: Matrix = (breaks[:, None] == breaks) * np.outer(belongs, belongs)
    return together


def _head_offsets(size: int) -> Matrix:
    """[head, dependent]: how many words to the right of the dependent the head is."""
    return np.subtract.outer(np.arange(size), np.arange(size))


def score(texts: Sequence[Text], settings: Rules, resources: Resources) -> list[Scores]:
    order = resources.once("order", lambda: WordOrder.learn(resources.tagged_text()))
    rulebook = Rulebook(settings.table, order)
    results = [Scores.blank(text) for text in texts]
    for text, result, matrix in zip(texts, results, rulebook.scores(texts), strict=True):
        result.matrices["score"][np.ix_(text.scored, text.scored)] = matrix
        result.keep_within(settings.window)
    return results
