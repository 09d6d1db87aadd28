"""Which language a text is in, by Google's Compact Language Detector 2."""

import re
import unicodedata

import pycld2

_CHARACTERS_READ = 20_000
# The detector's codes for these two have been withdrawn.
_TODAYS_CODES = {"iw": "he", "jw": "jv"}


def _code(detected: str) -> str | None:
    """Without a script or region. None for an unknown language, or for a script with no language."""
    code = detected.partition("-")[0]
    return None if code in ("un", "xx", "xxx") else _TODAYS_CODES.get(code, code)


def identify(text: str) -> str | None:
    """The language's ISO 639 code, or None if the text does not show it reliably.

    >>> identify("Der Zug kam am Abend."), identify("Hm.")
    ('de', None)
    """
    # The detector knows accented letters only as single characters, and refuses control characters.
    composed = unicodedata.normalize("NFC", text[:_CHARACTERS_READ])
    printable = "".join(char if char.isprintable() else " " for char in composed)
    is_reliable, _, guesses = pycld2.detect(printable, isPlainText=True)
    return _code(guesses[0][1]) if is_reliable else None


def shortest_code(code: str) -> str:
    """As libraries know a language: `de` for `deu`, `ger` or `de-AT`."""
    language = re.split("[-_]", code.lower())[0]
    if len(language) == 2:
        return language
    import langcodes

    return langcodes.standardize_tag(language).partition("-")[0] if langcodes.tag_is_valid(language) else language


def name_of(code: str) -> str:
    """The language's English name, or else the code itself."""
    names = (name for name, known in pycld2.LANGUAGES if _code(known) == shortest_code(code))
    return next((name.replace("_", " ").title() for name in names), code)
