"""Browsing the explorer's page, in headless Chromium."""

import os
import re
import shutil
from itertools import pairwise

import pytest

from browsing import explored
from deltaparse.study.formats import read_trees
from deltaparse.treebank.read import read
from helpers import REPOSITORY, conllu, make, run, table, tiny_values
from pages import awkward_page, page_of_three_files
from tiny import DEMO

pytestmark = pytest.mark.slow
# For each label, whether any arc passes through its box.
CROSSED = """() => [...document.querySelectorAll("#trees svg")].flatMap((svg) => {
    const boxes = [...svg.querySelectorAll("text.label")].map((label) => label.getBBox());
    const points = [...svg.querySelectorAll("path:not(.differs)")].flatMap((path) =>
        Array.from({length: path.getTotalLength() / 2}, (_, step) => path.getPointAtLength(2 * step)));
    return boxes.map((b) =>
        points.some(({x, y}) => b.x < x && x < b.x + b.width && b.y + 2 < y && y < b.y + b.height - 2));
})"""


@pytest.fixture
def demo(visit, finished):
    return visit(finished / "explorer/demo.html")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return awkward_page(tmp_path_factory.mktemp("awkward"))


def assert_the_page_has_the_summarys_figures(page, summary):
    for (dataset, system), rows in summary.groupby(["dataset", "system"]):
        page.choose(dataset=dataset, system=system)
        for constraints, uuas in zip(rows["constraints"], rows["uuas"], strict=True):
            page.choose(constraints=constraints)
            assert float(page.uuas) == pytest.approx(uuas, abs=0.000501), (dataset, system, constraints)


def test_every_system_has_the_summarys_uuas_and_opens_under_its_own_constraints(demo, finished):
    assert_the_page_has_the_summarys_figures(demo, table(finished, "summary"))
    for system, own in (
        table(finished, "table4").query("not is_control")[["system", "constraints"]].drop_duplicates().to_numpy()
    ):
        demo.choose(system=system)
        assert demo.input_value("#constraints") == own


@pytest.mark.skipif(not os.environ.get("DELTAPARSE_TREEBANKS"), reason="no mirror of the treebanks")
def test_the_reference_archive_has_its_summarys_uuas(visit, tmp_path):
    reference = REPOSITORY / "results/reference"
    page = visit(explored(tmp_path, reference, "--dataset", "pud-300"))
    assert_the_page_has_the_summarys_figures(page, table(reference, "summary").query("dataset == 'pud-300'"))
    page.choose(system="forward-cmi")
    page.click("#cell-0-1")
    assert "An archive leaves the substitutes out" in page.inner_text("#pair")


def test_substitutes_come_from_scoring_to_the_page_or_their_absence_is_explained(demo):
    demo.choose(system="forward-cmi")
    demo.click("#cell-0-1")
    assert demo.count("#pair li") == 3 and "Substitutes for “The”" in demo.inner_text("#pair")
    demo.choose(system="pmi")
    assert "does not work by substituting" in demo.inner_text("#pair")


def test_filters_and_sorting(demo):
    sentences = list(read(DEMO))
    demo.choose(system="adjacent", relation="obj")
    assert demo.count("#list > div") == sum("obj" in sentence.edges.values() for sentence in sentences)
    demo.choose(relation="", tag="ADJ")
    assert demo.count("#list > div") == sum(
        any(t == "ADJ" and h >= 0 for t, h in zip(s.text.tags, s.heads, strict=True)) for s in sentences
    )
    demo.choose(tag="", length="2", error="right")
    assert demo.inner_text("#count").startswith("0 sentences")
    demo.choose(error="wrong")
    assert demo.uuas == "0.000"
    demo.choose(length="", sort="errors")
    errors = [int(whole) - int(part) for part, whole in re.findall(r"(\d+)/(\d+)", demo.inner_text("#list"))]
    assert errors == sorted(errors, reverse=True) and errors[0] > errors[-1]
    demo.click("#byRelation summary")
    demo.click("#relations button:text-is('det')")
    assert demo.input_value("#relation") == "det" and "det" in demo.text_content("#trees")


