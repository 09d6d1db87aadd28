"""Makes sentences of plain text, by the line or by the paragraph, and loses none of it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise

from deltaparse.errors import ConfigError, InputError, TooLongError
from deltaparse.progress import log
from deltaparse.treebank.lines import LONGEST_LINE, Lines
from deltaparse.treebank.select import too_long
from deltaparse.treebank.sentence import MISC, Sentence
from deltaparse.treebank.words import WRAPPED, Span, sentence_starts, text_of, word_spans

# Splitting a sentence stops here, far past what can be parsed.
MOST_WORDS = 10_000
# Past this size, a paragraph is cut at the next line that ends a sentence.
_LONG_PARAGRAPH = 1_000_000
_ENDS_SENTENCE = re.compile(r"[.!?。！？।؟][\"'”’)]*\s*$")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def _shortest_code(code: str) -> str:
    """Libraries know German as `de`, and not as `deu` or `ger`."""
    if code == "en":
        return code
    import langcodes

    if not langcodes.tag_is_valid(code):
        log.warning("%r is no language's ISO 639 code, so the text is split by general rules", code)
    return code if len(code) == 2 else langcodes.standardize_tag(code).partition("-")[0]


def refuse(error: TooLongError) -> None:
    raise error


@dataclass(frozen=True)
class Splitting:
    """How plain text becomes sentences and words."""

    split_sentences: bool = False
    language: str = "en"
    pretokenized: bool = False
    on_too_long: Callable[[TooLongError], None] = refuse

    @classmethod
    def of(cls, split_sentences: bool = False, language: str | None = None, pretokenized: bool = False) -> "Splitting":
        """A region is dropped from the language, as in pt-BR."""
        code = re.fullmatch(r"([a-z]{2,3})([-_].+)?", (language or "en").lower())
        if not code:
            raise ConfigError(f"the language {language!r} is no ISO 639 code, such as en, de or zh")
        return cls(split_sentences, _shortest_code(code[1]), pretokenized)

    def sentence_starts(self, text: str) -> list[int]:
        starts = sentence_starts(text, self.language)
        return [at for at in starts if not (self.pretokenized and at) or text[at - 1].isspace()]

    def unwrapped(self, text: str) -> str:
        return text if self.pretokenized else WRAPPED.sub("", text)

    def words(self, text: str, origin: str) -> list[Span] | None:
        """None for a sentence that is left out."""
        spans = list(islice(word_spans(text, self.language, pretokenized=self.pretokenized), MOST_WORDS + 1))
        if len(spans) <= MOST_WORDS:
            return spans
        self.on_too_long(too_long(origin, f"over {MOST_WORDS:,}"))
        return None


def _by_line(lines: Lines, name: str, splitting: Splitting) -> Iterator[Sentence]:
    noticed = splitting.pretokenized
    for number, line in lines:
        origin = f"{name}, line {number}"
        if spans := splitting.words(line, origin):
            if not noticed and (noticed := len(splitting.sentence_starts(line.strip())) > 1):
                log.warning("%s seems to hold several sentences, and gets one tree; see --split-sentences", origin)
            yield Sentence.of(text_of(line, spans), origin)


def _paragraphs(lines: Lines, name: str) -> Iterator[tuple[int, str, bool]]:
    """Each one's first line, its text with the blank lines after it, and whether it is new rather than continued."""
    held: list[str] = []
    first, size, has_words, is_new, after_blank = 1, 0, False, True, False
    for number, line in lines:
        if has_words and line.strip() and (after_blank or (size > _LONG_PARAGRAPH and _ENDS_SENTENCE.search(held[-1]))):
            yield first, "".join(held), is_new
            held, first, size, is_new = [], number, 0, after_blank
        held.append(line)
        size, after_blank = size + len(line), not line.strip()
        has_words = has_words or not after_blank
        if size > LONGEST_LINE:
            raise InputError(f"{name}, line {first}: the paragraph has over {LONGEST_LINE:,} characters")
    yield first, "".join(held), is_new


def _escaped(gap: str) -> str:
    return "".join(_ESCAPES.get(char) or (f"\\u{ord(char):04X}" if char <= "\uffff" else char) for char in gap)


def _with_gaps(sentence: Sentence, gaps: Sequence[str]) -> Sentence:
    """`gaps` has what stands before the first word, and after each. MISC notes all but a single space."""
    before, *after = gaps
    notes = [[] if gap == " " else [f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"] for gap in after]
    if before:
        notes[0].append(f"SpacesBefore={_escaped(before)}")
    rows = tuple((*row[:MISC], "|".join(note) or "_") for row, note in zip(sentence.rows, notes, strict=True))
    return replace(sentence, rows=rows)


@dataclass(frozen=True)
class _Piece:
    """A sentence before the gap after it is known."""

    sentence: Sentence
    gaps: list[str]


def _unwrapped(paragraph: str, splitting: Splitting) -> tuple[str, list[int]]:
    """Without the line breaks that may lie within a word, and with where each line now ends."""
    lines = paragraph.split("\n")
    junctions = (f"{line[-1:]}\n{following[:1]}" for line, following in pairwise([*lines, ""]))
    lengths = (
        len(line) + ("\n" in splitting.unwrapped(junction)) for line, junction in zip(lines, junctions, strict=True)
    )
    return splitting.unwrapped(paragraph), list(accumulate(lengths))


def _by_paragraph(lines: Lines, name: str, splitting: Splitting) -> Iterator[Sentence]:
    waiting: _Piece | None = None
    gap, opens_paragraph = "", False
    for first, paragraph, is_new in _paragraphs(lines, name):
        opens_paragraph |= is_new
        paragraph, line_ends = _unwrapped(paragraph, splitting)
        for start, end in pairwise([*splitting.sentence_starts(paragraph), len(paragraph)]):
            text = paragraph[start:end]
            first_word = start + next((at for at, char in enumerate(text) if char.isprintable() and char != " "), 0)
            origin = f"{name}, line {first + bisect_right(line_ends, first_word)}"
            if not (spans := splitting.words(text, origin)):
                gap += text if spans is not None else ""
                continue
            gap += text[: spans[0][0]]
            if waiting:
                yield _with_gaps(waiting.sentence, [*waiting.gaps, gap])
            sentence = Sentence.of(text_of(text, spans), origin)
            if opens_paragraph:
                sentence = replace(sentence, comments=("# newpar", *sentence.comments))
            inner = (text[left:right] for (_, left), (right, _) in pairwise(spans))
            waiting = _Piece(sentence, ["" if waiting else gap, *inner])
            gap, opens_paragraph = text[spans[-1][1] :], False
    if waiting:
        yield _with_gaps(waiting.sentence, [*waiting.gaps, gap])


def plain_sentences(lines: Lines, name: str, splitting: Splitting) -> Iterator[Sentence]:
    return (_by_paragraph if splitting.split_sentences else _by_line)(lines, name, splitting)
