"""Sets one result against another on the sentences that both have, with intervals and paired tests."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from deltaparse.evaluate import (
    bootstrap_interval,
    cohens_d,
    effect_difference_interval,
    paired_test,
    ratio,
)
from deltaparse.evaluate.compare import paired_measures
from deltaparse.report import FEWEST_EDGES
from deltaparse.study.counts import Result, first_seed

# The difference in UUAS from which a figure shows a relation.
LEAD = 0.1
DIFFERENCE = ["edges", "uuas_a", "uuas_b", "difference", "ci_low", "ci_high"]
_BY_GROUP = [*DIFFERENCE, "a_low", "a_high", "b_low", "b_high", "p"]


def paired(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, Any]:
    """From two results' counts: the UUAS of each, and the first one's gain with its interval and its p."""
    theirs = first_seed(second)[["sentence", "right_edges"]]
    both = first_seed(first).merge(theirs, on="sentence", suffixes=("", "_other"))
    gains = both["right_edges"] - both["right_edges_other"]
    edges = both["edges"].sum()
    low, high = bootstrap_interval(gains, both["edges"])
    return {
        "sentences": len(both),
        "uuas": ratio(both["right_edges"].sum(), edges),
        "other_uuas": ratio(both["right_edges_other"].sum(), edges),
        "gain": ratio(gains.sum(), edges),
        "gain_low": low,
        "gain_high": high,
        "p": paired_test(gains),
    }


def effect(pairs: pd.DataFrame) -> tuple[float, float, float]:
    """Cohen's d and the ends of its interval, from `counts.scored_pairs`."""
    d = cohens_d(pairs.score[pairs.gold], pairs.score[~pairs.gold])
    low, high = effect_difference_interval(pairs.sentence, pairs.gold, pairs.score)
    return d, low, high


def paired_effects(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, float]:
    """Cohen's d of two results on the pairs of words that both scored, with a paired interval for the difference."""
    both = ours.merge(theirs, on=["sentence", "i", "j", "gold"], suffixes=("", "_other"))
    d = cohens_d(both.score[both.gold], both.score[~both.gold])
    other_d = cohens_d(both.score_other[both.gold], both.score_other[~both.gold])
    low, high = effect_difference_interval(both.sentence, both.gold, both.score, both.score_other)
    return {"d": d, "other_d": other_d, "d_gain": d - other_d, "d_gain_low": low, "d_gain_high": high}


def paired_by(by: str, first: pd.DataFrame, second: pd.DataFrame, longest: int | None = None) -> pd.DataFrame:
    """As `paired`, with a row for each length or relation. Longer edges are counted with those of length `longest`."""
    keys = ["sentence", by]
    outcome = ["edges", "right_edges", "right_edges_other"]
    both = first.merge(second[[*keys, "right_edges"]], on=keys, suffixes=("", "_other"))
    both = both.loc[both["edges"] > 0, keys + outcome]
    if longest:
        both = both.assign(length=both["length"].clip(upper=longest))
        both = both.groupby(keys, as_index=False).sum()
    rows = []
    for group, sentences in both.groupby(by):
        outcomes = Counter(sentences[outcome].astype(int).itertuples(index=False, name=None))
        rows.append({by: group} | paired_measures(outcomes))
    return pd.DataFrame(rows, columns=[by, *_BY_GROUP]).astype({by: int if by == "length" else str})


def leading_relations(better: Result, worse: Result, names: tuple[str, str]) -> pd.DataFrame | str:
    """The relations on which one result leads another by more than `LEAD`, or else why there are none."""
    (better_facts, better_counts), (worse_facts, worse_counts) = better, worse
    if reason := better_facts["not_run"] or worse_facts["not_run"]:
        return f"not run: {reason}"
    data = paired_by("relation", better_counts, worse_counts)
    lead = (data["uuas_a"] - data["uuas_b"]).round(9)
    is_shown = (lead > LEAD) & (data["edges"] >= FEWEST_EDGES)
    data = data.iloc[np.argsort(-lead, kind="stable")].loc[is_shown]
    if data.empty:
        return f"no relation differs by more than {LEAD}"
    columns = {"uuas_a": "first", "a_low": "first_low", "a_high": "first_high"}
    columns |= {"uuas_b": "second", "b_low": "second_low", "b_high": "second_high"}
    return data.rename(columns=columns).assign(first_system=names[0], second_system=names[1])
