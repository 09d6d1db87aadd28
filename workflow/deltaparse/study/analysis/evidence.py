"""A verdict and its evidence in words: what was measured, on which systems, and how that differs from the source."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.claims import (
    NOT_REPRODUCED,
    REPRODUCED,
    UNDECIDED,
    Check,
    Claim,
    Finding,
    Judgement,
)
from deltaparse.study.analysis.measures import Edges

_MOST_CHECKS_LISTED = 3
_OUTCOMES = {True: "holds", False: "fails", None: "open"}
# A user's own data cannot reproduce a claim about the paper's.
_ON_OTHER_DATA = {REPRODUCED: "confirmed", NOT_REPRODUCED: "contradicted", UNDECIDED: UNDECIDED}
# Patterns for `dataset/system`, each with the models and settings that the source ran there.
Setups = Sequence[tuple[str, Mapping[str, Any]]]


@dataclass(frozen=True)
class Line:
    """One piece of evidence, as a row of the table of verdicts has it."""

    measured: str
    ours: str
    outcome: str = ""
    published: str = ""
    differs: str = ""

    def __str__(self) -> str:
        return f"{self.measured}: {self.ours}"


def _name_of(claim: Claim) -> str:
    return "Cohen's d" if claim.measure == "d" else claim.measure


def _is_a_difference(claim: Claim) -> bool:
    return bool(claim.against) and claim.measure != "share of edges in common"


def _number(claim: Claim, value: float) -> str:
    sign = "+" if _is_a_difference(claim) else ""
    places = 2 if claim.measure == "d" else 3
    return f"{value:{sign}.{places}f}"


def _edges_in_words(edges: Edges) -> str:
    if not edges:
        return ""
    if not isinstance(edges[0], int):
        return f" on {notes.listed(map(str, edges))}"
    return f" at length {edges[0]}" if len(edges) == 1 else f" at lengths {edges[0]} to {edges[-1]}"


def _measured(claim: Claim, check: Check, edges: Edges, *, with_settings: bool = False) -> str:
    """Such as `UUAS of delta-energy less PMI at lengths 1 to 3`."""
    names = [notes.in_prose(facts["title"]) for facts in check.results] or list(check.names)
    if with_settings and check.results:
        names[0] = notes.in_prose(notes.called(check.results[0]))
        if len({facts["title"] for facts in check.results}) < len(check.results):
            names[1] = notes.in_prose(notes.called(check.results[1]))
    joint = " less " if _is_a_difference(claim) else " with "
    return f"{_name_of(claim)} of {joint.join(names)}{_edges_in_words(edges)}"


def _summary(claim: Claim, checks: Sequence[Check], measured: str) -> Line:
    """Many checks as one line: the range of their values, and how many hold."""
    values = [check.found.value for check in checks if not math.isnan(check.found.value)]
    if not values:
        return Line(measured, "too few edges", "open")
    outcomes = [check.outcome for check in checks]
    tally = f"holds in {outcomes.count(True)}, fails in {outcomes.count(False)} of {len(checks)}"
    return Line(measured, f"{_number(claim, min(values))} to {_number(claim, max(values))}", tally)


class Wording:
    """`setups` says what the sources ran. With `is_other_data`, the run is on a treebank that they did not use."""

    def __init__(self, setups: Setups, *, is_other_data: bool) -> None:
        self._setups = setups
        self._is_other_data = is_other_data

    def _departures(self, facts: Facts) -> Iterator[str]:
        """How a result's data, models and settings differ from the source's."""
        # The study of languages has names of its own for the CPMI study's treebanks.
        is_a_stand_in = facts["dataset"] != facts["cite"] and not facts["cite"].startswith("whole-")
        if is_a_stand_in and not self._is_other_data:
            yield f"{facts['dataset']} in place of {facts['cite']}"
        if notes.is_a_sample(facts) or (notes.sample(facts) and not self._is_other_data):
            yield f"a sample of {facts['sentences']} sentences"
        name = f"{facts['cite']}/{facts['label']}"
        matching = (setup for pattern, setup in self._setups if fnmatchcase(name, pattern))
        theirs = next(matching, None)
        if theirs is None:
            return
        for scorer in facts["scorers"]:
            # Another language needs other models, which the first page names.
            published_models = () if self._is_other_data else theirs["models"]
            our_models = map(notes.short_name, scorer["models"])
            for model, published in zip(our_models, published_models, strict=False):
                if model != published:
                    yield f"{model} in place of {published}"
            if "int8" in scorer["precisions"]:
                yield "weights in int8"
            for key, value in scorer["settings"].items():
                if key == "estimator" and value != theirs.get(key, value):
                    yield f"{value} in place of the sampler"
                elif value != theirs.get(key, value):
                    yield f"{key} {value} in place of {theirs[key]}"

    def differs(self, results: Sequence[Facts]) -> str:
        departures = dict.fromkeys(part for facts in results for part in self._departures(facts))
        samples = [part for part in departures if part.startswith("a sample of ")]
        sizes = sorted(int(part.split()[3]) for part in samples)
        others = [part for part in departures if part not in samples]
        if len({facts["dataset"] for facts in results}) > 1 and len(sizes) > 1:
            others.append(f"samples of {sizes[0]} to {sizes[-1]} sentences")
        elif sizes:
            # Results are compared on the sentences that all have.
            others.append(f"a sample of {sizes[0]} sentences")
        return "; ".join(others)

    def lines(self, finding: Finding, *, with_settings: bool = False) -> list[Line]:
        """A line for each check, or one for all if they are many."""
        claim, checks = finding.claim, finding.checks
        if len(checks) > _MOST_CHECKS_LISTED:
            first = next((check for check in checks if check.results), checks[0])
            edges = tuple(edge for check in checks for edge in check.edges)
            measured = _measured(claim, first, edges, with_settings=with_settings)
            measured += ", one by one" if edges else ", in each language"
            summary = _summary(claim, checks, measured)
            return [replace(summary, differs=self.differs(finding.results))]

        lines = []
        for check in checks:
            measured = _measured(claim, check, check.edges, with_settings=with_settings)
            if len(claim.datasets) > 1 and check.results:
                measured += f" on {check.results[0]['dataset']}"
            value, low, high = (_number(claim, number) for number in check.found[:3])
            if check.absent:
                lines.append(Line(measured, f"not run: {check.absent}"))
            elif math.isnan(check.found.value):
                lines.append(Line(measured, "too few edges", "open"))
            else:
                ours = f"{value} [{low}, {high}]"
                differs = self.differs(check.results)
                lines.append(Line(measured, ours, _OUTCOMES[check.outcome], differs=differs))
        return lines

    def deciding_lines(self, judgement: Judgement) -> list[Line]:
        """The lines on which the verdict rests, each beside its published figure."""
        is_restated = judgement.deciding.claim != judgement.claim
        lines = self.lines(judgement.deciding, with_settings=is_restated)
        figures = re.split(", | and ", judgement.claim.published)
        if len(figures) != len(lines):
            figures = [judgement.claim.published] * len(lines)
        together = zip(lines, figures, strict=True)
        return [replace(line, published=figure) for line, figure in together]

    def further_lines(self, judgement: Judgement) -> list[Line]:
        """The lines of the estimator that does not decide, and of our own variants."""
        findings = [*filter(None, [judgement.other_estimator]), *judgement.variants]
        lines = [line for finding in findings for line in self.lines(finding, with_settings=True)]
        return [replace(line, measured=f"also: {line.measured}") for line in lines]

    def equal_lines(self, judgement: Judgement) -> list[Line]:
        """For each of the claim's checks, one line over all the constraint sets that its systems shared."""
        claim, lines = judgement.claim, []
        for checks in zip(*(finding.checks for finding in judgement.equal_terms), strict=True):
            if not checks[0].results:
                continue
            measured = _measured(claim, checks[0], ())
            if len(claim.datasets) > 1:
                measured += f" on {checks[0].results[0]['dataset']}"
            line = _summary(claim, checks, f"on equal terms: {measured}")
            lines.append(replace(line, differs=self.differs(checks[0].results)))
        return lines

    def word_for(self, verdict: str) -> str:
        return _ON_OTHER_DATA[verdict] if self._is_other_data else verdict

    def verdict(self, judgement: Judgement) -> str:
        """With what is so on equal terms, where that differs."""
        words = self.word_for(judgement.verdict)
        if judgement.verdict_on_equal_terms not in ("", judgement.verdict):
            on_equal_terms = self.word_for(judgement.verdict_on_equal_terms)
            words += f" as the paper ran it, but {on_equal_terms} on equal terms"
        return words

    def in_a_sentence(self, judgement: Judgement) -> str:
        """A main claim's verdict with its figures, for the first page. It is empty for any other claim."""
        claim = judgement.claim
        checks = [check for check in judgement.deciding.checks if not math.isnan(check.found.value)]
        if not (claim.main and checks):
            return ""
        form = ".2f" if claim.measure == "d" else ".3f"
        first = checks[0]
        if claim.against:
            ours = first.found.levels[0]
            rivals = [(check.found.levels[1], check.results[1]["title"]) for check in checks]
            phrases = (f"{level:{form}} for {notes.in_prose(title)}" for level, title in rivals)
            others = notes.listed(phrases)
        else:
            ours = first.found.value
            others = f"the published {claim.published}"
        figures = f"its {_name_of(claim)} is {ours:{form}}, against {others}"
        if judgement.deciding.claim != claim:
            figures = f"with the sampler, on {first.results[0]['sentences']} sentences, {figures}"
        return f"The claim that {claim.main} is {self.verdict(judgement)}: {figures}."
