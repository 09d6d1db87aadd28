"""Follows a result back to the downloads, and checks every hash on the way."""

import os
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from deltaparse.errors import InputError, repair
from deltaparse.hashes import canonical, sha256
from deltaparse.stored import damaged
from deltaparse.study.provenance import (
    FOLDER,
    Record,
    computing_runs,
    precisions_of_runs,
    read_record,
    record_of,
    record_path,
    root_of,
)

# An archive has a copy of these at its top.
ALIASES = {"summary.tsv": "tables/summary.tsv"}
_ALTERED_RECORD = "the record was altered, or a later release wrote it"
_FROM_A_COPY = "To repair it: copy it again from the archive's source, or run deltaparse archive on the original run"


@dataclass
class Audit:
    """`files` gives each path's state: ok, absent or altered. `problems` says why the audit fails, if it does."""

    root: Path
    target: str
    jobs: dict[str, Record] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    _stale_readers: dict[str, str] = field(default_factory=dict)

    def visit(self, path: str, expected: str | None, reader: str | None = None) -> None:
        """Check `path` against the hash that its `reader` recorded, and then against the job that wrote it."""
        name = record_path(path)
        fresh = name not in self.jobs
        if fresh:
            try:
                self.jobs[name] = read_record(self.root / name)
            except FileNotFoundError:
                self.problems[name] = f"the record is missing, so the chain of {path} is broken"
            except InputError:
                self.problems[name] = _ALTERED_RECORD
        record = self.jobs.get(name)
        written = record["outputs"].get(path) if record else expected
        if record and written is None:
            self.problems[path] = f"{name} does not list this file"
        elif expected not in (None, written):
            self.problems[path] = "it was made again with other content after a later step had read it"
            self._stale_readers[path] = reader or path
        if path not in self.files:
            file = self.root / path
            self.files[path] = "absent" if not file.is_file() else "ok" if sha256(file) == written else "altered"
            if self.files[path] == "altered" and written:
                self.problems[path] = "the file was altered after it was written"
        if record and fresh:
            for sibling in record["outputs"].keys() - {path}:
                self.visit(sibling, None)
            for source in record["inputs"].values():
                self.visit(source["path"], source["sha256"], path)

    @property
    def verdict(self) -> str:
        states = list(self.files.values())
        counts = ", ".join(f"{states.count(state)} {state}" for state in ("ok", "absent", "altered"))
        return f"{self.target}: audit {'FAILED' if self.problems else 'passed'}; {len(self.jobs)} jobs; files: {counts}"

    def command_path(self, path: str) -> str:
        """A file of the results folder, as it would be typed in the current one."""
        return shlex.quote(os.path.relpath(self.root / path))

    def advice(self) -> dict[str, str]:
        """Each problem, with how to repair it. No workflow can run in an archive, which has no treebanks."""
        advised = {}
        for path, problem in self.problems.items():
            remade = self.root / self._stale_readers.get(path, ALIASES.get(path, path))
            is_archive = path in ALIASES or not (self.root / "logs").is_dir()
            advised[path] = f"{problem}. {_FROM_A_COPY if is_archive else repair(remade)}"
        return advised

    def complaint(self) -> str:
        return "\n".join(f"{os.path.relpath(self.root / path)}: {advice}" for path, advice in self.advice().items())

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
            lines.append(f"{record['step']}: {record['name']}")
            if "script" in record:
                lines.append(f"  script    {record['script']}")
            lines += [f"  wrote     {path}  {sha}  [{self.files[path]}]" for path, sha in record["outputs"].items()]
            lines += [f"  read      {source['path']}" for source in record["inputs"].values()]
            lines.append(f"  settings  {canonical(record['settings'])}")
            lines += [f"  {key:<9} {canonical(value)}" for key, value in record["facts"].items()]
            lines += [f"  ran       {record['started']}, {record['seconds']} s, {canonical(record['environment'])}", ""]
        lines += [f"absent: {path}" for path, state in sorted(self.files.items()) if state == "absent"]
        lines += [f"FAILED: {path}: {problem}" for path, problem in self.advice().items()]
        return "\n".join([*lines, self.verdict])


def audit(file: Path) -> Audit:
    """Needs only the results folder, wherever it has been copied."""
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    if not (root := root_of(file)):
        raise InputError(f"{file}: no folder above it has {FOLDER}/, so it is not part of a results folder")
    found = Audit(root, Path(os.path.normpath(file.absolute())).relative_to(root).as_posix())
    original = ALIASES.get(found.target, found.target)
    found.visit(original, None)
    written = found.jobs.get(record_path(original), {}).get("outputs", {}).get(original)
    if original != found.target and sha256(file) != written:
        found.problems[found.target] = f"the file was altered: it should be a copy of {original}"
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


WIDTH = 118
# The most lines under each heading, so that the whole has at most 40.
_ROOM = {"failed": 5, "data": 9, "models": 5, "settings": 9, "code": 4, "absent": 3, "commands": 4}


