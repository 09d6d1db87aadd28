"""Tables, figures and statistics, from runs with tiny models."""

import re
import shutil
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager

from deltaparse.config.merging import read_values
from deltaparse.config.reading import read_yaml
from deltaparse.evaluate import bootstrap_interval, cohens_d, paired_test
from deltaparse.report.arcs import to_tikz
from deltaparse.report.plot import Plot, legend_above, look, panels, style
from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.evidence import Wording
from deltaparse.study.counts import FACTS
from deltaparse.study.formats import read_scores, read_trees
from deltaparse.study.plan.dealing import balance
from deltaparse.treebank.read import read, read_string
from helpers import FINISHED, PLUGINS, REPOSITORY, conllu, failure, make, record, run, table, tiny_values
from tiny import DEMO, TRAIN

NASTY = ["<script>", "50%", "a_b", "$x$", "=SUM(A1)", "\\foo{", "a|b", "$\\bad$"]
LIGATURES = ['"no"', "a--b", "x---y"]


def test_statistics():
    assert cohens_d([1, 2, 3], [0, 1, 2, 1]) == pytest.approx(1 / 0.8**0.5)
    differences = [3, 1, -1, 2, 0, 2, 1, -2]
    signs = np.array(list(product((1, -1), repeat=8)))
    assert paired_test(differences) == pytest.approx((np.abs(signs @ differences) >= 6).mean(), abs=0.02)
    assert paired_test([0, 0]) == 1
    # 400 fair coins, each worth five edges: the sentence is the unit.
    assert bootstrap_interval([0, 5] * 200, [5] * 400) == pytest.approx((0.451, 0.549), abs=0.006)


def test_every_table_and_figure_is_made(finished):
    for number in range(1, 6):
        for name in (
            *(f"tables/table{number}.{s}" for s in ("tsv", "md", "tex")),
            *(f"figures/figure{number}.{s}" for s in ("pdf", "png", "tsv", "caption.txt")),
        ):
            assert (finished / name).stat().st_size
    assert len(table(finished, "table3").dropna(subset="pos").groupby(["pos", "adjacent", "function"])) == 8
    assert set(table(finished, "cpmi-training")["measure"]) == {"perplexity", "tagging accuracy"}
    assert table(finished, "cpmi-lengths", "figures").groupby("system")["share"].sum().tolist() == pytest.approx(
        [1] * 5
    )
    agreement = table(finished, "cpmi-agreement", "figures").set_index(["system", "other"])["shared_edges"]
    assert (
        agreement["word2vec", "word2vec"] == 1 > agreement["word2vec", "adjacent"] == agreement["adjacent", "word2vec"]
    )


def test_the_cpmi_studys_intervals_are_those_of_resampled_sentences(finished):
    sentences, rng = list(read(DEMO)), np.random.default_rng(1)
    variant = read_trees(finished / "trees/demo/word2vec/cpmi/all.parquet")["score-signed-sum-projective"]
    counts = []
    for number, tree in variant[0].items():
        gold, words = sentences[number].edges, sentences[number].text.scored
        ours, adjacent = set(tree.edges), set(pairwise(words))
        subjects = {edge for edge in gold if gold[edge] == "nsubj"}
        gains = [len(ours & wanted) - len(adjacent & wanted) for wanted in (set(gold), subjects)]
        counts.append((len(ours), len(ours & adjacent), len(gold), gains[0], len(subjects), gains[1]))
    sums = rng.choice(counts, (4000, len(counts))).sum(1)
    near, gain, subject_gain = np.percentile(sums[:, 1::2] / sums[:, ::2], [2.5, 97.5], axis=0).T

    for name, folder, row, prefix, expected in (
        ("cpmi-lengths", "figures", "length == 1", "ci", near),
        ("cpmi-agreement", "figures", "other == 'adjacent'", "ci", near),
        ("cpmi-models", "tables", "sentences > 0", "gain", gain),
        ("cpmi-relations", "figures", "relation == 'nsubj'", "gain", subject_gain),
    ):
        found = table(finished, name, folder).query(f"system == 'word2vec' and {row}").iloc[0]
        assert found[[f"{prefix}_low", f"{prefix}_high"]].tolist() == pytest.approx(expected, abs=0.025), name


