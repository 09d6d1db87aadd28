"""Lines up predicted words with gold ones, as the CoNLL 2018 scorer does, when their tokens or sentences differ."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from deltaparse.errors import InputError
from deltaparse.treebank.sentence import FORM, ID, Sentence

Span = tuple[int, int]
_UNSEEN = regex.compile(r"[\s\p{Cf}\p{Cc}]")


def _characters(form: str) -> str:
    """Without spaces, and without the invisible characters that `parse` leaves out of words."""
    return _UNSEEN.sub("", unicodedata.normalize("NFC", form))


@dataclass(frozen=True)
class Word:
    sentence: Sentence
    place: int
    head: int | None
    """Among the words of its passage; -1 for the root."""
    span: Span
    """Its token's characters."""
    in_multiword: bool


class Passage:
    """Sentences end to end, without their spaces."""

    def __init__(self, sentences: Iterable[Sentence] = ()) -> None:
        self.text = ""
        self.sentences: list[Sentence] = []
        self.sentence_spans: list[Span] = []
        self.tokens: list[Span] = []
        self.words: list[Word] = []
        for sentence in sentences:
            self.add(sentence)

    def add(self, sentence: Sentence) -> None:
        start, offset, covered, parts = len(self.text), len(self.words), 0, []
        end = start
        for row in sentence.rows:
            first, is_range, last = row[ID].partition("-")
            if is_range or (first.isdigit() and int(first) > covered):
                parts.append(_characters(row[FORM]))
                self.tokens.append((end, end := end + len(parts[-1])))
                covered = int(last) if is_range else 0
            if row[ID].isdigit():
                place = int(first) - 1
                head = None if sentence.heads is None else sentence.heads[place]
                head = head if head is None or head < 0 else head + offset
                self.words.append(Word(sentence, place, head, self.tokens[-1], place < covered))
        self.text += "".join(parts)
        self.sentences.append(sentence)
        self.sentence_spans.append((start, end))

    def token_words(self) -> list[Span]:
        """Each token as the run of its words."""
        spans = [word.span for word in self.words]
        starts = [at for at, span in enumerate(spans) if not at or span != spans[at - 1]]
        return list(pairwise([*starts, len(self.words)]))

    def origin(self, character: int) -> str:
        spans = zip(self.sentences, self.sentence_spans, strict=True)
        ending_later = (sentence for sentence, (_, end) in spans if character < end)
        return next(ending_later, self.sentences[-1]).origin


