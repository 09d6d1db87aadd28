"""What all figures share: one style, their data beside them, and their caption in a file of its own."""

import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from deltaparse.hashes import digest
from deltaparse.progress import log
from deltaparse.report import FEWEST_EDGES
from deltaparse.report.render import write_tsv
from deltaparse.stored import atomic, write_text

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#999999"
# In inches: one column of an ACL paper, and both.
COLUMN, PAGE = 3.03, 6.3
# About so many fit into a legend, beside its markers.
_LETTERS_AN_INCH = 15
# Systems that are often drawn together have different colours.
_SYSTEMS = (
    *("delta-energy", "perturbed-masking", "pmi", "cmi", "forward-cmi", "masked-embedding", "rules", "distance"),
    *("one-pass", "random-encoder", "one-pass-own-tags", "best", "dmv", "lcdmv", "mlmbias", "adjacent"),
    *("joint-large", "best-control", "joint-gpt2", "corpus-pmi", "conditional-pmi", "random", "delta-energy-gpt2"),
    *("refined-rules", "supervised", "student", "student-small", "joint-gpt2-24", "joint-gpt2-256"),
    *("mh-gpt2", "transfer", "guided-gpt2"),
)
# More than that list has, so that adding to it changes no other system's look.
_KEPT_LOOKS = 36
CONTROL: dict[str, Any] = {"color": GREY, "marker": "o", "markerfacecolor": "white", "linestyle": ":"}
BY_LENGTH = f"Bands are 95% intervals. Lengths with fewer than {FEWEST_EDGES} gold edges are not drawn."


def look(system: str, **changes: Any) -> dict[str, Any]:
    """A system's colour, marker and line, which are the same in every figure. Others than ours get theirs by name."""
    cycle = list(matplotlib.rcParams["axes.prop_cycle"])
    # Looks are numbered through all pairs of a colour and a marker. The first ones are kept for our systems.
    others = len(cycle) ** 2 - _KEPT_LOOKS
    if system in _SYSTEMS:
        number = _SYSTEMS.index(system)
    else:
        number = _KEPT_LOOKS + int(digest(system), 16) % others
    turn, colour = divmod(number, len(cycle))
    return {**cycle[(colour + turn) % len(cycle)], "color": cycle[colour]["color"], **changes}


@contextmanager
def style() -> Iterator[None]:
    sheet = Path(__file__).with_name("style.mplstyle")
    with matplotlib.style.context(sheet), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@dataclass(frozen=True)
class Plot:
    figure: Figure
    data: pd.DataFrame
    notes: Sequence[str] = ()

    def save(self, stem: Path) -> None:
        cover(self.figure, stem.with_suffix(".pdf").name)
        caption = " ".join([f"{self.figure.get_label()}.", *self.notes])
        write_text(stem.with_suffix(".caption.txt"), caption + "\n")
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


def nothing(axes: Axes, reason: str, *, keep_x_axis: bool = False) -> None:
    """Say in a panel why it is empty. Its horizontal axis stays if other panels share it."""
    text = textwrap.fill(f"Nothing to show: {reason}", 36)
    axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes)
    if keep_x_axis:
        axes.set_yticks([])
    else:
        axes.set_axis_off()


def intervals(axes: Axes, data: pd.DataFrame, looks: Mapping[str, Mapping[str, Any]] | None = None) -> None:
    """A row for each `label`, with a point and its interval for each `series`, from `value`, `low` and `high`."""
    labels, series = list(data["label"].unique()), list(data["series"].unique())
    step = (0.8 if len(series) > 6 else 0.5) / max(len(series), 2)
    for place, name in enumerate(series):
        points = data[data["series"] == name]
        rows = points["label"].map(labels.index) + (place - (len(series) - 1) / 2) * step
        below = (points["value"] - points["low"]).clip(lower=0)
        above = (points["high"] - points["value"]).clip(lower=0)
        errors = below, above
        options = {"label": name, **(looks[name] if looks else look(name)), "linestyle": "none"}
        axes.errorbar(points["value"], rows, xerr=errors, elinewidth=0.7, **options)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x")


def legend_above(axes: Axes, columns: int) -> None:
    """One for the whole figure, from the series of these axes.

    If that many columns would not fit, it has fewer, and the figure grows by the rows that this adds.
    """
    figure = axes.figure
    assert isinstance(figure, Figure)
    handles, labels = axes.get_legend_handles_labels()
    room = int(_LETTERS_AN_INCH * figure.get_figwidth())
    wrapped = [textwrap.fill(label, room, break_on_hyphens=False) for label in labels]
    heights = []
    for count in range(columns, 0, -1):
        legend = figure.legend(handles, wrapped, loc="outside upper center", ncols=count)
        box = legend.get_window_extent()
        heights.append(box.height / figure.dpi)
        if count == 1 or box.width <= figure.bbox.width:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() + (heights[-1] - heights[0]))


