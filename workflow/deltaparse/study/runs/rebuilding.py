"""Makes an archive's tables and figures again, by running the scripts that its records name. It needs no model."""

import csv
import gzip
import os
import runpy
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from graphlib import TopologicalSorter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from deltaparse.errors import InputError, unknown
from deltaparse.files import project_file
from deltaparse.progress import log, progress
from deltaparse.study.analysis.notes import precision_phrases
from deltaparse.study.runs.archive import FINAL_STEPS, copy, document_records, worth_keeping
from deltaparse.study.runs.audit import verified
from deltaparse.study.runs.compat import have_the_same_verdicts, todays_records
from deltaparse.study.runs.provenance import Record, precisions_of_scores, record_path, records
from deltaparse.study.runs.sharing import claim_folder

_MOST_CORES = 4
_DATA = (".tsv", ".tsv.gz")


def cheap_jobs(root: Path) -> dict[str, Record]:
    """The records of a results folder's cheap jobs by name, whichever release wrote them."""

    def precision_of(scores: str) -> str:
        phrases = precision_phrases(precisions_of_scores(root, root / scores))
        return "".join(f", {phrase}" for phrase in phrases)

    found = records(root, "treebanks", "sentences", "trees", "controls", "tables", "figures")
    return todays_records(found + document_records(root), precision_of)


def _script_of(record: Record) -> Path | None:
    """The package's script of the name that a record gives. No other is run, whatever a record names."""
    scripts = {path.name: path for path in project_file("workflow/scripts").glob("*/*.py")}
    return scripts.get(Path(record["script"]).name)


def replay(record: Record, root: Path) -> None:
    """Run a recorded job's script again in `root`, on a stand-in for the object that Snakemake gives it."""
    script = _script_of(record)
    if script is None:
        raise InputError(f"{record['script']} is not one of the package's scripts")
    inputs: dict[str, Any] = defaultdict(list)
    for role, source in record["inputs"].items():
        if "/" in role:
            inputs[role.partition("/")[0]].append(root / source["path"])
        else:
            inputs[role] = root / source["path"]
    outputs = {path: root / path for path in record["outputs"]}
    outputs["record"] = root / record_path(record["name"])

    settings = dict(record["settings"])
    if record["step"] == "fetch":
        settings["locations"] = {key: settings[key] for key in ("url", "path") if key in settings}
        (settings["sha256"],) = record["outputs"].values()
    elif record["step"] == "select":
        settings["locations"] = {"treebank": record["name"]}
    snakemake = SimpleNamespace(input=inputs, output=outputs, params={"settings": settings}, log=[])
    runpy.run_path(str(script), {"snakemake": snakemake})


def _job_name(path: str) -> str:
    return path.partition(".")[0]


def _stages(jobs: Mapping[str, Record]) -> Iterator[list[str]]:
    """The jobs' names in groups. Those of a group read only what earlier groups wrote."""
    order = TopologicalSorter[str]()
    for name, record in jobs.items():
        sources = (_job_name(source["path"]) for source in record["inputs"].values())
        order.add(name, *(source for source in sources if source in jobs))
    order.prepare()
    while stage := sorted(order.get_ready()):
        yield stage
        order.done(*stage)


def _what_it_takes(paths: Iterable[str], stored: Path) -> tuple[dict[str, Record], set[str]]:
    """The cheap jobs that make these files, and the costly files and records that those jobs start from."""
    cheap = cheap_jobs(stored)
    to_run: dict[str, Record] = {}
    to_copy: set[str] = set()
    waiting = list(paths)
    seen = set()
    while waiting:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        if record := cheap.get(_job_name(path)):
            to_run[record["name"]] = record
            waiting += [source["path"] for source in record["inputs"].values()]
        else:
            chain = verified(stored / path, "rebuilt")
            costly = worth_keeping(chain.jobs[record_path(path)], chain.jobs)
            to_copy |= {path, *chain.jobs}
            to_copy |= {file for file in costly if chain.files[file] == "ok"}
    return to_run, to_copy


def remake(paths: Iterable[str], stored: Path, destination: Path, cores: int | None = None) -> None:
    """Make these files of an archive in `destination`: copy the costly files behind them, and run the cheap jobs."""
    to_run, to_copy = _what_it_takes(paths, stored)
    for path in to_copy:
        copy(path, stored, destination)
    bar = progress("rebuilding", len(to_run))
    with ProcessPoolExecutor(cores or min(os.cpu_count() or 1, _MOST_CORES)) as pool:
        for stage in _stages(to_run):
            futures = [pool.submit(replay, to_run[name], destination) for name in stage]
            for future in futures:
                if error := future.exception():
                    pool.shutdown(cancel_futures=True)
                    # A script that fails has logged why, and exits.
                    cause = "the cause is above" if isinstance(error, SystemExit) else repr(error)
                    raise InputError(f"{stored} could not be rebuilt; {cause}")
                bar.update()


def _rows(path: Path) -> list[list[str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t"))


def _same_numbers(stored: Path, rebuilt: Path) -> bool:
    """A later release may add columns after those that were stored, or give the rows in another order."""
    before, after = _rows(stored), _rows(rebuilt)
    if stored.name == "claims.tsv" and before[0] != after[0]:
        return have_the_same_verdicts(before, after)
    width = len(before[0]) if before else 0
    return sorted(before) == sorted(row[:width] for row in after)


def _final_files(stored: Path, names: Collection[str]) -> list[str]:
    """The main file of each table, figure and document of these names, or of all if there are none."""
    finals = [record for record in cheap_jobs(stored).values() if record["step"] in FINAL_STEPS]
    known = [Path(record["name"]).name for record in finals]
    for name in set(names) - set(known):
        raise InputError(f"{stored}: {unknown('table or figure', name, known)}")
    files = []
    for name, record in zip(known, finals, strict=True):
        if not _script_of(record):
            log.warning("%s is left out: its script, %s, is not the package's", record["name"], record["script"])
        elif name in names or not names:
            wanted = ".pdf" if record["step"] == "document" else _DATA
            files += [path for path in record["outputs"] if path.endswith(wanted)]
    return files


def rebuild(stored: Path, destination: Path, names: Collection[str] = (), cores: int | None = None) -> list[str]:
    """Make these tables and figures again, or all of them, and return those whose data came out differently."""
    if stored.resolve() == destination.resolve():
        raise InputError(f"{destination}: rebuild into another folder than the stored one")
    files = _final_files(stored, names)
    all_outputs = (path for record in records(stored) for path in record["outputs"])
    claim_folder(destination, stored, all_outputs)
    remake(files, stored, destination, cores)

    tables = {path for path in files if path.endswith(_DATA)}
    # An archive lacks a figure that shows a private sentence.
    if not (stored / "figures/figure1.tsv").exists():
        tables.discard("figures/figure1.tsv")
    return sorted(path for path in tables if not _same_numbers(stored / path, destination / path))
