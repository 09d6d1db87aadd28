"""The sources' claims, and their verdicts on a run.

A claim has a check for each dataset, system, rival and group of edges that it names. A check holds if its 95% interval
lies where the claim's rule says, fails if the interval lies wholly elsewhere, and is otherwise open.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product
from typing import Literal, Self

from deltaparse.config.base import Section
from deltaparse.study import Facts
from deltaparse.study.analysis.measures import NOT_MEASURED, Edges, Estimate, Measure, estimate
from deltaparse.study.counts import FACTS, Result
from deltaparse.study.job import Job

REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "undecided"


class Variant(Section):
    """Systems of our own that bear on a claim. They are evidence, and never change its verdict."""

    systems: tuple[str, ...]
    against: tuple[str, ...] | None = None


class Claim(Section):
    """One entry of resources/claims.yaml, which explains the keys."""

    where: str
    claim: str
    main: str = ""
    published: str = ""
    measure: Measure = "UUAS"
    datasets: tuple[str, ...] = ("ewt-dev-10",)
    systems: tuple[str, ...]
    against: tuple[str, ...] = ()
    edges: tuple[Edges | int | str, ...] = ((),)
    rule: str
    needs: Literal["all", "most"] = "all"
    variants: tuple[Variant, ...] = ()
    equal_terms: bool = False
    sampler_only: bool = False
    algebra: str = ""
    remark: str = ""

    @property
    def is_about_a_published_figure(self) -> bool:
        """Such a claim makes sense only on the source's own data."""
        return self.rule.startswith("within") and not self.against

    def _with_names(self, systems: Sequence[str], against: Sequence[str]) -> Self:
        return self.model_copy(update={"systems": tuple(systems), "against": tuple(against)})

    def on(self, dataset: str) -> Self:
        """The same claim about other data, for which nothing was published."""
        return self.model_copy(update={"datasets": (dataset,), "published": ""})

    def of_variant(self, variant: Variant) -> Self:
        return self._with_names(variant.systems, self.against if variant.against is None else variant.against)

    def under(self, constraints: str) -> Self:
        """The same claim when all its systems have this constraint set."""
        systems = [f"{name}/{constraints}" for name in self.systems]
        return self._with_names(systems, [f"{name}/{constraints}" for name in self.against])

    def by_sampler(self, sampler: str | None) -> Self | None:
        """The same claim with the sampler's system in place of delta-energy. None if that cannot test it."""
        labels = {name.partition("/")[0] for name in (*self.systems, *self.against)}
        needs_other_scores = any(label.startswith("delta-energy-") for label in labels)
        if not sampler or "delta-energy" not in labels or needs_other_scores:
            return None
        stand_ins = {"delta-energy": sampler, "cmi": f"{sampler}-cmi"}

        def renamed(name: str) -> str:
            label, slash, variant = name.partition("/")
            return stand_ins.get(label, label) + slash + variant

        return self._with_names(list(map(renamed, self.systems)), list(map(renamed, self.against)))


def holds(rule: str, low: float, high: float) -> bool | None:
    """Whether an interval obeys a rule. None if the interval does not settle it.

    >>> holds("above 0", 0.1, 0.2), holds("above 0", -0.1, 0.2), holds("within 1 of 5", 7, 8)
    (True, None, False)
    """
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
    """From the outcomes of a claim's checks, of which it needs `all` or `most` to hold."""
    needed = len(outcomes) if needs == "all" else len(outcomes) // 2 + 1
    if outcomes.count(True) >= needed:
        return REPRODUCED
    could_hold = len(outcomes) - outcomes.count(False)
    return NOT_REPRODUCED if could_hold < needed else UNDECIDED


@dataclass(frozen=True)
class Check:
    """One system, or one against a rival, on one dataset's edges of one group."""

    names: tuple[str, ...]
    """As the claim has them."""
    edges: Edges = ()
    results: Sequence[Facts] = ()
    found: Estimate = NOT_MEASURED
    outcome: bool | None = None
    absent: str = ""
    """Why there are no results."""


@dataclass(frozen=True)
class Finding:
    """What a run shows about a claim."""

    claim: Claim
    checks: Sequence[Check]

    @property
    def results(self) -> list[Facts]:
        return [facts for check in self.checks for facts in check.results]

    @property
    def verdict(self) -> str:
        """It is empty for a claim that was not tested."""
        if not self.results:
            return ""
        return verdict([check.outcome for check in self.checks], self.claim.needs)


def is_by_the_sampler(facts: Facts) -> bool:
    return any(scorer["settings"].get("estimator") == "mh" for scorer in facts["scorers"])


