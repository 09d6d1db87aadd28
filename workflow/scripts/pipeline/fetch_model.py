"""Download a model once, where there is internet, and record its revision."""

from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.methods.shipped import SHIPPED, shipped_weights
from deltaparse.models.hub import locate
from deltaparse.stored import load_weights, read_document, write_document
from deltaparse.study.formats import MODEL, MODEL_VERSION
from deltaparse.study.job import recorded


def default_revision(location: str) -> str | None:
    """The hub's newest, except that shipped weights need their encoder as it was when they were trained."""
    headers = (load_weights(shipped_weights(name), kind)[1] for name, kind in SHIPPED.items())
    return next((about["revision"] for about in headers if about["encoder"] == location), None)


def holds(path: Path, facts: dict[str, Any]) -> bool:
    try:
        return read_document(path, MODEL, MODEL_VERSION).items() >= facts.items()
    except (FileNotFoundError, InputError):
        return False


with recorded(snakemake, __file__) as job:
    if job.input["local"] or job.must_run():
        location, allow_pickle = job.settings["locations"]["model"], job.settings["allow_pickle"]
        found = locate(location, job.settings["revision"] or default_revision(location), allow_pickle=allow_pickle)
        job.facts = {"name": job.settings["name"], "revision": found.revision, "allow_pickle": allow_pickle}
        # What was trained on this model rests on the file's bytes, which release 0.1.0 wrote without a seal.
        if not holds(job.outputs[0], job.facts):
            write_document(job.outputs[0], MODEL, MODEL_VERSION, job.facts)
