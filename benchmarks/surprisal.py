"""Sets our surprisals beside minicons', with gpt2 in float32 on a treebank's text: `make surprisal`.

Both count a word's end. minicons takes only the pieces that start with a space for the start of a new word. We also
take a line break and the end of the text, so it runs once as it is, and once with our pieces. Neither side is timed
for loading its model. minicons gets its sentences sorted by length, so that it pads little.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from minicons.scorer import IncrementalLMScorer

from deltaparse import read
from deltaparse.models.hub import locate
from deltaparse.pairs.surprisals import Surprisals
from deltaparse.treebank.splitting import Splitting

MODEL = locate("openai-community/gpt2")
SENTENCES, BATCH_SIZES = 200, (8, 32)


def ours(sentences):
    """The seconds, the table, and the pieces that start a word."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sentences.txt")
        file.write_text("\n".join(sentences), "utf-8")
        options = {"context": False, "word_end": True, "device": "cpu", "precision": "float32"}
        parts = Surprisals(file, MODEL.name, Splitting.of(language="en", lines=True), **options)
    _ = parts._engine.model
    started = time.perf_counter()
    table = pd.concat(parts, ignore_index=True)
    return time.perf_counter() - started, table, parts._engine.aligner.word_starts


def by_word(pieces):
    words = []
    for piece, bits in pieces[1:]:
        if not words or piece.startswith(("Ġ", " ")):
            words.append(0)
        words[-1] += bits
    return words


def theirs(scorer, sentences, size):
    started, found = time.perf_counter(), {}
    order = sorted(sentences, key=lambda sentence: len(scorer.tokenizer.encode(sentence)))
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        scores = scorer.token_score(batch, surprisal=True, base_two=True, bos_token=True, bow_correction=True)
        found |= zip(batch, map(by_word, scores), strict=True)
    return time.perf_counter() - started, np.concatenate([found[sentence] for sentence in sentences])


def main(treebank, output):
    texts = (" ".join(sentence.comment("text").split()) for sentence in read(treebank))
    sentences = list(islice((text for text in texts if text.isascii()), SENTENCES))
    our_seconds, table, starts = ours(sentences)
    is_last = ~table["sentence_id"].duplicated(keep="last")
    scorer = IncrementalLMScorer(str(MODEL.folder), "cpu")
    runs = [("its own", scorer.bow_subword_idx, size) for size in BATCH_SIZES] + [("ours", starts, BATCH_SIZES[0])]
    rows = []
    for whose, pieces, size in runs:
        scorer.bow_subword_idx = pieces
        seconds, bits = theirs(scorer, sentences, size)
        differences = (table["surprisal"] - bits).abs()
        row = {"pieces_that_start_a_word": whose, "batch": size, "times_ours": seconds / our_seconds}
        row["median_difference_inside"] = differences[~is_last].median()
        row["median_difference_of_last_words"] = differences[is_last].median()
        row["largest_difference"] = differences.max()
        rows.append(row | {"words": len(table), "threads": torch.get_num_threads()})
    pd.DataFrame(rows).to_csv(output, sep="\t", index=False, float_format="%.4g")


if __name__ == "__main__":
    main(*sys.argv[1:])
