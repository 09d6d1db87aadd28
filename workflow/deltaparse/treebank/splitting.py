"""Makes sentences of plain text, by the line or by the paragraph, and loses none of it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice, pairwise

from deltaparse.errors import ConfigError, InputError, TooLongError
from deltaparse.progress import log
from deltaparse.treebank.language import identify, shortest_code
from deltaparse.treebank.lines import LONGEST_LINE, Lines
from deltaparse.treebank.select import too_long
from deltaparse.treebank.sentence import MISC, Sentence
from deltaparse.treebank.words import NO_LANGUAGE, WRAPPED, Span, sentence_starts, text_of, word_spans
from deltaparse.treebank.write import with_comment

# Splitting a sentence stops here, far past what can be parsed.
MOST_WORDS = 10_000
# Past this size, a paragraph is cut at the next line that ends a sentence.
_LONG_PARAGRAPH = 1_000_000
_ENDS_SENTENCE = re.compile(r"[.!?…。！？।؟][\"'”’“»«」』)]*\s*$")
_HAS_AN_END = re.compile(r"[.!?。！？।؟]")
_LINES_IDENTIFIED = 100
# In a script without spaces, a shorter line that ends in no mark is taken for a heading.
_SHORTEST_WRAPPED = 20
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def _checked_code(language: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}([-_].+)?", language.lower()):
        raise ConfigError(f"the language {language!r} is no ISO 639 code, such as en, de or zh")
    code = shortest_code(language)
    if code != "en":
        import langcodes

        if not langcodes.tag_is_valid(code):
            log.warning("%r is no language's ISO 639 code, so the text is split by general rules", code)
    return code


def refuse(error: TooLongError) -> None:
    raise error


@dataclass(frozen=True)
class Splitting:
    """How plain text becomes sentences and words."""

    split_sentences: bool = False
    """Text is paragraphs, so that a sentence may go on in the next line."""
    language: str | None = None
    """None until it has been identified."""
    pretokenized: bool = False
    on_too_long: Callable[[TooLongError], None] = refuse
    lines: bool = False
    """Each line is one sentence, whatever it holds."""

    @classmethod
    def of(
        cls, split_sentences: bool = False, language: str | None = None, pretokenized: bool = False, lines: bool = False
    ) -> "Splitting":
        if split_sentences and lines:
            raise ConfigError("--lines keeps each line whole, and --split-sentences reads paragraphs; give only one")
        is_by_line = lines or (pretokenized and not split_sentences)
        code = language and _checked_code(language)
        return cls(split_sentences, code, pretokenized, lines=is_by_line)

    def for_text(self, text: str) -> "Splitting":
        """With the language of this text, unless one was given."""
        return self if self.language else replace(self, language=identify(text) or NO_LANGUAGE)

    def sentence_starts(self, text: str) -> list[int]:
        if self.lines:
            return [0]
        starts = sentence_starts(text, self.language or NO_LANGUAGE)
        return [at for at in starts if not (self.pretokenized and at) or text[at - 1].isspace()]

    def unwrapped(self, text: str) -> str:
        return text if self.pretokenized else WRAPPED.sub("", text)

    def words(self, text: str, origin: str) -> list[Span] | None:
        """None for a sentence that is left out."""
        found = word_spans(text, self.language or NO_LANGUAGE, pretokenized=self.pretokenized)
        spans = list(islice(found, MOST_WORDS + 1))
        if len(spans) <= MOST_WORDS:
            return spans
        self.on_too_long(too_long(origin, f"over {MOST_WORDS:,}"))
        return None


def _seems_to_go_on(line: str, following: str, splitting: Splitting) -> bool:
    """Whether a line breaks off in a sentence that the next line ends, as in wrapped text."""
    if not line or _ENDS_SENTENCE.search(line) or not _HAS_AN_END.search(following):
        return False
    junction = f"{line[-1]}\n{following[0]}"
    is_long_and_unspaced = len(line) >= _SHORTEST_WRAPPED and WRAPPED.search(junction)
    if following[0].islower() or line[-1] in ",，、" or is_long_and_unspaced:
        return True
    return line[-1].isalpha() and len(splitting.sentence_starts(line)) > 1


def _by_line(lines: Lines, name: str, splitting: Splitting) -> Iterator[Sentence]:
    previous = ""
    for number, line in lines:
        origin = f"{name}, line {number}"
        if not splitting.lines and _seems_to_go_on(previous, line.strip(), splitting):
            raise InputError(
                f"{name}, line {number - 1}: its sentence seems to go on in the next line. If the text is wrapped, "
                "give --split-sentences; if each line is a sentence, give --lines"
            )
        previous = line.strip()
        for start, end in pairwise([*splitting.sentence_starts(line), len(line)]):
            if spans := splitting.words(text := line[start:end], origin):
                yield Sentence.of(text_of(text, spans), origin)


def _paragraphs(lines: Lines, name: str) -> Iterator[tuple[int, str, bool]]:
    """Each one's first line, its text with the blank lines after it, and whether it is new rather than continued."""
    held: list[str] = []
    first, size, has_words, is_new, after_blank = 1, 0, False, True, False
    for number, line in lines:
        is_long_enough = size > _LONG_PARAGRAPH and _ENDS_SENTENCE.search(held[-1])
        if has_words and line.strip() and (after_blank or is_long_enough):
            yield first, "".join(held), is_new
            held, first, size, is_new = [], number, 0, after_blank
        held.append(line)
        size, after_blank = size + len(line), not line.strip()
        has_words = has_words or not after_blank
        if size > LONGEST_LINE:
            raise InputError(f"{name}, line {first}: the paragraph has over {LONGEST_LINE:,} characters")
    yield first, "".join(held), is_new