def _common_subsequence(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int]]:
    longest = [[0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for i in reversed(range(len(ours))):
        for j in reversed(range(len(theirs))):
            with_both = longest[i + 1][j + 1] + (ours[i] == theirs[j])
            longest[i][j] = max(longest[i + 1][j], longest[i][j + 1], with_both)
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if ours[i] == theirs[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


def _multiword_stretch(gold: Sequence[Word], guess: Sequence[Word], i: int, j: int) -> tuple[range, range]:
    """From a multiword token on either side, the words of both sides up to where no such token is open."""
    if gold[i].in_multiword:
        end = gold[i].span[1]
        j += not guess[j].in_multiword and guess[j].span[0] < gold[i].span[0]
    else:
        end = guess[j].span[1]
        i += gold[i].span[0] < guess[j].span[0]
    first_i, first_j = i, j

    def is_inside(words: Sequence[Word], at: int) -> bool:
        if at >= len(words):
            return False
        start, stop = words[at].span
        return start < end if words[at].in_multiword else stop <= end

    while is_inside(gold, i) or is_inside(guess, j):
        from_gold = i < len(gold) and (j == len(guess) or gold[i].span[0] <= guess[j].span[0])
        word = gold[i] if from_gold else guess[j]
        end = max(end, word.span[1]) if word.in_multiword else end
        i, j = i + from_gold, j + (not from_gold)
    return range(first_i, i), range(first_j, j)


def matched_words(gold: Passage, guess: Passage) -> dict[int, int]:
    """For each predicted word that has one, its gold word."""
    ours, theirs = gold.words, guess.words
    forms = []
    for words in (ours, theirs):
        forms.append([word.sentence.word_rows[word.place][FORM] for word in words])
    if forms[0] == forms[1]:
        return {at: at for at in range(len(ours))}
    matched, i, j = dict[int, int](), 0, 0
    while i < len(ours) and j < len(theirs):
        if ours[i].in_multiword or theirs[j].in_multiword:
            left, right = _multiword_stretch(ours, theirs, i, j)
            inside = (
                [_characters(words[at]).lower() for at in side]
                for words, side in zip(forms, (left, right), strict=True)
            )
            matched |= {right[b]: left[a] for a, b in _common_subsequence(*inside)}
            i, j = left.stop, right.stop
        elif ours[i].span == theirs[j].span:
            matched[j] = i
            i, j = i + 1, j + 1
        elif ours[i].span[0] <= theirs[j].span[0]:
            i += 1
        else:
            j += 1
    return matched


def _mismatch(gold: Passage, guess: Passage) -> InputError:
    first, second = gold.sentences[-1], guess.sentences[-1]
    characters = zip(gold.text, guess.text, strict=False)
    at = next(at for at, (ours, theirs) in enumerate(characters) if ours != theirs)
    shown = slice(at, at + 20)
    cause = f"the first has {gold.text[shown]!r} where the second has {guess.text[shown]!r}"
    if len(gold.sentences) == len(guess.sentences) == 1 and len(first.forms) == len(second.forms):
        pairs = enumerate(zip(first.composed_forms, second.composed_forms, strict=True), 1)
        number, (ours, theirs) = next(pair for pair in pairs if pair[1][0] != pair[1][1])
        cause = f"word {number} is {ours!r} in the first and {theirs!r} in the second"
    return InputError(f"{gold.origin(at)} and {guess.origin(at)} do not line up: {cause}")


def _agree(gold: Passage, guess: Passage) -> bool:
    return gold.text.startswith(guess.text) or guess.text.startswith(gold.text)


def passages(
    gold: Iterator[Sentence], predicted: Iterator[Sentence], may_be_missing: Callable[[Sentence], bool], name: str
) -> Iterator[tuple[Passage, Passage]]:
    """Streams the shortest runs of sentences in which both files have the same text. `name` is the predicted file's."""
    ahead: deque[Sentence] = deque()

    def next_gold() -> Sentence | None:
        return ahead.popleft() if ahead else next(gold, None)

    def comes_later(guess: Sentence) -> bool:
        """Among the gold sentences up to the next one that must be there."""
        while all(map(may_be_missing, ahead)) and len(ahead) < 100 and (sentence := next(gold, None)):
            ahead.append(sentence)
        return any(sentence.composed_forms == guess.composed_forms for sentence in ahead)

    guess = next(predicted, None)
    while sentence := next_gold():
        if guess is None:
            if may_be_missing(sentence):
                continue
            raise InputError(f"{name} ends early: it has no sentence for {sentence.origin}")
        ours, theirs = Passage([sentence]), Passage([guess])
        if sentence.forms != guess.forms and ours.text != theirs.text:
            if may_be_missing(sentence) and (not _agree(ours, theirs) or comes_later(guess)):
                continue
            while ours.text != theirs.text:
                if not _agree(ours, theirs):
                    raise _mismatch(ours, theirs)
                gold_is_behind = len(ours.text) < len(theirs.text)
                if not (more := next_gold() if gold_is_behind else next(predicted, None)):
                    ended = "the gold file has ended" if gold_is_behind else f"{name} ends early"
                    places = f"{ours.sentences[-1].origin} and {theirs.sentences[-1].origin}"
                    raise InputError(f"{places}: {ended}")
                (ours if gold_is_behind else theirs).add(more)
        yield ours, theirs
        guess = next(predicted, None)
    if guess is not None:
        raise InputError(f"{guess.origin}: the gold file has ended, and has no such sentence")
