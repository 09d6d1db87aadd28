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
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from deltaparse.hashes import digest, sha256
from deltaparse.methods.base import Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import check, equal_batches, is_complete, score
from deltaparse.methods.unfinished import Unfinished
from deltaparse.models.sizes import parameters
from deltaparse.progress import log, progress
from deltaparse.stored import check_format
from deltaparse.study.runs.faults import FAULTS, is_wrong, mended_by
from deltaparse.study.runs.provenance import PRECISIONS, Record, environment, now, precisions_of_runs
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Matrix, Text

FORMAT, VERSION = "deltaparse-journal", 3
# Given a sentence's key, its saved scores and the run that saved them: whether they may be used.
Usable = Callable[[str, Scores, dict[str, Any]], bool]


def _encode(matrix: Matrix) -> str:
    return base64.b64encode(zlib.compress(matrix.astype("<f4").tobytes())).decode()


def _decode(encoded: str, rows: int = 0) -> Matrix:
    """A square, unless the number of rows is given."""
    values = np.frombuffer(zlib.decompress(base64.b64decode(encoded)), dtype="<f4")
    return values.reshape((rows, -1) if rows else (round(len(values) ** 0.5),) * 2)


def _saved_scores(matrices: dict[str, str], evidence: Any, tags: Any = None, relations: str | None = None) -> Scores:
    """Version 2 added the tags, and version 3 the relations."""
    scores = Scores({name: _decode(encoded) for name, encoded in matrices.items()}, evidence, tags)
    if relations:
        scores.relations = _decode(relations, len(scores.matrices["score"]))
    return scores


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
        self, keys: Collection[str], usable: Usable = lambda *_: True, asked: str | None = None
    ) -> tuple[dict[str, Scores], list[dict[str, Any]]]:
        """The saved scores of these sentences, and the runs that computed them. The earliest run counts.

        With `asked`, only runs count that were asked for that precision.
        """
        found: dict[str, Scores] = {}
        runs = []
        for path in sorted(self.folder.glob("*.journal")):
            entries = _entries(path)
            header = next(entries, None)
            if header is None or "format" not in header:
                continue
            run = header["run"]
            if asked is not None and run.get("asked") != asked:
                continue
            check_format(path, header, FORMAT, VERSION)
            sentences, seconds = 0, 0.0
            for batch in entries:
                for key, saved in batch["scores"].items():
                    if key not in keys or key in found:
                        continue
                    scores = _saved_scores(*saved)
                    if usable(key, scores, run):
                        found[key] = scores
                        sentences += 1
                        seconds += batch["seconds"] / len(batch["scores"])
            if sentences:
                runs.append(run | {"sentences": sentences, "seconds": round(seconds, 1)})
        return found, runs

    def start(self, run: dict[str, Any]) -> None:
        """`run` describes this process, for provenance."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._append({"format": FORMAT, "version": VERSION, "identity": self.identity, "run": run})

    def take_in(self, scores: Mapping[str, Scores], run: dict[str, Any]) -> int:
        """Save those of a file's scores that are not here yet, and count them. `run` says where they came from."""
        saved, _ = self.read(scores, lambda _, __, earlier: mended_by(earlier) >= mended_by(run))
        fresh = {key: row for key, row in scores.items() if key not in saved}
        if fresh:
            self.start(run)
            self.save(fresh, seconds=0)
        return len(fresh)

    def save(self, scores: Mapping[str, Scores], seconds: float) -> None:
        encoded = {}
        for key, row in scores.items():
            matrices = {name: _encode(matrix) for name, matrix in row.matrices.items()}
            relations = None if row.relations is None else _encode(row.relations)
            encoded[key] = [matrices, row.evidence, row.tags, relations]
        self._append({"seconds": seconds, "scores": encoded})

    def _append(self, entry: dict[str, Any]) -> None:
        payload = json.dumps(entry, separators=(",", ":")).encode()
        with self._own.open("ab") as stream:
            stream.write(b"%08x %s\n" % (zlib.crc32(payload), payload))
            stream.flush()
            os.fsync(stream.fileno())


def identity(settings: Scorer, resources: Resources) -> dict[str, Any]:
    """All that a score depends on besides its sentence. Scores are reused exactly when this is unchanged."""
    found: dict[str, Any] = {"settings": settings.identity()}
    if settings.sampled:
        found["seed"] = resources.seed
    found |= settings.fingerprint(resources)
    for need in settings.needs:
        if need in settings.roles:
            found |= {need: resources.models[need].revision, "precision": resources.precision}
        else:
            found[need] = resources.lexicon.key if need == "lexicon" else sha256(resources.files[need])
    return found


