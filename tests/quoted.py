"""Finds the figures that a page of the docs prints."""

import re

from helpers import REPOSITORY

# Code, addresses, and numbers that name something.
NOT_FIGURES = re.compile(
    r"""`[^`]*` | \]\([^)]*\) | <img[^>]*> | ^\d\.\s | "-10" | 95%\sintervals
    | \b(Table|Fig|section|release)\s\d+(\.\d+)? | \b(19|20)\d\d\b""",
    re.VERBOSE,
)
FIGURE = re.compile(r"(?<![\w.,+-])[+-]?\d+(?:,\d{3})*(?:\.\d+)?%?(?!\w)")


def passages(page):
    """Each paragraph, item of a list and row of a table, on one line."""
    prose = re.sub(r"```.*?```", "", (REPOSITORY / page).read_text(encoding="utf-8"), flags=re.DOTALL)
    return [" ".join(passage.split()) for passage in re.split(r"\n(?=\n|\||- |\d\. )", prose)]


def figures(passage):
    return FIGURE.findall(NOT_FIGURES.sub(lambda found: " " * len(found[0]), passage))


def passage_with(page, words):
    (passage,) = (passage for passage in passages(page) if words in passage)
    return passage


def printed_like(figure, value):
    """The value in the figure's own form: its sign, its decimal places and its per cent sign."""
    sign = "+" if figure[0] in "+-" else ""
    places = len(figure.removesuffix("%").partition(".")[2])
    return f"{value:{sign},.{places}{'%' if figure.endswith('%') else 'f'}}"
