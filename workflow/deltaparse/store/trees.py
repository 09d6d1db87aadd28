"""Tree files: one system's trees for one dataset, a row for each variant, seed and sentence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from deltaparse.parsing import Tree
from deltaparse.store.parquet import pack_matrices, read_table, unpack_matrices, write_table

FORMAT, VERSION = "deltaparse-trees", 1
# Each has a value for every token, or is null. Release 0.1.0 wrote none of them.
_BY_TOKEN = {"heads": pa.int16(), "probabilities": pa.float32(), "relations": pa.string(), "tags": pa.string()}
# By variant, then by seed, then by the sentence's number in its dataset.
Trees = Mapping[str, Mapping[int, Mapping[int, Tree]]]


def write_trees(path: Path, trees: Trees, about: list[dict[str, Any]]) -> None:
    """`about` says how tables label each variant."""
    rows = [
        (variant, seed, number, tree)
        for variant, seeds in trees.items()
        for seed, sentences in seeds.items()
        for number, tree in sentences.items()
    ]
    columns = {name: [row[index] for row in rows] for index, name in enumerate(("variant", "seed", "sentence"))}
    columns["edges"] = pa.array([tree.edges for *_, tree in rows], pa.list_(pa.list_(pa.int16())))
    columns["weights"] = pack_matrices([tree.weights for *_, tree in rows])
    for name, kind in _BY_TOKEN.items():
        columns[name] = pa.array([getattr(tree, name) for *_, tree in rows], pa.list_(kind))
    write_table(path, columns, {"format": FORMAT, "version": VERSION, "about": about})


def read_about(path: Path) -> list[dict[str, Any]]:
    about: list[dict[str, Any]] = read_table(path, FORMAT, VERSION, columns=[])[1].get("about", [])
    return about


def read_trees(path: Path) -> Trees:
    table, _ = read_table(path, FORMAT, VERSION)
    trees: dict[str, dict[int, dict[int, Tree]]] = {}
    for row, weights in zip(table.drop_columns("weights").to_pylist(), unpack_matrices(table["weights"]), strict=True):
        tree = Tree([(i, j) for i, j in row["edges"]], weights, **{name: row.get(name) for name in _BY_TOKEN})
        trees.setdefault(row["variant"], {}).setdefault(row["seed"], {})[row["sentence"]] = tree
    return trees
