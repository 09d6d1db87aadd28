"""One sentence as SVG or TikZ: predicted arcs above the words, and gold arcs, if there are any, below.

The explorer's `drawing.js` is the same drawing, and a test holds the two to the same output.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from deltaparse.report.render import latex
from deltaparse.systems.trees import Tree
from deltaparse.treebank.sentence import DEPREL, Sentence, main_relation
from deltaparse.treebank.text import Edge

# By an arc's kind: its colour, and its dashes in SVG and in TikZ.
LOOKS = {
    "right": ("0072B2", "none", "solid"),
    "mislabelled": ("AA4499", "6 2 2 2", "dash dot"),
    "reversed": ("009E73", "2 2", "densely dotted"),
    "wrong": ("D55E00", "5 3", "dashed"),
    "gold": ("555555", "none", "solid"),
    "missed": ("555555", "5 3", "dashed"),
    "root": ("000000", "none", "solid"),
}
# In pixels: between two levels of arcs, from the baseline to an arc's foot, and of a label's character.
_STEP, _FOOT, _LABEL = 18, 14, 6
_WIDE_SCRIPTS = ("TAMIL", "MALAYALAM", "SINHALA", "KANNADA", "TELUGU", "MYANMAR")
# What a TikZ file says of itself. The first note on fonts whose pattern is found in the words is given, and the one
# on width if the picture is over so many pixels wide.
TIKZ_NOTES: dict[str, Any] = {
    "fonts": [
        (
            "[^ -\u017f\u2010-\u2026]|[ĦħĸĿŀŉŦŧſ‗‛‟‣․‥]",
            "% These words need XeLaTeX or LuaLaTeX, with fontspec and a font that has them.",
        ),
        ("[«»ÐðÞþĄąĐđĘęĮįŊŋŲų‚„]", r"% With pdfLaTeX, these words need \usepackage[T1]{fontenc}."),
    ],
    "wide": r"% This is wider than a page's text. Put it in \resizebox{\linewidth}{!}{...}, from graphicx.",
    "widest": 530,
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class _Arc:
    """From `start` to `end`, which has the arrow. The root's starts where it ends."""

    start: int
    end: int
    arrow: bool
    label: str
    kind: str
    level: int = 0
    gap: int | None = None
    """The word after which the label stands, if a higher arc comes down where it would otherwise be."""

    @property
    def span(self) -> Edge:
        return min(self.start, self.end), max(self.start, self.end)


def _width_of_letter(letter: str) -> int:
    is_east_asian = unicodedata.east_asian_width(letter) in "WF"
    if is_east_asian or unicodedata.name(letter, "").startswith(_WIDE_SCRIPTS):
        return 16
    return 10 if letter.isupper() else 8


def width_of(word: str) -> int:
    """An even number of pixels. It is a guess, since the font is the reader's; the explorer also measures."""
    letters = (char for char in word if not unicodedata.category(char).startswith(("Mn", "Cf")))
    return 16 + sum(map(_width_of_letter, letters))


def is_right_to_left(words: Sequence[str]) -> bool:
    kinds = [unicodedata.bidirectional(char) for word in words for char in word]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def _kind(sentence: Sentence, tree: Tree, word: int, head: int) -> str | None:
    """How a word's arc compares with the gold tree. It is found only if UUAS counts it as found.

    None is for an arc that the gold tree has too, though one of the two takes an end of it for punctuation.
    """
    gold = sentence.heads
    if gold is None:
        return "right"
    edge = min(word, head), max(word, head)
    is_found = edge in sentence.edges and edge in tree.edges
    if gold[word] != head:
        return "reversed" if is_found else "wrong"
    if head >= 0 and not is_found:
        return None
    if tree.relations and main_relation(tree.relations[word]) != sentence.relation(word):
        return "mislabelled"
    return "right"


def _predicted(sentence: Sentence, tree: Tree) -> Iterator[_Arc]:
    if not (tree.is_directed and tree.heads):
        for edge in sorted(tree.edges):
            is_right = sentence.heads is None or edge in sentence.edges
            yield _Arc(*edge, False, "", "right" if is_right else "wrong")
        return
    for word in sentence.text.scored:
        head = tree.heads[word]
        if head == word or not (kind := _kind(sentence, tree, word, head)):
            continue
        chance = percent(tree.probabilities[word]) if tree.probabilities else None
        relation = tree.relations[word] if tree.relations else ""
        label = [relation, "" if chance is None else f"{chance}%"]
        yield _Arc(word if head < 0 else head, word, True, " ".join(filter(None, label)), kind)


def percent(probability: float) -> int | None:
    return None if np.isnan(probability) else round(100 * probability)


def _gold(sentence: Sentence, tree: Tree) -> Iterator[_Arc]:
    for i, j in sorted(sentence.edges):
        head, dependent = (i, j) if (sentence.heads or ())[j] == i else (j, i)
        relation = sentence.word_rows[dependent][DEPREL]
        yield _Arc(head, dependent, True, relation, "gold" if (i, j) in tree.edges else "missed")
    if sentence.heads:
        root = sentence.heads.index(-1)
        yield _Arc(root, root, True, "root", "root")


def _stack(arcs: list[_Arc]) -> list[_Arc]:
    """Put each arc above the shorter ones that it overlaps, and the root's above all. Keep labels clear of arcs."""
    arcs = sorted(arcs, key=lambda arc: abs(arc.end - arc.start) or 10**6)
    for count, arc in enumerate(arcs):
        left, right = arc.span
        below = arcs[:count]
        if left != right:
            below = [other for other in below if other.span[0] < right and left < other.span[1]]
        arc.level = 1 + max((other.level for other in below), default=0)
    for arc in arcs:
        left, right = arc.span
        higher = (other for other in arcs if other.level > arc.level)
        if any(left < end < right for other in higher for end in other.span):
            arc.gap = (left + right - 1) // 2
    return arcs


