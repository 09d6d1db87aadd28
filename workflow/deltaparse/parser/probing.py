"""`probe`: forward CMI for marked pairs of words, with standard errors and paired tests between conditions."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import entr, softmax

from deltaparse.evaluate import holm
from deltaparse.guarding import Kind, protect
from deltaparse.methods.forward_cmi import ForwardCmi, candidate_pools, outcome_layer, outcomes_at
from deltaparse.methods.resources import Resources
from deltaparse.models import ROWS
from deltaparse.models.align import Ids
from deltaparse.parser.items import Item
from deltaparse.progress import log, progress
from deltaparse.report.render import Table, number
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.text import UNSPACED, Matrix, Text

if TYPE_CHECKING:
    from deltaparse.report.plot import Plot


@dataclass(frozen=True)
class Measured:
    """In nats."""

    score: float
    se: float
    substitutes: int
    """How many different ones were run."""


def _log_probs_of_ending(sequences: Sequence[Ids], resources: Resources) -> Matrix:
    """That no letter or digit comes next. Without it, `yawn` would count all of `yawns`."""
    engine = resources.target
    endings = resources.once("endings", lambda: engine.tensor(engine.aligner.word_endings))
    states, paths = engine.states(sequences)
    last = states[engine.tensor([path[len(ids) - 1] for ids, path in zip(sequences, paths, strict=True)])]
    tables = (engine.output.logits(part).log_softmax(-1) for part in last.split(ROWS))
    return np.concatenate([table[:, endings].logsumexp(-1).cpu().numpy() for table in tables])


def _distributions(
    text: Text,
    i: int,
    j: int,
    words: Sequence[str],
    outcomes: Sequence[str],
    settings: ForwardCmi,
    resources: Resources,
) -> Matrix:
    """[substitute, outcome]: the model's distribution at j. Listed outcomes count with all their pieces."""
    engine, start = resources.target, text.crop(0, j + 1)
    if outcomes:
        filled = engine.encode([start.substitute({i: word, j: outcome}) for word in words for outcome in outcomes])
        totals = [running[-1] for running in engine.log_probs([pieces.ids for pieces in filled])[0]]
        logits = np.reshape(totals, (len(words), len(outcomes)))
        if not any(re.match(f"[{UNSPACED}]", outcome[-1]) for outcome in outcomes):
            logits += _log_probs_of_ending([pieces.ids for pieces in filled], resources).reshape(logits.shape)
    else:
        encoded = engine.encode([start.substitute({i: word}) for word in words])
        states, paths = engine.states([pieces.ids[: pieces.spans[j][0]] for pieces in encoded])
        nodes = engine.tensor([path[pieces.spans[j][0] - 1] for pieces, path in zip(encoded, paths, strict=True)])
        logits = outcome_layer(outcomes_at(text, j, settings), resources)(states[nodes]).cpu().numpy()
    probabilities: Matrix = softmax(logits.astype(np.float64), axis=1)
    return probabilities


def information(distributions: Matrix, weights: Matrix) -> float:
    """The mutual information between a row, drawn by `weights`, and a column drawn from that row."""
    return max(float(entr(weights @ distributions).sum() - weights @ entr(distributions).sum(1)), 0)


def jackknifed(distributions: Matrix, times: Matrix) -> tuple[float, float]:
    """`information` and its standard error, from rows that were drawn `times` times.

    A sample's own value is too low, since each row is part of the mean that it is compared with. Leaving each draw out
    in turn measures that bias along with the error.
    """
    total, entropies = times.sum(), entr(distributions).sum(1)
    others = (times @ distributions - distributions).clip(min=0) / (total - 1)
    without = entr(others).sum(1) - (times @ entropies - entropies) / (total - 1)
    mean = times @ without / total
    corrected = total * information(distributions, times / total) - (total - 1) * mean
    return float(corrected), float(np.sqrt((total - 1) / total * times @ (without - mean) ** 2))


