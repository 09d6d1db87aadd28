"""Perturbed masking (Wu et al. 2020): `F[i, j]` is how far masked word i's vector moves when j is masked too.

Their matrix has a row for the first special token too, which their decoder takes as the root. No tree reads
that row, since the root has no head, but its sum divides every arc out of the root. It is kept on the diagonal:
`F[j, j]` is how far that token moves when j alone is masked.
"""

from collections.abc import Sequence

from deltaparse.config.scorers import PerturbedMasking
from deltaparse.scorers.base import Resources, Scores
from deltaparse.scorers.displacement import Comparison, mean_distances
from deltaparse.treebank.text import Text


def score(texts: Sequence[Text], settings: PerturbedMasking, resources: Resources) -> list[Scores]:
    engine = resources.proposal
    cells: dict[tuple[int, int, int], Comparison] = {}
    for number, (text, pieces) in enumerate(zip(texts, engine.encode(texts), strict=True)):
        alone = {word: engine.hide(pieces.ids, pieces.positions(word)) for word in text.scored}
        for word, masked in alone.items():
            cells[number, word, word] = pieces.ids, masked, [0]
        for i, j in text.pairs(settings.window):
            both = engine.hide(alone[i], pieces.positions(j))
            cells[number, i, j] = alone[i], both, pieces.positions(i)
            cells[number, j, i] = alone[j], both, pieces.positions(j)
    results = [Scores.blank(text) for text in texts]
    for (number, i, j), distance in zip(cells, mean_distances(engine, list(cells.values())), strict=True):
        results[number].matrices["score"][i, j] = distance
    return results
