"""The one way from sentences to trees. The workflow and `Parser` differ only in where they get scores and grammars."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from deltaparse.config.decoding import Constraints, System
from deltaparse.decode.directed import best_trees, constrained, keeps_direction
from deltaparse.decode.orient import orient
from deltaparse.decode.relations import relations
from deltaparse.decode.system import combine, decode, symmetrise
from deltaparse.decode.trees import Edge, edges_of
from deltaparse.scorers.base import Matrix, Scores
from deltaparse.scorers.rules import Rulebook
from deltaparse.scorers.word_order import WordOrder
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    from deltaparse.grammar.dmv import Grammar


@dataclass(frozen=True)
class Tree:
    """The lists have an item for every token, punctuation included."""

    edges: list[Edge]
    weights: Matrix
    """Symmetric scores over the words that are not punctuation; if directed, the better way's. Empty for a grammar."""
    heads: list[int] | None = None
    """-1 for the root. An undirected tree is rooted by a rule. Trees that release 0.1.0 stored have none."""
    probabilities: list[float] | None = None
    """Of each head, in a tree from directed scores. NaN for punctuation."""
    relations: list[str] | None = None
    """In a tree from directed scores, if the text has tags."""
    tags: list[str] | None = None
    """A scorer's own tags, if the tree was made with them."""

    @property
    def is_directed(self) -> bool:
        """Whether the system chose the heads, as a grammar or a directed scorer does, and not a rule afterwards."""
        has_scores = not np.isnan(self.weights).all()
        return bool(self.heads) and (self.probabilities is not None or not has_scores)


def _rooted(text: Text, heads: list[int], constraints: Constraints) -> tuple[list[Edge], list[int]]:
    """From the heads of the words, their edges and the heads of all tokens."""
    words = text.scored
    edges = sorted((words[i], words[j]) for i, j in edges_of(heads))
    return edges, orient(text, edges, constraints, words[heads.index(-1)] if heads else None)


def _by_grammar(texts: Sequence[Text], constraints: Constraints, grammar: "Grammar") -> list[Tree]:
    from deltaparse.grammar.dmv import tag_ids

    parsed = grammar.parse([tag_ids(text, str(text)) for text in texts])
    rooted = (_rooted(text, heads, constraints) for text, heads in zip(texts, parsed, strict=True))
    return [Tree(edges, np.zeros((0, 0)), heads) for edges, heads in rooted]


def _directed(texts: Sequence[Text], totals: Sequence[Matrix], constraints: Constraints) -> list[Tree]:
    allowed = [constrained(total, text.scored_tags, constraints) for text, total in zip(texts, totals, strict=True)]
    trees = []
    for text, total, (of_words, chances) in zip(texts, totals, best_trees(allowed, constraints.decoder), strict=True):
        edges, heads = _rooted(text, of_words, constraints)
        probabilities = np.full(len(text), np.nan)
        probabilities[list(text.scored)] = chances
        trees.append(Tree(edges, symmetrise(total, "none"), heads, probabilities.tolist(), relations(text, heads)))
    return trees


def _own_tags(texts: Sequence[Text], system: System, scores: Mapping[str, Sequence[Scores]]) -> list[list[str] | None]:
    """For each text that has no tags or is to be tagged again, those of the first scorer that has any."""
    offered = ([scores[name][number].tags for name in system.scorers] for number in range(len(texts)))
    found = (next(filter(None, tags), None) for tags in offered)
    return [tags if system.retag or text.tags is None else None for text, tags in zip(texts, found, strict=True)]


def _as_given(tree: Tree, given: Text, retagged: Text) -> Tree:
    """Readers know only the given text, whose punctuation may be other tokens than the tagger's."""
    weights = np.full((len(given), len(given)), np.nan)
    weights[np.ix_(retagged.scored, retagged.scored)] = tree.weights
    return replace(tree, weights=weights[np.ix_(given.scored, given.scored)], tags=list(retagged.tags or ()))


def _by_scores(
    texts: Sequence[Text],
    system: System,
    constraints: Constraints,
    scores: Mapping[str, Sequence[Scores]],
    gold_roots: Sequence[int] | None,
    directed: Collection[str],
) -> list[Tree]:
    by_term = [[each.matrices[term.quantity] for each in scores[term.scorer]] for term in system.scores]
    sentences = list(zip(texts, zip(*by_term, strict=True), strict=True))
    if set(directed) & set(system.scorers) and keeps_direction(constraints):
        totals = [combine(text, own, system, directed) for text, own in sentences]
        if system.prior:
            totals = Rulebook(system.prior.rules, WordOrder()).added_to(texts, totals, system.prior.weight)
        return _directed(texts, totals, constraints)
    trees = []
    for number, (text, matrices) in enumerate(sentences):
        weights, edges = decode(text, matrices, system, constraints, gold_roots[number] if gold_roots else None)
        trees.append(Tree(edges, weights, orient(text, edges, constraints)))
    return trees


def to_trees(
    texts: Sequence[Text],
    system: System,
    constraints: Constraints,
    scores: Mapping[str, Sequence[Scores]],
    grammar: "Grammar | None" = None,
    gold_roots: Sequence[int] | None = None,
    directed: Collection[str] = (),
) -> list[Tree]:
    """`scores` has each of the system's scorers, in the order of `texts`, and `directed` names the directed ones."""
    if grammar:
        return _by_grammar(texts, constraints, grammar)
    own_tags = _own_tags(texts, system, scores)
    used = [text.retagged(tags) if tags else text for text, tags in zip(texts, own_tags, strict=True)]
    trees = _by_scores(used, system, constraints, scores, gold_roots, directed)
    together = zip(trees, texts, used, strict=True)
    return [tree if text is given else _as_given(tree, given, text) for tree, given, text in together]
