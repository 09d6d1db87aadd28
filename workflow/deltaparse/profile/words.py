"""A profile's figures in plain sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from deltaparse.profile import CONTROLS, DIRECT, FREQUENCY, LAYERS, NEAREST, PAIRS, RANDOM, RULES
from deltaparse.profile.tidy import headline

TITLES = {DIRECT: "Trees read straight", LAYERS: "Trees from the best layer", PAIRS: "Minimal pairs"}
Row = dict[Any, Any]
# With fewer gold edges, a bootstrap's interval is too narrow for a relation to be named in a finding.
_FEWEST_EDGES = 20


def short(model: str) -> str:
    return model.rpartition("/")[2]


def accuracy(row: Row) -> str:
    return f"{row['accuracy']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}]"


def gain(row: Row) -> str:
    if pd.isna(row["gain"]):
        return ""
    return f"{row['gain']:+.3f} [{row['gain_low']:+.3f}, {row['gain_high']:+.3f}]"


def _beside(row: Row, other: str) -> str:
    """Only a difference whose interval leaves out zero is called one."""
    share = f"the {row['against_accuracy']:.0%} of {other}"
    if row["gain_low"] > 0:
        return f"more than {share}"
    return f"less than {share}" if row["gain_high"] < 0 else f"not clearly different from {share}"


def _listed(names: "pd.Series[str]") -> str:
    *first, last = (name.replace("_", " ") for name in names)
    return f"{', '.join(first)} and {last}" if first else last


def _direct(against: dict[str, Row], rows: pd.DataFrame) -> Iterator[str]:
    nearest = _beside(against[NEAREST], "linking the nearest words")
    rules = _beside(against[RULES], "rules over tags")
    row = against[NEAREST]
    yield f"Trees read straight from {row['model']} find {row['accuracy']:.0%} of the gold edges."
    yield f"That is {nearest}, and {rules}."


def _layers(against: dict[str, Row], rows: pd.DataFrame) -> Iterator[str]:
    best = against[RANDOM]
    layer = f"layer {best['layer']}, which did best on these sentences"
    yield f"A small parser trained on {layer}, finds {best['accuracy']:.0%}."
    untrained = _beside(best, "the same model with random weights")
    rules = _beside(against[RULES], "the rules")
    yield f"That is {untrained}, and {rules}."
    is_a_common_relation = (rows["by"] == "relation") & (rows["count"] >= _FEWEST_EDGES)
    relations = rows[rows["is_best_layer"] & is_a_common_relation]
    ahead = relations[relations["gain_low"] > 0].nlargest(3, "gain_low")
    if len(ahead):
        yield f"Its gain over random weights is clear for {_listed(ahead['group'])}."


def _pairs(against: dict[str, Row], rows: pd.DataFrame) -> Iterator[str]:
    row = against[FREQUENCY]
    phenomena = rows[rows["by"] == "phenomenon"].sort_values("accuracy", kind="stable")
    yield f"It gets {row['accuracy']:.0%} of the minimal pairs right."
    if pd.isna(row["gain"]):
        yield "There is no frequency control for this language."
        return
    yield f"That is {_beside(row, 'word frequency alone')}."
    best, worst = phenomena.tail(1), phenomena.head(1)
    # Two phenomena are told apart only if their intervals do not meet.
    if best["ci_low"].min() > worst["ci_high"].max():
        strongest, weakest = _listed(best["group"]), _listed(worst["group"])
        yield f"It does clearly better on {strongest} than on {weakest}."
    if 0 < len(unclear := phenomena[phenomena["gain_low"] <= 0]) < len(phenomena):
        yield f"These data do not show that it beats word frequency on {_listed(unclear['group'])}."


def about_model(rows: pd.DataFrame) -> list[str]:
    """A paragraph for each part. `rows` are those of one model."""
    paragraphs = []
    for part, describe in ((DIRECT, _direct), (LAYERS, _layers), (PAIRS, _pairs)):
        of_part = rows[rows["part"] == part]
        against = {row["against"]: row for row in headline(of_part).to_dict("records")}
        main = against[CONTROLS[part]]
        if pd.isna(main["accuracy"]):
            reason = main["note"].removeprefix("not run: ")
            paragraphs.append(f"{TITLES[part]} are left out: {reason}.")
        else:
            against_its_control = of_part[of_part["against"] == CONTROLS[part]]
            paragraphs.append(" ".join(describe(against, against_its_control)))
    return paragraphs


def on_data(rows: pd.DataFrame, *parts: str) -> str:
    """For a caption."""
    sentences = []
    for part in parts:
        units = "pairs" if part == PAIRS else "sentences"
        data = rows.loc[rows["part"] == part, "data"].iloc[0]
        sentences.append(f"The {units} are {data}.")
    return " ".join(sentences)
