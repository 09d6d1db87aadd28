"""The checks that a run makes as it starts and as it ends."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock, Timeout

from deltaparse.config.data import Model
from deltaparse.errors import ConfigError, ModelError
from deltaparse.models.hub import refuse_if_unavailable
from deltaparse.study.runs.audit import audit_jobs
from deltaparse.study.runs.provenance import FOLDER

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


def require_models(models: Iterable[Model]) -> None:
    """Stop before any job runs if a model cannot be had."""
    try:
        for model in dict.fromkeys(models):
            refuse_if_unavailable(model.name, model.revision, allow_pickle=model.allow_pickle)
    except ModelError as error:
        raise SystemExit(f"deltaparse: error: {error}") from None


def hold_lock(path: Path) -> FileLock:
    """It lasts until the process ends, however that happens."""
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise SystemExit(f"deltaparse: another run is using {path.parents[1]}; wait for it, or stop it") from None
    return lock


def exit_if_damaged(jobs: Mapping[Path, str | None]) -> None:
    """Audit what some jobs made, as the process ends. Only `os._exit` can still change its status.

    `jobs` gives each one's record, and why it is stale if it is: after `--touch`, or an edit while the run lasted.
    """
    by_root: dict[Path, dict[str, str | None]] = defaultdict(dict)
    for record, why_stale in jobs.items():
        if record.is_file():
            root = next(folder.parent for folder in record.parents if folder.name == FOLDER)
            by_root[root][record.relative_to(root / FOLDER).as_posix()] = why_stale
    for root, reasons in by_root.items():
        found = audit_jobs(root, reasons)
        lines = [found.complaint()] if found.problems else []
        for name, why_stale in reasons.items():
            if why_stale:
                output = next(iter(found.jobs[f"{FOLDER}/{name}"]["outputs"]))
                lines.append(f"{found.command_path(output)}: {why_stale}. The next run makes it again, without --touch")
        if lines:
            print("deltaparse: error: the results cannot be trusted.", *lines, sep="\n", file=sys.stderr, flush=True)
            sys.stdout.flush()
            os._exit(1)
