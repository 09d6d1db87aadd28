"""The files that the explorer's page saves, in headless Chromium."""

import pytest

from deltaparse import Parser
from deltaparse.treebank.read import read
from helpers import run
from pages import GERMAN, awkward_page, page_of_three_files

pytestmark = pytest.mark.slow


@pytest.fixture
def demo(visit, finished):
    return visit(finished / "explorer/demo.html")


def test_the_page_saves_what_the_library_draws(visit, tmp_path):
    awkward = awkward_page(tmp_path)
    parses = list(Parser(system="rules").parse_file(awkward.with_name("gold.conllu")))
    page = visit(awkward)
    for number, parse in enumerate(parses[:3]):
        page.click(f"#row-{number}")
        assert (page.saved("SVG"), page.saved("TikZ")) == (parse.to_svg(), parse.to_tikz())
    (saved := awkward.with_name("saved.conllu")).write_text(page.saved("CoNLL-U"))
    assert list(next(read(saved)).heads) == parses[2].heads
    run("udvalidate", "--lang", "ud", "--level", "2", saved)


def test_the_command_draws_what_the_page_does(demo, finished, tmp_path):
    demo.choose(system="best")
    demo.click("#row-1")
    chosen = "--dataset", "demo", "--system", "best", "--sentence", "2"
    for name, label in (("one.svg", "SVG"), ("one.tex", "TikZ")):
        run("deltaparse", "explore", finished, *chosen, "-o", tmp_path / name)
        assert (tmp_path / name).read_text() == demo.saved(label)


def test_saved_files_say_what_they_are_and_keep_multiword_tokens(visit, demo, tmp_path):
    demo.choose(system="pmi")
    assert "A rule chose its root" in demo.saved("CoNLL-U") and not demo.saved("TikZ").startswith("%")
    with demo.page.expect_download() as download:
        demo.click("button:text('SVG')")
    assert download.value.suggested_filename == "demo_pmi_none_1.svg"
    files = page_of_three_files(tmp_path)
    assert visit(files, "#sentence=5&system=same").saved("CoNLL-U") == GERMAN