def test_two_systems_stand_side_by_side_with_their_differences_marked(demo):
    demo.choose(system="rules", other="adjacent", error="differ", sort="disagreement")
    demo.click("#list > div")
    first, second = (demo.page.locator("#trees figure").nth(n) for n in (0, 1))
    assert first.locator(".differs").count() == second.locator(".differs").count() > 1
    assert first.locator("polygon").count() > second.locator("polygon").count()
    assert re.search(r"nsubj \d+%", first.text_content()) and "%" not in second.text_content()
    demo.choose(other="rules")
    assert demo.inner_text("#count").startswith("0 sentences")


def test_the_view_lives_in_the_address_and_the_open_sentence_stays(demo):
    demo.click("#row-7")
    demo.choose(system="best", relation="nsubj")
    demo.click("#cell-1-2")
    view = [demo.inner_text(part) for part in ("#heading", "#count", "#pair")]
    assert view[0].startswith("Sentence 8:")
    demo.reload()
    assert [demo.inner_text(part) for part in ("#heading", "#count", "#pair")] == view
    demo.go_back()
    demo.wait_for_selector("#count:has-text('42 sentences')")
    assert (demo.input_value("#system"), demo.input_value("#relation")) == ("best", "")


def test_arrow_keys_move_and_the_list_is_one_tab_stop(demo):
    demo.press("#list", "ArrowDown")
    demo.press("#list", "ArrowDown")
    assert demo.inner_text("#heading").startswith("Sentence 3:")
    presses = 0
    while demo.evaluate("document.activeElement.id") != "frame" and presses < 20:
        demo.page.keyboard.press("Tab")
        presses += 1
    assert presses < 11
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        demo.press("#frame", key)
    assert demo.get_attribute("#frame", "aria-activedescendant") == "cell-1-2"


def test_search_finds_text_as_it_is_written(visit, awkward):
    page = visit(awkward)
    for search in ("don't", "do n’t", "我们喜欢", "الولد"):
        page.fill("#search", search)
        assert page.inner_text("#count").startswith("1 sentence;")


def test_arabic_is_drawn_from_right_to_left(visit, awkward):
    page = visit(awkward)
    places = [word.bounding_box()["x"] for word in page.locator("text.word").all()]
    assert places == sorted(places, reverse=True) and page.box("#cell-0-0")["x"] > page.box("#cell-0-2")["x"]


@pytest.mark.parametrize("width", [1280, 400])
def test_a_long_sentence_fits_and_no_arc_crosses_a_label(visit, awkward, width):
    page = visit(awkward, "#sentence=2")
    page.set_viewport_size({"width": width, "height": 800})
    crossed = page.evaluate(CROSSED)
    assert len(crossed) == 120 and not any(crossed)
    page.click("#fit")
    assert page.evaluate("frame.scrollWidth <= frame.clientWidth && document.documentElement.scrollWidth <= innerWidth")
    assert float(page.inner_text("#low")) < float(page.inner_text("#high"))
    page.fill("#zoom", "30")
    page.click("#cell-58-59")
    frame, pair = page.box("#frame"), page.box("#pair h3")
    assert pair["x"] >= 0 and pair["x"] + pair["width"] <= width and 0 <= pair["y"] < 800
    assert page.box("#heatmap tbody tr:last-child th")["x"] == pytest.approx(frame["x"], abs=2)
    assert page.box("#heatmap thead th:last-child")["y"] == pytest.approx(frame["y"], abs=2)


def test_a_gold_file_with_predicted_ones(visit, tmp_path):
    files = {"gold": "a/X/2 b/X/0 cd/X/2", "same": "a/X/2 b/X/0 cd/X/2", "split": "a/X/0 b/X/1 c/X/2 d/X/3"}
    for name, words in files.items():
        (tmp_path / name).write_text(conllu(words))
    page = visit(explored(tmp_path, *(tmp_path / name for name in files)))
    page.choose(other="split")
    assert page.inner_text("#count") == "1 sentence; UUAS 1.000 on 2 edges, against 0.500."
    assert page.count("path.reversed") == 1


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return page_of_three_files(tmp_path_factory.mktemp("files"))


def test_sorting_opens_the_worst_sentence_on_the_first_page(demo):
    demo.choose(system="random")
    demo.click("#row-9")
    demo.choose(sort="errors", system="adjacent")
    first = demo.page.locator("#list > div").first
    assert first.get_attribute("aria-selected") == "true" and demo.inner_text("#page").startswith("1 of")


