"""The paper's five tables as they go into a paper: few columns, each control beside its system, and a short caption."""

import re
from collections.abc import Sequence

import pandas as pd

from deltaparse.report.cells import Row, number
from deltaparse.report.entry import Entry
from deltaparse.report.render import Printed

_KEY = (
    "± is half of the 95% bootstrap interval. "
    "The control links the nearest words under the same constraints, with no language model."
)
_CITED = "Published figures are cited from the delta-energy paper, whose models and sampler may differ."
_DATASETS_A_BLOCK = 4


def _settings(entries: Sequence[Entry]) -> str:
    """Each system's models and settings once, with what some datasets change. The TSV file has them in full."""
    by_system: dict[str, dict[str, str]] = {}
    for entry in (entry for entry in entries if entry.remarks):
        brief = re.sub(
            r"[\w.-]+/|, half precision( for some sentences)?|, not the paper's sampler|, layer -1", "", entry.remarks
        )
        by_system.setdefault(entry.label, {})[entry.dataset] = brief
    systems_by_wording: dict[str, list[str]] = {}
    for system, wordings in by_system.items():
        usual, changes = min(wordings.values(), key=len), dict[str, list[str]]()
        for dataset, wording in wordings.items():
            parts = (part.strip() for part in re.split("[,;()]", wording))
            if own := ", ".join(dict.fromkeys(part for part in parts if part not in usual)):
                changes.setdefault(own, []).append(dataset)
        elsewhere = "".join(f" (on {', '.join(datasets)}: {own})" for own, datasets in changes.items())
        systems_by_wording.setdefault(usual + elsewhere, []).append(system)
    return " ".join(f"{', '.join(systems)}: {wording}." for wording, systems in systems_by_wording.items())


def _note(entries: Sequence[Entry], *first: str) -> str:
    cited = _CITED * any(entry.published is not None for entry in entries)
    reasons: dict[str, dict[str, None]] = {}
    for entry in (entry for entry in entries if entry.obstacle):
        reasons.setdefault(str(entry.obstacle), {})[entry.dataset] = None
    not_run = [f"Not run on {', '.join(datasets)}: {reason}." for reason, datasets in reasons.items()]
    return " ".join(filter(None, [*first, _settings(entries), *not_run, cited]))


def _share(value: float) -> str:
    return number(value).removeprefix("0")


def _uuas(row: Row, whole: int) -> str:
    if pd.isna(row["uuas"]):
        return "not run"
    sample = "†" * bool(row["sentences"] < whole)
    return f"{sample}{_share(row['uuas'])} ±{_share((row['ci_high'] - row['ci_low']) / 2)}"


def _sample_key(data: pd.DataFrame) -> str:
    is_partial = data["sentences"] < data.groupby("dataset")["sentences"].transform("max")
    sampled = data[is_partial.fillna(False)].groupby("system", sort=False)["sentences"]
    sizes = "; ".join(f"{system} {', '.join(map(str, own))}" for system, own in sampled)
    return f"† marks a subsample, which the control shares (sentences: {sizes})." * bool(sizes)


def separation(data: pd.DataFrame, entries: Sequence[Entry], sizes: Sequence[str]) -> Printed:
    rows = [["score", "t", "Cohen's d", "published"]]
    for row in data.to_dict("records"):
        rows.append(
            [row["system"], number(row["t"], ".1f"), *(number(row[key], ".2f") for key in ("cohens_d", "published_d"))]
        )
    return Printed([rows], _note(entries, "Pairs of one sentence are not independent, so t is too large.", *sizes))


def accuracy(data: pd.DataFrame, entries: Sequence[Entry]) -> Printed:
    rows = [["system", "UUAS", "control", "published"]]
    for row in data.to_dict("records"):
        rows.append(
            [row["system"], _uuas(row, data["sentences"].max()), _share(row["control_uuas"]), _share(row["published"])]
        )
    return Printed([rows], _note(entries, _KEY, _sample_key(data)))


def ablation(data: pd.DataFrame, entries: Sequence[Entry]) -> Printed:
    rows = [["POS", "adjacent", "function", "UUAS", "precision", "against all on", "control", "published"]]
    for row in data.to_dict("records"):
        switches = ["on" if row[name] else "off" for name in ("pos", "adjacent", "function")]
        change = (
            "" if pd.isna(row["change"]) else "{change:+.3f} [{change_low:+.3f}, {change_high:+.3f}]".format_map(row)
        )
        scores = [_uuas(row, data["sentences"].max()), _share(row["precision"]), change]
        rows.append([*switches, *scores, _share(row["control_uuas"]), _share(row["published"])])
    return Printed([rows], _note(entries, _KEY, _sample_key(data)))


def by_dataset(data: pd.DataFrame, entries: Sequence[Entry]) -> Printed:
    """Published figures get rows of their own, under ours. A dataset on which nothing ran is only in the caption."""
    sizes = data.groupby("dataset", sort=False)["sentences"].max().dropna()
    cells = {(row["system"], row["dataset"]): row for row in data.to_dict("records")}
    blocks, spans = [], []
    for start in range(0, max(len(sizes), 1), _DATASETS_A_BLOCK):
        datasets = list(sizes.index[start : start + _DATASETS_A_BLOCK])
        ours, cited = [["system", *["UUAS", "control"] * len(datasets)]], []
        for system in data["system"].unique():
            own = [cells[system, dataset] for dataset in datasets]
            ours.append(
                [
                    system,
                    *(cell for row in own for cell in (_uuas(row, sizes[row["dataset"]]), _share(row["control_uuas"]))),
                ]
            )
            if any(pd.notna(row["published"]) for row in own):
                cited.append([system, *(cell for row in own for cell in (_share(row["published"]), ""))])
        blocks.append([*ours, [], ["published:", *["", ""] * len(datasets)], *cited] if cited else ours)
        spans.append([f"{dataset} ({sizes[dataset]})" for dataset in datasets])
    sampled = [entry.dataset for entry in entries if entry.subsample and entry.dataset in sizes]
    samples = f"Seeded subsamples: {', '.join(dict.fromkeys(sampled))}." * bool(sampled)
    return Printed(
        blocks, _note(entries, "Headings give the number of sentences.", samples, _KEY, _sample_key(data)), spans
    )
