"""Attaches punctuation to a tree of words, as the guidelines of Universal Dependencies say.

A mark belongs to the conjunct that follows it, or to the dependent phrase that it sets off, and hangs from that
phrase's head. The two marks of a pair hang from the head of what they enclose. No mark's arc crosses another.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from deltaparse.treebank.text import Text

_NO_WORD = -1
_QUOTATION_MARKS = set("\"'“”„‟‘’‚«»‹›") | {"``", "''"}
_COMMAS = set(",，،—–")


def _pairs(text: Text) -> Iterator[tuple[int, int]]:
    """The places of each opening bracket or quotation mark, and of the one that closes it."""
    brackets: list[int] = []
    quotes: dict[bool, int] = {}
    for place, mark in enumerate(text.words):
        if not text.punctuation[place]:
            continue
        if mark in _QUOTATION_MARKS:
            # Languages differ in which way their marks face, so they are taken in turn.
            is_single = mark in "'‘’‚‹›"
            if is_single in quotes:
                yield quotes.pop(is_single), place
            else:
                quotes[is_single] = place
        elif unicodedata.category(mark[0]) == "Ps":
            brackets.append(place)
        elif unicodedata.category(mark[0]) == "Pe" and brackets:
            yield brackets.pop(), place


class _Words:
    """A tree of words. `heads` has each word's head by its place among all the tokens, and -1 for the root."""

    def __init__(self, heads: Mapping[int, int]) -> None:
        self.heads = heads
        self.first, self.last = {word: word for word in heads}, {word: word for word in heads}
        """The two ends of each word's phrase."""
        for word in heads:
            for above in self.upward(word):
                self.first[above] = min(self.first[above], word)
                self.last[above] = max(self.last[above], word)

    def upward(self, word: int) -> list[int]:
        """The word and those above it, up to the root."""
        path = []
        while word != _NO_WORD:
            path.append(word)
            word = self.heads[word]
        return path

    def head_of_stretch(self, start: int, stop: int) -> int | None:
        """The highest word between these two places."""
        inside = (word for word in self.heads if start < word < stop)
        return min(inside, key=lambda word: len(self.upward(word)), default=None)


class _Gap:
    """The marks between two neighbouring words. Only the words on the path between those two can take them."""

    def __init__(self, words: _Words, before: int, after: int) -> None:
        left, right = words.upward(before), words.upward(after)
        shared = [word for word in left if word in right]
        self.rising = [word for word in left if word not in shared]
        """The heads of the phrases that end before the gap, the largest last."""
        self.falling = [word for word in reversed(right) if word not in shared]
        """The heads of the phrases that start after it, the largest first."""
        self.path = [*self.rising, *shared[:1], *self.falling]
        self.top = shared[0] if shared else (left or right)[-1]


def _separates_what_follows(text: Text, words: _Words, gap: _Gap, mark: int) -> bool:
    """Of a mark between two dependents of one head: whether it sets off the second, and not the first."""
    earlier, later = gap.rising[-1], gap.falling[0]
    if gap.top < mark:
        return True
    commas = {place for place, word in enumerate(text.words) if word in _COMMAS}
    is_closed = words.last[later] + 1 in commas
    was_opened = words.first[earlier] - 1 in commas
    return mark in commas and is_closed and not was_opened


def _phrase_of(text: Text, words: _Words, gap: _Gap, mark: int) -> int:
    """The head of the dependent phrase that a single mark sets off. At either end of a sentence it is the root."""
    if gap.top in (*gap.rising, *gap.falling) or not (gap.rising or gap.falling):
        return gap.top
    if gap.rising and gap.falling:
        return gap.falling[0] if _separates_what_follows(text, words, gap, mark) else gap.rising[-1]
    return gap.rising[-1] if gap.rising else gap.falling[0]


def _without_crossing(wanted: Sequence[int], is_paired: Sequence[bool]) -> list[int]:
    """Places on a gap's path that never go backward. A single mark gives way to a paired one."""
    places: list[int] = []
    for number, place in enumerate(wanted):
        if not is_paired[number]:
            paired_later = [wanted[later] for later in range(number, len(wanted)) if is_paired[later]]
            place = min([place, *paired_later])
        places.append(max([place, *places[-1:]]))
    return places


def attach(text: Text, heads: Mapping[int, int]) -> dict[int, int]:
    """The head of each token that `heads` lacks. Those are the punctuation.

    In "Yes, he left (again)." the comma hangs from "Yes", both brackets from "again", and the full stop from "left".
    """
    words = _Words(heads)
    enclosed = {}
    for opening, closing in _pairs(text):
        enclosed[opening] = enclosed[closing] = words.head_of_stretch(opening, closing)

    attached = {}
    for is_word, run in groupby(range(len(text)), heads.__contains__):
        if is_word:
            continue
        marks = list(run)
        gap = _Gap(words, marks[0] - 1, marks[-1] + 1 if marks[-1] + 1 < len(text) else _NO_WORD)
        paired = [enclosed.get(mark) for mark in marks]
        is_paired = [head in gap.path for head in paired]
        wanted = []
        for mark, head in zip(marks, paired, strict=True):
            wanted.append(gap.path.index(head if head in gap.path else _phrase_of(text, words, gap, mark)))
        for mark, place in zip(marks, _without_crossing(wanted, is_paired), strict=True):
            attached[mark] = gap.path[place]
    return attached
