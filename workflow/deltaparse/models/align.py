"""The one aligner: a model's pieces for the running text, and which of them belong to each word."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deltaparse.treebank.text import Text, is_clitic, looks_like_punctuation

Ids = tuple[int, ...]
Integers = NDArray[np.int64]
# Fills a row of an array of sequences after its last piece.
PAD = -1
# A word, and whether a space precedes it; None at the start of a text.
Spelling = tuple[bool | None, str]
# What a word is put after, to spell it alone. No vocabulary joins a private-use character to what follows it.
_BEFORE = {True: "a", False: "\ue000", None: ""}
_MOST_SPELLINGS = 50_000


def as_rows(sequences: Sequence[Ids]) -> Integers:
    """[sequences, longest], padded on the right."""
    lengths = np.array([len(sequence) for sequence in sequences])
    return rows_of(np.fromiter(chain.from_iterable(sequences), np.int64), lengths)


def rows_of(pieces: Integers, lengths: Integers) -> Integers:
    """Cut a run of pieces into padded rows of these lengths."""
    rows = np.full((len(lengths), lengths.max(initial=0)), PAD)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = pieces
    return rows


@dataclass(frozen=True)
class Pieces:
    """Word i has `ids[start:stop]` for `start, stop = spans[i]`.

    A piece belongs to the word in which it starts. Punctuation may share a piece with its neighbour, and a word
    that the tokeniser drops has an empty span.
    """

    ids: Ids
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def joined(cls, words: Sequence[Sequence[int]]) -> "Pieces":
        """From each word's own pieces."""
        stops = list(accumulate(map(len, words)))
        return cls(tuple(chain.from_iterable(words)), tuple(zip([0, *stops], stops, strict=False)))

    def positions(self, word: int) -> range:
        return range(*self.spans[word])

    def framed(self, before: Sequence[int], after: Sequence[int] = ()) -> "Pieces":
        shift = len(before)
        spans = tuple((start + shift, stop + shift) for start, stop in self.spans)
        return Pieces((*before, *self.ids, *after), spans)


def membership(sentences: Sequence[Pieces]) -> Any:
    """[sentence, token, piece]: whether the piece is the token's."""
    tokens = max(len(sentence.spans) for sentence in sentences)
    pieces = max(len(sentence.ids) for sentence in sentences)
    spans = np.zeros((len(sentences), tokens, 2, 1), dtype=int)
    for row, sentence in zip(spans, sentences, strict=True):
        row[: len(sentence.spans), :, 0] = sentence.spans
    return (spans[:, :, 0] <= np.arange(pieces)) & (np.arange(pieces) < spans[:, :, 1])


