"""What a plan would cost, estimated before anything runs. Good to a factor of two or three."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from deltaparse.config.scorers import scorer_settings
from deltaparse.errors import InputError
from deltaparse.pipeline.job import Job
from deltaparse.pipeline.plan import Plan
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample, within

_ASSUMED_SENTENCES = 1000
# Millions of parameters, by the first pattern that a model's name matches.
_SIZES = {"distil": 80, "gpt2-xl": 1560, "gpt2-large": 774, "mgpt": 1400, "xlm-mlm": 670, "large|medium": 360}


def parameters(name: str) -> float:
    """Guessed from the name, which is all that there is before a download."""
    if stated := re.search(r"(\d+(?:\.\d+)?)([mb])\b", name.lower()):
        return float(stated[1]) * (1e6 if stated[2] == "m" else 1e9)
    return 1e6 * next((size for pattern, size in _SIZES.items() if re.search(pattern, name.lower())), 125)


@cache
def _measured(path: Path, max_words: int | None, size: int | None, seed: int) -> list[int]:
    eligible = [sentence for sentence in read(path) if within(sentence, max_words)]
    return [len(eligible[index].forms) for index in subsample(eligible, size, seed)]


def lengths(plan: Plan, job: Job, root: Path) -> tuple[list[int], bool]:
    """The lengths in tokens of the job's dataset, and whether they are measured rather than assumed."""
    select = plan.jobs[job.inputs["sentences"].removesuffix(".conllu")]
    fetch, selection = plan.jobs[select.inputs["treebank"].removesuffix(".conllu")], select.settings
    path = Path(fetch.locations["path"]).expanduser() if "path" in fetch.locations else root / fetch.outputs[0]
    # A faulty treebank is for its own job to report.
    with suppress(InputError):
        if sizes := _measured(path, selection["max_words"], selection["subsample"], selection["seed"]):
            return sizes, True
    shortest, longest = (2, selection["max_words"] + 1) if selection["max_words"] else (6, 36)
    count = selection["subsample"] or _ASSUMED_SENTENCES
    return [shortest + index % (longest - shortest + 1) for index in range(count)], False


def gigaflops(plan: Plan, job: Job, root: Path) -> float:
    """Of one scoring shard: two operations for each parameter and token."""
    scorer, (sizes, _) = scorer_settings(job.settings["scorer"]), lengths(plan, job, root)
    share = min(scorer.subsample or len(sizes), len(sizes)) / len(sizes) / int(job.settings["shards"])
    tokens = (item for size in sizes for item in scorer.tokens(size).items())
    weights = {role: parameters(job.locations[role]) for role in scorer.roles}
    return share * sum(2 * count * weights[role] for role, count in tokens) / 1e9


def minutes(plan: Plan, job: Job, root: Path) -> int:
    """A time limit for a shard on one GPU, with room for loading and for error."""
    return round(10 + 2 * gigaflops(plan, job, root) / plan.config.rates.gpu / 60)


def megabytes(job: Job) -> int:
    """Host memory: the weights twice while they load, and the samplers' caches."""
    names = (job.locations[role] for role in job.inputs.keys() & {"target", "proposal"})
    return round(4000 + 8e-6 * sum(map(parameters, names)))


def _duration(seconds: float) -> str:
    units = (("days", 86400), ("hours", 3600), ("min", 60))
    return next((f"{seconds / size:,.0f} {unit}" for unit, size in units if seconds >= 2 * size), f"{seconds:.0f} s")


def estimate(plan: Plan, jobs: Iterable[Job], root: Path) -> str:
    """A table of the model time of the scoring jobs among `jobs`. Training is not counted."""
    totals: dict[str, float] = defaultdict(float)
    for job in jobs:
        if job.step == "score" and (work := gigaflops(plan, job, root)):
            totals[" ".join(job.name.split("/")[1:3]) + ("" if lengths(plan, job, root)[1] else " *")] += work
    assumed = any(name.endswith("*") for name in totals)
    totals["total"], rates = sum(totals.values()), plan.config.rates
    rows = [("dataset and scorer", f"CPU at {rates.cpu:,.0f} GFLOP/s", f"GPU at {rates.gpu:,.0f} GFLOP/s")]
    rows += [(name, _duration(work / rates.cpu), _duration(work / rates.gpu)) for name, work in totals.items()]
    width = max(len(row[0]) for row in rows)
    lines = [f"{name:<{width}}  {cpu:>20}  {gpu:>22}" for name, cpu, gpu in rows]
    note = f"* not fetched yet, so {_ASSUMED_SENTENCES} sentences (or the subsample) of typical lengths are assumed"
    return "\n".join([*lines, *[note] * assumed])
