"""The page, in headless Chromium."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from deltaparse.treebank.read import read
from helpers import conllu, run
from tiny import DEMO

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def visit():
    if not BROWSER:
        pytest.skip("no Chromium")
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page(offline=True), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        yield lambda path: page.goto(path.as_uri()) and page
        assert trouble == []


def test_switches_filters_and_evidence(visit, finished):
    page, grid = visit(finished / "explorer/demo.html"), pd.read_csv(finished / "tables/grid.tsv", sep="\t")
    page.select_option("#system", "forward-cmi")
    for rules in ("right", "none"):
        page.select_option("#constraints", rules)
        (uuas,) = grid.query("system == 'forward-cmi' and constraints == @rules")["uuas"]
        assert page.inner_text("#count").startswith(f"42 sentences; UUAS {uuas:.3f}")
    assert (page.locator("path.predicted").count(), page.locator("path.gold").count()) == (4, 4)
    page.locator("#heatmap button").first.click()
    assert page.locator("#pair li").count() == 3 and "Substitutes for “The”" in page.inner_text("#pair")
    page.select_option("#relation", "obj")
    assert page.locator("#list button").count() == sum("obj" in sentence.edges.values() for sentence in read(DEMO))
    page.select_option("#system", "adjacent")
    page.select_option("#length", "2")
    page.select_option("#error", "right")
    assert page.inner_text("#count").startswith("0 sentences")
    page.select_option("#error", "wrong")
    assert "UUAS 0.000" in page.inner_text("#count")


def test_a_thousand_sentences_of_awkward_words(visit, tmp_path):
    words = ["</script><script>window.hit=1</script>", "<b>50%", "{{7*7}}", "$x$"]
    (source := tmp_path / "in.conllu").write_text(
        conllu(*(" ".join(f"{w}/X/_" for w in (*words, n)) for n in range(1000)))
    )
    run("deltaparse", "explore", source, "--scorer", "random", "-o", output := tmp_path / "my page.html")
    page = visit(output)
    assert page.locator("svg text").all_text_contents() == [*words, "0"]
    assert page.evaluate("window.hit") is None
    assert page.inner_text("#count") == "1000 sentences; no gold edges."
    assert page.locator("*").count() < 500
    page.click("#next")
    page.locator("#list button").first.click()
    assert page.locator("svg text").last.text_content() == "50"


def test_the_command_draws_from_a_results_folder(finished, tmp_path):
    for name in ("page.html", "one.svg", "one.tex"):
        run("deltaparse", "explore", finished, "--system", "best", "--sentence", "2", "-o", tmp_path / name)
    assert (tmp_path / "page.html").read_text() == (finished / "explorer/demo.html").read_text()
    assert (tmp_path / "one.svg").read_text().count("<path") == (tmp_path / "one.tex").read_text().count(r"\draw") == 10
