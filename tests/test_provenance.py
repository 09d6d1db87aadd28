import json
import re
import shutil
import sys
import zipfile
from itertools import product

import pytest
from rocrate.rocrate import ROCrate

from deltaparse.errors import InputError
from deltaparse.hashes import sha256
from deltaparse.study.formats import read_trees
from deltaparse.study.runs import zipped
from deltaparse.study.runs.archive import archive, reuse
from deltaparse.study.runs.audit import audit
from deltaparse.study.runs.audit_summary import summarise
from deltaparse.study.runs.crate import export
from deltaparse.study.runs.provenance import records, write_record
from deltaparse.study.runs.rebuilding import rebuild, replay
from helpers import REPOSITORY, make, record, run, tiny_values

FIGURE = "figures/figure4.png"


@pytest.fixture
def copied(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "else where")


def test_records_say_what_ran_and_name_no_path(finished):
    shard = record(finished, "shards/demo/delta-energy/seed1-1of2")
    assert shard["settings"]["seed"] == 1
    assert (
        shard["facts"]["identity"]["target"]
        == json.loads((finished / shard["inputs"]["target"]["path"]).read_text())["revision"]
    )
    (scoring,) = shard["facts"]["runs"]
    assert scoring["device"].startswith(("cpu", "cuda", "mps"))
    assert {"torch", "transformers"} <= scoring["packages"].keys()
    if (REPOSITORY / ".git").exists():
        assert scoring["code"]["commit"] == run("git", "rev-parse", "HEAD", cwd=REPOSITORY).stdout.strip()
    for path in (finished / "provenance").rglob("*.json"):
        assert not re.search(r'[" ]/\w', path.read_text()), path


def test_a_result_names_the_script_that_made_it(finished):
    for job in records(finished):
        assert (REPOSITORY / job["script"]).is_file(), job["name"]
    assert "workflow/scripts/paper/figure3.py" in summarise(audit(finished / "figures/figure3.pdf"))


def test_audit_names_each_altered_link(copied):
    chain = audit(copied / FIGURE)
    assert not chain.problems
    assert {job["step"] for job in chain.jobs.values()} == {
        "fetch",
        "model",
        "select",
        "lexicon",
        "score",
        "gather",
        "decode",
        "figure",
    }
    for path in (*chain.files, *chain.jobs):
        original = (copied / path).read_bytes()
        (copied / path).write_bytes(
            original.replace(b'"started": "2', b'"started": "1') if path in chain.jobs else original + b" "
        )
        assert list(audit(copied / FIGURE).problems) == [path]
        (copied / path).write_bytes(original)


def test_audit_tells_absent_files_from_a_broken_chain(copied):
    shutil.rmtree(copied / "shards")
    done = run("deltaparse", "audit", copied / FIGURE, "--full")
    assert "absent: shards/demo/delta-energy/seed0-1of2.parquet" in done.stdout
    (copied / "provenance/sentences/demo.json").unlink()
    done = run("deltaparse", "audit", copied / FIGURE, "--json", check=False)
    assert (done.returncode, list(json.loads(done.stdout)["problems"])) == (1, ["provenance/sentences/demo.json"])


def zip_records(root, *folders):
    command = sys.executable, "-m", "zipfile", "--create", "records.zip", *folders
    run(*command, cwd=root / "provenance")
    for folder in folders:
        shutil.rmtree(root / "provenance" / folder)
    return root / "provenance/records.zip"


def test_zipped_records_serve_as_loose_ones_do(finished, copied, tmp_path):
    zip_records(copied, "shards", "scores", "trees", "figures")
    assert records(copied) == records(finished) and records(copied, "shards") == records(finished, "shards")
    assert audit(copied / FIGURE).as_json() == audit(finished / FIGURE).as_json()
    export(copied, tmp_path / "crate")
    archive(copied, tmp_path / "archive")
    name = "provenance/figures/figure4.json"
    assert sha256(tmp_path / "crate" / name) == sha256(tmp_path / "archive" / name) == sha256(finished / name)

    (copied / name).parent.mkdir()
    (copied / name).write_text((finished / name).read_text().replace('"started": "2', '"started": "1'))
    assert list(audit(copied / FIGURE).problems) == [name], "the loose one comes first"


def test_a_damaged_zip_of_records_gives_every_record_or_an_error(tmp_path):
    (tmp_path / "provenance/trees").mkdir(parents=True)
    for name in "ab":
        write_record(tmp_path / f"provenance/trees/{name}.json", {"name": name})
    path = zip_records(tmp_path, "trees")
    whole, refused = path.read_bytes(), 0
    for place, bit in product(range(len(whole)), (0, 2, 6)):
        data = bytearray(whole)
        data[place] ^= 1 << bit
        path.write_bytes(data if bit else data[:place])
        zipped._opened.cache_clear()
        try:
            assert records(tmp_path) == [{"name": "a"}, {"name": "b"}]
        except InputError as error:
            assert "records.zip is damaged" in str(error)
            refused += 1
    assert refused > len(whole)


