"""The CPMI study's tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from deltaparse.files import read_document
from deltaparse.report.cells import (
    METHOD,
    TEST,
    Row,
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
from deltaparse.report.entry import Entry
from deltaparse.report.render import Table
from deltaparse.report.results import GAIN_INTERVAL, Results
from deltaparse.report.tables import scope

STUDY = "Hoover et al. (2021)"
READING = ("sign", "symmetrise", "decoder")
_CONTROL = "With no constraints, the control is the adjacent baseline."


def _cited(row: Row) -> str:
    return uuas(row) + ("" if pd.isna(row["published"]) else f" (published {row['published']:.3f})")


def models(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy(entries, last=GAIN_INTERVAL)
    rows = [["scores", "sentences", "UUAS", "sentence mean", "control", "gain", "p", "published"]] + [
        [
            row["system"],
            number(row["sentences"], "d"),
            uuas(row),
            number(row["sentence_mean"]),
            number(row["control_uuas"]),
            with_interval(row, "gain", "+.3f"),
            p_value(row["p"]),
            number(row["published"], ".2f"),
        ]
        for row in data.to_dict("records")
    ]
    notes = [METHOD, TEST, _CONTROL, *caveats(results, entries), *citation(entries, STUDY)]
    return Table(f"CPMI trees (signed, summed, projective) on {scope(results, entries)}", data, rows, notes)


def variants(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy(entries, READING)
    systems, controls = data[~data["is_control"]], data[data["is_control"]]
    # A control has no sign, so it stands under both.
    shown = pd.concat([systems, controls.assign(sign="signed"), controls.assign(sign="abs")], ignore_index=True)
    names = short_names(shown).where(shown["is_control"], shown["system"] + ", " + shown["symmetrise"])
    readings = shown["sign"] + " " + shown["decoder"]
    rows = pivot(pd.DataFrame({"scores, symmetrisation": names, "reading": readings, "text": each_row(shown, _cited)}))
    notes = [METHOD, "The TSV file has sentence means and paired tests.", *caveats(results, entries)]
    return Table(f"Every reading of CPMI on {scope(results, entries)}", data, rows, notes + citation(entries, STUDY))


def series(row: Row) -> str:
    plain = row["system"] in ("adjacent", "random") or pd.isna(row["sign"])
    return str(row["system"] if plain else f"{row['system']} {row['sign']} {row['decoder']}")


def by_language(results: Results, entries: Sequence[Entry], names: Mapping[str, str]) -> pd.DataFrame:
    """`names` has each dataset's language, and their order. Release 0.1.0 gave it to each entry."""
    if names:
        entries = [
            replace(entry, extra=entry.extra | {"language": language})
            for dataset, language in names.items()
            for entry in entries
            if entry.dataset == dataset
        ]
    return results.accuracy(entries, ("language", *READING), controls=False, last=GAIN_INTERVAL)


def length_limits(entries: Sequence[Entry]) -> list[str]:
    limits = " or ".join(map(str, sorted({entry.max_words for entry in entries if entry.max_words})))
    return [f"Limited to sentences of up to {limits} words, which are easier than the study's."] * bool(limits)


def languages(results: Results, entries: Sequence[Entry], names: Sequence[tuple[str, str]] = ()) -> Table:
    data = by_language(results, entries, dict(names))

    def cell(row: Row) -> str:
        size: str = "" if pd.isna(row["sentences"]) else f" n={row['sentences']}"
        has_control = row["system"] != "adjacent" and not pd.isna(row["gain"])
        return _cited(row) + size + (f", control {row['control_uuas']:.3f}" if has_control else "")

    rows = pivot(data[["language"]].assign(series=each_row(data, series), text=each_row(data, cell)))
    notes = [
        METHOD,
        _CONTROL,
        "n counts sentences, and each control is on the same ones. The TSV file has paired tests.",
        *length_limits(entries),
    ]
    return Table("CPMI trees by language", data, rows, [*notes, *caveats(results, entries), *citation(entries, STUDY)])


def training(results: Results, _: Sequence[Entry], summaries: Iterable[tuple[str, str]]) -> Table:
    facts = [
        {"model": name, **read_document(results.root / path, "deltaparse-training", 1)}
        for name, path in dict(summaries).items()
    ]
    columns = ["model", "sentences", "measure", "held_out", "baseline"]
    rows = [["model", "training sentences", "measure", "held out", "baseline"]] + [
        [row["model"], str(row["sentences"]), row["measure"], f"{row['held_out']:.4g}", f"{row['baseline']:.4g}"]
        for row in facts
    ]
    notes = [
        "A tenth of the training treebank's sample is held out. It also chooses the epoch that is kept.",
        "The baseline is a unigram model's perplexity, or the commonest tag's share of word pieces.",
        "The probes are supervised with gold tags, and ON-LSTM-SYD with distances from gold dependency brackets.",
    ]
    return Table("The trained models", pd.DataFrame(facts, columns=columns), rows, notes)