class Aligner:
    """Adds no special tokens, and reads a word such as "[MASK]" as ordinary text."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._spelt: dict[Spelling, Ids] = {}

    @property
    def _fast(self) -> Any:
        """Any call of the tokeniser itself sets these anew. A copy of our own would take 250 MB for XLM-R."""
        if backend := getattr(self.tokenizer, "backend_tokenizer", None):
            backend.no_truncation()
            backend.no_padding()
            backend.encode_special_tokens = True
        return backend

    def align(self, texts: Sequence[Text]) -> list[Pieces]:
        """The running text's pieces, except that two words in one piece ("can|not") are given their own."""
        together = zip(texts, self.running(texts), strict=True)
        return [self._parted(text, pieces) for text, pieces in together]

    def _parted(self, text: Text, pieces: Pieces) -> Pieces:
        """Spell anew, word by word, each stretch between spaces in which two words share a piece."""
        if all(stop <= start for (_, stop), (start, _) in pairwise(pieces.spans)):
            return pieces
        ids, spans = list[int](), list[tuple[int, int]]()
        starts = [at for at, space in enumerate(text.spaces) if space or not at]
        for first, last in pairwise([*starts, len(text)]):
            words, word_spans = text.words[first:last], pieces.spans[first:last]
            offset, end = word_spans[0][0], word_spans[-1][1]
            own_spans = tuple((start - offset, stop - offset) for start, stop in word_spans)
            stretch = Pieces(pieces.ids[offset:end], own_spans)
            together = zip(words, word_spans, strict=True)
            of_words = [span for word, span in together if not looks_like_punctuation(word)]
            if any(start < stop for (_, stop), (start, _) in pairwise(of_words)):
                spaces = [True if first else None, *[False] * (len(words) - 1)]
                stretch = Pieces.joined(self._alone(list(zip(spaces, words, strict=True))))
            spans += stretch.framed(ids).spans
            ids += stretch.ids
        return Pieces(tuple(ids), tuple(spans))

    def _alone(self, spellings: Sequence[Spelling]) -> list[Ids]:
        """Each word's own pieces, of which it has at least one."""
        if len(self._spelt) > _MOST_SPELLINGS:
            self._spelt.clear()
        distinct = dict.fromkeys(spellings)
        if new := [spelling for spelling in distinct if spelling not in self._spelt]:
            texts = [Text((_BEFORE[space], word), (False, bool(space)), ()) for space, word in new]
            for spelling, pieces in zip(new, self.running(texts), strict=True):
                own = pieces.ids[slice(*pieces.spans[1])]
                self._spelt[spelling] = own or (self.tokenizer.unk_token_id or 0,)
        return [self._spelt[spelling] for spelling in spellings]

    def running(self, texts: Sequence[Text]) -> list[Pieces]:
        """The pieces that the model would see in this text, even where two words share one."""
        if self._fast is None:
            return [self._word_by_word(text) for text in texts]
        encodings = self._fast.encode_batch([str(text) for text in texts], add_special_tokens=False)
        together = zip(texts, encodings, strict=True)
        return [_by_offsets(text, code.ids, code.offsets) for text, code in together]

    def ids(self, texts: Sequence[Text]) -> list[Ids]:
        """The pieces alone, which is quicker than aligning them."""
        if self._fast is None:
            return [pieces.ids for pieces in self.align(texts)]
        strings = [str(text) for text in texts]
        encodings = self._fast.encode_batch_fast(strings, add_special_tokens=False)
        return [tuple(code.ids) for code in encodings]

    def word_numbers(self, text: Text) -> list[int]:
        """For each piece of `running`, its word as the tokeniser sees words. One that cannot say goes by spaces."""
        if self._fast is None:
            spans = self._word_by_word(Text.of(str(text).split())).spans
            return [number for number, (start, stop) in enumerate(spans) for _ in range(start, stop)]
        numbers: list[int] = self._fast.encode(str(text), add_special_tokens=False).word_ids
        return numbers

    def _word_by_word(self, text: Text) -> Pieces:
        """For tokenisers that report no offsets, such as XLM's."""
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return Pieces.joined([self.tokenizer.encode(word, **options) for word in text.words])

    def apart(self, texts: Sequence[Text]) -> list[Pieces]:
        """Pieces that no two words share, and at least one for each word. Spacing is still that of the running text."""
        spellings = (list(zip((True, *text.spaces[1:]), text.words, strict=True)) for text in texts)
        return [Pieces.joined(self._alone(sentence)) for sentence in spellings]

    def spell(self, words: Sequence[str], *, spaced: bool = True) -> list[Ids]:
        """Each word's pieces in mid-sentence: after a space, or else after an opening bracket. Clitics attach."""
        texts = []
        for word in words:
            before = "a" if spaced or is_clitic(word) else "("
            has_a_space = spaced and not is_clitic(word)
            texts.append(Text((before, word), (False, has_a_space), ()))
        return [pieces.ids[slice(*pieces.spans[1])] for pieces in self.align(texts)]

    @cached_property
    def whole_words(self) -> dict[int, str]:
        """The vocabulary entries that can stand as a word, by id."""
        ids = sorted(set(self.tokenizer.get_vocab().values()) - set(self.tokenizer.all_special_ids))
        forms = (form.strip() for form in self.tokenizer.batch_decode([[piece] for piece in ids]))
        decoded = zip(ids, forms, strict=True)
        entries = [(piece, form) for piece, form in decoded if form and "\ufffd" not in form]
        spelt = self.spell([form for _, form in entries])
        together = zip(entries, spelt, strict=True)
        return {piece: form for (piece, form), pieces in together if pieces == (piece,)}

    def _pieces_that_add(self, is_wanted: Callable[[str], object]) -> list[int]:
        """The special pieces, such as the end of a text, and those whose text after a word passes the test."""
        (word,) = self.ids([Text.of(["a"])])
        written = self.tokenizer.decode(list(word))
        ids = sorted(set(self.tokenizer.get_vocab().values()))
        after_the_word = [[*word, piece] for piece in ids]
        texts = self.tokenizer.batch_decode(after_the_word, clean_up_tokenization_spaces=False)
        special = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        added = zip(ids, (text.removeprefix(written) for text in texts), strict=True)
        return [piece for piece, text in added if piece in special or is_wanted(text)]

    @cached_property
    def word_endings(self) -> list[int]:
        """The pieces that cannot go on with the word before them: all that start with no letter or digit."""
        # The replacement character stands for a part of a letter's bytes.
        return self._pieces_that_add(lambda text: not re.match(r"[^\W_]|\ufffd", text))

    @cached_property
    def word_starts(self) -> list[int]:
        """The pieces that start with white space or end the text; or, as in BERT, those not marked as going on."""
        model = getattr(self._fast, "model", None)
        if mark := getattr(model, "continuing_subword_prefix", None):
            vocabulary = self.tokenizer.get_vocab()
            return sorted(piece for form, piece in vocabulary.items() if not form.startswith(mark))
        return self._pieces_that_add(lambda text: text[:1].isspace())

    def unreadable(self, pieces: Pieces) -> int:
        """How many words have no piece, or the unknown one."""
        unknown = self.tokenizer.unk_token_id
        by_word = (pieces.ids[start:stop] for start, stop in pieces.spans)
        return sum(not ids or unknown in ids for ids in by_word)


class SpacedAligner(Aligner):
    """Reads a sentence as its tokens joined by spaces, as in `do n't go .`"""

    def running(self, texts: Sequence[Text]) -> list[Pieces]:
        return super().running([text.spaced() for text in texts])

    def ids(self, texts: Sequence[Text]) -> list[Ids]:
        return super().ids([text.spaced() for text in texts])


def _by_offsets(text: Text, ids: list[int], offsets: list[tuple[int, int]]) -> Pieces:
    starts = [start for start, _ in offsets]
    spans, first, end = [], 0, 0
    for word, space in zip(text.words, text.spaces, strict=True):
        end += space + len(word)
        stop = bisect_left(starts, end, first)
        shared = stop == first > 0 and offsets[first - 1][1] > end - len(word)
        spans.append((first - shared, stop))
        first = stop
    return Pieces(tuple(ids), tuple(spans))
