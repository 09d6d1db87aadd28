"""Times the whole of `deltaparse parse`, from file to file, now and at an earlier commit: `make command-speed`.

The figures are processor seconds with one thread, and the best of some runs, in which the versions take turns. For the
rate, one process runs the command on a file of one sentence and on a long file, and the difference counts.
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
SENTENCES = {"student-small": 2000, "student": 300, "one-pass": 600}
RUNS = 2
# Runs the command on each file, and prints the process's time so far after each.
COMMAND = """
import contextlib, sys, time
from deltaparse.cli import main
system, *files = sys.argv[1:]
for file in files:
    sys.argv[1:] = ["parse", file, "--system", system, "-o", file + ".parsed.conllu"]
    with contextlib.suppress(SystemExit):
        main()
    print(time.process_time())
"""


def run(code, system, files):
    """The seconds of the whole process, with its start and its end, and those after each file."""
    environment = os.environ | {"PYTHONPATH": str(code / "workflow"), "OMP_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output([sys.executable, "-c", COMMAND, system, *files], env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    for file in files:
        assert Path(f"{file}.parsed.conllu").stat().st_size
    whole = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return whole, list(map(float, printed.split()))


def measure(system, versions, treebank, folder):
    sentences = list(islice(read(treebank), SENTENCES[system]))
    short, long = folder / "short.conllu", folder / "long.conllu"
    short.write_text(to_conllu(sentences[0]), "utf-8")
    long.write_text("".join(map(to_conllu, sentences)), "utf-8")
    tokens = sum(len(sentence.forms) for sentence in sentences)
    for _ in range(RUNS):
        for version, code in versions.items():
            first_tree, _ = run(code, system, [short])
            _, (started, after_short, after_long) = run(code, system, [short, short, long])
            seconds = (after_long - after_short) - (after_short - started)
            yield {"system": system, "version": version, "first_tree": first_tree, "tokens_a_second": tokens / seconds}


def main(treebank, commit, output):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = subprocess.check_output(["git", "archive", commit], cwd=REPOSITORY)
        subprocess.run(["tar", "--extract", "--directory", folder], input=files, check=True)
        versions = {commit: folder, "now": REPOSITORY}
        rows = [row for system in SENTENCES for row in measure(system, versions, treebank, folder)]
    runs = pd.DataFrame(rows).groupby(["system", "version"], sort=False)
    best = runs.agg({"first_tree": "min", "tokens_a_second": "max"})
    best.to_csv(output, sep="\t", float_format="%.4g")


if __name__ == "__main__":
    main(*sys.argv[1:])
