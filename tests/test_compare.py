"""`evaluate` against the official scorer, `compare`, and the workflow's `only` and `compare`."""

import json
import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest
import yaml
from scipy.stats import kstest
from udtools import udeval

from deltaparse import DeltaparseError, compare_files, evaluate_files
from deltaparse.config.merging import merge, read_values
from deltaparse.evaluate import holm
from deltaparse.evaluate.compare import Comparison
from deltaparse.studies import plan_studies
from deltaparse.treebank.read import read
from helpers import conllu, make, pending, run, snakemake, table, tiny_values
from tiny import DEMO, TRAIN


def random_treebank(text, rng):
    """The text cut at random into sentences, tokens and multiword tokens, under random trees.

    No sentence starts with a multiword token: the official scorer may match its words with the sentence before.
    """
    tokens = []
    while text:
        size = rng.choice([1, 2, 2, 2, 3])
        tokens.append((text[:size], rng.choices("aAb", k=rng.choice([2, 3])) if rng.random() < 0.2 else []))
        text = text[size:]
    blocks = []
    while tokens:
        size = rng.choice([2, 3, 3, 3])
        own, tokens, lines, number = tokens[:size], tokens[size:], [], 0
        for form, words in [(own[0][0], []), *own[1:]]:
            lines += [f"{number + 1}-{number + len(words)}\t{form}" + "\t_" * 8] * bool(words)
            for word in words or [form]:
                head, number = rng.randint(1, number) if number else 0, number + 1
                tag, relation = rng.choice(["NOUN", "VERB"]), rng.choice(["obj", "obj:x", "nmod"]) if head else "root"
                lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
        blocks.append("\n".join(lines) + "\n\n")
    return "".join(blocks)


@pytest.mark.parametrize("seed", range(25))
def test_files_are_aligned_as_the_official_scorer_aligns_them(tmp_path, seed):
    rng, paths = random.Random(seed), [tmp_path / "gold", tmp_path / "ours"]
    text = "".join(rng.choices("ab", k=150))
    for path in paths:
        path.write_text(random_treebank(text, rng))
    official = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in paths))
    found = evaluate_files(*paths)
    for name in ("Tokens", "Sentences", "Words", "UPOS", "UAS", "LAS"):
        expected = {measure: getattr(official[name], measure) for measure in ("precision", "recall", "f1")}
        assert found["conll18"][name.lower()] == pytest.approx(expected), name
    assert (found["uas"], found["las"]) == pytest.approx((official["UAS"].recall, official["LAS"].recall))


def test_directed_measures_by_hand(tmp_path):
    (gold := tmp_path / "gold").write_text(conllu("a/X/2 b/X/0 c/X/2 ./PUNCT/2", "d/X/0 e/X/1"))
    (ours := tmp_path / "ours").write_text(
        conllu("a/X/2 b/X/0 c/X/2 ./PUNCT/3", "d/X/2 e/X/0").replace("dep", "obj", 1)
    )
    found = evaluate_files(gold, ours)
    assert [found[key] for key in ("uuas", "uas", "las", "root_accuracy")] == [1, 3 / 5, 2 / 5, 1 / 2]
    assert found["directed_by_length"] == {1: {"words": 3, "uas": 2 / 3, "las": 1 / 3}}


def test_a_short_sentence_may_be_missing_even_where_the_next_starts_like_it(tmp_path):
    (gold := tmp_path / "gold").write_text(conllu("Hi/INTJ/0", "Hi/INTJ/0 all/PRON/1"))
    (ours := tmp_path / "ours").write_text(conllu("Hi/INTJ/0 all/PRON/1"))
    assert evaluate_files(gold, ours)["sentences"] == 1


def test_evaluation_holds_no_sentence(tmp_path):
    def peak(copies):
        (path := tmp_path / "many").write_text(DEMO.read_text() * copies)
        tracemalloc.start()
        evaluate_files(path, path)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert (peak(12) - peak(2)) / (10 * 42) < 2000


def test_compare_by_hand(tmp_path):
    gold, worse = "a/X/2 b/X/0 c/X/2 d/X/2", "a/X/3 b/X/0 c/X/2 d/X/3"
    files = {"gold": [gold] * 12, "a": [gold] * 12, "b": [gold] * 2 + [worse] * 10}
    for name, sentences in files.items():
        (tmp_path / name).write_text(conllu(*sentences))
    found = json.loads(run("deltaparse", "compare", "gold", "a", "b", "--json", cwd=tmp_path).stdout)
    assert (found["a"]["uuas"], found["b"]["uuas"], found["difference"]) == pytest.approx((1, 16 / 36, 20 / 36))
    assert 0.3 < found["ci_low"] < found["difference"] < found["ci_high"] < 0.67
    assert found["p"] == pytest.approx(2 / 2**10, abs=0.002)
    assert found["by_length"]["2"]["difference"] == pytest.approx(10 / 12)
    assert found["by_length"]["2"]["p_corrected"] == pytest.approx(3 * found["by_length"]["2"]["p"], abs=0.003)
    assert found["most_different"][0] == {
        "sentence": "gold, line 11",
        "text": "a b c d",
        "edges": 3,
        "correct_a": 3,
        "correct_b": 1,
    }
    assert "+0.556 [" in run("deltaparse", "compare", "gold", "a", "b", cwd=tmp_path).stdout
    with pytest.raises(DeltaparseError, match="must be a file"):
        compare_files("-", tmp_path / "a", tmp_path / "b")


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.slow
def test_p_is_uniform_and_corrected_tests_keep_their_level_under_the_null():
    """The systems are equally good, and each does well or badly on a whole sentence, so edges are not independent."""
    rng, sentences, found = np.random.default_rng(0), list(read(DEMO)) * 4, []
    for _ in range(150):
        trees = (
            (gold, *({edge for edge in gold.edges if rng.random() < skill} for skill in rng.random(2)))
            for gold in sentences
        )
        found.append(Comparison.of(trees, longest=2).summary())
    assert kstest([each["p"] for each in found], "uniform").pvalue > 0.01
    assert np.mean([each["ci_low"] <= 0 <= each["ci_high"] for each in found]) == pytest.approx(0.95, abs=0.045)
    findings = [min(row["p_corrected"] for row in each["by_relation"].values()) < 0.05 for each in found]
    assert np.mean(findings) <= 0.08


