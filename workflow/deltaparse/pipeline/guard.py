"""Stops a run that is meant for GPUs where there are none, before it downloads anything."""

import shutil
import subprocess
from importlib.util import find_spec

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