def annotated_grid(axes: Axes, values: pd.DataFrame) -> None:
    """A heatmap of shares, each cell with its value."""
    import seaborn as sns

    look: dict[str, Any] = {"annot": True, "annot_kws": {"size": 6.5}}
    look |= {"xticklabels": True, "yticklabels": True}
    sns.heatmap(values, vmin=0, vmax=1, cmap="cividis", fmt=".2f", cbar=False, ax=axes, **look)
    axes.set_xticks(axes.get_xticks(), map(str, values.columns), rotation=45, ha="right")
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel="", ylabel="")


def by_length(title: str, data: pd.DataFrame, measure: str, label: str, names: Mapping[str, str]) -> Figure:
    """A line for each `system`, with a band from `ci_low` to `ci_high`, and any `control` of the first one."""
    shown = data[data["edges"] >= FEWEST_EDGES].dropna(subset=measure)
    many = shown["system"].nunique() > 4
    figure, (axes,) = panels(title, PAGE if many else COLUMN, 3.4 if many else 2.8)
    if shown.empty:
        nothing(axes, f"no length has {FEWEST_EDGES} gold edges")
        return figure
    for system, rows in shown.groupby("system", sort=False):
        lengths, name = rows["length"], str(system)
        (line,) = axes.plot(lengths, rows[measure], label=names[name], **look(name))
        low, high = rows["ci_low"], rows["ci_high"]
        axes.fill_between(lengths, low, high, color=line.get_color(), alpha=0.13, lw=0)
    if "control" in shown:
        first = shown[shown["system"] == shown["system"].iloc[0]]
        axes.plot(first["length"], first["control"], label="Control", **CONTROL)
    axes.set(xlabel="distance between the two words", ylabel=label)
    axes.locator_params(axis="x", integer=True)
    axes.grid()
    legend_above(axes, 2 if many else 1)
    return figure


def by_relation(
    title: str,
    contrasts: Mapping[str, pd.DataFrame | str],
    looks: Mapping[str, Mapping[str, Any]],
) -> Plot:
    """A panel for each heading, as tall as its rows, from two systems' UUAS by relation or the reason for none."""
    heights = [2 if isinstance(data, str) else len(data) + 0.2 for data in contrasts.values()]
    inches = 0.8 + 0.25 * len(heights) + 0.16 * sum(heights)
    figure, all_axes = panels(title, COLUMN, inches, len(heights), height_ratios=heights, sharex=True)
    names = ["relation", "edges", "first", "second", "panel", "first_system", "second_system"]
    columns = [*names, "first_low", "first_high", "second_low", "second_high"]
    frames = [pd.DataFrame(columns=columns)]
    for axes, (heading, data) in zip(all_axes, contrasts.items(), strict=True):
        axes.set_title(heading)
        if isinstance(data, str):
            nothing(axes, data, keep_x_axis=True)
            continue
        label, points = data["relation"] + " (" + data["edges"].astype(str) + ")", []
        for side in ("first", "second"):
            values = {"value": data[side], "low": data[f"{side}_low"], "high": data[f"{side}_high"]}
            series = data[f"{side}_system"]
            points.append(pd.DataFrame({"label": label, "series": series, **values}))
        intervals(axes, pd.concat(points), looks)
        if not figure.legends:
            legend_above(axes, 1)
        frames.append(data.assign(panel=heading)[columns])
    all_axes[-1].set(xlim=(-0.03, 1.03), xlabel="UUAS")
    key = f"Relations with at least {FEWEST_EDGES} gold edges, whose number is in brackets. Lines are 95% intervals."
    return Plot(figure, pd.concat(frames), [key])


_CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")


def _installed() -> Iterator[tuple[str, FT2Font]]:
    """Asks the system, since matplotlib's list is from when it first ran. Plain sans-serif faces come first."""
    paths = font_manager.findSystemFonts()
    paths.sort(key=lambda path: ("Regular" not in path, "Sans" not in path, path))
    for path in paths:
        with suppress(OSError, RuntimeError):
            if (font := FT2Font(path)).scalable and "Emoji" not in font.family_name:
                yield path, font


def font_to_install(character: str) -> str:
    script = unicodedata.name(character, "Symbols").split()[0].partition("-")[0]
    if script in _CJK:
        return "Noto Sans CJK (fonts-noto-cjk)"
    return f"Noto Sans {script.title()} (fonts-noto-core)"


def cover(figure: Figure, name: str) -> None:
    """Give the figure's text the fonts that it needs."""
    texts = figure.findobj(Text)
    default = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    characters = {char for text in texts for char in text.get_text() if char.isprintable()}
    missing = {char for char in characters if not default.get_char_index(ord(char))}
    families = [default.family_name]
    for path, font in _installed() if missing else ():
        if found := {char for char in missing if font.get_char_index(ord(char))}:
            font_manager.fontManager.addfont(path)
            families.append(font.family_name)
            missing -= found
    for text in texts if len(families) > 1 else ():
        text.set_fontfamily(families)
    if missing:
        fonts = " and ".join(sorted(set(map(font_to_install, missing))))
        log.warning(
            "%s: no font here has %s, so boxes stand for them; install %s", name, "".join(sorted(missing)[:10]), fonts
        )
