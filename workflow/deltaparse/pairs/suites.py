"""Reads minimal pairs as BLiMP, SyntaxGym and MultiBLiMP publish them, and from plain tables."""

import json
import random
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from deltaparse.errors import InputError
from deltaparse.pairs import formula
from deltaparse.pairs.sources import SUFFIXES, files_of, is_data
from deltaparse.treebank.language import identify
from deltaparse.treebank.lines import Lines, read_lines
from deltaparse.treebank.spreadsheet import spreadsheet

GOOD_IS_LIKELIER = "(*;%good%) < (*;%bad%)"
# What each column may be called.
_COLUMNS = {
    "good": ("good", "sentence_good", "sen"),
    "bad": ("bad", "sentence_bad", "wrong_sen"),
    "suite": ("suite", "uid"),
    "phenomenon": ("phenomenon", "linguistics_term"),
    "item": ("item", "pairid"),
    "language": ("lang",),
}
# Hu et al. (2020) group SyntaxGym's suites, which are known here by how their names start.
_CIRCUITS = {
    "agreement": ("number_",),
    "licensing": ("npi_", "reflexive_"),
    "garden paths": ("mvrr", "npz_"),
    "gross syntactic expectation": ("subordination",),
    "centre embedding": ("center_embed",),
    "long-distance dependencies": ("fgd", "cleft"),
}
_JUDGEMENT = re.compile(r"[*∗＊?#%✓]{1,3} ?(?=[^*?#% ])")
_LARGEST_ARCHIVE = 500_000_000


@dataclass(frozen=True)
class Item:
    suite: str
    phenomenon: str
    name: str
    conditions: dict[str, dict[int, str]]
    """Each is a sentence in numbered regions. A plain pair has `good` and `bad`, of one region each."""
    predictions: tuple[str, ...]
    origin: str
    language: str = ""
    """As its row gives it."""
    identified: str = ""
    """The language that the text of its file seems to be in."""

    @property
    def is_plain(self) -> bool:
        return self.predictions == (GOOD_IS_LIKELIER,) and self.conditions.keys() == {"good", "bad"}


def _tidied(cell: object) -> str:
    """With single spaces. A line break stays, since a model reads it otherwise than a space."""
    lines = ("" if cell is None else str(cell)).strip().splitlines()
    return "\n".join(" ".join(line.split()) for line in lines)


def _unmarked(sentence: str, other: str) -> str:
    """Without the mark by which a linguist judges it. `#` and `%` are text if the other sentence has them too."""
    mark = _JUDGEMENT.match(sentence)
    if not mark or (mark[0][0] in "#%" and other.startswith(mark[0])):
        return sentence
    return sentence[mark.end() :]


def _pair(row: Mapping[str, Any], origin: str, suite: str, number: int) -> Item:
    given = {name.lower(): _tidied(cell) for name, cell in row.items()}
    cells = {key: next((given[name] for name in names if name in given), "") for key, names in _COLUMNS.items()}
    good, bad = cells["good"], cells["bad"]
    cells |= {"good": _unmarked(good, bad), "bad": _unmarked(bad, good)}
    for key in ("good", "bad"):
        if not cells[key]:
            raise InputError(f"{origin}: the {key} sentence is missing; it is under {' or '.join(_COLUMNS[key])}")
    # MultiBLiMP calls every language's file data.tsv.
    suite = cells["suite"] or (cells["language"] if suite == "data" else "") or suite
    conditions = {key: {1: cells[key]} for key in ("good", "bad")}
    names = suite, cells["phenomenon"] or suite, cells["item"] or str(number)
    return Item(*names, conditions, (GOOD_IS_LIKELIER,), origin, cells["language"])


def _json(text: str, file: str, first_line: int = 1) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{file}, line {first_line}: the JSON is nested too deeply") from None
    if not isinstance(found, dict):
        raise InputError(f"{file}, line {first_line}: expected a JSON object, in braces")
    return found


class _Region(BaseModel):
    region_number: int
    content: str


class _Condition(BaseModel):
    condition_name: str
    regions: list[_Region]


class _Item(BaseModel):
    conditions: list[_Condition]


class _Prediction(BaseModel):
    formula: str


class _Meta(BaseModel):
    name: str = ""
    metric: Literal["sum"] = "sum"


class _Suite(BaseModel):
    meta: _Meta = _Meta()
    predictions: list[_Prediction | str] = Field(min_length=1)
    items: list[dict[str, Any]]


Shape = TypeVar("Shape", bound=BaseModel)


def _checked(shape: type[Shape], given: Any, origin: str) -> Shape:
    try:
        return shape.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if not str(part).startswith("_"))
        raise InputError(f"{origin}: {key}: {first['msg'].lower()}") from None


