"""The product as a user gets it: installed afresh outside the checkout, with real models, following the docs."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from deltaparse.hashes import sha256
from deltaparse.pairs.sources import MIRROR
from helpers import REPOSITORY, WARM, run, warm_server

pytestmark = pytest.mark.install
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
PINS = REPOSITORY / "envs/requirements.txt"
# Other tests run these or what they call, or they need Java and a licensed treebank.
NOT_RUN = ("make ", "pip install", "java ")
# These take hours as written, so they get tiny models and a few of the demo's sentences.
MEASURING = {
    "deltaparse bench --parsers": "--parsers 3",
    "deltaparse bench --sentences": "--sentences 2 --steps 2 --precision float32",
    "deltaparse fidelity": "--sentences 2 --pairs 3 --max-words 5",
}
TINY = "--target ../llama --proposal ../bert"
DEMO = "--treebank resources/demo-test.conllu --lexicon resources/demo-train.conllu"


@pytest.fixture(scope="session")
def warm():
    """The checkout's server is not started. The user has one of their own."""


class User:
    def __init__(self, home):
        self.home, self.folder = home, home / "my project"
        # Nothing is compiled at installation, so bytecode must be kept, or each job would compile torch again.
        self.env = {
            "PATH": f"{home / 'venv/bin'}{os.pathsep}{os.defpath}",
            "PYTHONPATH": "",
            "PYTHONDONTWRITEBYTECODE": "",
        }
        run(sys.executable, "-m", "venv", home / "venv")

    def __call__(self, command, *, cold=False, **options):
        """Unless `cold`, commands and jobs are forked from a server that has imported the installed package."""
        programs = () if cold else ("snakemake", "deltaparse")
        functions = (f'{name}() {{ "$WARM_PYTHON" "$(type -P {name})" "$@"; }}; ' for name in programs)
        environment, options = self.env | ({} if cold else WARM), {"cwd": self.folder} | options
        return run("bash", "-eo", "pipefail", "-c", "".join(functions) + command, env=environment, **options)

    def install(self, *arguments):
        run(self.home / "venv/bin/pip", "install", "--quiet", "--no-compile", "--constraint", PINS, *arguments)

    def install_with_uv(self, requirement):
        """uv is several times as fast as pip. pip fetches torch, since its settings may choose a build."""
        wheels = self.home / "wheels"
        run("pip", "download", "--quiet", "--no-deps", "--constraint", PINS, "--dest", wheels, "torch")
        options = ["--python", self.home / "venv", "--constraint", PINS, "--find-links", wheels]
        run("uv", "pip", "install", "--quiet", *options, requirement)

    def borrow_bytecode(self):
        """What the tests' own Python has compiled of the same libraries. Python checks each file against its source."""
        ours = Path(sysconfig.get_path("purelib"))
        (theirs,) = self.home.glob("venv/lib/*/site-packages")
        for folder in ours.rglob("__pycache__"):
            if (copy := theirs / folder.relative_to(ours)).parent.is_dir():
                shutil.copytree(folder, copy, dirs_exist_ok=True)

    def installed_files(self):
        (package,) = self.home.glob("venv/lib/*/site-packages/deltaparse")
        return {path: sha256(path) for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}

    def parses(self):
        done = self('deltaparse parse --system student --text "The long line moved slowly."', cwd=self.home, cold=True)
        return [row.split("\t")[6] for row in done.stdout.splitlines() if "\t" in row] == list("334044")


@pytest.fixture(scope="module")
def user(tmp_path_factory, model):
    made = User(tmp_path_factory.mktemp("home"))
    run("uv", "build", "--quiet", "--python", sys.executable, "--out-dir", made.home, REPOSITORY)
    made.install_with_uv(f"{next(made.home.glob('*.whl'))}[word2vec]")
    made.borrow_bytecode()
    made("deltaparse init 'my project'", cwd=made.home, cold=True)
    shutil.copytree(REPOSITORY / "results/reference", made.folder / "results/reference")
    for name in ("llama", "bert"):
        shutil.copytree(model(name), made.home / name)
    with warm_server(made.home / "venv/bin/python", env=os.environ | made.env):
        made("snakemake --cores 2 --configfile config/demo.yaml")
        yield made


def test_a_wheel_parses_and_runs_the_demo_once(user):
    assert user.parses()
    assert "demo (42 sentences)" in (user.folder / "results/demo/tables/table4.md").read_text()
    assert len(list(user.folder.glob("results/demo/figures/figure?.pdf"))) == 5
    assert (user.folder / "results/demo/replication.pdf").read_bytes().startswith(b"%PDF")
    again = user("snakemake --cores 2 --configfile config/demo.yaml", cold=True)
    assert "Nothing to be done" in again.stdout + again.stderr


def with_options(command, options):
    """They take the place of the command's own of the same names."""
    for name in re.findall(r"--[a-z-]+", options):
        command = re.sub(rf" {name} \S+", "", command)
    return f"{command} {options}"


def to_run(command):
    """Runs of hours are dry runs, and a profile gets the demo's data. None if the command is left to other tests."""
    if command.startswith(NOT_RUN) or "--sdm" in command or ("blimp" in command and MIRROR not in os.environ):
        return None
    if command.startswith("snakemake") and not re.search("(demo|my-treebank).yaml", command):
        return f"{command} --dry-run"
    for start, sizes in MEASURING.items():
        if command.startswith(start):
            return with_options(command, f"{sizes} {TINY} {DEMO}")
    if command.startswith("deltaparse profile"):
        return f"{command} --treebank resources/demo-test.conllu --pairs resources/pairs.tsv"
    return command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_run_as_written(user, page):
    """A block that starts by naming a file is saved there."""
    text = page.read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if named := re.match(r"# (\S+\.(?:yaml|py))\n", block):
            if not named[1].startswith("workflow/"):  # tests/test_reruns.py builds those.
                (user.folder / named[1]).write_text(block)
        elif language == "python":
            user("python -", input=block)
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                if command := to_run(line.partition("  # ")[0].strip()):
                    user(command)
    if page.name == "reproduce.md":
        assert "mine (42 sentences)" in (user.folder / "results/mine/tables/table4.md").read_text()
    if page.name == "profile.md":
        assert (user.folder / "gpt2-profile/profile.pdf").read_bytes().startswith(b"%PDF")


def test_a_git_url_installs_the_same(user):
    """File for file, so what the docs' commands showed of the wheel holds here too."""
    from_the_wheel = user.installed_files()
    user.install("--force-reinstall", "--no-deps", f"git+{REPOSITORY.as_uri()}")
    if not run("git", "status", "--porcelain", cwd=REPOSITORY).stdout:
        assert user.installed_files() == from_the_wheel and len(from_the_wheel) > 200
    assert user.parses()
    user("deltaparse init other", cwd=user.home, cold=True)
    planned = user(
        "snakemake --dry-run --quiet rules --configfile config/demo.yaml", cwd=user.home / "other", cold=True
    )
    assert "gather_scores" in planned.stdout
    assert not run("diff", "-r", user.home / "other/workflow", user.folder / "workflow").stdout
