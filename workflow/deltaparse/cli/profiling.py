"""The command `profile`, which runs the workflow for a user who need not know it."""

import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from deltaparse.cli.options import Device, NumberFormat
from deltaparse.cli.pairs import SETS
from deltaparse.errors import InputError
from deltaparse.files import project_file
from deltaparse.guarding import protect_folder
from deltaparse.hashes import sha256
from deltaparse.stored import write_text

_CONFIG = "logs/profile.yaml"
_OUTPUTS = ("profile.pdf", "profile.tsv", "tables/profile.*", "tables/profile-*", "figures/profile-*")
# A profile's user does not run Snakemake.
_REPAIR = re.compile(r"To repair it: snakemake (.*) --force, with the run's other options")
_CHATTER = re.compile(
    r"Select jobs|Execute \d+ jobs|Finished jobid|Assuming unrestricted|Using shell|Rules claiming|Conda environments"
    r"|Fetching \d+ files|\[.*\]$|$"
)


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


def _files_of_the_users(folder: Path) -> Iterator[Path]:
    """Those that a profile would replace, and that none made or that have been edited since."""
    from deltaparse.study.runs.provenance import record_of

    has_a_profile = (folder / _CONFIG).is_file()
    for path in (path for pattern in _OUTPUTS for path in sorted(folder.glob(pattern))):
        name = path.relative_to(folder).as_posix()
        try:
            is_ours = record_of(folder, name)["outputs"].get(name) == sha256(path)
        except InputError:
            # A job that was killed leaves its files without a record.
            is_ours = has_a_profile
        if not is_ours:
            yield path


def profile(
    models: Annotated[list[str], Argument(help="Causal or masked models: hub names, name@revision or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results. A second run resumes in it.")],
    treebank: Annotated[Path | None, Option(help="Gold trees with tags.", show_default="EWT, or a PUD")] = None,
    suites: Annotated[list[str] | None, Option("--pairs", help=f"{SETS} Repeat it.", show_default="blimp")] = None,
    language: Annotated[str | None, Option(help="The ISO 639 code of the data's language.")] = None,
    full: Annotated[bool, Option("--full", help="Take all the data, and not small samples.")] = False,
    cores: Annotated[int, Option(min=1, help="How many jobs run at once, each with its own copy of a model.")] = 2,
    cluster: Annotated[str | None, Option("--profile", help="A Snakemake profile, such as slurm.")] = None,
    device: Device = None,
    precision: NumberFormat = "float32",
) -> None:
    """Say what syntax a model knows, in one document.

    It has trees, layers and minimal pairs, each beside its control.
    """
    import yaml

    _checked(models, treebank, suites or [])
    asked: dict[str, Any] = {"models": list(map(_absolute, models))}
    asked |= {"language": language, "full": full}
    asked["treebank"] = treebank and _absolute(str(treebank))
    asked["pairs"] = suites and list(map(_absolute, suites))
    running: dict[str, Any] = {"require_gpu": False, "threads": 1}
    running |= {"precision": precision, "device": device or "auto"}
    folder = output.absolute()
    settings = {"profile": asked, **running, "pathvars": {"results": str(folder)}}
    protect_folder(output, _files_of_the_users(output))
    write_text(config := folder / _CONFIG, yaml.safe_dump(settings, sort_keys=False))

    command: list[object] = ["profile", "--snakefile", project_file("workflow/Snakefile")]
    command += ["--directory", config.parent]
    command += ["--configfile", project_file("config/config.yaml"), config]
    command += ["--quiet", "rules", "host", "reason"]
    # Snakemake's own lock outlives a run that is killed. The workflow takes one instead that ends with its process.
    command.append("--nolock")
    if cluster:
        shipped = project_file("profiles") / cluster
        is_the_users = Path(cluster).exists() or not shipped.is_dir()
        command += ["--profile", _absolute(cluster) if is_the_users else shipped]
    else:
        command += ["--cores", cores, "--rerun-incomplete"]
    if status := _run_snakemake(list(map(str, command)), config.parent):
        raise Exit(status)


def _reworded(line: str, folder: Path) -> str:
    """`folder` is that in which Snakemake runs."""

    def by_deleting(found: re.Match[str]) -> str:
        paths = (os.path.relpath(folder / path) for path in shlex.split(found[1]))
        return f"To repair it: delete {shlex.join(paths)}, and run this command again"

    return _REPAIR.sub(by_deleting, line)


def _run_snakemake(arguments: list[str], folder: Path) -> int:
    """Of the five lines that it prints for each job, only that with its progress is shown."""
    command = [sys.executable, "-m", "snakemake", *arguments]
    environment = os.environ | {"DELTAPARSE_LOCK": str(folder / "profile.lock")}
    streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, env=environment, **streams) as process:
        try:
            for line in process.stdout or ():
                if not _CHATTER.match(line):
                    print(_reworded(line, folder), end="", file=sys.stderr)
        except (KeyboardInterrupt, SystemExit):
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    return process.returncode
