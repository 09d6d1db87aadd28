"""The results of `probe`: a row for each item and condition, paired tests between conditions, and a plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy import stats

from deltaparse.evaluate.statistics import holm
from deltaparse.report.cells import number
from deltaparse.report.render import Table

if TYPE_CHECKING:
    from deltaparse.report.plot import Plot

_Z = float(stats.norm.ppf(0.975))
_TESTS = ["condition", "other", "items", "difference", "ci_low", "ci_high", "p", "p_corrected"]


def _paired(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[float, ...]:
    """Over items, Student's test, whose spread takes in the sampling error too. One item has only that error."""
    both = ours.merge(theirs, on="item")
    differences = both["score_x"] - both["score_y"]
    if len(both) > 1:
        error, distribution = differences.std() / math.sqrt(len(both)), stats.t(len(both) - 1)
    else:
        error, distribution = math.hypot(both["se_x"].sum(), both["se_y"].sum()), stats.norm()
    mean, margin = differences.mean(), distribution.ppf(0.975) * error
    return len(both), mean, mean - margin, mean + margin, 2 * distribution.sf(abs(mean) / error) if error else math.nan


@dataclass(frozen=True, eq=False, repr=False)
class Probed:
    scores: pd.DataFrame
    """A row for each item and condition: `score` in nats, its standard error `se`, `ci_low` and `ci_high`."""
    tests: pd.DataFrame
    """A row for each two conditions: the mean `difference` over the items that have both, its interval, and `p`."""
    method: str

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]], model: str, draws: int) -> "Probed":
        scores = pd.DataFrame(rows).astype({"se": float})
        scores = scores.assign(ci_low=scores["score"] - _Z * scores["se"], ci_high=scores["score"] + _Z * scores["se"])
        pairs = combinations(scores.groupby("condition", sort=False), 2)
        tests = pd.DataFrame([(a, b, *_paired(ours, theirs), None) for (a, ours), (b, theirs) in pairs], columns=_TESTS)
        tested = tests["p"].dropna()
        tests["p_corrected"] = pd.Series(holm(tested.tolist()), index=tested.index, dtype=float)
        drawn = f" Where se is not 0, it is estimated from {draws} draws of substitutes." * bool(scores["se"].any())
        method = f"The score is forward CMI in nats, under {model}: how much the first word tells about the second."
        return cls(scores.assign(model=model), tests, method + drawn)

    def _tables(self) -> dict[str, Table]:
        rows = [["item", "condition", "first", "second", "score", "se", "substitutes", "outcomes"]]
        for row in self.scores.to_dict("records"):
            rows.append([number(row[name]) if name in ("score", "se") else row[name] for name in rows[0]])
        tables = {"": Table("Dependence between the marked words", self.scores, rows, [self.method])}
        tests = [["condition", "less", "items", "difference [95% interval]", "p", "p, corrected"]]
        for first, second, items, *figures, p, corrected in self.tests.itertuples(index=False):
            difference = "{:+.3f} [{:+.3f}, {:+.3f}]".format(*figures) if items else ""
            tests.append([first, second, str(items), difference, number(p, ".4f"), number(corrected, ".4f")])
        note = "A paired t-test over items, corrected by Holm's method. With one item, only the sampling error counts."
        return tables | ({"-tests": Table("Between conditions", self.tests, tests, [note])} if len(self.tests) else {})

    def plot(self) -> "Plot":
        from deltaparse.report.plot import BLUE, COLUMN, GREY, Plot, panels

        conditions = list(self.scores["condition"].unique())
        figure, (axes,) = panels("Dependence between the marked words", COLUMN, 2.3)
        for _, own in self.scores.groupby("item", sort=False):
            places = own["condition"].map(conditions.index)
            axes.errorbar(places, own["score"], _Z * own["se"], fmt="o-", color=GREY, markersize=2.5, linewidth=0.7)
        means = self.scores.groupby("condition", sort=False)["score"].mean()
        axes.plot(range(len(conditions)), means, "D-", color=BLUE, zorder=3)
        axes.set_xticks(range(len(conditions)), conditions, rotation=30 * (len(conditions) > 3))
        axes.set(xlim=(-0.4, len(conditions) - 0.6), ylabel="forward CMI (nats)")
        return Plot(
            figure, self.scores, ["Grey lines are items, with 95% intervals, and diamonds their mean.", self.method]
        )

    def save(self, stem: str | Path) -> None:
        """Write STEM.tsv, .md, .tex, .pdf, .png and .caption.txt, and the tests as STEM-tests.tsv, .md and .tex."""
        from deltaparse.report.plot import style

        path = Path(stem).with_suffix("")
        for ending, table in self._tables().items():
            table.save(path.with_name(path.name + ending + ".tsv"))
        with style():
            self.plot().save(path.with_name(path.name + ".tsv"))

    def __repr__(self) -> str:
        return "\n".join(table.to_markdown() for table in self._tables().values())
