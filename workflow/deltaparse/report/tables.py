"""The paper's tables, and ours that go with them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from deltaparse.evaluate.statistics import cohens_d, effect_difference_interval
from deltaparse.report import languages, printed
from deltaparse.report.cells import (
    METHOD,
    TEST,
    Row,
    against_control,
    caveats,
    citation,
    each_row,
    number,
    p_value,
    pivot,
    short_names,
    uuas,
    with_interval,
)
from deltaparse.report.entry import Entry, published
from deltaparse.report.render import Table
from deltaparse.report.results import DIRECTED, Results

CONSTRAINTS = ("pos", "adjacent", "function")


def scope(results: Results, entries: Sequence[Entry]) -> str:
    """The entries' dataset and its size."""
    run = [entry for entry in entries if not entry.obstacle]
    if not run:
        return entries[0].dataset if entries else "no dataset"
    count = len(results.sentences(run[0]))
    return f"{run[0].dataset} ({'a subsample of ' * (run[0].subsample == count)}{count} sentences)"


def _notes(results: Results, entries: Sequence[Entry], *more: str) -> list[str]:
    return [METHOD, *more, *caveats(results, entries), *citation(entries)]


def _systems(data: pd.DataFrame) -> pd.DataFrame:
    """The TSV file gives each control a row too. For people it is a column."""
    return data[~data["is_control"].astype(bool)]


def separation(results: Results, entries: Sequence[Entry], **_recorded: object) -> Table:
    """Records of release 0.1.0 also hold the published figures."""
    from scipy.stats import ttest_ind

    entries = [replace(entry, published=published(entry.cite, f"{entry.system} d")) for entry in entries]
    records, rows = [], [["score", "gold pairs", "other pairs", "t", "p", "Cohen's d", "published d"]]
    for entry in (entry for entry in entries if not entry.obstacle):
        pairs = results.pairs(entry)
        gold, other = pairs.score[pairs.gold], pairs.score[~pairs.gold]
        effect, cited = cohens_d(gold, other), entry.published
        t, p = (math.nan, math.nan) if math.isnan(effect) else ttest_ind(gold, other)
        low, high = effect_difference_interval(pairs.sentence, pairs.gold, pairs.score)
        sizes, note = (len(gold), len(other)), results.note(entry)
        records.append((entry.dataset, entry.label, *sizes, t, p, effect, cited, note, low, high))
        test = [number(t, ".1f"), "< 1e-300" if p < 1e-300 else number(p, ".1e")]
        shown = with_interval({"d": effect, "d_low": low, "d_high": high}, "d", ".2f")
        rows.append([entry.label, *map(str, sizes), *test, shown, number(cited, ".2f")])
    columns = ["dataset", "system", "gold_pairs", "other_pairs", "t", "p", "cohens_d", "published_d", "note"]
    method = (
        "Student's t-test over pairs of words. Pairs of one sentence are not independent, so p is too small. "
        "In brackets: the 95% bootstrap interval over sentences."
    )
    notes = [method, *caveats(results, entries), *citation(entries)]
    title = f"Table 1. How well each score separates dependencies from other pairs, on {scope(results, entries)}"
    data = pd.DataFrame(records, columns=[*columns, "ci_low", "ci_high"])
    run = [(entry, len(results.trees(entry))) for entry in entries if not entry.obstacle]
    partial = [
        f"{entry.label} has {size} of the sentences." for entry, size in run if size < len(results.sentences(entry))
    ]
    return Table(title, data, rows, notes, printed.separation(data, entries, partial))


