"""The study of twenty languages and of a model's layers. It reads count files, each named by its label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deltaparse.evaluate.metrics import ratio
from deltaparse.evaluate.statistics import interval, paired_test, resampled_ratios
from deltaparse.report.cells import Row, each_row, number, pivot
from deltaparse.report.entry import Entry
from deltaparse.report.render import Table
from deltaparse.report.results import Results
from deltaparse.store.counts import read_counts

if TYPE_CHECKING:
    from deltaparse.report.plot import Plot

Files = Mapping[str, str]
COLUMNS = [
    *("language", "dataset", "system", "constraints", "sentences", "edges", "seeds", "uuas", "ci_low", "ci_high"),
    *("seed_sd", "uas", "uas_low", "uas_high", "las", "tag_accuracy", "gain", "gain_low", "gain_high", "p", "note"),
]
METHOD = (
    "UUAS is the share of undirected gold edges found, and UAS the share of words with the right head, both without "
    "punctuation. Where there are several training seeds, each figure is their mean. Intervals are 95% bootstrap "
    "intervals over sentences. Treebanks of one size are resampled together, since PUD's are translations of one text."
)


@dataclass(frozen=True)
class Measured:
    """One system on one dataset."""

    entry: Entry
    counts: pd.DataFrame
    """By sentence, the mean over seeds."""
    uuas_by_seed: Any


def _measured(results: Results, path: str) -> list[Measured]:
    counts, about = read_counts(results.root / path)
    found = []
    for place, fields in enumerate(about):
        own = counts[counts["entry"] == place]
        by_seed = own.groupby("seed").sum()
        uuas_by_seed = (by_seed["right_edges"] / by_seed["edges"]).to_numpy()
        found.append(Measured(Entry(**fields), own.groupby("sentence").mean(), uuas_by_seed))
    return found


def _mean_ratio(frames: Sequence[pd.DataFrame], part: str, whole: str) -> tuple[float, float, float]:
    """The mean over datasets of each one's pooled share, with its interval."""
    shares = [ratio(frame[part].sum(), frame[whole].sum()) or 0 for frame in frames]
    resampled = np.mean([resampled_ratios(frame[part], frame[whole]) for frame in frames], 0)
    return float(np.mean(shares)), *interval(resampled)


def _row(group: Sequence[Measured], controls: Sequence[Measured]) -> dict[str, Any]:
    """A system on one dataset or over several, and its paired gain over the control on the same ones."""
    entry, frames = group[0].entry, [each.counts for each in group]
    row: dict[str, Any] = {"dataset": entry.dataset, "system": entry.label, "constraints": entry.constraints}
    if obstacle := next(filter(None, (each.entry.obstacle for each in group)), None):
        return row | {"note": f"not run: {obstacle}"}
    total, by_seed = pd.concat(frames).sum(), np.mean([each.uuas_by_seed for each in group], 0)
    sampled = any(each.entry.subsample or each.entry.max_words for each in group)
    row |= {"sentences": sum(map(len, frames)), "edges": round(total["edges"]), "seeds": len(by_seed)}
    row |= {"note": entry.remarks, "sampled": sampled, "seed_sd": by_seed.std(ddof=1) if len(by_seed) > 1 else None}
    row["uuas"], row["ci_low"], row["ci_high"] = _mean_ratio(frames, "right_edges", "edges")
    row["uas"], row["uas_low"], row["uas_high"] = _mean_ratio(frames, "right_heads", "words")
    row["las"] = _mean_ratio(frames, "right_relations", "words")[0] if total["right_relations"] else None
    row["tag_accuracy"] = _mean_ratio(frames, "right_tags", "tagged")[0] if total["tagged"] else None
    if len(controls) == len(group) and controls[0].entry.label != entry.label:
        gains = [
            own.assign(gain=own["right_edges"] - control.counts["right_edges"]).dropna()
            for own, control in zip(frames, controls, strict=True)
        ]
        row["gain"], row["gain_low"], row["gain_high"] = _mean_ratio(gains, "gain", "edges")
        row["p"] = paired_test(gains[0]["gain"]) if len(gains) == 1 else None
    return row


def _rows(datasets: Sequence[Sequence[Measured]], control: str | None) -> list[dict[str, Any]]:
    """A row for each system. Every dataset has the same ones, in one order."""
    controls = [each for systems in datasets for each in systems if each.entry.label == control and len(each.counts)]
    return [_row(group, controls) for group in zip(*datasets, strict=True)]