def _escaped(gap: str) -> str:
    written = []
    for char in gap:
        by_number = f"\\u{ord(char):04X}" if char <= "\uffff" else char
        written.append(_ESCAPES.get(char) or by_number)
    return "".join(written)


def _with_gaps(sentence: Sentence, gaps: Sequence[str]) -> Sentence:
    """`gaps` has what stands before the first word, and after each. MISC notes all but a single space."""
    before, *after = gaps
    notes: list[list[str]] = []
    for gap in after:
        note = f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"
        notes.append([] if gap == " " else [note])
    if before:
        notes[0].append(f"SpacesBefore={_escaped(before)}")
    together = zip(sentence.rows, notes, strict=True)
    rows = tuple((*row[:MISC], "|".join(of_word) or "_") for row, of_word in together)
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
    lengths = []
    for line, junction in zip(lines, junctions, strict=True):
        keeps_its_break = "\n" in splitting.unwrapped(junction)
        lengths.append(len(line) + keeps_its_break)
    return splitting.unwrapped(paragraph), list(accumulate(lengths))


def _by_paragraph(lines: Lines, name: str, splitting: Splitting) -> Iterator[Sentence]:
    waiting: _Piece | None = None
    gap, opens_paragraph = "", False
    for first, paragraph, is_new in _paragraphs(lines, name):
        opens_paragraph |= is_new
        paragraph, line_ends = _unwrapped(paragraph, splitting)
        for start, end in pairwise([*splitting.sentence_starts(paragraph), len(paragraph)]):
            text = paragraph[start:end]
            visible = (at for at, char in enumerate(text) if char.isprintable() and char != " ")
            first_word = start + next(visible, 0)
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
    """If the language is identified here, the first sentence names it in a comment."""
    identified = None
    # Words and lines that are given need no language's rules.
    if not splitting.language and not (splitting.pretokenized and splitting.lines):
        start = list(islice(lines, _LINES_IDENTIFIED))
        lines = chain(start, lines)
        splitting = splitting.for_text("".join(line for _, line in start))
        identified = splitting.language
    split = _by_paragraph if splitting.split_sentences else _by_line
    for sentence in split(lines, name, splitting):
        yield with_comment(sentence, "language", identified) if identified else sentence
        identified = None
