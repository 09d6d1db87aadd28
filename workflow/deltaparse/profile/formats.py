"""The profile's own stored files: the sampled items, and a model's verdicts on them."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from deltaparse.pairs.suites import Item
from deltaparse.stored import read_document, write_document
from deltaparse.study.formats import read_table, write_table

ITEMS, VERDICTS, VERSION = "deltaparse-items", "deltaparse-verdicts", 1
_COLUMNS = ["suite", "phenomenon", "item", "correct", "control", "log_prob_good", "log_prob_bad"]


def write_items(path: Path, items: list[Item]) -> None:
    """An origin loses its folder, so that the file is the same on every machine."""
    rows = [asdict(item) | {"origin": item.origin.rpartition("/")[2]} for item in items]
    for row in rows:
        # A profile has one language, which its settings give.
        del row["identified"]
    write_document(path, ITEMS, VERSION, {"items": rows})


def stored_items(path: Path) -> list[Item]:
    items = []
    for row in read_document(path, ITEMS, VERSION)["items"]:
        conditions = {
            name: dict(sorted((int(number), words) for number, words in regions.items()))
            for name, regions in row["conditions"].items()
        }
        items.append(Item(**row | {"conditions": conditions, "predictions": tuple(row["predictions"])}))
    return items


def write_verdicts(path: Path, items: pd.DataFrame, facts: dict[str, object]) -> None:
    """Without the sentences, so that an archive may keep it."""
    columns = {str(name): values.tolist() for name, values in items.reindex(columns=_COLUMNS).items()}
    write_table(path, columns, {"format": VERDICTS, "version": VERSION, "facts": facts})


def read_verdicts(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    table, header = read_table(path, VERDICTS, VERSION)
    return table.to_pandas(), header["facts"]