def test_table_2_counts_what_the_trees_hold(finished):
    rows, sentences = table(finished, "table2").set_index("system"), list(read(DEMO))
    edges = sum(len(sentence.edges) for sentence in sentences)
    trees = read_trees(finished / "trees/demo/forward-cmi.parquet")["leaves"]
    by_seed = [
        sum(len(set(tree.edges) & set(sentences[n].edges)) for n, tree in trees[seed].items()) / edges
        for seed in (0, 1)
    ]
    ours = rows.loc["forward-cmi"]
    assert (ours["uuas"], ours["seed_sd"]) == pytest.approx((by_seed[0], np.std(by_seed, ddof=1)), abs=1e-5)
    assert ours["ci_low"] < ours["uuas"] < ours["ci_high"]
    assert ours["control_uuas"] == rows.loc["control: distance, leaves", "uuas"] > rows.loc["adjacent", "uuas"]
    assert rows.loc["control: distance, gold-root", "uuas"] > 0.4
    assert rows.loc["delta-energy", "published"] == 0.631
    assert pd.isna(rows.loc["pmi", "seed_sd"])
    targets = table(finished, "summary").fillna({"target": ""}).groupby("system")["target"].unique()
    assert [list(targets[name]) for name in ("delta-energy", "best", "pmi")] == [["tiny-gpt2"], ["tiny-gpt2"], [""]]


def test_table_4_says_what_differs_and_what_was_not_run(finished):
    text = (finished / "tables/table4.md").read_text()
    for words in (
        "demo (42 sentences)",
        "not run: needs a licensed copy",
        "(n=10)",
        "2 sweeps",
        "gold root",
        "tiny-gpt2",
    ):
        assert words in text
    assert {"mlmbias", "conditional-pmi", "corpus-pmi", "dmv", "lcdmv"} <= set(
        table(finished, "table4").dropna(subset="uuas")["system"]
    )


@pytest.mark.slow
def test_one_shard_and_seven_agree(model, tmp_path):
    """The stated tolerance for float32: 1e-4."""
    files = ["trees/demo/delta-energy/paper.parquet", "trees/demo/best/best.parquet"]
    one, seven = (make(tiny_values(model, shards=n), tmp_path / str(n), *files) for n in (1, 7))
    for file in files:
        edges = [
            [tree.edges for seeds in read_trees(root / file).values() for tree in seeds[0].values()]
            for root in (one, seven)
        ]
        assert edges[0] == edges[1]
    for scorer in ("delta-energy", "forward-cmi"):
        ours, theirs = (read_scores(root / f"scores/demo/{scorer}/seed0.parquet")[0] for root in (one, seven))
        assert len(ours) == 42
        for key, scores in ours.items():
            assert scores.matrices["score"] == pytest.approx(theirs[key].matrices["score"], abs=1e-4, nan_ok=True)


def test_shards_are_balanced_by_cost_and_may_be_empty():
    costs = {"a": 9, "b": 5, "c": 4, "d": 1, "e": 1}
    assert [sum(costs[key] for key in shard) for shard in balance(costs, 2)] == [10, 10]
    assert sorted(map(len, balance(costs, 7))) == [0, 0, 1, 1, 1, 1, 1]


@pytest.mark.slow
def test_a_users_scorer_and_a_licensed_treebank_join_the_tables(model, finished, tmp_path):
    root, penn = shutil.copytree(finished, tmp_path / "run"), tmp_path / "wsj 23.conllx"
    words = [("Oil", "NN", 4), ("and", "CC", 1), ("gas", "NN", 1), ("rose", "VBD", 0), ("''", "''", 4)]
    penn.write_text("".join(f"{n}\t{w}\t_\t{t}\t{t}\t_\t{h}\tdep\t_\t_\n" for n, (w, t, h) in enumerate(words, 1)))
    datasets = {
        "wsj-10": {"source": {"path": str(penn)}, "train": {"path": str(TRAIN)}},
        "bare": {"source": str(DEMO), "subsample": 2, "train": {"path": None}},
    }
    make(
        tiny_values(model, scorers={"mine": {"method": f"{PLUGINS}:noisy"}}, datasets=datasets, **FINISHED),
        root,
        "table4",
        "grid",
    )
    rows = table(root, "table4").set_index(["dataset", "system"])
    assert tuple(rows.loc[("wsj-10", "adjacent"), ["sentences", "edges", "uuas"]]) == pytest.approx(
        (1, 3, 1 / 3), abs=1e-5
    )
    assert rows.loc["wsj-10"]["uuas"].notna().all()
    assert rows.loc[("bare", "forward-cmi"), "note"] == "not run: needs a lexicon"
    assert len(table(root, "grid").query("system == 'mine'").dropna(subset="p")) == 6
    assert str(PLUGINS.parent) not in "".join(path.read_text() for path in (root / "provenance").rglob("*.json"))


