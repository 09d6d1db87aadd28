"""Score files: a row a sentence, keyed by its content, and a column a quantity. They hold no treebank text."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deltaparse.scorers.base import Scores
from deltaparse.store.parquet import pack_matrices, read_table, unpack_matrices, write_table

FORMAT, VERSION = "deltaparse-scores", 2
# Version 2 adds the column of tags. A file without one is written as version 1, which earlier releases read.
_WITHOUT_TAGS = 1


def write_scores(path: Path, scores: Mapping[str, Scores], identity: dict[str, Any]) -> None:
    """`identity` is everything that affects a score besides the sentence."""
    keys = sorted(scores)
    columns: dict[str, Any] = {"key": keys}
    for quantity in sorted({name for each in scores.values() for name in each.matrices}):
        columns[quantity] = pack_matrices([scores[key].matrices[quantity] for key in keys])
    if any(each.evidence for each in scores.values()):
        columns["evidence"] = [json.dumps(scores[key].evidence, sort_keys=True) for key in keys]
    if any(each.tags for each in scores.values()):
        columns["tags"] = [scores[key].tags for key in keys]
    version = VERSION if "tags" in columns else _WITHOUT_TAGS
    write_table(path, columns, {"format": FORMAT, "version": version, "identity": identity})


def read_scores(path: Path) -> tuple[dict[str, Scores], dict[str, Any]]:
    table, header = read_table(path, FORMAT, VERSION)
    rows = [Scores({}) for _ in range(len(table))]
    for name in set(table.column_names) - {"key", "evidence", "tags"}:
        for row, matrix in zip(rows, unpack_matrices(table[name]), strict=True):
            row.matrices[name] = matrix
    if "evidence" in table.column_names:
        for row, evidence in zip(rows, table["evidence"].to_pylist(), strict=True):
            row.evidence = json.loads(evidence)
    if "tags" in table.column_names:
        for row, tags in zip(rows, table["tags"].to_pylist(), strict=True):
            row.tags = tags
    return dict(zip(table["key"].to_pylist(), rows, strict=True)), header["identity"]


def read_identity(path: Path) -> dict[str, Any]:
    identity: dict[str, Any] = read_table(path, FORMAT, VERSION, columns=[])[1]["identity"]
    return identity
