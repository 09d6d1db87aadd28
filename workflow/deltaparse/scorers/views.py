"""The one-pass parser's trained parts: two views of which word depends on which, and a tagger."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from deltaparse.config.base import UPOS
from deltaparse.training.weights import load_weights, save_weights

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

    def __init__(self, width: int, heads: int, rank: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, rank, bias=False)
        self.steepness, self.root = nn.Parameter(torch.tensor(3.0)), nn.Parameter(torch.tensor(-8.0))
        self.directions = nn.Parameter(torch.zeros(heads, 2))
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


class Heads(nn.Module):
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
class StoredHeads:
    heads: Heads
    about: dict[str, Any]
    """The encoder and its layers, the settings, and the training text."""

    def save(self, path: Path) -> None:
        arrays = {name: values.half().cpu().numpy() for name, values in self.heads.state_dict().items()}
        save_weights(path, KIND, arrays, self.about)

    @classmethod
    def load(cls, path: Path) -> "StoredHeads":
        arrays, about = load_weights(path, KIND)
        (rank, width), count = arrays["views.0.projection.weight"].shape, len(arrays["views.0.directions"])
        heads = Heads(width, [Views(width, count, rank) for _ in range(about["training"]["seeds"])])
        heads.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})
        return cls(heads.eval().requires_grad_(False), about)
