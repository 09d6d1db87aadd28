"""Checks on the real treebanks and the UD validator's cases. They skip unless those are at hand."""

import os
import re
import shutil
from pathlib import Path

import pytest
import yaml

from deltaparse.config.data import Source
from deltaparse.config.merging import merge, read_values
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import InputError
from deltaparse.files import published, resource_table
from deltaparse.hashes import sha256
from deltaparse.methods.baselines import Baseline
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.study.counts import count
from deltaparse.systems import System
from deltaparse.systems.trees import to_trees
from deltaparse.treebank.read import read
from deltaparse.treebank.select import within
from helpers import REPOSITORY, make, run, table

BROKEN = {
    "level1": """columns-format duplicate-id id-starting-from-2 id-with-extra-0 invalid-line
        invalid-word-id invalid-word-interval nan-id nonsequential-id tanl-broken word-id-sequence word-id-sequence-2
        empty-field empty-head""",
    "level2": "extra-field invalid-range-format invalid-head cyclic-deps self-cycle-head multiple-roots",
}


def adjacent(source, max_words=None):
    path = Path(os.environ.get("DELTAPARSE_TREEBANKS", "no mirror"), source.mirrored)
    if not path.exists():
        pytest.skip(f"{source.file} is not in a mirror")
    assert sha256(path) == source.pin["sha256"]
    sentences = [sentence for sentence in read(path) if within(sentence, max_words)]
    scores = score([sentence.text for sentence in sentences], Baseline(method="adjacent"), Resources())
    trees = to_trees(
        [sentence.text for sentence in sentences], System.of("adjacent"), Constraints(), {"adjacent": scores}
    )
    return count(dict(enumerate(sentences)), {0: dict(enumerate(trees))})


def test_ewt_dev_10():
    counts = adjacent(Source(ud="English-EWT", release="2.11", split="dev"), 10)
    whole = counts.query("by == 'sentence'")
    assert (len(whole), whole["edges"].sum(), whole["right_edges"].sum()) == (981, 4520, 2249)
    assert counts.query("by == 'length' and group in ('1', '2', '3')")["edges"].sum() == 4036


@pytest.mark.slow
@pytest.mark.parametrize("treebank", [pin["repo"][3:] for pin in resource_table("pins.tsv") if pin["tag"] == "r2.7"])
def test_the_adjacent_baseline_is_the_published_one(treebank):
    whole = adjacent(Source(ud=treebank, release="2.7")).query("by == 'sentence'")
    assert round(whole["right_edges"].sum() / whole["edges"].sum(), 6) == published(
        f"pud-{treebank[:-4].lower()}", "adjacent signed projective"
    )


@pytest.mark.skipif("DELTAPARSE_CONLLU_CASES" not in os.environ, reason="the UD validator's cases are not at hand")
def test_the_validators_cases():
    refused = {}
    for path in Path(os.environ["DELTAPARSE_CONLLU_CASES"]).rglob("*.conllu"):
        try:
            assert all(sentence.text.words for sentence in read(path))
        except InputError as error:
            assert f"{path}, line " in str(error)
            refused.setdefault(path.parent.name, set()).add(path.stem)
    assert "valid" not in refused
    for level, names in BROKEN.items():
        assert set(names.split()) - refused[level] == set()


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("DELTAPARSE_TREEBANKS"), reason="no mirror of the treebanks")
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")
def test_the_manuals_recipe_for_a_german_treebank_gives_a_document_about_that_treebank(model, tmp_path):
    """Tiny models take the place of the real ones."""
    manual = (REPOSITORY / "docs/reproduce.md").read_text()
    recipe = yaml.safe_load(re.search(r"```yaml\n(# config/german.yaml\n.*?)```", manual, re.DOTALL)[1])
    recipe["datasets"]["german"]["models"]["target"] = str(model("gpt2"))
    masked = dict.fromkeys(("multilingual", "encoder"), str(model("bert")))
    small = {"models": masked, "scorers": {"masked-embedding": {"layer": 1}, "mlmbias": {"sweeps": 3}}}
    make(merge(merge(read_values(REPOSITORY / "config/cpu.yaml"), recipe), small), tmp_path)

    pages = run("pdftotext", "-raw", tmp_path / "replication.pdf", "-").stdout.split("\f")
    first, whole = " ".join(pages[0].split()), " ".join(" ".join(pages).split())
    assert all(words in first for words in ("UD German-PUD 2.7", "German sentences", "lexicon", "tiny-gpt2"))
    assert not re.search("CPMI study|ewt|wsj", whole)
    claims = table(tmp_path, "claims")
    assert claims["verdict"].count() >= 10 and set(claims["source"]) == {"delta-energy paper"}
    for number in range(1, 6):
        lines = (tmp_path / f"tables/table{number}.md").read_text().splitlines()
        _, _, *body = (line.split("|")[1:-1] for line in lines if line.startswith("|"))
        assert all("".join(column).strip() for column in zip(*body, strict=True)), number