def _centres(words: Sequence[str], arcs: Sequence[_Arc]) -> tuple[list[int], int]:
    """Each word's centre, with the words far enough apart for the labels, and the whole width."""
    widths = list(map(width_of, words))
    gaps = [(left + right) // 2 for left, right in pairwise(widths)]
    for arc in (arc for arc in arcs if arc.start != arc.end):
        left, right = arc.span if arc.gap is None else (arc.gap, arc.gap + 1)
        lacking = _LABEL * len(arc.label) + 16 - sum(gaps[left:right])
        gaps[(left + right - 1) // 2] += max(lacking, 0)
    centres = list(accumulate(gaps, initial=max(widths[0] // 2, 30)))
    width = centres[-1] + max(widths[-1] // 2, 30)
    return [width - x for x in centres] if is_right_to_left(words) else centres, width


Point = tuple[int, int]


def _course(arc: _Arc, centres: Sequence[int], side: int) -> tuple[list[Point], Point]:
    """The arc's corners and its label's place. `side` is -1 above the words, and y grows downward."""
    start, end = centres[arc.start], centres[arc.end]
    foot = side * _FOOT
    top = side * (_FOOT + _STEP * arc.level)
    label_y = top + (10 if side > 0 else -3)
    if start == end:
        return [(end, top), (end, foot)], (end, label_y)
    inward = 1 if start < end else -1
    start += 5 * inward
    if not arc.arrow:
        end -= 5 * inward
    middle = start + end if arc.gap is None else centres[arc.gap] + centres[arc.gap + 1]
    return [(start, foot), (start, top), (end, top), (end, foot)], (middle // 2, label_y)


def _layout(
    sentence: Sentence, predicted: Tree | Collection[Edge]
) -> tuple[list[int], int, list[tuple[_Arc, list[Point], Point]]]:
    tree = predicted if isinstance(predicted, Tree) else Tree(list(predicted), np.zeros((0, 0)))
    above, below = _stack(list(_predicted(sentence, tree))), _stack(list(_gold(sentence, tree)))
    centres, width = _centres(sentence.forms, [*above, *below])
    sides = ((-1, above), (1, below))
    courses = [(arc, *_course(arc, centres, side)) for side, arcs in sides for arc in arcs]
    return centres, width, courses


def to_svg(sentence: Sentence, predicted: Tree | Collection[Edge]) -> str:
    centres, width, arcs = _layout(sentence, predicted)
    heights = [0, *(y for _, corners, _ in arcs for _, y in corners)]
    top, height = min(heights) - 16, max(heights) - min(heights) + 32

    def text(x: int, y: int, content: str, look: str) -> str:
        escaped = escape(_NOT_XML.sub("", content), quote=False)
        return f'<text x="{x}" y="{y}" {look}>{escaped}</text>'

    look = 'class="word" font-size="15"'
    if is_right_to_left(sentence.forms):
        # The direction mirrors a bracket that stands alone.
        look += ' direction="rtl"'
    parts = [text(x, 5, word, look) for x, word in zip(centres, sentence.forms, strict=True)]
    for arc, corners, place in arcs:
        (colour, dashes, _), (x, y) = LOOKS[arc.kind], corners[-1]
        path = "L".join(f"{x} {y}" for x, y in corners)
        parts.append(
            f'<path class="{arc.kind}" d="M{path}" fill="none" stroke="#{colour}" stroke-dasharray="{dashes}"/>'
        )
        if arc.arrow:
            base = y + (7 if y > 0 else -7)
            points = f"{x},{y} {x - 3},{base} {x + 3},{base}"
            parts.append(f'<polygon points="{points}" fill="#{colour}"/>')
        if arc.label:
            parts.append(text(*place, arc.label, f'class="label" font-size="10" fill="#{colour}"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 {top} {width} {height}" '
        'font-family="sans-serif" text-anchor="middle" stroke-width="1.3" stroke-linejoin="round" '
        f'style="background:white">{"".join(parts)}</svg>\n'
    )


def to_tikz(sentence: Sentence, predicted: Tree | Collection[Edge]) -> str:
    """A picture that needs only the tikz package."""
    centres, width, arcs = _layout(sentence, predicted)
    letters = "".join(sentence.forms)
    on_fonts = [note for pattern, note in TIKZ_NOTES["fonts"] if re.search(pattern, letters)]
    lines = on_fonts[:1]
    if width > TIKZ_NOTES["widest"]:
        lines.append(TIKZ_NOTES["wide"])
    lines.append(r"\begin{tikzpicture}[x=0.65pt, y=-0.65pt, >=latex, anchor=base, inner sep=0pt]")
    for kind, (colour, *_) in LOOKS.items():
        lines.append(rf"\definecolor{{arc{kind}}}{{HTML}}{{{colour}}}")
    for centre, word in zip(centres, sentence.forms, strict=True):
        lines.append(rf"\node at ({centre}, 5) {{{latex(word)}}};")
    for arc, corners, place in arcs:
        path = " -- ".join(f"({x}, {y})" for x, y in corners)
        tip = ", ->" if arc.arrow else ""
        _, _, stroke = LOOKS[arc.kind]
        lines.append(rf"\draw[arc{arc.kind}, {stroke}, rounded corners=2pt{tip}] {path};")
        if arc.label:
            x, y = place
            lines.append(rf"\node[arc{arc.kind}, font=\tiny] at ({x}, {y}) {{{latex(arc.label)}}};")
    return "\n".join([*lines, "\\end{tikzpicture}\n"])
