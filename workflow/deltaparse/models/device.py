"""Chooses the device, and on a workstation with several GPUs takes one for this process alone."""

import getpass
import os
import tempfile
import time
from functools import cache
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from deltaparse.errors import ConfigError
from deltaparse.models.kernels import has_onednn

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


@cache
def choose(name: str = "auto", *, exclusive: bool = False) -> torch.device:
    """CUDA, else Apple's MPS, else the CPU. Under SLURM the scheduler has already set a GPU aside."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available.get(name.partition(":")[0]):
        raise ConfigError(f"device {name!r} is not available to this build of torch; use auto or cpu")
    if name == "cuda" and exclusive and "SLURM_JOB_ID" not in os.environ:
        devices = [str(torch.cuda.get_device_properties(index).uuid) for index in range(torch.cuda.device_count())]
        return torch.device("cuda", claim(devices, Path(tempfile.gettempdir(), f"deltaparse-{getpass.getuser()}")))
    return torch.device(name)


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Does not wait for CUDA's queue. MPS must wait, or it may read the tensor after it is freed."""
    return tensor.to(device, non_blocking=device.type == "cuda")


def describe(device: torch.device, precision: str) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    if device.type != "cpu":
        return device.type
    widened = precision == "half" and not has_onednn(torch.bfloat16)
    return f"cpu ({torch.get_num_threads()} threads{', float32 for want of bfloat16' * widened})"