class Saved:
    """The journals that hold a scorer's earlier scores. Each is keyed by the precision that really ran."""

    def __init__(self, cache: Path, settings: Scorer, resources: Resources) -> None:
        self._cache, self._settings, self._resources = cache, settings, resources
        self._wanted = identity(settings, resources)
        self.journal = Journal(cache, self._wanted)
        """Where new scores go."""
        self._has_models = False

    def _journal_in(self, precision: str) -> Journal:
        return Journal(self._cache, self._wanted | {"precision": precision})

    def turn_to_this_machine(self) -> None:
        """This takes the device and needs the models' files, so it waits until something is missing."""
        self._has_models = True
        if self._settings.roles:
            self.journal = self._journal_in(self._resources.precision_that_runs)

    def read(self, texts: Mapping[str, Text]) -> tuple[dict[str, Scores], list[dict[str, Any]]]:
        """Scores in the precision asked for, or in that which this or another machine ran when it was asked."""

        def usable(key: str, scores: Scores, run: dict[str, Any]) -> bool:
            # Release 0.1.0 could save the NaN of an overflow.
            if not is_complete(texts[key], scores, self._settings):
                return False
            resources = self._resources if self._has_models else None
            return not is_wrong(texts[key], self._settings, mended_by(run), resources)

        found, runs = Journal(self._cache, self._wanted).read(texts.keys(), usable)
        if not self._settings.roles:
            return found, runs

        asked = self._resources.precision
        for precision in PRECISIONS:
            if precision == asked:
                continue
            journal = self._journal_in(precision)
            # All scores in the precision that this machine would run are as good as its own. In any other precision,
            # only those count that a machine made when it was asked for ours.
            is_this_machines = journal.folder == self.journal.folder
            missing = texts.keys() - found.keys()
            more, their_runs = journal.read(missing, usable, None if is_this_machines else asked)
            found |= more
            runs += their_runs
        return found, runs

    def identity_of(self, runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """With the least exact precision that these runs used."""
        if not self._settings.roles:
            return self._wanted
        used = precisions_of_runs({"runs": runs}, self._resources.precision)
        return self._wanted | {"precision": max(used, key=PRECISIONS.index, default=PRECISIONS[0])}


def score_missing(
    missing: Sequence[tuple[Text, str]], settings: Scorer, resources: Resources, journal: Journal, label: str
) -> dict[str, Any]:
    """Score these sentences, each given with its origin, into the journal. Returns the work done, without loading."""
    log.info("%s: %d sentences to score", label, len(missing))
    if unreadable := sum(check(text, origin, settings, resources) for text, origin in missing):
        log.warning("%s: %d words have no piece or an unknown one; they keep their rows", label, unreadable)
    engines = {role: getattr(resources, role) for role in settings.roles}
    how: dict[str, Any] = {}
    if engines:
        how = {"asked": resources.precision, "precision": resources.precision_that_runs}
        how["types"] = {role: engine.type_that_runs for role, engine in engines.items()}
    if "target" in engines:
        how["first_piece"] = engines["target"].first_piece
    machine = environment(resources.describe_device(settings))
    journal.start(machine | how | {"started": now(), "mended": len(FAULTS)})
    bar = progress(label, sum(settings.work(len(text)) for text, _ in missing))
    began = time.monotonic()
    resources.unfinished = unfinished = Unfinished(journal.folder / "unfinished")
    for batch in equal_batches([text for text, _ in missing], settings, resources):
        started = time.monotonic()
        results = score(batch, settings, resources)
        by_key = {text.key: scores for text, scores in zip(batch, results, strict=True)}
        journal.save(by_key, time.monotonic() - started)
        for text in batch:
            unfinished.forget(text)
        bar.update(sum(settings.work(len(text)) for text in batch))
    seconds = time.monotonic() - began - sum(engine.loading_seconds for engine in engines.values())
    sizes = {role: parameters(str(resources.models[role].folder)) for role in engines}
    operations = sum(2 * sizes[role] * engine.tokens_run for role, engine in engines.items())
    return {"gigaflops": operations / 1e9, "seconds": seconds}


def score_with_journal(
    sentences: Sequence[Sentence], settings: Scorer, resources: Resources, cache: Path, label: str
) -> list[Scores]:
    """The sentences' scores, saved or new. This is for a job that loads its models whatever is saved."""
    texts = {sentence.text.key: sentence.text for sentence in sentences}
    saved = Saved(cache, settings, resources)
    saved.turn_to_this_machine()
    found, _ = saved.read(texts)
    if missing := [(sentence.text, sentence.origin) for sentence in sentences if sentence.text.key not in found]:
        score_missing(missing, settings, resources, saved.journal, label)
        found, _ = saved.read(texts)
    return [found[sentence.text.key] for sentence in sentences]


def taken_from(path: str, checksum: str, shards: Sequence[Record]) -> dict[str, Any]:
    """The run that a journal names for the scores of a file, which these shards' jobs made."""
    runs = [run for shard in shards for run in shard["facts"]["runs"]]
    taken = {"reused": path, "sha256": checksum, "asked": shards[0]["settings"]["precision"], "runs": runs}
    # A job that knew of a fault has checked the scores of the older runs too.
    if all("mended" in shard["settings"] for shard in shards):
        taken["mended"] = min(shard["settings"]["mended"] for shard in shards)
    return taken
