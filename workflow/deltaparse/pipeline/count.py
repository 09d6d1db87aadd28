"""The step from trees to counts, for studies whose scores and trees are too large to keep."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deltaparse.evaluate.metrics import Counts
from deltaparse.store.counts import KEYS, write_counts
from deltaparse.store.loaded import load_sentences
from deltaparse.store.provenance import Facts
from deltaparse.store.trees import read_about, read_trees


def count(destination: Path, trees: Sequence[Path], sentences: Sequence[Path] = ()) -> Facts:
    """`sentences` has the dataset's file, unless it has no source."""
    gold = load_sentences(sentences[0]) if sentences else []
    rows, entries = [], list[dict[str, object]]()
    for path in trees:
        variants = read_trees(path)
        for about in read_about(path):
            for seed, by_number in variants.get(about["variant"], {}).items():
                for number, tree in by_number.items():
                    counts = Counts.of(gold[number], tree.edges, tree.heads or (), tree.relations, tree.tags)
                    rows.append((len(entries), seed, number, *counts))
            entries.append(about)
    write_counts(destination, pd.DataFrame(rows, columns=[*KEYS, *Counts._fields]), entries)
    return {"sentences": len(gold)}
