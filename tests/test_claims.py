"""The verdicts, and the document that shows them."""

import math
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from deltaparse import read
from deltaparse.config.reading import read_yaml
from deltaparse.files import resource_table
from deltaparse.hashes import sha256
from deltaparse.report.render import Table
from deltaparse.study.analysis.claims import Claim, holds, verdict
from deltaparse.study.analysis.document import Document
from deltaparse.study.formats import read_scores, read_trees, write_scores
from deltaparse.study.runs.audit import identifier
from deltaparse.study.runs.provenance import read_record, write_record
from deltaparse.study.runs.rebuilding import replay
from helpers import FINISHED, REPOSITORY, make, pending, record, run, table, tiny_values

REFERENCE = REPOSITORY / "results/reference"
NEEDS_POPPLER = pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")


def text_of(pdf):
    return run("pdftotext", "-raw", pdf, "-").stdout


def claims(root):
    return table(root, "claims").set_index("claim")


def figures_of(root, claim):
    return [float(figure) for figure in re.findall(r"[+-]?\d\.\d+", claims(root).loc[claim, "ours"])]


@pytest.mark.parametrize(
    ("rule", "inside", "outside", "across"),
    [
        ("above 0", (0.1, 0.2), (-0.2, -0.1), (0, 0)),
        ("below 0.04", (-0.1, 0.03), (0.05, 0.1), (0.03, 0.05)),
        ("within 0.2 of 1.14", (0.95, 1.3), (0.8, 0.9), (0.5, 2)),
    ],
)
def test_a_check_is_settled_only_by_its_whole_interval(rule, inside, outside, across):
    assert [holds(rule, *ends) for ends in (inside, outside, across, (math.nan, math.nan))] == [True, False, None, None]


def test_a_verdict_needs_all_of_its_checks_or_most():
    assert [holds("away from 0", *ends) for ends in ((-2, -1), (1, 2), (-1, 1))] == [True, True, None]
    for outcomes, by_all, by_most in (
        ([True, True, True], "reproduced", "reproduced"),
        ([True, True, False], "not reproduced", "reproduced"),
        ([True, None, None], "undecided", "undecided"),
        ([True, True, False, False], "not reproduced", "not reproduced"),
    ):
        assert (verdict(outcomes, "all"), verdict(outcomes, "most")) == (by_all, by_most)


def test_a_rules_published_figure_is_the_cited_one():
    sources = read_yaml(REPOSITORY / "resources/claims.yaml")
    cited = {(row["dataset"], float(row["value"])) for row in resource_table("published.tsv")}
    entries = map(Claim.model_validate, sources["delta-energy paper"] + sources["CPMI study"])
    near = [(claim.datasets[0], float(claim.rule.split()[-1])) for claim in entries if claim.rule.startswith("within")]
    assert len(near) > 8 and {(dataset, value) for dataset, value in near if value} <= cited


def test_better_scores_change_the_verdicts(finished, tmp_path):
    """The tiny models know nothing. Scores that know the gold edges separate them best."""
    root, name = shutil.copytree(finished, tmp_path / "run"), "scores/demo/delta-energy/seed0"
    rows, identity = read_scores(root / f"{name}.parquet")
    for sentence in read(root / "sentences/demo.conllu"):
        matrices = rows[sentence.text.key].matrices
        matrices["score"] = matrices["score"].copy()
        for edge in sentence.edges:
            matrices["score"][edge] += 100
    write_scores(root / f"{name}.parquet", rows, identity)
    gathered = read_record(root / f"provenance/{name}.json")
    gathered["outputs"][f"{name}.parquet"] = sha256(root / f"{name}.parquet")
    write_record(root / f"provenance/{name}.json", gathered)
    claimed = record(root, "tables/claims")
    for job in ("trees/demo/delta-energy", "trees/demo/cmi"):
        replay(record(root, job), root)
    replay(claimed, root)
    replay(record(root, "tables/findings"), root)
    before, after = (table(folder, "findings").set_index("topic")["finding"] for folder in (finished, root))
    assert "is not reproduced" in before["main claim 1"] and "is reproduced" in after["main claim 1"]
    assert before["data"] == after["data"]
    for claim in ("Delta-energy separates dependencies best.", "Delta-energy leads the other two scores."):
        assert claims(finished).loc[claim, "verdict"] != "reproduced" == claims(root).loc[claim, "verdict"]


