"""Gathers what the explorer shows: from a results folder, an archive, or files of gold and predicted trees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from deltaparse.errors import InputError, unknown
from deltaparse.evaluate.files import Evaluation, Guess
from deltaparse.files import sha256, write_text
from deltaparse.parsing import Tree
from deltaparse.pipeline.archive import remake
from deltaparse.progress import log
from deltaparse.report.entry import Entry
from deltaparse.report.explorer import NO_SUBSTITUTES, Shown, View, page
from deltaparse.report.results import Results
from deltaparse.store.audit import check_inputs
from deltaparse.store.provenance import Facts, Record, read_record, record_path, records
from deltaparse.store.scores import read_identity, read_scores
from deltaparse.store.trees import read_about
from deltaparse.treebank.read import read
from deltaparse.treebank.sentence import Sentence

_WITH_SUBSTITUTES = ("forward-cmi", "delta-energy")
_NOT_ARCHIVED = "An archive leaves the substitutes out, since they are words of a treebank. The full run has them."


@dataclass(frozen=True)
class _Found:
    """A variant of a tree file, and the score files that it was made from."""

    entry: Entry
    scores: tuple[str, ...]


def _scores_of(record: Record) -> tuple[str, ...]:
    return tuple(each["path"] for each in record["inputs"].values() if each["path"].startswith("scores/"))


def _in_record(record: Record) -> list[_Found]:
    """The CPMI study's many readings are left to its own tables."""
    if record["step"] != "decode" or "sentences" not in record["inputs"] or "/cpmi/" in record["name"]:
        return []
    files = record["inputs"]["sentences"]["path"], next(iter(record["outputs"]))
    entries = (Entry(**about) for about in record["settings"].get("about", ()))
    return [_Found(replace(entry, files=files), _scores_of(record)) for entry in entries if not entry.obstacle]


def _of_first_release(root: Path) -> list[_Found]:
    """Only its tables' records describe its tree files. Tables 2 and 4 have each system's own constraints."""
    tables = {record["name"]: record["settings"].get("entries", ()) for record in records(root, "tables")}
    found = []
    for name in ("table2", "table4", "grid", "table3"):
        for entry in map(Entry.from_first_release, tables.get(f"tables/{name}", ())):
            if not entry.obstacle and (record := root / record_path(entry.files[1])).is_file():
                own = replace(entry, is_own=name in ("table2", "table4"))
                found.append(_Found(own, _scores_of(read_record(record))))
    return found


def _view(results: Results, group: Sequence[_Found]) -> View:
    """One system on one dataset."""
    root, first = results.root, group[0]
    for each in group:
        check_inputs(root, ({"path": path, "sha256": sha256(root / path)} for path in each.entry.files[:2]))
    about = {each["variant"]: each["remarks"] for each in read_about(root / first.entry.files[1])}
    note = results.note(replace(first.entry, remarks=about.get(first.entry.variant, first.entry.remarks)))
    note += "; the first seed's trees" * (len(results.seeds(first.entry)) > 1)
    view = View(note, {each.entry.constraints: results.trees(each.entry) for each in group}, {}, NO_SUBSTITUTES)
    if not first.scores or not (scores := root / first.scores[0]).is_file():
        return view
    if not (path := scores.with_suffix(".evidence.parquet")).is_file():
        has_some = read_identity(scores)["settings"]["method"] in _WITH_SUBSTITUTES
        return replace(view, why_no_evidence=_NOT_ARCHIVED) if has_some else view
    rows, keys = read_scores(path)[0], (sentence.text.key for sentence in results.sentences(first.entry))
    evidence = {number: rows[key].evidence for number, key in enumerate(keys) if key in rows and rows[key].evidence}
    return replace(view, evidence=evidence, why_no_evidence="") if evidence else view


def _shown(root: Path, found: Sequence[_Found]) -> list[Shown]:
    groups: dict[str, dict[str, list[_Found]]] = {}
    for each in found:
        groups.setdefault(each.entry.dataset, {}).setdefault(each.entry.system, []).append(each)
    results, shown = Results(root), []
    for dataset, systems in groups.items():
        views = {
            name: _view(results, sorted(own, key=lambda each: not each.entry.is_own)) for name, own in systems.items()
        }
        shown.append(Shown(dataset, results.sentences(next(iter(systems.values()))[0].entry), views))
    return shown


