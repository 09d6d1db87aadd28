"""Where the words and the sentences of plain text start and end, roughly as in Universal Dependencies."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import regex

from deltaparse.treebank.text import UNSPACED, Text, looks_like_punctuation

Span = tuple[int, int]
# ISO 639's code for a language that is not known. Such text is split by general rules.
NO_LANGUAGE = "und"
_UNSPACED = rf"{UNSPACED}\p{{Han}}\uff66-\uff9f"
# White space, and the invisible characters that are no word when they stand alone.
_GAP = r"\s\x1c-\x1f\u200b"
_INVISIBLE = r"\p{Cf}\p{Cc}"
_LETTER = rf"[\w\u00ad\u2060--[{_UNSPACED}]]"
_CLITIC = r"['’](?i:s|re|m|ve|ll|d)\b(?!['’])"
_IN_ADDRESS = rf"[^{_GAP}()<>\"“”«»\u3000-\u303f\uff00-\uffef]"
_PATH = rf"(?:{_IN_ADDRESS}|\({_IN_ADDRESS}{{0,200}}\)){{1,2000}}(?<![.,;:!?'’\]])"
_TITLES = "Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Inc|Ltd|Corp|Co|vs"
# Whatever can fail after reading ahead has a bound, so that time is linear in the text.
_WORD = rf"""
      (?P<unspaced>(?:(?=[{_UNSPACED}])\w\p{{M}}*){{1,2000}})
    | (?![{_GAP}{_INVISIBLE}])
      (?: (?:[A-Za-z]{{2,10}}://|www\.){_PATH}
        | [A-Za-z0-9_][A-Za-z0-9_.+'\-]{{0,63}}+@[A-Za-z0-9\-]{{1,63}}+(?:\.[A-Za-z0-9\-]{{1,63}})+
        | (?:[A-Za-z0-9]{{2,63}}+\.){{1,5}}[a-z]{{2,4}}\b(?:/{_PATH})?                       # a host or a file
        | (?:\p{{L}}\.){{2,}} | (?:{_TITLES})\. | (?![AI])\p{{Lu}}\.(?=\s\p{{Lu}})             # an abbreviation
        | \d++(?:[.,:．]\d++)++(?:\p{{Ll}}{{3,}}+)?                                          # 2.5 kg, 25.000koa
        | {_LETTER}+?(?=(?i:n['’]t)\b) | (?i:n['’]t\b | can(?=not\b)) | {_CLITIC}
        | {_LETTER}+(?:(?!{_CLITIC})['’]{_LETTER}+)*
        | \.{{2,}} | -{{2,}} | [!?]+
        | \X(?<![{_GAP}]) | .
      )
    """
_GENERAL = regex.compile(_WORD, regex.VERBOSE | regex.VERSION1)
_BETWEEN_SPACES = regex.compile(r"[^\s\x1c-\x1f]+")
# On the dev treebanks spaCy finds words better only in these three scripts, and not in English. It keeps invisible
# characters as words, and is slow on a long stretch.
_NOT_FOR_SPACY = regex.compile(
    rf"[[\p{{L}}--[\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}]]{_UNSPACED}{_INVISIBLE}]|^.{{100}}", regex.VERSION1
)
_LONGEST_STRETCH = 200
_LAST_STRETCH = regex.compile(r"(?r)\S+(?=\s*$)")
_ABBREVIATION = regex.compile(r"\w.*\.")
_INITIAL = regex.compile(r"(?<![\w°])(?!I\.)\p{Lu}\.$")
_BRACKETS = regex.compile(r"[\p{Quotation_Mark}\p{Ps}\p{Pe}]+")
_OPENING, _SPACED_CLOSING = regex.compile(r"(?r)[\p{Ps}\p{Pi}]+"), regex.compile(r"[»”](?:\s+|$)")
# ICU sees no end before a dash, or before a number or a small letter. English abbreviations are known well enough to
# consider every full stop.
_STOP_THAT_ICU_MISSES = regex.compile(r"(?<=\p{L}{5})\.\s+(?=\d|\p{Pd}\s)")
_ANY_STOP = regex.compile(r"(?<=\w)\.\s+(?=[\w\p{Pd}])")
_LINE_BREAK = regex.compile(r"[\n\x85\u2028\u2029]")
# A line of text in a script without spaces may be wrapped in the middle of a word.
WRAPPED = regex.compile(rf"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])", regex.VERSION1)


def _by_dictionary(run: str, start: int) -> Iterator[Span]:
    """ICU's words, for scripts that are written without spaces."""
    from icu4py.breakers import WordBreaker

    return pairwise(accumulate(map(len, WordBreaker(run, "und")), initial=start))


def _by_pattern(line: str, start: int, stop: int) -> Iterator[Span]:
    for match in _GENERAL.finditer(line, start, stop):
        if match.lastgroup == "unspaced":
            yield from _by_dictionary(match[0], match.start())
        else:
            yield match.span()


@cache
def _spacys_rules(language: str) -> Callable[[str], Any] | None:
    """They know a language's abbreviations, ordinals, elisions and hyphens."""
    if language in ("en", NO_LANGUAGE):
        return None
    import spacy

    # For some languages it would need another package.
    with suppress(ImportError):
        tokenizer = spacy.blank(language).tokenizer
        if type(tokenizer).__name__ == "Tokenizer":
            return tokenizer
    return None


def word_spans(line: str, language: str = NO_LANGUAGE, *, pretokenized: bool = False) -> Iterator[Span]:
    """Where each word starts and ends. What lies between them is white space or invisible."""
    if pretokenized:
        yield from (match.span() for match in _BETWEEN_SPACES.finditer(line))
    elif rules := _spacys_rules(language):
        for stretch in _BETWEEN_SPACES.finditer(line):
            if _NOT_FOR_SPACY.search(stretch[0]):
                yield from _by_pattern(line, *stretch.span())
            else:
                lengths = map(len, rules(stretch[0]))
                yield from pairwise(accumulate(lengths, initial=stretch.start()))
    else:
        yield from _by_pattern(line, 0, len(line))


def _beside_its_marks(text: str, at: int) -> int:
    """ICU gives the wrong sentence an opening mark that follows no space, and a closing one that follows one."""
    if opening := _OPENING.match(text, max(at - 8, 0), at):
        return opening.start()
    return closing.end() if (closing := _SPACED_CLOSING.match(text, at)) else at


def _ends_a_sentence(text: str, at: int, language: str) -> bool:
    """Not in the middle of a word or after an abbreviation, nor in `"Stop!" he said`."""
    from sentencex import segment

    if not (before := _LAST_STRETCH.search(text, max(at - _LONGEST_STRETCH, 0), at)):
        return True
    start, end = before.span()
    nearby = text[start:at] + text[at : at + _LONGEST_STRETCH].partition(" ")[0]
    reaching_the_end = (span for span in word_spans(nearby, language) if span[1] >= end - start)
    first, last = next(reaching_the_end, (0, 0))
    word = nearby[first:last]
    if last > end - start or _ABBREVIATION.fullmatch(word) or _INITIAL.search(before[0]):
        return False
    # sentencex knows more abbreviations. It would find no end within quotation marks, so it is shown none.
    if word == "." and before[0][-2:-1].isalpha():
        return len(segment(language, _BRACKETS.sub("", nearby))) > 1
    return not (text[at].islower() and _BRACKETS.fullmatch(word))


def sentence_starts(text: str, language: str) -> list[int]:
    """ICU's boundaries, where the language's words allow one. A line break counts as a space: text is often wrapped."""
    from icu4py.breakers import SentenceBreaker

    text = _LINE_BREAK.sub(" ", text)
    by_icu = accumulate(map(len, SentenceBreaker(text, language)))
    found = {_beside_its_marks(text, at) for at in by_icu}
    other_stops = _ANY_STOP if language == "en" else _STOP_THAT_ICU_MISSES
    found |= {match.end() for match in other_stops.finditer(text)}
    inside = [at for at in sorted(found) if 0 < at < len(text)]
    return [0, *(at for at in inside if _ends_a_sentence(text, at, language))]


def text_of(line: str, spans: list[Span]) -> Text:
    words = tuple(line[start:end] for start, end in spans)
    spaces = (False, *(start > end for (_, end), (start, _) in pairwise(spans)))[: len(spans)]
    return Text(words, spaces, tuple(map(looks_like_punctuation, words)))


def tokenise(line: str) -> Text:
    return text_of(line, list(word_spans(line)))
