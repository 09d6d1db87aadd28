"""Narrows an encoder's feed-forward layers, which do two thirds of its work."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from deltaparse.errors import ModelError
from deltaparse.models.encoder import Encoder
from deltaparse.treebank.text import Text


def _feed_forwards(model: Any) -> dict[str, tuple[nn.Linear, nn.Linear]]:
    """Each one's two layers, by the name of the second."""
    units, depth = getattr(model.config, "intermediate_size", None), model.config.num_hidden_layers
    layers = {name: part for name, part in model.named_modules() if isinstance(part, nn.Linear)}
    first = [layer for layer in layers.values() if layer.out_features == units]
    second = {name: layer for name, layer in layers.items() if layer.in_features == units}
    if not len(first) == len(second) == depth:
        raise ModelError(
            f"a {model.config.model_type} model's feed-forward layers cannot be narrowed: set units to null"
        )
    return {name: (into, out) for into, (name, out) in zip(first, second.items(), strict=True)}


def busiest_units(encoder: Encoder, texts: Sequence[Text], count: int) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The units whose output varies most on these texts, and the changes to biases that add the others' mean output."""
    model = encoder.load()
    layers = {name: out for name, (_, out) in _feed_forwards(model).items()}
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers.values()}
    for layer in seen:
        layer.register_forward_pre_hook(lambda module, inputs: seen[module].append(inputs[0][0]))
    for pieces in encoder.encode(texts):
        model(input_ids=encoder.tensor([pieces.ids]))
    kept, changes = {}, {}
    for name, layer in layers.items():
        values = torch.cat(seen[layer])
        variation = values.std(0) * layer.weight.norm(dim=0)
        units = variation.topk(min(count, len(variation))).indices.sort().values
        kept[name], changes[f"{name}.bias"] = units.cpu(), (layer.weight @ values.mean(0).index_fill(0, units, 0)).cpu()
    return kept, changes


def narrow(model: Any, kept: Mapping[str, Tensor]) -> None:
    for name, (into, out) in _feed_forwards(model).items():
        units = kept[name]
        into.weight.data, into.bias.data = into.weight.data[units], into.bias.data[units]
        out.weight.data = out.weight.data[:, units]
