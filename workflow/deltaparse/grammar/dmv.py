"""A trained grammar: its probability tables, its file, and parsing with it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from deltaparse.config.base import UPOS
from deltaparse.errors import InputError
from deltaparse.files import read_document, write_document
from deltaparse.grammar.chart import LEFT, RIGHT, Potentials, best_heads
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
        return cls(*(torch.tensor(document[name], dtype=torch.float64) for name in ("root", "attach", "decide")))
