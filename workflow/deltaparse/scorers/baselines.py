"""Scores that need no model. Distance is counted in words, without punctuation."""

from collections.abc import Sequence

import numpy as np

from deltaparse.config.scorers import Scorer
from deltaparse.scorers.base import Resources, Scores
from deltaparse.treebank.text import Text


def score(texts: Sequence[Text], settings: Scorer, resources: Resources) -> list[Scores]:
    results = []
    for text in texts:
        rank = np.cumsum(np.logical_not(text.punctuation))
        distance = np.abs(rank[:, None] - rank)
        if settings.method == "random":
            matrix = resources.rng(text).random(distance.shape)
        else:
            matrix = np.where(distance == 1, 1.0, 0.0) if settings.method == "adjacent" else -distance.astype(float)
        results.append(Scores({"score": matrix.astype(np.float32)}))
    return results
