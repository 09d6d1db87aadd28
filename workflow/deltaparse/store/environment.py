"""Where and with what a job ran. Nothing here is secret, and nothing names a path or a host."""

import os
import platform
import subprocess
import sys
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from deltaparse.files import PACKAGE, code_digest
from deltaparse.version import __version__

_PACKAGES = ("numpy", "scipy", "pandas", "pyarrow", "matplotlib", "torch", "transformers", "tokenizers")


def _git(*arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", "--no-optional-locks", *arguments], cwd=PACKAGE, capture_output=True, text=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


@cache
def code() -> dict[str, Any]:
    """The commit is that of the library's own checkout, if it runs from one. The digest names the code either way."""
    tracked = _git("ls-files", "--error-unmatch", "__init__.py")
    changes = _git("status", "--porcelain", "--", ":/", ":(top,exclude)results") if tracked else None
    return {
        "version": __version__,
        "commit": _git("rev-parse", "HEAD") if tracked else None,
        "dirty": None if changes is None else bool(changes),
        "digest": code_digest(PACKAGE),
    }


@cache
def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if "model name" in line), platform.machine())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def environment(device: str = "cpu") -> dict[str, Any]:
    """Lists the versions of the numerical packages that this process has imported."""
    return {
        "code": code(),
        "python": platform.python_version(),
        "packages": {name: metadata.version(name) for name in (*_PACKAGES, "gensim") if name in sys.modules},
        "device": device,
        "processor": processor(),
        "slurm_job": os.environ.get("SLURM_JOB_ID"),
    }
