"""Keeps the small and costly part of a run, and makes every table and figure again from it with no model."""

import shutil
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.files import project_file, sha256
from deltaparse.pipeline.job import Job
from deltaparse.progress import Progress
from deltaparse.store.audit import ALIASES, audit
from deltaparse.store.provenance import Record, read_record, record_path, records

_COSTLY = ("gather", "grammar", "train", "model")


def _copy(path: str, source: Path, destination: Path) -> None:
    (destination / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source / path, destination / path)


def archive(root: Path, destination: Path) -> None:
    """Copy the tables and figures with their records, score matrices and grammars. No treebank text goes with them."""
    paths: set[str] = set()
    for final in records(root, "tables", "figures"):
        chain = audit(root / next(iter(final["outputs"])))
        if chain.problems:
            raise InputError(f"{root / chain.target} fails its audit, so nothing was copied")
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


def rebuild(stored: Path, destination: Path) -> list[str]:
    """Run the recorded cheap jobs again, and return the tables and figure data that came out differently."""
    if stored.resolve() == destination.resolve():
        raise InputError(f"{destination}: rebuild into another folder than the stored one")
    finals, done = records(stored, "tables", "figures"), set[str]()

    def make(path: str) -> None:
        name = record_path(path)
        record = read_record(stored / name)
        if record["step"] in _COSTLY:
            if sha256(stored / path) != record["outputs"][path]:
                raise InputError(f"{stored / path}: the file was altered after it was written")
            for file in (path, *audit(stored / path).jobs):
                if not (destination / file).exists() or file in (path, name):
                    _copy(file, stored, destination)
        elif name not in done:
            for source in record["inputs"].values():
                if source["path"] not in done:
                    make(source["path"])
            _job(record).run(destination)
        done.update((name, path))

    progress = Progress("rebuilding", len(finals))
    tables = [path for final in finals for path in final["outputs"] if path.endswith(".tsv")]
    for path in tables:
        make(path)
        progress.advance()
    return [path for path in tables if (stored / path).read_bytes() != (destination / path).read_bytes()]
