"""A student's readout, and its scores for text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from deltaparse.config.base import UPOS
from deltaparse.decode.labels import RELATIONS
from deltaparse.methods.base import Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.student import Student
from deltaparse.methods.student.weights import Weights
from deltaparse.models.encoder import Encoder
from deltaparse.treebank.text import Matrix, Text

_RANK, _SPACE, _HIDDEN, _FARTHEST = 128, 48, 96, 20
_PARTS = {
    **{"head": _RANK, "dependent": _RANK, "point": _SPACE, "unary": 3, "tag": len(UPOS)},
    **{"labelled": _HIDDEN, "labelled_head": _HIDDEN},
}
# These set how fast each part learns under the one learning rate.
_BILINEAR_SCALE, _STEEPNESS, _UNARY_SCALE, _DISTANCE_SCALE = 1 / 16, 3, 0.3, 4
# A student is as sure as its teacher, who is often wrong. This makes probabilities match accuracy on dev trees.
_CONFIDENCE = 0.35
_IMPOSSIBLE = -1e4
_PUNCT = UPOS.index("PUNCT")


class Opinion(NamedTuple):
    """Log probabilities, for a batch of sentences."""

    arcs: Tensor
    """[sentence, head, dependent], with the root's on the diagonal."""
    tags: Tensor
    relations: Tensor


class Readout(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.parts = nn.Linear(width, sum(_PARTS.values()))
        self.by_offset = nn.Parameter(torch.zeros(2 * _FARTHEST + 1))
        self.by_side = nn.Parameter(torch.zeros(_HIDDEN))
        self.relations = nn.Linear(_HIDDEN, len(RELATIONS))

    def forward(self, states: Tensor, lengths: Tensor) -> Opinion:
        """`states` is [sentence, token, width]."""
        values = self.parts((states - self.mean) / self.deviation).split(list(_PARTS.values()), -1)
        part, places = dict(zip(_PARTS, values, strict=True)), torch.arange(states.shape[1], device=states.device)
        offsets = places[:, None] - places
        side = offsets.sign()

        points = part["point"]
        squares = points.square().sum(-1)
        distances = (squares[:, :, None] + squares[:, None] - 2 * points @ points.mT).clamp(min=0)
        as_head, wanted_side, as_root = (_UNARY_SCALE * part["unary"]).unbind(-1)
        arcs = _BILINEAR_SCALE * part["head"] @ part["dependent"].mT - _STEEPNESS * distances.log1p()
        arcs = arcs + as_head[:, :, None] + side * wanted_side[:, None]
        # A root's score starts at about that of an arc between two words that are not near.
        arcs = torch.where(side == 0, 4 * (as_root[:, None] - _STEEPNESS), arcs)
        arcs = arcs + _DISTANCE_SCALE * self.by_offset[offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]
        is_padding = places >= lengths[:, None]
        arcs = arcs.masked_fill(is_padding[:, :, None], _IMPOSSIBLE).log_softmax(1)

        # A relation is read from the word and from its likely heads, so that it needs no decoded tree.
        heads = arcs.detach().exp()
        hidden = part["labelled"] + heads.mT @ part["labelled_head"] + (heads * side).sum(1)[..., None] * self.by_side
        relations = self.relations(nn.functional.gelu(hidden))
        return Opinion(arcs, part["tag"].log_softmax(-1), relations.log_softmax(-1))


def readout_of(weights: Weights) -> Readout:
    readout = Readout(len(weights.readout["mean"]))
    readout.load_state_dict(weights.readout)
    return readout


def untrained(resources: Resources) -> Weights:
    """For timing, and for comparing devices."""
    config = resources.encoder.config
    about = Student(depth=min(Student().depth, config.num_hidden_layers)).made_for(resources)
    return Weights(readout=Readout(config.hidden_size).state_dict(), about=about)


def _tags(text: Text, scores: Matrix) -> list[str]:
    """A word with a letter or a digit in it is never punctuation."""
    best = scores.argmax(1).tolist()
    for token, tag in enumerate(best):
        if tag == _PUNCT and any(map(str.isalnum, text.words[token])):
            best[token] = int(np.argsort(scores[token])[-2])
    return [UPOS[tag] for tag in best]


def read_out(texts: Sequence[Text], encoder: Encoder, readout: Readout) -> list[Scores]:
    """Punctuation is scored too, since which tokens those are depends on whose tags the decoder is given."""
    results = {}
    for numbers, states in encoder.last_states(texts):
        with torch.inference_mode():
            opinion = readout(states, encoder.tensor([len(texts[number]) for number in numbers]))
        arcs, tags, relations = (values.cpu().numpy() for values in opinion)
        for row, number in enumerate(numbers):
            size = len(texts[number])
            results[number] = Scores(
                {"score": _CONFIDENCE * arcs[row, :size, :size]},
                tags=_tags(texts[number], tags[row, :size]),
                relations=relations[row, :size].copy(),
            )
    return [results[number] for number in range(len(texts))]


def fitting_weights(settings: Student, resources: Resources) -> Weights:
    weights = Weights.load(settings.weights(resources))
    settings.require_fit(weights.about, len(weights.readout["mean"]), resources)
    return weights


def _loaded(settings: Student, resources: Resources) -> tuple[Encoder, Readout]:
    weights = fitting_weights(settings, resources)
    encoder = resources.encoder.cut(settings.depth, alter=weights.alter)
    # Load it now, so that a lack of memory is not put down to the first batch.
    encoder.model.eval()
    return encoder, readout_of(weights).to(resources.device)


def score(texts: Sequence[Text], settings: Student, resources: Resources) -> list[Scores]:
    results = read_out(texts, *resources.once("student", lambda: _loaded(settings, resources)))
    if settings.window:
        for result in results:
            result.keep_within(settings.window)
    return results
