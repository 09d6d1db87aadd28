"""Tree files: one system's trees for one dataset, a row for each variant, seed and sentence."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from deltaparse.scorers.base import Matrix
from deltaparse.store.parquet import pack_matrices, read_table, unpack_matrices, write_table
from deltaparse.treebank.sentence import Edge

FORMAT, VERSION = "deltaparse-trees", 1


@dataclass(frozen=True)
class Tree:
    edges: list[Edge]
    weights: Matrix
    """The symmetric scores that were decoded, over the words that are not punctuation. Empty for a grammar."""


# By variant, then by seed, then by the sentence's number in its dataset.
Trees = Mapping[str, Mapping[int, Mapping[int, Tree]]]
NO_WEIGHTS = np.zeros((0, 0))


def write_trees(path: Path, trees: Trees) -> None:
    rows = [
        (variant, seed, number, tree)
        for variant, seeds in trees.items()
        for seed, sentences in seeds.items()
        for number, tree in sentences.items()
    ]
    columns = {name: [row[index] for row in rows] for index, name in enumerate(("variant", "seed", "sentence"))}
    columns["edges"] = pa.array([tree.edges for *_, tree in rows], pa.list_(pa.list_(pa.int16())))
    columns["weights"] = pack_matrices([tree.weights for *_, tree in rows])
    write_table(path, columns, {"format": FORMAT, "version": VERSION})


def read_trees(path: Path) -> Trees:
    table, _ = read_table(path, FORMAT, VERSION)
    trees: dict[str, dict[int, dict[int, Tree]]] = {}
    columns = (table[name].to_pylist() for name in ("variant", "seed", "sentence", "edges"))
    for variant, seed, number, edges, weights in zip(*columns, unpack_matrices(table["weights"]), strict=True):
        trees.setdefault(variant, {}).setdefault(seed, {})[number] = Tree([(i, j) for i, j in edges], weights)
    return trees
