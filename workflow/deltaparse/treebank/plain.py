"""Splits a line of plain text into words, roughly as Universal Dependencies does for English."""

import regex

from deltaparse.treebank.text import UNSPACED, Text, looks_like_punctuation

_LETTER = rf"[\w--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"""
      (?:https?://|www\.)\S*[\w/]                     # an address
    | [\w.+\-]+@\w[\w\-]*(?:\.\w+)+
    | (?:\p{{L}}\.){{2,}} | (?:Mrs?|Ms|Dr|Prof|St|vs)\.  # an abbreviation
    | \d+(?:[.,:]\d+)+
    | {_LETTER}+?(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|re|m|ve|ll|d)\b
    | {_LETTER}+(?:['’](?!(?:s|re|m|ve|ll|d)\b){_LETTER}+)*
    | \.{{2,}} | -{{2,}} | [!?]+
    | (?!\s)\X
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.VERSION1,
)


def tokenise(line: str) -> Text:
    """Scripts written without spaces come out a character a word: give those as word lists or CoNLL-U."""
    line = " ".join(line.split())
    matches = list(_WORD.finditer(line))
    words = tuple(match[0].strip() for match in matches)
    spaces = tuple(index > 0 and match.start() > matches[index - 1].end() for index, match in enumerate(matches))
    return Text(words, spaces, tuple(map(looks_like_punctuation, words)))
