"""Follows a result back to the downloads, and checks every hash on the way."""

import os
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError, repair
from deltaparse.hashes import canonical, digest, sha256
from deltaparse.stored import damaged
from deltaparse.study.runs.provenance import (
    FOLDER,
    Record,
    read_record,
    record_of,
    record_path,
    root_of,
)

_ALTERED_RECORD = "the record was altered, or a later release wrote it"
_FROM_A_COPY = "To repair it: copy it again from the archive's source, or run deltaparse archive on the original run"


def identifier(record: Record) -> str:
    """A short name for what a job made and all that it read. A document prints it under a table or a figure."""
    return digest([record["inputs"], record.get("outputs")])[:8]


@dataclass
class Audit:
    """`files` gives each path's state: ok, absent or altered. `problems` says why the audit fails, if it does."""

    root: Path
    target: str
    jobs: dict[str, Record] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    _stale_readers: dict[str, str] = field(default_factory=dict)

    def _read_record(self, name: str, path: str) -> None:
        try:
            self.jobs[name] = read_record(self.root / name)
        except FileNotFoundError:
            self.problems[name] = f"the record is missing, so the chain of {path} is broken"
        except InputError:
            self.problems[name] = _ALTERED_RECORD

    def _check_file(self, path: str, written: str | None) -> None:
        file = self.root / path
        if not file.is_file():
            self.files[path] = "absent"
        elif sha256(file) == written:
            self.files[path] = "ok"
        else:
            self.files[path] = "altered"
            if written:
                self.problems[path] = "the file was altered after it was written"

    def visit(self, path: str, expected: str | None, reader: str | None = None) -> None:
        """Check `path` against the hash that its `reader` recorded, and then against the job that wrote it."""
        name = record_path(path)
        is_new_job = name not in self.jobs
        if is_new_job:
            self._read_record(name, path)
        record = self.jobs.get(name)
        written = record["outputs"].get(path) if record else expected
        if record and written is None:
            self.problems[path] = f"{name} does not list this file"
        elif expected not in (None, written):
            self.problems[path] = "it was made again with other content after a later step had read it"
            self._stale_readers[path] = reader or path
        if path not in self.files:
            self._check_file(path, written)
        if record and is_new_job:
            for sibling in record["outputs"].keys() - {path}:
                self.visit(sibling, None)
            for source in record["inputs"].values():
                self.visit(source["path"], source["sha256"], path)

    @property
    def verdict(self) -> str:
        states = Counter(self.files.values())
        counts = ", ".join(f"{states[state]} {state}" for state in ("ok", "absent", "altered"))
        outcome = "FAILED" if self.problems else "passed"
        return f"{self.target}: audit {outcome}; {len(self.jobs)} jobs; files: {counts}"

    def command_path(self, path: str) -> str:
        """A file of the results folder, as it would be typed in the current one."""
        return shlex.quote(os.path.relpath(self.root / path))

    def advice(self) -> dict[str, str]:
        """Each problem, with how to repair it. No workflow can run in an archive, which has no treebanks."""
        is_archive = not (self.root / "logs").is_dir()
        advised = {}
        for path, problem in self.problems.items():
            remade = self.root / self._stale_readers.get(path, path)
            advised[path] = f"{problem}. {_FROM_A_COPY if is_archive else repair(remade)}"
        return advised

    def complaint(self) -> str:
        lines = []
        for path, advice in self.advice().items():
            lines.append(f"{os.path.relpath(self.root / path)}: {advice}")
        return "\n".join(lines)

    def _in_full(self, record: Record) -> list[str]:
        lines = [f"{record['step']}: {record['name']}"]
        if "script" in record:
            lines.append(f"  script    {record['script']}")
        for path, checksum in record["outputs"].items():
            lines.append(f"  wrote     {path}  {checksum}  [{self.files[path]}]")
        lines += [f"  read      {source['path']}" for source in record["inputs"].values()]
        lines.append(f"  settings  {canonical(record['settings'])}")
        lines += [f"  {key:<9} {canonical(value)}" for key, value in record["facts"].items()]
        where = canonical(record["environment"])
        return [*lines, f"  ran       {record['started']}, {record['seconds']} s, {where}"]

    def as_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "ok": not self.problems,
            "problems": self.problems,
            "advice": self.advice(),
            "files": dict(sorted(self.files.items())),
            "jobs": list(self.jobs.values()),
        }

    def __str__(self) -> str:
        lines = []
        for record in self.jobs.values():
            lines += [*self._in_full(record), ""]
        absent = sorted(path for path, state in self.files.items() if state == "absent")
        lines += [f"absent: {path}" for path in absent]
        lines += [f"FAILED: {path}: {problem}" for path, problem in self.advice().items()]
        return "\n".join([*lines, self.verdict])


def audit(file: Path) -> Audit:
    """Follow a file back to the downloads. This needs only the results folder, wherever it has been copied."""
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    if not (root := root_of(file)):
        raise InputError(f"{file}: no folder above it has {FOLDER}/, so it is not part of a results folder")
    found = Audit(root, Path(os.path.normpath(file.absolute())).relative_to(root).as_posix())
    found.visit(found.target, None)
    return found


def audit_jobs(root: Path, records: Iterable[str]) -> Audit:
    """One audit of all that some jobs wrote. Their records are named within the provenance folder."""
    found = Audit(root, "")
    for name in records:
        try:
            found.visit(next(iter(read_record(root / FOLDER / name)["outputs"])), None)
        except InputError:
            found.problems[f"{FOLDER}/{name}"] = _ALTERED_RECORD
    return found


def check_inputs(root: Path, inputs: Iterable[Mapping[str, str]]) -> None:
    """Before files are joined: each is as its job wrote it, and those made from another were made from this one.

    Each input has its `path` and its present `sha256`.
    """
    present = {given["path"]: given["sha256"] for given in inputs}
    for path, checksum in present.items():
        record = record_of(root, path)
        if record["outputs"].get(path) != checksum:
            raise damaged(root / path, "it was altered after it was written")
        for source in record["inputs"].values():
            if present.get(source["path"], source["sha256"]) != source["sha256"]:
                check_inputs(root, [{"path": source["path"], "sha256": present[source["path"]]}])
                raise InputError(f"{root / path} was made from an earlier {source['path']}. {repair(root / path)}")


def verified(file: Path, use: str) -> Audit:
    """The file's audit, which must pass first. `use` is the participle for what a failure prevents."""
    chain = audit(file)
    if chain.problems:
        raise InputError(f"{file} fails its audit, so nothing was {use}.\n{chain.complaint()}")
    return chain
