"""From tidy counts to each result's accuracy, with its interval and its gain over its control."""

from typing import Any

import pandas as pd

from deltaparse.evaluate import bootstrap_interval, ratio
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import paired
from deltaparse.study.counts import COUNTS, Result, each_result, first_seed, that_ran

NAMES = ["dataset", "system", "constraints"]
SCORES = ["sentences", "edges", "uuas", "ci_low", "ci_high", "precision", "sentence_mean", "seed_sd"]
AGAINST_CONTROL = ["control_uuas", "gain", "p"]
GAIN_INTERVAL = ["gain_low", "gain_high"]
# What tells the CPMI study's readings apart.
READING = ["sign", "symmetrise", "decoder"]
# How the TSV file of a table of accuracies ends.
MEASURES = [*SCORES, *AGAINST_CONTROL, "published", "note", "target", "is_control", "uas", "las"]
_DESCRIPTION = ["title", "run_with", "language", *READING]


def _scores(counts: pd.DataFrame) -> dict[str, Any]:
    """One result's accuracies. All but the spread over seeds are those of its first seed."""
    first = first_seed(counts)
    total = first[COUNTS].sum()
    with_edges = first[first["edges"] > 0]
    by_seed = counts.groupby("seed")[COUNTS].sum()
    low, high = bootstrap_interval(first["right_edges"], first["edges"])
    return {
        "sentences": len(first),
        "edges": total["edges"],
        "uuas": ratio(total["right_edges"], total["edges"]),
        "ci_low": low,
        "ci_high": high,
        "precision": ratio(total["right_edges"], total["predicted"]),
        "sentence_mean": (with_edges["right_edges"] / with_edges["edges"]).mean(),
        "seed_sd": (by_seed["right_edges"] / by_seed["edges"].clip(lower=1)).std(),
        "uas": ratio(total["right_heads"], total["words"]),
        "las": ratio(total["right_relations"], total["words"]) or None,
    }


def by_constraints(controls: pd.DataFrame) -> dict[tuple[str, str], Result]:
    """The controls that ran, by their dataset and constraint set."""
    ran = each_result(that_ran(controls))
    return {(facts["dataset"], facts["variant"]): (facts, counts) for facts, counts in ran}


def control_label(constraints: str) -> str:
    return f"control: distance, {constraints}"


def _system_row(result: Result, control: Result | None) -> Facts:
    facts, counts = result
    row = facts | {
        "system": facts["label"],
        "note": notes.note(facts),
        "run_with": notes.in_brief(facts),
        "is_control": False,
        "sentences": None,
    }
    if facts["not_run"]:
        return row
    row |= _scores(counts)
    if control:
        test = paired(counts, control[1])
        row["control_uuas"] = test["other_uuas"]
        row |= {name: test[name] for name in ("gain", *GAIN_INTERVAL, "p")}
    return row


def _control_row(control: Result, system: Facts) -> Facts:
    """`system` has the facts of a result that this is the control of."""
    facts, counts = control
    row = {name: system[name] for name in ("dataset", "constraints", "decoder")}
    row["system"] = control_label(system["constraints"])
    row["note"] = notes.sample(system | {"sentences": facts["sentences"]})
    row["is_control"] = True
    return row | _scores(counts)


def accuracy(counts: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """A row for each result, and then one for each of their controls. The column `system` has the row's label."""
    available = by_constraints(controls)
    rows = []
    controlled: dict[tuple[str, str], Facts] = {}
    for facts, sentences in each_result(counts):
        key = facts["dataset"], facts["constraints"]
        rows.append(_system_row((facts, sentences), available.get(key)))
        if key in available and not facts["not_run"]:
            controlled[key] = facts
    rows += [_control_row(available[key], facts) for key, facts in controlled.items()]

    frame = pd.DataFrame(rows, columns=[*NAMES, *_DESCRIPTION, *MEASURES, *GAIN_INTERVAL])
    numbers = [*SCORES, *AGAINST_CONTROL, *GAIN_INTERVAL, "published", "uas", "las"]
    frame = frame.astype(dict.fromkeys(numbers, "float64"))
    return frame.astype({"sentences": "Int64", "edges": "Int64"})
