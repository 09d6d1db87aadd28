"""Sums up a model's verdicts on minimal pairs: overall, by phenomenon and by suite."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from deltaparse.pairs.formula import TIE
from deltaparse.pairs.suites import OUTSIDE_THE_MEAN

_Z = 1.959964


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share of `count` items. Unlike a bootstrap's, it has a width when every item is right."""
    centre = share + _Z**2 / (2 * count)
    spread = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    scale = 1 + _Z**2 / count
    return max((centre - spread) / scale, 0), min((centre + spread) / scale, 1)


def measures(everything: pd.DataFrame, syntaxgym: Collection[str]) -> dict[str, Any]:
    """The accuracy of some items, with its interval, their ties and their control. A share of no items is None.

    If all are from the suites named in `syntaxgym`, each suite weighs the same, and those that Hu et al. leave out of
    their mean are left out. Items that the model cannot read are counted apart.
    """
    is_syntaxgym = everything["suite"].isin(syntaxgym).all()
    is_outside = everything["phenomenon"] == OUTSIDE_THE_MEAN
    if is_syntaxgym and not is_outside.all():
        everything = everything[~is_outside]
    items = everything[everything["correct"].notna()]
    found: dict[str, Any] = dict.fromkeys(["accuracy", "ci_low", "ci_high", "control"])
    if len(items):
        weights = pd.Series(1.0, items.index)
        if is_syntaxgym:
            weights /= items.groupby("suite")["suite"].transform("size")
        found["accuracy"] = float((weights * items["correct"]).sum() / weights.sum())
        # Items of unequal weights are worth this many equal ones (Kish).
        effective_count = weights.sum() ** 2 / (weights**2).sum()
        found["ci_low"], found["ci_high"] = wilson_interval(found["accuracy"], float(effective_count))
        if items["control"].notna().all():
            found["control"] = float((weights * items["control"]).sum() / weights.sum())
    found["items"] = len(items)
    found["ties"] = int((items["correct"] == TIE).sum())
    found["control_ties"] = int((items["control"] == TIE).sum())
    found["unreadable"] = len(everything) - len(items)
    if is_syntaxgym:
        found["mean_of_suites"] = items["suite"].nunique()
    return found


def _of_suite(items: pd.DataFrame, formulas: Sequence[str]) -> dict[str, Any]:
    found = measures(items, ())
    readable = items[items["correct"].notna()]
    if formulas and len(readable):
        shares = [readable[f"prediction_{number}"].mean() for number in range(1, len(formulas) + 1)]
        found["predictions"] = [
            {"formula": text, "accuracy": share} for text, share in zip(formulas, shares, strict=True)
        ]
    return found


def of_everything(items: pd.DataFrame, formulas: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """`formulas` has the predictions of each SyntaxGym suite. Such suites also get a mean of their own."""
    found = measures(items, formulas)
    if formulas:
        found["syntaxgym"] = measures(items[items["suite"].isin(formulas)], formulas)
    found["phenomena"] = {name: measures(rows, formulas) for name, rows in items.groupby("phenomenon")}
    found["suites"] = {name: _of_suite(rows, formulas.get(str(name), ())) for name, rows in items.groupby("suite")}
    return found
