"""The checks that a run makes as it starts and as it ends."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from deltaparse.errors import ConfigError
from deltaparse.study.audit import audit_jobs
from deltaparse.study.provenance import FOLDER

_STALE = "it was made with other settings, or from a file of yours that has changed since"
_CHOICES = """\
  snakemake --profile slurm                           the same run on a cluster
  snakemake --cores 2 --configfile config/cpu.yaml    real treebanks, smaller models
  snakemake --cores 2 --configfile config/demo.yaml   a few minutes
  snakemake --cores 2 --config require_gpu=False      run it here all the same"""


def _obstacle() -> str | None:
    """Asks torch if this environment has it; with conda deployment, only the jobs' environment may."""
    if find_spec("torch"):
        from deltaparse.models.device import choose

        try:
            choose("gpu")
        except ConfigError as error:
            return str(error).removeprefix("there is no GPU to use: ")
        return None
    listed = shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
    return None if listed else "nvidia-smi lists none"


def require_gpu() -> None:
    if obstacle := _obstacle():
        raise SystemExit(
            "deltaparse: this configuration is meant for GPUs, and there is neither one here nor a cluster: "
            f"{obstacle}. Nothing was downloaded. Choose one of:\n{_CHOICES}"
        )


def _agree(recorded: Any, wanted: Any) -> bool:
    """Only keys that both have are compared, since a later release may add a setting. The code is no setting."""
    if isinstance(recorded, dict) and isinstance(wanted, dict):
        return all(_agree(recorded[key], wanted[key]) for key in recorded.keys() & wanted.keys() - {"code"})
    if isinstance(recorded, list) and isinstance(wanted, list):
        return len(recorded) == len(wanted) and all(map(_agree, recorded, wanted))
    return bool(recorded == wanted)


def exit_if_damaged(jobs: Mapping[str, Any]) -> None:
    """Audit what some jobs made, as the process ends. Only `os._exit` can still change its status.

    `jobs` gives each one's record, and the settings that it should hold. Snakemake compares settings too, but forgets
    them when a job fails or its own folder is lost.
    """
    by_root: dict[Path, dict[str, Any]] = defaultdict(dict)
    for path, settings in jobs.items():
        if (record := Path(path)).is_file():
            root = next(folder.parent for folder in record.parents if folder.name == FOLDER)
            by_root[root][record.relative_to(root / FOLDER).as_posix()] = settings
    for root, wanted in by_root.items():
        found = audit_jobs(root, wanted)
        for name, settings in wanted.items():
            job = found.jobs.get(f"{FOLDER}/{name}")
            if job and settings and not _agree(job["settings"], settings):
                found.problems.setdefault(next(iter(job["outputs"])), _STALE)
        if complaint := found.complaint():
            print(f"deltaparse: error: the results cannot be trusted.\n{complaint}", file=sys.stderr, flush=True)
            sys.stdout.flush()
            os._exit(1)
