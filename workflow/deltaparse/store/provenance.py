"""The record that each job writes of what it really used and made. Paths are relative to the results folder."""

import hashlib
import os
from pathlib import Path, PurePosixPath
from typing import Any

from deltaparse.errors import InputError, repair
from deltaparse.files import digest, read_document, write_document
from deltaparse.seal import damaged

FORMAT, VERSION = "deltaparse-provenance", 1
FOLDER = "provenance"
Record = dict[str, Any]
# What a step reports about its own work.
Facts = dict[str, Any]


def record_path(output: str) -> str:
    """Outputs of one job differ only after the first dot of their names, and share a record."""
    path = PurePosixPath(output)
    return f"{FOLDER}/{path.with_name(path.name.partition('.')[0])}.json"


def write_record(path: Path, record: Record) -> None:
    write_document(path, FORMAT, VERSION, record | {"checksum": digest(record)}, seal=False)


def read_record(path: Path) -> Record:
    """Refuses a record that has changed since its job wrote it."""
    document = read_document(path, FORMAT, VERSION)
    record = {key: value for key, value in document.items() if key not in ("format", "version", "checksum")}
    if digest(record) != document.get("checksum"):
        raise damaged(path, "the record does not match its own checksum")
    return record


def record_of(root: Path, output: str) -> Record:
    """The record of the job that wrote a file of the results folder."""
    try:
        return read_record(root / record_path(output))
    except FileNotFoundError:
        raise InputError(f"{root / record_path(output)} is missing. {repair(root / output)}") from None


def root_of(file: Path) -> Path | None:
    """The results folder that holds the file. Links are not followed: one into a data store belongs where it lies."""
    return next((root for root in Path(os.path.normpath(file.absolute())).parents if (root / FOLDER).is_dir()), None)


def check_against_record(file: Path, data: bytes) -> None:
    """For a file that has no seal. If it lies in a results folder, its job's record has its hash."""
    if root := root_of(file):
        path = Path(os.path.normpath(file.absolute())).relative_to(root).as_posix()
        record = root / record_path(path)
        expected = read_record(record)["outputs"].get(path) if record.is_file() else None
        if expected not in (None, hashlib.sha256(data).hexdigest()):
            raise damaged(file, "it was altered after it was written")


def records(root: Path, *folders: str) -> list[Record]:
    """The records of the jobs that wrote into `folders`, or of all jobs."""
    if not (root / FOLDER).is_dir():
        raise InputError(f"{root}: not a results folder, since it has no {FOLDER}/")
    paths = (path for folder in folders or [""] for path in sorted((root / FOLDER / folder).rglob("[!.]*.json")))
    return [read_record(path) for path in paths]
