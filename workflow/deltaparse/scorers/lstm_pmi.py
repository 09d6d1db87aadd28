"""CPMI from a recurrent model, for j < i: a hidden word j is replaced by a zero embedding."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from deltaparse.config.scorers import LstmPmi
from deltaparse.scorers.base import Resources, Scores
from deltaparse.training import train_lstm
from deltaparse.training.corpus import plain_words
from deltaparse.training.lstm import LanguageModel
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def train(sentences: Sequence[Sentence], settings: LstmPmi, resources: Resources, weights: Path) -> dict[str, Any]:
    return train_lstm.train(sentences, settings.training, resources.seed, resources.device, weights)


def score(texts: Sequence[Text], settings: LstmPmi, resources: Resources) -> list[Scores]:
    model = resources.once("lstm", lambda: LanguageModel.load(resources.trained))
    results = []
    for text in texts:
        size = len(text.scored)
        # Row 0 hides nothing, and row j + 1 hides word j, which follows the start token.
        ids = torch.tensor(model.encode(plain_words(text))).expand(size, -1)
        hidden = torch.eye(size, dtype=torch.bool)
        hidden[0, 0] = False
        log_p = model.log_probs(model(ids[:, :size], hidden)[0], ids[:, 1 : size + 1]).numpy()
        result, rank = Scores.blank(text), np.cumsum(np.logical_not(text.punctuation)) - 1
        for j, i in text.pairs(settings.window):
            result.matrices["score"][i, j] = log_p[0, rank[i]] - log_p[rank[j] + 1, rank[i]]
        results.append(result)
    return results
