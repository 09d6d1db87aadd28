"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

from deltaparse.cli import evaluating, exploring, measure, parsing, probing, results, workflow
from deltaparse.errors import DeltaparseError
from deltaparse.progress import log, log_to_stderr
from deltaparse.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    *(parsing.parse, evaluating.evaluate, evaluating.compare, probing.probe, exploring.explore),
    *(results.audit, results.archive, results.rebuild, results.reuse, results.crate),
    *(workflow.init, measure.bench, measure.fidelity, measure.gpu_check),
):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(workflow.cost)
app.command(hidden=True)(workflow.step)
app.command(hidden=True)(workflow.replay)


def _version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def deltaparse(
    _: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Dependency trees from pretrained language models, without training on trees."""


def main() -> None:
    """A failure is one message and a non-zero exit. DELTAPARSE_DEBUG=1 shows the traceback instead."""
    log_to_stderr()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="deltaparse")
    except Exception as error:
        if os.environ.get("DELTAPARSE_DEBUG"):
            raise
        if isinstance(error, DeltaparseError):
            log.error("error: %s", error)
        elif isinstance(error, OSError):
            log.error("error: %s%s", f"{error.filename}: " if error.filename else "", error.strerror or error)
        else:
            log.error("error: unexpected %s: %s (DELTAPARSE_DEBUG=1 shows where)", type(error).__name__, error)
        sys.exit(1)
