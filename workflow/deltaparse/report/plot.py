"""What all figures share: one style, their data beside them, and their caption in a file of its own."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deltaparse.files import atomic, write_text
from deltaparse.report.fonts import cover
from deltaparse.report.render import write_tsv

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#999999"
# In inches: one column of an ACL paper, and both.
COLUMN, PAGE = 3.03, 6.3


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.style.context(Path(__file__).with_name("style.mplstyle")), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@dataclass(frozen=True)
class Plot:
    figure: Figure
    data: pd.DataFrame
    notes: Sequence[str] = ()

    def save(self, stem: Path) -> None:
        cover(self.figure, stem.with_suffix(".pdf").name)
        write_text(stem.with_suffix(".caption.txt"), " ".join([f"{self.figure.get_label()}.", *self.notes]) + "\n")
        write_tsv(stem.with_suffix(".tsv"), self.data)
        for suffix, metadata in ((".pdf", {"CreationDate": None}), (".png", None)):
            with atomic(stem.with_suffix(suffix)) as scratch:
                self.figure.savefig(scratch, metadata=metadata)


def panels(
    title: str, width: float, height: float, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, list[Axes]]:
    """The title opens the caption, and is not drawn."""
    figure = Figure(figsize=(width, height))
    figure.set_label(title)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def nothing(axes: Axes, reason: str) -> None:
    axes.text(
        0.5, 0.5, f"Nothing to show:\n{textwrap.fill(reason, 24)}", ha="center", va="center", transform=axes.transAxes
    )
    axes.set_axis_off()


def intervals(axes: Axes, data: pd.DataFrame, series: Sequence[str] = ()) -> None:
    """A row for each `label`, with a point and its interval for each `series`, from `value`, `low` and `high`."""
    labels, series = list(data["label"].unique()), series or list(data["series"].unique())
    step = 0.5 / max(len(series), 2)
    for place, name in enumerate(series):
        own = data[data["series"] == name]
        rows = own["label"].map(labels.index) + (place - (len(series) - 1) / 2) * step
        errors = (own["value"] - own["low"]).clip(lower=0), (own["high"] - own["value"]).clip(lower=0)
        axes.errorbar(own["value"], rows, xerr=errors, linestyle="none", elinewidth=0.7, label=name)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 3) - 0.4, -0.6)
    axes.grid(axis="x")


def legend_above(axes: Axes, columns: int) -> None:
    """One for the whole figure, from the series of these axes."""
    axes.figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=columns)


def annotated_grid(axes: Axes, values: pd.DataFrame) -> None:
    """A heatmap of shares, each cell with its value."""
    look: dict[str, Any] = {"annot": True, "annot_kws": {"size": 6.5}, "xticklabels": True, "yticklabels": True}
    sns.heatmap(values, vmin=0, vmax=1, cmap="cividis", fmt=".2f", cbar=False, ax=axes, **look)
    axes.set_xticks(axes.get_xticks(), map(str, values.columns), rotation=45, ha="right")
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel="", ylabel="")
