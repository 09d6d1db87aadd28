"""The package's log, and progress: a bar in a terminal, and lines of that log anywhere else."""

import logging
import sys
from typing import Any

from tqdm import tqdm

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


def log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("deltaparse: %(message)s"))
    handler.addFilter(_Once())
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    log.propagate = False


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
    if sys.stderr.isatty():
        options, layout = {"delay": 2}, layout + " {bar}" * bool(total)
    silent = not log.isEnabledFor(logging.INFO)
    return tqdm(desc=label, total=total, bar_format=layout, miniters=1, leave=False, disable=silent, **options)
