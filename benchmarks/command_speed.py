"""Times the whole of `deltaparse parse`, from file to file, now and at an earlier commit: `make command-speed`.

The figures are processor seconds with one thread, and the least of some runs. The rate is that of a long file, less the
time of a file with one sentence.
"""

import os
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import pandas as pd

from deltaparse import read
from deltaparse.treebank.write import to_conllu

REPOSITORY = Path(__file__).resolve().parents[1]
# A quick parser needs a longer file, or its rate would be lost in the noise of starting.
SENTENCES = {"student-small": 2000, "student": 800, "one-pass": 800}
RUNS = 2


def seconds(code, system, file):
    command = [sys.executable, "-c", "from deltaparse.cli import main; main()", "parse", file, "--system", system]
    environment = os.environ | {"PYTHONPATH": str(code / "workflow"), "OMP_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(system, versions, treebank, folder):
    sentences = list(islice(read(treebank), SENTENCES[system]))
    short, long = folder / "short.conllu", folder / "long.conllu"
    short.write_text(to_conllu(sentences[0]), "utf-8")
    long.write_text("".join(map(to_conllu, sentences)), "utf-8")
    tokens = sum(len(sentence.forms) for sentence in sentences)
    for version, code in versions.items():
        first, whole = (min(seconds(code, system, file) for _ in range(RUNS)) for file in (short, long))
        yield {"system": system, "version": version, "first_tree": first, "tokens_a_second": tokens / (whole - first)}


def main(treebank, commit, output):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = subprocess.check_output(["git", "archive", commit], cwd=REPOSITORY)
        subprocess.run(["tar", "--extract", "--directory", folder], input=files, check=True)
        versions = {commit: folder, "now": REPOSITORY}
        rows = [row for system in SENTENCES for row in measure(system, versions, treebank, folder)]
    pd.DataFrame(rows).to_csv(output, sep="\t", index=False, float_format="%.4g")


if __name__ == "__main__":
    main(*sys.argv[1:])
