"""The sources' claims, and their verdicts on a run.

A claim has a check for each dataset, system, rival and group of edges that it names. A check holds if its 95% interval
lies where the claim's rule says, fails if the interval lies wholly elsewhere, and is otherwise open.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from deltaparse.config.base import Section
from deltaparse.evaluate import bootstrap_interval
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import effect, paired_effects
from deltaparse.study.counts import FACTS, Result, gold_and_trees, scored_pairs
from deltaparse.study.job import Job

# Lengths or relations. None at all stands for every edge.
Edges = tuple[int | str, ...]
# A value, and the ends of its interval.
Estimate = tuple[float, float, float]
NOTHING = math.nan, math.nan, math.nan
_MOST_CHECKS_LISTED = 3


class Claim(Section):
    """One entry of resources/claims.yaml."""

    where: str
    claim: str
    published: str = ""
    measure: Literal[
        "UUAS",
        "d",
        "mean score",
        "edges left out",
        "share of words with no score",
        "excess of adjacent arcs",
        "share of edges in common",
        "UUAS less the published figure",
    ] = "UUAS"
    datasets: tuple[str, ...] = ("ewt-dev-10",)
    systems: tuple[str, ...]
    against: tuple[str, ...] = ()
    edges: tuple[Edges | int | str, ...] = ((),)
    rule: str
    needs: Literal["all", "most"] = "all"
    if_run: bool = False
    sampler_only: bool = False
    remark: str = ""

    def by_sampler(self, sampler: str | None) -> "Claim | None":
        """With the sampler's system in place of delta-energy. None if that cannot test the claim."""
        stand_ins = {"delta-energy": sampler, "cmi": f"{sampler}-cmi"}
        labels = {name.partition("/")[0] for name in (*self.systems, *self.against)}
        needs_other_scores = any(label.startswith("delta-energy-") for label in labels)
        if not sampler or "delta-energy" not in labels or needs_other_scores:
            return None

        def renamed(name: str) -> str:
            label, slash, variant = name.partition("/")
            return f"{stand_ins.get(label, label)}{slash}{variant}"

        names = {key: tuple(map(renamed, getattr(self, key))) for key in ("systems", "against")}
        return self.model_copy(update=names)


def holds(rule: str, low: float, high: float) -> bool | None:
    """None if the interval does not settle it."""
    match rule.split():
        case ["above", bound]:
            least, most = float(bound), math.inf
        case ["below", bound]:
            least, most = -math.inf, float(bound)
        case ["within", margin, "of", centre]:
            least, most = float(centre) - float(margin), float(centre) + float(margin)
        case ["away", "from", centre]:
            return (low > float(centre) or high < float(centre)) or None
        case _:
            raise ValueError(f"no such rule: {rule}")
    if least < low and high < most:
        return True
    return False if high < least or low > most else None


def verdict(outcomes: Sequence[bool | None], needs: str) -> str:
    needed = len(outcomes) if needs == "all" else len(outcomes) // 2 + 1
    if outcomes.count(True) >= needed:
        return "reproduced"
    return "not reproduced" if len(outcomes) - outcomes.count(False) < needed else "undecided"


def _shares(job: Job, measure: str, result: Result, edges: Edges) -> pd.DataFrame:
    """For each sentence, the `part` and the `whole` of the measure."""
    facts, counts = result
    if measure == "mean score":
        return scored_pairs(job, facts).groupby("sentence").agg(part=("score", "sum"), whole=("score", "size"))
    counts = counts[counts["seed"] == counts["seed"].iloc[0]]
    whole = counts[counts["by"] == "sentence"].set_index("sentence")

    def of_groups(groups: Edges) -> pd.DataFrame:
        chosen = counts[counts["group"].isin(list(map(str, groups)))].groupby("sentence")
        totals: pd.DataFrame = chosen[["edges", "right_edges", "predicted"]].sum()
        return totals.reindex(whole.index, fill_value=0)

    if edges:
        whole = of_groups(edges)
    if measure == "edges left out":
        part = whole["edges"] - whole["predicted"]
    elif measure == "excess of adjacent arcs":
        adjacent = of_groups((1,))
        part = adjacent["predicted"] - adjacent["edges"]
    elif measure == "UUAS less the published figure":
        part = whole["right_edges"] - facts["published"] * whole["edges"]
    else:
        part = whole["right_edges"]
    return pd.DataFrame({"part": part, "whole": whole["edges"]})


