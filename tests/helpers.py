"""Ways to write small treebanks, and to run the product."""

import json
import os
import subprocess
import sys
from pathlib import Path

from deltaparse.config.workflow import merge, read_values, validate
from deltaparse.files import project_file
from deltaparse.pipeline.rules import Rules

REPOSITORY = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
PLUGINS = REPOSITORY / "tests/plugins.py"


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


def run(*command, check=True, env=(), **options):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **dict(env)}
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment, timeout=1200, **options
    )
    assert not check or done.returncode == 0, done.stderr[-6000:] + done.stdout[-2000:]
    return done


def tiny_values(model, **overrides):
    """The demo configuration with tiny models."""
    masked = dict.fromkeys(("proposal", "perturbed", "gibbs", "embedding", "multilingual"), str(model("bert")))
    train = str(project_file("resources/demo-train.conllu"))
    small = {
        "models": {"target": str(model("gpt2")), **masked},
        "datasets": {
            "demo": {"source": str(project_file("resources/demo-test.conllu")), "train": train},
            "example": {"source": str(project_file("resources/example.conllu")), "train": train},
        },
        "scorers": {"masked-embedding": {"layer": 1}},
        "systems": {name: {"grammar": {"iterations": 5}} for name in ("dmv", "lcdmv")},
    }
    return merge(merge(read_values(project_file("config/demo.yaml")), small), overrides)


def make(values, root, *targets):
    """Run the jobs behind targets or files in this process, as Snakemake would in many."""
    rules, done = Rules(validate(values)), set()

    def visit(path):
        job = rules.plan.jobs[path.partition(".")[0]]
        if job.name not in done:
            done.add(job.name)
            for source in job.inputs.values():
                visit(source)
            job.run(root)

    named = rules.paper | rules.cpmi
    for target in targets or named:
        for path in named.get(target, [target]):
            visit(path)
    return root


def project(folder, values):
    """A laid-out workflow whose config/config.yaml is `values`."""
    run("deltaparse", "init", folder)
    configure(folder, values)
    return folder


def configure(folder, values):
    (folder / "config/config.yaml").write_text(json.dumps(values | {"pathvars": {}}))


def record(root, name):
    return json.loads((root / f"provenance/{name}.json").read_text())
