"""Scores the sentences that no earlier run has, saving as it goes."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deltaparse.config.scorers import Custom, Scorer
from deltaparse.files import sha256
from deltaparse.progress import log, progress
from deltaparse.scorers import custom
from deltaparse.scorers.base import Resources, Scores, batches, check, heads_file, is_complete, score
from deltaparse.store.environment import environment, now
from deltaparse.store.journal import Journal
from deltaparse.store.precision import ORDER, of_runs
from deltaparse.treebank.text import Text


def identity(settings: Scorer, resources: Resources) -> dict[str, Any]:
    """All that a score depends on besides its sentence. Scores are reused exactly when this is unchanged."""
    found: dict[str, Any] = {"settings": settings.identity()}
    if settings.sampled:
        found["seed"] = resources.seed
    if isinstance(settings, Custom):
        found["settings"]["method"] = settings.public_method
        found["code"] = custom.fingerprint(settings.method)
    if settings.gives_tags:
        found["heads"] = sha256(heads_file(resources))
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

    def _journal_in(self, precision: str) -> Journal:
        return Journal(self._cache, self._wanted | {"precision": precision})

    def turn_to_this_machine(self) -> None:
        """This takes the device, so it waits until something is missing."""
        if self._settings.roles:
            self.journal = self._journal_in(self._resources.precision_that_runs)

    def read(self, texts: Mapping[str, Text]) -> tuple[dict[str, Scores], list[dict[str, Any]]]:
        """Scores in the precision asked for, or in that which this or another machine ran when it was asked."""

        def usable(key: str, scores: Scores) -> bool:
            """Release 0.1.0 could save the NaN of an overflow."""
            return is_complete(texts[key], scores, self._settings)

        asked = self._resources.precision
        places: list[tuple[Journal, str | None]] = [(Journal(self._cache, self._wanted), None)]
        if self._settings.roles:
            others = (self._journal_in(each) for each in ORDER if each != asked)
            places += [(each, None if each.folder == self.journal.folder else asked) for each in others]
        found: dict[str, Scores] = {}
        runs: list[dict[str, Any]] = []
        for journal, only_asked in places:
            more, by = journal.read(texts.keys() - found.keys(), usable, only_asked)
            found, runs = found | more, runs + by
        return found, runs

    def identity_of(self, runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """With the least exact precision that these runs used."""
        if not self._settings.roles:
            return self._wanted
        used = of_runs({"runs": runs}, self._resources.precision)
        return self._wanted | {"precision": max(used, key=ORDER.index, default=ORDER[0])}


def score_missing(
    missing: Sequence[tuple[Text, str]], settings: Scorer, resources: Resources, journal: Journal, label: str
) -> None:
    """Score these sentences, each given with its origin, into the journal."""
    log.info("%s: %d sentences to score", label, len(missing))
    if unreadable := sum(check(text, origin, settings, resources) for text, origin in missing):
        log.warning("%s: %d words have no piece or an unknown one; they keep their rows", label, unreadable)
    precisions = {"asked": resources.precision, "precision": resources.precision_that_runs} if settings.roles else {}
    journal.start(environment(resources.describe_device(settings)) | precisions | {"started": now()})
    bar = progress(label, sum(settings.work(len(text)) for text, _ in missing))
    for batch in batches((text for text, _ in missing), settings, resources):
        started = time.monotonic()
        results = score(batch, settings, resources)
        journal.save({text.key: each for text, each in zip(batch, results, strict=True)}, time.monotonic() - started)
        bar.update(sum(settings.work(len(text)) for text in batch))
