"""The one reader of CoNLL-U, CoNLL-X and plain text."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from deltaparse.errors import InputError
from deltaparse.treebank.lines import Lines, clean, display_name, read_lines
from deltaparse.treebank.plain import tokenise
from deltaparse.treebank.sentence import DEPREL, FORM, HEAD, ID, UPOS, XPOS, Row, Sentence
from deltaparse.treebank.tags import universal

Format = Literal["auto", "conll", "text"]
_NUMBER = "(0|[1-9][0-9]{0,5})"
_OTHER_ID = re.compile(rf"{_NUMBER}[-.]{_NUMBER}")
_BRACKETS = re.compile(r"\s*(\(\s*\([A-Z]|\((ROOT|TOP|S)\s*(\(|$)|\*x\*)")
_TOKEN_LINE = re.compile(r"\s*\d+([-.]\d+)?(\t.*\t|(\s+\S+){5}\s+(\d+|_)(\s+\S+){3}\s*$)|(.*\t){5}")
_CONVERT = "convert them with the Stanford converter's -basic -keepPunct -conllx (docs/configuration.md)"


def read(path: str | Path, kind: Format = "conll") -> Iterator[Sentence]:
    """Stream the sentences of a file, or of standard input if `path` is "-". Plain text has a sentence a line."""
    if kind == "auto" and {".conllu", ".conllx", ".conll", ".mrg"} & set(Path(str(path).lower()).suffixes):
        kind = "conll"
    return _sentences(read_lines(path), display_name(path), kind)


def read_string(content: str, kind: Format = "auto", name: str = "text") -> Iterator[Sentence]:
    return _sentences(enumerate(map(clean, re.split(r"\r\n?|\n", content)), 1), name, kind)


def _sentences(lines: Lines, name: str, kind: Format) -> Iterator[Sentence]:
    if kind == "auto":
        start = list(islice(lines, 100))
        lines = chain(start, lines)
        kind = "conll" if any(_TOKEN_LINE.match(line) or _BRACKETS.match(line) for _, line in start) else "text"
    if kind == "conll":
        yield from _conll(lines, name)
        return
    for number, line in lines:
        if text := tokenise(line):
            yield Sentence.of(text, f"{name}, line {number}")


def _conll(lines: Lines, name: str) -> Iterator[Sentence]:
    comments: list[str] = []
    rows: list[tuple[str, Row]] = []
    for number, line in chain(lines, [(0, "")]):
        if not line.strip():
            if rows:
                yield _sentence(rows, comments)
                comments, rows = [], []
        elif line.startswith("#"):
            comments.append(line.rstrip())
        else:
            where = f"{name}, line {number}"
            rows.append((where, _columns(line, where)))


def _columns(line: str, where: str) -> Row:
    columns = [column.strip() for column in line.split("\t")]
    if len(columns) != 10:
        if _BRACKETS.match(line):
            raise InputError(f"{where}: these are bracketed trees, not dependencies; {_CONVERT}")
        if re.match(r"[\w:]+\(.+-\d+'*, .+-\d+'*\)", line):
            raise InputError(f"{where}: these are typed dependencies, not columns; {_CONVERT}")
        if len(line.split()) >= 10 > len(columns):
            raise InputError(f"{where}: columns are separated by spaces; they must be separated by tabs")
        raise InputError(f"{where}: expected 10 tab-separated columns, found {len(columns)}")
    for column, label in ((FORM, "form"), (HEAD, "head")):
        if not columns[column]:
            raise InputError(f"{where}: the {label} (column {column + 1}) is empty")
    if columns[DEPREL] == "erased":
        raise InputError(f"{where}: these are collapsed dependencies, which erase words; {_CONVERT}")
    return tuple(column or "_" for column in columns)


def _sentence(rows: list[tuple[str, Row]], comments: list[str]) -> Sentence:
    words: list[tuple[str, Row]] = []
    for where, row in rows:
        if _OTHER_ID.fullmatch(row[ID]):
            continue
        if row[ID] != str(len(words) + 1):
            hint = "; is a blank line missing?" if row[ID] == "1" else ""
            raise InputError(f"{where}: expected word id {len(words) + 1}, found {row[ID]!r}{hint}")
        if row[UPOS] != "_" and universal(row[UPOS], row[XPOS]) is None:
            raise InputError(f"{where}: {row[UPOS]!r} is no universal or Penn tag; column 4 may be _ for no tag")
        words.append((where, row))
    if not words:
        raise InputError(f"{rows[0][0]}: the sentence has no words")
    if any(row[HEAD] != "_" for _, row in words):
        _check_tree(words)
    return Sentence(tuple(row for _, row in rows), tuple(comments), rows[0][0])


def _check_tree(words: list[tuple[str, Row]]) -> None:
    heads = [0]
    for where, row in words:
        if not re.fullmatch(_NUMBER, row[HEAD]):
            raise InputError(f"{where}: the head {row[HEAD]!r} is not a word's number (all heads or none may be _)")
        if int(row[HEAD]) > len(words):
            raise InputError(f"{where}: the head {row[HEAD]} is out of range; the sentence has {len(words)} words")
        if row[HEAD] == "0" and 0 in heads[1:]:
            raise InputError(f"{where}: a second root; word {heads.index(0, 1)} already has head 0")
        heads.append(int(row[HEAD]))
    rooted = {0}
    for word in range(1, len(heads)):
        path = set()
        while word not in rooted:
            if word in path:
                raise InputError(f"{words[word - 1][0]}: the heads form a cycle through word {word}")
            path.add(word)
            word = heads[word]
        rooted |= path
