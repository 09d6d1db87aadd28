"""The default parser on running text, against the twenty PUD treebanks: `make raw-text`."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from deltaparse import Parser, evaluate_files, read
from deltaparse.config.data import Source, language_of_file
from deltaparse.config.merging import read_values
from deltaparse.studies import plan_studies
from deltaparse.treebank.fetch import fetch

PLAN = plan_studies(read_values()).languages
STUDY, PUD = PLAN.config, list(PLAN.compared)


def running_text(treebank, gap):
    """A paragraph for each document. In PUD, a sentence's id is its document's id and three more digits."""
    documents = {}
    for sentence in read(treebank):
        documents.setdefault(sentence.comment("sent_id")[:-3], []).append(sentence.comment("text"))
    return "\n\n".join(gap.join(sentences) for sentences in documents.values())


def measure(language, folder):
    release = STUDY.releases.get(language, STUDY.release)
    source, gold, parsed = Source(ud=f"{language}-PUD", release=release), folder / "gold", folder / "parsed"
    fetch(source.address, source.mirrored, gold, source.pin["sha256"])
    code = language_of_file(source.file)
    # Thai marks no sentence's end, so each of its sentences is a paragraph.
    gap = {"zh": "", "ja": "", "th": "\n\n"}.get(code, " ")
    parser = Parser(split_sentences=True, language=code)
    parsed.write_text("".join(parse.to_conllu() for parse in parser.parse_all(running_text(gold, gap))), "utf-8")
    scores = evaluate_files(gold, parsed)["conll18"]
    return {"language": language, "release": release} | {
        name: scores[name]["f1"] for name in ("sentences", "words", "uas", "las")
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(language, Path(scratch)) for language in PUD]
    pd.DataFrame(rows).to_csv(sys.argv[1], sep="\t", index=False, float_format="%.6f")
