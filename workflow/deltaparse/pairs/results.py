"""Scores a model on minimal pairs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs

from deltaparse.config.base import Precision
from deltaparse.errors import ConfigError
from deltaparse.models.hub import Checkpoint
from deltaparse.pairs import formula, frequencies, summary
from deltaparse.pairs.formula import Surprisals
from deltaparse.pairs.suites import Item, read_items
from deltaparse.pairs.target import target_for
from deltaparse.treebank.language import name_of
from deltaparse.treebank.words import NO_LANGUAGE

_PSEUDO = "The model is masked, so its figures are pseudo-log-likelihoods."
_LOOKS_AHEAD = "A masked model sees what follows a region, which SyntaxGym's predictions do not expect."
_UNREADABLE = "{} of the {} items differ in words that the model does not know, so they are left out."
_NO_LANGUAGE = "The text does not show its language, so there is no frequency control; --language names one."
_NO_CONTROL = "There is no frequency control for {}: wordfreq has no list or no word splitter for it here."
_NORMALISED = "Sentences are compared by their mean log-probability for each piece, and in the control for each word."
_REGION_COLUMNS = ["row", "condition", "region", "content", "surprisal_bits"]


@dataclass(frozen=True)
class PairScores:
    items: pd.DataFrame
    """A row for each item. `correct` and `control` are 1, 0, or a half for a tie, by the suite's first prediction.
    `correct` is NaN if the words in which the item's sentences differ are unknown to the model."""
    regions: pd.DataFrame
    """A row for each region of each condition of SyntaxGym's items. `row` is the item's place in `items`."""
    formulas: dict[str, tuple[str, ...]]
    """The predictions of each suite that is in SyntaxGym's form."""
    about: dict[str, Any]
    """The model, its revision and precision, and notes for a reader."""

    @property
    def accuracy(self) -> float:
        """The share of items that are right. For SyntaxGym it is the mean over suites, as Hu et al. take it."""
        accuracy = summary.measures(self.items, self.formulas)["accuracy"]
        return math.nan if accuracy is None else float(accuracy)

    def summary(self) -> dict[str, Any]:
        """What `deltaparse pairs --json` prints."""
        return self.about | summary.of_everything(self.items, self.formulas)

    def table(self) -> pd.DataFrame:
        """What `deltaparse pairs -o` writes: a row for each pair, and for each region of SyntaxGym's items."""
        if self.regions.empty:
            return self.items
        joined = self.items.join(self.regions.set_index("row"))
        return joined.astype({"region": "Int64"}).reset_index(drop=True)


def _per_piece(surprisals: Surprisals, pieces: dict[str, int]) -> Surprisals:
    return {
        name: {number: bits / max(pieces[name], 1) for number, bits in regions.items()}
        for name, regions in surprisals.items()
    }


def _row(
    item: Item, surprisals: Surprisals, control: Surprisals | None, pieces: dict[str, int] | None
) -> dict[str, Any]:
    """With `pieces`, which counts those of each sentence, the verdict is on the mean for each piece."""
    predictions = [formula.parse(text) for text in item.predictions]
    compared = _per_piece(surprisals, pieces) if pieces else surprisals
    verdicts = [formula.value(prediction, compared) for prediction in predictions]
    row: dict[str, Any] = {"suite": item.suite, "phenomenon": item.phenomenon, "item": item.name}
    row["correct"] = verdicts[0]
    row["control"] = formula.value(predictions[0], control) if control else math.nan
    if not item.is_plain:
        return row | {f"prediction_{number}": verdict for number, verdict in enumerate(verdicts, 1)}
    for name in ("good", "bad"):
        row[f"log_prob_{name}"] = -math.log(2) * math.fsum(compared[name].values())
    for name in ("good", "bad"):
        row[name] = " ".join(item.conditions[name].values())
    row["log_prob_unit"] = "nats for each piece" if pieces else "nats"
    return row


def _regions(items: Sequence[Item], surprisals: Sequence[Surprisals]) -> pd.DataFrame:
    rows = []
    for place, (item, bits) in enumerate(zip(items, surprisals, strict=True)):
        if item.is_plain:
            continue
        for name, regions in item.conditions.items():
            for number, words in regions.items():
                rows.append((place, name, number, words, bits[name][number]))
    return pd.DataFrame(rows, columns=_REGION_COLUMNS)


