"""Reads sentences and trees, and measures them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deltaparse.evaluate.compare import Comparison
from deltaparse.evaluate.metrics import Counts, length, ratio
from deltaparse.evaluate.statistics import bootstrap_interval, cohens_d, effect_difference_interval, paired_test
from deltaparse.parsing import Tree
from deltaparse.report.entry import Entry
from deltaparse.store.loaded import load_sentences, load_trees
from deltaparse.treebank.sentence import Sentence

ACCURACY = [
    *("dataset", "system", "constraints", "sentences", "edges", "uuas", "ci_low", "ci_high", "precision"),
    *("sentence_mean", "seed_sd", "control_uuas", "gain", "p", "published", "note"),
]
DIRECTED = ["uas", "las"]
GAIN_INTERVAL = ["gain_low", "gain_high"]


class Results:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._read_sentences = lru_cache(None)(lambda path: load_sentences(root / path))
        self._read_trees = lru_cache(None)(lambda path: load_trees(root / path))

    def sentences(self, entry: Entry) -> list[Sentence]:
        return self._read_sentences(entry.files[0])

    def seeds(self, entry: Entry) -> list[Mapping[int, Tree]]:
        return list(self._read_trees(entry.files[1])[entry.variant].values())

    def trees(self, entry: Entry) -> Mapping[int, Tree]:
        """The first seed's trees, by sentence number."""
        return self.seeds(entry)[0]

    def correct(self, entry: Entry, numbers: Iterable[int], seed: int = 0) -> Any:
        sentences, trees = self.sentences(entry), self.seeds(entry)[seed]
        return np.array([sum(edge in sentences[number].edges for edge in trees[number].edges) for number in numbers])

    def gold(self, entry: Entry, numbers: Iterable[int]) -> Any:
        return np.array([len(self.sentences(entry)[number].edges) for number in numbers])

    def shared(self, entries: Iterable[Entry]) -> list[int]:
        """The sentences that all of these have trees for."""
        first, *others = (set(self.trees(entry)) for entry in entries)
        return sorted(first.intersection(*others))

    def pairs(self, entry: Entry) -> pd.DataFrame:
        """Every scored pair of words: its score, its length, and whether it is a gold edge."""
        rows = []
        for number, tree in self.trees(entry).items():
            sentence = self.sentences(entry)[number]
            scores = tree.weights[np.triu_indices(len(tree.weights), 1)]
            for pair, score in zip(sentence.text.pairs(), scores.tolist(), strict=True):
                rows.append((number, *pair, score, length(sentence.text, pair), pair in sentence.edges))
        return pd.DataFrame(rows, columns=["sentence", "i", "j", "score", "length", "gold"]).dropna()

    def compare(self, first: Entry, second: Entry) -> dict[str, Any]:
        """Both systems on the sentences that they share, with a paired test."""
        numbers = self.shared((first, second))
        ours, theirs = self.correct(first, numbers), self.correct(second, numbers)
        gold = self.gold(first, numbers)
        low, high = bootstrap_interval(ours - theirs, gold)
        return {
            "sentences": len(numbers),
            "uuas": ratio(ours.sum(), gold.sum()),
            "other_uuas": ratio(theirs.sum(), gold.sum()),
            "gain": ratio((ours - theirs).sum(), gold.sum()),
            "gain_low": low,
            "gain_high": high,
            "p": paired_test(ours - theirs),
        }

    def comparison(self, first: Entry, second: Entry, **options: Any) -> Comparison:
        sentences, ours, theirs = self.sentences(first), self.trees(first), self.trees(second)
        numbers = self.shared((first, second))
        return Comparison.of(((sentences[n], ours[n].edges, theirs[n].edges) for n in numbers), **options)

    def compare_effects(self, first: Entry, second: Entry) -> dict[str, Any]:
        """Cohen's d of both systems on the pairs that both scored, with a paired interval for the difference."""
        both = self.pairs(first).merge(self.pairs(second), on=["sentence", "i", "j", "gold"], suffixes=("", "_other"))
        ours, theirs = (cohens_d(both[name][both.gold], both[name][~both.gold]) for name in ("score", "score_other"))
        low, high = effect_difference_interval(both.sentence, both.gold, both.score, both.score_other)
        return {"d": ours, "other_d": theirs, "d_gain": ours - theirs, "d_gain_low": low, "d_gain_high": high}

    def attachment(self, entry: Entry) -> dict[str, float | None]:
        """The shares of words with the right head, and with the right relation too. Punctuation is left out."""
        trees, gold = self.trees(entry), self.sentences(entry)
        counts = [Counts.of(gold[number], (), tree.heads or (), tree.relations) for number, tree in trees.items()]
        total = Counts(*np.sum(counts, 0).tolist())
        has_relations = any(tree.relations for tree in trees.values())
        labelled = ratio(total.right_relations, total.words) if has_relations else None
        return {"uas": ratio(total.right_heads, total.words), "las": labelled}

    def note(self, entry: Entry) -> str:
        if entry.obstacle:
            return f"not run: {entry.obstacle}"
        count = len(self.trees(entry))
        sampled = entry.subsample == count or count < len(self.sentences(entry))
        sample = f"seeded subsample of {count} sentences" + f" of up to {entry.max_words} words" * bool(entry.max_words)
        return "; ".join(filter(None, [entry.remarks, sample * sampled]))

    def _accuracy(self, entry: Entry) -> dict[str, Any]:
        row = {"dataset": entry.dataset, "system": entry.label, "constraints": entry.constraints, **entry.extra}
        row |= {"published": entry.published, "note": self.note(entry)}
        row |= {"target": entry.target, "is_control": entry.is_control}
        if entry.obstacle:
            return row
        trees = self.trees(entry)
        correct, gold = self.correct(entry, trees), self.gold(entry, trees)
        by_seed = [
            self.correct(entry, trees, seed).sum() / max(gold.sum(), 1) for seed in range(len(self.seeds(entry)))
        ]
        row["ci_low"], row["ci_high"] = bootstrap_interval(correct, gold)
        if not entry.is_control:
            against = self.compare(entry, entry.control)
            row |= {
                "control_uuas": against["other_uuas"],
                **{name: against[name] for name in ("gain", *GAIN_INTERVAL, "p")},
            }
        return row | {
            **self.attachment(entry),
            "sentences": len(trees),
            "edges": gold.sum(),
            "uuas": ratio(correct.sum(), gold.sum()),
            "precision": ratio(correct.sum(), sum(len(tree.edges) for tree in trees.values())),
            "sentence_mean": ratio((correct[gold > 0] / gold[gold > 0]).sum(), (gold > 0).sum()),
            "seed_sd": np.std(by_seed, ddof=1) if len(by_seed) > 1 else None,
        }

    def accuracy(
        self, entries: Sequence[Entry], extra: Sequence[str] = (), *, controls: bool = True, last: Sequence[str] = ()
    ) -> pd.DataFrame:
        """A row for each entry, and then one for each distinct control. `last` names more measures to end it with."""
        rows = [self._accuracy(entry) for entry in entries]
        distinct = {(entry.dataset, entry.constraints): entry for entry in entries if not entry.obstacle and controls}
        rows += [self._accuracy(entry.control) for entry in distinct.values()]
        columns = [*ACCURACY[:3], *extra, *ACCURACY[3:], "target", "is_control", *DIRECTED, *last]
        frame = pd.DataFrame(rows, columns=columns)
        counts = dict.fromkeys(("sentences", "edges"), "Int64")
        return frame.astype(dict.fromkeys([*ACCURACY[5:-1], *DIRECTED, *last], "float64") | counts)
