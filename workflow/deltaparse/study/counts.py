"""Tidy counts: how much of each sentence each result got right. Every table of accuracy is made from these.

A frame of counts has a row for each result, seed and sentence, and the result's facts as more columns. A result that
did not run has one row, whose counts are missing. Count files hold no text and no tree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import eq
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from deltaparse.evaluate import length
from deltaparse.hashes import sha256
from deltaparse.study import Facts
from deltaparse.study.formats import read_sentences, read_table, read_trees, write_table
from deltaparse.study.job import Job
from deltaparse.study.runs.compat import facts_in, todays_counts
from deltaparse.systems.trees import Tree
from deltaparse.treebank.sentence import Sentence

FORMAT, VERSION = "deltaparse-counts", 2
# Edges and words leave punctuation out, and tags do not. A relation is right only where the head is.
COUNTS = [
    *("edges", "right_edges", "predicted"),
    *("words", "right_heads", "right_relations"),
    *("tagged", "right_tags"),
]
_KEYS = ["seed", "sentence", "by", "group"]
# Every fact, with its value where a result does not give it.
FACTS: Facts = {
    # Which result it is, the file that has it, and whether its constraints are the system's own.
    "dataset": "",
    "system": "",
    "variant": "",
    "constraints": "",
    "file": "",
    "is_own": False,
    # What tables call it, and the dataset and the figure that are cited beside it.
    "label": "",
    "title": "",
    "language": None,
    "cite": "",
    "published": None,
    # Why it has no rows.
    "not_run": "",
    # Each scorer's settings, models and precisions, and the causal model. Before release 0.3.0, they were prose.
    "scorers": (),
    "target": "",
    "wording": "",
    # How many sentences it has, how many its dataset has, and how those were selected.
    "sentences": 0,
    "dataset_sentences": 0,
    "subsample": 0,
    "max_words": 0,
    # What it makes use of.
    "pos": False,
    "adjacent": False,
    "function": False,
    "gold_root": False,
    "prior": False,
    "retag": False,
    # In the ablation, whether each of config's switches is on.
    "switches": None,
    # The language that the system suits, and the dataset's, if they differ.
    "suits": "",
    "language_code": "",
    # How a grammar or a layer's parser was trained.
    "trained_on": "",
    "trained_up_to": 0,
    "trained_sample": 0,
    "precisions": (),
    "layer": None,
    # A reading of the CPMI study.
    "sign": None,
    "symmetrise": None,
    "decoder": None,
}
Breakdown = Literal["sentence", "length", "relation"]
# A result's facts, and its counts.
Result = tuple[Facts, pd.DataFrame]


def _of_sentence(gold: Sentence, tree: Tree) -> dict[str, int]:
    words: Sequence[int] = ()
    attached: list[int] = []
    if tree.heads and gold.heads:
        words = gold.text.scored
        attached = [word for word in words if tree.heads[word] == gold.heads[word]]
    labelled = [word for word in attached if tree.relations and tree.relations[word] == gold.relation(word)]
    gold_tags = gold.text.tags if tree.tags else None
    return {
        "edges": len(gold.edges),
        "right_edges": sum(edge in gold.edges for edge in tree.edges),
        "predicted": len(tree.edges),
        "words": len(words),
        "right_heads": len(attached),
        "right_relations": len(labelled),
        "tagged": len(gold_tags or ()),
        "right_tags": sum(map(eq, gold_tags or (), tree.tags or ())),
    }


def _of_groups(gold: Sentence, tree: Tree) -> dict[tuple[str, str], Counter[str]]:
    """The counts of one sentence's edges of each length, and of each relation."""
    groups: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for edge, relation in gold.edges.items():
        for group in (("length", str(length(gold.text, edge))), ("relation", relation)):
            groups[group]["edges"] += 1
            groups[group]["right_edges"] += edge in tree.edges
    for edge in tree.edges:
        groups["length", str(length(gold.text, edge))]["predicted"] += 1
    return groups


def count(gold: Mapping[int, Sentence], trees: Mapping[int, Mapping[int, Tree]]) -> pd.DataFrame:
    """Count what is right in trees that are given by seed and sentence.

    The first seed's edges are also counted by length and by relation.
    """
    rows = []
    for place, (seed, by_number) in enumerate(trees.items()):
        for number, tree in by_number.items():
            groups: dict[tuple[str, str], Mapping[str, int]] = {}
            groups["sentence", ""] = _of_sentence(gold[number], tree)
            if place == 0:
                groups.update(_of_groups(gold[number], tree))
            for group, counts in groups.items():
                rows.append((seed, number, *group, *(counts[name] for name in COUNTS)))
    return pd.DataFrame(rows, columns=[*_KEYS, *COUNTS])


def _numbered(results: Sequence[Result]) -> pd.DataFrame:
    """The counts alone, with each result's place in the list."""
    frames = [counts.assign(result=place) for place, (_, counts) in enumerate(results) if len(counts)]
    return pd.concat(frames) if frames else count({}, {}).assign(result=0)


