"""How the trained models see a treebank."""

import re
from collections.abc import Sequence

from deltaparse.errors import InputError
from deltaparse.treebank.select import subsample
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def plain_words(text: Text) -> list[str]:
    """Lower case, without punctuation, and with N for each run of digits."""
    return [re.sub(r"\d+", "N", text.words[word].lower()) for word in text.scored]


def split(sentences: Sequence[Sentence], size: int | None, seed: int) -> tuple[list[Sentence], list[Sentence]]:
    """A seeded sample, as nine tenths to train on and a tenth to hold out."""
    usable = [sentence for sentence in sentences if sentence.text.scored]
    chosen = [usable[index] for index in subsample(usable, size, seed)]
    if len(chosen) < 2:
        raise InputError("the training treebank needs at least two sentences")
    held = set(subsample(chosen, max(len(chosen) // 10, 1), seed + 1))
    return [each for index, each in enumerate(chosen) if index not in held], [chosen[index] for index in sorted(held)]