def measure(
    text: Text,
    i: int,
    j: int,
    settings: ForwardCmi,
    resources: Resources,
    substitutes: Sequence[str] = (),
    outcomes: Sequence[str] = (),
) -> Measured:
    """Listed substitutes are equally likely. Others count by their frequency, and are drawn if there are too many."""
    words, log_q = (
        (substitutes, np.zeros(len(substitutes)))
        if substitutes
        else candidate_pools([(text, i)], settings, resources)[0]
    )
    weights = softmax(log_q)
    if substitutes or len(words) <= settings.candidates:
        exact = information(_distributions(text, i, j, words, outcomes, settings, resources), weights)
        return Measured(exact, 0, len(words))
    times = resources.rng(text, i, j).multinomial(settings.candidates, weights)
    drawn = np.flatnonzero(times)
    distributions = _distributions(text, i, j, [words[at] for at in drawn.tolist()], outcomes, settings, resources)
    return Measured(*jackknifed(distributions, times[drawn].astype(float)), len(drawn))


def _commonest_tag(word: str, lexicon: Lexicon) -> str:
    """Or one that the lexicon lacks, which then stands for all its words."""
    seen = {tag: words.get(word, 0) + words.get(word.lower(), 0) for tag, words in lexicon.counts.items()}
    return max(seen, key=lambda tag: seen[tag]) if any(seen.values()) else "any word"


def _item_row(item: Item, text: Text, settings: ForwardCmi, resources: Resources) -> dict[str, Any]:
    i, j = item.first, item.second
    if settings.pos and text.tags is None:
        text = replace(text, tags=tuple(_commonest_tag(word, resources.lexicon) for word in text.words))
    found = measure(text, i, j, settings, resources, item.substitutes, item.outcomes)
    classes = (text.tags[i], text.tags[j]) if settings.pos and text.tags else ("the masked model's", "any word")
    return {
        **{"item": item.item, "condition": item.condition, "sentence": item.marked},
        **{"first": text.words[i], "second": text.words[j], "score": found.score, "se": found.se},
        "substitutes": ", ".join(item.substitutes) or f"{classes[0]} ({found.substitutes} different)",
        "outcomes": ", ".join(item.outcomes) or classes[1],
    }


_Z = float(stats.norm.ppf(0.975))
_SCORES = Kind.by_start("a table of a probe's scores", r"item\tcondition\t.*\tscore\t.*\bci_low\t")
_TESTS = ["condition", "other", "items", "difference", "ci_low", "ci_high", "p", "p_corrected"]


