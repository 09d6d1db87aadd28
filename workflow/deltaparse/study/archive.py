"""Shares a run without its treebanks: as an archive, from which tables are made again, or as an RO-Crate."""

import csv
import os
import runpy
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from graphlib import TopologicalSorter
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from deltaparse.errors import InputError, unknown
from deltaparse.files import project_file
from deltaparse.hashes import canonical, sha256
from deltaparse.progress import log, progress
from deltaparse.stored import atomic, damaged
from deltaparse.study.audit import ALIASES, Audit, audit, verified
from deltaparse.study.compat import todays_records
from deltaparse.study.formats import read_scores
from deltaparse.study.journal import Journal, taken_from
from deltaparse.study.notes import precision_phrases
from deltaparse.study.provenance import (
    FOLDER,
    Record,
    precisions_of_scores,
    read_record,
    record_bytes,
    record_path,
    record_paths,
    records,
)
from deltaparse.study.sharing import claim_folder, private_files, protect_crate

KEPT_TREES = "counts/trees"
_COSTLY = ("gather", "grammar", "train", "model", "count")
_FINAL = ("table", "figure", "document")


def _copy(path: str, source: Path, destination: Path) -> None:
    (destination / path).parent.mkdir(parents=True, exist_ok=True)
    if path.startswith(f"{FOLDER}/"):
        (destination / path).write_bytes(record_bytes(source / path))
    else:
        shutil.copyfile(source / path, destination / path)


def _documents(root: Path) -> list[Record]:
    """They lie at the top of a results folder."""
    return [read_record(path) for path in record_paths(root) if path.parent == root / FOLDER]


def _worth_keeping(job: Record, jobs: Mapping[str, Record]) -> set[str]:
    """The costly files behind a job. Counts stand in for the scores behind them, which would be too large."""
    kept = job["outputs"] if job["step"] in (*_COSTLY, *_FINAL) else ()
    paths = {path for path in kept if not path.endswith((".evidence.parquet", ".safetensors"))}
    sources = () if job["step"] == "count" else job["inputs"].values()
    return paths.union(*(_worth_keeping(jobs[record_path(source["path"])], jobs) for source in sources))


def archive(root: Path, destination: Path) -> None:
    """Copy the tables and figures with their records, score matrices, counts and grammars, but no treebank text."""
    paths: set[str] = set()
    private: set[str] = set()
    for final in records(root, "tables", "figures", KEPT_TREES) + _documents(root):
        chain = verified(root / next(iter(final["outputs"])), "copied")
        paths |= chain.jobs.keys() | _worth_keeping(final, chain.jobs)
        private |= private_files(final, chain)
    paths -= private
    aliases = {alias: path for alias, path in ALIASES.items() if path in paths}
    claim_folder(destination, root, [*paths, *aliases, *private])
    for path in paths:
        _copy(path, root, destination)
    for alias, path in aliases.items():
        shutil.copyfile(root / path, destination / alias)
    for path in private:
        # An earlier archive of this run may have had it from a public treebank.
        (destination / path).unlink(missing_ok=True)
    if private:
        log.info("Figure 1, and any document with it, are left out: they show a sentence of a treebank of your own")


def cheap_jobs(root: Path) -> dict[str, Record]:
    """The records of a results folder's cheap jobs by name, whichever release wrote them."""

    def precision(scores: str) -> str:
        return "".join(f", {phrase}" for phrase in precision_phrases(precisions_of_scores(root, root / scores)))

    found = records(root, "treebanks", "sentences", "trees", "controls", "tables", "figures")
    return todays_records(found + _documents(root), precision)


def _script_of(record: Record) -> Path:
    """Only the package's own scripts are run, whatever a record names."""
    return project_file("workflow/scripts") / Path(record["script"]).name


