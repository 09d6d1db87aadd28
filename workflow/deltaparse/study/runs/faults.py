"""Faults of earlier releases that made some sentences' scores wrong. Just those sentences are scored again.

A run says in its journal how many of these faults its code had mended, so the list may only grow at its end.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from deltaparse.methods.base import Scorer
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.resources import Resources
from deltaparse.treebank.text import Text


@dataclass(frozen=True)
class Fault:
    may_touch: Callable[[Text, Scorer], bool]
    """Needs no model."""
    touches: Callable[[Text, Scorer, Resources], bool] = lambda *_: True
    """Is asked only if it may. It can use the models' tokenisers."""


def _has_unspaced_words(text: Text, scorer: Scorer) -> bool:
    return bool(scorer.roles) and any(not any(text.spaces[i + 1 : j + 1]) for i, j in pairwise(text.scored))


def _words_share_a_piece(text: Text, scorer: Scorer, resources: Resources) -> bool:
    aligners = (getattr(resources, role).aligner for role in scorer.roles)
    return any(aligner.running([text]) != aligner.align([text]) for aligner in aligners)


def _estimate_read_the_chains_text(text: Text, scorer: Scorer) -> bool:
    if not (isinstance(scorer, DeltaEnergy) and scorer.estimator == "mh"):
        return False
    return any(scorer.estimate_reads_other_text(text, i, j) for i, j in text.pairs(scorer.window))


def _has_authors_conventions(_: Text, scorer: Scorer) -> bool:
    return isinstance(scorer, DeltaEnergy) and scorer.conventions == "authors"


def _reads_a_causal_model(_: Text, scorer: Scorer) -> bool:
    return "target" in scorer.roles


FAULTS = (
    # Release 0.1.0 gave two words the same scores where one piece covered both.
    Fault(_has_unspaced_words, _words_share_a_piece),
    # Up to release 0.3.0, `mh` cropped a long sentence for its estimate too.
    Fault(_estimate_read_the_chains_text),
    # Up to release 0.3.0, the authors' conventions left out the piece with which some tokenisers start a text.
    Fault(_has_authors_conventions, lambda _, __, resources: bool(resources.target.own_opening)),
    # Up to release 0.3.0, a chat model could start a text from the mark of a turn.
    Fault(_reads_a_causal_model, lambda _, __, resources: resources.target.started_otherwise_before),
)


def mended_by(run: Mapping[str, Any]) -> int:
    """How many of the faults a run was free of. One that took scores from a file lists the runs that computed them."""
    if "mended" in run:
        return int(run["mended"])
    if "runs" in run:
        return min(map(mended_by, run["runs"]), default=0)
    return 0 if run.get("code", {}).get("version") == "0.1.0" else 1


def is_wrong(text: Text, scorer: Scorer, mended: int, resources: Resources | None) -> bool:
    """Whether a fault spoilt this sentence's scores. Without `resources`, any doubt counts as a yes."""
    doubts = (fault for fault in FAULTS[mended:] if fault.may_touch(text, scorer))
    return any(resources is None or fault.touches(text, scorer, resources) for fault in doubts)
