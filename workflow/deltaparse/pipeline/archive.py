"""Keeps the small and costly part of a run, and makes every table and figure again from it with no model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.store.audit import ALIASES, verified
from deltaparse.store.provenance import Record, read_record, record_path, records

_COSTLY = ("gather", "grammar", "train", "model", "count")
_STAGES = {"fetch": "treebanks", "select": "datasets", "decode": "datasets", "table": "results", "figure": "results"}


def _copy(path: str, source: Path, destination: Path) -> None:
    (destination / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source / path, destination / path)


def _worth_keeping(job: Record, jobs: Mapping[str, Record]) -> set[str]:
    """The costly files behind a job. Counts stand in for the scores behind them, which would be too large."""
    own = job["outputs"] if job["step"] in (*_COSTLY, "table", "figure") else ()
    paths = {path for path in own if not path.endswith((".evidence.parquet", ".safetensors"))}
    sources = () if job["step"] == "count" else job["inputs"].values()
    return paths.union(*(_worth_keeping(jobs[record_path(source["path"])], jobs) for source in sources))


def archive(root: Path, destination: Path) -> None:
    """Copy the tables and figures with their records, score matrices, counts and grammars, but no treebank text."""
    paths: set[str] = set()
    for final in records(root, "tables", "figures"):
        chain = verified(root / next(iter(final["outputs"])), "copied")
        paths |= chain.jobs.keys() | _worth_keeping(final, chain.jobs)
    for path in paths:
        _copy(path, root, destination)
    for alias, path in ALIASES.items():
        if path in paths:
            shutil.copyfile(root / path, destination / alias)


def _restore(path: str, stored: Path, destination: Path, cheap: dict[str, str]) -> None:
    """Copy the costly files behind `path`. Add each cheap job's name and step to `cheap`, after those that it reads."""
    if path.partition(".")[0] in cheap:
        return
    record = read_record(stored / record_path(path))
    if record["step"] not in _COSTLY:
        for source in record["inputs"].values():
            _restore(source["path"], stored, destination, cheap)
        cheap[record["name"]] = record["step"]
        return
    for file in (path, *verified(stored / path, "rebuilt").jobs):
        _copy(file, stored, destination)


def _replay(cheap: dict[str, str], stored: Path, destination: Path) -> None:
    groups: dict[str, dict[str, list[str]]] = {stage: {} for stage in _STAGES.values()}
    for name, step in cheap.items():
        groups[_STAGES[step]].setdefault(name.split("/")[1], []).append(str(stored.resolve() / record_path(name)))
    here = Path(__file__).parent
    command = [sys.executable, "-P", here / "launch.py", "replay", Path.cwd(), destination.resolve()]
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.json")
        config.write_text(json.dumps({"command": list(map(str, command)), "records": groups}), encoding="utf-8")
        options = ["--snakefile", here / "rebuild.smk", "--directory", folder, "--configfile", config, "--quiet", "all"]
        cores = str(min(os.cpu_count() or 1, 4))
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", "--cores", cores, "--scheduler", "greedy", *map(str, options)]
        )
    if done.returncode:
        raise InputError(f"{stored} could not be rebuilt; the cause is above")


def _same_numbers(stored: Path, rebuilt: Path) -> bool:
    """A later release may add columns after those that were stored."""
    old, new = (path.read_text(encoding="utf-8").split("\n") for path in (stored, rebuilt))
    return len(old) == len(new) and all(b == a or b.startswith(a + "\t") for a, b in zip(old, new, strict=True))


def remake(paths: Iterable[str], stored: Path, destination: Path) -> None:
    """Make these files of an archive in `destination`, with the cheap files behind them."""
    cheap: dict[str, str] = {}
    for path in paths:
        _restore(path, stored, destination, cheap)
    _replay(cheap, stored, destination)


def rebuild(stored: Path, destination: Path) -> list[str]:
    """Run the recorded cheap jobs again, and return the tables and figure data that came out differently."""
    if stored.resolve() == destination.resolve():
        raise InputError(f"{destination}: rebuild into another folder than the stored one")
    finals = records(stored, "tables", "figures")
    tables = [path for final in finals for path in final["outputs"] if path.endswith(".tsv")]
    remake(tables, stored, destination)
    return [path for path in tables if not _same_numbers(stored / path, destination / path)]