def replay(record: Record, root: Path) -> None:
    """Run a recorded job's script again in `root`, on a stand-in for the object that Snakemake gives it."""
    inputs: dict[str, Any] = defaultdict(list)
    for role, source in record["inputs"].items():
        if "/" in role:
            inputs[role.partition("/")[0]].append(root / source["path"])
        else:
            inputs[role] = root / source["path"]
    settings = dict(record["settings"])
    if record["step"] == "fetch":
        settings["locations"] = {key: settings[key] for key in ("url", "path") if key in settings}
        (settings["sha256"],) = record["outputs"].values()
    elif record["step"] == "select":
        settings["locations"] = {"treebank": record["name"]}
    outputs = {path: root / path for path in record["outputs"]} | {"record": root / record_path(record["name"])}
    snakemake = SimpleNamespace(input=inputs, output=outputs, params={"settings": settings}, log=[])
    runpy.run_path(str(_script_of(record)), {"snakemake": snakemake})


def _stages(jobs: Mapping[str, Record]) -> Iterator[list[str]]:
    """The jobs of a stage read only what earlier stages wrote."""
    order = TopologicalSorter[str]()
    for name, record in jobs.items():
        sources = (source["path"].partition(".")[0] for source in record["inputs"].values())
        order.add(name, *(source for source in sources if source in jobs))
    order.prepare()
    while stage := sorted(order.get_ready()):
        yield stage
        order.done(*stage)


def remake(paths: Iterable[str], stored: Path, destination: Path, cores: int | None = None) -> None:
    """Make these files of an archive in `destination`: copy the costly files behind them, and run the cheap jobs."""
    cheap, needed, waiting, seen = cheap_jobs(stored), dict[str, Record](), list(paths), set[str]()
    to_copy: set[str] = set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        if record := cheap.get(path.partition(".")[0]):
            needed[record["name"]] = record
            waiting += [source["path"] for source in record["inputs"].values()]
        else:
            chain = verified(stored / path, "rebuilt")
            costly = _worth_keeping(chain.jobs[record_path(path)], chain.jobs)
            to_copy |= {path, *chain.jobs, *(file for file in costly if chain.files[file] == "ok")}
    for path in to_copy:
        _copy(path, stored, destination)
    bar = progress("rebuilding", len(needed))
    with ProcessPoolExecutor(cores or min(os.cpu_count() or 1, 4)) as pool:
        for stage in _stages(needed):
            for future in [pool.submit(replay, needed[name], destination) for name in stage]:
                if error := future.exception():
                    pool.shutdown(cancel_futures=True)
                    # A script that fails has logged why, and exits.
                    cause = "the cause is above" if isinstance(error, SystemExit) else repr(error)
                    raise InputError(f"{stored} could not be rebuilt; {cause}")
                bar.update()


def _same_numbers(stored: Path, rebuilt: Path) -> bool:
    """A later release may add columns after those that were stored, or give the rows in another order."""
    before, after = (_rows(path) for path in (stored, rebuilt))
    width = len(before[0]) if before else 0
    return sorted(before) == sorted(row[:width] for row in after)


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t"))


def rebuild(stored: Path, destination: Path, names: Collection[str] = (), cores: int | None = None) -> list[str]:
    """Make these tables and figures again, or all of them, and return those whose data came out differently."""
    if stored.resolve() == destination.resolve():
        raise InputError(f"{destination}: rebuild into another folder than the stored one")
    finals = [record for record in cheap_jobs(stored).values() if record["step"] in _FINAL]
    known = [Path(record["name"]).name for record in finals]
    for name in set(names) - set(known):
        raise InputError(f"{stored}: {unknown('table or figure', name, known)}")
    wanted = []
    for name, record in zip(known, finals, strict=True):
        if not _script_of(record).is_file():
            log.warning("%s is left out: its script, %s, is not the package's", record["name"], record["script"])
        elif name in names or not names:
            wanted.append(f"{record['name']}.{'pdf' if record['step'] == 'document' else 'tsv'}")
    claim_folder(destination, stored, (path for record in records(stored) for path in record["outputs"]))
    remake(wanted, stored, destination, cores)
    # An archive lacks a figure that shows a private sentence.
    withheld = "figures/figure1.tsv" if not (stored / "figures/figure1.tsv").exists() else None
    tables = (path for path in wanted if path.endswith(".tsv") and path != withheld)
    return sorted(path for path in tables if not _same_numbers(stored / path, destination / path))


