"""The commands that ask what syntax a model knows: `pairs` and `profile`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from deltaparse.cli.evaluating import AsJson
from deltaparse.cli.output import protect, writing
from deltaparse.cli.parsing import Device, Seed
from deltaparse.config.base import Precision

_PAIRS = "Files or folders of minimal pairs, or blimp or syntaxgym."
_MODEL = "A causal or masked model: a hub name, name@revision or a folder."
_KEY = (
    "The control knows only how frequent words are, and * marks where it wins at least {:.0%} of the items. "
    "A tie counts as half."
)
_WON_BY_FREQUENCY = 0.75


def _line(name: str, found: dict[str, Any]) -> list[str]:
    control = "" if found["control"] is None else f"{found['control']:.3f}"
    if (found["control"] or 0) >= _WON_BY_FREQUENCY:
        control += " *"
    accuracy = f"{found['accuracy']:.3f} [{found['ci_low']:.3f}, {found['ci_high']:.3f}]"
    return [name, str(found["items"]), accuracy, str(found["ties"]), control]


def _print(summary: dict[str, Any]) -> None:
    from tabulate import tabulate

    by_suite = []
    for name, suite in summary["suites"].items():
        by_suite.append(_line(name, suite))
        for number, prediction in enumerate(suite.get("predictions", [])[1:], 2):
            by_suite.append([f"{name}, prediction {number}", str(suite["items"]), f"{prediction['accuracy']:.3f}"])
    by_phenomenon = [_line(*named) for named in summary["phenomena"].items()]
    for heading, rows in (("suite", by_suite), ("phenomenon", [*by_phenomenon, _line("all", summary)])):
        header = [heading, "items", "accuracy [95% interval]", "ties", "control"]
        print(tabulate(rows, header, disable_numparse=True), end="\n\n")
    print(f"{summary['model']}, in {summary['precision']}.", *summary["notes"], _KEY.format(_WON_BY_FREQUENCY))


def pairs(
    files: Annotated[list[str], Argument(help=_PAIRS)],
    target: Annotated[str, Option(help=_MODEL)] = "openai-community/gpt2",
    output: Annotated[Path | None, Option("--output", "-o", help="Write a row for each item, as TSV or CSV.")] = None,
    sample: Annotated[int | None, Option(min=1, help="Take a seeded sample of this many items of each suite.")] = None,
    language: Annotated[str, Option(help="The ISO 639 code of the frequency control's language.")] = "en",
    as_json: AsJson = False,
    seed: Seed = 0,
    device: Device = None,
    precision: Annotated[Precision, Option(help="Of the model's body.")] = "float32",
) -> None:
    """Test whether a model prefers grammatical sentences: on BLiMP, SyntaxGym, MultiBLiMP or a table of your own."""
    from deltaparse.pairs.results import score_pairs
    from deltaparse.pairs.suites import local_files
    from deltaparse.report.render import as_tsv

    protect(output, None, *(file for name in files for file in local_files(name)))
    options: dict[str, Any] = {"sample": sample, "seed": seed, "language": language, "precision": precision}
    # The output is opened first, so that a path that cannot be written costs no scoring.
    with writing(output) as stream:
        scores = score_pairs(files, target, device=device or "auto", **options)
        if output:
            stream.write(as_tsv(scores.items, "," if ".csv" in output.suffixes else "\t"))
    if as_json:
        print(json.dumps(scores.summary(), indent=1))
    elif str(output) != "-":
        _print(scores.summary())
