"""One pass of an encoder, read by small heads: a score for every arc, and a tag for every token."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from deltaparse.config.base import UPOS
from deltaparse.config.scorers.one_pass import OnePass
from deltaparse.errors import ConfigError
from deltaparse.models.encoder import Encoder
from deltaparse.progress import log
from deltaparse.scorers.base import Resources, Scores, heads_file, seeded
from deltaparse.scorers.views import Heads, StoredHeads, Views
from deltaparse.treebank.text import Text


def encoder_of(settings: OnePass, resources: Resources) -> Encoder:
    return resources.encoder.cut(max(settings.layers), untrained=settings.random_weights)


def made_for(settings: OnePass, resources: Resources) -> dict[str, Any]:
    """What stored heads say about the states that they read."""
    checkpoint, own = (
        resources.models["encoder"],
        settings.model_dump(mode="json", include={"layers", "random_weights"}),
    )
    return {"encoder": checkpoint.name, "revision": checkpoint.revision, **own}


def untrained_heads(settings: OnePass, resources: Resources) -> StoredHeads:
    """For timing, and for comparing devices."""
    config = resources.encoder.config
    settings = settings.model_copy(update={"layers": tuple(min(n, config.num_hidden_layers) for n in settings.layers)})
    views = Views(config.hidden_size, max(settings.layers) * config.num_attention_heads, rank=32)
    torch.nn.init.normal_(views.directions, std=0.1)
    return StoredHeads(Heads(config.hidden_size, [views]), made_for(settings, resources) | {"training": {"seeds": 1}})


def _fitting_heads(path: Path, settings: OnePass, resources: Resources) -> Heads:
    """Heads make nonsense of any states but those that they were trained on."""
    stored, checkpoint = StoredHeads.load(path), resources.models["encoder"]
    about, advice = stored.about, "train heads for it with the workflow (docs/one-pass.md)"
    if (tuple(about["layers"]), about["random_weights"]) != (settings.layers, settings.random_weights):
        wanted = f"layers: {about['layers']} and random_weights: {str(about['random_weights']).lower()}"
        raise ConfigError(f"{path.name} was trained with {wanted}; set those, or {advice}")
    if about["revision"] != checkpoint.revision:
        same_name = about["encoder"].rpartition("/")[2] == checkpoint.name.rpartition("/")[2]
        if not same_name or len(stored.heads.mean) != resources.encoder.config.hidden_size:
            raise ConfigError(f"{path.name} was trained on {about['encoder']}, not on {checkpoint.name}; {advice}")
        log.warning(
            "%s was trained on revision %s of this encoder, and may not fit yours", path.name, about["revision"]
        )
    return stored.heads.to(resources.device)


def score(texts: Sequence[Text], settings: OnePass, resources: Resources) -> list[Scores]:
    """Punctuation is scored too, since which tokens those are depends on whose tags the decoder is given."""
    heads = resources.once("heads", lambda: _fitting_heads(heads_file(resources), settings, resources))
    seeds, results = range(min(settings.trained_seeds, len(heads.views))), {}
    for reading in encoder_of(settings, resources).read(texts):
        with torch.inference_mode():
            states = heads.standardise(reading.states[list(settings.layers)].mean(0))
            tags = heads.tag_scores(states).argmax(-1).tolist()
            arcs = [heads.arcs(states, reading.attention, seed).cpu().numpy() for seed in seeds]
        for row, number in enumerate(reading.numbers):
            size = len(texts[number])
            matrices = {seeded("score", seed): arcs[seed][row, :size, :size].copy() for seed in seeds}
            results[number] = Scores(matrices, tags=[UPOS[tag] for tag in tags[row][:size]])
            results[number].keep_within(settings.window)
    return [results[number] for number in range(len(texts))]