@pytest.mark.slow
def test_audit_sees_an_input_that_was_made_again(copied, model):
    make(tiny_values(model, datasets={"demo": {"max_words": 5}}), copied, "sentences/demo.conllu")
    assert "made again" in audit(copied / FIGURE).problems["sentences/demo.conllu"]


@pytest.mark.slow
def test_an_archive_has_no_treebank_and_rebuilds_with_no_model(model, tmp_path, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    local = {"source": "resources/demo-test.conllu", "train": "resources/demo-train.conllu"}
    values = tiny_values(model, datasets={"demo": local}, only={"systems": ["pmi", "perturbed-masking", "dmv"]})
    root = make(values, tmp_path / "run", "table4", "figure3")
    archive(root, stored := tmp_path / "stored")
    assert {path.name for path in stored.iterdir() if path.is_dir()} == {
        "tables",
        "figures",
        "provenance",
        "scores",
        "grammars",
        "models",
    }
    assert rebuild(stored, tmp_path / "one", ["figure3"], cores=1) == [] and not (tmp_path / "one/tables").exists()
    with pytest.raises(InputError, match="unknown table or figure 'tabel4'; the nearest valid one is 'table4'"):
        rebuild(stored, tmp_path / "one", ["tabel4"])
    assert rebuild(stored, tmp_path / "again") == []
    assert not audit(tmp_path / "again/tables/table4.md").problems
    archive(tmp_path / "again", second := tmp_path / "second")
    assert {path.relative_to(second) for path in second.rglob("*")} == {
        path.relative_to(stored) for path in stored.rglob("*")
    }
    (stored / "tables/table4.tsv").write_text("other numbers")
    assert rebuild(stored, tmp_path / "again") == ["tables/table4.tsv"]


@pytest.mark.slow
def test_an_archive_keeps_the_trees_that_config_names(model, tmp_path):
    languages = {"systems": [], "control": None, "layers": {"dataset": None}, "kept": ["pmi"]}
    root = make(tiny_values(model, languages=languages), tmp_path / "run", "languages")
    run("deltaparse", "archive", root, tmp_path / "archive")
    assert not (tmp_path / "archive/scores").exists()
    edges = [
        read_trees(path)
        for path in (tmp_path / "archive/counts/trees/demo-200.parquet", root / "trees/demo-200/pmi.parquet")
    ]
    kept, whole = ([tree.edges for tree in next(iter(trees.values()))[0].values()] for trees in edges)
    assert kept == whole and len(kept) == 42


@pytest.mark.slow
def test_a_new_run_reuses_an_archives_scores_and_names_their_origin(model, finished, tmp_path):
    archive(finished, stored := tmp_path / "stored")
    scores, root = "scores/demo/delta-energy/seed0.parquet", tmp_path / "new"
    assert reuse(stored, root) > 0
    assert reuse(stored, root) == 0
    make(tiny_values(model, shards=1), root, scores)
    facts = record(root, "shards/demo/delta-energy/seed0-1of1")["facts"]
    assert facts["scored_now"] == 0
    assert sha256(root / scores) == sha256(stored / scores)
    origin = next(each for each in facts["runs"] if each["reused"] == scores)
    assert origin["sha256"] == sha256(stored / scores)
    assert record(stored, "shards/demo/delta-energy/seed0-1of2")["facts"]["runs"][0] in origin["runs"]

    make(tiny_values(model, shards=1, scorers={"delta-energy": {"candidates": 3}}), root, scores)
    assert record(root, "shards/demo/delta-energy/seed0-1of1")["facts"]["scored_now"] == facts["sentences"]

    (stored / scores).write_bytes((stored / "scores/demo/pmi/seed0.parquet").read_bytes())
    with pytest.raises(InputError, match="fails its audit"):
        reuse(stored, tmp_path / "refused")
    assert not (tmp_path / "refused").exists()


def test_ro_crate(copied, tmp_path):
    export(copied, crate_file := tmp_path / "run.zip")
    assert not [
        name for name in zipfile.ZipFile(crate_file).namelist() if name.endswith((".conllu", ".evidence.parquet"))
    ]
    crate = ROCrate(crate_file)
    assert crate.license["name"] == "All rights reserved"
    export(copied, tmp_path / "open", "CC-BY-4.0")
    assert ROCrate(tmp_path / "open").license.id == "https://spdx.org/licenses/CC-BY-4.0"
    action = crate.get("#tables/table2")
    assert crate.get("tables/table2.tsv") in action["result"]
    assert sha256(copied / "trees/demo/pmi.counts.parquet") in [entity["sha256"] for entity in action["object"]]
    (copied / "tables/table2.tsv").write_text("altered")
    with pytest.raises(InputError, match="altered"):
        export(copied, crate_file)


def test_a_script_cannot_read_counts_that_its_rule_does_not_list(finished, tmp_path):
    root = shutil.copytree(finished, tmp_path / "copy")
    table2 = record(root, "tables/table2")
    del table2["inputs"]["counts/0"]
    with pytest.raises(SystemExit):
        replay(table2, root)
    replay(record(root, "tables/table2"), root)
