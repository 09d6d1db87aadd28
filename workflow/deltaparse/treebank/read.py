"""The one reader of CoNLL-U, its relatives and plain text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from conllu.parser import DEFAULT_FIELDS

from deltaparse.config.base import UPOS as UNIVERSAL_TAGS
from deltaparse.errors import InputError, TooLongError
from deltaparse.progress import log
from deltaparse.treebank.lines import Lines, display_name, read_lines, string_lines
from deltaparse.treebank.select import too_long
from deltaparse.treebank.sentence import DEPREL, HEAD, ID, Row, Sentence
from deltaparse.treebank.splitting import MOST_WORDS, Splitting, plain_sentences

Format = Literal["auto", "conll", "text"]
_NUMBER = "(0|[1-9][0-9]{0,5})"
_WORD_ID = re.compile(_NUMBER)
_OTHER_ID = re.compile(rf"{_NUMBER}[-.](?!0){_NUMBER}")
_SUFFIXES = {".conllu", ".conllup", ".conllx", ".conll", ".mrg"}
_BY_LINE = Splitting(lines=True)
Trees = bool | Literal["partial"]


def read(
    path: str | Path, kind: Format = "conll", *, trees: Trees = True, splitting: Splitting = _BY_LINE
) -> Iterator[Sentence]:
    """Stream the sentences of a file, or of standard input if `path` is "-".

    Heads that make no tree are refused. With `trees=False`, such a sentence loses its heads instead, and sound trees
    are still kept. With `trees="partial"`, some heads may be missing.
    `read_without_trees` is for whatever must not see any.
    """
    if kind == "auto" and _SUFFIXES & set(Path(str(path).lower()).suffixes):
        kind = "conll"
    return sentences_in(read_lines(path), display_name(path), kind, trees, splitting)


def read_without_trees(path: str | Path) -> Iterator[Sentence]:
    """Every head and relation is blank, so gold trees cannot reach what is trained or scored on these."""
    return (sentence.without_tree() for sentence in read(path, trees=False))


def read_string(
    content: str, kind: Format = "auto", name: str = "text", *, trees: Trees = True, splitting: Splitting = _BY_LINE
) -> Iterator[Sentence]:
    return sentences_in(string_lines(content), name, kind, trees, splitting)


def sentences_in(lines: Lines, name: str, kind: Format, trees: Trees, splitting: Splitting) -> Iterator[Sentence]:
    """As `read`, from numbered lines. `name` is what messages call them."""
    if kind == "auto":
        start = list(islice(lines, 100))
        lines = chain(start, lines)
        kind = "conll" if are_columns([line for _, line in start]) else "text"
    if kind == "text":
        yield from plain_sentences(lines, name, splitting)
        return
    noticed = False
    # A treebank that is not being parsed may have sentences of any length.
    on_too_long = None if splitting is _BY_LINE else splitting.on_too_long
    for rows, comments in _blocks(lines, name, on_too_long):
        sentence = sentence_of(rows, comments, trees=trees)
        if not noticed and (tag := sentence.foreign_tag):
            noticed = True
            log.warning("%s: %r is no universal or Penn tag, so such sentences count as untagged", sentence.origin, tag)
        yield sentence


def _blocks(
    lines: Lines, name: str, on_too_long: Callable[[TooLongError], None] | None
) -> Iterator[tuple[list[tuple[str, Row]], list[str]]]:
    """Each sentence's rows, with where they are, and its comments."""
    layout: Layout | None = None
    comments: list[str] = []
    rows: list[tuple[str, Row]] = []
    for number, line in chain(lines, [(0, "")]):
        where = f"{name}, line {number}"
        if line.startswith('"# '):
            line = _unquoted(line.rstrip(" \t\n"))
        if not line.strip():
            if rows:
                yield rows, comments
                comments, rows = [], []
        elif on_too_long and len(rows) > MOST_WORDS:
            on_too_long(too_long(rows[0][0], f"over {MOST_WORDS:,}"))
            comments, rows = [], []
            next((blank for _, blank in lines if not blank.strip()), None)
        elif header := HEADER.match(line):
            layout = Layout.declared(header[1], where)
        elif (layout or Layout.guessed(line)).is_comment(line):
            comments.append(line.rstrip(" \t\n"))
        else:
            layout = layout or Layout.guessed(line)
            rows.append((where, layout.row(line, where, len(rows) + 1)))


def sentence_of(rows: list[tuple[str, Row]], comments: list[str], *, trees: Trees) -> Sentence:
    """Checks the ids and the heads. Each row comes with where it is, for messages."""
    words: list[tuple[str, Row]] = []
    for where, row in rows:
        if not row[ID].isdigit() and _OTHER_ID.fullmatch(row[ID]):
            continue
        if row[ID] != str(len(words) + 1):
            hint = "; is a blank line missing?" if row[ID] == "1" else ""
            if re.fullmatch(r"\d+[.,]0+", row[ID]):
                hint = "; a spreadsheet may have written the ids as decimals"
            raise InputError(f"{where}: expected word id {len(words) + 1}, found {row[ID]!r}{hint}")
        words.append((where, row))
    if not words:
        raise InputError(f"{rows[0][0]}: the sentence has no words")
    try:
        if any(row[HEAD] != "_" for _, row in words):
            _check_tree(words, may_have_gaps=trees == "partial")
    except InputError:
        if trees:
            raise
        rows = [(where, (*row[:HEAD], "_", "_", *row[DEPREL + 1 :])) for where, row in rows]
    return Sentence(tuple(row for _, row in rows), tuple(comments), rows[0][0])


