"""One self-contained page for error analysis.

Each dataset, and each system's trees and scores on it, is a compressed block, which the page unpacks on demand.
"""

import base64
import gzip
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from deltaparse.decode.constraints import Constraints
from deltaparse.decode.orient import orient
from deltaparse.report.arcs import LOOKS, TIKZ_NOTES, is_right_to_left, percent, width_of
from deltaparse.report.render import LATEX
from deltaparse.systems.trees import Tree
from deltaparse.treebank.sentence import DEPREL, FORM, ID, Sentence, no_space_after

NO_SUBSTITUTES = "This system does not work by substituting words."
_PAGE = Path(__file__).with_name("page")
# Each imports only from those before it.
_MODULES = ("dom", "data", "state", "search", "analysis", "drawing", "saving", "list", "matrix", "detail", "main")


@dataclass(frozen=True)
class View:
    """A system's trees by constraint set, its own first, and by sentence number."""

    note: str
    trees: Mapping[str, Mapping[int, Tree]]
    evidence: Mapping[int, Mapping[str, Any]]
    """By sentence number and "i,j"."""
    why_no_evidence: str
    why_no_scores: str = "This system gives pairs of words no scores."


@dataclass(frozen=True)
class Shown:
    """A dataset, and its systems by name."""

    name: str
    sentences: Sequence[Sentence]
    views: Mapping[str, View]
    is_sample: bool = False
    is_kept: bool = False
    """Whether an archive keeps these trees in place of those of a whole dataset."""

    def first_tree(self, number: int) -> Tree | None:
        return next(iter(next(iter(self.views.values())).trees.values())).get(number)


def _sentence(sentence: Sentence, number: int) -> dict[str, Any]:
    text, forms = sentence.text, sentence.forms
    return {
        "id": sentence.comment("sent_id") or str(number + 1),
        "text": sentence.comment("text") or str(text),
        "words": forms,
        "multiwords": [[row[ID], row[FORM], no_space_after(row)] for row in sentence.rows if "-" in row[ID]],
        "spaces": list(map(int, text.spaces)),
        "widths": list(map(width_of, forms)),
        "rtl": is_right_to_left(forms),
        "tags": text.tags,
        "scored": text.scored,
        "heads": sentence.heads,
        "relations": sentence.heads and [row[DEPREL] for row in sentence.word_rows],
    }


def _tree(sentence: Sentence, tree: Tree) -> dict[str, Any]:
    fields = {
        "edges": sorted(tree.edges),
        "heads": tree.heads or orient(sentence.text, tree.edges, Constraints()),
        "directed": tree.is_directed,
        "relations": tree.relations,
        "percents": [percent(chance) for chance in tree.probabilities or ()] or None,
        "tags": tree.tags,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _upper_triangle(tree: Tree) -> str:
    """As one string, which the page splits only for the sentence that is open."""
    values = tree.weights[np.triu_indices(len(tree.weights), 1)].tolist()
    return ("%.3g " * len(values) % tuple(values)).rstrip()


def _packed(value: object) -> str:
    data = json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
    return base64.b64encode(gzip.compress(data, 5, mtime=0)).decode()


def _script() -> str:
    """The modules as one, since a page that is opened from a file cannot import."""
    sources = ((_PAGE / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    return re.sub(r"(?m)^import [^;]*;\n|^export ", "", "\n".join(sources))


def page(datasets: Sequence[Shown], absent: str = "", system: str | None = None) -> str:
    """It opens on the first dataset, and on `system` or else the first. `absent` says what could not be shown."""
    blocks, index = {}, []
    for number, shown in enumerate(datasets):
        blocks[f"{number}"] = _packed([_sentence(sentence, n) for n, sentence in enumerate(shown.sentences)])
        systems = []
        for place, (name, view) in enumerate(shown.views.items()):
            for variant, trees in enumerate(view.trees.values()):
                blocks[f"{number}-{place}-{variant}"] = _packed(
                    {n: _tree(shown.sentences[n], tree) for n, tree in trees.items()}
                )
            scores = {n: _upper_triangle(tree) for n, tree in next(iter(view.trees.values())).items()}
            blocks[f"{number}-{place}"] = _packed({"scores": scores, "evidence": view.evidence})
            reasons = {"whyNoEvidence": view.why_no_evidence, "whyNoScores": view.why_no_scores}
            systems.append({"name": name, "note": view.note, "constraints": list(view.trees), **reasons})
        label = f"{shown.name} (a sample)" if shown.is_sample else shown.name
        index.append({"name": shown.name, "label": label, "systems": systems})
    latex = {chr(code): escaped for code, escaped in LATEX.items()}
    about = {"datasets": index, "system": system, "looks": LOOKS, "latex": latex, "tikz": TIKZ_NOTES}
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_PAGE), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"sort_keys": False}
    kept = [shown.name for shown in datasets if shown.is_kept]
    template = templates.get_template("explorer.html")
    return template.render(about=about, blocks=blocks, absent=absent, kept=kept, script=_script())
