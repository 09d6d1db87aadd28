"""Figure 1: one sentence's scores over its gold tree."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Rectangle

from deltaparse.report.plot import BLUE, COLUMN, ORANGE, Plot, nothing, panels, style
from deltaparse.study.analysis import notes
from deltaparse.study.counts import facts_of, gold_and_trees, read_counts
from deltaparse.study.job import recorded
from deltaparse.systems.trees import Tree
from deltaparse.treebank.sentence import Sentence

COLUMNS = ["first", "second", "first_word", "second_word", "score", "gold", "predicted"]
KEY = "Boxes and arcs are gold edges, and the system misses the dotted ones. Each word has its relation to its head."


def draw(matrix: Axes, arcs: Axes, gold: Sentence, tree: Tree) -> list[tuple[Any, ...]]:
    """Returns a row of data for each pair of words."""
    rank = {token: index for index, token in enumerate(gold.text.scored)}
    words = [gold.text.words[token] for token in rank]
    labels = list(words)
    matrix.figure.colorbar(matrix.imshow(tree.weights, aspect="auto"), ax=matrix, label="score")
    for (i, j), relation in gold.edges.items():
        for x, y in ((rank[i], rank[j]), (rank[j], rank[i])):
            matrix.add_patch(Rectangle((x - 0.45, y - 0.45), 0.9, 0.9, fill=False, ec=ORANGE, lw=1.5))
        middle, width, line = (rank[i] + rank[j]) / 2, rank[j] - rank[i], "-" if (i, j) in tree.edges else ":"
        arcs.add_patch(Arc((middle, 0), width, 2 * width, theta2=180, color=BLUE, ls=line, lw=1.4))
        dependent = i if gold.heads and gold.heads[i] == j else j
        labels[rank[dependent]] += f" ({relation})"
    matrix.set_yticks(range(len(words)), words)
    arcs.set_xticks(range(len(words)), labels, rotation=55, ha="right", rotation_mode="anchor")
    arcs.set(ylim=(0, max((rank[j] - rank[i] for i, j in gold.edges), default=1) + 1), yticks=[])
    arcs.spines["left"].set_visible(False)

    rows = []
    for i, j in gold.text.pairs():
        is_edge = (i, j) in gold.edges, (i, j) in tree.edges
        rows.append((i + 1, j + 1, words[rank[i]], words[rank[j]], tree.weights[rank[i], rank[j]], *is_edge))
    return rows


with recorded(snakemake, __file__) as job, style():
    (facts,) = facts_of(read_counts(job))
    title = f"The scores of {notes.in_prose(notes.called(facts))} over a gold tree"
    figure, (top, bottom) = panels(title, COLUMN, 3.7, 2, height_ratios=[3, 1], sharex=True)
    if facts["not_run"]:
        nothing(top, notes.note(facts))
        bottom.set_axis_off()
        data = pd.DataFrame(columns=COLUMNS)
    else:
        first, *_ = gold_and_trees(job, facts).values()
        data = pd.DataFrame(draw(top, bottom, *first), columns=COLUMNS)
    Plot(figure, data, [KEY]).save(job.outputs[0])
