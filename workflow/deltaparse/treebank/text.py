"""A sentence as scorers and decoders see it: words, spacing and tags, and never the gold heads."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deltaparse.hashes import digest

# Two positions in a sentence, the lower first.
Edge = tuple[int, int]
Matrix = NDArray[np.floating[Any]]
_CLITIC = re.compile(r"n['’]t|['’](s|re|m|ve|ll|d)", re.IGNORECASE)
# Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_CLOSERS = re.compile(r"[.,;:!?%)\]}”’…。，、！？]+")
_OPENERS = frozenset("([{“‘$#£€¿¡")
_ASCII = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "…": "..."})


def is_clitic(word: str) -> bool:
    return _CLITIC.fullmatch(word) is not None


@lru_cache(1 << 14)
def looks_like_punctuation(word: str) -> bool:
    """The guess for words with no tag. Treebanks count `#`, `%`, `&` and `@` as words."""
    return all(unicodedata.category(char).startswith("P") and char not in "#%&@" for char in word)


@lru_cache(1 << 12)
def _by_name(features: str) -> Mapping[str, str]:
    """The values in a cell of FEATS. Of a name that stands twice, the first counts."""
    pairs = (feature.partition("=") for feature in reversed(features.split("|")))
    return {name: value for name, _, value in pairs}


def guess_spaces(words: Sequence[str]) -> tuple[bool, ...]:
    """Whether a space precedes each word, for input that does not say."""
    spaces, quoted = [], False
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        attached = (
            not before
            or is_clitic(word)
            or _CLOSERS.fullmatch(word)
            or before in _OPENERS
            or (quoted and '"' in (word, before))
            or (_UNSPACED.match(before[-1]) and _UNSPACED.match(word))
        )
        spaces.append(not attached)
        quoted ^= word == '"'
    return tuple(spaces)


def _would_fuse(left: str, right: str) -> bool:
    return all(char.isalnum() and not _UNSPACED.match(char) for char in (left[-1], right[0]))


@dataclass(frozen=True)
class Text:
    """`spaces[i]` says whether a space precedes word i. `left` and `right` are neighbouring sentences' text."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]
    punctuation: tuple[bool, ...]
    tags: tuple[str, ...] | None = None
    left: str = ""
    right: str = ""
    features: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Each token's FEATS, if it was read from a treebank. No stored score rests on them."""

    @classmethod
    def of(cls, words: Sequence[str], tags: Sequence[str] | None = None) -> "Text":
        if not tags:
            punctuation = tuple(map(looks_like_punctuation, words))
            return cls(tuple(words), guess_spaces(words), punctuation)
        punctuation = tuple(tag == "PUNCT" for tag in tags)
        return cls(tuple(words), guess_spaces(words), punctuation, tuple(tags))

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        together = zip(self.words, self.spaces, strict=True)
        return "".join(" " + word if space else word for word, space in together)

    @cached_property
    def key(self) -> str:
        """Names the content: it keys stored scores and seeds random draws."""
        return digest([self.words, self.spaces, self.punctuation, self.tags, self.left, self.right])

    @cached_property
    def scored(self) -> tuple[int, ...]:
        """The positions of the words that are not punctuation."""
        return tuple(index for index, mark in enumerate(self.punctuation) if not mark)

    @property
    def scored_tags(self) -> list[str]:
        """The tags of the words that are not punctuation, or empty strings if there are none."""
        return [self.tags[word] if self.tags else "" for word in self.scored]

    def feature(self, name: str) -> list[str]:
        """Each token's value of a morphological feature, or an empty string."""
        return [_by_name(features).get(name, "") for features in self.features or [""] * len(self)]

    def pairs(self, window: int | None = None) -> list[tuple[int, int]]:
        """The pairs i < j of scored words at most `window` tokens apart."""
        reach = window or len(self)
        return [(i, j) for i, j in combinations(self.scored, 2) if j - i <= reach]

    def substitute(self, changes: Mapping[int, str]) -> "Text":
        """Put other words in, spaced as they would be written: "John's" becomes "John to", not "Johnto"."""
        words, spaces = list(self.words), list(self.spaces)
        for index, word in changes.items():
            words[index] = word
        junctions = {at for changed in changes for at in (changed, changed + 1)}
        for index in junctions - {0, len(words)}:
            left, right = words[index - 1 : index + 1]
            if (left, right) != self.words[index - 1 : index + 1]:
                spaces[index] = not is_clitic(right) and (spaces[index] or _would_fuse(left, right))
        return Text(tuple(words), tuple(spaces), self.punctuation, self.tags, self.left, self.right)

    def spaced(self) -> "Text":
        return replace(self, spaces=tuple(index > 0 for index in range(len(self))))

    def retagged(self, tags: Sequence[str]) -> "Text":
        return replace(self, punctuation=tuple(tag == "PUNCT" for tag in tags), tags=tuple(tags))

    def crop(self, start: int, stop: int) -> "Text":
        part = slice(start, stop)
        tags = self.tags and self.tags[part]
        spaces = False, *self.spaces[start + 1 : stop]
        return Text(self.words[part], spaces, self.punctuation[part], tags)

    def in_ascii_punctuation(self) -> "Text":
        return replace(self, words=tuple(word.translate(_ASCII) for word in self.words))