def _in_common(job: Job, facts: Facts, other: Facts) -> pd.DataFrame:
    ours, theirs = gold_and_trees(job, facts), gold_and_trees(job, other)
    pairs = [(set(tree.edges), set(theirs[number][1].edges)) for number, (_, tree) in ours.items() if number in theirs]
    return pd.DataFrame([(len(one & two), len(one)) for one, two in pairs], columns=["part", "whole"])


def words_with_no_score(job: Job, facts: Facts) -> tuple[int, int]:
    """How many words have a score of zero with every other word, and how many words there are."""
    matrices = [tree.weights for _, tree in gold_and_trees(job, facts).values()]
    return sum(int((~np.nan_to_num(matrix).any(1)).sum()) for matrix in matrices), sum(map(len, matrices))


def estimate(job: Job, measure: str, results: Sequence[Result], edges: Edges) -> Estimate:
    """Of one result, or of the first of two against the second, on the sentences that both have."""
    if measure == "share of words with no score":
        orphans, words = words_with_no_score(job, results[0][0])
        # A bootstrap's interval has no width when there are none.
        low, high = binomtest(orphans, words).proportion_ci()
        return orphans / words, low, high
    if measure == "d":
        scored = [scored_pairs(job, facts) for facts, _ in results]
        scored = [pairs[pairs["length"].isin(edges)] if edges else pairs for pairs in scored]
        if len(scored) == 1:
            return effect(scored[0])
        found = paired_effects(*scored)
        return found["d_gain"], found["d_gain_low"], found["d_gain_high"]
    if measure == "share of edges in common":
        shares = _in_common(job, results[0][0], results[1][0])
    else:
        shares, *others = (_shares(job, measure, result, edges) for result in results)
        for other in others:
            shares = shares.assign(part=shares["part"] - other["part"]).dropna()
    # One sentence gives an interval of no width.
    if (shares["whole"] > 0).sum() < 2:
        return NOTHING
    return shares["part"].sum() / shares["whole"].sum(), *bootstrap_interval(shares["part"], shares["whole"])


@dataclass(frozen=True)
class Check:
    """`absent` says why there are no results."""

    results: Sequence[Result] = ()
    found: Estimate = NOTHING
    absent: str = ""


def _is_by_the_sampler(facts: Facts) -> bool:
    return any(scorer["settings"].get("estimator") == "mh" for scorer in facts["scorers"])


@dataclass(frozen=True)
class Finding:
    """What a run shows about a claim."""

    claim: Claim
    checks: Sequence[Check]

    @property
    def outcomes(self) -> list[bool | None]:
        return [holds(self.claim.rule, *check.found[1:]) for check in self.checks]

    @property
    def verdict(self) -> str:
        return verdict(self.outcomes, self.claim.needs)

    @property
    def results(self) -> list[Facts]:
        return [facts for check in self.checks for facts, _ in check.results]

    def __str__(self) -> str:
        return in_words(self.claim, self.checks, self.outcomes)


