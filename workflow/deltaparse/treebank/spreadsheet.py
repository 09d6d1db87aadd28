"""The rows of a table, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from deltaparse.errors import InputError, short
from deltaparse.treebank.lines import Lines

# Each row with its origin, and its cells by their columns' names in lower case.
Rows = Iterator[tuple[str, dict[str, str]]]
# Text that a spreadsheet would run as a formula, also if it has been guarded against that already.
_LIKE_A_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'"[^"]*"')
_DELIMITERS = "\t,;"
_LONGEST_HEADER = 10_000


def guarded(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for a formula."""
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _LIKE_A_FORMULA.match(cell) else cell


class NoHeaderError(InputError):
    """No line of a table names the column that is needed."""


class _QuotingError(InputError):
    """A cell opens with a quotation mark, and does not end with one."""


@dataclass(frozen=True)
class _Table:
    file: str
    header: str
    header_number: int
    delimiter: str
    names: Sequence[str]
    """Of its columns, in lower case."""
    keys: Collection[str]

    def _refuse_a_comma_of_the_text(self, line: str, cells: Sequence[str], origin: str) -> None:
        """Where no space follows the header's commas, a comma between two words with a space after it is suspect."""
        if self.delimiter != "," or ", " in self.header:
            return
        bare = _QUOTED.sub("", line)
        has_a_tight_comma = bool(re.search(r",[^\s,]", bare))
        for name, cell in zip(self.names, cells[:-1], strict=False):
            reads_like_text = cell[-1:].isalpha() and f"{cell}, " in bare
            if reads_like_text and (has_a_tight_comma or name in self.keys):
                raise InputError(
                    f"{origin}: the comma after {short(cell)} seems to belong to the text. If it does, put that cell "
                    "in quotation marks; if it parts two cells, take out the space after it"
                )

    def rows(self, lines: Sequence[str], *, has_quoting: bool) -> Rows:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE
        records = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True, quoting=quoting)
        done = 0
        while True:
            origin = f"{self.file}, line {self.header_number + done + 1}"
            try:
                cells = next(records, None)
            except csv.Error as error:
                limit = csv.field_size_limit()
                if "limit" in str(error) and len(lines[done]) > limit:
                    raise InputError(f"{origin}: a cell has over {limit:,} characters") from None
                raise _QuotingError(f"{origin}: a cell that opens with a quotation mark must end with one") from None
            if cells is None:
                return
            if any(cell.strip() for cell in cells[len(self.names) :]):
                raise InputError(f"{origin}: more cells than columns; put a cell with a {self.delimiter!r} in quotes")
            self._refuse_a_comma_of_the_text("".join(lines[done : records.line_num]), cells, origin)
            if any(cell.strip() for cell in cells):
                named = zip(self.names, cells, strict=False)
                yield origin, {name: unguarded(cell.strip()) for name, cell in named}
            done = records.line_num


def _rows(table: _Table, lines: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    try:
        return list(table.rows(lines, has_quoting=True))
    except _QuotingError:
        if table.delimiter != "\t":
            raise
    # No spreadsheet wrote this. Between tabs, people type their quotation marks as they are.
    return list(table.rows(lines, has_quoting=False))


def _cells(line: str, delimiter: str) -> list[str]:
    records = csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter)
    return [cell.strip() for cell in next(records, [])]


def _header(lines: Lines, file: str, keys: Collection[str]) -> tuple[int, str, str]:
    """The first line that has one of `keys`: its number, its text, and whether tabs, commas or semicolons part it."""
    first = ""
    for number, line in lines:
        first = first or line.strip()
        for delimiter in _DELIMITERS:
            if any(name.lower() in keys for name in _cells(line, delimiter)):
                return number, line, delimiter
    found = max((_cells(first, delimiter) for delimiter in _DELIMITERS), key=len)
    raise NoHeaderError(
        f"{file}: no header names a column `{next(iter(keys))}`; its first line has: {', '.join(found)[:200]}"
    )


def header_of(lines: Lines, file: str, keys: Collection[str]) -> list[str]:
    """The names of a table's columns, as they are written."""
    _, line, delimiter = _header(lines, file, keys)
    return _cells(line, delimiter)


def spreadsheet(lines: Lines, file: str, keys: Collection[str], columns: Collection[str]) -> Rows:
    """The rows under the first line that has one of `keys`. None of `columns` may be there twice."""
    number, line, delimiter = _header(lines, file, keys)
    names = [name.lower() for name in _cells(line, delimiter)]
    if twice := [name for name in columns if names.count(name) > 1]:
        raise InputError(f"{file}, line {number}: there are two columns called {twice[0]}")
    table = _Table(file, line, number, delimiter, names, keys)
    yield from _rows(table, [text for _, text in lines])
