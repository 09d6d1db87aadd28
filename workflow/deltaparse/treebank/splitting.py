"""Splits plain text into sentences and words, roughly as Universal Dependencies does, and loses none of it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise

import regex

from deltaparse.errors import ConfigError, InputError, TooLongError
from deltaparse.progress import log
from deltaparse.treebank.lines import LONGEST_LINE, Lines
from deltaparse.treebank.select import too_long
from deltaparse.treebank.sentence import MISC, Sentence
from deltaparse.treebank.text import UNSPACED, Text, looks_like_punctuation

Span = tuple[int, int]
_UNSPACED = rf"{UNSPACED}\p{{Han}}\uff66-\uff9f"
# White space, and the invisible characters that are no word when they stand alone.
_GAP = r"\s\x1c-\x1f\u200b"
_INVISIBLE = r"\p{Cf}\p{Cc}"
_LETTER = rf"[\w\u00ad\u2060--[{_UNSPACED}]]"
_CLITIC = r"['’](?i:s|re|m|ve|ll|d)\b(?!['’])"
_IN_ADDRESS = rf"[^{_GAP}()<>\"“”«»\u3000-\u303f\uff00-\uffef]"
_PATH = rf"(?:{_IN_ADDRESS}|\({_IN_ADDRESS}{{0,200}}\)){{1,2000}}(?<![.,;:!?'’\]])"
_TITLES = "Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Inc|Ltd|Corp|Co|vs"
_ELIDING_LANGUAGES = ("ca", "fr", "it")
# Whatever can fail after reading ahead has a bound, so that time is linear in the text.
_WORD = rf"""
      (?P<unspaced>(?:(?=[{_UNSPACED}])\w\p{{M}}*){{1,2000}})
    | (?![{_GAP}{_INVISIBLE}])
      (?: (?:[A-Za-z]{{2,10}}://|www\.){_PATH}
        | [A-Za-z0-9_][A-Za-z0-9_.+'\-]{{0,63}}+@[A-Za-z0-9\-]{{1,63}}+(?:\.[A-Za-z0-9\-]{{1,63}})+
        | (?:[A-Za-z0-9]{{2,63}}+\.){{1,5}}[a-z]{{2,4}}\b(?:/{_PATH})?                       # a host or a file
        | (?:\p{{L}}\.){{2,}} | (?:{_TITLES})\. | (?![AI])\p{{Lu}}\.(?=\s\p{{Lu}})             # an abbreviation
        | \d+(?:[.,:]\d+)+
        | (?P<elided>(?i:{_LETTER}{{1,6}}|lorsqu|puisqu)(?<!aujourd)['’](?=\p{{L}}))
        | {_LETTER}+?(?=(?i:n['’]t)\b) | (?i:n['’]t\b | can(?=not\b)) | {_CLITIC}
        | {_LETTER}+(?:(?!{_CLITIC})['’]{_LETTER}+)*
        | \.{{2,}} | -{{2,}} | [!?]+
        | \X(?<![{_GAP}]) | .
      )
    """
_FLAGS = regex.VERBOSE | regex.VERSION1
_WITH_ELISION = regex.compile(_WORD, _FLAGS)
_WITHOUT_ELISION = regex.compile(_WORD.replace("(?P<elided>", "(?!)(?:"), _FLAGS)
_BETWEEN_SPACES = regex.compile(r"[^\s\x1c-\x1f]+")


def _by_dictionary(run: str, start: int) -> Iterator[Span]:
    """ICU's words, for scripts that are written without spaces."""
    from icu4py.breakers import WordBreaker

    return pairwise(accumulate(map(len, WordBreaker(run, "und")), initial=start))


def word_spans(line: str, language: str = "en", *, pretokenized: bool = False) -> Iterator[Span]:
    """Where each word starts and ends. What lies between them is white space or invisible."""
    pattern = _WITH_ELISION if language in _ELIDING_LANGUAGES else _WITHOUT_ELISION
    for match in (_BETWEEN_SPACES if pretokenized else pattern).finditer(line):
        if match.lastgroup == "unspaced":
            yield from _by_dictionary(match[0], match.start())
        else:
            yield match.span()


def text_of(line: str, spans: list[Span]) -> Text:
    words = tuple(line[start:end] for start, end in spans)
    spaces = (False, *(start > end for (_, end), (start, _) in pairwise(spans)))[: len(spans)]
    return Text(words, spaces, tuple(map(looks_like_punctuation, words)))


def tokenise(line: str) -> Text:
    return text_of(line, list(word_spans(line)))


# Splitting a sentence stops here, far past what can be parsed.
_MOST_WORDS = 10_000
# Past this size, a paragraph is cut at the next line that ends a sentence.
_LONG_PARAGRAPH = 1_000_000
_ENDS_SENTENCE = re.compile(r"[.!?。！？।؟][\"'”’)]*\s*$")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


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
        return cls(split_sentences, code[1], pretokenized)

    def sentence_starts(self, text: str) -> list[int]:
        """A line break counts as a space, since text is often wrapped."""
        from sentencex import get_sentence_boundaries

        found = get_sentence_boundaries(self.language, text.replace("\n", " "))
        starts = [boundary["start_index"] for boundary in found[1:]]
        return [0, *(at for at in starts if not self.pretokenized or text[at - 1].isspace() or text[at].isspace())]

    def words(self, text: str, origin: str) -> list[Span] | None:
        """None for a sentence that is left out."""
        spans = list(islice(word_spans(text, self.language, pretokenized=self.pretokenized), _MOST_WORDS + 1))
        if len(spans) <= _MOST_WORDS:
            return spans
        self.on_too_long(too_long(origin, f"over {_MOST_WORDS:,}"))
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


def _by_paragraph(lines: Lines, name: str, splitting: Splitting) -> Iterator[Sentence]:
    waiting: _Piece | None = None
    gap, opens_paragraph = "", False
    for first, paragraph, is_new in _paragraphs(lines, name):
        opens_paragraph |= is_new
        line_ends = list(accumulate(len(line) + 1 for line in paragraph.split("\n")))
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
