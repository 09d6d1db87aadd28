"""What a script in `workflow/scripts/` is handed, and the record that is written when it ends."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError, UnusableGpuError
from deltaparse.hashes import sha256
from deltaparse.methods.resources import Resources
from deltaparse.progress import failing_in_one_line, log_to_stderr
from deltaparse.stored import write_text
from deltaparse.study.formats import fetched_model
from deltaparse.study.runs.audit import audit, check_inputs
from deltaparse.study.runs.provenance import (
    Record,
    environment,
    now,
    read_record,
    record_path,
    write_record,
)
from deltaparse.study.runs.staleness import same_settings, script_digest

# The kind of job that writes into each folder of the results, as records name it.
_STEPS = {
    "treebanks": "fetch",
    "sentences": "select",
    "lexicons": "lexicon",
    "models": "model",
    "grammars": "grammar",
    "trained": "train",
    "shards": "score",
    "scores": "gather",
    "trees": "decode",
    "controls": "decode",
    "counts": "count",
    "tables": "table",
    "figures": "figure",
    "replication": "document",
    "profile": "document",
}
# A job leaves its message here, and the run then stops instead of trying again.
UNUSABLE_GPU = "logs/unusable-gpu.txt"


class Job:
    """A rule's files and settings. The input `local` is the user's own files, which no job has recorded."""

    def __init__(self, snakemake: Any) -> None:
        outputs = {name: Path(path) for name, path in snakemake.output.items()}
        record = outputs.pop("record")
        self.chain = outputs.pop("chain", None)
        """Where a table or a figure keeps the text of its audit."""
        self.outputs = list(outputs.values())
        """The other outputs, in the rule's order."""
        self.root = Path(os.path.commonpath([record, self.outputs[0]]))
        """The results folder."""
        self.name = self._relative(self.outputs[0]).partition(".")[0]
        self.input: dict[str, Any] = defaultdict(list)
        """A path or a list of them, by name. One that the rule does not have is an empty list."""
        for role, given in snakemake.input.items():
            is_one = isinstance(given, str | Path)
            self.input[role] = Path(given) if is_one else list(map(Path, given))
        self.settings: dict[str, Any] = snakemake.params.get("settings", {})
        self.facts: dict[str, Any] = {}
        """What the script reports about its own work, for the record."""
        self.is_kept = False
        """Whether the outputs of an earlier run stay, with their record."""
        self.record: Record = {
            "name": self.name,
            "settings": {key: value for key, value in self.settings.items() if key != "locations"},
            "inputs": self._hashed_inputs(),
        }

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _hashed_inputs(self) -> dict[str, dict[str, str]]:
        """The files of a list are named `role/0`, `role/1` and so on."""
        paths: dict[str, Path] = {}
        for role, given in self.input.items():
            if isinstance(given, Path):
                paths[role] = given
            elif role != "local":
                paths |= {f"{role}/{number}": path for number, path in enumerate(given)}
        return {role: {"path": self._relative(path), "sha256": sha256(path)} for role, path in paths.items()}

    def listed(self, name: str) -> Path:
        """The input at this path within the results. Any other file would be missing from the job's record."""
        if not any(source["path"] == name for source in self.record["inputs"].values()):
            raise InputError(f"{self.name} reads {name}, so its rule must list that file under `input`")
        return self.root / name

    def hashed_outputs(self) -> dict[str, str]:
        return {self._relative(path): sha256(path) for path in self.outputs}

    def must_run(self) -> bool:
        """For costly outputs, which their rule marks `update`. They stay if their record has these settings and inputs.

        Snakemake runs a rule again whenever its script is newer, as it is after every upgrade.
        """
        try:
            earlier = read_record(self.root / record_path(self.name))
            is_intact = earlier["outputs"] == self.hashed_outputs()
        except (FileNotFoundError, InputError):
            return True
        has_same_settings = same_settings(earlier["settings"], self.settings, is_costly=True)
        has_same_inputs = earlier["inputs"] == self.record["inputs"]
        self.is_kept = is_intact and has_same_settings and has_same_inputs
        return not self.is_kept

    def resources(self, *roles: str) -> Resources:
        """The fetched models of these roles, on a device that this job has to itself."""
        locations = self.settings["locations"]
        return Resources(
            seed=self.settings["seed"],
            models={role: fetched_model(self.input[role], locations[role]) for role in roles},
            precision=self.settings["precision"],
            device_name=locations["device"],
            exclusive=True,
        )


def _script_in_a_record(script: Path) -> str:
    """The script's path within the workflow, such as `workflow/scripts/paper/table3.py`."""
    is_in_a_group = script.parent.parent.name == "scripts"
    group = f"{script.parent.name}/" if is_in_a_group else ""
    return f"workflow/scripts/{group}{script.name}"


def _write_record(job: Job, script: Path, started: str, seconds: float) -> None:
    folder = job.name.partition("/")[0]
    record = {"step": _STEPS.get(folder, folder), "script": _script_in_a_record(script), **job.record}
    # A workflow that is deployed as a module names its scripts by their web addresses.
    if script.is_file():
        record["script_digest"] = script_digest(script)
    record["outputs"] = job.hashed_outputs()
    record["environment"] = environment(job.facts.pop("device", "cpu"))
    record |= {"facts": job.facts, "started": started, "seconds": round(seconds, 1)}
    write_record(job.root / record_path(job.name), record)


@contextmanager
def recorded(snakemake: Any, script: str) -> Iterator[Job]:
    """Check the job's inputs, run the block, and record what it did. A table or a figure is then audited.

    Every script does its work inside it::

        with recorded(snakemake, __file__) as job:
            job.outputs[0].write_text(job.input["sentences"].read_text())
    """
    log_to_stderr(*map(Path, snakemake.log))
    with failing_in_one_line():
        started = now()
        clock = time.monotonic()
        job = Job(snakemake)
        check_inputs(job.root, job.record["inputs"].values())
        try:
            yield job
        except UnusableGpuError as error:
            write_text(job.root / UNUSABLE_GPU, str(error))
            raise
        if job.is_kept:
            return
        _write_record(job, Path(script), started, time.monotonic() - clock)
        if job.chain:
            chain = audit(job.outputs[0].with_suffix(".tsv"))
            write_text(job.chain, f"{chain}\n")
            if chain.problems:
                raise InputError(chain.complaint())