def _conditions(item: _Item, origin: str) -> dict[str, dict[int, str]]:
    found = {}
    for condition in item.conditions:
        name, ordered = condition.condition_name, sorted(condition.regions, key=lambda region: region.region_number)
        regions = {region.region_number: " ".join(region.content.split()) for region in ordered}
        if name in found or len(regions) < len(ordered):
            raise InputError(f"{origin}: the condition {name!r}, or a region of it, is given twice")
        if not any(regions.values()):
            raise InputError(f"{origin}: the condition {name!r} has no words")
        found[name] = regions
    return found


def _syntaxgym(given: dict[str, Any], file: str, stem: str) -> Iterator[Item]:
    suite = _checked(_Suite, given, file)
    name = suite.meta.name or stem
    phenomenon = next((circuit for circuit, starts in _CIRCUITS.items() if name.startswith(starts)), name)
    predictions = tuple(given if isinstance(given, str) else given.formula for given in suite.predictions)
    parsed = [formula.parse(text, f"{file}, prediction {number}") for number, text in enumerate(predictions, 1)]
    needed = [region for prediction in parsed for region in formula.regions_in(prediction)]
    for place, item in enumerate(suite.items, 1):
        number = str(item.get("item_number", place))
        origin = f"{file}, item {number}"
        conditions = _conditions(_checked(_Item, item, origin), origin)
        for region in needed:
            if region.condition not in conditions:
                raise InputError(f"{origin}: a formula names the condition {region.condition!r}, which is missing")
            if region.number not in (None, *conditions[region.condition]):
                lack = f"region {region.number} of {region.condition!r}"
                raise InputError(f"{origin}: a formula names {lack}, which is missing")
        yield Item(name, phenomenon, number, conditions, predictions, origin)


def _of_lines(lines: Lines, file: str) -> list[Item]:
    everything, stem = list(lines), Path(file).name.partition(".")[0]
    filled = [(number, line.strip()) for number, line in everything if line.strip()]
    if not filled:
        raise InputError(f"{file}: the file is empty")
    first, rows = filled[0][1], list[tuple[str, dict[str, Any]]]()
    if ".jsonl" in file.lower() or (first.startswith("{") and first.endswith("}") and '"items"' not in first):
        rows += [(f"{file}, line {number}", _json(line, file, number)) for number, line in filled]
    elif first.startswith("{") or ".json" in Path(file).name.lower():
        return list(_syntaxgym(_json("".join(line for _, line in everything), file), file, stem))
    else:
        rows += spreadsheet(iter(everything), file, _COLUMNS["good"], ["good", "bad", "suite", "phenomenon", "item"])
    return [_pair(row, origin, stem, number) for number, (origin, row) in enumerate(rows, 1)]


def _of_archive(path: Path, file: str) -> Iterator[list[Item]]:
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_ARCHIVE:
                raise InputError(f"{file}: it unpacks to over {_LARGEST_ARCHIVE:,} bytes; give the files that you want")
            for name in sorted(name for name in archive.namelist() if is_data(Path(name))):
                yield _of_lines(read_lines(archive.extract(name, scratch)), f"{file}/{name}")
    except (zipfile.BadZipFile, FileNotFoundError) as error:
        raise InputError(f"{file}: not a readable zip file ({error})") from None


def _by_file(names: Iterable[str | Path]) -> Iterator[list[Item]]:
    files: dict[Path, str] = {}
    for name in names:
        if not (found := files_of(name)):
            raise InputError(f"{name}: the folder has no file that ends in {', '.join(SUFFIXES)}")
        files |= found
    for path, file in files.items():
        parts = list(_of_archive(path, file)) if path.suffix.lower() == ".zip" else [_of_lines(read_lines(path), file)]
        if not any(parts):
            raise InputError(f"{file}: there is no item in it")
        yield from parts


def read_items(names: Iterable[str | Path], sample: int | None = None, seed: int = 0) -> list[Item]:
    """From files, folders, `blimp` or `syntaxgym`. A suite whose name an earlier file has used gets a number."""
    suites: dict[str, list[Item]] = {}
    uses = Counter[str]()
    for items in _by_file(names):
        uses.update({item.suite for item in items})
        sentences = (" ".join(regions.values()) for item in items for regions in item.conditions.values())
        identified = identify(" ".join(sentences)) or ""
        for item in items:
            name = item.suite if uses[item.suite] == 1 else f"{item.suite} ({uses[item.suite]})"
            suites.setdefault(name, []).append(replace(item, suite=name, identified=identified))
    return [item for items in suites.values() for item in _sampled(items, sample, seed)]


def _sampled(items: Sequence[Item], size: int | None, seed: int) -> list[Item]:
    """A smaller sample is part of a larger one."""
    places = list(range(len(items)))
    random.Random(f"{seed} {items[0].suite}").shuffle(places)
    return [items[place] for place in sorted(places[:size])]
