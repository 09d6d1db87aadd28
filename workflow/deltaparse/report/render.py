"""Writes a table as TSV, Markdown and LaTeX. Users' text stays text in all three."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from deltaparse.files import write_text

if TYPE_CHECKING:
    import pandas as pd

_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "±": r"\ensuremath{\pm}", "\n": " "}
    | {'"': r"\UseTextSymbol{T1}{\textquotedbl}", "`": r"\textasciigrave{}"}
    | {
        char: f"\\text{name}{{}}"
        for char, name in zip(
            "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
        )
    }
)
# TeX would set these pairs as one dash or one quotation mark.
_LIGATURE = re.compile(r"([-',])(?=\1)")


def latex(text: str) -> str:
    return _LIGATURE.sub(r"\g<0>{}", text.translate(_LATEX))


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
class Table:
    """`data` is tidy, for programs. `rows`, the first of them the header, is laid out for people."""

    title: str
    data: "pd.DataFrame"
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def _frame(self, escape: Callable[[str], str]) -> "pd.DataFrame":
        import pandas as pd

        header, *body = ([escape(cell) for cell in row] for row in self.rows)
        return pd.DataFrame(body, columns=header, dtype=object)

    def to_markdown(self) -> str:
        table = self._frame(markdown).to_markdown(index=False, disable_numparse=True)
        notes = [f"- {markdown(note)}" for note in self.notes]
        return "\n".join([f"**{markdown(self.title)}**", "", table, "", *notes, ""])

    def to_latex(self) -> str:
        tabular = self._frame(latex).to_latex(index=False, column_format="l" * len(self.rows[0]))
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,graphicx}.",
                rf"\begin{{table}}\centering\small\caption{{{latex(self.title)}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                tabular.strip() + "}",
                r"\par\smallskip\raggedright\footnotesize",
                *(rf"{latex(note)}\par" for note in self.notes),
                "\\end{table}\n",
            ]
        )

    def save(self, stem: Path) -> None:
        write_tsv(stem.with_suffix(".tsv"), self.data)
        write_text(stem.with_suffix(".md"), self.to_markdown())
        write_text(stem.with_suffix(".tex"), self.to_latex())
