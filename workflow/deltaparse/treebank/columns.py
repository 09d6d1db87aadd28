"""Lines of CoNLL-U, CoNLL-U Plus, CoNLL-X and Malt-TAB, as the ten columns of CoNLL-U."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from conllu.parser import DEFAULT_FIELDS

from deltaparse.config.base import UPOS as UNIVERSAL_TAGS
from deltaparse.errors import InputError
from deltaparse.progress import log
from deltaparse.treebank.sentence import Row

_STANDARD = tuple(name.upper() for name in DEFAULT_FIELDS)
_MALT = ("FORM", "XPOS", "HEAD", "DEPREL")
HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
_BRACKETS = re.compile(r"\s*(\(\s*\([A-Z]|\((ROOT|TOP|S)\s*(\(|$)|\*x\*)")
_TABBED_TOKEN = re.compile(r"\s*\d+([-.]\d+)?\t[^\t]*\t|([^\t]*\t){5}")
_SPACED_TOKEN = re.compile(r"\s*\d+([-.]\d+)?(\s+\S+){5}\s+(\d+|_)(\s+\S+){3}\s*$")
_WITHOUT_SPACES = re.compile(r"\S+(\t\S+)+\s*$")
_CONVERT = "convert them with the Stanford converter's -basic -keepPunct -conllx (docs/configuration.md)"


def are_columns(lines: Sequence[str]) -> bool:
    """Whether the start of a file is some treebank format, and not plain text."""

    def marks_a_treebank(line: str) -> bool:
        spaced = _SPACED_TOKEN.match(line) and "_" in line.split()
        return bool(spaced or _TABBED_TOKEN.match(line) or _BRACKETS.match(line) or HEADER.match(line))

    content = [line for line in lines if line.strip() and not line.startswith("#")]
    return any(map(marks_a_treebank, lines)) or 2 * sum(bool(_WITHOUT_SPACES.match(line)) for line in content) > len(
        content
    )


def _cells(line: str) -> list[str]:
    """Only ordinary spaces are padding: a form may begin or end with any other kind."""
    return [cell.strip(" ") for cell in line.rstrip("\n").split("\t")]


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...] = _STANDARD

    @classmethod
    def declared(cls, header: str, where: str) -> "Layout":
        """From what follows `global.columns =`."""
        names = tuple(name.upper() if name.upper() in _STANDARD else name for name in header.split())
        if "FORM" not in names or len(set(names)) < len(names):
            raise InputError(f"{where}: global.columns must name FORM, and no column twice")
        if extra := [name for name in names if name not in _STANDARD]:
            log.warning("%s: the columns %s are kept as keys of MISC", where, ", ".join(extra))
        return cls(names)

    @classmethod
    def guessed(cls, line: str) -> "Layout":
        """From a file's first word. Malt-TAB has a form, a tag, and perhaps a head and a relation."""
        cells = _cells(line.rstrip("\t\n "))
        has_head = len(cells) in (3, 4) and cells[2].isdigit()
        has_only_a_tag = len(cells) == 2 and cells[0] != "1"
        return cls(_MALT[: len(cells)]) if has_head or has_only_a_tag else cls()

    def is_comment(self, line: str) -> bool:
        """Where the form comes first, it may start with a hash."""
        is_word = self.names[0] != "ID" and line.count("\t") >= len(self.names) - 1 and not line.startswith("# ")
        return line.startswith("#") and not is_word

    def row(self, line: str, where: str, number: int) -> Row:
        """`number` is the word's id if the layout has none."""
        cells = _cells(line)
        if not any(cells[len(self.names) :]):
            del cells[len(self.names) :]
        if len(cells) != len(self.names):
            raise InputError(f"{where}: {self._fault(line, len(cells))}")
        named = dict(zip(self.names, cells, strict=True))
        for name in ("FORM", "HEAD"):
            if named.get(name) == "":
                raise InputError(f"{where}: the {name.lower()} (column {self.names.index(name) + 1}) is empty")
        if named.get("DEPREL") == "erased":
            raise InputError(f"{where}: these are collapsed dependencies, which erase words; {_CONVERT}")
        if self.names == _STANDARD:
            return tuple(cell or "_" for cell in cells)
        if "UPOS" not in named and named.get("XPOS") in UNIVERSAL_TAGS:
            named["UPOS"] = named.pop("XPOS")
        given = {name: cell for name, cell in named.items() if cell not in ("", "_")}
        extra = [name + "=" + cell.replace("|", r"\p") for name, cell in given.items() if name not in _STANDARD]
        given["MISC"] = "|".join(filter(None, [given.get("MISC"), *extra])) or "_"
        return tuple(given.get(name, str(number) if name == "ID" else "_") for name in _STANDARD)

    def _fault(self, line: str, found: int) -> str:
        if _BRACKETS.match(line):
            return f"these are bracketed trees, not dependencies; {_CONVERT}"
        if re.match(r"[\w:]+\(.{1,200}-\d+'*, .{1,200}-\d+'*\)", line):
            return f"these are typed dependencies, not columns; {_CONVERT}"
        if len(line.split()) >= len(self.names) > found:
            return "columns are separated by spaces; they must be separated by tabs"
        advice = "; name other columns in a first line such as `# global.columns = FORM UPOS`, or see --format text"
        return f"expected {len(self.names)} tab-separated columns, found {found}" + advice * (found < 8)
