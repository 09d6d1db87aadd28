"""What all figures share: one style, their data beside them, and their caveats under them."""

import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deltaparse.files import atomic
from deltaparse.report.render import write_tsv

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#999999"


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
        width, height = self.figure.get_size_inches()
        lines = textwrap.wrap(" ".join(self.notes), int(width * 18))
        if lines:
            self.figure.set_size_inches(width, height + 0.12 * len(lines))
            self.figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=6.5, color="0.35")
        write_tsv(stem.with_suffix(".tsv"), self.data)
        for suffix, metadata in ((".pdf", {"CreationDate": None}), (".png", None)):
            with atomic(stem.with_suffix(suffix)) as scratch:
                self.figure.savefig(scratch, metadata=metadata)


def panels(
    title: str, width: float, height: float, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height))
    figure.suptitle(title, wrap=True)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def nothing(axes: Axes, reason: str) -> None:
    axes.text(
        0.5, 0.5, f"Nothing to show:\n{textwrap.fill(reason, 34)}", ha="center", va="center", transform=axes.transAxes
    )
    axes.set_axis_off()


def bars(axes: Axes, labels: Sequence[str], series: Mapping[str, Any]) -> None:
    """Two series of UUAS side by side, in rows."""
    places = np.arange(len(labels))
    for (name, values), shift, colour in zip(series.items(), (-0.2, 0.2), (BLUE, ORANGE), strict=True):
        axes.barh(places + shift, values, 0.4, label=name, color=colour, hatch="///" if shift > 0 else None, ec="white")
    axes.set_yticks(places, labels)
    axes.set(xlim=(0, 1), ylim=(max(len(labels), 3) - 0.4, -0.6), xlabel="UUAS")
    axes.grid(axis="x")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8)


def annotated_grid(axes: Axes, values: pd.DataFrame) -> None:
    """A heatmap of shares, each cell with its value."""
    axes.imshow(values.to_numpy(dtype=float), vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(values.shape[1]), map(str, values.columns), rotation=45, ha="right")
    axes.set_yticks(range(len(values)), map(str, values.index))
    for (row, column), value in np.ndenumerate(values.to_numpy(dtype=float)):
        if not np.isnan(value):
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", size=7, c="k" if value > 0.5 else "w")
