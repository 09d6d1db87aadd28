"""Scores that need no language model. Distance is counted in words, without punctuation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from deltaparse.methods.base import Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.treebank.read import read_without_trees
from deltaparse.treebank.text import Text


class Baseline(Scorer):
    """Scores that need no model."""

    method: Literal["adjacent", "distance"]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        results = []
        for text in texts:
            rank = np.cumsum(np.logical_not(text.punctuation))
            distance = np.abs(rank[:, None] - rank).astype(np.float32)
            matrix = distance == 1 if self.method == "adjacent" else -distance
            results.append(Scores({"score": matrix.astype(np.float32)}))
        return results


class Random(Scorer):
    """Independent uniform scores."""

    sampled = True
    positive = ("score",)
    method: Literal["random"] = "random"

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        matrices = (resources.rng(text).random((len(text), len(text))) for text in texts)
        return [Scores({"score": matrix.astype(np.float32)}) for matrix in matrices]


class CorpusPmi(Scorer):
    """Context-free PMI from co-occurrence in the training sentences."""

    method: Literal["corpus-pmi"] = "corpus-pmi"

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("corpus",)

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        """Counts are of sentences. Adding 1 to the observed and the expected count makes unseen words score 0."""
        holders, total = resources.once("corpus", lambda: _index(resources.corpus))
        results = [Scores.blank(text) for text in texts]
        for text, result in zip(texts, results, strict=True):
            for pair in text.pairs(self.window):
                first, second = (holders.get(text.words[word].lower(), set()) for word in pair)
                expected = len(first) * len(second) / total
                result.matrices["score"][pair] = math.log((len(first & second) + 1) / (expected + 1))
        return results


def _index(corpus: Path) -> tuple[dict[str, set[int]], int]:
    holders: dict[str, set[int]] = defaultdict(set)
    total = 0
    for total, sentence in enumerate(read_without_trees(corpus), 1):
        for word in sentence.text.words:
            holders[word.lower()].add(total)
    return holders, max(total, 1)