@pytest.mark.slow
def test_causal_scorers_run_on_a_language_with_a_held_out_lexicon(model, tmp_path):
    held_out = {"source": str(DEMO), "max_words": 9, "subsample": 5, "lexicon": "held-out", "tables": False}
    cpmi = {"languages": ["other"], "systems": ["forward-cmi", "delta-energy"], "scorers": {"mbert": {"context": 20}}}
    make(tiny_values(model, datasets={"other": held_out}, cpmi=cpmi), tmp_path, "cpmi-languages")
    assert {"forward-cmi", "delta-energy", "mbert"} <= set(
        table(tmp_path, "cpmi-languages").query("sentences == 5")["system"]
    )
    assert "Sentences have up to 9 words" in (tmp_path / "tables/cpmi-languages.md").read_text()
    evaluated = list(read(tmp_path / "sentences/other.conllu"))
    rest = [s for s in read(DEMO) if s.forms not in {each.forms for each in evaluated}]
    entries = {(s.text.words[at], s.text.tags[at]) for s in rest for at in s.text.scored}
    assert record(tmp_path, "lexicons/other-held-out")["facts"]["entries"] == len(entries)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [("a/X/_ b/X/_", "no gold trees"), ("_/X/0 _/X/1", "text is withheld"), ("a/X/0", "no sentence has")],
)
def test_unusable_treebanks_stop_before_any_model(model, tmp_path, text, message):
    (path := tmp_path / "mine.conllu").write_text(conllu(text))
    assert message in failure(
        tiny_values(model, datasets={"demo": {"source": str(path)}}), tmp_path, "sentences/demo.conllu"
    )


@pytest.mark.slow
def test_a_tiny_treebank_of_awkward_words_makes_every_figure(model, tmp_path):
    (path := tmp_path / "odd.conllu").write_text(conllu(" ".join(f"{word}/NOUN/{n}" for n, word in enumerate(NASTY))))
    make(
        tiny_values(model, datasets={name: {"source": str(path)} for name in ("demo", "example")}),
        tmp_path,
        *(f"figure{n}" for n in range(1, 6)),
        "table1",
    )
    assert set(table(tmp_path, "figure1", "figures")["first_word"]) == {
        "'" * (word[0] == "=") + word for word in NASTY[:-1]
    }
    if shutil.which("pdftotext"):
        assert set(NASTY) <= set(run("pdftotext", "-raw", tmp_path / "figures/figure1.pdf", "-").stdout.split())
        assert "Nothing to show" in run("pdftotext", tmp_path / "figures/figure2.pdf", "-").stdout


def test_only_a_scorer_with_a_model_has_a_precision():
    def note(method, models):
        scorer = {"name": "mine", "settings": {"method": method}, "models": models, "precisions": ["half"]}
        return notes.models_and_settings(FACTS | {"scorers": [scorer]})

    assert (note("corpus-pmi", []), note("pmi", ["bert"])) == ("", "bert, half precision")


def test_a_sample_is_named_once_however_many_rows_have_it():
    def result(label, sentences):
        return FACTS | {"label": label, "title": label, "dataset": "a", "sentences": sentences, "dataset_sentences": 9}

    said = " ".join(notes.samples([result("whole", 9), result("first", 5), result("second", 5)]))
    assert said.count("5") == 1 and "first" in said and "second" in said and "whole" not in said


@pytest.mark.parametrize(("precisions", "named"), [(["half"], False), (["int8"], True), (["float32", "int8"], True)])
def test_int8_is_named_beside_the_result_and_its_verdicts(precisions, named):
    scorer = {"name": "pmi", "settings": {"method": "pmi"}, "models": ["bert"], "precisions": precisions}
    facts = FACTS | {"scorers": [scorer]}
    assert notes.in_brief(facts) == ("bert, int8" if named else "bert")
    wording = Wording([("*", {"models": ["bert"]})], is_other_data=False)
    assert ("int8" in wording.differs([facts | {"dataset": "a", "cite": "a"}])) == named


