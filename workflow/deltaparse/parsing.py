"""The one way from sentences to trees. The workflow and `Parser` differ only in where they get scores and grammars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from deltaparse.config.decoding import Constraints, System
from deltaparse.decode.system import decode
from deltaparse.decode.trees import Edge, edges_of
from deltaparse.scorers.base import Matrix, Scores
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    from deltaparse.grammar.dmv import Grammar


@dataclass(frozen=True)
class Tree:
    edges: list[Edge]
    weights: Matrix
    """The symmetric scores that were decoded, over the words that are not punctuation. Empty for a grammar."""
    root: int | None = None
    """Only a grammar chooses one."""


def _by_grammar(texts: Sequence[Text], grammar: "Grammar") -> list[Tree]:
    from deltaparse.grammar.dmv import tag_ids

    trees = []
    for text, heads in zip(texts, grammar.parse([tag_ids(text, str(text)) for text in texts]), strict=True):
        edges = [(text.scored[i], text.scored[j]) for i, j in edges_of(heads)]
        trees.append(Tree(edges, np.zeros((0, 0)), text.scored[heads.index(-1)] if heads else None))
    return trees


def to_trees(
    texts: Sequence[Text],
    system: System,
    constraints: Constraints,
    scores: Mapping[str, Sequence[Scores]],
    grammar: "Grammar | None" = None,
    gold_roots: Sequence[int] | None = None,
) -> list[Tree]:
    """`scores` has each of the system's scorers, in the order of `texts`. A grammar's system needs none."""
    if grammar:
        return _by_grammar(texts, grammar)
    trees = []
    for number, text in enumerate(texts):
        matrices = [scores[term.scorer][number].matrices[term.quantity] for term in system.scores]
        weights, edges = decode(text, matrices, system, constraints, gold_roots[number] if gold_roots else None)
        trees.append(Tree(edges, weights))
    return trees
