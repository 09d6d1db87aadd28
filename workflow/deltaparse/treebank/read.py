"""The one reader of CoNLL-U, its relatives and plain text."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from deltaparse.errors import InputError
from deltaparse.progress import log
from deltaparse.treebank.columns import HEADER, Layout, are_columns
from deltaparse.treebank.documents import Splitting, plain_sentences
from deltaparse.treebank.lines import Lines, display_name, read_lines, string_lines
from deltaparse.treebank.sentence import DEPREL, HEAD, ID, Row, Sentence

Format = Literal["auto", "conll", "text"]
_NUMBER = "(0|[1-9][0-9]{0,5})"
_OTHER_ID = re.compile(rf"{_NUMBER}[-.]{_NUMBER}")
_SUFFIXES = {".conllu", ".conllup", ".conllx", ".conll", ".mrg"}
_BY_LINE = Splitting()


def read(
    path: str | Path, kind: Format = "conll", *, trees: bool = True, splitting: Splitting = _BY_LINE
) -> Iterator[Sentence]:
    """Stream the sentences of a file, or of standard input if `path` is "-".

    Heads that make no tree are refused. Without `trees` they are dropped, for a reader that does not need them.
    """
    if kind == "auto" and _SUFFIXES & set(Path(str(path).lower()).suffixes):
        kind = "conll"
    return _sentences(read_lines(path), display_name(path), kind, trees, splitting)


def read_string(
    content: str, kind: Format = "auto", name: str = "text", *, trees: bool = True, splitting: Splitting = _BY_LINE
) -> Iterator[Sentence]:
    return _sentences(string_lines(content), name, kind, trees, splitting)


def _sentences(lines: Lines, name: str, kind: Format, trees: bool, splitting: Splitting) -> Iterator[Sentence]:
    if kind == "auto":
        start = list(islice(lines, 100))
        lines = chain(start, lines)
        kind = "conll" if are_columns([line for _, line in start]) else "text"
    if kind == "text":
        yield from plain_sentences(lines, name, splitting)
        return
    noticed = False
    for rows, comments in _blocks(lines, name):
        sentence = sentence_of(rows, comments, trees=trees)
        if not noticed and (tag := sentence.foreign_tag):
            noticed = True
            log.warning("%s: %r is no universal or Penn tag, so such sentences count as untagged", sentence.origin, tag)
        yield sentence


def _blocks(lines: Lines, name: str) -> Iterator[tuple[list[tuple[str, Row]], list[str]]]:
    """Each sentence's rows, with where they are, and its comments."""
    layout: Layout | None = None
    comments: list[str] = []
    rows: list[tuple[str, Row]] = []
    for number, line in chain(lines, [(0, "")]):
        where = f"{name}, line {number}"
        if not line.strip():
            if rows:
                yield rows, comments
                comments, rows = [], []
        elif header := HEADER.match(line):
            layout = Layout.declared(header[1], where)
        elif (layout or Layout.guessed(line)).is_comment(line):
            comments.append(line.rstrip(" \t\n"))
        else:
            layout = layout or Layout.guessed(line)
            rows.append((where, layout.row(line, where, len(rows) + 1)))


def sentence_of(rows: list[tuple[str, Row]], comments: list[str], *, trees: bool) -> Sentence:
    """Checks the ids and the heads. Each row comes with where it is, for messages."""
    words: list[tuple[str, Row]] = []
    for where, row in rows:
        if not row[ID].isdigit() and _OTHER_ID.fullmatch(row[ID]):
            continue
        if row[ID] != str(len(words) + 1):
            hint = "; is a blank line missing?" if row[ID] == "1" else ""
            raise InputError(f"{where}: expected word id {len(words) + 1}, found {row[ID]!r}{hint}")
        words.append((where, row))
    if not words:
        raise InputError(f"{rows[0][0]}: the sentence has no words")
    try:
        if any(row[HEAD] != "_" for _, row in words):
            _check_tree(words)
    except InputError:
        if trees:
            raise
        rows = [(where, (*row[:HEAD], "_", "_", *row[DEPREL + 1 :])) for where, row in rows]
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
