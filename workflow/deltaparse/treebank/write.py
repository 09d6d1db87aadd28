"""Sentences to CoNLL-U."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan, nan

from conllu.parser import parse_pair_value

from deltaparse.config.base import UPOS as UNIVERSAL_TAGS
from deltaparse.treebank.sentence import FORM, HEAD, ID, MISC, UPOS, XPOS, Row, Sentence, no_space_after


def to_conllu(sentence: Sentence) -> str:
    """Comments and cells are written as they came."""
    lines = [*sentence.comments, *map("\t".join, sentence.rows)]
    return "\n".join(lines) + "\n\n"


def without_comment(sentence: Sentence, key: str) -> Sentence:
    """The sentence itself, if it has no such comment."""

    def has_the_key(line: str) -> bool:
        return key in line and parse_pair_value(line.lstrip("#"))[0] == key

    kept = tuple(line for line in sentence.comments if not has_the_key(line))
    return sentence if len(kept) == len(sentence.comments) else replace(sentence, comments=kept)


def with_comment(sentence: Sentence, key: str, value: object) -> Sentence:
    others = without_comment(sentence, key).comments
    return replace(sentence, comments=(*others, f"# {key} = {value}"))


def with_tags(sentence: Sentence, tags: Sequence[str]) -> Sentence:
    """A tag of another set moves from column 4 to column 5, if that is free."""

    def tagged(row: Row) -> Row:
        moves = row[XPOS] == "_" and row[UPOS].upper() not in UNIVERSAL_TAGS
        return (*row[:UPOS], tags[int(row[ID]) - 1], row[UPOS if moves else XPOS], *row[XPOS + 1 :])

    rows = tuple(tagged(row) if row[ID].isdigit() else row for row in sentence.rows)
    return replace(sentence, rows=rows)


def with_tree(sentence: Sentence, heads: Sequence[int], relations: Sequence[str] | None = None) -> Sentence:
    """Set HEAD and DEPREL, and make UPOS valid (X or PUNCT where there is none). Other columns are kept.

    DEPS and empty nodes go, since they belong to another tree.
    """
    text = sentence.text
    tags = text.tags or ["PUNCT" if mark else "X" for mark in text.punctuation]
    rows = []
    for row in with_tags(sentence, tags).rows:
        if row[ID].isdigit():
            word = int(row[ID]) - 1
            plain = "root" if heads[word] < 0 else "punct" if text.punctuation[word] else "dep"
            relation = relations[word] if relations else plain
            row = (*row[:HEAD], str(heads[word] + 1), relation, "_", row[MISC])
        if "." not in row[ID]:
            rows.append(row)
    return replace(sentence, rows=tuple(rows))


def with_probabilities(sentence: Sentence, probabilities: Sequence[float] | None) -> Sentence:
    """Set `HeadProb` in MISC, except for NaN. One that an earlier parse wrote goes in any case."""
    rows = []
    for row in sentence.rows:
        given = [item for item in row[MISC].split("|") if item != "_"]
        items = [item for item in given if not item.startswith("HeadProb=")]
        chance = probabilities[int(row[ID]) - 1] if probabilities and row[ID].isdigit() else nan
        if not isnan(chance):
            items.insert(0, f"HeadProb={chance:.3f}")
        rows.append((*row[:MISC], "|".join(items) or "_"))
    return replace(sentence, rows=tuple(rows))


def _surface(sentence: Sentence) -> str:
    parts, covered = [], 0
    for row in sentence.rows:
        if "-" in row[ID]:
            covered = int(row[ID].split("-")[1])
        elif "." in row[ID] or int(row[ID]) <= covered:
            continue
        parts.append(row[FORM] if no_space_after(row) else row[FORM] + " ")
    return "".join(parts).rstrip()


class Labeller:
    """Gives the sentences of one file the `text` and the unique `sent_id` that CoNLL-U requires."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def __call__(self, sentence: Sentence) -> Sentence:
        given = sentence.comment("sent_id")
        name = given or str(len(self.seen) + 1)
        while name in self.seen:
            name += f"-{len(self.seen) + 1}"
        self.seen.add(name)
        if name != given:
            sentence = with_comment(sentence, "sent_id", name)
        if sentence.comment("text") is None:
            sentence = with_comment(sentence, "text", _surface(sentence))
        return sentence
