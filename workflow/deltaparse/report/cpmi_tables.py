"""The CPMI study's tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from deltaparse.files import read_document
from deltaparse.report.cells import METHOD, TEST, Row, against_control, caveats, citation, number, pivot, uuas
from deltaparse.report.entry import Entry
from deltaparse.report.render import Table
from deltaparse.report.results import Results
from deltaparse.report.tables import scope

STUDY = "Hoover et al. (2021)"
READING = ("sign", "symmetrise", "decoder")
_CONTROL = "With no constraints, the control is the adjacent baseline."


def _cited(row: Row) -> str:
    return uuas(row) + ("" if pd.isna(row["published"]) else f" (published {row['published']:.3f})")


def models(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy(entries)
    rows = [["scores", "sentences", "UUAS", "sentence mean", "gain", "p", "published"]] + [
        [
            row["system"],
            number(row["sentences"], "d"),
            uuas(row),
            number(row["sentence_mean"]),
            *against_control(row),
            number(row["published"], ".2f"),
        ]
        for row in data.to_dict("records")
    ]
    notes = [METHOD, TEST, _CONTROL, *caveats(results, entries), *citation(entries, STUDY)]
    return Table(f"CPMI trees (signed, summed, projective) on {scope(results, entries)}", data, rows, notes)


def variants(results: Results, entries: Sequence[Entry]) -> Table:
    data = results.accuracy(entries, READING)

    def down(row: Row) -> str:
        return "control: distance" if row["system"].startswith("control") else f"{row['system']}, {row['symmetrise']}"

    records = data.to_dict("records")
    records[len(entries) :] = [row | {"sign": sign} for row in records[len(entries) :] for sign in ("signed", "abs")]
    rows = pivot(records, down, lambda row: f"{row['sign']} {row['decoder']}", _cited, "scores, symmetrisation")
    notes = [METHOD, "The TSV file has sentence means and paired tests.", *caveats(results, entries)]
    return Table(f"Every reading of CPMI on {scope(results, entries)}", data, rows, notes + citation(entries, STUDY))


def series(row: Row) -> str:
    plain = row["system"] in ("adjacent", "random") or pd.isna(row["sign"])
    return str(row["system"] if plain else f"{row['system']} {row['sign']} {row['decoder']}")


def by_language(results: Results, entries: Sequence[Entry]) -> pd.DataFrame:
    return results.accuracy(entries, ("language", *READING), controls=False)


def length_limits(entries: Sequence[Entry]) -> list[str]:
    limits = " or ".join(map(str, sorted({entry.max_words for entry in entries if entry.max_words})))
    return [f"Limited to sentences of up to {limits} words, which are easier than the study's."] * bool(limits)


def languages(results: Results, entries: Sequence[Entry]) -> Table:
    data = by_language(results, entries)

    def cell(row: Row) -> str:
        size: str = "" if pd.isna(row["sentences"]) else f" n={row['sentences']}"
        return (
            _cited(row)
            + size
            + ("" if row["system"] == "adjacent" or pd.isna(row["gain"]) else f", control {row['control_uuas']:.3f}")
        )

    rows = pivot(data.to_dict("records"), lambda row: str(row["language"]), series, cell, "language")
    notes = [
        METHOD,
        _CONTROL,
        "n counts sentences, and each control is on the same ones. The TSV file has paired tests.",
        *length_limits(entries),
    ]
    return Table("CPMI trees by language", data, rows, [*notes, *caveats(results, entries), *citation(entries, STUDY)])


def training(results: Results, _: Sequence[Entry], summaries: Mapping[str, str]) -> Table:
    facts = [
        {"model": name, **read_document(results.root / path, "deltaparse-training", 1)}
        for name, path in summaries.items()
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
