"""What all figures share: one style, their data beside them, and their caveats under them."""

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
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from deltaparse.files import atomic
from deltaparse.report.render import write_tsv

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#999999"
# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", "#000000", "#56B4E9", GREY, "#E69F00")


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


def bars(axes: Axes, data: pd.DataFrame, order: Sequence[str]) -> None:
    """Two series side by side, from a frame with the columns `label`, `series` and `uuas`."""
    colours: dict[str, Any] = {"palette": [BLUE, ORANGE], "saturation": 1, "edgecolor": "white"}
    sns.barplot(data, x="uuas", y="label", hue="series", hue_order=order, errorbar=None, ax=axes, **colours)
    sns.move_legend(axes, "lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8, title=None)
    # Hatching, so that colour is not the only cue.
    for patch in axes.figure.findobj(Rectangle):
        if same_color(patch.get_facecolor(), ORANGE):
            patch.set_hatch("///")
    axes.set(xlim=(0, 1), ylim=(max(data["label"].nunique(), 3) - 0.4, -0.6), xlabel="UUAS", ylabel="")
    axes.grid(axis="x")


def annotated_grid(axes: Axes, values: pd.DataFrame) -> None:
    """A heatmap of shares, each cell with its value."""
    look: dict[str, Any] = {"annot": True, "annot_kws": {"size": 7}, "xticklabels": True, "yticklabels": True}
    sns.heatmap(values, vmin=0, vmax=1, cmap="cividis", fmt=".2f", cbar=False, ax=axes, **look)
    axes.set_xticks(axes.get_xticks(), map(str, values.columns), rotation=45, ha="right")
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel="", ylabel="")
