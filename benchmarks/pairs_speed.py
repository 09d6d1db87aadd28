"""Times `score_pairs` beside minicons, on one sample of BLiMP with gpt2 in float32: `make pairs-speed`.

Neither side is timed for loading its model or reading the files. minicons gets its sentences sorted by length, so that
it pads little, and it runs at several batch sizes.
"""

import sys
import time

import pandas as pd
import torch
from minicons.scorer import IncrementalLMScorer

from deltaparse.models.causal import CausalEngine
from deltaparse.models.hub import locate
from deltaparse.pairs import regions as by_region
from deltaparse.pairs.suites import read_items

MODEL, BATCH_SIZES = locate("openai-community/gpt2"), (16, 64, 256)
# Three whole suites would take long, and a thin sample of each of the 67 would hide the prefixes that a suite shares.
SUITES, ITEMS = slice(0, None, 23), 200


def sample():
    items = read_items(["blimp"], ITEMS)
    suites = sorted({item.suite for item in items})[SUITES]
    return [item for item in items if item.suite in suites]


def time_ours(items):
    engine = CausalEngine.open(MODEL)
    _ = engine.model
    started = time.perf_counter()
    found = by_region.of_model(items, engine, MODEL.revision, None)
    bits = torch.tensor([regions[1] for conditions in found for regions in conditions.values()])
    return time.perf_counter() - started, -bits * torch.tensor(2.0).log()


def time_minicons(scorer, sentences, size):
    started, found = time.perf_counter(), {}
    order = sorted(sentences, key=lambda sentence: len(scorer.tokenizer.encode(sentence)))
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        totals = scorer.sequence_score(batch, reduction=lambda values: values.sum(0).item(), bos_token=True)
        found |= zip(batch, totals, strict=True)
    return time.perf_counter() - started, torch.tensor([found[sentence] for sentence in sentences])


if __name__ == "__main__":
    items, scorer = sample(), IncrementalLMScorer(str(MODEL.folder), "cpu")
    sentences = [regions[1] for item in items for regions in item.conditions.values()]
    our_seconds, ours = time_ours(items)
    rows = [("deltaparse", None, our_seconds, 0)]
    for size in BATCH_SIZES:
        seconds, theirs = time_minicons(scorer, sentences, size)
        rows.append(("minicons", size, seconds, (ours - theirs).abs().max().item()))
    table = pd.DataFrame(rows, columns=["library", "batch", "seconds", "largest_difference"])
    table = table.assign(times_ours=table["seconds"] / our_seconds, pairs=len(items), threads=torch.get_num_threads())
    table.to_csv(sys.argv[1], sep="\t", index=False, float_format="%.4g")
