"""Runs a cheap step again from its record."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from deltaparse.pipeline import adapter
from deltaparse.store.provenance import Record


def arguments_of(record: Record, root: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The step's inputs and settings. Release 0.1.0 named a decoder's and a table's inputs in other ways."""
    step, settings = record["step"], dict(record["settings"])
    single: dict[str, Path] = {}
    lists: dict[str, list[Path]] = defaultdict(list)
    for role, source in record["inputs"].items():
        if "/" not in role:
            single[role] = root / source["path"]
        else:
            name = "read" if "entries" in settings else "scores" if step == "decode" else role.partition("/")[0]
            lists[name].append(root / source["path"])
    if step == "fetch":
        where = {"url": settings["url"]} if "url" in settings else {"path": settings["path"]}
        settings |= {"locations": where, "sha256": next(iter(record["outputs"].values()))}
    elif step == "select":
        settings["locations"] = {"treebank": record["name"]}
    return {**single, **lists}, settings


def replay(record: Record, root: Path) -> None:
    adapter.run(record["step"], root, [root / path for path in record["outputs"]], *arguments_of(record, root))
