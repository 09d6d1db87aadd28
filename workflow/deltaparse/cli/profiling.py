"""The commands that ask what syntax a model knows: `pairs` and `profile`."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from deltaparse.cli.evaluating import AsJson
from deltaparse.cli.output import protect, writing
from deltaparse.cli.parsing import Device, Seed
from deltaparse.config.base import Precision
from deltaparse.errors import InputError
from deltaparse.files import project_file
from deltaparse.stored import write_text

_PAIRS = "Files or folders of minimal pairs, or blimp or syntaxgym."
_MODEL = "A causal or masked model: a hub name, name@revision or a folder."
_KEY = (
    "The control knows only how frequent words are, and * marks where it wins at least {:.0%} of the items. "
    "A tie counts as half."
)
_WON_BY_FREQUENCY = 0.75
_CHATTER = re.compile(
    r"Select jobs|Execute \d+ jobs|Finished jobid|Assuming unrestricted|Using shell|Rules claiming|Conda environments"
    r"|Fetching \d+ files|\[.*\]$|$"
)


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
    from deltaparse.pairs.sources import local_files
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


def _absolute(reference: str) -> str:
    """The workflow runs in another folder."""
    path = Path(reference).expanduser()
    return str(path.absolute()) if path.exists() or reference.startswith((".", "~")) else reference


def _checked(models: list[str], treebank: Path | None, suites: list[str]) -> None:
    """The workflow would find these faults too, but only while other jobs were loading models."""
    from deltaparse.models.hub import is_folder, locate
    from deltaparse.pairs.suites import read_items

    read_items(suites)
    if treebank and not treebank.is_file():
        raise InputError(f"{treebank}: no such file")
    for folder in filter(is_folder, models):
        locate(folder)


def profile(
    models: Annotated[list[str], Argument(help="Causal or masked models: hub names, name@revision or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results. A second run resumes in it.")],
    treebank: Annotated[Path | None, Option(help="Gold trees with tags.", show_default="English EWT")] = None,
    suites: Annotated[list[str] | None, Option("--pairs", help=f"{_PAIRS} Repeat it.", show_default="blimp")] = None,
    language: Annotated[str | None, Option(help="The ISO 639 code of the data's language.")] = None,
    full: Annotated[bool, Option("--full", help="Take all the data, and not small samples.")] = False,
    cores: Annotated[int, Option(min=1, help="How many jobs run at once, each with its own copy of a model.")] = 2,
    cluster: Annotated[str | None, Option("--profile", help="A Snakemake profile, such as slurm.")] = None,
    device: Device = None,
    precision: Annotated[Precision, Option(help="Of the models' bodies.")] = "float32",
) -> None:
    """Say what syntax a model knows, in one document: trees, layers and minimal pairs, each beside its control."""
    import yaml

    _checked(models, treebank, suites or [])
    asked: dict[str, Any] = {"models": list(map(_absolute, models)), "language": language, "full": full}
    asked |= {"treebank": treebank and _absolute(str(treebank)), "pairs": suites and list(map(_absolute, suites))}
    running = {"require_gpu": False, "threads": 1, "precision": precision, "device": device or "auto"}
    folder = output.absolute()
    settings = {"profile": asked, **running, "pathvars": {"results": str(folder)}}
    write_text(config := folder / "logs/profile.yaml", yaml.safe_dump(settings, sort_keys=False))

    command: list[object] = ["profile", "--snakefile", project_file("workflow/Snakefile"), "--directory", config.parent]
    command += ["--configfile", project_file("config/config.yaml"), config, "--quiet", "rules", "host", "reason"]
    if cluster:
        shipped = project_file("profiles") / cluster
        command += ["--profile", _absolute(cluster) if Path(cluster).exists() or not shipped.is_dir() else shipped]
    else:
        command += ["--cores", cores, "--rerun-incomplete"]
    if status := _run_snakemake(list(map(str, command))):
        raise Exit(status)


def _run_snakemake(arguments: list[str]) -> int:
    """Of the five lines that it prints for each job, only that with its progress is shown."""
    command = [sys.executable, "-m", "snakemake", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            for line in process.stdout or ():
                if not _CHATTER.match(line):
                    print(line, end="", file=sys.stderr)
        except (KeyboardInterrupt, SystemExit):
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    return process.returncode
