"""The checks that a run makes as it starts and as it ends."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from deltaparse.store.audit import audit_jobs
from deltaparse.store.provenance import FOLDER

_CHOICES = """\
  snakemake --profile slurm                           the same run on a cluster
  snakemake --cores 2 --configfile config/cpu.yaml    real treebanks, smaller models
  snakemake --cores 2 --configfile config/demo.yaml   a few minutes
  snakemake --cores 2 --config require_gpu=False      run it here all the same"""


def _obstacle() -> str | None:
    """Asks torch if this environment has it; with conda deployment, only the jobs' environment may."""
    if find_spec("torch"):
        from deltaparse.models.device import choose, why_no_gpu

        return why_no_gpu() if choose().type == "cpu" else None
    listed = shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
    return None if listed else "nvidia-smi lists none"


def require_gpu() -> None:
    if obstacle := _obstacle():
        raise SystemExit(
            "deltaparse: this configuration is meant for GPUs, and there is neither one here nor a cluster: "
            f"{obstacle}. Nothing was downloaded. Choose one of:\n{_CHOICES}"
        )


def exit_if_damaged(records: Iterable[str]) -> None:
    """Audit what the jobs of these records made, as the process ends. Only `os._exit` can still change its status."""
    by_root: dict[Path, list[str]] = defaultdict(list)
    for record in filter(Path.is_file, map(Path, records)):
        root = next(folder.parent for folder in record.parents if folder.name == FOLDER)
        by_root[root].append(record.relative_to(root / FOLDER).as_posix())
    for root, names in by_root.items():
        if complaint := audit_jobs(root, names).complaint():
            print(f"deltaparse: error: the results cannot be trusted.\n{complaint}", file=sys.stderr, flush=True)
            sys.stdout.flush()
            os._exit(1)
