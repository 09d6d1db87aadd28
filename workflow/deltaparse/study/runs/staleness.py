"""Whether a job's results are out of date, judged by its record alone.

Snakemake judges by times and by its own folder. Both mislead once results are copied, or are touched.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.hashes import code_digest
from deltaparse.study.runs.provenance import FOLDER, Record, read_record, record_path


@dataclass(frozen=True)
class Planned:
    """A job as today's config and rules would run it."""

    record: Path
    settings: Mapping[str, Any]
    inputs: Sequence[Path]
    """The files of other jobs that it reads."""
    script: Path | None
    is_costly: bool
    """A costly job keeps its outputs when only its script, or the description of its result, has changed."""

    @property
    def root(self) -> Path:
        """The results folder."""
        return next(folder.parent for folder in self.record.parents if folder.name == FOLDER)


@cache
def script_digest(script: Path) -> str:
    return code_digest(script, exact=False)


def same_settings(recorded: Mapping[str, Any], wanted: Mapping[str, Any], *, is_costly: bool) -> bool:
    # Facts only describe a result. Release 0.2.0 called them `about`.
    ignored = {"locations", "facts", "about"} if is_costly else {"locations"}
    return all(recorded.get(key) == wanted.get(key) for key in (recorded.keys() | wanted.keys()) - ignored)


class Records:
    """Reads each record once. One that is missing or damaged is for the audit to report."""

    def __init__(self) -> None:
        self._read: dict[Path, Record | None] = {}

    def _record(self, path: Path) -> Record | None:
        if path not in self._read:
            try:
                self._read[path] = read_record(path)
            except (OSError, InputError):
                self._read[path] = None
        return self._read[path]

    def why_stale(self, job: Planned) -> str | None:
        record = self._record(job.record)
        if record is None:
            return None
        if not same_settings(record["settings"], job.settings, is_costly=job.is_costly):
            return "it was made with other settings or code, or from a file of yours that has changed since"
        if job.script and not job.is_costly and record.get("script_digest") != script_digest(job.script):
            return "its script has changed"
        read = {source["path"]: source["sha256"] for source in record["inputs"].values()}
        if {job.root / path for path in read} != set(job.inputs):
            return "it was made from other files"
        for path, checksum in read.items():
            source = self._record(job.root / record_path(path))
            if source and source["outputs"].get(path, checksum) != checksum:
                return f"it was made from an earlier {path}"
        return None
