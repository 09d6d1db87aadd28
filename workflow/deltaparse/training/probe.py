"""Tag probes on a masked model's frozen last layer. They are supervised with gold tags."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from deltaparse.config.base import UPOS
from deltaparse.config.training import ProbeTraining
from deltaparse.errors import InputError
from deltaparse.models.masked import MaskedEngine
from deltaparse.progress import progress
from deltaparse.training.corpus import split
from deltaparse.training.weights import load_weights, save_weights
from deltaparse.treebank.sentence import Sentence

TAG_IDS: dict[str, int] = {tag: index for index, tag in enumerate(UPOS)}
BATCH, PATIENCE = 32, 7


class Probe(nn.Module):
    def __init__(self, width: int, *, bottleneck: bool) -> None:
        super().__init__()
        self.encoder = nn.Linear(width, 2 * width) if bottleneck else None
        self.classifier = nn.Linear(width, len(UPOS))

    def forward(self, states: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Log probabilities [rows, tags], and the bottleneck's mean KL from a standard normal."""
        if self.encoder is None:
            return self.classifier(states).log_softmax(-1), states.new_zeros(())
        mean, log_variance = self.encoder(states).chunk(2, -1)
        divergence = 0.5 * (log_variance.exp() + mean**2 - 1 - log_variance).sum(-1).mean()
        return self.classifier(mean + noise * (log_variance / 2).exp()).log_softmax(-1), divergence

    @classmethod
    def load(cls, path: Path) -> "Probe":
        arrays, _ = load_weights(path, "probe")
        probe = cls(arrays["classifier.weight"].shape[1], bottleneck="encoder.weight" in arrays)
        probe.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return probe.requires_grad_(False)


def _examples(sentences: Sequence[Sentence], engine: MaskedEngine) -> list[tuple[Tensor, Tensor]]:
    """States and tags of the pieces of unmasked sentences, without special tokens, a batch at a time."""
    batches, bar = [], progress("embedding the probe's sentences", len(sentences))
    for start in range(0, len(sentences), BATCH):
        reads, tags, batch = [], [], sentences[start : start + BATCH]
        for sentence, pieces in zip(batch, engine.aligner.align([each.text for each in batch]), strict=True):
            if sentence.text.tags is None:
                raise InputError(f"{sentence.origin}: the sentence has no tags to train a probe on")
            for word, tag in enumerate(sentence.text.tags):
                reads += [(pieces.ids, place) for place in pieces.positions(word)]
                tags += [TAG_IDS[tag]] * len(pieces.positions(word))
        states, rows = engine.states(reads)
        batches.append((states[engine.tensor([rows[read] for read in reads])].clone(), engine.tensor(tags)))
        bar.update(len(batch))
    return batches


def train(
    sentences: Sequence[Sentence], settings: ProbeTraining, seed: int, engine: MaskedEngine, path: Path
) -> dict[str, Any]:
    fitted, held_out = split(sentences, settings.sentences, seed)
    batches = _examples(fitted, engine)
    held_states, held_tags = (torch.cat(column) for column in zip(*_examples(held_out, engine), strict=True))
    torch.manual_seed(seed)
    probe = Probe(held_states.shape[1], bottleneck=settings.probe == "bottleneck").to(engine.device)
    optimiser = torch.optim.Adam(probe.parameters(), lr=1e-3, weight_decay=1e-4)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.1, patience=0)

    def loss(states: Tensor, tags: Tensor) -> tuple[Tensor, Tensor]:
        log_p, divergence = probe(states, torch.randn_like(states))
        return nn.functional.nll_loss(log_p, tags) + settings.beta * divergence, log_p

    best, best_epoch, kept = -1.0, 0, probe.state_dict()
    bar = progress("training the probe", settings.epochs)
    for epoch in range(settings.epochs):
        for index in torch.randperm(len(batches)).tolist():
            optimiser.zero_grad()
            loss(*batches[index])[0].backward()
            optimiser.step()
        with torch.no_grad():
            held_loss, log_p = loss(held_states, held_tags)
        schedule.step(held_loss.item())
        if (accuracy := (log_p.argmax(-1) == held_tags).float().mean().item()) > best:
            best, best_epoch, kept = accuracy, epoch, deepcopy(probe.state_dict())
        if epoch - best_epoch >= PATIENCE:
            break
        bar.update()
    save_weights(path, "probe", {name: value.cpu().numpy() for name, value in kept.items()}, {"tags": UPOS})
    majority = held_tags.bincount().max().item() / len(held_tags)
    return {"sentences": len(fitted), "measure": "tagging accuracy", "held_out": best, "baseline": majority}
