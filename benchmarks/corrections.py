"""Measures how well `HeadProb` is calibrated, and what thirty corrected sentences teach: `make corrections`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from deltaparse import Parser, adapt, read
from deltaparse.config.merging import read_values
from deltaparse.studies import plan_studies
from deltaparse.treebank.fetch import fetch
from deltaparse.treebank.select import subsample
from deltaparse.treebank.write import to_conllu

PLANS = plan_studies(read_values())
STUDY = PLANS.languages
CALIBRATED, CORRECTED, TESTED = 50, 30, 300
BANDS = [0, 0.5, 0.7, 0.9, 1]


def treebank(language, folder):
    source = PLANS.inventory.datasets[STUDY.compared[language]].source
    fetch(source.address, source.mirrored, folder / language, source.pin["sha256"])
    return list(read(folder / language))


def words(parser, sentences):
    """A row for each word that is not punctuation."""
    rows = [
        (parse.probabilities[word], parse.heads[word] == gold.heads[word], parse.relations[word] == gold.relation(word))
        for gold, parse in zip(sentences, parser.parse_all(sentences), strict=True)
        for word in gold.text.scored
    ]
    frame = pd.DataFrame(rows, columns=["probability", "uas", "relation"])
    return frame.assign(las=frame["uas"] & frame["relation"])


def calibration(system, treebanks):
    sample = [sentences[index] for sentences in treebanks for index in subsample(sentences, CALIBRATED, 0)]
    found = words(Parser(system=system, retag=True), sample).dropna()
    bands = found.groupby(pd.cut(found["probability"], BANDS, include_lowest=True, labels=BANDS[1:]).rename("up_to"))
    table = bands.agg(words=("uas", "size"), probability=("probability", "mean"), right=("uas", "mean"))
    return table.reset_index().assign(system=system)


def adaptation(language, sentences, folder):
    order = np.random.default_rng(0).permutation(len(sentences))
    corrected, tested = ([sentences[index] for index in part] for part in np.split(order, [CORRECTED]))
    (trees := folder / "corrected.conllu").write_text("".join(map(to_conllu, corrected)), "utf-8")
    parsers = {"before": None, "after": adapt(trees, folder / f"{language}.safetensors").path}
    row = {"language": language, "corrected": CORRECTED, "tested": TESTED}
    for when, trained in parsers.items():
        found = words(Parser(system="transfer", trained=trained, retag=True), tested[:TESTED])
        row |= {f"{measure}_{when}": found[measure].mean() for measure in ("uas", "las")}
    return row


if __name__ == "__main__":
    options = {"sep": "\t", "index": False, "float_format": "%.6f"}
    with tempfile.TemporaryDirectory() as scratch:
        treebanks = {language: treebank(language, Path(scratch)) for language in STUDY.compared}
        tables = [calibration(system, treebanks.values()) for system in ("student", "student-small")]
        pd.concat(tables).to_csv(sys.argv[1], **options)
        rows = [adaptation(language, treebanks[language], Path(scratch)) for language in STUDY.unseen()]
        pd.DataFrame(rows).to_csv(sys.argv[2], **options)
