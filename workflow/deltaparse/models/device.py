"""Chooses the device, and where several GPUs can be seen takes one for this process alone."""

import getpass
import os
import tempfile
import time
from functools import cache
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from deltaparse.config.base import Precision
from deltaparse.errors import ConfigError
from deltaparse.models.kernels import has_onednn

# Not TMPDIR, which may differ from job to job, or be shared between machines.
LOCKS = Path("/dev/shm") if Path("/dev/shm").is_dir() else Path(tempfile.gettempdir())
_held: list[BaseFileLock] = []


def claim(devices: list[str], folder: Path) -> int:
    """Wait for a device that no other process holds, and hold it until this process ends."""
    folder.mkdir(exist_ok=True)
    while True:
        for index, name in enumerate(devices):
            lock = FileLock(folder / f"{name}.lock")
            try:
                lock.acquire(timeout=0)
            except Timeout:
                continue
            _held.append(lock)
            return index
        time.sleep(1)


def why_no_gpu() -> str:
    """torch falls back to the CPU in silence when its build and the machine's driver do not match."""
    if not torch.version.cuda:
        return f"torch {torch.__version__} was built without CUDA; install a CUDA build (docs/cluster.md)"
    return (
        f"torch {torch.__version__} was built for CUDA {torch.version.cuda} and cannot use a GPU here. Either this job "
        "was given none, or the driver is too old: PyPI's torch needs a CUDA 13 driver (580 or later; see nvidia-smi). "
        "For a CUDA 12 driver, install torch's cu126 build (docs/cluster.md)"
    )


def _own_gpu() -> torch.device:
    """sbatch shows a job its one GPU. Inside salloc, as on a workstation, every job sees them all."""
    count = torch.cuda.device_count()
    if count == 1 and "SLURM_JOB_ID" in os.environ:
        return torch.device("cuda", 0)
    devices = [str(torch.cuda.get_device_properties(index).uuid) for index in range(count)]
    index = claim(devices, LOCKS / f"deltaparse-{getpass.getuser()}")
    # Or CUDA would put this process's context and workspaces on the first GPU.
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


@cache
def choose(name: str = "auto", *, exclusive: bool = False) -> torch.device:
    """`auto` is CUDA, else Apple's MPS, else the CPU. `gpu` is the same without the CPU."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": name != "gpu"}
    if name in ("auto", "gpu"):
        name = next((kind for kind, present in available.items() if present), "cuda")
    kind = name.partition(":")[0]
    if kind == "cuda" and not available[kind]:
        raise ConfigError(f"there is no GPU to use: {why_no_gpu()}")
    if not available.get(kind):
        raise ConfigError(f"device {name!r} is not available to this build of torch; use auto or cpu")
    return _own_gpu() if name == "cuda" and exclusive else torch.device(name)


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Does not wait for CUDA's queue. MPS must wait, or it may read the tensor after it is freed."""
    return tensor.to(device, non_blocking=device.type == "cuda")


def precision_on(device: torch.device, asked: Precision) -> Precision:
    """The precision that really runs."""
    if device.type != "cpu":
        return "half" if asked == "int8" else asked
    kinds = {"float32": torch.float32, "half": torch.bfloat16, "int8": torch.int8}
    return asked if has_onednn(kinds[asked]) else "float32"


def describe(device: torch.device, precision: Precision) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    if device.type != "cpu":
        return device.type
    wanted = {"half": "bfloat16"}.get(precision, precision)
    widened = precision_on(device, precision) != precision
    return f"cpu ({torch.get_num_threads()} threads{f', float32 for want of {wanted}' * widened})"
