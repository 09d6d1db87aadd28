"""A stored student: its readout, and how fine-tuning changed the encoder, in four bits for each weight."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from deltaparse.methods.student.pruning import narrow
from deltaparse.stored import load_weights, save_weights

KIND = "student"
# Sixteen even steps suit normal values best when each is a third of the deviation. Changes have longer tails.
_LEVELS, _STEP = 16, 0.4
_MIDDLE = (_LEVELS - 1) / 2


def _packed(change: Tensor) -> tuple[Tensor, Tensor]:
    """Two values a byte, and each row's step."""
    steps = _STEP * change.square().mean(1, keepdim=True).sqrt()
    levels = (change / steps.clamp(min=1e-12) + _MIDDLE).round().clamp(0, _LEVELS - 1).to(torch.uint8)
    first, second = levels.chunk(2, dim=1)
    return first * _LEVELS + second, steps


class _Changes(Mapping[str, Tensor]):
    """Unpacks one parameter at a time."""

    def __init__(self, arrays: Mapping[str, Tensor], steps: Mapping[str, Tensor]) -> None:
        self._arrays, self._steps = arrays, steps

    def __getitem__(self, name: str) -> Tensor:
        values = self._arrays[name]
        if name not in self._steps:
            return values.float()
        return (torch.cat([values // _LEVELS, values % _LEVELS], dim=1) - _MIDDLE) * self._steps[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


@dataclass(frozen=True)
class Weights:
    """The default is the pretrained encoder as it is, with no readout yet."""

    kept: Mapping[str, Tensor] = field(default_factory=dict)
    """The units that are left in each feed-forward layer, if those were narrowed."""
    changes: Mapping[str, Tensor] = field(default_factory=dict)
    """What is then added to the encoder's parameters, by their names."""
    readout: Mapping[str, Tensor] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)
    """The encoder and its depth, the settings, and the training text."""

    def alter(self, model: Any) -> None:
        if self.kept:
            narrow(model, self.kept)
        for name, change in self.changes.items():
            model.get_parameter(name).data += change

    def save(self, path: Path) -> None:
        arrays = {f"readout/{name}": values.half() for name, values in self.readout.items()}
        arrays |= {f"kept/{name}": units.int() for name, units in self.kept.items()}
        for name, change in self.changes.items():
            if change.ndim == 2 and change.shape[1] % 2 == 0:
                arrays[f"change/{name}"], arrays[f"step/{name}"] = _packed(change)
            else:
                arrays[f"change/{name}"] = change.half()
        save_weights(path, KIND, {name: values.cpu().numpy() for name, values in arrays.items()}, self.about)

    @classmethod
    def load(cls, path: Path) -> "Weights":
        arrays, about = load_weights(path, KIND)
        parts: dict[str, dict[str, Tensor]] = {"readout": {}, "kept": {}, "change": {}, "step": {}}
        for key, values in arrays.items():
            part, _, name = key.partition("/")
            parts[part][name] = torch.tensor(values)
        return cls(parts["kept"], _Changes(parts["change"], parts["step"]), parts["readout"], about)