@pytest.mark.slow
@pytest.mark.parametrize("system", ["one-pass", "forward-cmi", "rules"])
def test_one_new_dataset_and_one_system_are_a_few_jobs(tmp_path, system):
    own = {
        "datasets": {"mine": {"source": str(DEMO), "train": str(TRAIN)}},
        "only": {"datasets": ["mine"], "systems": [system]},
    }
    jobs = pending(merge(read_values(), own), tmp_path)
    assert jobs.get("score", 0) + jobs.get("score_on_cpu", 0) <= 6 and sum(jobs.values()) <= 31
    assert jobs["table4"] == jobs["select_sentences"] == jobs["replication"] == 1


@pytest.mark.slow
def test_a_dataset_with_no_train_file_gets_every_table_and_says_what_is_left_out(model, tmp_path):
    values = tiny_values(model, datasets={"mine": {"source": str(DEMO), "subsample": 6}}, only={"datasets": ["mine"]})
    values["systems"] |= dict.fromkeys(
        ["best", "best-control", "cmi", "masked-embedding", "mlmbias", "conditional-pmi", "random"]
    )
    values["report"]["grid"] = ["none"]
    said = snakemake(values, tmp_path).stderr
    assert "mine has no train treebank, so these are left out there: corpus-pmi, dmv" in said
    assert set(table(tmp_path, "summary")["dataset"]) == {"mine"} and not (tmp_path / "sentences/demo.conllu").exists()
    assert "on mine" in (tmp_path / "figures/figure3.caption.txt").read_text()
    assert {"rules", "pmi", "delta-energy"} <= set(table(tmp_path, "table2").dropna(subset="uuas")["system"])


@pytest.mark.parametrize("section", ["datasets", "scorers", "systems", "constraints", "models"])
def test_any_entry_may_be_set_to_null(section):
    defaults = read_values()
    for name in defaults[section].keys() - {"target", "proposal", "none"}:
        study = plan_studies(merge(defaults, {section: {name: None}})).inventory
        assert name not in getattr(study.config, section)
        assert section != "systems" or name not in study.systems


@pytest.mark.slow
def test_null_takes_along_the_tables_that_need_it(tmp_path):
    gone = yaml.safe_load("""
        datasets: {mine: {source: resources/demo-test.conllu}, ewt-dev-10: , ewt-test-10: , pud: , example: , ewt-dev: }
        scorers: {delta-energy: , perturbed-masking: }
    """)
    jobs = Counter(pending(merge(read_values(), gone), tmp_path, "all", "cpmi", "languages"))
    assert [jobs[name] for name in ("table2", "figure3", "table3", "table5", "figure1", "figure4")] == [
        1,
        1,
        0,
        0,
        0,
        0,
    ]


@pytest.mark.slow
def test_models_are_compared_with_all_else_equal(model, tmp_path):
    """The dataset's own settings for the scorer hold for both."""
    datasets = {"demo": {"scorers": {"forward-cmi": {"window": 2}}}}
    values = tiny_values(model, datasets=datasets, compare=["target", str(model("llama"))])
    root = make(values, tmp_path, "compare")
    assert "differ in: target (tiny-gpt2 / tiny-llama). All other" in (root / "tables/compare.md").read_text()
    assert (root / "tables/compare.md").read_text().count("window 2") == 2
    rows = table(root, "compare").groupby("by")
    whole = rows.get_group("all").iloc[0]
    assert (whole["a"], whole["b"]) == ("tiny-llama", "tiny-gpt2") and whole["difference"] != 0
    assert np.average(
        rows.get_group("length")["difference"], weights=rows.get_group("length")["edges"]
    ) == pytest.approx(whole["difference"], abs=1e-5)

    values["scorers"]["other"] = {"method": "forward-cmi", "target": str(model("llama")), "candidates": 8}
    make(values | {"compare": {"systems": ["forward-cmi", "other"]}}, root, "compare")
    caption = (root / "figures/compare.caption.txt").read_text()
    assert all(setting in caption for setting in ("constraints.leaves (ADP", "window (2 / none)", "target (tiny-gpt2"))
