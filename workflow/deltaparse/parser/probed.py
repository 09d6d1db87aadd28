"""What `probe` found: its scores, the paired tests between conditions, and their tables and figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy import stats

from deltaparse.evaluate import holm
from deltaparse.guarding import Kind, protect
from deltaparse.progress import log
from deltaparse.report.render import Table, number

if TYPE_CHECKING:
    from deltaparse.report.plot import Plot


_Z = float(stats.norm.ppf(0.975))
_SCORES = Kind.by_start("a table of a probe's scores", r"item\tcondition\t.*\tscore\t.*\bci_low\t")
_TESTS = ["condition", "other", "items", "difference", "ci_low", "ci_high", "p", "p_corrected"]


def _paired(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[float, ...]:
    """Over items, Student's test, whose spread takes in the sampling error too. One item has only that error."""
    both = ours.merge(theirs, on="item")
    differences = both["score_x"] - both["score_y"]
    if len(both) > 1:
        error = differences.std() / math.sqrt(len(both))
        distribution = stats.t(len(both) - 1)
    else:
        error = math.hypot(both["se_x"].sum(), both["se_y"].sum())
        distribution = stats.norm()
    mean, margin = differences.mean(), distribution.ppf(0.975) * error
    p = 2 * distribution.sf(abs(mean) / error) if error else math.nan
    return len(both), mean, mean - margin, mean + margin, p


def _tests(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each two conditions."""
    rows = []
    conditions = scores.groupby("condition", sort=False)
    for (first, ours), (second, theirs) in combinations(conditions, 2):
        left_out = len(set(ours["item"]) ^ set(theirs["item"]))
        if left_out:
            log.warning("%s against %s: %s items have only one of the two", first, second, left_out)
        rows.append((first, second, *_paired(ours, theirs), None, left_out))
    tests = pd.DataFrame(rows, columns=[*_TESTS, "left_out"])
    tested = tests["p"].dropna()
    tests["p_corrected"] = pd.Series(holm(tested.tolist()), index=tested.index, dtype=float)
    return tests


def stem_of(output: str | Path) -> Path:
    """`run.tsv` means `run`, but `run.v1` is a name of its own."""
    path = Path(output)
    has_a_format = path.suffix.lower() in (".tsv", ".csv", ".md", ".tex", ".pdf", ".png")
    return path.with_suffix("") if has_a_format else path


def protect_outputs(output: str | Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a name under which saving the scores would replace anything but earlier scores."""
    stem = stem_of(output)
    tables = [f"{table}.{form}" for table in ("", "-tests") for form in ("tsv", "md", "tex", "typ")]
    endings = [*tables, ".pdf", ".png", ".caption.txt"]
    scores, *others = (stem.with_name(stem.name + ending) for ending in endings)
    protect(scores, _SCORES, inputs, others)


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
        scores["ci_low"] = scores["score"] - _Z * scores["se"]
        scores["ci_high"] = scores["score"] + _Z * scores["se"]
        tests = _tests(scores)
        method = f"The score is forward CMI in nats, under {model}: how much the first word tells about the second."
        if scores["se"].any():
            method += f" Where se is not 0, it is estimated from {draws} draws of substitutes."
        return cls(scores.assign(model=model), tests, method)

    def _table_of_scores(self) -> Table:
        header = ["item", "condition", "first", "second", "score", "se", "substitutes", "outcomes"]
        rows = [header]
        for row in self.scores.to_dict("records"):
            cells = row | {"score": number(row["score"]), "se": number(row["se"])}
            rows.append([cells[name] for name in header])
        return Table("Dependence between the marked words", self.scores, rows, [self.method])

    def _table_of_tests(self) -> Table:
        rows = [["condition", "less", "items", "difference [95% interval]", "p", "p, corrected"]]
        for test in self.tests.itertuples(index=False):
            first, second, items, *figures, p, corrected, left_out = test
            difference = "{:+.3f} [{:+.3f}, {:+.3f}]".format(*figures) if items else ""
            counted = f"{items} ({left_out} left out)" if left_out else str(items)
            p_values = number(p, ".4f"), number(corrected, ".4f")
            rows.append([first, second, counted, difference, *p_values])
        note = "A paired t-test over items, corrected by Holm's method. With one item, only the sampling error counts."
        return Table("Between conditions", self.tests, rows, [note])

    def _tables(self) -> dict[str, Table]:
        """By what is added to the name of their files."""
        tables = {"": self._table_of_scores()}
        if len(self.tests):
            tables["-tests"] = self._table_of_tests()
        return tables

    def plot(self) -> "Plot":
        from deltaparse.report.plot import BLUE, COLUMN, GREY, Plot, panels

        conditions = list(self.scores["condition"].unique())
        figure, (axes,) = panels("Dependence between the marked words", COLUMN, 2.3)
        for _, rows in self.scores.groupby("item", sort=False):
            places = rows["condition"].map(conditions.index)
            look: dict[str, Any] = {"fmt": "o-", "color": GREY, "markersize": 2.5, "linewidth": 0.7}
            axes.errorbar(places, rows["score"], _Z * rows["se"], **look)
        means = self.scores.groupby("condition", sort=False)["score"].mean()
        axes.plot(range(len(conditions)), means, "D-", color=BLUE, zorder=3)
        axes.set_xticks(range(len(conditions)), conditions, rotation=30 if len(conditions) > 3 else 0)
        axes.set(xlim=(-0.4, len(conditions) - 0.6), ylabel="forward CMI (nats)")
        caption = "Grey lines are items, with 95% intervals, and diamonds their mean."
        return Plot(figure, self.scores, [caption, self.method])

    def save(self, stem: str | Path) -> None:
        """Write the scores as the table and the figure STEM, and the tests as the table STEM-tests."""
        from deltaparse.report.plot import style

        protect_outputs(stem)
        path = stem_of(stem)
        for ending, table in self._tables().items():
            table.save(path.with_name(path.name + ending + ".tsv"))
        with style():
            self.plot().save(path.with_name(path.name + ".tsv"))

    def __repr__(self) -> str:
        return "\n".join(table.to_markdown() for table in self._tables().values())
