"""One self-contained page for browsing trees and the scores behind them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np

from deltaparse.parsing import Tree
from deltaparse.report.entry import Entry
from deltaparse.store.scores import read_scores
from deltaparse.treebank.sentence import Sentence

if TYPE_CHECKING:
    from deltaparse.report.results import Results


@dataclass
class View:
    """A system's trees by constraint set and sentence number, and its evidence by sentence number and "i,j"."""

    note: str = ""
    trees: dict[str, Mapping[int, Tree]] = field(default_factory=dict)
    evidence: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)


def _upper_triangle(tree: Tree) -> list[float | None]:
    values = tree.weights[np.triu_indices(len(tree.weights), 1)].tolist()
    return [None if math.isnan(value) else float(f"{value:.3g}") for value in values]


def page(title: str, sentences: Sequence[Sentence], views: Mapping[str, View]) -> str:
    data = {
        "sentences": [
            {
                "id": sentence.comment("sent_id") or str(number),
                "words": sentence.forms,
                "scored": sentence.text.scored,
                "gold": None if sentence.heads is None else [[*edge, name] for edge, name in sentence.edges.items()],
            }
            for number, sentence in enumerate(sentences, 1)
        ],
        "systems": [
            {
                "name": name,
                "note": view.note,
                "trees": [[rules, {n: tree.edges for n, tree in trees.items()}] for rules, trees in view.trees.items()],
                "scores": {number: _upper_triangle(tree) for number, tree in next(iter(view.trees.values())).items()},
                "evidence": view.evidence,
            }
            for name, view in views.items()
        ],
    }
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("explorer.html").render(title=title, data=data)


def from_results(results: "Results", entries: Sequence[Entry], evidence: Mapping[str, str]) -> str:
    """`evidence` has the path of each system's substitutes."""
    entries = [entry for entry in entries if not entry.obstacle]
    sentences = results.sentences(entries[0]) if entries else []
    views: dict[str, View] = {}
    for entry in entries:
        views.setdefault(entry.system, View(results.note(entry))).trees[entry.constraints] = results.trees(entry)
    for system, path in evidence.items():
        if (results.root / path).exists():
            rows, _ = read_scores(results.root / path)
            keys = (sentence.text.key for sentence in sentences)
            views[system].evidence = {number: rows[key].evidence for number, key in enumerate(keys) if key in rows}
    return page(entries[0].dataset if entries else "no trees", sentences, views)
