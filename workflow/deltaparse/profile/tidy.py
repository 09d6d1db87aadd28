"""A profile's figures as one tidy frame. A row sets a model against one thing, on one part of the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from deltaparse.evaluate import bootstrap_interval
from deltaparse.pairs.summary import wilson_interval
from deltaparse.profile import DIRECT, FREQUENCY, LAYERS, NEAREST, PAIRS, RANDOM, RULES
from deltaparse.profile.formats import read_verdicts
from deltaparse.report.render import read_tsv
from deltaparse.study.analysis import notes
from deltaparse.study.counts import FACTS, stored_results

COLUMNS = [
    *("model", "part", "by", "group", "layer", "is_best_layer", "count", "accuracy", "ci_low", "ci_high"),
    *("against", "against_accuracy", "gain", "gain_low", "gain_high", "note"),
]
# Longer edges are counted with those of this length.
LONGEST = 5
_FOLDS = 5
# Outcomes have, for each sentence or item (`unit`) and each group that it is in, a `total` and how many are `right`.
Outcomes = pd.DataFrame


def _of_trees(counts: pd.DataFrame) -> Outcomes:
    new_names = {"sentence": "unit", "edges": "total", "right_edges": "right"}
    rows = counts[counts["edges"] > 0].rename(columns=new_names)
    is_long = (rows["by"] == "length") & (pd.to_numeric(rows["group"], errors="coerce") >= LONGEST)
    groups = rows["group"].mask(is_long, f"{LONGEST}+")
    rows = rows.assign(by=rows["by"].replace("sentence", "all"), group=groups)
    return rows.groupby(["by", "group", "unit"], as_index=False)[["total", "right"]].sum()


def _of_verdicts(verdicts: pd.DataFrame, column: str) -> Outcomes:
    groups: dict[str, Any] = {"all": ""}
    groups |= {name: verdicts[name] for name in ("phenomenon", "suite")}
    each = pd.DataFrame({"unit": verdicts.index, "total": 1, "right": verdicts[column]})
    rows = pd.concat([each.assign(by=by, group=group) for by, group in groups.items()])
    return rows[rows["unit"].isin(verdicts.index[verdicts["correct"].notna()])]


def _overall(outcomes: Outcomes) -> float:
    return float(outcomes.loc[outcomes["by"] == "all", "right"].sum())


def _of_best_layers(layers: Sequence[Outcomes]) -> Outcomes:
    """The sentences are dealt into folds, and each fold has the outcomes of the layer that is best on the others."""
    chosen = []
    for fold in range(_FOLDS):
        on_the_others = [_overall(layer[layer["unit"] % _FOLDS != fold]) for layer in layers]
        best = layers[on_the_others.index(max(on_the_others))]
        chosen.append(best[best["unit"] % _FOLDS == fold])
    return pd.concat(chosen).sort_values(["by", "group", "unit"])


def _compared(ours: Outcomes, theirs: Outcomes, part: str) -> Iterator[dict[str, Any]]:
    both = ours.merge(theirs, on=["by", "group", "unit", "total"], suffixes=("", "_other"))
    for (by, group), rows in both.groupby(["by", "group"]):
        count = int(rows["total"].sum())
        accuracy = rows["right"].sum() / count
        gains = rows["right"] - rows["right_other"]
        row: dict[str, Any] = {"by": by, "group": group, "count": count, "accuracy": accuracy}
        if part == PAIRS:
            row["ci_low"], row["ci_high"] = wilson_interval(row["accuracy"], count)
        else:
            row["ci_low"], row["ci_high"] = bootstrap_interval(rows["right"], rows["total"])
        if gains.notna().all():
            row["against_accuracy"] = rows["right_other"].sum() / count
            row["gain"] = gains.sum() / count
            row["gain_low"], row["gain_high"] = bootstrap_interval(gains, rows["total"])
        yield row


@dataclass
class Model:
    """One model's outcomes. A part that it cannot do is missing from `parts`, and its note says why."""

    name: str
    parts: dict[str, Outcomes] = field(default_factory=dict)
    """That of the layers is the best layer's."""
    controls: dict[str, Outcomes] = field(default_factory=dict)
    trained: list[Outcomes] = field(default_factory=list)
    random: list[Outcomes] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, name: str, counts: Path, verdicts: Path) -> "Model":
        model = cls(name)
        for facts, stored in stored_results(counts):
            model._add_trees(FACTS | facts, stored)
        if model.trained:
            model.parts[LAYERS] = _of_best_layers(model.trained)
            model.controls[RANDOM] = _of_best_layers(model.random)
        items, about = read_verdicts(verdicts)
        if "not_run" in about:
            model.notes[PAIRS] = f"not run: {about['not_run']}"
        elif items["correct"].isna().all():
            model.notes[PAIRS] = "not run: every item differs in words that are unknown to the model"
        else:
            model.notes[PAIRS] = " ".join([f"{about['precision']}.", *about["notes"]])
            model.parts[PAIRS] = _of_verdicts(items, "correct")
            model.controls[FREQUENCY] = _of_verdicts(items, "control")
        return model

    def _add_trees(self, facts: dict[str, Any], counts: pd.DataFrame) -> None:
        if facts["part"] == "baselines":
            self.controls[facts["system"]] = _of_trees(counts)
            return
        part = DIRECT if facts["part"] == "direct" else LAYERS
        if facts["not_run"]:
            self.notes[part] = f"not run: {facts['not_run']}"
            return
        phrases = [scorer["name"] for scorer in facts["scorers"]]
        phrases.append(notes.models_and_settings(facts))
        if not facts["is_held_out"]:
            phrases.append("the tagged text takes in the evaluated sentences, without their trees")
        self.notes[part] = "; ".join(phrases)
        if part == DIRECT:
            self.parts[DIRECT] = _of_trees(counts)
        else:
            (self.trained if facts["part"] == "trained" else self.random).append(_of_trees(counts))

    def rows(self, first: "Model") -> Iterator[dict[str, Any]]:
        """Against its controls, and against the first model. A best layer is set against the other's own best layer."""
        controls_by_part = {DIRECT: [NEAREST, RULES], LAYERS: [RANDOM, RULES], PAIRS: [FREQUENCY]}
        for part, controls in controls_by_part.items():
            names: dict[str, Any] = {"model": self.name, "part": part}
            names |= {"is_best_layer": part == LAYERS, "note": self.notes[part]}
            if part not in self.parts:
                yield names | {"by": "all", "against": controls[0]}
                continue
            ours, others = self.parts[part], {name: self.controls[name] for name in controls}
            if part == LAYERS:
                totals = list(map(_overall, self.trained))
                names["layer"] = totals.index(max(totals))
            if first is not self and part in first.parts:
                others[f"model {first.name}"] = first.parts[part]
            for name, theirs in others.items():
                for row in _compared(ours, theirs, part):
                    yield row | names | {"against": name}
        for layer, (ours, theirs) in enumerate(zip(self.trained, self.random, strict=True)):
            names = {"model": self.name, "part": LAYERS, "layer": layer}
            names |= {"is_best_layer": False, "against": RANDOM}
            not_by_length = ours[ours["by"] != "length"]
            yield from (row | names for row in _compared(not_by_length, theirs, LAYERS))


def tidy(models: Sequence[Model]) -> pd.DataFrame:
    rows = pd.DataFrame([row for model in models for row in model.rows(models[0])], columns=COLUMNS)
    rows["note"] = rows["note"].where(rows["by"] == "all")
    return rows.astype({"layer": "Int64", "count": "Int64"})


def read_tidy(path: Path) -> pd.DataFrame:
    words = ["model", "part", "by", "group", "against", "note", "data"]
    types: dict[str, Any] = dict.fromkeys(words, str) | {"layer": "Int64", "count": "Int64"}
    rows = read_tsv(path, types)
    for name in rows.columns.intersection(words):
        rows[name] = rows[name].astype(object).fillna("").astype(str)
    return rows


def headline(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows about all the data, without those of single layers."""
    return rows[(rows["by"] == "all") & ((rows["part"] != LAYERS) | rows["is_best_layer"])]
