"""How far a masked model's vectors move between two inputs."""

from collections.abc import Sequence

import numpy as np
import torch

from deltaparse.models.align import Ids
from deltaparse.models.masked import MaskedEngine
from deltaparse.scorers.base import Matrix

# Two inputs, and the positions compared.
Comparison = tuple[Ids, Ids, Sequence[int]]


def mean_distances(engine: MaskedEngine, comparisons: Sequence[Comparison], layer: int = -1) -> Matrix:
    """For each comparison the Euclidean distance, averaged over its positions; 0 if it has none."""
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
