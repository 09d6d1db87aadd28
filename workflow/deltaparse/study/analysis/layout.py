"""What the scripts of tables share: how cells are worded, and the layouts that several of them use."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from deltaparse.evaluate import PERMUTATIONS
from deltaparse.files import resource_table
from deltaparse.report.render import number
from deltaparse.study import Facts
from deltaparse.study.analysis import notes

Row = Mapping[Any, Any]
PAPER = "the paper"


def key(results: Sequence[Facts]) -> str:
    """The caption that explains the cells of `beside_published`."""
    sentences = ["± is half of the 95% interval."]
    if any(map(notes.is_a_sample, results)):
        sentences.append("A system with an n ran on a sample of that many sentences.")
    sentences.append("The control links the nearest words under the same constraints, with no model.")
    return " ".join(sentences + notes.citation(results, PAPER))


def p_value(value: Any) -> str:
    is_the_least_possible = value <= 1 / (PERMUTATIONS + 1)
    return f"<= {value:.4f}" if is_the_least_possible else number(value, ".4f")


def uuas(row: Row) -> str:
    """With its interval, or else why there is none."""
    if pd.isna(row["sentences"]):
        return str(row["note"])
    if pd.isna(row["uuas"]):
        return "no gold edges"
    spread = "" if pd.isna(row["seed_sd"]) else f" ±{row['seed_sd']:.3f} over seeds"
    return f"{row['uuas']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}]{spread}"


def uuas_and_published(row: Row) -> str:
    if pd.isna(row["published"]):
        return uuas(row)
    return f"{uuas(row)} (published {row['published']:.3f})"


def with_interval(row: Row, name: str, form: str = "+.3f") -> str:
    """The row's value of this name, with the values of `NAME_low` and `NAME_high` in brackets."""
    value, low, high = (number(row[name + part], form) for part in ("", "_low", "_high"))
    return f"{value} [{low}, {high}]" if value else ""


def each_row(data: pd.DataFrame, cell: Callable[[Row], str]) -> list[str]:
    return [cell(row) for row in data.to_dict("records")]


def pivot(cells: pd.DataFrame) -> list[list[str]]:
    """Lay out a frame whose three columns are each cell's row, its column and its text, keeping their order."""
    down, across, text = cells.columns
    distinct = cells.drop_duplicates([down, across], keep="last")
    grid = distinct.pivot(index=down, columns=across, values=text)
    grid = grid.reindex(index=cells[down].unique(), columns=cells[across].unique())
    grid = grid.fillna("").reset_index()
    return [list(grid.columns), *grid.to_numpy().tolist()]


def share(value: float) -> str:
    """A share as a paper prints it, such as .614."""
    return number(value).removeprefix("0")


def with_margin(row: Row, whole: int = 0) -> str:
    """UUAS and half of its interval. A row with fewer than `whole` sentences says how many it has."""
    if pd.isna(row["uuas"]):
        return "not run"
    margin = (row["ci_high"] - row["ci_low"]) / 2
    sample = f" (n={row['sentences']})" if row["sentences"] < whole else ""
    return f"{share(row['uuas'])} ±{share(margin)}{sample}"


def beside_published(row: Row, whole: int) -> list[str]:
    """Three cells: our UUAS, the published one and the control's. `whole` is the number of the dataset's sentences."""
    return [with_margin(row, whole), share(row["published"]), share(row["control_uuas"])]


def papers_systems(table: str) -> list[str]:
    """The systems that the paper has in this table, in its order."""
    cited = resource_table("published.tsv")
    rows = [row for row in cited if (row["source"], row["where"]) == ("delta-energy paper", table)]
    return list(dict.fromkeys(row["result"].split()[0] for row in rows))


def papers_first(rows: Mapping[str, list[str]], table: str) -> list[list[str]]:
    """Rows that are given by their systems: first those that the paper has in this table, and then the others."""
    papers = papers_systems(table)
    first = [rows[system] for system in papers if system in rows]
    others = [cells for system, cells in rows.items() if system not in papers]
    if first and others:
        return [["The paper's systems"], *first, ["Other systems"], *others]
    return first + others


def why_not_run(results: Sequence[Facts]) -> list[list[str]]:
    """Rows of one cell, to end a table with."""
    datasets = defaultdict(list)
    for facts in results:
        if facts["not_run"]:
            datasets[facts["not_run"]].append(facts["dataset"])
    return [[f"On {notes.listed(names)}, not run: {reason}"] for reason, names in datasets.items()]
