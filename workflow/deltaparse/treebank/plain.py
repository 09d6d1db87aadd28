"""Splits a sentence of plain text into words, roughly as Universal Dependencies does."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import regex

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