def write_counts(path: Path, results: Sequence[Result]) -> None:
    types = dict.fromkeys([*COUNTS, "result"], "int16") | {"sentence": "int32"}
    counts = _numbered(results).astype(types)
    header = {"format": FORMAT, "version": VERSION, "facts": [facts for facts, _ in results]}
    write_table(path, {str(name): counts[name].to_numpy() for name in counts}, header)


@lru_cache(64)
def _parsed(path: Path, _checksum: str) -> list[Result]:
    table, header = read_table(path, FORMAT, VERSION)
    counts = todays_counts(table.to_pandas())
    counts = counts.astype(dict.fromkeys(COUNTS, int))
    return [(facts, counts[counts["result"] == place]) for place, facts in enumerate(facts_in(header))]


def stored_results(path: Path) -> list[Result]:
    """All the results in a file of counts. A process parses each file once."""
    return _parsed(path, sha256(path))


def asked_for(job: Job, rows: Iterable[Facts]) -> list[Result]:
    """The results that a table's rows name, each once. What a row says is added to its result's own facts."""
    distinct = {(row["dataset"], row["system"], row["variant"]): row for row in rows}
    results = []
    for row in distinct.values():
        if "file" not in row:
            results.append((row, count({}, {})))
            continue
        stored = stored_results(job.listed(f"{row['file']}.counts.parquet"))
        facts, counts = next(result for result in stored if result[0]["variant"] == row["variant"])
        results.append((facts | row, counts))
    return results


def tidy(results: Sequence[Result], by: Breakdown = "sentence") -> pd.DataFrame:
    """Some results as one frame. With `by`, a row is the edges of one length or one relation in a sentence."""
    facts = pd.DataFrame([FACTS | facts for facts, _ in results], columns=list(FACTS))
    facts["title"] = facts["title"].mask(facts["title"] == "", facts["label"])
    counts = _numbered([(facts, counts[counts["by"] == by]) for facts, counts in results])
    if by != "sentence":
        counts[by] = counts["group"].astype(int if by == "length" else str)
    counts = counts.drop(columns=["by", "group"])
    return facts.reset_index(names="result").merge(counts, how="left", on="result")


def read_counts(job: Job, by: Breakdown = "sentence") -> pd.DataFrame:
    """The counts of the rule's `rows`, in their order. The rule must have `counts_of(rows)` among its inputs.

    >>> read_counts(job).groupby("system")["right_edges"].sum()  # doctest: +SKIP
    """
    return tidy(asked_for(job, job.settings["rows"]), by)


def read_controls(job: Job, by: Breakdown = "sentence") -> pd.DataFrame:
    """For each of the rule's `rows`, the counts of the nearest words under the same constraints."""
    controls = [
        {"dataset": row["dataset"], "system": "distance", "variant": row["constraints"], "file": row["control"]}
        for row in job.settings["rows"]
        if "file" in row
    ]
    return tidy(asked_for(job, controls), by)


def each_result(counts: pd.DataFrame) -> Iterator[Result]:
    for _, rows in counts.groupby("result", sort=False):
        yield dict(rows.iloc[0][list(FACTS)]), rows


def facts_of(counts: pd.DataFrame) -> list[Facts]:
    return [facts for facts, _ in each_result(counts.drop_duplicates("result"))]


def that_ran(counts: pd.DataFrame) -> pd.DataFrame:
    return counts[counts["not_run"] == ""]


def first_seed(counts: pd.DataFrame) -> pd.DataFrame:
    return counts[counts["seed"].isin(counts["seed"].head(1))]


def on_shared_sentences(counts: pd.DataFrame, sentences: pd.DataFrame) -> pd.DataFrame:
    """The counts of those sentences that every result in `sentences` has."""
    ran = that_ran(sentences)
    results = ran.groupby("sentence")["result"].nunique()
    shared = results.index[results == ran["result"].nunique()]
    return counts[counts["sentence"].isin(shared)]


def gold_and_trees(job: Job, facts: Facts) -> dict[int, tuple[Sentence, Tree]]:
    """For what counts cannot show: the first seed's trees by sentence number, each with its gold sentence."""
    gold = read_sentences(job.listed(f"sentences/{facts['dataset']}.conllu"))
    by_seed = read_trees(job.listed(f"{facts['file']}.parquet"))[facts["variant"]]
    trees = next(iter(by_seed.values()))
    return {number: (gold[number], tree) for number, tree in trees.items()}


def scored_pairs(job: Job, facts: Facts) -> pd.DataFrame:
    """Every scored pair of words: its score, its length, and whether it is a gold edge."""
    rows: list[tuple[Any, ...]] = []
    for number, (gold, tree) in gold_and_trees(job, facts).items():
        scores = tree.weights[np.triu_indices(len(tree.weights), 1)]
        for pair, score in zip(gold.text.pairs(), scores.tolist(), strict=True):
            rows.append((number, *pair, score, length(gold.text, pair), pair in gold.edges))
    return pd.DataFrame(rows, columns=["sentence", "i", "j", "score", "length", "gold"]).dropna()
