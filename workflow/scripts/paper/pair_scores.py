"""Every pair of words under each system of Table 1, for checking the tables from outside. The file holds no word."""

import gzip
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from deltaparse.report.render import as_tsv
from deltaparse.stored import write_bytes
from deltaparse.study import Facts
from deltaparse.study.counts import facts_of, gold_and_trees, read_counts, that_ran
from deltaparse.study.formats import INDEX
from deltaparse.study.job import Job, recorded

COLUMNS = ["dataset", "system", "sent_id", "first_id", "second_id", "score", "is_gold", "is_predicted"]


def pairs_of(job: Job, facts: Facts) -> Iterator[tuple[Any, ...]]:
    """A pair beyond the scorer's window has no score. A sentence with no id is named by its place in the treebank."""
    for gold, tree in gold_and_trees(job, facts).values():
        sent_id = gold.comment("sent_id") or str(int(gold.comment(INDEX) or 0) + 1)
        scores = tree.weights[np.triu_indices(len(tree.weights), 1)]
        predicted = set(tree.edges)
        for (i, j), score in zip(gold.text.pairs(), scores.tolist(), strict=True):
            verdicts = (i, j) in gold.edges, (i, j) in predicted
            yield facts["dataset"], facts["label"], sent_id, i + 1, j + 1, score, *verdicts


with recorded(snakemake, __file__) as job:
    results = facts_of(that_ran(read_counts(job)))
    data = pd.DataFrame([pair for facts in results for pair in pairs_of(job, facts)], columns=COLUMNS)
    write_bytes(job.outputs[0], gzip.compress(as_tsv(data).encode(), mtime=0))
