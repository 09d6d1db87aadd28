"""`C[i, j]` is word i's input vector times word j's output vector. Unknown words get the mean vector."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from deltaparse.errors import ConfigError
from deltaparse.methods.base import Scores
from deltaparse.methods.cpmi import Word2Vec, Word2VecTraining, plain_words
from deltaparse.methods.resources import Resources
from deltaparse.stored import load_weights, save_weights
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Matrix, Text


def _load(path: Path) -> tuple[dict[str, int], Matrix, Matrix]:
    arrays, header = load_weights(path, "word2vec")
    inputs, outputs = (np.vstack([arrays[name], arrays[name].mean(0)]) for name in ("input", "output"))
    return {word: row for row, word in enumerate(header["words"])}, inputs, outputs


def score(texts: Sequence[Text], settings: Word2Vec, resources: Resources) -> list[Scores]:
    known, inputs, outputs = resources.once("word2vec", lambda: _load(resources.trained))
    results = [Scores.blank(text) for text in texts]
    for text, result in zip(texts, results, strict=True):
        rows = {word: known.get(form, -1) for word, form in zip(text.scored, plain_words(text), strict=True)}
        for pair in text.pairs(settings.window):
            for i, j in (pair, pair[::-1]):
                result.matrices["score"][i, j] = inputs[rows[i]] @ outputs[rows[j]]
    return results


def train(sentences: Sequence[Sentence], settings: Word2VecTraining, seed: int, path: Path) -> dict[str, Any]:
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise ConfigError("word2vec needs gensim, which is the optional extra `word2vec`: pip install gensim") from None
    model = Word2Vec(
        [plain_words(sentence.text) for sentence in sentences],
        vector_size=settings.size,
        window=settings.window,
        min_count=settings.min_count,
        epochs=settings.epochs,
        sg=1,
        seed=seed,
        workers=1,  # with more, the result depends on timing
    )
    arrays = {"input": model.wv.vectors, "output": model.syn1neg}
    save_weights(path, "word2vec", arrays, {"words": model.wv.index_to_key})
    return {"sentences": len(sentences), "vocabulary": len(model.wv)}
