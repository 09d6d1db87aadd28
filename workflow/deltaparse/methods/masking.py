"""The methods that measure how far a masked model's vectors move when a word is masked."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from deltaparse.decode.projective import eisner
from deltaparse.decode.spanning import edges_of
from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.treebank.text import Edge, Matrix, Text

if TYPE_CHECKING:
    from deltaparse.models.masked import MaskedEngine

# The pieces of two inputs, and the positions compared.
Comparison = tuple[tuple[int, ...], tuple[int, ...], Sequence[int]]


class PerturbedMasking(Scorer):
    """How far a masked word's vector moves when a second word is masked too."""

    positive = ("score",)
    method: Literal["perturbed-masking"] = "perturbed-masking"

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("proposal",)

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        """Wu et al. (2020): `F[i, j]` is how far masked word i's vector moves when j is masked too.

        Their matrix has a row for the first special token too, which their decoder takes as the root. No tree reads
        that row, since the root has no head, but its sum divides every arc out of the root. It is kept on the diagonal:
        `F[j, j]` is how far that token moves when j alone is masked.
        """
        engine = resources.proposal
        cells: dict[tuple[int, int, int], Comparison] = {}
        for number, (text, pieces) in enumerate(zip(texts, engine.encode(texts), strict=True)):
            alone = {word: engine.hide(pieces.ids, pieces.positions(word)) for word in text.scored}
            for word, masked in alone.items():
                cells[number, word, word] = pieces.ids, masked, [0]
            for i, j in text.pairs(self.window):
                both = engine.hide(alone[i], pieces.positions(j))
                cells[number, i, j] = alone[i], both, pieces.positions(i)
                cells[number, j, i] = alone[j], both, pieces.positions(j)
        results = [Scores.blank(text) for text in texts]
        for (number, i, j), distance in zip(cells, mean_distances(engine, list(cells.values())), strict=True):
            results[number].matrices["score"][i, j] = distance
        return results


class MaskedEmbedding(Scorer):
    """How far a word's vector moves when another word is masked: one input a word."""

    positive = ("score",)
    method: Literal["masked-embedding"] = "masked-embedding"
    layer: int = -1
    """The layer whose vectors are compared; 0 is the embeddings and -1 the last."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("proposal",)

    def tokens(self, words: int, pieces_per_word: float = PIECES_PER_WORD) -> dict[Need, float]:
        return {"proposal": (words + 1) * (words * pieces_per_word + 2)}

    def describe(self) -> list[str]:
        return [f"layer {self.layer}", *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        engine = resources.proposal
        cells: dict[tuple[int, int, int], Comparison] = {}
        for number, (text, pieces) in enumerate(zip(texts, engine.encode(texts), strict=True)):
            masked = {word: engine.hide(pieces.ids, pieces.positions(word)) for word in text.scored}
            for pair in text.pairs(self.window):
                for i, j in (pair, pair[::-1]):
                    cells[number, i, j] = pieces.ids, masked[j], pieces.positions(i)
        results = [Scores.blank(text) for text in texts]
        distances = mean_distances(engine, list(cells.values()), self.layer)
        for (number, i, j), distance in zip(cells, distances, strict=True):
            results[number].matrices["score"][i, j] = distance
        return results


def mean_distances(engine: "MaskedEngine", comparisons: Sequence[Comparison], layer: int = -1) -> Matrix:
    """For each comparison the Euclidean distance, averaged over its positions; 0 if it has none."""
    import torch

    reads = [(ids, place) for *inputs, places in comparisons for place in places for ids in inputs]
    if not reads:
        return np.zeros(len(comparisons))
    states, rows = engine.states(reads, layer)
    pairs = engine.tensor([rows[read] for read in reads]).view(-1, 2)
    distances = torch.cat([(states[part[:, 0]] - states[part[:, 1]]).norm(dim=-1) for part in pairs.split(4096)])
    sizes = np.array([len(places) for *_, places in comparisons])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    means: Matrix = np.bincount(owners, distances.cpu().numpy(), len(sizes)) / np.maximum(sizes, 1)
    return means


# The gold root scores all its heads alike, so trees tie and the last bit decides. NumPy's own `exp` rounds that bit in
# one way with AVX-512 and in another without.
_exp = np.vectorize(math.exp, otypes=[float])
_LARGEST_EXPONENT = 700


def normalise(impact: Matrix, root: int | None, *, released: bool) -> Matrix:
    """[dependent, head] over node 0 and the words. The released code divides each entry by its *column's* row sum."""
    impact = impact.astype(np.float64)
    if root is not None:
        impact[root] = 0
        impact[root, 0] = 1
    powers = _exp(impact - max(impact.max() - _LARGEST_EXPONENT, 0))
    sums = powers.sum(1)
    result: Matrix = powers / (sums if released else sums[:, None])
    return result


def perturbed_tree(matrix: Matrix, root: int | None, *, released: bool) -> list[Edge]:
    """Perturbed masking's own decoder, the only one that may be told the gold root.

    The diagonal of `matrix` holds node 0's row. Node 0 may take several words, which leaves a forest.
    """
    known = np.nan_to_num(matrix)
    if known.min() < 0:
        # Node 0 offers every word a score of 0, so signed scores, such as the control's, are lifted above that.
        known = np.where(np.eye(len(known), dtype=bool), 0, known - known.min() + 1)
    impact = np.zeros((len(matrix) + 1,) * 2)
    impact[0, 1:] = known.diagonal()
    impact[1:, 1:] = known - np.diag(known.diagonal())
    table = normalise(impact, None if root is None else root + 1, released=released)
    return edges_of(eisner(table[1:, 1:].T, table[1:, 0], one_root=False))
