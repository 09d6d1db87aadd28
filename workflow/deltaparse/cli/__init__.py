"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import signal
import sys
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any

import typer

from deltaparse.cli import adapting, evaluating, exploring, measure, pairs, parsing, probing, profiling, workflow
from deltaparse.cli.help import CommandsUnderHeadings, OptionsUnderHeadings
from deltaparse.errors import ConfigError
from deltaparse.progress import failing_in_one_line, log_to_stderr
from deltaparse.version import __version__

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _Command(OptionsUnderHeadings):
    """Of an option that is given twice, Typer would drop the first value in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise ConfigError(f"{option.opts[0]} is given {times} times, and takes one value")
        return super().parse_args(ctx, args)


_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Start here": [parsing.parse, adapting.adapt, profiling.profile, workflow.init, workflow.audit],
    "More for starting a treebank": [evaluating.evaluate, evaluating.compare, exploring.explore],
    "More for asking what a model knows": [pairs.surprisal, pairs.pairs, probing.probe],
    "More for reproducing the paper": [
        workflow.cost,
        workflow.reuse,
        workflow.archive,
        workflow.rebuild,
        workflow.crate,
    ],
    "Benchmarks": [measure.bench, measure.fidelity, measure.gpu_check],
}

app = typer.Typer(
    cls=CommandsUnderHeadings,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for heading, commands in _COMMANDS.items():
    for command in commands:
        # `cost` hands its arguments on to Snakemake.
        takes_any = command is workflow.cost
        context = {"allow_extra_args": takes_any, "ignore_unknown_options": takes_any}
        app.command(cls=_Command, rich_help_panel=heading, context_settings=context)(command)


def _version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def deltaparse(
    _: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Dependency trees from pretrained language models, without training on trees.

    \b
    Start a treebank:        deltaparse parse text.txt -o draft.conllu
    Ask what a model knows:  deltaparse profile MODEL -o FOLDER
    Reproduce the paper:     deltaparse init FOLDER, and run snakemake there
    """


def main() -> None:
    log_to_stderr()
    # Ending by an exception lets scratch files be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    # Importing torch and transformers makes a million objects, which Python would search for garbage again and
    # again, and once more at the end. That takes a fifth of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    with failing_in_one_line():
        app(prog_name="deltaparse")
