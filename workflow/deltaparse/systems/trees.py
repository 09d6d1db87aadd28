"""The one way from sentences to trees. The workflow and `Parser` differ only in where they get scores and grammars."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from deltaparse.decode.constraints import Constraints, constrained_tree
from deltaparse.decode.directed import best_trees, constrained, keeps_direction
from deltaparse.decode.labels import best_relations
from deltaparse.decode.orient import orient, relations
from deltaparse.decode.spanning import edges_of
from deltaparse.methods.base import Scores
from deltaparse.methods.masking import perturbed_tree
from deltaparse.methods.rules.rulebook import Rulebook, WordOrder
from deltaparse.systems import Symmetrisation, System, Term
from deltaparse.treebank.text import Edge, Matrix, Text

if TYPE_CHECKING:
    from deltaparse.methods.dmv.grammar import Grammar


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
    from deltaparse.methods.dmv.grammar import tag_ids

    parsed = grammar.parse([tag_ids(text, str(text)) for text in texts])
    rooted = (_rooted(text, heads, constraints) for text, heads in zip(texts, parsed, strict=True))
    return [Tree(edges, np.zeros((0, 0)), heads) for edges, heads in rooted]


def _directed(
    texts: Sequence[Text], totals: Sequence[Matrix], constraints: Constraints, labels: Sequence[Matrix | None]
) -> list[Tree]:
    """`labels` has a scorer's own scores for relations. Without them, relations come from the rules."""
    allowed = []
    for text, total in zip(texts, totals, strict=True):
        allowed.append(constrained(total, text.scored_tags, constraints))
    best = best_trees(allowed, constraints.decoder)
    trees = []
    for text, total, label_scores, tree in zip(texts, totals, labels, best, strict=True):
        of_words, chances = tree
        edges, heads = _rooted(text, of_words, constraints)
        probabilities = np.full(len(text), np.nan)
        probabilities[list(text.scored)] = chances
        if text.tags and label_scores is not None:
            named: list[str] | None = best_relations(text.tags, heads, label_scores)
        else:
            named = relations(text, heads)
        trees.append(Tree(edges, symmetrise(total, "none"), heads, probabilities.tolist(), named))
    return trees


def _own_tags(texts: Sequence[Text], system: System, scores: Mapping[str, Sequence[Scores]]) -> list[list[str] | None]:
    """For each text that has no tags or is to be tagged again, those of the first scorer that has any."""
    found = []
    for number, text in enumerate(texts):
        offered = (scores[name][number].tags for name in system.scorers)
        is_wanted = system.retag or text.tags is None
        found.append(next(filter(None, offered), None) if is_wanted else None)
    return found


def _own_relations(number: int, system: System, scores: Mapping[str, Sequence[Scores]]) -> Matrix | None:
    """For one text, the scores for relations of the first scorer that has any."""
    offered = (scores[name][number].relations for name in system.scorers)
    return next((matrix for matrix in offered if matrix is not None), None)


def as_given(tree: Tree, given: Text, retagged: Text) -> Tree:
    """Readers know only the given text, whose punctuation may be other tokens than the tagger's."""
    weights = np.full((len(given), len(given)), np.nan)
    weights[np.ix_(retagged.scored, retagged.scored)] = tree.weights
    among_given = weights[np.ix_(given.scored, given.scored)]
    return replace(tree, weights=among_given, tags=list(retagged.tags or ()))


def _by_scores(
    texts: Sequence[Text],
    system: System,
    constraints: Constraints,
    scores: Mapping[str, Sequence[Scores]],
    gold_roots: Sequence[int] | None,
    directed: Collection[str],
) -> list[Tree]:
    by_term = []
    signed = []
    for term in system.scores:
        rows = scores[term.scorer]
        by_term.append([row.matrices[term.quantity] for row in rows])
        if any(term.quantity not in row.positive for row in rows):
            signed.append(term)
    sentences = list(zip(texts, zip(*by_term, strict=True), strict=True))
    if set(directed) & set(system.scorers) and keeps_direction(constraints):
        totals = [combine(text, matrices, system, directed, signed) for text, matrices in sentences]
        if system.prior:
            rulebook = Rulebook(system.prior.rules, WordOrder())
            totals = rulebook.added_to(texts, totals, system.prior.weight)
        labels = [_own_relations(number, system, scores) for number in range(len(texts))]
        return _directed(texts, totals, constraints, labels)
    trees = []
    for number, (text, matrices) in enumerate(sentences):
        gold_root = gold_roots[number] if gold_roots else None
        weights, edges = decode(text, matrices, system, constraints, gold_root, signed)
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
    with_tags = zip(texts, own_tags, strict=True)
    used = [text.retagged(tags) if tags else text for text, tags in with_tags]
    trees = _by_scores(used, system, constraints, scores, gold_roots, directed)
    together = zip(trees, texts, used, strict=True)
    return [tree if text is given else as_given(tree, given, text) for tree, given, text in together]


