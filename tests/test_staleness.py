"""A result is current, or it is made again, whatever Snakemake remembers."""

import json
import shutil
import zlib

import pytest

from deltaparse.methods.custom import Custom
from deltaparse.methods.own_modules import imported_files
from deltaparse.study.formats import read_scores
from deltaparse.study.plan import settings
from deltaparse.study.runs.provenance import read_record, write_record
from helpers import configure, conllu, make, pending, project, record, run, snakemake, table, tiny_values

SCORER = """import numpy as np
from helper import SIGN

def near(text, resources):
    places = np.arange(len(text))
    return SIGN * abs(places[:, None] - places)
"""


class Project:
    """Its one scorer is the user's own, and imports a helper."""

    def __init__(self, folder, model):
        self.values = tiny_values(model, constraints={"mine": {}}, scorers={"near": {"method": "code/near.py:near"}})
        self.values["systems"]["near"] = {"scores": ["near"], "constraints": "mine"}
        self.values["only"] = {"datasets": ["demo"], "systems": ["near"]}
        self.folder = project(folder, self.values)
        (folder / "code").mkdir()
        (folder / "code/near.py").write_text(SCORER)
        (folder / "code/helper.py").write_text("SIGN = -1\n")

    def run(self, *options, check=True):
        configure(self.folder, self.values)
        # An edit within one second that keeps a file's size would go unseen by Python's own cache.
        shutil.rmtree(self.folder / "code/__pycache__", ignore_errors=True)
        return run("snakemake", "table2", "--cores", "1", *options, cwd=self.folder, check=check)

    def uuas(self):
        self.run()
        return table(self.folder / "results", "table2")["uuas"][0]

    def uuas_afresh(self):
        for name in ("results", ".snakemake"):
            shutil.rmtree(self.folder / name)
        return self.uuas()


def edit_constraints(mine):
    mine.values["constraints"]["mine"] = {"leaves": ["DET", "ADP", "AUX"], "decoder": "projective"}


def edit_helper(mine):
    (mine.folder / "code/helper.py").write_text("SIGN = +1.0\n")


def edit_scorer(mine):
    (mine.folder / "code/near.py").write_text(SCORER.replace("SIGN * ", "-SIGN * "))


def edit_selection(mine):
    mine.values["datasets"]["demo"]["max_words"] = 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "mishap"),
    [(edit_constraints, "lost"), (edit_helper, "lost"), (edit_scorer, "touched"), (edit_selection, "touched")],
)
def test_an_edit_counts_though_snakemakes_folder_is_lost_or_the_results_are_touched(model, tmp_path, edit, mishap):
    mine = Project(tmp_path, model)
    before = mine.uuas()
    edit(mine)
    if mishap == "lost":
        shutil.rmtree(tmp_path / ".snakemake")
    else:
        touched = mine.run("--touch", check=False)
        assert touched.returncode and "The next run makes it again" in touched.stderr
    after = mine.uuas()
    assert "Nothing to be done" in mine.run().stderr
    assert before != after == mine.uuas_afresh()


@pytest.mark.slow
def test_a_table_is_made_again_if_a_run_stopped_before_it(model, tmp_path):
    mine = Project(tmp_path, model)
    before = mine.uuas()
    edit_constraints(mine)
    mine.run("--until", "decode", "decode_control")
    mine.run("--touch", check=False)
    assert mine.uuas() != before


def test_parse_imports_what_the_workflow_imports(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/near.py").write_text(SCORER)
    (tmp_path / "helper.py").write_text("SIGN = -1\n")
    options = "--scorer", "code/near.py:near", "--constraints", "none"
    assert "\tgo\t" in run("deltaparse", "parse", "--text", "We go.", *options, cwd=tmp_path).stdout


def test_a_methods_code_is_all_of_the_users_own_that_it_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = {
        "method.py": "import numpy, deltaparse\ndef f(text, resources):\n    from tools.deep import x",
        "tools/__init__.py": "",
        "tools/deep.py": "from . import sibling\nimport method",
        "tools/sibling.py": "x = 1",
        "unused.py": "",
    }
    for name, source in sources.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    assert imported_files(tmp_path / "method.py") == [tmp_path / name for name in list(sources)[1:4]]
    scorer = Custom(method=f"{tmp_path}/method.py:f")
    before = scorer.code
    (tmp_path / "tools/sibling.py").write_text("x = 1  # A comment.")
    assert scorer.code == before
    (tmp_path / "tools/sibling.py").write_text("x = 2")
    assert scorer.code != before


def test_every_file_of_the_library_counts_for_a_cheap_job(tmp_path, monkeypatch):
    copy = shutil.copytree(settings.PACKAGE / "treebank", tmp_path / "treebank")
    monkeypatch.setattr(settings, "PACKAGE", tmp_path)
    before = settings._library_digest.__wrapped__()
    (copy / "sentence.py").write_text((copy / "sentence.py").read_text() + "\nMORE = 1\n")
    assert settings._library_digest.__wrapped__() != before


def as_release_0_1_0_left_it(root, shard):
    """Its runs knew of no fault."""
    job = read_record(path := root / f"provenance/{shard}.json")
    del job["settings"]["mended"]
    for earlier in job["facts"]["runs"]:
        del earlier["mended"]
        earlier["code"]["version"] = "0.1.0"
    write_record(path, job)
    (journal,) = root.glob("cache/*/*.journal")
    first, rest = journal.read_bytes().split(b"\n", 1)
    header = json.loads(first.partition(b" ")[2]) | {"run": job["facts"]["runs"][0]}
    payload = json.dumps(header).encode()
    journal.write_bytes(b"%08x %s\n%s" % (zlib.crc32(payload), payload, rest))


@pytest.mark.slow
@pytest.mark.parametrize("source", ["the journal", "the shard alone", "reuse"])
def test_just_the_sentences_that_the_first_release_scored_wrongly_are_scored_again(model, tmp_path, source):
    sentences = "喜/PRON/2 欢/VERB/0 猫/NOUN/2", "I/PRON/3 do/AUX/3 n't/VERB/0", "We/PRON/2 go/VERB/0", "猫/X/0 A/X/1"
    (treebank := tmp_path / "mine.conllu").write_text(conllu(*sentences))
    values = tiny_values(model, models={"embedding": str(model("roberta"))})
    values["datasets"]["demo"]["source"] = str(treebank)
    target, shard = "scores/demo/masked-embedding/seed0.parquet", "shards/demo/masked-embedding/seed0-1of1"
    root = make(values, tmp_path / "old", target)
    as_release_0_1_0_left_it(root, shard)
    if source == "reuse":
        run("deltaparse", "reuse", root, root := tmp_path / "new")
    elif source == "the shard alone":
        shutil.rmtree(root / "cache")

    snakemake(values, root, target)
    assert record(root, shard)["facts"]["scored_now"] == 1 and len(read_scores(root / target)[0]) == 4
    assert not pending(values, root, target)
    run("deltaparse", "reuse", root, later := tmp_path / "later")
    assert record(make(values, later, target), shard)["facts"]["scored_now"] == 0