class Run:
    """Some results, by the names that claims have for them: a dataset as it is cited, and `label/variant`."""

    def __init__(self, job: Job, results: Sequence[Result]) -> None:
        self._job = job
        self._results = [(FACTS | facts, counts) for facts, counts in results]

    @property
    def constraint_sets(self) -> list[str]:
        return list(dict.fromkeys(facts["constraints"] for facts, _ in self._results))

    def _named(self, cite: str, name: str) -> list[Result]:
        pattern = name if "/" in name else f"{name}/*"
        return [
            (facts, counts)
            for facts, counts in self._results
            if facts["cite"] == cite and fnmatchcase(f"{facts['label']}/{facts['variant']}", pattern)
        ]

    def _results_of(self, cite: str, names: Sequence[str]) -> list[Result] | str:
        """A result for each name, on the first dataset that stands for the cited one and has all. Or else why not."""
        candidates = [self._named(cite, name) for name in names]
        for dataset in dict.fromkeys(facts["dataset"] for facts, _ in candidates[0]):
            results = []
            for named in candidates:
                here = [(facts, counts) for facts, counts in named if facts["dataset"] == dataset]
                results += [(facts, counts) for facts, counts in here if not facts["not_run"]][:1]
            if len(results) == len(names):
                return results
        reasons = [facts["not_run"] for named in candidates for facts, _ in named if facts["not_run"]]
        return reasons[0] if reasons else "it is not part of this run"

    def _check(self, claim: Claim, cite: str, names: tuple[str, ...], edges: Edges) -> Check:
        results = self._results_of(cite, names)
        if isinstance(results, str):
            return Check(names, edges, absent=results)
        described = [facts for facts, _ in results]
        if claim.sampler_only and not is_by_the_sampler(described[0]):
            return Check(names, edges, absent="only the paper's sampler gives scores of zero")
        found = estimate(self._job, claim.measure, results, edges)
        return Check(names, edges, described, found, holds(claim.rule, found.low, found.high))

    def test(self, claim: Claim) -> Finding:
        cites = list(dict.fromkeys(facts["cite"] for facts, _ in self._results))
        datasets = []
        for pattern in claim.datasets:
            datasets += [cite for cite in cites if fnmatchcase(cite, pattern)] or [pattern]
        names = list(product(claim.systems, claim.against) if claim.against else zip(claim.systems))
        groups = [edges if isinstance(edges, tuple) else (edges,) for edges in claim.edges]
        return Finding(claim, [self._check(claim, *parts) for parts in product(datasets, names, groups)])


@dataclass(frozen=True)
class Judgement:
    """All the evidence on one claim."""

    claim: Claim
    deciding: Finding
    other_estimator: Finding | None = None
    """Where the sampler and a cheaper estimator both ran, the finding of the one that does not decide."""
    variants: Sequence[Finding] = ()
    equal_terms: Sequence[Finding] = ()
    """One for each constraint set that all the claim's systems ran under."""

    @property
    def verdict(self) -> str:
        return self.deciding.verdict

    @property
    def verdict_on_equal_terms(self) -> str:
        """The verdict that most of the constraint sets give. It is empty if there are none."""
        verdicts = [finding.verdict for finding in self.equal_terms]
        for decided in (REPRODUCED, NOT_REPRODUCED):
            if 2 * verdicts.count(decided) > len(verdicts):
                return decided
        return UNDECIDED if verdicts else ""


def _by_estimator(run: Run, claim: Claim, sampler: str | None) -> tuple[Finding, Finding | None]:
    """The finding that decides, and any other. The sampler's decides if it can, or if there is no other."""
    own = run.test(claim)
    restated = claim.by_sampler(sampler)
    if restated is None:
        return own, None
    sampled = run.test(restated)
    if not any(facts["label"] == sampler for facts in sampled.results):
        return own, None
    if not own.results:
        return sampled, None
    return (own, sampled) if sampled.verdict == UNDECIDED else (sampled, own)


def judge(claim: Claim, run: Run, grid: Run, sampler: str | None) -> Judgement:
    """`run` has the systems under their own constraints, and `grid` has them under sets that all share."""
    deciding, other = _by_estimator(run, claim, sampler)
    if not deciding.results:
        return Judgement(claim, deciding)
    variants = [run.test(claim.of_variant(variant)) for variant in claim.variants]
    equal_terms = [grid.test(claim.under(name)) for name in grid.constraint_sets] if claim.equal_terms else []
    return Judgement(
        claim,
        deciding,
        other,
        variants=[finding for finding in variants if finding.results],
        equal_terms=[finding for finding in equal_terms if finding.results],
    )
