"""Word frequencies from `wordfreq`: the control for minimal pairs, and the covariate beside each word's surprisal."""

import math
from functools import cache

import langcodes
import wordfreq
from wordfreq.tokens import tokenize

from deltaparse.pairs.formula import Surprisals
from deltaparse.pairs.suites import Item

# The frequency of a word that is not listed.
_RAREST = 1e-9
# Languages that `wordfreq` lists under another code.
_LISTED_AS = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb"}


@cache
def listed_code(language: str) -> str | None:
    """The code by which to ask `wordfreq`. None if it has no list, or lacks a word splitter that it needs."""
    try:
        code = langcodes.Language.get(langcodes.standardize_tag(language, macro=True)).language
        if code is None or _LISTED_AS.get(code, code) not in wordfreq.available_languages():
            return None
        tokenize("a", code)
    except (ImportError, ValueError):
        return None
    return code


def log_frequencies(text: str, code: str) -> list[float]:
    """For each word of the text, the logarithm to base 10 of its share of all words. Punctuation has none."""
    # Serbian is asked for by its own code, by which `wordfreq` knows to read both of its alphabets.
    words = tokenize(text, code)
    listed = _LISTED_AS.get(code, code)
    return [math.log10(wordfreq.word_frequency(word, listed, minimum=_RAREST)) for word in words]


def of_item(item: Item, language: str, *, per_word: bool = False) -> Surprisals | None:
    """The bits of each region if every word were drawn by its frequency alone, or their mean for each word."""
    code = listed_code(language)
    if code is None:
        return None

    def bits(text: str) -> float:
        logs = log_frequencies(text, code)
        total = -math.fsum(logs) / math.log10(2)
        return total / len(logs) if per_word and logs else total

    return {
        name: {number: bits(words) for number, words in regions.items()} for name, regions in item.conditions.items()
    }
