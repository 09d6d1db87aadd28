"""The commands that read results and need no model."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from deltaparse.cli.parsing import MaxWords
from deltaparse.errors import InputError
from deltaparse.progress import log

AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
Root = Annotated[Path, Argument(help="A results folder.")]


def evaluate(
    gold: Annotated[str, Argument(help="The gold trees, as CoNLL-U or CoNLL-X.")],
    predicted: Annotated[str, Argument(help="The predicted trees; - is standard input.")],
    max_words: MaxWords = None,
    as_json: AsJson = False,
) -> None:
    """Compare predicted trees with gold ones: UUAS, precision, UAS, and UUAS by length and relation."""
    from deltaparse.evaluate.files import evaluate_files

    found = evaluate_files(gold, predicted, max_words)
    if found["without_gold"]:
        log.warning("%d sentences have no gold tree and are left out", found["without_gold"])
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for key in ("sentences", "edges", "correct"):
        print(f"{key:<11}{found[key]}")
    print(f"UUAS       {found['uuas']:.4f}  (95% interval {found['ci_low']:.4f} to {found['ci_high']:.4f})")
    print(f"precision  {found['precision'] or 0:.4f}\nUAS        {found['uas']:.4f}")
    for by in ("length", "relation"):
        print(f"\n{by:<12}{'edges':>7}{'UUAS':>8}")
        for key, counts in found[f"by_{by}"].items():
            print(f"{key:<12}{counts['edges']:>7}{counts['uuas']:>8.3f}")


def audit(file: Annotated[Path, Argument(help="A file in a results folder.")], as_json: AsJson = False) -> None:
    """Print a result's chain back to the downloads, and check every hash. Exits with 1 if a file was altered."""
    from deltaparse.store.audit import audit as follow

    found = follow(file)
    print(json.dumps(found.as_json(), indent=1) if as_json else found)
    if found.problems:
        for path, problem in found.problems.items():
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


def crate(root: Root, destination: Annotated[Path, Argument(help="A .zip file or a folder.")]) -> None:
    """Export a run as an RO-Crate."""
    from deltaparse.store.crate import export

    export(root, destination)