def _jobs_of(chain: Audit, *steps: str) -> list[Record]:
    return [job for job in chain.jobs.values() if job["step"] in steps]


def _data(chain: Audit) -> Iterator[str]:
    for job in _jobs_of(chain, "select"):
        name, count, settings = job["name"].split("/")[1], job["facts"]["sentences"], job["settings"]
        line = f"{name}: a seeded sample of {count}" if settings.get("subsample") else f"{name}: {count}"
        line += f" sentences of up to {settings['max_words']} words" if settings.get("max_words") else " sentences"
        whole = [gathered for gathered in _jobs_of(chain, "gather") if _scores_all_of(chain, gathered, name)]
        scored = max((gathered["facts"]["sentences"] for gathered in whole), default=count)
        if scored < count:
            line += f"; {scored} were scored, since a repeated sentence is scored once"
        yield line
    for job in _jobs_of(chain, "fetch"):
        settings, checksum = job["settings"], next(iter(job["outputs"].values()))
        origin = [settings.get("treebank"), settings.get("tag"), settings.get("licence")]
        yield f"{', '.join(filter(None, [PurePosixPath(job['name']).name, *origin]))}, SHA-256 {checksum[:12]}"


def _scores_all_of(chain: Audit, gathered: Record, dataset: str) -> bool:
    """Rather than a scorer's own subsample of it."""
    prefix = gathered["name"].replace("scores/", "shards/", 1)
    shards = (job for job in _jobs_of(chain, "score") if job["name"].startswith(f"{prefix}-"))
    return prefix.split("/")[1] == dataset and not any(job["settings"]["scorer"].get("subsample") for job in shards)


def _plain(values: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in values.items() if not isinstance(value, dict | None))


def _settings(chain: Audit) -> Iterator[str]:
    """A score's identity has the settings that were used, and none that its estimator ignores."""
    for job in _jobs_of(chain, "score"):
        settings = job["settings"]
        precision = " and ".join(precisions_of_runs(job["facts"], settings["precision"]))
        types = {name for run in computing_runs(job["facts"]) for name in run.get("types", {}).values()}
        if precision == "half" and types:
            precision += f" ({' and '.join(sorted(types))})"
        scorer, used = job["name"].split("/")[2], job["facts"]["identity"]["settings"]
        yield f"{scorer}: {_plain(used)}, seed {settings['seed']}, {precision}"
    variants = (name for job in _jobs_of(chain, "decode") for name in job["settings"]["variants"])
    if names := sorted(set(variants)):
        yield f"decoded under: {', '.join(names)}"


def _code(chain: Audit) -> Iterator[str]:
    if script := next(iter(chain.jobs.values())).get("script"):
        yield script
    runs = [run for job in chain.jobs.values() for run in (job["environment"], *computing_runs(job["facts"]))]
    versions, commits = dict[str, None](), dict[str, None]()
    for code in (run["code"] for run in runs):
        commit = (code["commit"] or code["digest"])[:7]
        versions[code["version"]] = commits[f"{commit}+changes" if code["dirty"] else commit] = None
    yield f"deltaparse {', '.join(versions)}, at {', '.join(commits)}"
    yield f"ran on {'; '.join(sorted({run['device'] for run in runs}))}"


def _absent(chain: Audit) -> Iterator[str]:
    absent = Counter(path.partition("/")[0] for path, state in chain.files.items() if state == "absent")
    if absent:
        yield f"{absent.total()} files, in {', '.join(absent)}. Their hashes are checked between the records."
        yield "An archive leaves out treebank text, which is not ours to pass on, and whatever is quick to make again."


def _commands(chain: Audit) -> Iterator[str]:
    if (chain.root / "treebanks").is_dir():
        yield f"make it again:  snakemake {chain.command_path(chain.target)} --force, with the run's --configfile"
    else:
        yield f"make it again:  deltaparse rebuild {chain.command_path('')} results/rebuilt"
    yield f"every hash:     deltaparse audit --full {chain.command_path(chain.target)}"


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    wrapped = [
        part
        for line in dict.fromkeys(lines)
        for part in textwrap.wrap(
            line, WIDTH - 10, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
        )
    ]
    if len(wrapped) > (room := _ROOM[heading]):
        wrapped[room - 1 :] = [f"and {len(wrapped) - room + 1} more lines; see --full"]
    return [f"{'' if number else heading:<10}{line}" for number, line in enumerate(wrapped)]


def summarise(chain: Audit) -> str:
    sections = {
        "failed": (f"{path}: {problem}" for path, problem in chain.advice().items()),
        "data": _data(chain),
        "models": (
            f"{job['facts']['name']}, revision {job['facts']['revision'][:12]}" for job in _jobs_of(chain, "model")
        ),
        "settings": _settings(chain),
        "code": _code(chain) if chain.jobs else (),
        "absent": _absent(chain),
        "commands": _commands(chain),
    }
    return "\n".join(
        [chain.verdict, *(line for heading, lines in sections.items() for line in _section(heading, lines))]
    )