def accuracy(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy(entries)
    rows = [["system", "constraints", "UUAS", "control", "gain", "p", "published"]] + [
        [row["system"], row["constraints"], uuas(row), *against_control(row), number(row["published"])]
        for row in _systems(data).to_dict("records")
    ]
    title, notes = f"Table 2. UUAS on {scope(results, entries)}", _notes(results, entries, TEST)
    return Table(title, data, rows, notes, printed.accuracy(_systems(data), entries))


def ablation(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy(entries, CONSTRAINTS)
    tests = [{} if row.obstacle or row is entries[0] else results.compare(row, entries[0]) for row in entries]
    against_full = pd.DataFrame(tests, columns=["p", "gain", "gain_low", "gain_high"], dtype=float)
    data.insert(list(data.columns).index("note"), "p_against_full", against_full["p"])
    data[["change", "change_low", "change_high"]] = against_full[["gain", "gain_low", "gain_high"]]
    header = ["system", "POS", "adjacent", "function", "sentences", "UUAS", "precision", "vs all", "p vs all"]
    rows = [[*header, "control", "gain", "p", "published"]]
    for row in _systems(data).to_dict("records"):
        switches = ["" if pd.isna(row[name]) else "on" if row[name] else "off" for name in CONSTRAINTS]
        own = [number(row["sentences"], "d"), uuas(row), number(row["precision"])]
        change = [with_interval(row, "change", "+.3f"), p_value(row["p_against_full"])]
        rows.append([row["system"], *switches, *own, *change, *against_control(row), number(row["published"])])
    forest = (
        "Precision differs from UUAS where zero scores leave a forest. "
        "'vs all' is the paired difference from the first row, on the sentences that both have."
    )
    absent = [f"The system has no {name} constraint to turn off." for name in CONSTRAINTS if not entries[0].extra[name]]
    title = f"Table 3. The constraints, on and off, on {scope(results, entries)}"
    notes = _notes(results, entries, TEST, forest, *absent)
    return Table(title, data, rows, notes, printed.ablation(_systems(data), entries))


def _by_dataset(results: Results, entries: Sequence[Entry], title: str, *notes: str) -> Table:
    whole = results.accuracy(entries)
    data = _systems(whole)
    groups = {entry.dataset: [each for each in entries if each.dataset == entry.dataset] for entry in entries}
    sizes = data.groupby("dataset")["sentences"].max()

    def cell(row: Row) -> str:
        partial: bool = not pd.isna(row["sentences"]) and row["sentences"] < sizes[row["dataset"]]
        return uuas(row) + f" n={row['sentences']}" * bool(partial)

    ours = data[["system", "dataset"]].assign(text=each_row(data, cell))
    cited = ours.assign(dataset=ours["dataset"] + " published", text=data["published"].map(number))
    controls = ours.assign(dataset=ours["dataset"] + " control", text=data["control_uuas"].map(number))
    headings, parts = {"system": "system"}, []
    for name, group in groups.items():
        headings |= {name: scope(results, group), f"{name} published": f"published, {group[0].cite}"}
        headings[f"{name} control"] = "control"
        parts.append(ours[data["dataset"] == name])
        if not all(entry.obstacle for entry in group):
            parts.append(controls[data["dataset"] == name])
        if any(entry.published is not None for entry in group):
            parts.append(cited[data["dataset"] == name])
    keys, *body = pivot(pd.concat(parts) if parts else ours)
    rows = [[headings[key] for key in keys], *body]
    tests = "n marks a subsample. A control is measured on its system's sentences; the TSV file has the paired test."
    return Table(title, whole, rows, _notes(results, entries, tests, *notes), printed.by_dataset(data, entries))


def all_datasets(results: Results, entries: Sequence[Entry]) -> Table:
    return _by_dataset(results, entries, "Table 4. UUAS of every system on every dataset")


def perturbed(results: Results, entries: Sequence[Entry]) -> Table:
    released = {entry.dataset: entry for entry in entries if entry.variant == "released" and not entry.obstacle}
    tests = [
        f"{entry.dataset} p {p_value(results.compare(entry, released[entry.dataset])['p'])}"
        for entry in entries
        if entry.variant == "corrected" and not entry.obstacle
    ]
    return _by_dataset(
        results,
        entries,
        "Table 5. Perturbed masking with its released and its corrected softmax",
        "The released decoder zeroes the gold root's row, and its softmax then inflates every arc from that word. "
        "Only corrected-no-root sees no gold head.",
        f"Released against corrected, paired: {'; '.join(tests)}.",
    )


def grid(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy([replace(entry, published=None) for entry in entries])
    cells = pd.DataFrame({"scores": short_names(data), "set": data["constraints"], "text": each_row(data, uuas)})
    title = f"UUAS of every scorer under every constraint set, on {scope(results, entries)}"
    tests = "The TSV file has each cell's paired test against its control."
    return Table(title, data, pivot(cells), [METHOD, tests, *caveats(results, entries)])


def effects(results: Results, entries: Sequence[Entry], pairs: Sequence[Sequence[str]]) -> Table:
    run = {entry.system: entry for entry in entries if not entry.obstacle}
    records, rows = [], [["system", "against", "sentences", "d", "its d", "difference in d", "difference in UUAS"]]
    for name, other in (pair for pair in pairs if run.keys() >= set(pair)):
        row = results.compare(run[name], run[other]) | results.compare_effects(run[name], run[other])
        records.append({"dataset": run[name].dataset, "system": name, "other": other, **row})
        sizes = [str(row["sentences"]), number(row["d"], ".2f"), number(row["other_d"], ".2f")]
        rows.append([name, other, *sizes, with_interval(row, "d_gain", "+.3f"), with_interval(row, "gain", "+.3f")])
    method = "Two systems are compared on the sentences that both have, with 95% paired bootstrap intervals over them."
    title = f"Paired differences in Cohen's d and UUAS, on {scope(results, entries)}"
    return Table(title, pd.DataFrame(records), rows, [method, *caveats(results, entries)])


def comparisons(results: Results, entries: Sequence[Entry], pairs: Sequence[Sequence[str]]) -> Table:
    run = {(entry.dataset, entry.system): entry for entry in entries if not entry.obstacle}
    records = []
    for (dataset, name), entry in run.items():
        others = dict.fromkeys(second for first, second in pairs if first == name and (dataset, second) in run)
        for other in (entry.control, *(run[dataset, second] for second in others)):
            records.append({"dataset": dataset, "system": name, "other": other.label, **results.compare(entry, other)})
    rows = [["dataset", "system", "against", "sentences", "difference in UUAS", "p"]]
    for row in records:
        difference = with_interval(row, "gain", "+.3f")
        rows.append([row["dataset"], row["system"], row["other"], str(row["sentences"]), difference, p_value(row["p"])])
    method = "Each pair is compared on the sentences that both have. p is not corrected for the number of tests."
    return Table("Paired comparisons", pd.DataFrame(records), rows, [METHOD, method, *caveats(results, entries)])


def summary(results: Results, entries: Sequence[Entry], **counted: Any) -> Table:
    """`counted` names the count files of the study of languages, if its rows are wanted."""
    distinct = list({(e.dataset, e.system, e.variant): e for e in entries if not e.obstacle}.values())
    data = results.accuracy(distinct)
    data["system"] = data["system"].mask(data["is_control"], "distance")
    more = []
    if counted:
        by_language = languages.accuracy(results, **counted).dropna(subset="uuas")
        data, more = pd.concat([data, by_language]), [languages.METHOD, *languages.notes(by_language)]
    data = data.drop_duplicates(["dataset", "system", "constraints"])
    rows = [["dataset", "system", "constraints", "sentences", "UUAS", "UAS", "LAS"]]
    for row in data.to_dict("records"):
        measures = [uuas(row), number(row["uas"]), number(row["las"])]
        rows.append([row["dataset"], row["system"], row["constraints"], str(row["sentences"]), *measures])
    columns = ["dataset", "system", "constraints", "sentences", "edges", "uuas", "ci_low", "ci_high", "target"]
    directed = (
        "UAS is the share of words, without punctuation, that have the right head, and LAS asks for the right relation "
        "too. Undirected trees are rooted by a rule, and have no relations."
    )
    notes = [METHOD, directed, *caveats(results, distinct), *more]
    return Table("Every UUAS of this run", data[[*columns, *DIRECTED]], rows, notes)
