"""Which words were seen with which tag, and how often."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.hashes import digest
from deltaparse.stored import read_document, write_document
from deltaparse.treebank.sentence import Sentence

FORMAT, VERSION = "deltaparse-lexicon", 1


def fold(word: str) -> str:
    """Lower case without accents: the form by which the paper's word lists match."""
    return "".join(char for char in unicodedata.normalize("NFD", word.lower()) if unicodedata.category(char) != "Mn")


@dataclass(frozen=True)
class Lexicon:
    counts: dict[str, dict[str, int]]

    @classmethod
    def build(cls, sentences: Iterable[Sentence], name: str) -> "Lexicon":
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word, tag in zip(sentence.text.words, sentence.text.tags or (), strict=False):
                if tag != "PUNCT" and word != "_":
                    counts[tag][word] += 1
        if not counts:
            raise InputError(f"{name}: no tagged words to build a lexicon from")
        return cls({tag: dict(sorted(words.items())) for tag, words in sorted(counts.items())})

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        return cls(read_document(path, FORMAT, VERSION)["counts"])

    def save(self, path: Path) -> None:
        write_document(path, FORMAT, VERSION, {"counts": self.counts})

    @cached_property
    def key(self) -> str:
        return digest(self.counts)

    @cached_property
    def _all(self) -> dict[str, int]:
        return dict(sum(map(Counter, self.counts.values()), Counter[str]()))

    def words(self, tag: str) -> dict[str, int]:
        """The words of a tag with their counts; every word if the tag was never seen."""
        return self.counts.get(tag) or self._all
