"""Keeps the small and costly part of a run, and makes every table and figure again from it with no model."""

import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.files import project_file
from deltaparse.pipeline.job import Job
from deltaparse.progress import Progress
from deltaparse.store.audit import ALIASES, verified
from deltaparse.store.provenance import Record, read_record, record_path, records

_COSTLY = ("gather", "grammar", "train", "model")


def _copy(path: str, source: Path, destination: Path) -> None:
    (destination / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source / path, destination / path)


def archive(root: Path, destination: Path) -> None:
    """Copy the tables and figures with their records, score matrices and grammars. No treebank text goes with them."""
    paths: set[str] = set()
    for final in records(root, "tables", "figures"):
        chain = verified(root / next(iter(final["outputs"])), "copied")
        paths |= chain.jobs.keys()
        for job in chain.jobs.values():
            if job["step"] in (*_COSTLY, "table", "figure"):
                paths |= {path for path in job["outputs"] if not path.endswith((".evidence.parquet", ".safetensors"))}
    for path in paths:
        _copy(path, root, destination)
    for alias, path in ALIASES.items():
        if path in paths:
            shutil.copyfile(root / path, destination / alias)


def _job(record: Record) -> Job:
    settings, locations = record["settings"], {"treebank": record["name"]}
    if "url" in settings:
        locations["url"] = settings["url"]
    elif record["step"] == "fetch":
        locations["path"] = settings["path"] if Path(settings["path"]).exists() else str(project_file(settings["path"]))
    if record["step"] == "fetch":
        settings = settings | {"sha256": next(iter(record["outputs"].values()))}
    suffixes = tuple(path.removeprefix(record["name"]) for path in record["outputs"])
    inputs = {role: source["path"] for role, source in record["inputs"].items()}
    return Job(record["step"], record["name"], suffixes, inputs, settings, locations)


def _restore(path: str, stored: Path, destination: Path, jobs: dict[str, Job]) -> None:
    """Copy the costly files behind `path`, and add the cheap jobs to `jobs`, each after those that it reads."""
    if path.partition(".")[0] in jobs:
        return
    record = read_record(stored / record_path(path))
    if record["step"] not in _COSTLY:
        for source in record["inputs"].values():
            _restore(source["path"], stored, destination, jobs)
        jobs[record["name"]] = _job(record)
        return
    for file in (path, *verified(stored / path, "rebuilt").jobs):
        _copy(file, stored, destination)


def _run(jobs: list[Job], root: Path) -> None:
    for job in jobs:
        job.run(root)


def rebuild(stored: Path, destination: Path) -> list[str]:
    """Run the recorded cheap jobs again, and return the tables and figure data that came out differently."""
    if stored.resolve() == destination.resolve():
        raise InputError(f"{destination}: rebuild into another folder than the stored one")
    finals = records(stored, "tables", "figures")
    tables, jobs = [path for final in finals for path in final["outputs"] if path.endswith(".tsv")], dict[str, Job]()
    for path in tables:
        _restore(path, stored, destination, jobs)
    # One process takes all the jobs of a dataset, or of a table and its figure, so that they share what they read.
    stages: list[dict[str, list[Job]]] = [{}, {}, {}]
    for job in jobs.values():
        stage = {"fetch": 0, "select": 1, "decode": 1}.get(job.step, 2)
        stages[stage].setdefault(job.name.split("/")[1], []).append(job)
    progress = Progress("rebuilding", sum(map(len, stages[1:])))
    _run([job for group in stages[0].values() for job in group], destination)
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 4), multiprocessing.get_context("spawn")) as pool:
        for groups in stages[1:]:
            for _ in pool.map(_run, sorted(groups.values(), key=len, reverse=True), repeat(destination)):
                progress.advance()
    return [path for path in tables if (stored / path).read_bytes() != (destination / path).read_bytes()]
