"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import signal
import sys
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from deltaparse.cli import adapting, evaluating, measure, parsing, profiling, workflow
from deltaparse.errors import ConfigError
from deltaparse.progress import failing_in_one_line, log_to_stderr
from deltaparse.version import __version__


class _Command(TyperCommand):
    """Of an option that is given twice, Typer would drop the first value in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise ConfigError(f"{option.opts[0]} is given {times} times, and takes one value")
        return super().parse_args(ctx, args)


app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(parsing.parse, adapting.adapt, evaluating.evaluate, evaluating.compare, parsing.probe, parsing.explore),
    *(profiling.profile, profiling.pairs),
    *(workflow.audit, workflow.archive, workflow.rebuild, workflow.reuse, workflow.crate),
    *(workflow.init, workflow.upgrade, measure.bench, measure.fidelity, measure.gpu_check),
):
    app.command(cls=_Command)(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(workflow.cost)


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
    log_to_stderr()
    # Ending by an exception lets scratch files be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    with failing_in_one_line():
        app(prog_name="deltaparse")
