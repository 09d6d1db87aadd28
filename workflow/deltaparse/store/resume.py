"""Scores the sentences that no earlier run has, saving as it goes."""

import time
from collections.abc import Sequence
from typing import Any

from deltaparse.config.scorers import Custom, Scorer
from deltaparse.files import sha256
from deltaparse.progress import log, progress
from deltaparse.scorers import custom
from deltaparse.scorers.base import Resources, batches, check, heads_file, score
from deltaparse.store.environment import environment, now
from deltaparse.store.journal import Journal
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


def score_missing(
    missing: Sequence[tuple[Text, str]], settings: Scorer, resources: Resources, journal: Journal, label: str
) -> None:
    """Score these sentences, each given with its origin, into the journal."""
    log.info("%s: %d sentences to score", label, len(missing))
    if unreadable := sum(check(text, origin, settings, resources) for text, origin in missing):
        log.warning("%s: %d words have no piece or an unknown one; they keep their rows", label, unreadable)
    journal.start(environment(resources.describe_device(settings)) | {"started": now()})
    bar = progress(label, sum(settings.work(len(text)) for text, _ in missing))
    for batch in batches((text for text, _ in missing), settings, resources):
        started = time.monotonic()
        results = score(batch, settings, resources)
        journal.save({text.key: each for text, each in zip(batch, results, strict=True)}, time.monotonic() - started)
        bar.update(sum(settings.work(len(text)) for text in batch))