def test_a_search_opens_its_first_hit_and_marks_it(visit, files):
    page = visit(files)
    page.click("#row-0")
    for search, marked in (
        ("zur", ["zu", "der"]),
        ("ingiliz", ["İngiliz"]),
        ("weg-1", []),
        ("Tür, un", ["Tür", ",", "ungesehen"]),
    ):
        page.fill("#search", search)
        page.press("#search", "Enter")
        assert page.inner_text("#count").startswith("1 sentence;")
        assert page.locator(".hit").all_text_contents() == marked and "leave" not in page.inner_text("#heading")
    assert "Er geht zur Tür, ungesehen." in page.inner_text("#list")
    page.fill("#search", "sehen")
    assert page.count("#list > div") == 2
    page.check("#whole")
    assert page.count("#list > div") == 1


def test_the_caption_counts_the_arcs_on_screen_under_their_key(visit, files):
    page = visit(files, "#sentence=5")
    assert page.inner_text(".tally") == (
        "Finds 4 of 5 gold edges. Arcs above the words: 3 right; 1 with the right head and the wrong relation; "
        "1 wrong. The root, which is no edge, is right."
    )
    drawn = [page.count(f"#trees path.{kind}") for kind in ("right", "mislabelled", "wrong", "gold", "missed")]
    assert drawn == [3 + 1, 1, 1, 4, 1] and page.count("#key svg") == 6
    assert page.box("#key")["y"] < page.box("#trees")["y"] and "gold edges" in page.inner_text("#columns")
    assert {"nsubj:x", "nsubj:pass"} < set(page.locator("text.label").all_text_contents())
    assert page.inner_text("#whose") == "A file of trees has no scores."


def test_a_relations_row_and_its_list_have_one_figure(demo):
    demo.choose(system="adjacent", error="wrong")
    demo.click("#byRelation summary")
    demo.click("#relations th :text('missed by adjacent')")
    rows = [row.split("\t") for row in demo.inner_text("#relations").splitlines()[1:]]
    assert [int(row[2]) for row in rows] == sorted((int(row[2]) for row in rows), reverse=True)
    relation, edges, _, uuas = next(row for row in rows if 0 < float(row[3]) < 1)
    demo.press(f"#relations td button:text-is('{relation}')", "Enter")
    assert f"UUAS {uuas} on {edges} edges" in demo.inner_text("#count")
    assert demo.evaluate("document.activeElement.id") == "list"


def test_two_long_trees_scroll_together_over_a_matrix_with_a_name(visit, files, demo):
    demo.choose(system="pmi", other="rules")
    assert demo.inner_text("#whose") == "The scores of pmi"
    page = visit(files, "#sentence=4&other=same")
    page.locator("figure > div").first.evaluate("(tree) => { tree.scrollLeft = -300; }")
    page.wait_for_function("() => document.querySelectorAll('figure > div')[1].scrollLeft < -250")


@pytest.mark.parametrize(
    ("address", "notice"),
    [
        ("dataset=mars", "“mars” is no dataset, so this is demo."),
        ("system=mine", "“mine” is no system on demo, so this is"),
        ("other=mine&relation=xcom", "“mine” is no system on demo. “xcom” is no relation in demo."),
        ("sentence=99", "“99” is no sentence"),
        ("error=differ", "choose one under “Against”"),
    ],
)
def test_what_the_page_lacks_is_said(visit, finished, address, notice):
    assert notice in visit(finished / "explorer/demo.html", f"#{address}").inner_text("#notices")


def test_a_missing_score_has_its_real_reason(visit, demo, model, tmp_path):
    assert not demo.is_visible("#notices")
    demo.choose(system="dmv")
    assert "gives pairs of words no scores" in demo.inner_text("#whose")
    page = visit(
        explored(tmp_path, "--text", "a b c d", "--scorer", "pmi", "--proposal", model("bert"), "--window", "1")
    )
    for cell, reason in (("1-1", "no score with itself"), ("0-3", "further apart")):
        page.click(f"#cell-{cell}")
        assert reason in page.inner_text("#pair")


def test_other_scripts_can_be_read_on_a_small_screen(visit, files):
    page = visit(explored(files.parent / "scored", files.with_name("gold"), "--scorer", "random"), "#sentence=3")
    page.set_viewport_size({"width": 360, "height": 640})
    boxes = [word.bounding_box() for word in page.locator("text.word").all()]
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))
    page.click("#row-3")
    assert 0 <= page.box("#trees")["y"] < 400
    assert page.evaluate("getComputedStyle(document.querySelector('.word')).direction") == "rtl"
    assert float(page.evaluate("getComputedStyle(heatmap).fontSize").removesuffix("px")) >= 10
    page.click("#cell-29-29")
    for _ in range(29):
        page.press("#frame", "ArrowRight")
    cell, label = page.box("#cell-29-0"), page.box("#heatmap tbody tr:last-child th")
    assert cell["x"] + cell["width"] <= label["x"] + 1
    page.press("#frame", "ArrowLeft")
    assert r"% These words need XeLaTeX" in page.saved("TikZ") and r"\resizebox" in page.saved("TikZ")


