"""The package's log, and progress: a bar in a terminal, and lines of that log anywhere else."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from deltaparse.errors import DeltaparseError

log = logging.getLogger("deltaparse")


class _Once(logging.Filter):
    """A command reads its input more than once, and should give each warning about it once."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        is_new = record.getMessage() not in self._given
        self._given.add(record.getMessage())
        return is_new


def log_to_stderr(copy: Path | None = None) -> None:
    """With `copy`, to that file too."""
    log.handlers = [logging.StreamHandler(sys.stderr)]
    if copy:
        log.handlers.append(logging.FileHandler(copy, "w", encoding="utf-8"))
    for handler in log.handlers:
        handler.setFormatter(logging.Formatter("deltaparse: %(message)s"))
        handler.addFilter(_Once())
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def failing_in_one_line() -> Iterator[None]:
    """A failure is one message and a non-zero exit. DELTAPARSE_DEBUG=1 shows the traceback instead."""
    try:
        yield
    except Exception as error:
        if os.environ.get("DELTAPARSE_DEBUG"):
            raise
        if isinstance(error, DeltaparseError):
            log.error("error: %s", error)
        elif isinstance(error, OSError):
            log.error("error: %s%s", f"{error.filename}: " if error.filename else "", error.strerror or error)
        else:
            log.error("error: unexpected %s: %s (DELTAPARSE_DEBUG=1 shows where)", type(error).__name__, error)
        sys.exit(1)


class _Lines:
    """Stands for a terminal, and logs what tqdm draws on it."""

    def write(self, text: str) -> None:
        if text.strip():
            log.info("%s", text.strip())

    def flush(self) -> None:
        pass


def progress(label: str, total: float | None, interval: float = 15) -> "tqdm[Any]":
    """Counts work out of `total` (None if unknown). A log gets a line at most once in `interval` seconds."""
    options: dict[str, Any] = {"file": _Lines(), "mininterval": interval, "delay": interval, "position": 0}
    layout = "{desc}: {percentage:.0f}%, {remaining} left" if total else "{desc}: {n} done"
    has_log_file = any(isinstance(handler, logging.FileHandler) for handler in log.handlers)
    if sys.stderr.isatty() and not has_log_file:
        options = {"delay": 2}
        if total:
            layout += " {bar}"
    silent = not log.isEnabledFor(logging.INFO)
    return tqdm(desc=label, total=total, bar_format=layout, miniters=1, leave=False, disable=silent, **options)
