"""Damaged files are noticed, stale ones are made again, and tables say what really ran."""

import os
import random
import re
import shutil

import psutil
import pytest

from deltaparse import files, stored
from deltaparse.errors import InputError
from deltaparse.methods.dmv.grammar import Grammar
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.models import device
from deltaparse.stored import load_weights
from deltaparse.study.analysis.notes import precision_phrases
from deltaparse.study.counts import stored_results, write_counts
from deltaparse.study.formats import fetched_model, read_scores, read_trees
from deltaparse.study.runs.audit import audit
from deltaparse.study.runs.journal import Journal, Saved, score_missing
from deltaparse.study.runs.provenance import precisions_of_runs, read_record
from deltaparse.treebank.lexicon import Lexicon
from helpers import REPOSITORY, WARM, record, snakemake, table
from soak import Soak

READERS = {
    "scores/demo/forward-cmi/seed0.parquet": read_scores,
    "scores/demo/forward-cmi/seed0.evidence.parquet": read_scores,
    "trees/demo/rules.parquet": read_trees,
    "trees/demo/rules.counts.parquet": stored_results,
    "lexicons/*.json": Lexicon.load,
    "models/*.json": fetched_model,
    "grammars/*/dmv.json": lambda path: vars(Grammar.load(path)),
    "trained/demo/word2vec.safetensors": lambda path: load_weights(path, "word2vec"),
    "trained/demo/word2vec.json": lambda path: stored.read_document(path, "deltaparse-training", 1),
    "provenance/tables/table2.json": read_record,
}


def flips(path, count):
    """Each time, the file has one random bit changed. Every other one is near an end, where the headers are."""
    rng, original = random.Random(path.name), path.read_bytes()
    for number in range(count):
        data = bytearray(original)
        data[rng.randrange(len(data)) if number % 2 else rng.randint(-1, 1) * rng.randrange(min(len(data), 600))] ^= (
            1 << rng.randrange(8)
        )
        path.write_bytes(data)
        yield
    path.write_bytes(original)


def assert_noticed_or_harmless(path, reader, count=100):
    expected, noticed = repr(reader(path)), 0
    for _ in flips(path, count):
        try:
            assert repr(reader(path)) == expected
        except InputError as error:
            noticed += 1
            assert "To repair it: snakemake" in str(error) or "upgrade" in str(error)
    assert noticed > 0.8 * count


@pytest.mark.parametrize("pattern", READERS)
def test_a_flipped_bit_is_noticed_or_changes_nothing(finished, tmp_path, pattern):
    assert_noticed_or_harmless(shutil.copyfile(next(finished.glob(pattern)), tmp_path / "copy"), READERS[pattern])


def test_so_it_is_in_counts_and_in_the_first_releases_scores(tmp_path):
    reference, old = REPOSITORY / "results/reference", "scores/ewt-dev-10/mlmbias/seed0"
    write_counts(tmp_path / "counts", stored_results(reference / "counts/ewt-dev-10.parquet"))
    assert_noticed_or_harmless(tmp_path / "counts", stored_results)
    for name in (f"{old}.parquet", "provenance/records.zip"):
        (tmp_path / name).parent.mkdir(parents=True)
        shutil.copyfile(reference / name, tmp_path / name)
    assert b"deltaparse-sha256" not in (tmp_path / f"{old}.parquet").read_bytes()
    assert_noticed_or_harmless(tmp_path / f"{old}.parquet", read_scores)


def test_a_flipped_bit_in_a_journal_loses_scores_and_changes_none(finished, tmp_path):
    rows, identity = read_scores(finished / "scores/demo/forward-cmi/seed0.parquet")
    journal = Journal(tmp_path, identity)
    journal.start({})
    for key in list(rows)[:5]:
        journal.save({key: rows[key]}, 0)
    for _ in flips(next(tmp_path.glob("*/*.journal")), 100):
        found, _ = journal.read(rows)
        assert len(found) < 5
        assert all(
            each.matrices["score"].tobytes() == rows[key].matrices["score"].tobytes() for key, each in found.items()
        )


def test_a_large_file_is_hashed_once_and_again_when_it_changes(tmp_path, monkeypatch):
    hashed, honest = [], files.sha256
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(files, "LARGE_FILE", 1)
    monkeypatch.setattr(files, "SETTLED_SECONDS", -1)
    monkeypatch.setattr(files, "sha256", lambda path: hashed.append(path) or honest(path))
    for name, content in (("weights", "one"), ("other", "two")):
        (tmp_path / name).write_text(content)
        os.utime(tmp_path / name, (1e9, 1e9))
    first, again = (files.remembered_sha256(tmp_path / "weights") for _ in range(2))
    (tmp_path / "other").replace(tmp_path / "weights")
    assert first == again != files.remembered_sha256(tmp_path / "weights") and len(hashed) == 2


