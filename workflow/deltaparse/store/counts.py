"""Count files: how much of each sentence each system got right. They are small, and hold no text and no tree."""

from pathlib import Path
from typing import Any

import pandas as pd

from deltaparse.store.parquet import read_table, write_table

FORMAT, VERSION = "deltaparse-counts", 1
KEYS = ["entry", "seed", "sentence"]


def write_counts(path: Path, counts: pd.DataFrame, about: list[dict[str, Any]]) -> None:
    """`entry` is a row's place in `about`, which says how tables label it."""
    columns = {str(name): counts[name].to_numpy("int32" if name == "sentence" else "int16") for name in counts}
    write_table(path, columns, {"format": FORMAT, "version": VERSION, "about": about})


def read_counts(path: Path) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    table, header = read_table(path, FORMAT, VERSION)
    return table.to_pandas().astype(int), header["about"]
