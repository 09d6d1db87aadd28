"""gpt2-large on BLiMP, by paradigm, beside the figures that Warstadt et al. (2020) published: `make blimp`.

python benchmarks/blimp.py OUTPUT [ITEMS OF EACH PARADIGM]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from deltaparse import score_pairs
from deltaparse.pairs.sources import MIRROR, pins_of
from deltaparse.treebank.fetch import fetch

PUBLISHED = pins_of("blimp")[0]["url"].replace("BLiMP.zip", "raw_results/summary/models_summary.jsonl")
CHECKSUM = "d54b1b361559eec9182f89930d5012af89d1a35d8e2ff435637b3166e2e3037a"


def main(output, sample=None):
    with TemporaryDirectory() as folder:
        fetch(PUBLISHED, "blimp-published.jsonl", path := Path(folder, "published"), CHECKSUM, MIRROR)
        published = pd.read_json(path, lines=True).drop_duplicates("UID", keep=False).set_index("UID")["gpt2"]
    summary = score_pairs("blimp", "openai-community/gpt2-large", sample=sample and int(sample)).summary()
    table = pd.DataFrame.from_dict(summary["suites"] | {"all": summary}, orient="index")
    table = table[["items", "accuracy", "ci_low", "ci_high", "control"]].assign(published=published)
    table.loc["all", "published"] = table["published"].mean()
    table.to_csv(output, sep="\t", index_label="paradigm", float_format="%.4f")


if __name__ == "__main__":
    main(*sys.argv[1:])
