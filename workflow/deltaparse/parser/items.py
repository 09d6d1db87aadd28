"""The items of an experiment: sentences with two marked words, alone or in a table."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError, short, unknown
from deltaparse.progress import log
from deltaparse.treebank.lines import read_lines
from deltaparse.treebank.select import check_scorable
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.splitting import Splitting
from deltaparse.treebank.spreadsheet import spreadsheet
from deltaparse.treebank.words import text_of

COLUMNS = ("item", "condition", "sentence", "substitutes", "outcomes")
_MARKED = re.compile(r"([^][]*)\[\s*([^][\s][^][]*?)\s*\]([^][]*)\[\s*([^][\s][^][]*?)\s*\]([^][]*)")
_TABLES = (".csv", ".tsv", ".txt")
Words = str | Sequence[str] | None


@dataclass(frozen=True)
class Item:
    item: str
    condition: str
    marked: str
    sentence: Sentence
    first: int
    second: int
    substitutes: tuple[str, ...]
    outcomes: tuple[str, ...]


def _words(given: Words, what: str, origin: str) -> tuple[str, ...]:
    listed = re.split("[,;|]", given) if isinstance(given, str) else given or ()
    words = tuple(dict.fromkeys(filter(None, (" ".join(str(word).split()) for word in listed))))
    if len(words) == 1:
        raise InputError(f"{origin}: list at least two {what}, such as 'key, keys', and not only {short(words[0])}")
    return words


def _item(row: Mapping[str, Any], origin: str, splitting: Splitting) -> Item:
    """What stands in brackets is one word, whatever it holds."""
    marked = " ".join(str(row.get("sentence", "")).split())
    if len(marked) > 10_000 or not (found := _MARKED.fullmatch(marked)):
        raise InputError(
            f"{origin}: put exactly two words in brackets, as in 'The [keys] [are] here'; got {short(marked)}"
        )
    line, spans, places = "", list[tuple[int, int]](), []
    for number, part in enumerate(found.groups()):
        places.append(len(spans))
        if number % 2:
            in_part = [(0, len(part))]
        else:
            in_part = splitting.for_text(marked).words(part, origin) or []
        spans += [(start + len(line), end + len(line)) for start, end in in_part]
        line += part
    check_scorable(sentence := Sentence.of(text_of(line, spans), origin))
    lists = (_words(row.get(name), name, origin) for name in ("substitutes", "outcomes"))
    name, condition = str(row["item"]), str(row.get("condition", ""))
    return Item(name, condition, marked, sentence, places[1], places[3], *lists)


def _rows(given: Any) -> Iterable[tuple[str, Mapping[str, Any]]]:
    names_a_table = isinstance(given, str) and Path(given[-20:]).suffix.lower() in _TABLES
    if isinstance(given, Path) or names_a_table:
        return spreadsheet(read_lines(given), str(given), ["sentence"], COLUMNS)
    if hasattr(given, "to_dict"):
        given = given.astype(object).fillna("").to_dict("records")
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise InputError(
            f"expected a marked sentence, a table's path, a DataFrame or a list of rows; got {short(given)}"
        )
    rows = [given] if isinstance(given, str | Mapping) else given
    mappings = (row if isinstance(row, Mapping) else {"sentence": row} for row in rows)
    return ((f"item {number}", row) for number, row in enumerate(mappings, 1))


def _refuse_misspelt(names: Collection[object], origin: str) -> None:
    """A table may have columns of its own, but not one that is nearly the name of a column that it lacks."""
    lacking = [name for name in COLUMNS if name not in names]
    for name in names:
        if name not in COLUMNS and get_close_matches(str(name).lower()[:100], lacking, cutoff=0.8):
            raise InputError(f"{origin}: {unknown('column', name, lacking)}")


def items_of(given: Any, splitting: Splitting, substitutes: Words = None, outcomes: Words = None) -> list[Item]:
    """`substitutes` and `outcomes` serve rows that list none. Without an `item`, a row is its condition's next."""
    items: dict[tuple[str, str], Item] = {}
    counts, conditions = dict[str, int](), dict[str, str]()
    for origin, row in _rows(given):
        _refuse_misspelt(row, origin)
        filled = {name: value for name, value in row.items() if value is not None and value != ""}
        spelt = str(filled.get("condition", ""))
        if (condition := conditions.setdefault(spelt.strip().casefold(), spelt)) != spelt:
            log.warning("%s: the condition %r is read as %r", origin, spelt, condition)
        filled["condition"] = condition
        counts[condition] = counts.get(condition, 0) + 1
        if "item" in row and "item" not in filled:
            raise InputError(f"{origin}: the item is empty; fill it in on every row, or leave the column out")
        defaults = {"item": counts[condition], "substitutes": substitutes, "outcomes": outcomes}
        item = _item(defaults | filled, origin, splitting)
        if items.setdefault((item.item, condition), item) is not item:
            raise InputError(f"{origin}: item {item.item} has the condition {condition!r} twice")
    if not items:
        raise InputError("there is no sentence to probe")
    return list(items.values())
