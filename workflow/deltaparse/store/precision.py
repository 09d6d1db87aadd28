"""The precision in which scores were really computed, which on some machines is not the one that was asked for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from deltaparse.store.provenance import record_of

# From the most exact to the least.
ORDER = ("float32", "half", "int8")
_WORDS = {"half": "half precision", "int8": "int8"}
_PLACEHOLDER = re.compile(r", <precision of ([\w-]+)>")


def computing_runs(facts: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The runs that computed a shard's scores, also where a later run took them from an archive."""
    for run in facts.get("runs", ()):
        yield from computing_runs(run) if "runs" in run else [run]


def of_runs(facts: Mapping[str, Any], asked: str) -> Counter[str]:
    """Sentences by precision. Release 0.1.0 noted a change only in the device's description."""
    counts = Counter[str]()
    for run in computing_runs(facts):
        counts[run.get("precision", "float32" if "for want of" in run.get("device", "") else asked)] += run["sentences"]
    return counts


def of_scores(root: Path, scores: Path) -> Counter[str]:
    gathered = record_of(root, scores.relative_to(root).as_posix())
    shards = (record_of(root, shard["path"]) for shard in gathered["inputs"].values())
    return sum((of_runs(shard["facts"], shard["settings"]["precision"]) for shard in shards), Counter[str]())


def placeholder(scorer: str) -> str:
    """Stands last in a table's remarks on a scorer, until the scorer has run."""
    return f"<precision of {scorer}>"


def filled_in(remarks: str, by_scorer: Mapping[str, Counter[str]]) -> str:
    """float32 goes without saying."""

    def words(found: re.Match[str]) -> str:
        counts = by_scorer.get(found[1], Counter())
        partly = " for some sentences" * (len(counts) > 1)
        return "".join(f", {_WORDS[name]}{partly}" for name in ORDER[1:] if counts[name])

    return _PLACEHOLDER.sub(words, remarks)
