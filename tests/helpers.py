"""Ways to write small treebanks, and to run the product."""

import json
import os
import re
import shlex
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from deltaparse.config.merging import merge, read_values
from deltaparse.files import project_file
from deltaparse.stored import write_text
from deltaparse.study.runs.provenance import record_bytes

REPOSITORY = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
PLUGINS = REPOSITORY / "tests/plugins.py"
RELEASED = REPOSITORY / "tests/released"
RELEASES = ("0.1.0", "0.2.0", "0.3.0")
# What the `finished` run changes in `tiny_values`.
FINISHED = {"seeds": [0, 1], "shards": 2}
# The variables that send jobs to tests/warm.py, once the `warm` fixture has started it.
WARM = {}


def conllu(*sentences):
    """Each sentence is "form/UPOS/head ..."."""
    blocks = []
    for sentence in sentences:
        words = [token.rsplit("/", 2) for token in sentence.split(" ")]
        rows = [
            f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{'root' if head == '0' else 'dep'}\t_\t_\n"
            for n, (form, tag, head) in enumerate(words, 1)
        ]
        blocks.append("".join(rows) + "\n")
    return "".join(blocks)


@contextmanager
def warm_server(interpreter=sys.executable, **options):
    """Start tests/warm.py, and give its process id."""
    script = Path(__file__).with_name("warm.py")
    with tempfile.TemporaryDirectory() as folder:
        python, address = Path(folder, "python"), f"{folder}/socket"
        python.write_text(f'#!/bin/sh\nexec {shlex.join([str(interpreter), "-S", str(script)])} "$@"\n')
        python.chmod(0o755)
        command = [interpreter, "-P", script, "--serve", address]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options) as server:
            try:
                assert server.stdout.readline() == b"ready\n"
                WARM.update(WARM_PYTHON=str(python), WARM_SOCKET=address, WARM_SERVER=str(server.pid))
                yield server.pid
            finally:
                server.kill()


def _environment(more):
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **dict(more)}


def run(*command, check=True, env=WARM, **options):
    """Snakemake and deltaparse start from the warm server, unless `env` is given without the `warm` fixture."""
    environment = _environment(env)
    if command[0] in ("snakemake", "deltaparse") and "WARM_SOCKET" in environment:
        command = environment["WARM_PYTHON"], BIN / command[0], *command[1:]
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment, timeout=1200, **options
    )
    assert not check or done.returncode == 0, done.stderr[-6000:] + done.stdout[-2000:]
    return done


def tiny_values(model, **overrides):
    """The demo configuration with tiny models."""
    masked = dict.fromkeys(
        ("proposal", "perturbed", "gibbs", "embedding", "multilingual", "encoder"), str(model("bert"))
    )
    train = str(project_file("resources/demo-train.conllu"))
    small = {
        "models": {"target": str(model("gpt2")), **masked},
        "datasets": {
            "demo": {"source": str(project_file("resources/demo-test.conllu")), "train": train},
            "example": {"source": str(project_file("resources/example.conllu")), "train": train},
        },
        "scorers": {
            "masked-embedding": {"layer": 1},
            "mlmbias": {"sweeps": 2},
            "one-pass": {"layers": [1, 2]},
            "random-encoder": {"layers": [1, 2]},
            **{
                name: {"precision": "float32", "training": {"tuned_layers": 2, "epochs": 12, "rate": 0.003}}
                for name in ("student", "supervised")
            },
        },
        "systems": {name: {"grammar": {"iterations": 5}} for name in ("dmv", "lcdmv")},
    }
    return merge(merge(read_values(project_file("config/demo.yaml")), small), overrides)


def snakemake_command(values, root, targets):
    """The workflow runs in `root`/work, so that a copy of `root` takes Snakemake's metadata along."""
    (work := root / "work").joinpath("config").mkdir(parents=True, exist_ok=True)
    write_text(work / "config/config.yaml", json.dumps(values | {"pathvars": {"results": ".."}}))
    wanted = [f"../{target}" if "/" in target else target for target in targets]
    options = ["--snakefile", REPOSITORY / "workflow/Snakefile", "--cores", "2", "--scheduler", "greedy"]
    return list(map(str, ["snakemake", *wanted, *options]))


def snakemake(values, root, *targets, check=True):
    return run(*snakemake_command(values, root, targets), cwd=root / "work", check=check)


def with_jobs_from(python, command):
    """Snakemake as a process of its own, which starts its scripts with another interpreter."""
    start = f"import sys; from snakemake.cli import main; sys.executable = {str(python)!r}; main()"
    return [sys.executable, "-c", start, *command[1:]]


def start_snakemake(values, root, *targets, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = with_jobs_from(WARM["WARM_PYTHON"], snakemake_command(values, root, targets))
    return subprocess.Popen(command, cwd=root / "work", env=_environment(WARM), **streams, **options)


def make(values, root, *targets):
    snakemake(values, root, *targets)
    return root


def failure(values, root, *targets):
    done = snakemake(values, root, *targets, check=False)
    assert done.returncode
    return done.stderr


def pending(values, root, *targets):
    """How many jobs of each rule would run."""
    printed = snakemake(values, root, *targets, "--dry-run", "--quiet=rules").stdout
    return {rule: int(count) for rule, count in re.findall(r"(?m)^([\w-]+) +(\d+)$", printed) if rule != "total"}


def table(root, name, folder="tables"):
    return pd.read_csv(root / f"{folder}/{name}.tsv", sep="\t")


def project(folder, values):
    """A laid-out workflow whose config/config.yaml is `values`."""
    run("deltaparse", "init", folder)
    configure(folder, values)
    return folder


def configure(folder, values):
    (folder / "config/config.yaml").write_text(json.dumps(values | {"pathvars": {}}))


def record(root, name):
    return json.loads(record_bytes(root / f"provenance/{name}.json"))


def released_project(release, folder):
    """As that release laid it out, with the results of a small run."""
    with tarfile.open(RELEASED / release / "project.tar.xz") as files:
        files.extractall(folder, filter="data")
    return folder
