"""Masked-embedding distance: `F[i, j]` is how far word i's vector moves when word j is masked. One input a word."""

from collections.abc import Sequence

from deltaparse.config.scorers import MaskedEmbedding
from deltaparse.scorers.base import Resources, Scores
from deltaparse.scorers.displacement import Comparison, mean_distances
from deltaparse.treebank.text import Text


def score(texts: Sequence[Text], settings: MaskedEmbedding, resources: Resources) -> list[Scores]:
    engine = resources.proposal
    cells: dict[tuple[int, int, int], Comparison] = {}
    for number, (text, pieces) in enumerate(zip(texts, engine.encode(texts), strict=True)):
        masked = {word: engine.hide(pieces.ids, pieces.positions(word)) for word in text.scored}
        for pair in text.pairs(settings.window):
            for i, j in (pair, pair[::-1]):
                cells[number, i, j] = pieces.ids, masked[j], pieces.positions(i)
    results = [Scores.blank(text) for text in texts]
    distances = mean_distances(engine, list(cells.values()), settings.layer)
    for (number, i, j), distance in zip(cells, distances, strict=True):
        results[number].matrices["score"][i, j] = distance
    return results
