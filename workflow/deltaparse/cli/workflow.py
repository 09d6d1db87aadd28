"""The commands around the Snakemake workflow."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deltaparse.errors import InputError
from deltaparse.files import project_file
from deltaparse.progress import log

_PROJECT = (
    *("Snakefile", "config", "envs", "profiles", "resources"),
    *("workflow/Snakefile", "workflow/report", "workflow/rules", "workflow/schemas"),
)


def init(folder: Annotated[Path, Argument(help="The folder to lay it out in.")]) -> None:
    """Lay out the workflow, with its configs and SLURM profile. Never overwrites a file."""
    if taken := [name for name in (*_PROJECT, "slurm") if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already; nothing was written")
    (folder / "workflow").mkdir(parents=True, exist_ok=True)
    for name in _PROJECT:
        source = project_file(name)
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, folder / name)
    (folder / "slurm").symlink_to("profiles/slurm")
    log.info("laid out in %s; there, try: snakemake --cores 2 --configfile config/demo.yaml", folder)


def cost(
    target: Annotated[str, Argument(help="all, cpmi, or one table or figure.")] = "all",
    configfile: Annotated[list[Path] | None, Option(help="Merged over config/config.yaml; may be repeated.")] = None,
) -> None:
    """Estimate the model time of a configuration before it runs."""
    from deltaparse.config.workflow import load
    from deltaparse.pipeline.rules import Rules

    local = [path for path in [Path("config/config.yaml")] if path.exists()]
    print(Rules(load(*local, *configfile or (), defaults=not local)).cost(target))


def job(record: Path) -> None:
    """Run the workflow job on standard input, whose record belongs at this path."""
    from deltaparse.pipeline.job import Job
    from deltaparse.store.provenance import record_path

    planned = Job(**json.load(sys.stdin))
    planned.run(record.parents[record_path(planned.name).count("/")])
