"""The commands that read results and need no model."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from deltaparse.cli.evaluating import AsJson
from deltaparse.errors import InputError
from deltaparse.progress import log

Root = Annotated[Path, Argument(help="A results folder.")]


def audit(
    file: Annotated[Path, Argument(help="A file in a results folder.")],
    as_json: AsJson = False,
    full: Annotated[bool, Option("--full", help="Print every job, setting and hash.")] = False,
) -> None:
    """Say where a result came from, and check every hash back to the downloads. Exits with 1 if a file was altered."""
    from deltaparse.store.audit import audit as follow
    from deltaparse.store.summary import summarise

    found = follow(file)
    print(json.dumps(found.as_json(), indent=1) if as_json else found if full else summarise(found))
    if found.problems:
        for path, problem in found.advice().items():
            log.error("%s: %s", path, problem)
        raise typer.Exit(1)


def archive(root: Root, destination: Annotated[Path, Argument(help="The folder to copy into.")]) -> None:
    """Copy a run's tables, figures, records and score matrices, without any treebank."""
    from deltaparse.pipeline.archive import archive as copy

    copy(root, destination)


def rebuild(root: Root, destination: Annotated[Path, Argument(help="The folder to rebuild in.")]) -> None:
    """Make every table and figure again from stored scores, with no model, and check that the numbers match."""
    from deltaparse.pipeline.archive import rebuild as replay

    if changed := replay(root, destination):
        raise InputError(f"these came out differently in {destination}: {', '.join(changed)}")
    log.info("every table and figure in %s has the numbers of %s", destination, root)


def reuse(
    stored: Annotated[Path, Argument(help="An archive, or a results folder.")],
    root: Annotated[Path, Argument(help="The results folder of the run to come.")],
) -> None:
    """Hand stored scores to a new run, which then scores only what they lack."""
    from deltaparse.store.reuse import reuse as enter

    log.info("%d score matrices of %s are new to %s", enter(stored, root), stored, root)


def crate(
    root: Root,
    destination: Annotated[Path, Argument(help="A .zip file or a folder.")],
    licence: Annotated[
        str | None, Option("--licence", "--license", help="An SPDX name, such as CC-BY-4.0, or an address.")
    ] = None,
) -> None:
    """Export a run as an RO-Crate."""
    from deltaparse.store.crate import export

    export(root, destination, licence)
