"""Trains a recurrent language model on single sentences, keeping the epoch with the best held-out perplexity."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel

from deltaparse.config.training import LstmTraining
from deltaparse.errors import InputError, ModelError
from deltaparse.progress import progress
from deltaparse.training.corpus import plain_words, split
from deltaparse.training.distances import syntactic_distances
from deltaparse.training.lstm import LanguageModel
from deltaparse.treebank.sentence import Sentence

PAD = -1


@dataclass(frozen=True)
class Batch:
    inputs: Tensor  # [batch, time]
    targets: Tensor  # [batch, time], PAD past the end
    distances: Tensor  # [batch, time], PAD where there is no word or no supervision


def _batches(sentences: Sequence[Sentence], model: LanguageModel, device: torch.device) -> list[Batch]:
    def distances(sentence: Sentence) -> list[int]:
        if model.ruler is None:
            return [PAD] * len(sentence.text.scored)
        if sentence.heads is None:
            raise InputError(f"{sentence.origin}: onlstm-syd is supervised, and this sentence has no gold tree")
        return syntactic_distances(sentence.heads, sentence.text.scored)

    def stack(rows: list[list[int]]) -> Tensor:
        return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=PAD).to(device)

    ordered, batches = sorted(sentences, key=lambda sentence: len(sentence.text.scored)), []
    for start in range(0, len(ordered), model.settings.batch):
        part = ordered[start : start + model.settings.batch]
        ids = stack([model.encode(plain_words(sentence.text)) for sentence in part])
        batches.append(Batch(ids[:, :-1].clamp_min(0), ids[:, 1:], stack([[PAD, *distances(each)] for each in part])))
    return batches


def ranking_loss(predicted: Tensor, gold: Tensor) -> Tensor:
    """The mean hinge over the pairs of positions of a sentence whose gold distances differ."""
    ordered = (gold[:, :, None] > gold[:, None, :]) & (gold[:, None, :] != PAD)
    hinge = (1 - (predicted[:, :, None] - predicted[:, None, :])).relu()
    return (hinge * ordered).sum() / ordered.sum().clamp_min(1)


def _loss(model: LanguageModel, batch: Batch) -> Tensor:
    states, distances = model(batch.inputs)
    real = batch.targets != PAD
    dropped = model.drop(states)[real]
    penalties: Tensor = 2 * dropped.square().mean() + states.diff(dim=1)[real[:, 1:]].square().mean()
    loss = penalties - model.log_probs(dropped, batch.targets[real]).mean()
    return loss if distances is None else loss + ranking_loss(distances, batch.distances)


@torch.no_grad()
def perplexity(model: Any, batches: Sequence[Batch]) -> float:
    model.eval()
    values = [model.log_probs(model(b.inputs)[0], b.targets.clamp_min(0))[b.targets != PAD] for b in batches]
    return float(torch.cat(values).mean().neg().exp())


def train(
    sentences: Sequence[Sentence], settings: LstmTraining, seed: int, device: torch.device, path: Path
) -> dict[str, Any]:
    fitted, held_out = split(sentences, settings.sentences, seed)
    counts = Counter(word for sentence in fitted for word in plain_words(sentence.text))
    torch.manual_seed(seed)
    # Words seen once stay unknown, so that the model learns what to do with one.
    model = LanguageModel([word for word, count in counts.most_common(settings.vocabulary) if count > 1], settings)
    batches, held = _batches(fitted, model.to(device), device), _batches(held_out, model, device)
    seen, unseen = (torch.cat([b.targets[b.targets != PAD] for b in part]) for part in (batches, held))
    unigram = ((seen.bincount(minlength=len(model.bias)) + 1) / (len(seen) + len(model.bias))).log()
    model.bias.data.copy_(unigram)
    method = torch.optim.SGD if settings.optimiser == "sgd" else torch.optim.Adam
    optimiser = method(model.parameters(), lr=settings.rate, weight_decay=1.2e-6)
    averaged: AveragedModel | None = None
    best, best_epoch, bar = math.inf, 0, progress(f"training {settings.cell}", settings.epochs * len(batches))
    for epoch in range(settings.epochs):
        model.train()
        for index in torch.randperm(len(batches)).tolist():
            optimiser.zero_grad()
            _loss(model, batches[index]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 0.25)
            optimiser.step()
            if averaged:
                averaged.update_parameters(model)
            bar.update()
        current: Any = averaged.module if averaged else model
        if (value := perplexity(current, held)) < best:
            best, best_epoch = value, epoch
            current.save(path)
        if epoch - best_epoch >= settings.patience:
            break
        if epoch - best_epoch >= 5 and settings.optimiser == "sgd" and not averaged:
            averaged = AveragedModel(model)
    if best == math.inf:
        raise ModelError(f"training {settings.cell} diverged; lower its rate")
    baseline = float(unigram[unseen].mean().neg().exp())
    return {"sentences": len(fitted), "measure": "perplexity", "held_out": best, "baseline": baseline}
