"""Scores a model on minimal pairs, and sums up how it did."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.errors import ConfigError
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.pairs import formula
from deltaparse.pairs.formula import TIE, Surprisals
from deltaparse.pairs.suites import Item, read_items

_Z = 1.959964
_PSEUDO = "The model is masked, so its figures are pseudo-log-likelihoods."
_LOOKS_AHEAD = "A masked model sees what follows a region, which SyntaxGym's predictions do not expect."
_NO_CONTROL = "There is no frequency control for {}: wordfreq has no list or no word splitter for it here."


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """At 95%. Unlike a bootstrap's, it has a width when every item is right."""
    centre = share + _Z**2 / (2 * count)
    spread = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return max((centre - spread) / (1 + _Z**2 / count), 0), min((centre + spread) / (1 + _Z**2 / count), 1)


def _measures(items: pd.DataFrame) -> dict[str, Any]:
    accuracy, control = float(items["correct"].mean()), float(items["control"].mean(skipna=False))
    low, high = wilson_interval(accuracy, len(items))
    measures = {"accuracy": accuracy, "ci_low": low, "ci_high": high, "items": len(items)}
    measures |= {"ties": int((items["correct"] == TIE).sum()), "control_ties": int((items["control"] == TIE).sum())}
    return measures | {"control": None if math.isnan(control) else control}


def _of_suite(items: pd.DataFrame, formulas: Sequence[str]) -> dict[str, Any]:
    if "predictions" not in items or items["predictions"].isna().any():
        return _measures(items)
    shares = pd.DataFrame(map(json.loads, items["predictions"])).mean()
    predictions = [{"formula": text, "accuracy": share} for text, share in zip(formulas, shares, strict=True)]
    return _measures(items) | {"predictions": predictions}


@dataclass(frozen=True)
class PairScores:
    items: pd.DataFrame
    """A row for each item. `correct` and `control` are 1, 0, or a half for a tie, by the suite's first prediction."""
    formulas: dict[str, tuple[str, ...]]
    """Each suite's predictions."""
    about: dict[str, Any]
    """The model, its revision and precision, and notes for a reader."""

    @property
    def accuracy(self) -> float:
        return float(self.items["correct"].mean())

    def summary(self) -> dict[str, Any]:
        """What `deltaparse pairs --json` prints."""
        phenomena = {name: _measures(rows) for name, rows in self.items.groupby("phenomenon")}
        suites = {name: _of_suite(rows, self.formulas[str(name)]) for name, rows in self.items.groupby("suite")}
        return self.about | _measures(self.items) | {"phenomena": phenomena, "suites": suites}


def _row(item: Item, surprisals: Surprisals, by_frequency: Surprisals | None) -> dict[str, Any]:
    predictions = [formula.parse(text) for text in item.predictions]
    verdicts = [formula.value(prediction, surprisals) for prediction in predictions]
    row = {"suite": item.suite, "phenomenon": item.phenomenon, "item": item.name, "correct": verdicts[0]}
    row["control"] = formula.value(predictions[0], by_frequency) if by_frequency else math.nan
    log_probs = {name: -math.log(2) * math.fsum(regions.values()) for name, regions in surprisals.items()}
    if item.is_plain:
        row |= {f"log_prob_{name}": log_probs[name] for name in ("good", "bad")}
        return row | {name: " ".join(item.conditions[name].values()) for name in ("good", "bad")}
    nested = {"predictions": verdicts, "log_probs": log_probs, "surprisals": surprisals}
    return row | {name: json.dumps(values, ensure_ascii=False) for name, values in nested.items()}


def score_items(
    items: Sequence[Item], checkpoint: Checkpoint, language: str, device: Any, precision: Precision, saved: Path | None
) -> PairScores:
    """`saved` is the folder in which progress is kept."""
    from deltaparse.models.device import precision_on
    from deltaparse.models.kinds import language_model
    from deltaparse.models.masked import MaskedEngine
    from deltaparse.pairs import surprisal

    engine = language_model(checkpoint, device, precision)
    controls = [surprisal.of_frequencies(item, language) for item in items]
    rows = list(map(_row, items, surprisal.of_model(items, engine, checkpoint.revision, saved), controls))

    notes = []
    if isinstance(engine, MaskedEngine):
        notes += [_PSEUDO] if all(item.is_plain for item in items) else [_PSEUDO, _LOOKS_AHEAD]
    if unlisted := {item.language or language for item, control in zip(items, controls, strict=True) if not control}:
        notes.append(_NO_CONTROL.format(", ".join(sorted(unlisted))))
    about = {"model": checkpoint.name, "revision": checkpoint.revision, "precision": precision_on(device, precision)}
    return PairScores(pd.DataFrame(rows), {item.suite: item.predictions for item in items}, about | {"notes": notes})


def score_pairs(
    files: str | Path | Iterable[str | Path],
    target: str | Path = "openai-community/gpt2",
    *,
    sample: int | None = None,
    seed: int = 0,
    language: str = "en",
    device: str = "auto",
    precision: Precision = "float32",
    resume: bool = True,
) -> PairScores:
    """Test a causal or masked model on files of minimal pairs, or on `blimp` or `syntaxgym`.

    `sample` takes that many items of each suite, and `language` is that of the frequency control. With `resume`,
    scores are saved in the user's cache folder as they come, and are taken from there.
    """
    if sample is not None and sample < 1:
        raise ConfigError("a sample needs at least one item of each suite")
    names = [files] if isinstance(files, str | Path) else list(files)
    if not names:
        raise ConfigError("give at least one file of pairs, or blimp or syntaxgym")
    items, model = read_items(names, sample, seed), Model.named(str(target))
    checkpoint = locate(model.name, model.revision, prefer_cache=True)
    from deltaparse.models.device import choose

    saved = platformdirs.user_cache_path("deltaparse") / "pairs" if resume else None
    scores = score_items(items, checkpoint, language, choose(device), precision, saved)
    scores.about["sample"] = sample
    if sample:
        scores.about["notes"].append(f"This is a seeded sample of up to {sample} items of each suite.")
    return scores
