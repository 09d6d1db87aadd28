"""Finds a draft's sentences for a gold file that has only some of them, or has them in another order."""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from deltaparse.errors import InputError
from deltaparse.evaluate.align import Passage
from deltaparse.treebank.sentence import Sentence


def _characters(sentence: Sentence) -> str:
    return Passage([sentence]).text


def _length_and_hash(sentences: Iterable[Sentence]) -> tuple[int, bytes]:
    length, running = 0, hashlib.sha256()
    for characters in map(_characters, sentences):
        length += len(characters)
        running.update(characters.encode())
    return length, running.digest()


def needs_matching(gold: Iterable[Sentence], draft: Iterable[Sentence]) -> bool:
    """Whether the draft has at least as much text as the gold file, and yet not the same text in the same order."""
    gold_length, gold_hash = _length_and_hash(gold)
    draft_length, draft_hash = _length_and_hash(draft)
    return draft_length >= gold_length and draft_hash != gold_hash


class _Draft:
    """A draft's sentences, to look up by their places."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        texts = list(map(_characters, sentences))
        self._ids = [sentence.comment("sent_id") for sentence in sentences]
        self._whole = "".join(texts)
        self._boundaries = list(accumulate(map(len, texts), initial=0))
        self._by_words: dict[str | tuple[str, ...], list[int]] = defaultdict(list)
        for place, (sentence, text) in enumerate(zip(sentences, texts, strict=True)):
            self._by_words[text].append(place)
            self._by_words[sentence.composed_forms].append(place)

    def with_text_of(self, gold: Sentence) -> int | None:
        """Among several with that text, the one that also has its id."""
        places = self._by_words.get(_characters(gold)) or self._by_words.get(gold.composed_forms) or []
        same_id = [place for place in places if self._ids[place] == gold.comment("sent_id")]
        return next(iter(same_id or places), None)

    def with_id_of(self, gold: Sentence) -> int | None:
        name = gold.comment("sent_id")
        return self._ids.index(name) if name and name in self._ids else None

    def run_with_text_of(self, gold: Sequence[Sentence], first: int) -> tuple[int, range] | None:
        """For sentences that were joined or split: how many gold ones from `first` on make up which drafted ones."""
        opening = _characters(gold[first])
        for place, start in enumerate(self._boundaries[:-1]):
            if not self._whole.startswith(opening, start):
                continue
            end, taken = start, 0
            while first + taken < len(gold):
                text = _characters(gold[first + taken])
                if not self._whole.startswith(text, end):
                    break
                end, taken = end + len(text), taken + 1
                stop = bisect_left(self._boundaries, end)
                if self._boundaries[stop] == end:
                    return taken, range(place, stop)
        return None


def matched(
    gold: Sequence[Sentence], draft: Sequence[Sentence], may_be_missing: Callable[[Sentence], bool], name: str
) -> list[Sentence]:
    """The draft's sentences that the gold ones correct, in the gold file's order. `name` is the draft's.

    A sentence is found by its text, and else by its id. Lining the two up then names the word that differs.
    """
    index = _Draft(draft)
    places: list[int] = []
    at = 0
    while at < len(gold):
        taken = 1
        if (place := index.with_text_of(gold[at])) is not None:
            places.append(place)
        elif run := index.run_with_text_of(gold, at):
            taken = run[0]
            places += run[1]
        elif may_be_missing(gold[at]):
            pass
        elif (place := index.with_id_of(gold[at])) is not None:
            places.append(place)
        elif len(gold) == len(draft):
            places.append(at)
        else:
            raise InputError(f"{gold[at].origin}: {name} has no sentence with this text or this id")
        at += taken
    return [draft[place] for place in places]