@pytest.mark.slow
def test_the_sampler_decides_the_claims_that_it_can(model, finished, tmp_path):
    chain = {"method": "delta-energy", "estimator": "mh", "samples": 8, "thinning": 1, "burn_in": 2, "tries": 2}
    only = {"systems": ["delta-energy", "perturbed-masking", "pmi", "chain"]}
    values = tiny_values(model, scorers={"chain": chain}, report={"sampler": "chain"}, only=only)
    values["systems"] = values.get("systems", {}) | {"chain": {"scores": ["chain"], "constraints": "paper"}}
    root, name = make(values, tmp_path, "tables/claims.tsv"), "scores/demo/chain/seed0"
    rows, identity = read_scores(root / f"{name}.parquet")
    sentences = list(read(root / "sentences/demo.conllu"))
    for sentence in sentences:
        matrices = rows[sentence.text.key].matrices
        matrices["score"] = np.where(np.isnan(matrices["score"]), np.nan, 0.01)
        for edge in sentence.edges:
            matrices["score"][edge] += 100
        first = sentence.text.scored[0]
        matrices["score"][first, :] *= 0
        matrices["score"][:, first] *= 0
    write_scores(root / f"{name}.parquet", rows, identity)
    gathered = read_record(root / f"provenance/{name}.json")
    gathered["outputs"][f"{name}.parquet"] = sha256(root / f"{name}.parquet")
    write_record(root / f"provenance/{name}.json", gathered)
    claimed = record(root, "tables/claims")
    for trees in {source["path"].partition(".")[0] for source in claimed["inputs"].values()}:
        if trees.startswith("trees/demo/chain"):
            replay(record(root, trees), root)
    replay(claimed, root)

    separates = claims(root).loc["Delta-energy separates dependencies best."]
    assert separates["verdict"] == "reproduced" and "chain" in separates["ours"] and separates["further_evidence"]
    (orphans,) = claims(root).query("ours.str.contains('no score')").index
    words = sum(len(sentence.text.scored) for sentence in sentences)
    assert figures_of(root, orphans)[0] == pytest.approx(len(sentences) / words, abs=6e-4)
    assert claims(root).loc[orphans, "verdict"] == "reproduced"
    assert claims(finished).loc[orphans, "ours"] == "not run: only the paper's sampler gives scores of zero"
    assert list(claims(root).index) == list(claims(finished).query("source == 'delta-energy paper'").index)


def test_the_statistics_are_those_of_the_tables_and_of_the_trees(finished):
    (effect,) = table(finished, "effects").itertuples()
    separates, leads = "Delta-energy separates dependencies best.", "Delta-energy leads the other two scores."
    assert figures_of(finished, separates)[:3] == pytest.approx(effect[-3:], abs=0.006)
    assert figures_of(finished, leads)[:3] == pytest.approx([effect.gain, effect.gain_low, effect.gain_high], abs=6e-4)

    gold, found = list(read(finished / "sentences/demo.conllu")), []
    for system, variant in (("delta-energy", "paper"), ("perturbed-masking", "gold-root")):
        trees = read_trees(finished / f"trees/demo/{system}.parquet")[variant][0]
        hits = [
            edge in tree.edges
            for number, tree in trees.items()
            for edge, relation in gold[number].edges.items()
            if relation in ("aux", "case", "cc", "cop", "det", "mark")
        ]
        found.append(np.mean(hits))
    assert figures_of(finished, "Delta-energy trails perturbed masking on functional relations.")[0] == pytest.approx(
        found[0] - found[1], abs=6e-4
    )


def test_a_claim_says_how_the_run_differs_or_why_it_was_not_run(finished):
    rows = claims(finished)
    differs = rows.loc["Delta-energy has the published UUAS.", "differs"].split("; ")
    assert {"demo in place of ewt-dev-10", "tiny-gpt2 in place of gpt2-large"} < set(differs)
    assert "sweep in place of the sampler" in differs
    licensed = rows.loc["Delta-energy has the published UUAS on WSJ-10."]
    assert licensed["ours"] == "not run: needs a licensed copy" and pd.isna(licensed["verdict"])
    assert not rows.loc["CPMI trees are no better than linking adjacent words.", "ours"].startswith("not run: ")


def test_the_papers_claims_are_the_same_in_every_run(finished):
    ours, references = (claims(root).query("source == 'delta-energy paper'") for root in (finished, REFERENCE))
    assert list(ours.index) == list(references.index) and len(ours) > 20


@pytest.mark.parametrize("number", range(1, 6))
def test_the_papers_tables_are_narrow_and_their_captions_short(finished, number):
    for root in (finished, REFERENCE):
        caption, *lines = (root / f"tables/table{number}.md").read_text().splitlines()
        assert len(caption.split()) <= 60 and sum(line.startswith("- ") for line in lines) <= 2
        assert 5 <= max(line.count("|") for line in lines) - 1 <= 8


def test_the_papers_rows_come_first(finished):
    lines = (finished / "tables/table2.md").read_text().splitlines()[4:]
    names = [line.split("|")[1].strip() for line in lines]
    papers = ["Delta-energy", "PMI", "Perturbed masking", "Adjacent words"]
    assert names[:6] == ["*The paper's systems*", *papers, "*Other systems*"]


