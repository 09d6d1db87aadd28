"""Trains a recurrent language model on single sentences, keeping the epoch with the best held-out perplexity."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel

from deltaparse.errors import InputError, ModelError
from deltaparse.methods.cpmi import LstmTraining, plain_words
from deltaparse.methods.cpmi.lstm import LanguageModel
from deltaparse.progress import progress
from deltaparse.treebank.select import hold_out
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
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=PAD).to(device)

    ordered, batches = sorted(sentences, key=lambda sentence: len(sentence.text.scored)), []
    for start in range(0, len(ordered), model.settings.batch):
        part = ordered[start : start + model.settings.batch]
        ids = stack([model.encode(plain_words(sentence.text)) for sentence in part])
        gold = stack([[PAD, *distances(sentence)] for sentence in part])
        batches.append(Batch(ids[:, :-1].clamp_min(0), ids[:, 1:], gold))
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
    changes = states.diff(dim=1)[real[:, 1:]]
    penalties: Tensor = 2 * dropped.square().mean() + changes.square().mean()
    loss = penalties - model.log_probs(dropped, batch.targets[real]).mean()
    return loss if distances is None else loss + ranking_loss(distances, batch.distances)


@torch.no_grad()
def perplexity(model: Any, batches: Sequence[Batch]) -> float:
    model.eval()
    values = []
    for batch in batches:
        states, _ = model(batch.inputs)
        log_probs = model.log_probs(states, batch.targets.clamp_min(0))
        values.append(log_probs[batch.targets != PAD])
    return float(torch.cat(values).mean().neg().exp())


def train(
    sentences: Sequence[Sentence], settings: LstmTraining, seed: int, device: torch.device, path: Path
) -> dict[str, Any]:
    fitted, held_out = hold_out(sentences, settings.sentences, seed)
    counts = Counter(word for sentence in fitted for word in plain_words(sentence.text))
    torch.manual_seed(seed)
    # Words seen once stay unknown, so that the model learns what to do with one.
    vocabulary = [word for word, count in counts.most_common(settings.vocabulary) if count > 1]
    model = LanguageModel(vocabulary, settings).to(device)
    batches = _batches(fitted, model, device)
    held = _batches(held_out, model, device)
    seen = torch.cat([batch.targets[batch.targets != PAD] for batch in batches])
    unseen = torch.cat([batch.targets[batch.targets != PAD] for batch in held])
    unigram = ((seen.bincount(minlength=len(model.bias)) + 1) / (len(seen) + len(model.bias))).log()
    model.bias.data.copy_(unigram)
    method = torch.optim.SGD if settings.optimiser == "sgd" else torch.optim.Adam
    optimiser = method(model.parameters(), lr=settings.rate, weight_decay=1.2e-6)
    averaged: AveragedModel | None = None
    best, best_epoch = math.inf, 0
    bar = progress(f"training {settings.cell}", settings.epochs * len(batches))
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
    perplexities = {"held_out": best, "baseline": baseline}
    return {"sentences": len(fitted), "measure": "perplexity", **perplexities}


def syntactic_distances(heads: Sequence[int], words: Sequence[int]) -> list[int]:
    """For each of `words`, the height of its lowest common ancestor with the one before; the first gets the most.

    Each head makes a bracket of itself and its dependents' brackets, binarised to the right.
    """
    members = {}
    for word in range(len(heads)):
        dependents = [other for other, its_head in enumerate(heads) if its_head == word]
        members[word] = sorted([word, *dependents])
    # heights[head][member] is that of the node which joins the member to all that follows it in the bracket.
    heights: dict[int, dict[int, int]] = {}

    def measure(head: int) -> int:
        heights[head], height = {}, -1
        for member in reversed(members[head]):
            of_member = 0 if member == head else measure(member)
            height = heights[head][member] = of_member if height < 0 else max(of_member, height) + 1
        return height

    def route(word: int) -> dict[int, int]:
        """The word and its ancestors, each with the member of its bracket that holds the word."""
        steps = {word: word}
        while heads[word] >= 0:
            steps[heads[word]], word = word, heads[word]
        return steps

    measure(heads.index(-1))
    distances = []
    for first, second in pairwise(map(route, words)):
        head = next(ancestor for ancestor in first if ancestor in second)
        distances.append(heights[head][min(first[head], second[head])])
    return [max(distances, default=0) + 1, *distances]
