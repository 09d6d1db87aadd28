"""What the scripts of tables and figures share: how cells are worded, and the layouts that two of them use."""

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
KEY = (
    "± is half of the 95% interval, and n marks a subsample. The control links the nearest words under the same "
    "constraints, with no model. Published figures are cited from the paper."
)
_DATASETS_A_GRID = 2


def p_value(value: Any) -> str:
    return f"<= {value:.4f}" if value <= 1 / (PERMUTATIONS + 1) else number(value, ".4f")


def uuas(row: Row) -> str:
    if pd.isna(row["sentences"]):
        return str(row["note"])
    if pd.isna(row["uuas"]):
        return "no gold edges"
    spread = "" if pd.isna(row["seed_sd"]) else f" ±{row['seed_sd']:.3f} over seeds"
    return f"{row['uuas']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}]{spread}"


def uuas_and_published(row: Row) -> str:
    return uuas(row) if pd.isna(row["published"]) else f"{uuas(row)} (published {row['published']:.3f})"


def with_interval(row: Row, name: str, form: str = "+.3f") -> str:
    value, low, high = (number(row[name + part], form) for part in ("", "_low", "_high"))
    return f"{value} [{low}, {high}]" if value else ""


def each_row(data: pd.DataFrame, cell: Callable[[Row], str]) -> list[str]:
    return [cell(row) for row in data.to_dict("records")]


def pivot(cells: pd.DataFrame) -> list[list[str]]:
    """Lay out a frame whose three columns are each cell's row, its column and its text, keeping their order."""
    down, across, text = cells.columns
    grid = cells.drop_duplicates([down, across], keep="last").pivot(index=down, columns=across, values=text)
    grid = grid.reindex(index=cells[down].unique(), columns=cells[across].unique()).fillna("").reset_index()
    return [list(grid.columns), *grid.to_numpy().tolist()]


def share(value: float) -> str:
    """As a paper prints it."""
    return number(value).removeprefix("0")


def with_margin(row: Row) -> str:
    if pd.isna(row["uuas"]):
        return "not run"
    return f"{share(row['uuas'])} ±{share((row['ci_high'] - row['ci_low']) / 2)}"


def beside_published(row: Row, whole: int) -> list[str]:
    """Three cells: our UUAS, the published one and the control's. `whole` is the number of the dataset's sentences."""
    sample = f" (n={row['sentences']})" if pd.notna(row["uuas"]) and row["sentences"] < whole else ""
    return [with_margin(row) + sample, share(row["published"]), share(row["control_uuas"])]


def papers_first(rows: Mapping[str, list[str]], table: str) -> list[list[str]]:
    """Rows by their systems: those that the paper has in this table, in its order, and then the others."""
    cited = (row for row in resource_table("published.tsv") if row["source"] == "delta-energy paper")
    papers = dict.fromkeys(row["result"].split()[0] for row in cited if row["where"] == table)
    first = [rows[system] for system in papers if system in rows]
    others = [cells for system, cells in rows.items() if system not in papers]
    if first and others:
        return [["The paper's systems"], *first, ["Other systems"], *others]
    return first + others


def why_not_run(results: Sequence[Facts]) -> list[list[str]]:
    """Rows of one cell, to end a table with."""
    datasets: dict[str, dict[str, None]] = defaultdict(dict)
    for facts in results:
        if facts["not_run"]:
            datasets[facts["not_run"]][facts["dataset"]] = None
    return [[f"On {', '.join(names)}, not run: {reason}"] for reason, names in datasets.items()]


def by_dataset(systems: pd.DataFrame, results: Sequence[Facts], table: str) -> list[list[str]]:
    """A grid for every two datasets on which anything ran, with a row for each system."""
    sizes = systems.groupby("dataset", sort=False)["sentences"].max().dropna()
    shown: list[list[str]] = []
    for start in range(0, len(sizes), _DATASETS_A_GRID):
        datasets, header = sizes.index[start : start + _DATASETS_A_GRID], ["system", "run with"]
        for dataset in datasets:
            header += [notes.scope([facts for facts in results if facts["dataset"] == dataset]), "published", "control"]
        rows = {}
        for system, found in systems[systems["dataset"].isin(datasets)].groupby("system", sort=False):
            if found["uuas"].notna().any():
                cells = [found["title"].iloc[0], " / ".join(filter(None, found["run_with"].unique()))]
                for row in found.to_dict("records"):
                    cells += beside_published(row, sizes[row["dataset"]])
                rows[str(system)] = cells
        shown += [[], header, *papers_first(rows, table)]
    return (shown or [["system", "UUAS"]]) + why_not_run(results)
