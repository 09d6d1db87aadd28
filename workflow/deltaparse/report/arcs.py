"""One sentence as SVG or TikZ: predicted arcs above the words, and gold arcs, if there are any, below."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from html import escape
from itertools import accumulate

from deltaparse.report.render import latex
from deltaparse.treebank.sentence import Edge, Sentence

RIGHT, WRONG, GOLD = "0072B2", "D55E00", "555555"
_STEP = 20
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _layout(sentence: Sentence) -> tuple[list[float], float]:
    """Each word's centre, and the whole width, in pixels."""
    widths = [20 + sum(16 if unicodedata.east_asian_width(c) in "WF" else 9 for c in word) for word in sentence.forms]
    return [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)], sum(widths)


def _arcs(sentence: Sentence, predicted: Collection[Edge]) -> Iterator[tuple[int, int, int, str, str]]:
    """Ends, height (negative for gold), colour and label. An arc clears all that it covers."""
    for sign, edges in ((1, predicted), (-1, sentence.edges)):
        heights: dict[Edge, int] = {}
        for i, j in sorted(edges, key=lambda edge: edge[1] - edge[0]):
            heights[i, j] = 1 + max((height for (a, b), height in heights.items() if i <= a and b <= j), default=0)
            wrong = sentence.heads is not None and (i, j) not in sentence.edges
            yield (
                i,
                j,
                sign * heights[i, j],
                GOLD if sign < 0 else WRONG if wrong else RIGHT,
                sentence.edges[i, j] if sign < 0 else "",
            )


def to_svg(sentence: Sentence, predicted: Collection[Edge]) -> str:
    (centres, width), arcs = _layout(sentence), list(_arcs(sentence, predicted))
    heights = [0, *(arc[2] for arc in arcs)]
    top, size = -_STEP * max(heights) - 18, _STEP * (max(heights) - min(heights)) + 46

    def text(x: float, y: float, content: str, points: int) -> str:
        return f'<text x="{x}" y="{y}" font-size="{points}">{escape(_NOT_XML.sub("", content))}</text>'

    parts = [text(x, 5, word, 15) for x, word in zip(centres, sentence.forms, strict=True)]
    for i, j, height, colour, label in arcs:
        foot = -12 if height > 0 else 12
        peak, left, right = foot - height * _STEP * 4 // 3, centres[i] + 2, centres[j] - 2
        dashes = ' stroke-dasharray="4 3"' * (colour == WRONG)
        path = f"M{left} {foot}C{left} {peak} {right} {peak} {right} {foot}"
        parts.append(f'<path d="{path}" fill="none" stroke="#{colour}" stroke-width="1.5"{dashes}/>')
        if label:
            parts.append(text((left + right) / 2, foot - height * _STEP + 10, label, 9))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{size}" viewBox="0 {top} {width} {size}" '
        f'font-family="sans-serif" text-anchor="middle" style="background:white">{"".join(parts)}</svg>\n'
    )


def to_tikz(sentence: Sentence, predicted: Collection[Edge]) -> str:
    """A picture that needs only the tikz package."""
    names = {RIGHT: "arcright", WRONG: "arcwrong", GOLD: "arcgold"}
    lines = [r"\begin{tikzpicture}[x=0.7pt, y=0.7pt, word/.style={text height=1.6ex, text depth=0.4ex}]"]
    lines += [rf"\definecolor{{{name}}}{{HTML}}{{{colour}}}" for colour, name in names.items()]
    for index, (x, word) in enumerate(zip(_layout(sentence)[0], sentence.forms, strict=True)):
        lines.append(rf"\node[word] (w{index}) at ({x}, 0) {{{latex(word)}}};")
    for i, j, height, colour, label in _arcs(sentence, predicted):
        side, rise = "north" if height > 0 else "south", f"+(0, {height * _STEP * 4 // 3})"
        look = names[colour] + ", dashed" * (colour == WRONG)
        note = rf" node[below, font=\tiny, inner sep=1pt] {{{latex(label)}}}" * bool(label)
        lines.append(rf"\draw[{look}] (w{i}.{side}) .. controls {rise} and {rise} ..{note} (w{j}.{side});")
    return "\n".join([*lines, "\\end{tikzpicture}\n"])