def _check_tree(words: list[tuple[str, Row]], *, may_have_gaps: bool) -> None:
    heads, gap = [0], -1
    for where, row in words:
        if may_have_gaps and row[HEAD] == "_":
            heads.append(gap)
            continue
        if not _WORD_ID.fullmatch(row[HEAD]):
            raise InputError(f"{where}: the head {row[HEAD]!r} is not a word's number (all heads or none may be _)")
        if int(row[HEAD]) > len(words):
            raise InputError(f"{where}: the head {row[HEAD]} is out of range; the sentence has {len(words)} words")
        if row[HEAD] == "0" and 0 in heads[1:]:
            raise InputError(f"{where}: a second root; word {heads.index(0, 1)} already has head 0")
        heads.append(int(row[HEAD]))
    rooted = {0, gap}
    for word in range(1, len(heads)):
        path = set()
        while word not in rooted:
            if word in path:
                where, _ = words[word - 1]
                raise InputError(f"{where}: the heads form a cycle through word {word}")
            path.add(word)
            word = heads[word]
        rooted |= path


_STANDARD = tuple(name.upper() for name in DEFAULT_FIELDS)
_MALT = ("FORM", "XPOS", "HEAD", "DEPREL")
HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
_BRACKETS = re.compile(r"\s*(\(\s*\([A-Z]|\((ROOT|TOP|S)\s*(\(|$)|\*x\*)")
_TABBED_TOKEN = re.compile(r"\s*\d+([-.]\d+)?\t[^\t]*\t|([^\t]*\t){5}")
_SPACED_TOKEN = re.compile(r"\s*\d+([-.]\d+)?(\s+\S+){5}\s+(\d+|_)(\s+\S+){3}\s*$")
_WITHOUT_SPACES = re.compile(r"\S+(\t\S+)+\s*$")
_QUOTED_BY_A_SPREADSHEET = re.compile(r'"[^"]*(""[^"]*)+"')
_CONVERT = "convert them with the Stanford converter's -basic -keepPunct -conllx (docs/reproduce.md)"


def are_columns(lines: Sequence[str]) -> bool:
    """Whether the start of a file is some treebank format, and not plain text."""

    def marks_a_treebank(line: str) -> bool:
        spaced = _SPACED_TOKEN.match(line) and "_" in line.split()
        patterns = _TABBED_TOKEN, _BRACKETS, HEADER
        return bool(spaced) or any(pattern.match(line) for pattern in patterns)

    content = [line for line in lines if line.strip() and not line.startswith("#")]
    without_spaces = sum(bool(_WITHOUT_SPACES.match(line)) for line in content)
    return any(map(marks_a_treebank, lines)) or 2 * without_spaces > len(content)


def _unquoted(cell: str) -> str:
    """A spreadsheet saves a cell that has a quotation mark within two more, and doubles its own."""
    return cell[1:-1].replace('""', '"') if _QUOTED_BY_A_SPREADSHEET.fullmatch(cell) else cell


def _cells(line: str) -> list[str]:
    """Only ordinary spaces are padding: a form may begin or end with any other kind."""
    cells = line.rstrip("\n").split("\t")
    if " " not in line and '"' not in line:
        return cells
    return [_unquoted(cell.strip(" ")) for cell in cells]


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...] = _STANDARD

    @classmethod
    def declared(cls, header: str, where: str) -> "Layout":
        """From what follows `global.columns =`."""
        written = header.split()
        names = tuple(name.upper() if name.upper() in _STANDARD else name for name in written)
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
        has_every_column = line.count("\t") >= len(self.names) - 1
        is_word = self.names[0] != "ID" and has_every_column and not line.startswith("# ")
        return line.startswith("#") and not is_word

    def row(self, line: str, where: str, number: int) -> Row:
        """`number` is the word's id if the layout has none."""
        cells = _cells(line)
        if not any(cells[len(self.names) :]):
            del cells[len(self.names) :]
        if len(cells) != len(self.names):
            raise InputError(f"{where}: {self._fault(line, len(cells))}")
        if self.names == _STANDARD and all(cells) and cells[DEPREL] != "erased":
            return tuple(cells)
        named = dict(zip(self.names, cells, strict=True))
        for name in ("FORM", "HEAD"):
            if named.get(name) == "":
                column = self.names.index(name) + 1
                raise InputError(f"{where}: the {name.lower()} (column {column}) is empty")
        if named.get("DEPREL") == "erased":
            raise InputError(f"{where}: these are collapsed dependencies, which erase words; {_CONVERT}")
        if self.names == _STANDARD:
            return tuple(cell or "_" for cell in cells)
        if "UPOS" not in named and named.get("XPOS") in UNIVERSAL_TAGS:
            named["UPOS"] = named.pop("XPOS")
        given = {name: cell for name, cell in named.items() if cell not in ("", "_")}
        others = {name: cell for name, cell in given.items() if name not in _STANDARD}
        extra = [name + "=" + cell.replace("|", r"\p") for name, cell in others.items()]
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
        message = f"expected {len(self.names)} tab-separated columns, found {found}"
        return message + advice if found < 8 else message
