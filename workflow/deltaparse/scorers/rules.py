"""Directed scores from tags alone. Matrices here are [head, dependent] over the words, with roots on the diagonal."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deltaparse.config.base import FUNCTION_TAGS, UPOS
from deltaparse.config.decoding import Constraints
from deltaparse.config.scorers.rules import Rules, RuleTable, SecondOrder
from deltaparse.decode.directed import constrained, in_batches
from deltaparse.decode.projective import marginals
from deltaparse.scorers.base import Matrix, Resources, Scores
from deltaparse.scorers.word_order import LEFT, RIGHT, WordOrder
from deltaparse.treebank.read import read
from deltaparse.treebank.text import Text

_INDEX: dict[str, int] = {tag: index for index, tag in enumerate(UPOS)}


def _ids(tags: Sequence[str]) -> NDArray[np.intp]:
    return np.array([_INDEX[tag] for tag in tags], dtype=np.intp)


def _among(*tags: str) -> Matrix:
    """By a tag's index, 1 if it is one of these."""
    return np.isin(UPOS, tags).astype(float)


_CONTENT, _NOMINAL = 1 - _among(*FUNCTION_TAGS), _among("NOUN", "PROPN")
_ADJECTIVE, _NAME, _VERB = _among("ADJ"), _among("PROPN"), _among("VERB")


class Rulebook:
    """A table of rules as arrays, with the word order of one language."""

    def __init__(self, table: RuleTable, order: WordOrder) -> None:
        self.table, self.order = table, order
        self.by_tags = np.zeros((len(UPOS), len(UPOS)))
        for rule in table.arcs:
            self.by_tags += rule.score * np.outer(_among(*rule.heads), _among(*rule.dependents))
        self.as_root = np.array([table.roots.get(tag, 0.0) for tag in UPOS])
        fixed = {None: 0, "left": LEFT, "right": RIGHT}
        self.sides = np.array([fixed.get(table.sides.get(tag), order.sides.get(tag, 0)) for tag in UPOS])

    def grammar(self, text: Text) -> Matrix:
        """The first-order terms that do not favour near words."""
        table, ids = self.table, _ids(text.scored_tags)
        side, nominal, name = np.sign(_head_offsets(len(ids))), _NOMINAL[ids], _NAME[ids]
        scores: Matrix = self.by_tags[np.ix_(ids, ids)] + table.wrong_side * np.maximum(-side * self.sides[ids], 0)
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

        verbs_lead = np.maximum(self.by_tags[_INDEX["VERB"], ids] - self.by_tags[np.ix_(ids, ids)].clip(0), 0)
        scores: Matrix = weights.copular * copular[:, None] * verbs_lead
        scores += weights.conjunct_before_head * conjunct * head_follows
        scores += weights.conjunct_of_another_tag * conjunct * (names[:, None] != names)
        scores += weights.clause_before_head * first_clause_leads * np.outer(clause, clause * (1 - mark)) * head_follows
        scores += weights.across_adposition * np.outer(case, noun * (1 - case)) * on_adpositions_side
        scores += weights.noun_over_verb * np.outer(noun, verb)

        main_clause = clause * (1 - mark) * (1 - conjunct)
        marked = case * (1 - auxiliary) + verb * mark + conjunct * (np.arange(len(tags)) > 1)
        roots = weights.copular * copular * self.as_root[_INDEX["VERB"]] + weights.marked_root * marked
        roots += weights.later_root * first_clause_leads * np.minimum(main_clause.cumsum() - main_clause, 2)
        np.fill_diagonal(scores, roots)
        return scores

    def corrections(self, texts: Sequence[Text], scores: Sequence[Matrix]) -> list[Matrix]:
        """The second-order terms, with the probabilities that these scores give."""
        if not (weights := self.table.second_order):
            return [np.zeros(own.shape) for own in scores]
        together = zip(texts, in_batches(marginals, scores), strict=True)
        return [self.second_order(text.scored_tags, probabilities, weights) for text, probabilities in together]

    def scores(self, texts: Sequence[Text]) -> list[Matrix]:
        first = [self.grammar(text) + self.nearness(text) for text in texts]
        return [own + more for own, more in zip(first, self.corrections(texts, first), strict=True)]

    def added_to(self, texts: Sequence[Text], scores: Sequence[Matrix], weight: float) -> list[Matrix]:
        """A model's scores, with the rules as a prior. The model knows better than they do which words are near."""
        first = [own + weight * self.grammar(text) for text, own in zip(texts, scores, strict=True)]
        corrections = self.corrections(texts, [constrained(own, (), Constraints()) for own in first])
        return [own + weight * more for own, more in zip(first, corrections, strict=True)]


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
    def order() -> WordOrder:
        treebank = resources.files.get("treebank")
        return WordOrder.learn(sentence.text for sentence in read(treebank, trees=False)) if treebank else WordOrder()

    rulebook = Rulebook(settings.table, resources.once("order", order))
    results = [Scores.blank(text) for text in texts]
    for text, result, own in zip(texts, results, rulebook.scores(texts), strict=True):
        result.matrices["score"][np.ix_(text.scored, text.scored)] = own
        result.keep_within(settings.window)
    return results
