"""Scores a model on minimal pairs, and sums up how it did."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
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
from deltaparse.treebank.language import name_of
from deltaparse.treebank.words import NO_LANGUAGE

_Z = 1.959964
_PSEUDO = "The model is masked, so its figures are pseudo-log-likelihoods."
_LOOKS_AHEAD = "A masked model sees what follows a region, which SyntaxGym's predictions do not expect."
_UNREADABLE = "{} of the {} items differ in words that the model does not know, so they are left out."
_NO_LANGUAGE = "The text does not show its language, so there is no frequency control; --language names one."
_NO_CONTROL = "There is no frequency control for {}: wordfreq has no list or no word splitter for it here."


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """At 95%. Unlike a bootstrap's, it has a width when every item is right."""
    centre = share + _Z**2 / (2 * count)
    spread = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return max((centre - spread) / (1 + _Z**2 / count), 0), min((centre + spread) / (1 + _Z**2 / count), 1)


def _measures(everything: pd.DataFrame) -> dict[str, Any]:
    """Items that the model cannot read are counted apart. If there are no others, the shares are None."""
    items = everything[everything["correct"].notna()]
    accuracy, control = float(items["correct"].mean()), float(items["control"].mean(skipna=False))
    low, high = wilson_interval(accuracy, len(items)) if len(items) else (math.nan, math.nan)
    measures = {"accuracy": accuracy, "ci_low": low, "ci_high": high, "items": len(items)}
    measures |= {"ties": int((items["correct"] == TIE).sum()), "control_ties": int((items["control"] == TIE).sum())}
    measures |= {"control": control, "unreadable": len(everything) - len(items)}
    return {name: None if math.isnan(value) else value for name, value in measures.items()}


def _of_suite(items: pd.DataFrame, formulas: Sequence[str]) -> dict[str, Any]:
    readable = items[items["correct"].notna()]
    if "predictions" not in items or items["predictions"].isna().any() or readable.empty:
        return _measures(items)
    shares = pd.DataFrame(map(json.loads, readable["predictions"])).mean()
    predictions = [{"formula": text, "accuracy": share} for text, share in zip(formulas, shares, strict=True)]
    return _measures(items) | {"predictions": predictions}


@dataclass(frozen=True)
class PairScores:
    items: pd.DataFrame
    """A row for each item. `correct` and `control` are 1, 0, or a half for a tie, by the suite's first prediction.
    `correct` is NaN if the words in which the item's sentences differ are unknown to the model."""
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


def _about_the_control(languages: Sequence[str], controls: Sequence[Surprisals | None]) -> Iterator[str]:
    """Both have an entry for each item."""
    without = {language for language, control in zip(languages, controls, strict=True) if not control}
    if listed := set(languages) - without:
        yield f"The control has the word frequencies of {', '.join(sorted(map(name_of, listed)))}."
    if NO_LANGUAGE in without:
        yield _NO_LANGUAGE
    if unlisted := without - {NO_LANGUAGE}:
        yield _NO_CONTROL.format(", ".join(sorted(unlisted)))


def score_items(
    items: Sequence[Item],
    checkpoint: Checkpoint,
    language: str | None,
    device: Any,
    precision: Precision,
    saved: Path | None,
) -> PairScores:
    """`saved` is the folder in which progress is kept. `language` is for the items whose rows give none."""
    from deltaparse.models.device import precision_on
    from deltaparse.models.kinds import language_model
    from deltaparse.models.masked import MaskedEngine
    from deltaparse.pairs import surprisal

    engine = language_model(checkpoint, device, precision)
    languages = [item.language or language or item.identified or NO_LANGUAGE for item in items]
    controls = list(map(surprisal.of_frequencies, items, languages))
    surprisals = surprisal.of_model(items, engine, checkpoint.revision, saved)
    rows = pd.DataFrame(map(_row, items, surprisals, controls))
    is_unreadable = surprisal.unreadable(items, engine)
    rows["correct"] = rows["correct"].mask(pd.Series(is_unreadable))

    notes = []
    if isinstance(engine, MaskedEngine):
        notes += [_PSEUDO] if all(item.is_plain for item in items) else [_PSEUDO, _LOOKS_AHEAD]
    if any(is_unreadable):
        notes.append(_UNREADABLE.format(sum(is_unreadable), len(items)))
    notes += _about_the_control(languages, controls)
    about = {"model": checkpoint.name, "revision": checkpoint.revision, "precision": precision_on(device, precision)}
    about_the_data = {"languages": sorted(set(languages)), "notes": notes}
    return PairScores(rows, {item.suite: item.predictions for item in items}, about | about_the_data)


def score_pairs(
    files: str | Path | Iterable[str | Path],
    target: str | Path = "openai-community/gpt2",
    *,
    sample: int | None = None,
    seed: int = 0,
    language: str | None = None,
    device: str = "auto",
    precision: Precision = "float32",
    resume: bool = True,
) -> PairScores:
    """Test a causal or masked model on files of minimal pairs, or on `blimp` or `syntaxgym`.

    `sample` takes that many items of each suite, and `language` is that of the frequency control. Left out, it is
    identified in each file. With `resume`, scores are saved in the user's cache folder, and are taken from there.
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
