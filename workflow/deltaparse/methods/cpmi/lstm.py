"""A recurrent language model with tied embeddings: a plain LSTM, or ordered neurons (Shen et al. 2019)."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from deltaparse.methods.base import Scores
from deltaparse.methods.cpmi import LstmPmi, LstmTraining, plain_words
from deltaparse.methods.resources import Resources
from deltaparse.stored import load_weights, save_weights
from deltaparse.treebank.text import Text

END, UNKNOWN = 0, 1
# The study's dropout rates, as multiples of its rate on outputs.
_INPUT, _BETWEEN, _WORD = 0.5 / 0.45, 0.3 / 0.45, 0.125 / 0.45


def cumax(values: Tensor) -> Tensor:
    return values.softmax(-1).cumsum(-1)


def master_gates(logits: Tensor) -> tuple[Tensor, Tensor]:
    """The master forget gate, which rises along the units, and the master input gate, which falls."""
    forget, admit = logits.chunk(2, -1)
    return cumax(forget), 1 - cumax(admit)


class Layer(nn.Module):
    """With `chunk`, that many units share each entry of the master gates."""

    def __init__(self, inputs: int, size: int, chunk: int | None, dropout: float) -> None:
        super().__init__()
        self.size, self.chunk, self.dropout = size, chunk, dropout
        gates = 4 * size + (2 * size // chunk if chunk else 0)
        self.input, self.recurrent = nn.Linear(inputs, gates), nn.Linear(size, gates, bias=False)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, time, inputs] to states [batch, time, size] and the master gates' logits."""
        recurrent = nn.functional.dropout(self.recurrent.weight, self.dropout, self.training).T
        hidden = cell = inputs.new_zeros(len(inputs), self.size)
        states, masters = [], []
        for step in self.input(inputs).unbind(1):
            gates = torch.addmm(step, hidden, recurrent)
            admit, forget, candidate, output = gates[:, : 4 * self.size].chunk(4, -1)
            admit, forget = admit.sigmoid(), forget.sigmoid()
            masters.append(gates[:, 4 * self.size :])
            if self.chunk:
                keep, write = (gate.repeat_interleave(self.chunk, -1) for gate in master_gates(masters[-1]))
                overlap = keep * write
                admit, forget = admit * overlap + write - overlap, forget * overlap + keep - overlap
            cell = forget * cell + admit * candidate.tanh()
            hidden = output.sigmoid() * cell.tanh()
            states.append(hidden)
        return torch.stack(states, 1), torch.stack(masters, 1)


class LanguageModel(nn.Module):
    def __init__(self, words: Sequence[str], settings: LstmTraining) -> None:
        super().__init__()
        self.words, self.settings = list(words), settings
        self._ids = {word: index for index, word in enumerate(words, UNKNOWN + 1)}
        sizes = [settings.embedding, *[settings.hidden] * (settings.layers - 1), settings.embedding]
        chunk = None if settings.cell == "lstm" else settings.chunk
        self.embedding = nn.Parameter(torch.empty(len(words) + 2, settings.embedding).uniform_(-0.1, 0.1))
        self.bias = nn.Parameter(torch.zeros(len(words) + 2))
        self.layers = nn.ModuleList(Layer(*pair, chunk, settings.dropout) for pair in pairwise(sizes))
        entries = settings.embedding // settings.chunk
        self.ruler = nn.Linear(entries, entries) if settings.cell == "onlstm-syd" else None

    def encode(self, words: Sequence[str]) -> list[int]:
        return [END, *(self._ids.get(word, UNKNOWN) for word in words), END]

    def drop(self, values: Tensor, share: float = 1) -> Tensor:
        """Dropout with one mask for all of dimension 1: a sentence's time steps, or a word's whole vector."""
        rate = min(self.settings.dropout * share, 0.95)
        return values * nn.functional.dropout(torch.ones_like(values[:, :1]), rate, self.training)

    def forward(self, ids: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor | None]:
        """Top states, and SYD's distances [batch, time]. Words marked in `hidden` get a zero embedding."""
        values = nn.functional.embedding(ids, self.drop(self.embedding, _WORD))
        if hidden is not None:
            values = values * ~hidden[..., None]
        for depth, layer in enumerate(self.layers):
            values, masters = layer(self.drop(values, _BETWEEN if depth else _INPUT))
        return values, None if self.ruler is None else 1 - cumax(self.ruler(masters.chunk(2, -1)[0])).mean(-1)

    def log_probs(self, states: Tensor, targets: Tensor) -> Tensor:
        logits = nn.functional.linear(states, self.embedding, self.bias)
        return logits.log_softmax(-1).gather(-1, targets[..., None])[..., 0]

    def save(self, path: Path) -> None:
        arrays = {name: value.cpu().numpy() for name, value in self.state_dict().items()}
        save_weights(path, "lstm", arrays, {"words": self.words, "settings": self.settings.model_dump()})

    @classmethod
    def load(cls, path: Path) -> "LanguageModel":
        arrays, header = load_weights(path, "lstm")
        model = cls(header["words"], LstmTraining(**header["settings"]))
        model.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return model.eval().requires_grad_(False)


def score(texts: Sequence[Text], settings: LstmPmi, resources: Resources) -> list[Scores]:
    """CPMI for j < i: a hidden word j is replaced by a zero embedding."""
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
