"""Fine-tunes an encoder's last layers and a readout on lessons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from deltaparse.config.base import UPOS
from deltaparse.errors import ModelError
from deltaparse.methods.student.lessons import Lesson
from deltaparse.methods.student.network import Opinion, Readout, readout_of
from deltaparse.methods.student.weights import Weights
from deltaparse.models.align import Pieces
from deltaparse.models.device import accelerate, computing_type, send
from deltaparse.models.encoder import Encoder
from deltaparse.progress import progress

_READOUT_RATE = 8
"""As a multiple of the encoder's."""
_WARM_UP, _DROPOUT, _STEEPEST = 0.05, 0.1, 2.0
_TAG_WEIGHT, _RELATION_WEIGHT = 0.6, 0.5
_NO_TAG, _SAMPLED_BATCHES = -100, 8


@dataclass(frozen=True)
class Schedule:
    tuned_layers: int
    epochs: int
    rate: float
    batch: int
    """In pieces."""
    masking: float = 0
    bfloat16: bool = False


def _batches(encoded: Sequence[Pieces], size: int, rng: np.random.Generator) -> list[list[int]]:
    """Sentences of about one length, in a random order."""
    lengths = np.array([len(pieces.ids) for pieces in encoded])
    batches: list[list[int]] = [[]]
    for number in np.argsort(lengths + 3 * rng.random(len(lengths))).tolist():
        if batches[-1] and (len(batches[-1]) + 1) * lengths[number] > size:
            batches.append([])
        batches[-1].append(number)
    return [batches[place] for place in rng.permutation(len(batches))]


def _share_of_rate(step: int, steps: int) -> float:
    rising = int(_WARM_UP * steps)
    return step / rising if step < rising else (steps - step) / (steps - rising)


def _loss(opinion: Opinion, lessons: Sequence[Lesson]) -> Tensor:
    """Summed over tokens. Where a lesson allows several relations, it is their total probability that counts."""
    arcs = torch.zeros(opinion.arcs.shape)
    allowed = torch.zeros(opinion.relations.shape, dtype=torch.bool)
    tags = torch.full(opinion.tags.shape[:2], _NO_TAG)
    for row, lesson in enumerate(lessons):
        size = len(lesson.text)
        arcs[row, :size, :size] = torch.from_numpy(lesson.arcs)
        allowed[row, :size] = torch.from_numpy(lesson.relations)
        if lesson.text.tags:
            tags[row, :size] = torch.tensor([UPOS.index(tag) for tag in lesson.text.tags])
            tags[row, list(lesson.untagged)] = _NO_TAG
    allowed |= ~allowed.any(-1, keepdim=True)
    arcs, allowed, tags = (send(wanted, opinion.arcs.device) for wanted in (arcs, allowed, tags))
    by_token = nn.functional.nll_loss(opinion.tags.mT, tags, ignore_index=_NO_TAG, reduction="none")
    of_tags = by_token.sum()
    of_relations = -opinion.relations.masked_fill(~allowed, -torch.inf).logsumexp(-1).sum()
    return -(arcs * opinion.arcs).sum() + _TAG_WEIGHT * of_tags + _RELATION_WEIGHT * of_relations


def _masked(pieces: Pieces, share: float, mask: int, rng: np.random.Generator) -> Pieces:
    """With the mask in place of every piece of some words."""
    ids = list(pieces.ids)
    for (start, stop), draw in zip(pieces.spans, rng.random(len(pieces.spans)), strict=True):
        if draw < share:
            ids[start:stop] = [mask] * (stop - start)
    return Pieces(tuple(ids), pieces.spans)


def _thawed(encoder: Encoder, count: int, *, in_bfloat16: bool) -> tuple[Any, dict[str, nn.Parameter]]:
    """A copy of the model, and the parameters of its last layers. On a CPU, the others run as they will in use."""
    model = encoder.load()
    stacks = (part for part in model.modules() if isinstance(part, nn.ModuleList))
    layers = next((stack for stack in stacks if len(stack) == encoder.depth), None)
    if layers is None:
        raise ModelError(f"{encoder.name} shares its weights between layers, so its last ones cannot be tuned alone")
    layers[-count:].requires_grad_(True)
    if encoder.device.type == "cpu":
        accelerate(layers[:-count], encoder.dtype)
    if in_bfloat16 and computing_type(encoder.device, torch.bfloat16) == torch.bfloat16:
        for layer in layers[-count:]:
            layer.forward = torch.autocast(encoder.device.type, torch.bfloat16)(layer.forward)
    thawed = {name: values for name, values in model.named_parameters() if values.requires_grad}
    return model, thawed


def fine_tune(lessons: Sequence[Lesson], encoder: Encoder, start: Weights, schedule: Schedule, seed: int) -> Weights:
    """Go on training from `start`, which may be the pretrained encoder as it is."""
    encoder.alter = start.alter
    rng = np.random.default_rng(seed)
    encoded = encoder.encode([lesson.text for lesson in lessons])
    batches: list[list[int]] = []
    for _ in range(schedule.epochs):
        batches += _batches(encoded, schedule.batch, rng)
    model, tuned = _thawed(encoder, schedule.tuned_layers, in_bfloat16=schedule.bfloat16)
    before = {name: values.detach().clone() for name, values in tuned.items()}
    mask = encoder.aligner.tokenizer.mask_token_id

    def states_of(batch: list[int]) -> Tensor:
        inputs = [encoded[number] for number in batch]
        if schedule.masking and mask is not None:
            inputs = [_masked(pieces, schedule.masking, mask, rng) for pieces in inputs]
        return encoder.by_token(model, inputs)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        readout = readout_of(start) if start.readout else Readout(encoder.config.hidden_size)
        readout.to(encoder.device)
        if not start.readout:
            with torch.no_grad():
                sampled = batches[:_SAMPLED_BATCHES]
                sample = torch.cat([states_of(batch).flatten(0, 1) for batch in sampled])
            sample = sample[sample.any(1)]
            readout.mean, readout.deviation = sample.mean(0), sample.std(0).clamp(min=1e-3)
        groups = [
            {"params": list(tuned.values()), "lr": schedule.rate},
            {"params": list(readout.parameters()), "lr": _READOUT_RATE * schedule.rate},
        ]
        optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
        share_of_rate = partial(_share_of_rate, steps=len(batches))
        rates = torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_rate)
        bar = progress("training", len(batches))
        for batch in batches:
            states, taught = states_of(batch), [lessons[number] for number in batch]
            kept = send(torch.rand(states.shape) > _DROPOUT, encoder.device)
            states = readout.mean + (states - readout.mean) * kept / (1 - _DROPOUT)
            opinion = readout(states, encoder.tensor([len(lesson.text) for lesson in taught]))
            optimiser.zero_grad()
            (_loss(opinion, taught) / schedule.batch).backward()
            nn.utils.clip_grad_norm_([*tuned.values(), *readout.parameters()], _STEEPEST)
            optimiser.step()
            rates.step()
            bar.update(1)

    changes = dict(start.changes)
    for name, values in tuned.items():
        changes[name] = changes.get(name, 0) + (values.detach() - before[name]).cpu()
    learnt = {name: values.cpu() for name, values in readout.state_dict().items()}
    return replace(start, changes=changes, readout=learnt)