def _paired(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[float, ...]:
    """Over items, Student's test, whose spread takes in the sampling error too. One item has only that error."""
    both = ours.merge(theirs, on="item")
    differences = both["score_x"] - both["score_y"]
    if len(both) > 1:
        error, distribution = differences.std() / math.sqrt(len(both)), stats.t(len(both) - 1)
    else:
        error, distribution = math.hypot(both["se_x"].sum(), both["se_y"].sum()), stats.norm()
    mean, margin = differences.mean(), distribution.ppf(0.975) * error
    return len(both), mean, mean - margin, mean + margin, 2 * distribution.sf(abs(mean) / error) if error else math.nan


def stem_of(output: str | Path) -> Path:
    """`run.tsv` means `run`, but `run.v1` is a name of its own."""
    path = Path(output)
    return path.with_suffix("") if path.suffix.lower() in (".tsv", ".csv", ".md", ".tex", ".pdf", ".png") else path


def protect_outputs(output: str | Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a name under which saving the scores would replace anything but earlier scores."""
    stem = stem_of(output)
    tables = [f"{table}.{form}" for table in ("", "-tests") for form in ("tsv", "md", "tex", "typ")]
    scores, *others = (stem.with_name(stem.name + ending) for ending in (*tables, ".pdf", ".png", ".caption.txt"))
    protect(scores, _SCORES, inputs, others)


@dataclass(frozen=True, eq=False, repr=False)
class Probed:
    scores: pd.DataFrame
    """A row for each item and condition: `score` in nats, its standard error `se`, `ci_low` and `ci_high`."""
    tests: pd.DataFrame
    """A row for each two conditions: the mean `difference` over the items that have both, its interval, and `p`."""
    method: str

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]], model: str, draws: int) -> "Probed":
        scores = pd.DataFrame(rows).astype({"se": float})
        scores = scores.assign(ci_low=scores["score"] - _Z * scores["se"], ci_high=scores["score"] + _Z * scores["se"])
        pairs = combinations(scores.groupby("condition", sort=False), 2)
        tests = pd.DataFrame([(a, b, *_paired(ours, theirs), None) for (a, ours), (b, theirs) in pairs], columns=_TESTS)
        items = scores.groupby("condition", sort=False)["item"].agg(set)
        tests["left_out"] = [len(items[a] ^ items[b]) for a, b in zip(tests["condition"], tests["other"], strict=True)]
        for test in tests.query("left_out > 0").itertuples():
            log.warning("%s against %s: %s items have only one of the two", test.condition, test.other, test.left_out)
        tested = tests["p"].dropna()
        tests["p_corrected"] = pd.Series(holm(tested.tolist()), index=tested.index, dtype=float)
        method = f"The score is forward CMI in nats, under {model}: how much the first word tells about the second."
        if scores["se"].any():
            method += f" Where se is not 0, it is estimated from {draws} draws of substitutes."
        return cls(scores.assign(model=model), tests, method)

    def _tables(self) -> dict[str, Table]:
        rows = [["item", "condition", "first", "second", "score", "se", "substitutes", "outcomes"]]
        for row in self.scores.to_dict("records"):
            rows.append([number(row[name]) if name in ("score", "se") else row[name] for name in rows[0]])
        tables = {"": Table("Dependence between the marked words", self.scores, rows, [self.method])}
        tests = [["condition", "less", "items", "difference [95% interval]", "p", "p, corrected"]]
        for first, second, items, *figures, p, corrected, left_out in self.tests.itertuples(index=False):
            difference = "{:+.3f} [{:+.3f}, {:+.3f}]".format(*figures) if items else ""
            counted = f"{items} ({left_out} left out)" if left_out else str(items)
            tests.append([first, second, counted, difference, number(p, ".4f"), number(corrected, ".4f")])
        note = "A paired t-test over items, corrected by Holm's method. With one item, only the sampling error counts."
        return tables | ({"-tests": Table("Between conditions", self.tests, tests, [note])} if len(self.tests) else {})

    def plot(self) -> "Plot":
        from deltaparse.report.plot import BLUE, COLUMN, GREY, Plot, panels

        conditions = list(self.scores["condition"].unique())
        figure, (axes,) = panels("Dependence between the marked words", COLUMN, 2.3)
        for _, rows in self.scores.groupby("item", sort=False):
            places = rows["condition"].map(conditions.index)
            axes.errorbar(places, rows["score"], _Z * rows["se"], fmt="o-", color=GREY, markersize=2.5, linewidth=0.7)
        means = self.scores.groupby("condition", sort=False)["score"].mean()
        axes.plot(range(len(conditions)), means, "D-", color=BLUE, zorder=3)
        axes.set_xticks(range(len(conditions)), conditions, rotation=30 if len(conditions) > 3 else 0)
        axes.set(xlim=(-0.4, len(conditions) - 0.6), ylabel="forward CMI (nats)")
        return Plot(
            figure, self.scores, ["Grey lines are items, with 95% intervals, and diamonds their mean.", self.method]
        )

    def save(self, stem: str | Path) -> None:
        """Write the scores as the table and the figure STEM, and the tests as the table STEM-tests."""
        from deltaparse.report.plot import style

        protect_outputs(stem)
        path = stem_of(stem)
        for ending, table in self._tables().items():
            table.save(path.with_name(path.name + ending + ".tsv"))
        with style():
            self.plot().save(path.with_name(path.name + ".tsv"))

    def __repr__(self) -> str:
        return "\n".join(table.to_markdown() for table in self._tables().values())


def probe(items: Sequence[Item], texts: Sequence[Text], settings: ForwardCmi, resources: Resources) -> Probed:
    """`texts` are the items' own, with a tagger's tags if there is one."""
    for item, text in zip(items, texts, strict=True):
        resources.target.check(text.crop(0, item.second + 1), item.sentence.origin)
    rows, bar = [], progress("probing", len(items))
    for item, text in zip(items, texts, strict=True):
        rows.append(_item_row(item, text, settings, resources))
        bar.update(1)
    return Probed.of(rows, resources.target.name, settings.candidates)
