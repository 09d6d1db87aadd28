"""A grammar's probability tables, its file, parsing with it, and fitting it to tag sequences by L-BFGS."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from deltaparse.config.base import UPOS
from deltaparse.errors import InputError
from deltaparse.methods.dmv import GrammarTraining
from deltaparse.methods.dmv.chart import IMPOSSIBLE, LEFT, RIGHT, Potentials, best_heads, inside
from deltaparse.progress import progress
from deltaparse.stored import read_document, write_document
from deltaparse.treebank.text import Text

FORMAT, VERSION = "deltaparse-grammar", 1
TAGS: tuple[str, ...] = tuple(tag for tag in UPOS if tag != "PUNCT")
STOP, GO = 0, 1


def tag_ids(text: Text, origin: str) -> tuple[int, ...]:
    if text.tags is None:
        raise InputError(f"{origin}: the sentence has no tags, which a grammar needs")
    return tuple(TAGS.index(text.tags[word]) for word in text.scored)


@dataclass(frozen=True)
class Grammar:
    """Log probabilities over `TAGS`."""

    root: Tensor  # [tag]
    attach: Tensor  # [head, side, dependent]
    decide: Tensor  # [head, side, valence, stop or go]

    def potentials(self, tags: Tensor) -> Potentials:
        """For sentences [batch, word] of one length."""
        places = torch.arange(tags.shape[1])
        sides = torch.where(places[:, None] < places, RIGHT, LEFT)
        decide = self.decide[tags]
        attach = self.attach[tags[:, :, None], sides, tags[:, None, :]]
        return Potentials(self.root[tags], attach, decide[..., GO], decide[..., STOP])

    def parse(self, sentences: Sequence[tuple[int, ...]]) -> list[list[int]]:
        """The likeliest heads of each tag sequence. As in the released system, no constraint applies here."""
        by_length: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        for sentence in dict.fromkeys(filter(None, sentences)):
            by_length[len(sentence)].append(sentence)
        found: dict[tuple[int, ...], list[int]] = {(): []}
        for batch in by_length.values():
            found |= zip(batch, best_heads(self.potentials(torch.tensor(batch))), strict=True)
        return [found[sentence] for sentence in sentences]

    def save(self, path: Path, about: dict[str, Any]) -> None:
        tables = {name: table.round(decimals=6).tolist() for name, table in vars(self).items()}
        write_document(path, FORMAT, VERSION, {**about, "tags": TAGS, **tables})

    @classmethod
    def load(cls, path: Path) -> "Grammar":
        document = read_document(path, FORMAT, VERSION)
        tables = [document[name] for name in ("root", "attach", "decide")]
        return cls(*(torch.tensor(table, dtype=torch.float64) for table in tables))


_NOUNS = ("NOUN", "PROPN", "PRON")
# Each tag itself, then noun, verb, and noun or verb.
_GROUPS = *zip(TAGS), _NOUNS, ("VERB",), (*_NOUNS, "VERB")
# [tag, class]
_CLASSES = torch.tensor([[tag in members for members in _GROUPS] for tag in TAGS]).double()
_HEADS = torch.block_diag(_CLASSES, torch.ones(1, 1).double())  # the last head is the root
_SHAPES = [(_HEADS.shape[1], 3, _CLASSES.shape[1]), (_CLASSES.shape[1], 3, 3, 2)]
# Each of side and valence either counts or is ignored: [value, feature].
_BACK_OFF = torch.tensor([[1, 0, 1], [0, 1, 1]]).double()
SIZE = sum(map(math.prod, _SHAPES))


def grammar_of(weights: Tensor) -> Grammar:
    """Each distribution is a softmax over summed feature weights."""
    parts = weights.split(list(map(math.prod, _SHAPES)))
    arcs, stops = (part.view(shape) for part, shape in zip(parts, _SHAPES, strict=True))
    attach = torch.einsum("ha,sb,abc,dc->hsd", _HEADS, _BACK_OFF, arcs, _CLASSES).log_softmax(-1)
    decide = torch.einsum("ha,sb,vc,abcd->hsvd", _CLASSES, _BACK_OFF, _BACK_OFF, stops)
    return Grammar(attach[-1, RIGHT], attach[:-1], decide.log_softmax(-1))


def log_likelihood(grammar: Grammar, tags: Tensor, settings: GrammarTraining) -> Tensor:
    """Constraints multiply tree weights and nothing is renormalised. A sentence of leaves alone is left free."""
    leaves = torch.tensor([tag in settings.leaves for tag in TAGS])[tags]
    leaves &= ~leaves.all(1, keepdim=True)
    weights = grammar.potentials(tags)
    go = weights.go.masked_fill(leaves[..., None, None], IMPOSSIBLE)
    return inside(replace(weights, go=go), settings.depth, settings.chunk)


def train(texts: Iterable[Text], settings: GrammarTraining, name: str) -> tuple[Grammar, dict[str, Any]]:
    """The grammar, and facts about its training."""
    by_length: dict[int, Counter[tuple[int, ...]]] = defaultdict(Counter)
    for text in texts:
        if text.tags and 1 <= len(text.scored) <= settings.max_words:
            by_length[len(text.scored)][tag_ids(text, name)] += 1
    if not by_length:
        raise InputError(f"{name}: no tagged sentence of at most {settings.max_words} words to train a grammar on")
    batches = []
    for seen in by_length.values():
        batches.append((torch.tensor(list(seen)), torch.tensor(list(seen.values()))))
    bar = progress("training the grammar", settings.iterations)

    def objective(values: Any) -> tuple[float, Any]:
        weights = torch.tensor(values, requires_grad=True)
        total = 0.0
        for tags, counts in batches:
            likelihood = log_likelihood(grammar_of(weights), tags, settings)
            # The depth bound and the leaves together can exclude every tree of a sentence.
            loss = -(counts * likelihood)[likelihood > IMPOSSIBLE / 2].sum()
            loss.backward()
            total += loss.item()
        assert weights.grad is not None
        penalty = settings.l2 / 2 * values @ values
        return total + penalty, weights.grad.numpy() + settings.l2 * values

    options = {"maxiter": settings.iterations, "gtol": 1e-5}
    fit = minimize(
        objective, np.zeros(SIZE), jac=True, method="L-BFGS-B", options=options, callback=lambda _: bar.update()
    )
    sentences = sum(seen.total() for seen in by_length.values())
    facts = {"sentences": sentences, "iterations": fit.nit, "loss": fit.fun}
    return grammar_of(torch.tensor(fit.x)), facts
