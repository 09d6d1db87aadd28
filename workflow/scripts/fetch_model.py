"""Download a model once, where there is internet, and record its revision."""

from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.files import project_file
from deltaparse.methods.one_pass import SHIPPED_READOUT
from deltaparse.models.hub import locate
from deltaparse.stored import load_weights, read_document, write_document
from deltaparse.study.formats import MODEL, MODEL_VERSION
from deltaparse.study.job import recorded


def default_revision(location: str) -> str | None:
    """The hub's newest, except that the shipped readout needs its encoder as it was when it was trained."""
    _, about = load_weights(project_file(SHIPPED_READOUT), "one-pass")
    return about["revision"] if location == about["encoder"] else None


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