def _about_the_control(languages: Sequence[str], controls: Sequence[Surprisals | None]) -> Iterator[str]:
    """Both have an entry for each item."""
    together = zip(languages, controls, strict=True)
    without = {language for language, control in together if not control}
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
    *,
    normalise: bool = False,
) -> PairScores:
    """`saved` is the folder in which progress is kept. `language` is for the items whose rows give none."""
    from deltaparse.models.device import precision_on
    from deltaparse.models.kinds import language_model
    from deltaparse.models.masked import MaskedEngine
    from deltaparse.pairs import regions

    engine = language_model(checkpoint, device, precision)
    surprisals = regions.of_model(items, engine, checkpoint.revision, saved)
    languages = [item.language or language or item.identified or NO_LANGUAGE for item in items]
    controls = []
    for item, its_language in zip(items, languages, strict=True):
        controls.append(frequencies.of_item(item, its_language, per_word=normalise))
    pieces = [regions.piece_counts(item, engine) if normalise else None for item in items]
    rows = pd.DataFrame(map(_row, items, surprisals, controls, pieces))
    is_unreadable = regions.unreadable(items, engine)
    rows["correct"] = rows["correct"].mask(pd.Series(is_unreadable))

    notes = []
    if isinstance(engine, MaskedEngine):
        notes += [_PSEUDO] if all(item.is_plain for item in items) else [_PSEUDO, _LOOKS_AHEAD]
    if normalise:
        notes.append(_NORMALISED)
    if any(is_unreadable):
        notes.append(_UNREADABLE.format(sum(is_unreadable), len(items)))
    notes += _about_the_control(languages, controls)
    about = {
        "model": checkpoint.name,
        "revision": checkpoint.revision,
        "precision": precision_on(device, precision),
        "first_piece": None if isinstance(engine, MaskedEngine) else engine.first_piece,
        "normalised": normalise,
        "languages": sorted(set(languages)),
        "notes": notes,
    }
    formulas = {item.suite: item.predictions for item in items if not item.is_plain}
    return PairScores(rows, _regions(items, surprisals), formulas, about)


def score_pairs(
    files: str | Path | Iterable[str | Path],
    target: str | Path | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
    language: str | None = None,
    device: str = "auto",
    precision: Precision = "float32",
    resume: bool = True,
    columns: tuple[str, str] | None = None,
    normalise: bool = False,
) -> PairScores:
    """Test a causal or masked model on files of minimal pairs, or on `blimp` or `syntaxgym`.

    With no `target` the model is gpt2, which is refused for other languages than English.
    `sample` takes that many items of each suite, and `language` is that of the frequency control. Left out, it is
    identified in each file. With `resume`, scores are saved in the user's cache folder, and are taken from there.
    `columns` names those of the good and the bad sentence. `normalise` divides each sentence by its number of pieces.

    >>> score_pairs("blimp", "openai-community/gpt2", sample=10).accuracy  # doctest: +SKIP
    """
    if sample is not None and sample < 1:
        raise ConfigError("a sample needs at least one item of each suite")
    names = [files] if isinstance(files, str | Path) else list(files)
    if not names:
        raise ConfigError("give at least one file of pairs, or blimp or syntaxgym")
    items = read_items(names, sample, seed, columns)
    if normalise and (with_regions := next((item for item in items if not item.is_plain), None)):
        reason = "its predictions are about sums over regions"
        raise ConfigError(f"{with_regions.origin}: a SyntaxGym suite cannot be normalised, since {reason}")
    languages = (item.language or language or item.identified for item in items)
    checkpoint = target_for(target, languages)
    from deltaparse.models.device import choose

    saved = platformdirs.user_cache_path("deltaparse") / "pairs" if resume else None
    chosen = choose(device)
    scores = score_items(items, checkpoint, language, chosen, precision, saved, normalise=normalise)
    scores.about["sample"] = sample
    if sample:
        scores.about["notes"].append(f"This is a seeded sample of up to {sample} items of each suite.")
    return scores