def explorer(
    destination: Path,
    root: Path,
    first: str,
    trees: Sequence[Path] = (),
    controls: Sequence[Path] = (),
    **_others: object,
) -> Facts:
    """The workflow's step. The page opens on the dataset `first`."""
    paths = (record_path(path.relative_to(root).as_posix()) for path in (*trees, *controls))
    found = [each for path in paths for each in _in_record(read_record(root / path))]
    write_text(destination, page(_shown(root, sorted(found, key=lambda each: each.entry.dataset != first))))
    return {}


def _narrowed(found: list[_Found], wanted: Mapping[str, str | None]) -> list[_Found]:
    for key, name in wanted.items():
        known = [getattr(each.entry, key) for each in found]
        if not (found := [each for each in found if name in (None, getattr(each.entry, key))]):
            raise InputError(unknown(key, name, known))
    return found


def from_folder(root: Path, wanted: Mapping[str, str | None], *, first_only: bool = False) -> tuple[list[Shown], str]:
    """The datasets, and what to say of those that cannot be shown. An archive's trees are made again from its scores.

    `wanted` may name a dataset, a system and constraints. The dataset with most trees comes first, and so do a
    system's own constraints.
    """
    listed = [each for record in records(root, "trees", "controls") for each in _in_record(record)]
    distinct: dict[tuple[str, ...], _Found] = {}
    for each in (*listed, *_of_first_release(root)):
        distinct.setdefault((each.entry.dataset, each.entry.system, each.entry.constraints), each)
    listed = list(distinct.values())

    def is_there(paths: Sequence[str]) -> bool:
        return all((root / path).is_file() for path in paths)

    found, gone = list[_Found](), list[Entry]()
    for each in listed:
        if is_there(each.entry.files[:2]) or is_there(each.scores):
            found.append(each)
        else:
            gone.append(each.entry)
    lost = {entry.dataset for entry in gone}
    # Without the systems that they are controls for, these would only mislead.
    sizes = Counter(each.entry.dataset for each in found if each.scores or each.entry.dataset not in lost)
    found = sorted(
        (each for each in found if each.entry.dataset in sizes),
        key=lambda each: (-sizes[each.entry.dataset], each.entry.system != "delta-energy", not each.entry.is_own),
    )
    if not found:
        raise InputError(f"{root} has no trees, and no scores to make them from; run the workflow first")
    found = _narrowed(found, wanted)[: 1 if first_only else None]
    names = sorted({entry.system for entry in gone})
    absent = f"Not shown, since only their counts were kept: {', '.join(names)}, on {len(lost)} datasets." * bool(names)
    if all(is_there(each.entry.files[:2]) for each in found):
        return _shown(root, found), absent
    log.info("making the trees again from the scores in %s", root)
    with TemporaryDirectory() as scratch:
        remake(dict.fromkeys(each.entry.files[1] for each in found), root, Path(scratch))
        return _shown(Path(scratch), found), absent


def _tree(guess: Guess) -> Tree:
    """A word that has no counterpart, or whose head has none, is left without an arc."""
    heads = [word if head is None else head for word, head in enumerate(guess.heads)]
    return Tree(sorted(guess.edges), np.zeros((0, 0)), heads, relations=[name or "dep" for name in guess.relations])


def from_files(gold: str, predicted: Sequence[Path], max_words: int | None) -> Shown:
    sentences: list[Sentence] = list(read(gold))
    numbers = {sentence.origin: number for number, sentence in enumerate(sentences)}
    names = [path.name for path in predicted]
    views = {}
    for path in predicted:
        trees = {numbers[each.gold.origin]: _tree(each) for each in Evaluation(gold, path, max_words).guesses()}
        name = path.name if names.count(path.name) == 1 else str(path)
        views[name] = View("", {"as given": trees}, {}, "A file of trees has no scores.")
    return Shown(Path(gold).name, sentences, views)
