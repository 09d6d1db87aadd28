"""What someone who starts a treebank gets, in the PUD languages and the small treebanks: `make starting`.

The parsers are given a treebank's words, with its tags and without. `student` also gets the running text of the first
sentences, to see whether it says that it is lost, and whether `HeadProb` is honest.
"""

import logging
import sys
import tempfile
from logging.handlers import BufferingHandler
from pathlib import Path

import numpy as np
import pandas as pd

from deltaparse import Parser, read
from deltaparse.config.merging import read_values
from deltaparse.evaluate.files import evaluate_files
from deltaparse.methods.student.sureness import LOST
from deltaparse.progress import log
from deltaparse.studies import plan_studies
from deltaparse.treebank.fetch import fetch

PLANS = plan_studies(read_values())
STUDY = PLANS.languages
RAW_SENTENCES = 100
ON_WORDS = {"transfer": Parser(system="transfer", retag=True), "student_given_tags": Parser()}


def evaluated(parses, gold, folder):
    parsed = folder / "parsed.conllu"
    parsed.write_text("".join(parse.to_conllu() for parse in parses), "utf-8")
    return evaluate_files(gold, parsed)


def from_running_text(treebank, folder):
    """A new parser for each language, since a parser gives its notice only once."""
    blocks = treebank.read_text("utf-8").split("\n\n")[:RAW_SENTENCES]
    gold = folder / "first.conllu"
    gold.write_text("\n\n".join(blocks) + "\n\n", "utf-8")
    text = "\n".join(sentence.comment("text") for sentence in read(gold))

    notices = BufferingHandler(capacity=sys.maxsize)
    log.addHandler(notices)
    parses = list(Parser(lines=True).parse_all(text))
    log.removeHandler(notices)
    return {
        "says_lost": any(record.getMessage() == LOST for record in notices.buffer),
        "raw_uas": evaluated(parses, gold, folder)["uas"],
        "raw_head_probability": np.nanmean(np.concatenate([parse.probabilities for parse in parses])),
    }


def measure(language, dataset, folder):
    source = PLANS.inventory.datasets[dataset].source
    treebank = folder / source.file
    fetch(source.address, source.mirrored, treebank, source.pin["sha256"])
    row = {"language": language, **from_running_text(treebank, folder)}
    # The workflow's table has the small treebanks' figures.
    if language in STUDY.compared:
        for name, parser in ON_WORDS.items():
            found = evaluated(parser.parse_file(treebank), treebank, folder)
            row |= {f"{name}_{measure}": found[measure] for measure in ("uuas", "uas", "las")}
    print(row, flush=True)
    return row


if __name__ == "__main__":
    log.setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(*names, Path(scratch)) for names in (STUDY.small | STUDY.compared).items()]
    pd.DataFrame(rows).to_csv(sys.argv[1], sep="\t", index=False, float_format="%.6f")
