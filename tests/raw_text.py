"""The one-pass parser on running text, against five PUD treebanks: `make raw-text`."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from deltaparse import Parser, evaluate_files, read
from deltaparse.config.data import Source
from deltaparse.treebank.fetch import fetch

# Each language's code and release, and what stands between two of its sentences.
LANGUAGES = {
    "English": ("en", "2.11", " "),
    "German": ("de", "2.7", " "),
    "Hindi": ("hi", "2.7", " "),
    "Chinese": ("zh", "2.7", ""),
    "Japanese": ("ja", "2.5", ""),
}


def running_text(treebank, gap):
    """A paragraph for each document. In PUD, a sentence's id is its document's id and three more digits."""
    documents = {}
    for sentence in read(treebank):
        documents.setdefault(sentence.comment("sent_id")[:-3], []).append(sentence.comment("text"))
    return "\n\n".join(gap.join(sentences) for sentences in documents.values())


def measure(language, folder):
    code, release, gap = LANGUAGES[language]
    source, gold, parsed = Source(ud=f"{language}-PUD", release=release), folder / "gold", folder / "parsed"
    fetch(source.address, source.mirrored, gold, source.pin["sha256"] if source.pin else None)
    parser = Parser(system="one-pass", split_sentences=True, language=code)
    parsed.write_text("".join(parse.to_conllu() for parse in parser.parse_all(running_text(gold, gap))), "utf-8")
    scores = evaluate_files(gold, parsed)["conll18"]
    return {"language": language, "release": release} | {
        name: scores[name]["f1"] for name in ("sentences", "words", "uas")
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(language, Path(scratch)) for language in LANGUAGES]
    pd.DataFrame(rows).to_csv(sys.argv[1], sep="\t", index=False, float_format="%.6f")
