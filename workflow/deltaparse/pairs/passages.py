"""Reads the sentences whose words' surprisals are wanted: from text, from CoNLL-U, or from a table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from deltaparse.errors import InputError, short
from deltaparse.treebank.lines import display_name, read_lines
from deltaparse.treebank.read import are_columns, sentences_in
from deltaparse.treebank.sentence import FORM, ID, Sentence
from deltaparse.treebank.splitting import Splitting
from deltaparse.treebank.spreadsheet import header_of, spreadsheet
from deltaparse.treebank.text import Text

# The columns of the output that come after a table's own.
COLUMNS = ["sentence_id", "position", "word", "surprisal", "pieces", "log_frequency", "is_unknown"]
_TABLES = {".csv", ".tsv"}
_TREEBANKS = {".conllu", ".conllup", ".conllx", ".conll"}
_LINES_LOOKED_AT = 100


@dataclass(frozen=True, slots=True)
class Passage:
    """One sentence, or one row of a table."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]
    """Whether a space comes before each word."""
    name: str
    """Its `sent_id`, or else its number in its file."""
    origin: str
    story: str
    """Sentences of one story have the same, and follow one another."""
    cells: dict[str, str] = field(default_factory=dict)
    """A table's other columns."""
    is_tokenised: bool = False
    """Whether punctuation stands as words of its own, as in a treebank."""

    @classmethod
    def of(cls, text: str, name: str, origin: str, story: str, cells: dict[str, str] | None = None) -> "Passage":
        """From running text, whose words are parted by white space."""
        words = tuple(text.split())
        spaces = tuple(place > 0 for place in range(len(words)))
        return cls(words, spaces, name, origin, story, cells or {})


def as_text(passages: Sequence[Passage]) -> Text:
    """Some sentences as a model reads them: joined by spaces, with accents composed."""
    words = [unicodedata.normalize("NFC", word) for passage in passages for word in passage.words]
    spaces = [space for passage in passages for space in (True, *passage.spaces[1:])]
    return Text(tuple(words), (False, *spaces[1:]), ())


def _of_table(lines: Sequence[tuple[int, str]], file: str) -> Iterator[Passage]:
    names = [name for name in header_of(iter(lines), file, ["sentence"]) if name]
    for name in names:
        if name.lower() in COLUMNS[1:]:
            raise InputError(f"{file}: the output has a column {name.lower()} of its own; rename yours")
    lowered = [name.lower() for name in names]
    rows = spreadsheet(iter(lines), file, ["sentence"], lowered)
    for number, (origin, row) in enumerate(rows, 1):
        if not row.get("sentence"):
            raise InputError(f"{origin}: the sentence is missing")
        others = [name for name in names if name.lower() not in ("sentence", "sentence_id")]
        cells = {name: row.get(name.lower(), "") for name in others}
        name = row.get("sentence_id") or str(number)
        yield Passage.of(row["sentence"], name, origin, row.get("story", ""), cells)


def _as_written(sentence: Sentence) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    """A treebank's words and their spaces. A token that its words do not spell, such as German `im`, stays whole."""
    words = dict(enumerate(zip(sentence.text.words, sentence.text.spaces, strict=True), 1))
    for row in sentence.rows:
        if not (span := re.fullmatch(r"(\d+)-(\d+)", row[ID])):
            continue
        first, last = int(span[1]), int(span[2])
        if "".join(sentence.forms[first - 1 : last]) != row[FORM] and first in words:
            words[first] = row[FORM], words[first][1]
            for number in range(first + 1, last + 1):
                words.pop(number, None)
    return tuple(word for word, _ in words.values()), tuple(space for _, space in words.values())


def _of_treebank(sentences: Iterator[Sentence]) -> Iterator[Passage]:
    documents = 0
    for number, sentence in enumerate(sentences, 1):
        documents += any(re.match(r"#\s*newdoc\b", comment) for comment in sentence.comments)
        name = sentence.comment("sent_id") or str(number)
        words, spaces = _as_written(sentence)
        yield Passage(words, spaces, name, sentence.origin, str(documents), is_tokenised=True)


def _is_a_table(path: str | Path, lines: Sequence[str]) -> bool:
    """By its name, or else by a first line with the column `sentence` among others."""
    if _TABLES & set(Path(str(path).lower()).suffixes):
        return True
    first = next((line for line in lines if line.strip()), "")
    cells = [cell.strip().strip('"').lower() for cell in re.split("[\t,;]", first)]
    return len(cells) > 1 and "sentence" in cells


def read_passages(path: str | Path, splitting: Splitting) -> list[Passage]:
    """`splitting` says how plain text is cut into sentences. The path "-" is standard input."""
    file = display_name(path)
    lines = list(read_lines(path))
    start = [line for _, line in lines[:_LINES_LOOKED_AT]]
    if _is_a_table(path, start):
        passages = list(_of_table(lines, file))
    elif _TREEBANKS & set(Path(str(path).lower()).suffixes) or are_columns(start):
        passages = list(_of_treebank(sentences_in(iter(lines), file, "conll", False, splitting)))
    else:
        sentences = enumerate(sentences_in(iter(lines), file, "text", False, splitting), 1)
        passages = []
        for number, sentence in sentences:
            passages.append(Passage.of(_running_text(sentence), str(number), sentence.origin, ""))
    if not passages:
        raise InputError(f"{file}: there is no sentence in it")
    return passages


def _running_text(sentence: Sentence) -> str:
    return sentence.comment("text") or str(sentence.text)


def stories(passages: Sequence[Passage]) -> list[list[Passage]]:
    """The sentences of each story, which must stand together."""
    found: dict[str, list[Passage]] = {}
    previous = None
    for passage in passages:
        if passage.story != previous and passage.story in found:
            problem = f"the story {short(passage.story)} goes on after another"
            raise InputError(f"{passage.origin}: {problem}; sort the table by story, and each story in reading order")
        found.setdefault(passage.story, []).append(passage)
        previous = passage.story
    return list(found.values())
