"""Context-free PMI of two lower-cased words sharing a sentence of the training treebank.

Counts are of sentences. One is added to both the observed and the expected count, so unseen words score 0.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from deltaparse.config.scorers import CorpusPmi
from deltaparse.scorers.base import Resources, Scores
from deltaparse.treebank.read import read
from deltaparse.treebank.text import Text


def _index(corpus: Path) -> tuple[dict[str, set[int]], int]:
    holders: dict[str, set[int]] = defaultdict(set)
    total = 0
    for total, sentence in enumerate(read(corpus), 1):
        for word in sentence.text.words:
            holders[word.lower()].add(total)
    return holders, max(total, 1)


def score(texts: Sequence[Text], settings: CorpusPmi, resources: Resources) -> list[Scores]:
    holders, total = resources.once("corpus", lambda: _index(resources.corpus))
    results = [Scores.blank(text) for text in texts]
    for text, result in zip(texts, results, strict=True):
        for pair in text.pairs(settings.window):
            first, second = (holders.get(text.words[word].lower(), set()) for word in pair)
            expected = len(first) * len(second) / total
            result.matrices["score"][pair] = math.log((len(first & second) + 1) / (expected + 1))
    return results
