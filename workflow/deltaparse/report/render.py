"""Writes a table as TSV, Markdown and LaTeX. Users' text stays text in all three."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deltaparse.stored import write_text

if TYPE_CHECKING:
    import pandas as pd


LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "±": r"\ensuremath{\pm}", "†": r"\ensuremath{\dagger}", "\n": " "}
    | {'"': r"\UseTextSymbol{T1}{\textquotedbl}", "`": r"\textasciigrave{}"}
    | {
        char: f"\\text{name}{{}}"
        for char, name in zip(
            "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
        )
    }
)
# In points: a column of an ACL paper, a generous width for a small character, and half the gap between two cells.
_COLUMN, _CHARACTER, _PADDING = 219, 4.6, 3
# TeX would set these pairs as one dash or one quotation mark.
_LIGATURE = re.compile(r"([-',])(?=\1)")


def number(value: Any, form: str = ".3f") -> str:
    import pandas as pd

    return "" if pd.isna(value) else format(value, form)


def latex(text: str) -> str:
    return _LIGATURE.sub(r"\g<0>{}", text.translate(LATEX))


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_|$&~]|<(?=\S*[A-Za-z/!?])|\](?=[(\[])", r"\\\g<0>", " ".join(text.split()))


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def write_tsv(path: Path, data: "pd.DataFrame") -> None:
    safe = data.copy()
    for column in data.select_dtypes(exclude="number"):
        safe[column] = data[column].map(_inert)
    write_text(path, safe.to_csv(sep="\t", index=False, float_format="%.6g", lineterminator="\n"))


@dataclass(frozen=True)
class Printed:
    """A table laid out for a two-column paper. Its notes are one short paragraph in the caption."""

    blocks: Sequence[Sequence[Sequence[str]]]
    """Tabulars, one under another. Each has rows, the first of them its header; an empty row is a rule."""
    note: str
    spans: Sequence[Sequence[str]] = ()
    """For each block, headings that each stand over two columns, from the second on."""

    def _tabular(self, rows: Sequence[Sequence[str]], spans: Sequence[str]) -> list[str]:
        header, *body = (" & ".join(map(latex, row)) + r" \\" if row else r"\midrule" for row in rows)
        lines = [rf"\begin{{tabular}}{{@{{}}l{'r' * (len(rows[0]) - 1)}@{{}}}}", r"\toprule"]
        if spans:
            over = "".join(rf" & \multicolumn{{2}}{{c}}{{{latex(heading)}}}" for heading in spans)
            underlines = "".join(rf"\cmidrule(lr){{{2 * n}-{2 * n + 1}}}" for n in range(1, len(spans) + 1))
            lines.append(rf"{over} \\ {underlines}")
        return [*lines, header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}\par\smallskip"]

    def to_latex(self, title: str, label: str) -> str:
        columns = [list(zip(*filter(None, rows), strict=True)) for rows in self.blocks]
        widest = max(sum(_CHARACTER * max(map(len, column)) + 2 * _PADDING for column in block) for block in columns)
        kind = "table" if widest <= _COLUMN else "table*"
        tabulars = (self._tabular(rows, spans) for rows, spans in zip_longest(self.blocks, self.spans, fillvalue=()))
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs}.",
                rf"\begin{{{kind}}}[tp]\centering\footnotesize\setlength{{\tabcolsep}}{{{_PADDING}pt}}",
                *chain.from_iterable(tabulars),
                rf"\caption{{{latex(f'{title}. {self.note}')}}}\label{{tab:{label}}}",
                f"\\end{{{kind}}}\n",
            ]
        )


@dataclass(frozen=True)
class Table:
    """`data` is tidy, for programs. `rows`, the first of them the header, is laid out for people."""

    title: str
    data: "pd.DataFrame"
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    printed: Printed | None = None

    def _frame(self, escape: Callable[[str], str]) -> "pd.DataFrame":
        import pandas as pd

        header, *body = ([escape(cell) for cell in row] for row in self.rows)
        return pd.DataFrame(body, columns=header, dtype=object)

    def to_markdown(self) -> str:
        table = self._frame(markdown).to_markdown(index=False, disable_numparse=True)
        notes = [f"- {markdown(note)}" for note in self.notes]
        return "\n".join([f"**{markdown(self.title)}**", "", table, "", *notes, ""])

    def to_latex(self, name: str = "table") -> str:
        """LaTeX numbers the table itself. One that has no printed layout is shrunk to the page if need be."""
        title, label = re.sub(r"^Table \d+\. ", "", self.title), re.sub(r"[^A-Za-z0-9-]", "-", name)
        if self.printed:
            return self.printed.to_latex(title, label)
        tabular = self._frame(latex).to_latex(index=False, column_format="l" * len(self.rows[0]))
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,graphicx}.",
                rf"\begin{{table*}}\centering\small\caption{{{latex(title)}}}\label{{tab:{label}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                tabular.strip() + "}",
                r"\par\smallskip\raggedright\footnotesize",
                *(rf"{latex(note)}\par" for note in self.notes),
                "\\end{table*}\n",
            ]
        )

    def save(self, stem: Path) -> None:
        write_tsv(stem.with_suffix(".tsv"), self.data)
        write_text(stem.with_suffix(".md"), self.to_markdown())
        write_text(stem.with_suffix(".tex"), self.to_latex(stem.stem))
