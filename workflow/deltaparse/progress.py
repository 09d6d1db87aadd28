"""Progress with time left, as log lines: they read the same in a terminal and in a cluster's log file."""

import logging
import sys
import time
from datetime import timedelta

log = logging.getLogger("deltaparse")


def log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("deltaparse: %(message)s"))
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    log.propagate = False


class Progress:
    """Counts work done out of `total` (None if unknown), and logs at most once in `interval` seconds."""

    def __init__(self, label: str, total: float | None, interval: float = 15) -> None:
        self.label, self.total, self.interval = label, total, interval
        self.done = 0.0
        self.started = self.logged = time.monotonic()

    def advance(self, amount: float = 1) -> None:
        self.done += amount
        now = time.monotonic()
        if now - self.logged < self.interval or not self.done:
            return
        self.logged = now
        if not self.total:
            log.info("%s: %d done", self.label, self.done)
            return
        left = (now - self.started) * max(self.total - self.done, 0) / self.done
        log.info("%s: %.0f%%, %s left", self.label, 100 * self.done / self.total, timedelta(seconds=round(left)))
