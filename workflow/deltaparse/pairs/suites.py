"""Reads minimal pairs as BLiMP, SyntaxGym and their like publish them, and from plain tables."""

import csv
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
from deltaparse.treebank.spreadsheet import NoHeaderError, spreadsheet

GOOD_IS_LIKELIER = "(*;%good%) < (*;%bad%)"
# What each column may be called: by us, and in BLiMP, MultiBLiMP, JBLiMP, TurBLiMP and RuBLiMP.
Columns = Mapping[str, Sequence[str]]
_COLUMNS: Columns = {
    "good": ("good", "sentence_good", "sen", "good_sentence", "source_sentence"),
    "bad": ("bad", "sentence_bad", "wrong_sen", "bad_sentence", "target_sentence"),
    "suite": ("suite", "uid", "pid"),
    "phenomenon": ("phenomenon", "linguistics_term"),
    "item": ("item", "pairid", "id"),
    "language": ("lang",),
}
_NAME_THE_COLUMNS = "name the columns of the good and the bad sentence, as in --columns GOOD,BAD"
# BLiMP's files give two paradigms a phenomenon that its tables do not have.
_BLIMPS_PHENOMENA = {"s-selection": "argument_structure"}
# In CLAMS a sentence comes after True or False, and in CLiMP before 1 or 0.
_IS_GOOD = {"True": True, "False": False, "1": True, "0": False}
# Hu et al. (2020) leave three of SyntaxGym's suites out of their mean.
OUTSIDE_THE_MEAN = "outside the published mean"
# They group its suites, which are known here by how their names start.
_CIRCUITS = {
    OUTSIDE_THE_MEAN: ("fgd-embed3", "fgd-embed4", "nn-nv-rpl"),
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


def _pair(row: Mapping[str, Any], origin: str, suite: str, number: int, columns: Columns) -> Item:
    """`suite` and `number` name the item if its row does not."""
    given = {name.lower(): _tidied(cell) for name, cell in row.items()}
    cells = {}
    for key, names in columns.items():
        cells[key] = next((given[name] for name in names if name in given), "")
    good, bad = cells["good"], cells["bad"]
    sentences = {"good": _unmarked(good, bad), "bad": _unmarked(bad, good)}
    for key, sentence in sentences.items():
        if not sentence and given.keys().isdisjoint(columns[key]):
            own = ", ".join(map(str, row))[:200]
            raise InputError(f"{origin}: the {key} sentence is missing; the row has {own}; {_NAME_THE_COLUMNS}")
        if not sentence:
            raise InputError(f"{origin}: the {key} sentence is missing")
    # MultiBLiMP calls every language's file data.tsv.
    suite = cells["suite"] or (cells["language"] if suite == "data" else "") or suite
    phenomenon = _BLIMPS_PHENOMENA.get(cells["phenomenon"], cells["phenomenon"]) or suite
    conditions = {key: {1: sentence} for key, sentence in sentences.items()}
    name = cells["item"] or str(number)
    return Item(suite, phenomenon, name, conditions, (GOOD_IS_LIKELIER,), origin, cells["language"])


def _labelled(line: str) -> tuple[bool, str] | None:
    """Whether a row's one sentence is good, and that sentence. None if the row is of another kind."""
    label, _, sentence = line.partition("\t")
    if label in ("True", "False") and sentence:
        return _IS_GOOD[label], sentence
    cells = line.split("\t") if "\t" in line else next(csv.reader([line]))
    if len(cells) > 1 and cells[-1].strip() in ("0", "1"):
        return _IS_GOOD[cells[-1].strip()], cells[-2]
    return None


def _of_labelled_lines(lines: Sequence[tuple[int, str]], file: str) -> list[tuple[str, dict[str, str]]]:
    """Pairs from rows that have one sentence each. A bad one goes with the good one before it."""
    rule = "each row has one sentence, so a good one must be followed by its bad one"
    rows = []
    good, unpaired = "", ""
    for number, line in lines:
        origin = f"{file}, line {number}"
        labelled = _labelled(line)
        if labelled is None:
            raise InputError(f"{origin}: the other rows have a sentence with a label, and this one does not")
        is_good, sentence = labelled
        if unpaired if is_good else not good:
            raise InputError(f"{origin}: {rule}")
        if is_good:
            good, unpaired = sentence, origin
        else:
            rows.append((origin, {"good": good, "bad": sentence}))
            unpaired = ""
    if unpaired:
        raise InputError(f"{unpaired}: {rule}")
    return rows


def _of_table(lines: Sequence[tuple[int, str]], file: str, columns: Columns) -> list[tuple[str, dict[str, str]]]:
    only_once = ["good", "bad", "suite", "phenomenon", "item"]
    try:
        return list(spreadsheet(iter(lines), file, columns["good"], only_once))
    except NoHeaderError as error:
        filled = [(number, line.strip()) for number, line in lines if line.strip()]
        # The first line may be a header that names no column that we know.
        body = filled if _labelled(filled[0][1]) else filled[1:]
        labels = [_labelled(line) for _, line in body[:2]]
        if None in labels or len({label[0] for label in labels if label}) < 2:
            raise InputError(f"{error}; {_NAME_THE_COLUMNS}") from None
        return _of_labelled_lines(body, file)


def _json(text: str, file: str, first_line: int = 1) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{file}, line {line}: not valid JSON ({error.msg})") from None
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
        name = condition.condition_name
        ordered = sorted(condition.regions, key=lambda region: region.region_number)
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
    circuits = (circuit for circuit, starts in _CIRCUITS.items() if name.startswith(starts))
    phenomenon = next(circuits, name)
    predictions = tuple(one if isinstance(one, str) else one.formula for one in suite.predictions)
    parsed = []
    for place, text in enumerate(predictions, 1):
        parsed.append(formula.parse(text, f"{file}, prediction {place}"))
    needed = [region for prediction in parsed for region in formula.regions_in(prediction)]
    for place, item in enumerate(suite.items, 1):
        number = str(item.get("item_number", place))
        origin = f"{file}, item {number}"
        conditions = _conditions(_checked(_Item, item, origin), origin)
        for region in needed:
            if region.condition not in conditions:
                lack = f"the condition {region.condition!r}"
                raise InputError(f"{origin}: a formula names {lack}, which is missing")
            if region.number not in (None, *conditions[region.condition]):
                lack = f"region {region.number} of {region.condition!r}"
                raise InputError(f"{origin}: a formula names {lack}, which is missing")
        yield Item(name, phenomenon, number, conditions, predictions, origin)


def _of_lines(lines: Lines, file: str, columns: Columns) -> list[Item]:
    everything = list(lines)
    stem = Path(file).name.partition(".")[0]
    filled = [(number, line.strip()) for number, line in everything if line.strip()]
    if not filled:
        raise InputError(f"{file}: the file is empty")
    first = filled[0][1]
    is_one_object_a_line = first.startswith("{") and first.endswith("}") and '"items"' not in first
    if ".jsonl" in file.lower() or is_one_object_a_line:
        rows = [(f"{file}, line {number}", _json(line, file, number)) for number, line in filled]
    elif first.startswith("{") or ".json" in Path(file).name.lower():
        return list(_syntaxgym(_json("".join(line for _, line in everything), file), file, stem))
    else:
        rows = _of_table(everything, file, columns)
    numbered = enumerate(rows, 1)
    return [_pair(row, origin, stem, number, columns) for number, (origin, row) in numbered]


def _of_archive(path: Path, file: str, columns: Columns) -> Iterator[list[Item]]:
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_ARCHIVE:
                raise InputError(f"{file}: it unpacks to over {_LARGEST_ARCHIVE:,} bytes; give the files that you want")
            for name in sorted(name for name in archive.namelist() if is_data(Path(name))):
                lines = read_lines(archive.extract(name, scratch))
                yield _of_lines(lines, f"{file}/{name}", columns)
    except (zipfile.BadZipFile, FileNotFoundError) as error:
        raise InputError(f"{file}: not a readable zip file ({error})") from None


def _by_file(names: Iterable[str | Path], columns: Columns) -> Iterator[list[Item]]:
    files: dict[Path, str] = {}
    for name in names:
        if not (found := files_of(name)):
            raise InputError(f"{name}: the folder has no file that ends in {', '.join(SUFFIXES)}")
        files |= found
    for path, file in files.items():
        if path.suffix.lower() == ".zip":
            parts = list(_of_archive(path, file, columns))
        else:
            parts = [_of_lines(read_lines(path), file, columns)]
        if not any(parts):
            raise InputError(f"{file}: there is no item in it")
        yield from parts


def read_items(
    names: Iterable[str | Path], sample: int | None = None, seed: int = 0, own_columns: tuple[str, str] | None = None
) -> list[Item]:
    """From files, folders, `blimp` or `syntaxgym`. A suite whose name an earlier file has used gets a number.

    `own_columns` names those of the good and the bad sentence, in place of the usual names.
    """
    columns = dict(_COLUMNS)
    if own_columns:
        columns["good"], columns["bad"] = ([name.lower()] for name in own_columns)
    suites: dict[str, list[Item]] = {}
    uses = Counter[str]()
    for items in _by_file(names, columns):
        uses.update({item.suite for item in items})
        conditions = (regions for item in items for regions in item.conditions.values())
        sentences = (" ".join(regions.values()) for regions in conditions)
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