def reuse(stored: Path, root: Path) -> int:
    """Enter the scores into the journals of `root` with the runs that computed them, and count the new matrices."""
    paths = [f"{record['name']}.parquet" for record in records(stored, "scores")]
    # An archive has only the records of scores that it keeps as counts.
    paths = [path for path in paths if (stored / path).is_file() or not (stored / "counts").is_dir()]
    chains = {path: verified(stored / path, "reused") for path in paths}
    added = 0
    for path, chain in chains.items():
        shards = [job for job in chain.jobs.values() if job["step"] == "score"]
        if "treebank" in shards[0]["inputs"]:
            log.warning("%s is left out: its scores depend on neighbouring sentences, which it does not name", path)
            continue
        scores, identity = read_scores(stored / path)
        origin = taken_from(path, sha256(stored / path), shards)
        added += Journal(root / "cache", identity).take_in(scores, origin)
    return added


# Other folders may hold a treebank's text, which its licence may not let users pass on.
_SHARED = ("replication", "profile.", "tables", "figures", "scores", "counts", "grammars", "models")
_NO_LICENCE = "No licence is granted. Ask the author of this run before you pass it on or build on it."


def _shared_files(root: Path, job: Record) -> list[str]:
    shown = [path for path in job["outputs"] if path.startswith(_SHARED) and (root / path).is_file()]
    may_show_a_sentence = shown and job["step"] in ("figure", "document")
    chain = audit(root / shown[0]) if may_show_a_sentence else Audit(root, "")
    private = private_files(job, chain)
    return [path for path in shown if path not in private]


def export(root: Path, destination: Path, licence: str | None = None) -> None:
    """Write a zip file, or a folder if `destination` does not end in .zip. Files left out appear by their hashes."""
    from rocrate.model import ContextEntity
    from rocrate.rocrate import ROCrate

    crate, jobs = ROCrate(), records(root)
    crate.name, crate.description = "A deltaparse run", "Scores, tables and figures, and the jobs that made them."

    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, identifier, properties={"@type": kind, **properties}))

    if licence:
        address = licence if "://" in licence else f"https://spdx.org/licenses/{quote(licence)}"
        crate.license = add(address, "CreativeWork", name=licence, description=f"This run is shared under {licence}.")
    else:
        crate.license = add("#licence", "CreativeWork", name="All rights reserved", description=_NO_LICENCE)

    shared = {path for job in jobs for path in _shared_files(root, job)}
    protect_crate(destination, [*shared, FOLDER])
    files = {}
    for path, checksum in (output for job in jobs for output in job["outputs"].items()):
        if path in shared:
            if sha256(root / path) != checksum:
                raise damaged(root / path, "it was altered after it was written")
            files[path] = crate.add_file(root / path, path, properties={"sha256": checksum})
        else:
            files[path] = add(f"#{path}", "CreativeWork", name=path, sha256=checksum)
    actions = []
    for job in jobs:
        code, record = job["environment"]["code"], record_path(job["name"])
        tool = add(f"#deltaparse-{code['digest']}", "SoftwareApplication", name="deltaparse", version=code["version"])
        action = add(f"#{job['name']}", "CreateAction", name=f"{job['step']}: {job['name']}", startTime=job["started"])
        action["description"], action["instrument"] = canonical(job["settings"]), tool
        action["object"] = [files[source["path"]] for source in job["inputs"].values() if source["path"] in files]
        action["result"] = [files[path] for path in job["outputs"]]
        content = BytesIO(record_bytes(root / record))
        action["subjectOf"] = crate.add_file(content, record, properties={"encodingFormat": "application/json"})
        actions.append(action)
    crate.root_dataset["mentions"] = actions
    if destination.suffix.lower() == ".zip":
        with atomic(destination) as scratch:
            crate.write_zip(scratch)
    else:
        crate.write(destination)
