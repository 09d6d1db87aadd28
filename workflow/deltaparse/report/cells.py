"""How figures and caveats are worded in tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from deltaparse.evaluate.statistics import PERMUTATIONS
from deltaparse.report.entry import Entry
from deltaparse.report.results import Results

Row = Mapping[Any, Any]
METHOD = (
    "UUAS pools undirected edges, without the root arc and punctuation. In brackets: the 95% bootstrap interval over "
    "sentences. A control links the nearest words under the same constraints and decoder, with no language model."
)
TEST = "The gain and p compare a system with its control on the system's own sentences, by a paired permutation test."
PAPER = "the delta-energy paper (gpt2-large and bert-large-cased, opt-125m on PUD, sampled by mh)"


def number(value: Any, form: str = ".3f") -> str:
    return "" if pd.isna(value) else format(value, form)


def p_value(value: Any) -> str:
    return f"<= {value:.4f}" if value <= 1 / (PERMUTATIONS + 1) else number(value, ".4f")


def uuas(row: Row) -> str:
    if pd.isna(row["uuas"]):
        return str(row["note"]) if str(row["note"]).startswith("not run") else "no gold edges"
    spread = "" if pd.isna(row["seed_sd"]) else f" ±{row['seed_sd']:.3f} over seeds"
    return f"{row['uuas']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}]{spread}"


def with_interval(row: Row, name: str, form: str) -> str:
    value, low, high = (number(row[name + part], form) for part in ("", "_low", "_high"))
    return f"{value} [{low}, {high}]" if value else ""


def against_control(row: Row) -> list[str]:
    return [number(row["control_uuas"]), number(row["gain"], "+.3f"), p_value(row["p"])]


def caveats(results: Results, entries: Iterable[Entry]) -> list[str]:
    """Each system's models, settings and subsample, with the datasets where they differ between datasets."""
    notes: dict[str, dict[str, dict[str, None]]] = {}
    for entry in entries:
        if not entry.obstacle:
            notes.setdefault(entry.label, {}).setdefault(results.note(entry), {})[entry.dataset] = None
    return [
        f"{label}{' on ' + ', '.join(datasets) if len(wordings) > 1 else ''}: {note}."
        for label, wordings in notes.items()
        for note, datasets in wordings.items()
        if note
    ]


def citation(entries: Sequence[Entry], source: str = PAPER) -> list[str]:
    cited = dict.fromkeys(entry.cite for entry in entries if entry.published is not None)
    return [
        f"Published figures are cited from {source}, for all of {', '.join(cited)}. They were not computed here."
    ] * bool(cited)


def pivot(cells: pd.DataFrame) -> list[list[str]]:
    """Lay out a frame whose three columns are each cell's row, its column and its text, keeping their order."""
    down, across, text = cells.columns
    grid = cells.drop_duplicates([down, across], keep="last").pivot(index=down, columns=across, values=text)
    grid = grid.reindex(index=cells[down].unique(), columns=cells[across].unique()).fillna("").reset_index()
    return [list(grid.columns), *grid.to_numpy().tolist()]


def short_names(data: pd.DataFrame) -> "pd.Series[str]":
    """For a table in which another column shows a control's constraints."""
    return data["system"].mask(data["is_control"], "control: distance")


def each_row(data: pd.DataFrame, cell: Callable[[Row], str]) -> list[str]:
    return [cell(row) for row in data.to_dict("records")]
