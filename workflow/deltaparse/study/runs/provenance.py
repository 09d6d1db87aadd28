"""The record that each job writes of what it really used and made, and where it ran. It names no path or host."""

import hashlib
import os
import platform
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Any

from deltaparse.errors import InputError, repair
from deltaparse.files import PACKAGE
from deltaparse.hashes import code_digest, digest
from deltaparse.stored import damaged, parse_document, write_document
from deltaparse.study.runs import zipped
from deltaparse.study.runs.compat import unrecorded_precision
from deltaparse.version import __version__

FORMAT, VERSION = "deltaparse-provenance", 1
FOLDER = "provenance"
Record = dict[str, Any]
# From the most exact to the least.
PRECISIONS = ("float32", "float16", "half", "bfloat16", "int8")


def record_path(output: str) -> str:
    """Outputs of one job differ only after the first dot of their names, and share a record."""
    path = PurePosixPath(output)
    return f"{FOLDER}/{path.with_name(path.name.partition('.')[0])}.json"


def write_record(path: Path, record: Record) -> None:
    write_document(path, FORMAT, VERSION, record | {"checksum": digest(record)}, seal=False)


def record_bytes(path: Path) -> bytes:
    folder = next((folder for folder in path.parents if folder.name == FOLDER), path.parent)
    return zipped.read_bytes(path, folder)


def read_record(path: Path) -> Record:
    """Refuses a record that has changed since its job wrote it."""
    document = parse_document(path, record_bytes(path), FORMAT, VERSION)
    envelope = "format", "version", "checksum"
    record = {key: value for key, value in document.items() if key not in envelope}
    if digest(record) != document.get("checksum"):
        raise damaged(path, "the record does not match its own checksum")
    return record


def record_of(root: Path, output: str) -> Record:
    """The record of the job that wrote a file of the results folder."""
    try:
        return read_record(root / record_path(output))
    except FileNotFoundError:
        missing = root / record_path(output)
        raise InputError(f"{missing} is missing. {repair(root / output)}") from None


def root_of(file: Path) -> Path | None:
    """The results folder that holds the file. Links are not followed: one into a data store belongs where it lies."""
    above = Path(os.path.normpath(file.absolute())).parents
    return next((root for root in above if (root / FOLDER).is_dir()), None)


def check_against_record(file: Path, data: bytes) -> None:
    """For a file that has no seal. If it lies in a results folder, its job's record has its hash."""
    if root := root_of(file):
        path = Path(os.path.normpath(file.absolute())).relative_to(root).as_posix()
        with suppress(FileNotFoundError):
            expected = read_record(root / record_path(path))["outputs"].get(path)
            if expected not in (None, hashlib.sha256(data).hexdigest()):
                raise damaged(file, "it was altered after it was written")


def record_paths(root: Path, folder: str = "") -> list[Path]:
    if not (root / FOLDER).is_dir():
        raise InputError(f"{root}: not a results folder, since it has no {FOLDER}/")
    wanted = root / FOLDER / folder
    in_zip = (path for path in zipped.paths(root / FOLDER) if path.is_relative_to(wanted))
    return sorted(path for path in {*wanted.rglob("*.json"), *in_zip} if path.match("[!.]*.json"))


def records(root: Path, *folders: str) -> list[Record]:
    """The records of the jobs that wrote into `folders`, or of all jobs."""
    return [read_record(path) for folder in folders or [""] for path in record_paths(root, folder)]


def computing_runs(facts: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The runs that computed a shard's scores, also where a later run took them from an archive."""
    for run in facts.get("runs", ()):
        yield from computing_runs(run) if "runs" in run else [run]


def precisions_of_runs(facts: Mapping[str, Any], asked: str) -> list[str]:
    """Those in which a shard was really computed, which on some machines is not the one that was asked for."""
    runs = computing_runs(facts)
    used = {run.get("precision") or unrecorded_precision(run, asked) for run in runs}
    return sorted(used, key=PRECISIONS.index)


def precisions_of_scores(root: Path, scores: Path) -> list[str]:
    gathered = record_of(root, scores.relative_to(root).as_posix())
    shards = (record_of(root, shard["path"]) for shard in gathered["inputs"].values())
    used: set[str] = set()
    for shard in shards:
        used.update(precisions_of_runs(shard["facts"], shard["settings"]["precision"]))
    return sorted(used, key=PRECISIONS.index)


_PACKAGES = ("numpy", "scipy", "pandas", "pyarrow", "matplotlib", "torch", "transformers", "tokenizers")


def _git(*arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, cwd=PACKAGE, capture_output=True, text=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


@cache
def code() -> dict[str, Any]:
    """The commit is that of the library's own checkout, if it runs from one. The digest names the code either way."""
    tracked = _git("ls-files", "--error-unmatch", "__init__.py")
    all_but_results = ":/", ":(top,exclude)results"
    changes = _git("status", "--porcelain", "--", *all_but_results) if tracked else None
    return {
        "version": __version__,
        "commit": _git("rev-parse", "HEAD") if tracked else None,
        "dirty": None if changes is None else bool(changes),
        "digest": code_digest(PACKAGE),
    }


@cache
def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if "model name" in line)
    return next(names, platform.machine())


@cache
def package_version(name: str) -> str:
    return metadata.version(name)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def environment(device: str = "cpu") -> dict[str, Any]:
    """Lists the versions of the numerical packages that this process has imported."""
    return {
        "code": code(),
        "python": platform.python_version(),
        "packages": {name: package_version(name) for name in (*_PACKAGES, "gensim") if name in sys.modules},
        "device": device,
        "processor": processor(),
        "slurm_job": os.environ.get("SLURM_JOB_ID"),
    }
