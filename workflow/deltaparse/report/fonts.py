"""Finds installed fonts for characters that matplotlib's own lacks, or names the font to install."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from deltaparse.progress import log

_CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")


def _installed() -> Iterator[tuple[str, FT2Font]]:
    """Asks the system, since matplotlib's list is from when it first ran. Plain sans-serif faces come first."""
    for path in sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path)
    ):
        with suppress(OSError, RuntimeError):
            if (font := FT2Font(path)).scalable and "Emoji" not in font.family_name:
                yield path, font


def font_to_install(character: str) -> str:
    script = unicodedata.name(character, "Symbols").split()[0].partition("-")[0]
    return "Noto Sans CJK (fonts-noto-cjk)" if script in _CJK else f"Noto Sans {script.title()} (fonts-noto-core)"


def cover(figure: Figure, name: str) -> None:
    """Give the figure's text the fonts that it needs."""
    texts = figure.findobj(Text)
    default = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    characters = {char for text in texts for char in text.get_text() if char.isprintable()}
    missing, families = {char for char in characters if not default.get_char_index(ord(char))}, [default.family_name]
    for path, font in _installed() if missing else ():
        if found := {char for char in missing if font.get_char_index(ord(char))}:
            font_manager.fontManager.addfont(path)
            families.append(font.family_name)
            missing -= found
    for text in texts if len(families) > 1 else ():
        text.set_fontfamily(families)
    if missing:
        fonts = " and ".join(sorted(set(map(font_to_install, missing))))
        log.warning(
            "%s: no font here has %s, so boxes stand for them; install %s", name, "".join(sorted(missing)[:10]), fonts
        )
