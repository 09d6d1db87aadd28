"""Held-out perplexity and tagging accuracy of the trained models."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.stored import read_document
from deltaparse.study.job import recorded

NOTES = [
    "A tenth of the training treebank's sample is held out. It also chooses the epoch that is kept.",
    "The baseline is a unigram model's perplexity, or the commonest tag's share of word pieces.",
    "The probes are supervised with gold tags, and ON-LSTM-SYD with distances from gold dependency brackets.",
]

with recorded(snakemake, __file__) as job:
    rows = [{"model": path.stem} | read_document(path, "deltaparse-training", 1) for path in job.input["summaries"]]
    data = pd.DataFrame(rows, columns=["model", "sentences", "measure", "held_out", "baseline"])
    shown = [["model", "training sentences", "measure", "held out", "baseline"]]
    for model, sentences, measure, held_out, baseline in data.itertuples(index=False):
        shown.append([model, str(sentences), measure, f"{held_out:.4g}", f"{baseline:.4g}"])
    Table("The trained models", data, shown, NOTES).save(job.outputs[0])