@dataclass(frozen=True)
class Problem:
    """A sentence's words that are not punctuation, of which there are at least two."""

    weights: Matrix
    """The system's symmetric scores, [words, words]."""
    directed: Matrix
    """Its first scorer's matrix, before symmetrising."""
    tags: list[str]
    """Empty strings if the sentence has none."""
    places: tuple[int, ...]
    """The words' positions among all the tokens."""
    constraints: Constraints
    gold_root: int | None
    """None, unless the constraints ask for it."""


def _constrained(problem: Problem) -> list[Edge]:
    return constrained_tree(problem.weights, problem.tags, problem.places, problem.constraints)


def _perturbed(problem: Problem, *, released: bool) -> list[Edge]:
    return perturbed_tree(problem.directed, problem.gold_root, released=released)


DECODERS: dict[str, Callable[[Problem], list[Edge]]] = {
    "mst": _constrained,
    "projective": _constrained,
    "perturbed-released": partial(_perturbed, released=True),
    "perturbed-corrected": partial(_perturbed, released=False),
}


def symmetrise(matrix: Matrix, how: Symmetrisation) -> Matrix:
    """A direction that was not scored takes no part, and a pair with neither stays NaN."""
    upper = np.triu(np.ones(matrix.shape, dtype=bool))
    result: Matrix
    if how == "sum":
        lacks_one = np.isnan(matrix) | np.isnan(matrix.T)
        result = np.where(lacks_one, np.fmax(matrix, matrix.T), matrix + matrix.T)
    elif how == "none":
        result = np.fmax(matrix, matrix.T)
    else:
        result = np.where(upper if how == "triu" else ~upper, matrix, matrix.T)
    np.fill_diagonal(result, np.nan)
    return result


def standardise(matrix: Matrix, *, is_positive: bool) -> Matrix:
    """Logs with mean 0 and variance 1 over the sentence's pairs. Signed scores are on a log scale already."""
    if np.isnan(matrix).all():
        return matrix
    # Rounding may take a positive score just below zero.
    logs = np.log(np.maximum(matrix, 0) + 1e-6) if is_positive else matrix
    result: Matrix = (logs - np.nanmean(logs)) / max(float(np.nanstd(logs)), 1e-6)
    return result


def combine(
    text: Text,
    matrices: Sequence[Matrix],
    system: System,
    directed: Collection[str] = (),
    signed: Collection[Term] = (),
) -> Matrix:
    """The system's scores over the words that are not punctuation; `matrices` follow `system.scores`.

    The `directed` scorers' matrices are added as they are, and they alone score the root, on the diagonal. The
    `signed` terms may be negative.
    """
    places = np.arange(len(text.scored))
    total = system.distance * np.log(np.maximum(np.abs(places[:, None] - places), 1))
    for term, stored in zip(system.scores, matrices, strict=True):
        matrix: Matrix = stored[np.ix_(text.scored, text.scored)].astype(np.float64)
        if term.scorer not in directed:
            matrix = symmetrise(np.abs(matrix) if system.absolute else matrix, system.symmetrise)
            if system.standardise:
                matrix = standardise(matrix, is_positive=system.absolute or term not in signed)
        if directed:
            np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
        total = total + term.weight * matrix
    result: Matrix = total
    return result


def decode(
    text: Text,
    matrices: Sequence[Matrix],
    system: System,
    constraints: Constraints,
    gold_root: int | None = None,
    signed: Collection[Term] = (),
) -> tuple[Matrix, list[Edge]]:
    """The combined scores, and the tree's edges i < j as positions among all the tokens."""
    words, weights = text.scored, combine(text, matrices, system, signed=signed)
    if len(words) < 2:
        return weights, []
    root = words.index(gold_root) if constraints.gold_root and gold_root in words else None
    first_scorers = matrices[0][np.ix_(words, words)]
    problem = Problem(weights, first_scorers, text.scored_tags, words, constraints, root)
    edges = DECODERS[constraints.decoder](problem)
    return weights, sorted((words[i], words[j]) for i, j in edges)
