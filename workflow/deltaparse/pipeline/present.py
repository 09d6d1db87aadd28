"""The last steps: tables, figures and the explorer."""

from importlib import import_module
from pathlib import Path
from typing import Any

from deltaparse.files import write_text
from deltaparse.pipeline.job import Facts, Job
from deltaparse.report.entry import Entry
from deltaparse.report.results import Results


def _make(job: Job, root: Path) -> Any:
    """`maker` names a function of `deltaparse.report`, which takes the results, the entries and any options."""
    module, _, function = job.settings["maker"].partition(".")
    maker = getattr(import_module(f"deltaparse.report.{module}"), function)
    return maker(Results(root), [Entry(**entry) for entry in job.settings["entries"]], **job.settings["options"])


def table(job: Job, root: Path) -> Facts:
    _make(job, root).save(root / job.name)
    return {}


def figure(job: Job, root: Path) -> Facts:
    from deltaparse.report.plot import style

    with style():
        return table(job, root)


def explorer(job: Job, root: Path) -> Facts:
    write_text(root / job.outputs[0], _make(job, root))
    return {}