@NEEDS_POPPLER
def test_the_document_has_every_table_and_figure_over_its_origin(finished):
    text = text_of(finished / "replication.pdf")
    for name in (*(f"{kind}s/{kind}{n}" for kind in ("table", "figure") for n in range(1, 6)), "tables/cpmi-models"):
        job = record(finished, name)
        assert f"deltaparse audit {name}." in text and job["script"] in text
        assert identifier(job) in text
    assert (
        identifier(record(finished, "tables/table2"))
        in run("deltaparse", "audit", finished / "tables/table2.tsv").stdout
    )
    assert f"{figures_of(finished, 'Delta-energy has the published UUAS.')[0]:.3f}" in text
    assert "audit passed" in run("deltaparse", "audit", finished / "replication.pdf").stdout


@NEEDS_POPPLER
def test_the_reference_document_is_short_and_opens_with_its_findings():
    text = text_of(REFERENCE / "replication.pdf")
    assert 6 <= text.count("\f") <= 16
    assert len(re.findall(r"\b(?=\d*[a-f])[0-9a-f]{6,}\b", text)) <= 30
    first_page = "".join(text.partition("\f")[0].split())
    findings = table(REFERENCE, "findings")["finding"]
    assert 6 <= len(findings) <= 10 and all("".join(sentence.split())[:30] in first_page for sentence in findings)


def test_the_manuals_lines_of_pandas_give_the_tables_figures(finished, monkeypatch, tmp_path):
    manual = (REPOSITORY / "docs/reproduce.md").read_text()
    (block,) = [code for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "pair-scores" in code]
    (tmp_path / "results").mkdir()
    (tmp_path / "results/demo").symlink_to(finished)
    monkeypatch.chdir(tmp_path)
    exec(block, names := {})
    assert set(names["pairs"].columns) == {
        *("dataset", "system", "sent_id", "first_id", "second_id", "score", "is_gold", "is_predicted")
    }
    for name, measure in (("table1", "d"), ("table2", "uuas")):
        published = table(finished, name).drop_duplicates("system").set_index("system")
        shared = published.index.intersection(["delta-energy", "pmi", "perturbed-masking"])
        column = {"d": "cohens_d"}.get(measure, measure)
        assert len(shared) == 3
        assert names[measure][shared].tolist() == pytest.approx(published[column][shared].tolist(), abs=1e-4)


@NEEDS_POPPLER
def test_users_text_stays_text_in_a_document(tmp_path):
    words = ["#panic()", '"a"', "\\u{41}", "*b*", "$x$", "<c>", "@d", "//e", "]f", "g\x07"]
    Table('#panic() "*"', pd.DataFrame(), [["word", "$"], *([word, "1"] for word in words), ["#panic()"]], words).save(
        tmp_path / "tables/mine"
    )
    write_record(tmp_path / "provenance/tables/mine.json", {"script": "#panic().py", "inputs": {}})
    document = Document(tmp_path, [tmp_path / "tables/mine.typ"], "#panic()", "*")
    document.section("= #panic()", ["#panic()"], "tables/mine", "tables/absent")
    document.section("Empty", ["Left out."], "figures/absent")
    document.save(tmp_path / "mine.pdf")
    shown = text_of(tmp_path / "mine.pdf").split()
    assert set(words[:-1]) <= set(shown) and "Empty" not in shown


@pytest.mark.slow
def test_a_study_that_was_run_stays_in_the_document(model, finished):
    assert pending(tiny_values(model, **FINISHED), finished) == {}


@pytest.mark.slow
def test_the_ladder_sets_estimates_against_the_last_though_an_earlier_one_costs_more(model, finished, tmp_path):
    root = shutil.copytree(finished, tmp_path / "run")
    scorers = {"rough": {"method": "delta-energy", "estimator": "joint", "candidates": 8, "subsample": 12}}
    report = {"ladder": ["rough", "delta-energy"], "effects": [["rough", "delta-energy"]]}
    systems = {"rough": {"scores": ["rough"], "constraints": "paper", "tables": []}}
    make(tiny_values(model, scorers=scorers, systems=systems, report=report, **FINISHED), root, "ladder", "effects")
    first, last = table(root, "ladder", "figures").itertuples()
    paired = table(root, "effects").iloc[-1]
    assert (first.system, last.system) == ("rough", "delta-energy") and first.pieces > last.pieces
    expected = paired[["d", "other_d", "uuas", "other_uuas", "d_gain_low"]].tolist()
    assert [first.d, last.d, first.uuas, last.uuas, first.d_gain_low] == pytest.approx(expected)
    caption = (root / "figures/ladder.caption.txt").read_text()
    assert "on 12 sentences" in caption
    assert (f"Cohen's d levels off at “{first.run_with}”" in caption) == (paired["d_gain_high"] >= 0)
