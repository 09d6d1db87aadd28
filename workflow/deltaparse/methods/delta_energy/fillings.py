"""The causal model's pieces for a sentence with two words replaced, put together from arrays.

Tokenisers split at spaces, so a substitute changes only the pieces of its own chunk: the words written together with
it, such as `dog.` Each word is tokenised once in each kind of chunk. Where that does not give the pieces of the running
text, as when both words are in one chunk, the whole sentence is tokenised.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deltaparse.methods.candidates import WordClass
from deltaparse.models.align import PAD, Ids, Integers, as_rows, rows_of
from deltaparse.models.causal import CausalEngine, Floats
from deltaparse.models.trie import Prefixes
from deltaparse.treebank.text import Text, is_clitic

_LONGEST_CHUNK = 8
_SENTENCES_A_CALL = 16384
# A word to put before a chunk, so that it is spelt as it is in mid-sentence.
_OPENER = Text.of(["a"])


@dataclass(frozen=True)
class Gaps:
    """Two places in a sentence, and the words that may fill each."""

    text: Text
    words: tuple[int, int]
    classes: tuple[WordClass, WordClass]

    def filled(self, first: int, second: int) -> Text:
        (i, j), (firsts, seconds) = self.words, self.classes
        return self.text.substitute({i: firsts.words[first], j: seconds.words[second]})


@dataclass(frozen=True)
class _Chunk:
    """Words written together, of which the one at `gap` is replaced by a word of `members`."""

    text: Text
    gap: int
    members: WordClass
    opened: bool

    @classmethod
    def around(cls, text: Text, word: int, members: WordClass) -> tuple["_Chunk", range]:
        after_a_space = [at for at in range(1, len(text)) if text.spaces[at]]
        starts = [at for at in after_a_space if not is_clitic(text.words[at])]
        start = max((at for at in starts if at <= word), default=0)
        stop = min((at for at in starts if at > word), default=len(text))
        words, spaces, opened = text.words[start:stop], text.spaces[start:stop], start > 0
        if len(words) == 1:
            # The word that is replaced leaves no trace, so all such chunks are one.
            words = _OPENER.words
        if opened:
            words, spaces = (*_OPENER.words, *words), (False, *spaces)
        chunk = cls(Text(words, spaces, ()), word - start + opened, members, opened)
        return chunk, range(start, stop)


class Fillings:
    """Numbers the sentences of several `Gaps` as (pair, first, second), the last two being indices into its classes.

    With `prefixes`, what comes before a sentence's second gap is kept there, since other second words will follow it.
    """

    def __init__(self, pairs: Sequence[Gaps], engine: CausalEngine, prefixes: Prefixes | None = None) -> None:
        self.pairs, self.engine, self._prefixes = pairs, engine, prefixes
        self._opener_pieces = len(engine.aligner.ids([_OPENER])[0])
        numbers: dict[_Chunk, int] = {}
        chunks, surroundings, regular = [], [], []
        unframed = engine.aligner.running([gaps.text for gaps in pairs])
        running = (engine.frame((), pieces) for pieces in unframed)
        for gaps, pieces in zip(pairs, running, strict=True):
            first, near = _Chunk.around(gaps.text, gaps.words[0], gaps.classes[0])
            second, far = _Chunk.around(gaps.text, gaps.words[1], gaps.classes[1])
            chunks.append([numbers.setdefault(chunk, len(numbers)) for chunk in (first, second)])
            left = pieces.ids[: pieces.spans[near.start][0]]
            middle = pieces.ids[pieces.spans[near.stop - 1][1] : pieces.spans[far.start][0]]
            right = pieces.ids[pieces.spans[far.stop - 1][1] :]
            surroundings.append((left, middle, right))
            own_words = [gaps.text.words[at] for at in gaps.words]
            own_first, own_second = self._spell([first, second], own_words)
            put_together = (*left, *own_first, *middle, *own_second, *right)
            regular.append(near != far and put_together == pieces.ids)
        self._regular = np.array(regular)
        self._left, self._middle, self._right = map(as_rows, zip(*surroundings, strict=True))

        # One table has an entry for each word of each chunk, filled in when it is first needed.
        self._chunks = list(numbers)
        self._first_entries = np.cumsum([0, *(len(chunk.members.words) for chunk in self._chunks)])
        self._entries = self._first_entries[np.array(chunks)]  # [pairs, 2]
        self._table = np.zeros((self._first_entries[-1], _LONGEST_CHUNK), dtype=np.int32)
        self._known, self._usable = np.zeros((2, len(self._table)), dtype=bool)

    def _spell(self, chunks: Sequence[_Chunk], words: Sequence[str]) -> list[Ids]:
        together = zip(chunks, words, strict=True)
        texts = [chunk.text.substitute({chunk.gap: word}) for chunk, word in together]
        spelt = self.engine.aligner.ids(texts)
        starts = [self._opener_pieces * chunk.opened for chunk in chunks]
        return [ids[start:] for start, ids in zip(starts, spelt, strict=True)]

    def _learn(self, entries: Integers) -> None:
        numbers = np.searchsorted(self._first_entries, entries, side="right") - 1
        chunks = [self._chunks[number] for number in numbers.tolist()]
        indices = (entries - self._first_entries[numbers]).tolist()
        words = [chunk.members.words[index] for chunk, index in zip(chunks, indices, strict=True)]
        spelt = self._spell(chunks, words)
        self._table[entries] = [(*ids, *[PAD] * _LONGEST_CHUNK)[:_LONGEST_CHUNK] for ids in spelt]
        # A clitic joins the chunk before it.
        clitics = np.array([is_clitic(word) for word in words], dtype=bool)
        lengths = np.array([len(ids) for ids in spelt])
        self._usable[entries] = ~clitics & (lengths <= _LONGEST_CHUNK)
        self._known[entries] = True

    def rows(self, pair: Integers, first: Integers, second: Integers) -> Integers:
        """The model's whole input for each sentence, as padded rows."""
        entries = self._entries[pair] + np.column_stack([first, second])
        if len(unknown := np.unique(entries[~self._known[entries]])):
            self._learn(unknown)
        firsts, seconds = self._table[entries.T]
        left, middle, right = self._left[pair], self._middle[pair], self._right[pair]
        parts = np.hstack([left, firsts, middle, seconds, right])

        irregular = np.flatnonzero(~(self._regular[pair] & self._usable[entries].all(1)))
        if len(irregular):
            wanted = np.column_stack([pair, first, second])[irregular].tolist()
            texts = [self.pairs[number].filled(a, b) for number, a, b in wanted]
            spelt = self.engine.aligner.ids(texts)
            whole = as_rows([(*self.engine.opening, *ids) for ids in spelt])
            wider_by = max(whole.shape[1] - parts.shape[1], 0)
            parts = np.pad(parts, ((0, 0), (0, wider_by)), constant_values=PAD)
            parts[irregular] = PAD
            parts[irregular, : whole.shape[1]] = whole
        real = parts != PAD
        return rows_of(parts[real], real.sum(1))

    def log_probs(self, pair: Integers, first: Integers, second: Integers) -> Floats:
        """The log probability of each sentence."""
        starts = range(0, len(pair), _SENTENCES_A_CALL)
        parts = [slice(start, start + _SENTENCES_A_CALL) for start in starts]
        return np.concatenate([self._totals(pair[at], first[at], second[at]) for at in parts])

    def _totals(self, pair: Integers, first: Integers, second: Integers) -> Floats:
        rows = self.rows(pair, first, second)
        if self._prefixes is None:
            return self.engine.totals(rows)
        firsts = self._table[self._entries[pair, 0] + first]
        before_second = np.hstack([self._left[pair], firsts, self._middle[pair]])
        return self.engine.totals(rows, (self._prefixes, (before_second != PAD).sum(1)))
