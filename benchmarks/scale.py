"""Processor time and peak memory of each step of the workflow, by the number of sentences.

Run `make scale`. The models are tiny, so this measures everything around a model.
"""

import os
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import tiny
from deltaparse import read
from helpers import conllu, run, snakemake_command, tiny_values, with_jobs_from

# Stands for the Python of a job, and notes the job's step, seconds and megabytes.
MEASURING_PYTHON = """#!{python} -S
import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen([sys.executable, *sys.argv[1:]]).pid, 0)
with open(os.environ["SCALE_LOG"], "a") as log:
    print(sys.argv[-1].split(".")[-2], used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=log)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def treebank(size, seed):
    """The demo's trees with other words of the same tags, so that hardly any sentence comes twice."""
    rng, demo, words = random.Random(seed), list(read(tiny.DEMO)), defaultdict(list)
    for sentence in demo:
        for form, tag in zip(sentence.forms, sentence.text.tags, strict=True):
            words[tag].append(form)
    sentences = (
        " ".join(
            f"{rng.choice(words[tag])}/{tag}/{head + 1}" for tag, head in zip(each.text.tags, each.heads, strict=True)
        )
        for each in rng.choices(demo, k=size)
    )
    return conllu(*sentences)


def measure(folder, size):
    """For each step, the seconds of all its jobs and the megabytes of its largest."""
    source, train, log, python, root = (folder / f"{name}-{size}" for name in ("test", "train", "log", "py", "results"))
    source.write_text(treebank(size, seed=0))
    train.write_text(treebank(size, seed=1))
    python.write_text(MEASURING_PYTHON.format(python=sys.executable))
    python.chmod(0o755)
    values = tiny_values(
        lambda name: folder / name,
        datasets={"demo": {"source": str(source), "train": str(train)}},
        scorers={"forward-cmi": {"candidates": 3}},
        only={"datasets": ["demo"], "systems": ["forward-cmi", "one-pass", "rules", "dmv"]},
        languages={"systems": ["rules", "one-pass"]},
    )
    for name in ("gpt2", "bert"):
        if not (folder / name).exists():
            tiny.build(name, folder / name, seed=0)
    command = snakemake_command(values, root, ["all", "figure3", "tables/languages.tsv"])
    run(*with_jobs_from(python, command), "--cores", "1", cwd=root / "work", env={"SCALE_LOG": str(log)})
    steps = defaultdict(lambda: (0, 0))
    for step, seconds, megabytes in map(str.split, log.read_text().splitlines()):
        steps[step] = steps[step][0] + float(seconds), max(steps[step][1], float(megabytes))
    return steps


def main(*sizes):
    with tempfile.TemporaryDirectory() as folder:
        measured = [measure(Path(folder), int(size)) for size in sizes]
    print("step", *(f"{unit} at {size}" for unit in ("seconds", "MB") for size in sizes), sep=" | ")
    for step in measured[0]:
        seconds, megabytes = zip(*(each[step] for each in measured), strict=True)
        print(step, *(f"{each:.1f}" for each in seconds), *(f"{each:.0f}" for each in megabytes), sep=" | ")


if __name__ == "__main__":
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    main(*sys.argv[1:])
