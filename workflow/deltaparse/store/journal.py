"""Scores saved batch by batch, so that nothing is scored twice.

There is a folder for each identity (settings, models, lexicon, seed), and in it a file for each process that scored.
No two processes write one file. A line is a checksum and a batch, so a torn line is seen and dropped.
"""

import base64
import json
import os
import time
import uuid
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from deltaparse.files import check_format, digest
from deltaparse.progress import log
from deltaparse.scorers.base import Matrix, Scores

FORMAT, VERSION = "deltaparse-journal", 2


def _encode(matrix: Matrix) -> str:
    return base64.b64encode(zlib.compress(matrix.astype("<f4").tobytes())).decode()


def _decode(encoded: str) -> Matrix:
    values = np.frombuffer(zlib.decompress(base64.b64decode(encoded)), dtype="<f4")
    return values.reshape((round(len(values) ** 0.5),) * 2)


def _entries(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        for line in stream:
            checksum, _, payload = line.rstrip(b"\n").partition(b" ")
            if payload and checksum == b"%08x" % zlib.crc32(payload):
                yield json.loads(payload)
            elif line.endswith(b"\n"):
                log.warning("%s has a damaged line; what it held will be scored again", path)


class Journal:
    def __init__(self, cache: Path, identity: dict[str, Any]) -> None:
        self.identity = identity
        self.folder = cache / digest(identity)
        self._own = self.folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.journal"

    def read(
        self, keys: Collection[str], usable: Callable[[str, Scores], bool] = lambda *_: True, asked: str | None = None
    ) -> tuple[dict[str, Scores], list[dict[str, Any]]]:
        """The saved scores of these sentences, and the runs that computed them. The earliest run counts.

        With `asked`, only runs count that were asked for that precision.
        """
        found: dict[str, Scores] = {}
        runs = []
        for path in sorted(self.folder.glob("*.journal")):
            entries, before, seconds = _entries(path), len(found), 0.0
            header = next(entries, None)
            if header is None or "format" not in header or asked not in (None, header["run"].get("asked")):
                continue
            check_format(path, header, FORMAT, VERSION)
            for batch in entries:
                for key, (matrices, *evidence_and_tags) in batch["scores"].items():
                    if key not in keys or key in found:
                        continue
                    scores = Scores({name: _decode(each) for name, each in matrices.items()}, *evidence_and_tags)
                    if usable(key, scores):
                        found[key] = scores
                        seconds += batch["seconds"] / len(batch["scores"])
            if len(found) > before:
                runs.append(header["run"] | {"sentences": len(found) - before, "seconds": round(seconds, 1)})
        return found, runs

    def start(self, run: dict[str, Any]) -> None:
        """`run` describes this process, for provenance."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._append({"format": FORMAT, "version": VERSION, "identity": self.identity, "run": run})

    def save(self, scores: Mapping[str, Scores], seconds: float) -> None:
        encoded = {
            key: [{name: _encode(matrix) for name, matrix in each.matrices.items()}, each.evidence, each.tags]
            for key, each in scores.items()
        }
        self._append({"seconds": seconds, "scores": encoded})

    def _append(self, entry: dict[str, Any]) -> None:
        payload = json.dumps(entry, separators=(",", ":")).encode()
        with self._own.open("ab") as stream:
            stream.write(b"%08x %s\n" % (zlib.crc32(payload), payload))
            stream.flush()
            os.fsync(stream.fileno())
