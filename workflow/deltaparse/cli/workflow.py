"""The commands around the Snakemake workflow."""

import json
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import Annotated

from typer import Argument, Context

from deltaparse.errors import ConfigError, InputError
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


def cost(context: Context) -> None:
    """Estimate the model time of a whole run. It takes the run's own arguments: targets, --configfile, --config, ..."""
    from deltaparse.config.workflow import read_values
    from deltaparse.pipeline.cost import HEADING

    options: list[str] = []
    files: list[str] = []
    after_flag = False
    for argument in context.args:
        # Snakemake would keep only the last --configfile, and take a target after one for a file.
        flag, _, value = argument.partition("=")
        if flag in ("--configfile", "--configfiles"):
            files, after_flag = files + [value] * bool(value), True
        elif after_flag and (argument.endswith((".yaml", ".yml", ".json")) or Path(argument).is_file()):
            files.append(argument)
        else:
            options, after_flag = [*options, argument], False
    read_values(*map(Path, files), defaults=False)
    if not any(Path(name).exists() for name in ("Snakefile", "workflow/Snakefile")) and "--snakefile" not in options:
        options += ["--snakefile", str(project_file("workflow/Snakefile"))]
        files = [str(project_file("config/config.yaml"))] * (not Path("config/config.yaml").exists()) + files
    options += ["--dry-run", "--forceall", *["--configfile"] * bool(files), *files]
    done = subprocess.run([sys.executable, "-m", "snakemake", *options], capture_output=True, text=True)
    if done.returncode:
        message = done.stderr.strip() or done.stdout.strip().rpartition("Building DAG of jobs...")[2].strip()
        raise ConfigError(message.rpartition("deltaparse: ")[2])
    print(done.stdout.rpartition(HEADING)[2].strip("\n"))


def step(files: str) -> None:
    """Run a rule's step on its files, with the settings on standard input."""
    from deltaparse.pipeline.adapter import run_rule

    run_rule(**json.loads(files), settings=json.load(sys.stdin))


def replay(folder: Path, root: Path, records: list[Path]) -> None:
    """Run recorded steps again in `root`. The local treebanks that they name are found from `folder`."""
    from deltaparse.pipeline.replay import replay as run
    from deltaparse.store.provenance import read_record

    with chdir(folder):
        for record in records:
            run(read_record(record), root)
