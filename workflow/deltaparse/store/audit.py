"""Follows a result back to the downloads, and checks every hash on the way."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.files import canonical, sha256
from deltaparse.store.provenance import FOLDER, Record, read_record, record_path

# An archive has a copy of these at its top.
ALIASES = {"summary.tsv": "tables/summary.tsv"}


@dataclass
class Audit:
    """`files` gives each path's state: ok, absent or altered. `problems` says why the audit fails, if it does."""

    root: Path
    target: str
    jobs: dict[str, Record] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def visit(self, path: str, expected: str | None) -> None:
        """Check `path` against the hash that its reader recorded, and then against the job that wrote it."""
        name = record_path(path)
        fresh = name not in self.jobs
        if fresh:
            try:
                self.jobs[name] = read_record(self.root / name)
            except FileNotFoundError:
                self.problems[name] = f"the record is missing, so the chain of {path} is broken"
            except InputError:
                self.problems[name] = "the record was altered, or a later release wrote it"
        record = self.jobs.get(name)
        written = record["outputs"].get(path) if record else expected
        if record and written is None:
            self.problems[path] = f"{name} does not list this file"
        elif expected not in (None, written):
            self.problems[path] = "it was made again with other content after a later step had read it"
        if path not in self.files:
            file = self.root / path
            self.files[path] = "absent" if not file.is_file() else "ok" if sha256(file) == written else "altered"
            if self.files[path] == "altered" and written:
                self.problems[path] = "the file was altered after it was written"
        if record and fresh:
            for sibling in record["outputs"].keys() - {path}:
                self.visit(sibling, None)
            for source in record["inputs"].values():
                self.visit(source["path"], source["sha256"])

    @property
    def verdict(self) -> str:
        states = list(self.files.values())
        counts = ", ".join(f"{states.count(state)} {state}" for state in ("ok", "absent", "altered"))
        return f"{self.target}: audit {'FAILED' if self.problems else 'passed'}; {len(self.jobs)} jobs; files: {counts}"

    def command_path(self, path: str) -> str:
        """A file of the results folder, as it would be typed in the current one."""
        return shlex.quote(os.path.relpath(self.root / path))

    def as_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "ok": not self.problems,
            "problems": self.problems,
            "files": dict(sorted(self.files.items())),
            "jobs": list(self.jobs.values()),
        }

    def __str__(self) -> str:
        lines = []
        for record in self.jobs.values():
            lines.append(f"{record['step']}: {record['name']}")
            lines += [f"  wrote     {path}  {sha}  [{self.files[path]}]" for path, sha in record["outputs"].items()]
            lines += [f"  read      {source['path']}" for source in record["inputs"].values()]
            lines.append(f"  settings  {canonical(record['settings'])}")
            lines += [f"  {key:<9} {canonical(value)}" for key, value in record["facts"].items()]
            lines += [f"  ran       {record['started']}, {record['seconds']} s, {canonical(record['environment'])}", ""]
        lines += [f"absent: {path}" for path, state in sorted(self.files.items()) if state == "absent"]
        lines += [f"FAILED: {path}: {problem}" for path, problem in self.problems.items()]
        return "\n".join([*lines, self.verdict])


def audit(file: Path) -> Audit:
    """Needs only the results folder, wherever it has been copied."""
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    # Not resolved: a link into a data store still belongs to the folder that holds the link.
    file = Path(os.path.normpath(file.absolute()))
    for root in file.parents:
        if (root / FOLDER).is_dir():
            found = Audit(root, file.relative_to(root).as_posix())
            original = ALIASES.get(found.target, found.target)
            found.visit(original, None)
            written = found.jobs.get(record_path(original), {}).get("outputs", {}).get(original)
            if original != found.target and sha256(file) != written:
                found.problems[found.target] = f"the file was altered: it should be a copy of {original}"
            return found
    raise InputError(f"{file}: no folder above it has {FOLDER}/, so it is not part of a results folder")


def verified(file: Path, use: str) -> Audit:
    """The file's audit, which must pass first. `use` is the participle for what a failure prevents."""
    chain = audit(file)
    if chain.problems:
        raise InputError(f"{file} fails its audit, so nothing was {use}; see `deltaparse audit`")
    return chain
