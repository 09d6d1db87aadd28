"""A model's verdict on each minimal pair, beside that of word frequencies."""

import pandas as pd

from deltaparse.errors import WrongKindError
from deltaparse.pairs.results import score_items
from deltaparse.profile.formats import stored_items, write_verdicts
from deltaparse.study.job import Job, recorded


def score_pairs(job: Job) -> None:
    if not (items := stored_items(job.input["suites"])):
        write_verdicts(job.outputs[0], pd.DataFrame(), {"not_run": "no minimal pairs were given for this language"})
        return
    resources, language = job.resources("encoder"), job.settings["language"]
    model, saved = resources.models["encoder"], job.root / "cache/pairs"
    try:
        scores = score_items(items, model, language, resources.device, resources.precision, saved)
        write_verdicts(job.outputs[0], scores.items, scores.about)
    except WrongKindError as error:
        write_verdicts(job.outputs[0], pd.DataFrame(), {"not_run": str(error)})
    job.facts = {"items": len(items), "device": resources.describe_device()}


with recorded(snakemake, __file__) as job:
    if job.must_run():
        score_pairs(job)
