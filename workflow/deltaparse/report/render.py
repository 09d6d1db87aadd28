"""Writes a table as TSV, Markdown, LaTeX and Typst. Users' text stays text in all four."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deltaparse.stored import write_text
from deltaparse.treebank.spreadsheet import guarded, unguarded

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
# In points: a column and a page of an ACL paper, a generous width for a small character, and a cell's padding.
_COLUMN, _PAGE, _CHARACTER, _PADDING = 219, 455, 4.6, 3
# The characters across a page of our documents, and between two of its columns.
_LINE, _GAP = 130, 3
# A word, a bound, or a figure with its interval. document.typ keeps the last on one line.
_UNBROKEN = re.compile(r"(?:<=? )?\S+(?: \[\S+ \S+| ±\S+)?")
# A column with a longer cell than this is prose, and its lines are wrapped.
_LONGEST_CELL = 28
_FIGURE = re.compile(r"[<=+ -]*\.?\d")
Rows = Sequence[Sequence[str]]
# TeX would set these pairs as one dash or one quotation mark.
_LIGATURE = re.compile(r"([-',])(?=\1)")


def number(value: Any, form: str = ".3f") -> str:
    import pandas as pd

    return "" if pd.isna(value) else format(value, form)


def latex(text: str) -> str:
    return _LIGATURE.sub(r"\g<0>{}", text.translate(LATEX))


def markdown(text: str) -> str:
    one_line = " ".join(text.split())
    return re.sub(r"[\\`*_|$&~]|<(?=\S*[A-Za-z/!?])|\](?=[(\[])", r"\\\g<0>", one_line)


def typst(text: str) -> str:
    """A string literal, which Typst never reads as markup."""
    visible = "".join(char for char in " ".join(text.split()) if char >= " ")
    return json.dumps(visible, ensure_ascii=False)


def as_tsv(data: "pd.DataFrame", separator: str = "\t", *, header: bool = True) -> str:
    safe = data.copy()
    for column in data.select_dtypes(exclude="number"):
        safe[column] = data[column].map(lambda cell: guarded(cell) if isinstance(cell, str) else cell)
    return safe.to_csv(sep=separator, index=False, header=header, float_format="%.6g", lineterminator="\n")


def write_tsv(path: Path, data: "pd.DataFrame") -> None:
    write_text(path, as_tsv(data))


def read_tsv(path: Path, types: dict[str, Any]) -> "pd.DataFrame":
    """What `write_tsv` wrote, with its text as it was. Only an empty cell is missing. `types` is by column."""
    import pandas as pd

    data = pd.read_csv(path, sep="\t", dtype=types, keep_default_na=False, na_values=[""])
    for column in data.select_dtypes(exclude=["number", "bool"]):
        data[column] = data[column].map(lambda cell: unguarded(cell) if isinstance(cell, str) else cell)
    return data


@dataclass(frozen=True)
class _Grid:
    """A header and the rows under it."""

    rows: Rows

    def is_heading(self, row: Sequence[str]) -> bool:
        return len(row) == 1 < len(self.rows[0])

    @property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*(row for row in self.rows if not self.is_heading(row)), strict=True))

    @property
    def width(self) -> float:
        """In points, with prose wrapped."""
        lengths = (min(max(map(len, column)), _LONGEST_CELL) for column in self.columns)
        return sum(_CHARACTER * length + 2 * _PADDING for length in lengths)

    def kinds(self, prose: str, words: str, figures: str) -> list[str]:
        """One of these for each column."""
        found = []
        for _, *cells in self.columns:
            if any(len(cell) > _LONGEST_CELL for cell in cells):
                found.append(prose)
            else:
                found.append(figures if any(map(_FIGURE.match, cells)) else words)
        return found

    def _room(self) -> list[int]:
        """The characters that each column gets: as far towards its longest cell as the page lets all columns go."""
        import numpy as np

        needs = []
        for header, *cells in self.columns:
            unbroken = max(map(len, _UNBROKEN.findall("\n".join([header, *cells]))), default=0)
            lengths = [min(len(cell), 2 * _LONGEST_CELL) for cell in cells if cell] or [0]
            least = unbroken
            usual = max(unbroken, sum(lengths) // len(lengths))
            longest = max(unbroken, *lengths)
            needs.append(np.array([least, usual, longest]) + _GAP)
        totals = np.sum(needs, axis=0)
        return [round(float(np.interp(_LINE, totals, need))) for need in needs]

    def to_markdown(self) -> str:
        from tabulate import tabulate

        header, *body = ([markdown(cell) for cell in row] for row in self.rows)
        body = [[f"*{row[0]}*"] if self.is_heading(row) else row for row in body]
        return str(tabulate(body, header, "pipe", disable_numparse=True))

    def to_latex(self) -> str:
        wrapped = f"p{{{_LONGEST_CELL * _CHARACTER:.0f}pt}}"
        columns = "".join(self.kinds(wrapped, "l", "r"))
        lines = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule"]
        for place, row in enumerate(self.rows):
            if place == 1 or self.is_heading(row):
                lines.append(r"\midrule")
            if self.is_heading(row):
                heading = rf"\emph{{{latex(row[0])}}}"
                lines.append(rf"\multicolumn{{{len(self.rows[0])}}}{{@{{}}l}}{{{heading}}} \\")
            else:
                lines.append(" & ".join(map(latex, row)) + r" \\")
        tabular = "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
        if self.width > _PAGE:
            at_most_a_line = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
            tabular = rf"\resizebox{{{at_most_a_line}}}{{!}}{{{tabular}}}"
        return tabular + r"\par\smallskip"

    def to_typst(self) -> str:
        header, *body = self.rows
        widths = [f"{room}fr" if self.width > 0.8 * _PAGE else "auto" for room in self._room()]
        alignments = self.kinds("left", "left", "right")
        lines = [f"columns: ({', '.join(widths)},)", f"align: ({', '.join(alignments)},)"]
        lines += ["stroke: none", "table.hline()", f"table.header({', '.join(map(typst, header))})"]
        for place, row in enumerate(body):
            if place == 0 or self.is_heading(row):
                lines.append("table.hline(stroke: 0.3pt)")
            if self.is_heading(row):
                cell = f"table.cell(colspan: {len(header)}, align: left, emph({typst(row[0])}))"
                # As a header, it stays on the page of the row below it.
                heads_rows = place + 1 < len(body) and not self.is_heading(body[place + 1])
                if heads_rows:
                    cell = f"table.header(level: 2, repeat: false, {cell})"
                lines.append(cell)
            else:
                lines.append(", ".join(map(typst, row)))
        return "\n".join(["#table(", *(f"  {line}," for line in [*lines, "table.hline()"]), ")"])


def _without_empty_columns(rows: Rows) -> Rows:
    """Such as that of published figures, on data for which there are none."""
    header, *body = rows
    full_rows = [row for row in body if len(row) == len(header)]
    is_kept = [any(column) for column in zip(*full_rows, strict=True)]
    if sum(is_kept) < 2:
        return rows
    return [list(compress(row, is_kept)) if len(row) == len(header) else row for row in rows]


@dataclass(frozen=True)
class Table:
    """`data` is tidy, for programs, and `rows` is laid out for people.

    The first row is the header. A row of one cell heads a group, and an empty row starts another grid, with a header of
    its own. An empty column is left out. The `caption` follows the title, and the `notes` stand under the table.
    """

    title: str
    data: "pd.DataFrame"
    rows: Rows
    notes: Sequence[str] = ()
    caption: str = ""

    @property
    def _grids(self) -> list[_Grid]:
        groups = [list(rows) for has_cells, rows in groupby(self.rows, bool) if has_cells]
        return [_Grid(_without_empty_columns(rows)) for rows in groups]

    def to_markdown(self) -> str:
        title = f"**{markdown(self.title)}.** {markdown(self.caption)}".strip()
        notes = "\n".join(f"- {markdown(note)}" for note in self.notes)
        grids = [grid.to_markdown() for grid in self._grids]
        return "\n\n".join([title, *grids, notes]).strip() + "\n"

    def to_latex(self, name: str = "table") -> str:
        """LaTeX numbers the table itself. One that is too wide for the page is shrunk."""
        title, label = re.sub(r"^Table \d+\. ", "", self.title), re.sub(r"[^A-Za-z0-9-]", "-", name)
        width = max(grid.width for grid in self._grids)
        kind = "table" if width <= _COLUMN else "table*"
        lines = [
            rf"% Needs \usepackage{{booktabs{',graphicx' if width > _PAGE else ''}}}.",
            rf"\begin{{{kind}}}[tp]\centering\footnotesize\setlength{{\tabcolsep}}{{{_PADDING}pt}}",
            *(grid.to_latex() for grid in self._grids),
            rf"\caption{{{latex(f'{title}. {self.caption}'.strip())}}}\label{{tab:{label}}}",
            *(rf"{{\raggedright {latex(note)}\par}}" for note in self.notes),
        ]
        return "\n".join([*lines, f"\\end{{{kind}}}\n"])

    def to_typst(self) -> str:
        title = f"#block(sticky: true)[#strong({typst(self.title + '.')}) #{typst(self.caption)}]"
        blocks = [title, *(grid.to_typst() for grid in self._grids)]
        if self.notes:
            notes = typst(" ".join(self.notes))
            blocks.append(f"#block(sticky: true, text(size: 0.8em, {notes}))")
        return "\n\n".join(blocks) + "\n"

    def save(self, stem: Path) -> None:
        write_tsv(stem.with_suffix(".tsv"), self.data)
        write_text(stem.with_suffix(".md"), self.to_markdown())
        write_text(stem.with_suffix(".tex"), self.to_latex(stem.stem))
        write_text(stem.with_suffix(".typ"), self.to_typst())