class Run:
    """The results of a run, by the names that claims have for them: a dataset as it is cited, and `label/variant`."""

    def __init__(self, job: Job, results: Sequence[Result]) -> None:
        self.job, self.results = job, [(FACTS | facts, counts) for facts, counts in results]

    def _named(self, cite: str, name: str) -> list[Result]:
        pattern = name if "/" in name else f"{name}/*"
        cited = (result for result in self.results if result[0]["cite"] == cite)
        return [result for result in cited if fnmatchcase(f"{result[0]['label']}/{result[0]['variant']}", pattern)]

    def _check(self, claim: Claim, cite: str, names: Sequence[str], edges: Edges) -> Check:
        """On the first dataset that stands for the cited one, and on which all of them ran."""
        candidates = [self._named(cite, name) for name in names]
        for dataset in dict.fromkeys(facts["dataset"] for facts, _ in candidates[0]):
            ran = ([r for r in named if r[0]["dataset"] == dataset and not r[0]["not_run"]] for named in candidates)
            if len(results := [found[0] for found in ran if found]) == len(names):
                if claim.sampler_only and not _is_by_the_sampler(results[0][0]):
                    return Check(absent="not run: only the paper's sampler gives scores of zero")
                return Check(results, estimate(self.job, claim.measure, results, edges))
        reasons = [facts["not_run"] for named in candidates for facts, _ in named if facts["not_run"]]
        return Check(absent=f"not run: {reasons[0]}" if reasons else "not run")

    def checks(self, claim: Claim) -> list[Check]:
        cites = dict.fromkeys(facts["cite"] for facts, _ in self.results)
        datasets = [cite for name in claim.datasets for cite in [c for c in cites if fnmatchcase(c, name)] or [name]]
        groups = [edges if isinstance(edges, tuple) else (edges,) for edges in claim.edges]
        names = list(product(claim.systems, claim.against) if claim.against else zip(claim.systems))
        return [self._check(claim, *parts) for parts in product(datasets, names, groups)]


def decide(run: Run, claim: Claim, sampler: str | None) -> tuple[Finding, Finding | None]:
    """The finding on which the verdict rests, and another to show beside it.

    The sampler's finding counts if it decides the claim, or if there is no other.
    """
    own = Finding(claim, run.checks(claim))
    if (restated := claim.by_sampler(sampler)) is None:
        return own, None
    sampled = Finding(restated, run.checks(restated))
    if not any(facts["label"] == sampler for facts in sampled.results):
        return own, None
    if not own.results:
        return sampled, None
    return (own, sampled) if sampled.verdict == "undecided" else (sampled, own)


def statistic(claim: Claim) -> str:
    """What was measured, in words."""
    words = f"{claim.measure} of {', '.join(claim.systems)}"
    if claim.against:
        words += f" {'with' if 'in common' in claim.measure else 'less that of'} {', '.join(claim.against)}"
    groups = [" + ".join(map(str, edges)) if isinstance(edges, tuple) else str(edges) for edges in claim.edges]
    if any(groups):
        words += f", {'at length' if groups[0][0].isdigit() else 'on'} {', '.join(groups)}"
    return f"{words}, on {', '.join(claim.datasets)}"


def in_words(claim: Claim, checks: Sequence[Check], outcomes: Sequence[bool | None]) -> str:
    """Our figures."""
    is_difference = claim.against and "in common" not in claim.measure
    form = f"{'+' if is_difference else ''}.{2 if claim.measure == 'd' else 3}f"
    values = [check.found[0] for check in checks if not math.isnan(check.found[0])]
    if not values:
        return checks[0].absent or "too few edges"
    if len(checks) > _MOST_CHECKS_LISTED:
        tally = f"holds in {outcomes.count(True)} and fails in {outcomes.count(False)} of {len(checks)}"
        return f"{min(values):{form}} to {max(values):{form}}; {tally}"
    worded = []
    for check in checks:
        value, low, high = (format(part, form) for part in check.found)
        worded.append(check.absent or ("too few edges" if math.isnan(check.found[0]) else f"{value} [{low}, {high}]"))
    return "; ".join(worded)


def departures(facts: Facts, published_with: Sequence[tuple[str, Mapping[str, Any]]]) -> Iterator[str]:
    """How a result's data, models and settings differ from the source's."""
    if facts["dataset"] != facts["cite"] and not facts["cite"].startswith("whole-"):
        yield f"{facts['dataset']} in place of {facts['cite']}"
    if sample := notes.sample(facts):
        yield sample
    name = f"{facts['cite']}/{facts['label']}"
    theirs = next((setup for pattern, setup in published_with if fnmatchcase(name, pattern)), None)
    if theirs is None:
        return
    for scorer in facts["scorers"]:
        for model, published in zip(scorer["models"], theirs["models"], strict=False):
            if (ours := model.rpartition("/")[2]) != published:
                yield f"{ours} in place of {published}"
        if "int8" in scorer["precisions"]:
            yield "weights rounded to int8"
        for key, value in scorer["settings"].items():
            if value != theirs.get(key, value):
                yield f"{key} {value} in place of {theirs[key]}"