@pytest.mark.skipif(not os.environ.get("DELTAPARSE_TREEBANKS"), reason="no mirror of the treebanks")
def test_the_reference_has_the_readmes_parser_in_every_language(visit, tmp_path):
    reference = REPOSITORY / "results/reference"
    kept = list(reference.glob("counts/trees/*.parquet"))
    assert len(kept) == 20 and all(len(read_trees(path)["student"][0]) == 200 for path in kept)
    page = visit(explored(tmp_path, reference, "--dataset", "korean-200"))
    page.select_option("#dataset", label="korean-200 (a sample)")
    page.choose(sort="errors")
    errors = list(map(int, re.findall(r"✗(\d+)", page.inner_text("#list"))))
    drawn = page.count("#trees path:is(.wrong, .reversed, .mislabelled)")
    assert page.input_value("#system") == "student" and drawn == max(errors) > 5
    whole = table(reference, "languages").query("language == 'Korean' and system == 'student'")["uuas"].item()
    assert float(page.uuas) == pytest.approx(whole, abs=0.03)


def test_a_thousand_sentences_of_awkward_words(visit, tmp_path):
    words = ["</script><script>window.hit=1</script>", "<img/src/onerror=window.hit=1>", "{{7*7}}", "$x$"]
    (source := tmp_path / "in.conllu").write_text(
        conllu(*(" ".join(f"{w}/X/_" for w in (*words, n)) for n in range(1000)))
    )
    page = visit(explored(tmp_path, source, "--scorer", "random"))
    assert page.locator("svg text").all_text_contents() == [*words, "0"]
    assert page.evaluate("window.hit") is None
    assert page.inner_text("#count") == "1000 sentences; no gold edges."
    assert page.count("*") < 500
    page.click("#next")
    assert page.locator("svg text").last.text_content() == "50"


def test_new_sentences_are_never_paired_with_old_trees(finished, model, tmp_path):
    root = shutil.copytree(finished, tmp_path / "run")
    make(tiny_values(model, datasets={"demo": {"subsample": 5}}), root, "sentences/demo.conllu")
    refused = run("deltaparse", "explore", root, "-o", tmp_path / "page.html", check=False).stderr
    assert re.search(
        r"parquet was made from an earlier sentences/demo.conllu. To repair it: snakemake \S+ --force", refused
    )


@pytest.mark.skipif(not shutil.which("firefox-esr"), reason="no Firefox")
def test_firefox_sorts_draws_and_scrolls_a_tree_by_keyboard(files, tmp_path):
    """Playwright cannot drive Debian's build, but Mozilla's own client can."""
    from marionette_driver import By, Wait
    from marionette_driver.keys import Keys
    from marionette_driver.marionette import Marionette

    log = str(tmp_path / "firefox.log")
    firefox = Marionette(bin=shutil.which("firefox-esr"), headless=True, gecko_log=log, workspace=str(tmp_path))

    def when(selector, condition):
        return Wait(firefox, 30).until(lambda _: any(map(condition, firefox.find_elements(By.CSS_SELECTOR, selector))))

    try:
        firefox.start_session()
        firefox.navigate(files.as_uri())
        when("#count", lambda count: count.text.startswith("5 sentences"))
        firefox.find_element(By.CSS_SELECTOR, "#sort [value=errors]").click()
        when("#heading", lambda heading: "weg-1" in heading.text)
        assert firefox.find_element(By.CSS_SELECTOR, ".tally").text.startswith("Finds 4 of 5 gold edges.")
        firefox.find_element(By.ID, "row-3").click()
        when("#heading", lambda heading: heading.text.startswith("Sentence 4"))
        firefox.find_element(By.CSS_SELECTOR, "figure > div").send_keys(Keys.ARROW_LEFT * 3)
        when("figure > div", lambda tree: tree.get_property("scrollLeft") < 0)
    finally:
        firefox.cleanup()