def test_scores_are_keyed_and_labelled_by_the_precision_that_ran(resources, texts, tmp_path, monkeypatch):
    """The first machine has no bfloat16, and the second has."""
    settings, wanted = ForwardCmi(candidates=2), {text.key: text for text in texts[:3]}

    def run(precision, has_bfloat16, count):
        monkeypatch.setattr(device, "precision_on", lambda _, asked: asked if has_bfloat16 else "float32")
        saved = Saved(tmp_path, settings, held := resources(precision=precision))
        saved.turn_to_this_machine()
        missing = [(text, "") for text in texts[:count] if text.key not in saved.read(wanted)[0]]
        if missing:
            score_missing(missing, settings, held, saved.journal, "")
        runs = saved.read(wanted)[1]
        remarks = ", ".join(["gpt2", *precision_phrases(precisions_of_runs({"runs": runs}, precision))])
        return len(missing), saved.identity_of(runs)["precision"], remarks

    assert run("half", False, 2) == (2, "float32", "gpt2")
    assert run("float32", False, 2) == (0, "float32", "gpt2")
    assert run("half", True, 3) == (1, "half", "gpt2, half precision for some sentences")
    assert run("float32", True, 3) == (1, "float32", "gpt2")


def test_the_reference_names_the_precision_that_ran():
    notes = table(REPOSITORY / "results/reference", "table4").set_index(["system", "dataset"])["note"]
    assert notes["forward-cmi", "pud"].endswith("half precision for some sentences")
    assert notes["forward-cmi", "ewt-dev-10"].endswith("half precision")


@pytest.mark.slow
@pytest.mark.parametrize("change", ["older model", "older treebank", "edit scorer"])
def test_a_change_counts_when_snakemake_has_forgotten_the_settings(tmp_path, change):
    soak = Soak(tmp_path, seed=0)
    soak.finish()
    soak.between_runs(change)
    soak.between_runs("lost .snakemake")
    snakemake(soak.values, soak.root, "table4")
    soak.check_tables()


@pytest.mark.slow
def test_a_job_that_finds_its_model_changed_names_the_repair(tmp_path):
    soak = Soak(tmp_path, seed=0)
    soak.finish()
    soak.between_runs("older model")
    for folder in ("work/.snakemake", "cache", "shards", "scores", "trees", "tables"):
        shutil.rmtree(soak.root / folder)
    refused = snakemake(soak.values, soak.root, "table4", "--rerun-triggers", "mtime", check=False)
    assert re.search(r"the folder has changed.* To repair it: snakemake \S*models/", refused.stderr)
    soak.finish()
    soak.check_tables()


@pytest.mark.slow
def test_of_shards_that_differ_the_stale_one_is_made_again_or_named(tmp_path):
    soak = Soak(tmp_path, seed=0)
    soak.between_runs("shards")
    soak.finish()
    soak.between_runs("edit scorer")
    soak.between_runs("lost .snakemake")
    snakemake(soak.values, soak.root, "shards/demo/forward-cmi/seed0-2of2.parquet", "--force", check=False)
    refused = snakemake(soak.values, soak.root, "table4", "--rerun-triggers", "mtime", check=False)
    assert re.search(r"different settings. To repair it: snakemake \S+1of2.parquet \S+2of2.parquet", refused.stderr)
    snakemake(soak.values, soak.root, "table4")
    soak.check_tables()


@pytest.mark.slow
def test_a_slice_of_the_soak(tmp_path):
    soak, server = Soak(tmp_path, seed=0), psutil.Process(int(WARM["WARM_SERVER"]))
    soak.finish()
    first = record(soak.root, "tables/table4")["outputs"]
    for kinds in (
        ["older treebank", "flip", "kill a job"],
        ["older model", "truncate", "delete", "kill Snakemake"],
        ["edit constraints", "--touch", "copied results", "plain run"],
    ):
        soak.round(server, kinds)
        assert record(soak.root, "tables/table4")["outputs"] != first

    # Snakemake does not miss a file that is two steps behind the one that it must make.
    for lost in ("provenance/shards/demo/forward-cmi/seed0-1of1.json", "tables/table4.tsv"):
        (soak.root / lost).unlink()
    shutil.rmtree(soak.root / "trees")
    soak.finish()
    soak.check_tables()

    (soak.root / "tables/table4.md").write_text("edited")
    refused = snakemake(soak.values, soak.root, "table4", check=False)
    assert refused.returncode and re.search(
        r"table4.md: .*To repair it: snakemake ../tables/table4.md --force", refused.stderr
    )
    assert "To repair it" in audit(soak.root / "tables/table4.tsv").complaint()
