"""Skip-gram vectors, keeping the output matrix as well as the input one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deltaparse.config.training import Word2VecTraining
from deltaparse.errors import ConfigError
from deltaparse.training.corpus import plain_words
from deltaparse.training.weights import save_weights
from deltaparse.treebank.sentence import Sentence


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
