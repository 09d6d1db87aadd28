"""`C[i, j]` is word i's input vector times word j's output vector. Unknown words get the mean vector."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from deltaparse.config.scorers import Word2Vec
from deltaparse.scorers.base import Matrix, Resources, Scores
from deltaparse.training import word2vec
from deltaparse.training.corpus import plain_words
from deltaparse.training.weights import load_weights
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def _load(path: Path) -> tuple[dict[str, int], Matrix, Matrix]:
    arrays, header = load_weights(path, "word2vec")
    inputs, outputs = (np.vstack([arrays[name], arrays[name].mean(0)]) for name in ("input", "output"))
    return {word: row for row, word in enumerate(header["words"])}, inputs, outputs


def train(sentences: Sequence[Sentence], settings: Word2Vec, resources: Resources, weights: Path) -> dict[str, Any]:
    return word2vec.train(sentences, settings.training, resources.seed, weights)


def score(texts: Sequence[Text], settings: Word2Vec, resources: Resources) -> list[Scores]:
    known, inputs, outputs = resources.once("word2vec", lambda: _load(resources.trained))
    results = [Scores.blank(text) for text in texts]
    for text, result in zip(texts, results, strict=True):
        rows = {word: known.get(form, -1) for word, form in zip(text.scored, plain_words(text), strict=True)}
        for pair in text.pairs(settings.window):
            for i, j in (pair, pair[::-1]):
                result.matrices["score"][i, j] = inputs[rows[i]] @ outputs[rows[j]]
    return results
