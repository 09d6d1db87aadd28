"""POS-CPMI: CPMI's masks, with a probe's probability of the gold tag in place of the word's.

The probe reads a masked model's frozen last layer, and is supervised with gold tags.
`score` pools a word's m pieces by `log mean p`, as intended. `released` is what the study's code computes,
`log((1 + sum p) / m)`.
"""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from deltaparse.config.base import UPOS
from deltaparse.errors import InputError
from deltaparse.methods.base import Scores
from deltaparse.methods.candidates import log_sum_exp
from deltaparse.methods.cpmi import PosPmi, ProbeTraining
from deltaparse.methods.cpmi.pmi import chain_rule_reads, differences
from deltaparse.methods.resources import Resources
from deltaparse.models.masked import MaskedEngine
from deltaparse.progress import progress
from deltaparse.stored import load_weights, save_weights
from deltaparse.treebank.select import hold_out
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Matrix, Text


def _intended(log_p: Matrix) -> float:
    return float(log_sum_exp(log_p).item() - np.log(len(log_p)))


def _released(log_p: Matrix) -> float:
    return float(np.log((1 + np.exp(log_p).sum()) / len(log_p)))


def score(texts: Sequence[Text], settings: PosPmi, resources: Resources) -> list[Scores]:
    engine = resources.proposal
    probe = resources.once("probe", lambda: Probe.load(resources.trained).to(engine.device))
    questions = chain_rule_reads(texts, settings.window, engine)
    steps = []
    for (number, word, _), run in questions.items():
        steps += [(number, word, read) for read, _ in run]
    states, rows = engine.states([read for *_, read in steps])
    counts = np.bincount([number for number, *_ in steps], minlength=len(texts))
    # The bottleneck samples at test time too.
    noise = [
        resources.rng(text).standard_normal((count, states.shape[1]), dtype=np.float32)
        for text, count in zip(texts, counts, strict=True)
    ]
    read_rows = engine.tensor([rows[read] for *_, read in steps])
    tags = [(texts[number].tags or ())[word] for number, word, _ in steps]
    tag_ids = engine.tensor([TAG_IDS[tag] for tag in tags])
    all_noise = torch.from_numpy(np.concatenate(noise)).to(engine.device)
    log_p, _ = probe(states[read_rows], all_noise)
    values = log_p.gather(1, tag_ids[:, None])[:, 0].cpu().numpy()
    sizes = {question: len(run) for question, run in questions.items()}
    intended = differences(texts, sizes, values, _intended)
    released = differences(texts, sizes, values, _released)
    both = zip(intended, released, strict=True)
    return [Scores({"score": ours, "released": theirs}) for ours, theirs in both]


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
        aligned = engine.aligner.align([sentence.text for sentence in batch])
        for sentence, pieces in zip(batch, aligned, strict=True):
            if sentence.text.tags is None:
                raise InputError(f"{sentence.origin}: the sentence has no tags to train a probe on")
            for word, tag in enumerate(sentence.text.tags):
                reads += [(pieces.ids, place) for place in pieces.positions(word)]
                tags += [TAG_IDS[tag]] * len(pieces.positions(word))
        states, rows = engine.states(reads)
        in_order = engine.tensor([rows[read] for read in reads])
        batches.append((states[in_order].clone(), engine.tensor(tags)))
        bar.update(len(batch))
    return batches


def train(
    sentences: Sequence[Sentence], settings: ProbeTraining, seed: int, engine: MaskedEngine, path: Path
) -> dict[str, Any]:
    fitted, held_out = hold_out(sentences, settings.sentences, seed)
    batches = _examples(fitted, engine)
    held_batches = _examples(held_out, engine)
    held_states, held_tags = (torch.cat(column) for column in zip(*held_batches, strict=True))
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
    arrays = {name: value.cpu().numpy() for name, value in kept.items()}
    save_weights(path, "probe", arrays, {"tags": UPOS})
    majority = held_tags.bincount().max().item() / len(held_tags)
    accuracies = {"held_out": best, "baseline": majority}
    return {"sentences": len(fitted), "measure": "tagging accuracy", **accuracies}
