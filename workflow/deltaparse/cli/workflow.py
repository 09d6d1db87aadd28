"""The commands around the workflow: laying out a project, its cost, and reading and sharing its results."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated

import typer
from typer import Argument, Context, Exit, Option

from deltaparse.cli import project
from deltaparse.cli.evaluating import AsJson
from deltaparse.errors import ConfigError, InputError
from deltaparse.files import project_file
from deltaparse.progress import log


def init(folder: Annotated[Path, Argument(help="The folder to lay it out in.")]) -> None:
    """Lay out a project in which to run the workflow.

    It gets config files, a SLURM profile and a Snakefile. Nothing is overwritten.
    """
    project.init(folder)
    log.info("laid out in %s; there, try: snakemake --cores 2 --configfile config/demo.yaml", folder)


def _config_files_apart(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The config files among Snakemake's arguments, and the others.

    Snakemake itself would keep only the last --configfile, and take a target after one for a file.
    """
    files: list[str] = []
    others: list[str] = []
    is_after_the_flag = False
    for argument in arguments:
        flag, _, value = argument.partition("=")
        if flag in ("--configfile", "--configfiles"):
            is_after_the_flag = True
            files += [value] if value else []
        elif is_after_the_flag and (argument.endswith((".yaml", ".yml", ".json")) or Path(argument).is_file()):
            files.append(argument)
        else:
            is_after_the_flag = False
            others.append(argument)
    return files, others


def cost(context: Context) -> None:
    """Estimate the model time of a run.

    It takes the run's own arguments: targets, --configfile, --config and so on.
    """
    from deltaparse.config.reading import read_yaml

    files, options = _config_files_apart(context.args)
    if options.count("--config") > 1:
        raise ConfigError("--config is given twice, and Snakemake keeps only the last; put all the values after one")
    for file in files:
        read_yaml(Path(file))  # Snakemake's own message for a faulty file does not give the line.
    is_in_a_project = any(Path(name).exists() for name in ("Snakefile", "workflow/Snakefile"))
    if not is_in_a_project and "--snakefile" not in options:
        options += ["--snakefile", str(project_file("workflow/Snakefile"))]
        if not Path("config/config.yaml").exists():
            files.insert(0, str(project_file("config/config.yaml")))
    if files:
        options += ["--configfile", *files]
    command = [sys.executable, "-m", "snakemake", *options, "--dry-run", "--forceall"]
    with NamedTemporaryFile("r") as estimate:
        environment = os.environ | {"DELTAPARSE_ESTIMATE": estimate.name}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            # A dry run logs to standard output, and the workflow's own errors go to standard error.
            print(done.stderr or done.stdout, end="", file=sys.stderr)
            raise Exit(1)
        print(estimate.read(), end="")


Root = Annotated[Path, Argument(help="A results folder.")]


def audit(
    file: Annotated[Path, Argument(help="A file in a results folder.")],
    as_json: AsJson = False,
    full: Annotated[bool, Option("--full", help="Print every job, setting and hash.")] = False,
) -> None:
    """Say where a table or a figure came from.

    This checks every hash back to the downloads, and exits with 1 if a file was altered.
    """
    from deltaparse.study.runs.audit import audit as follow
    from deltaparse.study.runs.audit_summary import summarise

    found = follow(file)
    print(json.dumps(found.as_json(), indent=1) if as_json else found if full else summarise(found))
    if found.problems:
        for path, problem in found.advice().items():
            log.error("%s: %s", path, problem)
        raise typer.Exit(1)


def archive(root: Root, destination: Annotated[Path, Argument(help="The folder to copy into.")]) -> None:
    """Copy a run's results for sharing, without any treebank.

    The copy has the tables, figures, records and score matrices.
    """
    from deltaparse.study.runs.archive import archive as copy

    copy(root, destination)


def rebuild(
    root: Root,
    destination: Annotated[Path, Argument(help="The folder to rebuild in.")],
    names: Annotated[list[str] | None, Argument(help="Only these, such as table2 or figure3.")] = None,
    cores: Annotated[int | None, Option(min=1, help="How many jobs run at once.", show_default="up to 4")] = None,
) -> None:
    """Make tables and figures again from stored scores.

    This needs no model, and fails if a number differs.
    """
    from deltaparse.study.runs.rebuilding import rebuild as replay

    if changed := replay(root, destination, names or (), cores):
        raise InputError(f"these came out differently in {destination}: {', '.join(changed)}")
    log.info("%s in %s has the numbers of %s", " and ".join(names or ["every table and figure"]), destination, root)


def reuse(
    stored: Annotated[Path, Argument(help="An archive, or a results folder.")],
    root: Annotated[Path, Argument(help="The results folder of the run to come.")],
) -> None:
    """Hand stored scores to a new run.

    That run then scores only what they lack.
    """
    from deltaparse.study.runs.archive import reuse as enter

    log.info("%d score matrices of %s are new to %s", enter(stored, root), stored, root)


def crate(
    root: Root,
    destination: Annotated[Path, Argument(help="A .zip file or a folder.")],
    licence: Annotated[
        str | None, Option("--licence", "--license", help="An SPDX name, such as CC-BY-4.0, or an address.")
    ] = None,
) -> None:
    """Export a run as an RO-Crate."""
    from deltaparse.study.runs.crate import export

    export(root, destination, licence)