def test_markdown_cells_stay_text():
    text = Table("t", pd.DataFrame(), [["a"], *([word] for word in NASTY)]).to_markdown()
    assert all(escaped in text for escaped in (r"\<script>", r"a\_b", r"\$x\$", r"a\|b"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no LaTeX")
def test_tables_and_tikz_compile(finished, tmp_path):
    (sentence,) = read_string(conllu(" ".join(f"{word}/NOUN/{n}" for n, word in enumerate(NASTY))))
    parts = [
        to_tikz(sentence, [(0, 1), (0, 2)]),
        to_tikz(*read_string(conllu(" ".join(f"{word}/X/_" for word in LIGATURES))), []),
        Table("50%", pd.DataFrame(), [["[a]"], *zip(NASTY)], NASTY).to_latex(),
    ]
    parts += [path.read_text() + r"\clearpage" for path in sorted(finished.glob("tables/*.tex"))]
    (tmp_path / "all.tex").write_text(
        "\n".join(
            [r"\documentclass{article}\usepackage{booktabs,graphicx,tikz}\begin{document}", *parts, r"\end{document}"]
        )
    )
    run("pdflatex", "-halt-on-error", "all.tex", cwd=tmp_path)
    assert all(
        word in run("pdftotext", "all.pdf", "-", cwd=tmp_path).stdout
        for word in ("<script>", "50%", "=SUM(A1)", *LIGATURES)
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no LaTeX")
def test_the_main_tables_fit_a_two_column_page(finished, tmp_path):
    """The page has the measures of ACL's style. A table that is too wide shows that the check can fail."""

    def faults(paths):
        page = r"\documentclass[11pt,twocolumn]{article}\usepackage{booktabs,graphicx}"
        page += r"\textwidth=16cm\columnsep=0.6cm\textheight=24.7cm"
        tables = "".join(path.read_text() + r"\clearpage" for path in paths)
        (tmp_path / "page.tex").write_text(rf"{page}\begin{{document}}{tables}\end{{document}}")
        return re.findall(
            "Overfull.*|Float too large.*", run("pdflatex", "-halt-on-error", "page.tex", cwd=tmp_path).stdout
        )

    paths = [
        root / f"tables/table{n}.tex" for root in (finished, REPOSITORY / "results/reference") for n in range(1, 6)
    ]
    assert faults(paths) == []
    for path in paths:
        source = path.read_text()
        assert rf"\label{{tab:{path.stem}}}" in source and r"\toprule" in source
        assert "control: distance" not in source and bool(re.search("& control|Control &", source)) == (
            path.stem != "table1"
        )
    (wide := tmp_path / "wide.tex").write_text(r"\begin{tabular}{l}" + "word " * 60 + r"\end{tabular}")
    assert faults([wide])


def test_figures_have_a_columns_width_intervals_and_a_caption_beside_them(finished):
    for number in range(1, 6):
        page = re.search(rb"MediaBox \[ 0 0 ([\d.]+)", (finished / f"figures/figure{number}.pdf").read_bytes())
        assert float(page[1]) == pytest.approx(72 * 3.03)
        caption = (finished / f"figures/figure{number}.caption.txt").read_text()
        assert len(caption.split()) < 70
        if shutil.which("pdftotext"):
            assert "tiny-gpt2" in caption + run("pdftotext", finished / f"figures/figure{number}.pdf", "-").stdout
    papers, ours = (table(finished, name, "figures") for name in ("figure3", "accuracy-by-length"))
    assert set(papers["system"]) == {"delta-energy", "perturbed-masking", "pmi"} < set(ours["system"])
    assert ((papers["ci_low"] <= papers["uuas"]) & (papers["uuas"] <= papers["ci_high"])).all()
    if shutil.which("pdftotext"):
        assert "Figure" not in run("pdftotext", finished / "figures/figure3.pdf", "-").stdout


def test_each_system_has_a_look_of_its_own():
    with style():
        rungs = read_yaml(REPOSITORY / "config/reference.yaml")["report"]["ladder"]
        names = [*read_values()["systems"], "joint-large", *rungs]
        looks = {name: (look(name)["color"], look(name)["marker"]) for name in names}
    assert len(set(looks.values())) == len(names)
    assert len({looks[name][0] for name in read_values()["report"]["paper"]}) == 3
    assert len({looks[name][0] for name in rungs}) == len(rungs)


@pytest.mark.parametrize(("letters", "columns"), [(5, 3), (30, 2), (70, 1)])
def test_a_legend_has_as_many_columns_as_fit_its_figure(letters, columns):
    with style():
        figure, (axes,) = panels("Long names", 6, 3)
        for number in range(6):
            axes.plot([0, 1], label=f"{number} {'n' * letters}")
        legend_above(axes, 3)
        figure.draw_without_rendering()
        (legend,) = figure.legends
        box = legend.get_window_extent()
        starts = {round(text.get_window_extent().x0) for text in legend.get_texts()}
    assert box.x0 >= 0 and box.x1 <= figure.bbox.x1
    assert len(starts) == columns
    assert axes.bbox.height / figure.dpi > 2.2, "the plot keeps its room"


def test_a_missing_font_is_found_or_named(tmp_path, caplog, monkeypatch):
    """Of the fonts that come with matplotlib, STIX has a character that the default lacks, and none has Thai."""
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [font_manager.findfont("STIXGeneral")])
    figure, (axes,) = panels("Words", 2, 2)
    label = axes.set_xlabel("\u23df แมว")
    with style():
        Plot(figure, pd.DataFrame()).save(tmp_path / "words")
    assert label.get_fontfamily() == ["DejaVu Sans", "STIXGeneral"]
    assert "install Noto Sans Thai" in caplog.text and "\u23df" not in caplog.text
