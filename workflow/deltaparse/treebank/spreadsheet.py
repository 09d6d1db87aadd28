"""The rows of a table, as people and spreadsheets save it."""

import csv
from collections.abc import Collection, Iterator

from deltaparse.errors import InputError
from deltaparse.treebank.lines import Lines

# Each row with its origin, and its cells by their columns' names in lower case.
Rows = Iterator[tuple[str, dict[str, str]]]


def _records(lines: Lines, names: list[str], delimiter: str, file: str, header: int) -> Rows:
    """`header` is the number of the line that was read last."""
    rows = csv.reader((text for _, text in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    origin = f"{file}, line {header + 1}"
    try:
        for cells in rows:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(f"{origin}: more cells than columns; put a cell with a {delimiter!r} in quotes")
            if any(cell.strip() for cell in cells):
                yield origin, {name: cell.strip() for name, cell in zip(names, cells, strict=False)}
            origin = f"{file}, line {header + rows.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{origin}: a cell that opens with a quotation mark must end with one ({error})") from None


def spreadsheet(lines: Lines, file: str, keys: Collection[str], columns: Collection[str]) -> Rows:
    """The header is the first line that has one of `keys`, and shows whether tabs, commas or semicolons part cells."""
    for start, line in lines:
        for delimiter in "\t,;":
            names = [cell.strip().lower() for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])]
            if not any(key in names for key in keys):
                continue
            if twice := [name for name in columns if names.count(name) > 1]:
                raise InputError(f"{file}, line {start}: there are two columns called {twice[0]}")
            yield from _records(lines, names, delimiter, file, start)
            return
    wanted = " or ".join(f"`{key}`" for key in keys)
    raise InputError(f"{file}: no header names a column {wanted}; the columns are {', '.join(columns)}")
