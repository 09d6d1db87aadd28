"""The one-pass parser's trained parts: two views of which word depends on which, and a tagger."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from deltaparse.config.base import UPOS
from deltaparse.methods.base import Scores, seeded
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.resources import Resources
from deltaparse.models.encoder import Encoder
from deltaparse.stored import load_weights, save_weights
from deltaparse.treebank.text import Text

KIND = "one-pass"
# These set how fast each part learns under the one learning rate.
_ATTENTION_SCALE, _UNARY_SCALE, _TAG_SCALE = 10, 0.1, 0.3


def _from_zero(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Views(nn.Module):
    """Scores are [sentence, head, dependent], with the root's on the diagonal."""

    def __init__(self, width: int, attention_maps: int, rank: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, rank, bias=False)
        self.steepness = nn.Parameter(torch.tensor(3.0))
        self.root = nn.Parameter(torch.tensor(-8.0))
        self.directions = nn.Parameter(torch.zeros(attention_maps, 2))
        self.unary = _from_zero(width, 3)

    def by_states(self, states: Tensor) -> Tensor:
        """Words that are near each other after a projection depend on each other."""
        points = self.projection(states)
        squares = points.square().sum(-1)
        distances = (squares[:, :, None] + squares[:, None] - 2 * points @ points.mT).clamp(min=0)
        is_root = torch.eye(states.shape[1], dtype=torch.bool, device=states.device)
        return torch.where(is_root, self.root, -self.steepness * distances.log1p())

    def by_attention(self, states: Tensor, attention: Tensor) -> Tensor:
        """Attention either way, how much a word is a head, and on which side a word wants its own."""
        from_head, from_dependent = (_ATTENTION_SCALE * attention @ self.directions).unbind(-1)
        as_head, wanted_side, as_root = (_UNARY_SCALE * self.unary(states)).unbind(-1)
        places = torch.arange(states.shape[1], device=states.device)
        side = (places[:, None] - places).sign()
        arcs = from_head + from_dependent.mT + as_head[:, :, None] + side * wanted_side[:, None]
        return torch.where(side == 0, as_root[:, None], arcs)

    def forward(self, states: Tensor, attention: Tensor) -> Tensor:
        """[view, sentence, head, dependent], from standardised states and `Reading.attention`."""
        return torch.stack([self.by_states(states), self.by_attention(states, attention)])


class Readout(nn.Module):
    """A tagger, and a pair of views for each training seed."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, views: Sequence[Views]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.tagger, self.views = _from_zero(width, len(UPOS)), nn.ModuleList(views)

    def standardise(self, states: Tensor) -> Tensor:
        return (states - self.mean) / self.deviation

    def tag_scores(self, standardised: Tensor) -> Tensor:
        scores: Tensor = _TAG_SCALE * self.tagger(standardised)
        return scores

    def arcs(self, standardised: Tensor, attention: Tensor, seed: int = 0) -> Tensor:
        """The mean of the two views. A tree's probability does not need them normalised."""
        both: Tensor = self.views[seed](standardised, attention)
        return both.mean(0)


@dataclass(frozen=True)
class StoredReadout:
    readout: Readout
    about: dict[str, Any]
    """The encoder and its layers, the settings, and the training text."""

    def save(self, path: Path) -> None:
        state = self.readout.state_dict()
        arrays = {name: values.half().cpu().numpy() for name, values in state.items()}
        save_weights(path, KIND, arrays, self.about)

    @classmethod
    def load(cls, path: Path) -> "StoredReadout":
        arrays, about = load_weights(path, KIND)
        rank, width = arrays["views.0.projection.weight"].shape
        attention_maps = len(arrays["views.0.directions"])
        seeds = about["training"]["seeds"]
        readout = Readout(width, [Views(width, attention_maps, rank) for _ in range(seeds)])
        readout.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})
        return cls(readout.eval().requires_grad_(False), about)


def encoder_of(settings: OnePass, resources: Resources) -> Encoder:
    return resources.encoder.cut(max(settings.layers), untrained=settings.random_weights)


def untrained_readout(settings: OnePass, resources: Resources) -> StoredReadout:
    """For timing, and for comparing devices."""
    config = resources.encoder.config
    layers = tuple(min(layer, config.num_hidden_layers) for layer in settings.layers)
    settings = settings.model_copy(update={"layers": layers})
    views = Views(config.hidden_size, max(settings.layers) * config.num_attention_heads, rank=32)
    torch.nn.init.normal_(views.directions, std=0.1)
    about = settings.made_for(resources) | {"training": {"seeds": 1}}
    return StoredReadout(Readout(config.hidden_size, [views]), about)


def _fitting_readout(settings: OnePass, resources: Resources) -> Readout:
    stored = StoredReadout.load(settings.weights(resources))
    settings.require_fit(stored.about, len(stored.readout.mean), resources)
    return stored.readout.to(resources.device)


def score(texts: Sequence[Text], settings: OnePass, resources: Resources) -> list[Scores]:
    """Punctuation is scored too, since which tokens those are depends on whose tags the decoder is given."""
    readout = resources.once("readout", lambda: _fitting_readout(settings, resources))
    seeds, results = range(min(settings.trained_seeds, len(readout.views))), {}
    for reading in encoder_of(settings, resources).read(texts):
        with torch.inference_mode():
            states = readout.standardise(reading.states[list(settings.layers)].mean(0))
            tags = readout.tag_scores(states).argmax(-1).tolist()
            arcs = [readout.arcs(states, reading.attention, seed).cpu().numpy() for seed in seeds]
        for row, number in enumerate(reading.numbers):
            size = len(texts[number])
            by_seed = [of_seed[row, :size, :size].copy() for of_seed in arcs]
            matrices = {seeded("score", seed): by_seed[seed] for seed in seeds}
            results[number] = Scores(matrices, tags=[UPOS[tag] for tag in tags[row][:size]])
            results[number].keep_within(settings.window)
    return [results[number] for number in range(len(texts))]