def accuracy(results: Results, languages: Files, beside: Files, control: str | None) -> pd.DataFrame:
    measured = {label: _measured(results, path) for label, path in {**languages, **beside}.items()}
    rows = {label: _rows([systems], control) for label, systems in measured.items()}
    mean = {"language": f"mean of {len(languages)}", "dataset": "languages-mean"}
    means = _rows([measured[label] for label in languages], control) if len(languages) > 1 else []
    ordered = [
        *({"language": label} | row for label in languages for row in rows[label]),
        *(row | mean for row in means),
        *({"language": label} | row for label in beside for row in rows[label]),
    ]
    frame = pd.DataFrame(ordered, columns=[*COLUMNS, "sampled"])
    types = dict.fromkeys(COLUMNS[7:-1], "float64") | dict.fromkeys(COLUMNS[4:7], "Int64")
    return frame.astype(types)


def notes(data: pd.DataFrame) -> list[str]:
    described = data[data["uuas"].notna() & (data["note"] != "")].drop_duplicates(["system", "note"])
    partial = data["language"][data["sampled"].eq(True)].unique()
    return [
        *(f"{row['system']}: {row['note']}." for row in described.to_dict("records")),
        *[f"Not the whole treebank, but its shorter sentences or a sample: {', '.join(partial)}."] * bool(len(partial)),
    ]


def _cell(row: Row) -> str:
    if pd.isna(row["uuas"]):
        return str(row["note"])
    return f"{row['uuas']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}] / {number(row['uas'])}"


def table(results: Results, _entries: object, **files: Any) -> Table:
    data = accuracy(results, **files)
    rows = pivot(data[["language", "system"]].assign(text=each_row(data, _cell)))
    more = "The TSV file also has UAS intervals, LAS, the tagger's accuracy, and paired tests against the control."
    return Table("UUAS [95% interval] / UAS, by language", data[COLUMNS], rows, [METHOD, more, *notes(data)])


def figure(results: Results, _entries: object, **files: Any) -> "Plot":
    from deltaparse.report.plot import PAGE, Plot, intervals, legend_above, panels

    data = accuracy(results, **files).dropna(subset="uuas")
    drawn, both = panels("Accuracy by language", PAGE, 0.8 + 0.24 * data["language"].nunique(), columns=2, sharey=True)
    for axes, (name, low, high) in zip(
        both, (("uuas", "ci_low", "ci_high"), ("uas", "uas_low", "uas_high")), strict=True
    ):
        names = {"language": "label", "system": "series", name: "value", low: "low", high: "high"}
        intervals(axes, data.rename(columns=names))
        axes.set_xlabel(name.upper())
    legend_above(both[0], 5)
    return Plot(drawn, data[COLUMNS], [METHOD, *notes(data)])


def by_layer(results: Results, _entries: object, counts: str, control: str | None) -> "Plot":
    """Entries that name no layer are drawn as level lines."""
    from deltaparse.report.plot import COLUMN, GREY, Plot, legend_above, panels

    measured = _measured(results, counts)
    controls = [each for each in measured if each.entry.label == control and len(each.counts)]
    rows = [{"layer": each.entry.extra.get("layer")} | _row([each], controls) for each in measured]
    data = pd.DataFrame(rows, columns=["layer", *COLUMNS[1:], "sampled"]).dropna(subset="uuas")
    data = data.astype({"layer": "Int64"}).assign(language=data["dataset"])
    drawn, (axes,) = panels(f"Accuracy by layer, on {measured[0].entry.dataset}", COLUMN, 2.6)
    for model, own in data.dropna(subset="layer").groupby("system", sort=False):
        layers = own["layer"].astype(int)
        (line,) = axes.plot(layers, own["uuas"], label=str(model).rpartition("/")[2])
        axes.fill_between(layers, own["ci_low"], own["ci_high"], color=line.get_color(), alpha=0.15, linewidth=0)
    for row in data[data["layer"].isna()].to_dict("records"):
        axes.axhline(row["uuas"], color=GREY, linestyle="--", marker="", label=row["system"])
    axes.set(xlabel="layer (0 is the embeddings)", ylabel="UUAS")
    axes.locator_params(axis="x", integer=True)
    legend_above(axes, 2)
    axes.grid()
    method = "Heads that read one layer's states and attention parse with no tags or rules. Bands are 95% intervals."
    return Plot(drawn, data[["layer", *COLUMNS[1:]]], [method, *notes(data)])
