"""What the scripts of tables and figures share: how cells are worded, and the layouts that two of them use."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from deltaparse.evaluate import PERMUTATIONS
from deltaparse.report.render import Printed, number
from deltaparse.study import notes
from deltaparse.study.plan import Facts

Row = Mapping[Any, Any]
PRINTED_KEY = (
    "± is half of the 95% bootstrap interval. "
    "The control links the nearest words under the same constraints, with no language model."
)
_DATASETS_A_BLOCK = 4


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


def against_control(row: Row) -> list[str]:
    return [number(row["control_uuas"]), number(row["gain"], "+.3f"), p_value(row["p"])]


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


def printed_uuas(row: Row, whole: int) -> str:
    if pd.isna(row["uuas"]):
        return "not run"
    mark = "†" if row["sentences"] < whole else ""
    return f"{mark}{share(row['uuas'])} ±{share((row['ci_high'] - row['ci_low']) / 2)}"


def sample_key(data: pd.DataFrame) -> str:
    is_partial = data["sentences"] < data.groupby("dataset")["sentences"].transform("max")
    sampled = data[is_partial.fillna(False)].groupby("system", sort=False)["sentences"]
    sizes = "; ".join(f"{system} {', '.join(map(str, counts))}" for system, counts in sampled)
    return f"† marks a subsample, which the control shares (sentences: {sizes})." if sizes else ""


BY_DATASET = "n marks a subsample. A control is measured on its system's sentences; the TSV file has the paired test."


def by_dataset(systems: pd.DataFrame, results: Sequence[Facts]) -> list[list[str]]:
    """A row for each system. Each dataset has a column, with its controls and its published figures beside it."""
    columns = [["system", *systems["system"].unique()]]
    for dataset, rows in systems.groupby("dataset", sort=False):
        here = [facts for facts in results if facts["dataset"] == dataset]
        cells = each_row(rows, uuas)
        for place, size in enumerate(rows["sentences"]):
            if pd.notna(size) and size < rows["sentences"].max():
                cells[place] += f" n={size}"
        columns.append([notes.scope(here), *cells])
        if rows["sentences"].notna().any():
            columns.append(["control", *map(number, rows["control_uuas"])])
        if rows["published"].notna().any():
            columns.append([f"published, {here[0]['cite']}", *map(number, rows["published"])])
    return [list(row) for row in zip(*columns, strict=True)]


def printed_by_dataset(systems: pd.DataFrame, results: Sequence[Facts]) -> Printed:
    """Published figures get rows of their own, under ours. A dataset on which nothing ran is only in the caption."""
    sizes = systems.groupby("dataset", sort=False)["sentences"].max().dropna()
    cells = {(row["system"], row["dataset"]): row for row in systems.to_dict("records")}
    blocks, spans = [], []
    for start in range(0, max(len(sizes), 1), _DATASETS_A_BLOCK):
        datasets = list(sizes.index[start : start + _DATASETS_A_BLOCK])
        ours, cited = [["system", *["UUAS", "control"] * len(datasets)]], []
        for system in systems["system"].unique():
            ours_here, cited_here = [system], [system]
            for row in (cells[system, dataset] for dataset in datasets):
                ours_here += [printed_uuas(row, sizes[row["dataset"]]), share(row["control_uuas"])]
                cited_here += [share(row["published"]), ""]
            ours.append(ours_here)
            if any(cited_here[1:]):
                cited.append(cited_here)
        blocks.append([*ours, [], ["published:", *["", ""] * len(datasets)], *cited] if cited else ours)
        spans.append([f"{dataset} ({sizes[dataset]})" for dataset in datasets])
    sampled = dict.fromkeys(facts["dataset"] for facts in results if facts["subsample"] and facts["dataset"] in sizes)
    samples = f"Seeded subsamples: {', '.join(sampled)}." if sampled else ""
    first = "Headings give the number of sentences.", samples, PRINTED_KEY, sample_key(systems)
    return Printed(blocks, notes.caption(results, *first), spans)
