import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import tiny
from deltaparse.methods.resources import Resources
from deltaparse.models.hub import locate
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from helpers import FINISHED, WARM, make, tiny_values, warm_server

pytest_plugins = ["browsing"]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Builds a folder once for all workers, or for all the runs that name one DELTAPARSE_TEST_BUILDS."""
    own = tmp_path_factory.getbasetemp()
    base = Path(os.environ.get("DELTAPARSE_TEST_BUILDS") or (own if worker_id == "master" else own.parent))

    def built(name, build):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.done").exists():
                build(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return built


@pytest.fixture(scope="session")
def model(once):
    """Seed 7 gives the toy words that depend strongly on one another."""
    return lambda name: once(
        f"tiny-{name}", lambda folder: tiny.build(name, folder, seed=7 if name == "toy-gpt2" else 0)
    )


@pytest.fixture(scope="session")
def resources(model):
    def made(target="gpt2", proposal="bert", lexicon=None, **options):
        models = {"target": locate(str(model(target))), "proposal": locate(str(model(proposal)))}
        words = Lexicon(lexicon) if lexicon else Lexicon.build(read(tiny.TRAIN), "train")
        return Resources(models=models, words_by_tag=words, **{"device_name": "cpu"} | options)

    return made


@pytest.fixture(scope="session")
def texts():
    return [sentence.text for sentence in read(tiny.DEMO)]


@pytest.fixture(scope="session", autouse=True)
def warm():
    """The environment in which Snakemake, its jobs and the command line start quickly."""
    with warm_server():
        yield WARM


@pytest.fixture(scope="session")
def finished(once, model):
    """The results of both studies with tiny models and two seeds. Tests that change them copy them first."""
    return once("finished run", lambda root: make(tiny_values(model, **FINISHED), root, "all", "cpmi"))


@pytest.fixture(scope="session")
def study(once, model):
    """The third study with tiny models, on the demo's sentences and on a second treebank."""
    values = tiny_values(model, datasets={"other": {"source": str(tiny.TRAIN), "tables": False}})
    values["languages"] |= {"compare": ["demo", "other"]}
    values["languages"]["layers"] |= {"models": ["encoder", "target"]}
    return values, once("languages", lambda root: make(values, root, "languages"))
