"""What a reader of the explorer's page must be able to rely on, judged by what is on screen."""

import os
import re
import shutil
from functools import cache

import numpy as np
import pytest

from browsing import explored
from deltaparse.explorer import Shown, View, gather, page
from deltaparse.report import arcs
from deltaparse.systems.trees import Tree
from deltaparse.treebank.read import read_string
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text
from helpers import REPOSITORY, conllu, run

pytestmark = pytest.mark.slow
PLAIN = "Owls/NOUN/2 hunt/VERB/0 mice/NOUN/2"
needs_mirror = pytest.mark.skipif(not os.environ.get("DELTAPARSE_TREEBANKS"), reason="no mirror of the treebanks")


def page_of(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return explored(folder, *(folder / name for name in files))


def listed(opened):
    return opened.locator("#list > div > span").all_text_contents()


def is_within(inner, left, top, right, bottom):
    fits_across = left - 1 <= inner["x"] and inner["x"] + inner["width"] <= right + 1
    return fits_across and top - 1 <= inner["y"] and inner["y"] + inner["height"] <= bottom + 1


def test_a_saved_tree_has_its_own_files_tags(visit, tmp_path):
    opened = visit(page_of(tmp_path, gold=conllu(PLAIN), mine=conllu(PLAIN.replace("NOUN", "PROPN"))))
    assert re.findall(r"\t([A-Z]+)\t", opened.saved("CoNLL-U")) == ["PROPN", "VERB", "PROPN"]


def test_a_wrong_relation_direction_or_root_is_an_error_and_a_disagreement(visit, tmp_path):
    gold = conllu(PLAIN, "Bats/NOUN/2 hunt/VERB/0 moths/NOUN/2", "Cats/NOUN/2 nap/VERB/0")
    mine = conllu(PLAIN, "Bats/NOUN/2 hunt/VERB/0 moths/NOUN/2", "Cats/NOUN/0 nap/VERB/1")
    mine = mine.replace("moths\t_\tNOUN\t_\t_\t2\tdep", "moths\t_\tNOUN\t_\t_\t2\tobj")
    opened = visit(page_of(tmp_path, gold=gold, mine=mine, same=gold), "#other=same")
    assert opened.uuas == "1.000"
    opened.choose(error="right")
    assert listed(opened) == ["Owls hunt mice"]
    for shown, order in (("wrong", "errors"), ("differ", "disagreement")):
        opened.choose(error=shown, sort=order)
        assert listed(opened) == ["Cats nap", "Bats hunt moths"]
        assert opened.count("figure:first-child .differs") == 2


def test_arcs_and_caption_agree_where_the_system_takes_a_word_for_punctuation(visit, tmp_path):
    (sentence,) = read_string(conllu("Up/ADV/2 rose/VERB/0 5/NUM/4 %/SYM/2"))
    tree = Tree([(0, 1), (1, 2)], np.zeros((0, 0)), [1, -1, 1, 1], tags=["ADV", "VERB", "NUM", "PUNCT"])
    shown = Shown("tiny", [sentence], {"mine": View("", {"none": {0: tree}}, {}, "")})
    (tmp_path / "page.html").write_text(page([shown]))
    opened = visit(tmp_path / "page.html")
    assert opened.inner_text(".tally").startswith("Finds 1 of 3 gold edges. Arcs above the words: 1 right; 1 wrong.")
    assert opened.count("path.missed") == 2 and opened.saved("SVG") == arcs.to_svg(sentence, tree)


@needs_mirror
def test_in_the_kept_trees_of_the_reference_the_found_arcs_are_the_found_edges(monkeypatch):
    monkeypatch.setattr(gather, "cheap_jobs", cache(gather.cheap_jobs))
    reference = REPOSITORY / "results/reference"
    checked = 0
    for path in sorted(reference.glob("counts/trees/*.parquet"))[::5]:
        (shown,), _ = gather.from_folder(reference, {"dataset": path.stem})
        for view in shown.views.values():
            for number, tree in next(iter(view.trees.values())).items():
                sentence = shown.sentences[number]
                drawn = [arc for arc in arcs._predicted(sentence, tree) if arc.start != arc.end]
                found = sorted(arc.span for arc in drawn if arc.kind != "wrong")
                assert found == sorted(sentence.edges.keys() & set(tree.edges)), (path.stem, number)
                checked += 1
    assert checked > 2000


def test_a_new_ranking_is_read_from_its_top_and_a_filter_opens_a_listed_tree(visit, finished):
    opened = visit(finished / "explorer/demo.html", "#system=random&sort=errors")
    for choice in ({"system": "adjacent"}, {"relation": "obj"}):
        opened.click("#list > div:nth-child(6)")
        opened.choose(**choice)
        assert opened.get_attribute("#list > div", "aria-selected") == "true"
    opened.choose(sort="order", relation="")
    opened.click("#list > div:last-child")
    opened.fill("#words", "3")
    opened.wait_for_selector("#list [aria-selected=true]")
    assert "leave it out" not in opened.inner_text("#heading")


def test_whole_words_are_the_treebanks_and_an_id_is_found_by_its_start(visit, tmp_path):
    sentences = "he/PRON/2 's/AUX/0", "she/PRON/2 's/AUX/0", "日/NOUN/2 が/ADP/0", "日常/NOUN/2 生活/NOUN/0"
    gold = "".join(f"# sent_id = hen{n}-7\n{conllu(each)}" for n, each in enumerate(sentences))
    opened = visit(page_of(tmp_path, gold=gold, mine=gold), "#whole=on")
    for search, expected in (("he's", ["he's"]), ("日", ["日が"]), ("hen1", ["she's"]), ("hen", [])):
        opened.fill("#search", search)
        assert listed(opened) == expected


def test_counts_without_trees_lead_to_the_samples_that_have_them(visit, tmp_path):
    (sentence,) = read_string(conllu(PLAIN))
    view = View("", {"none": {0: Tree([(0, 1), (1, 2)], np.zeros((0, 0)))}}, {}, "")
    shown = [Shown("whole", [sentence], {"rules": view}), Shown("a sample", [sentence], {"student": view}, True, True)]
    (tmp_path / "page.html").write_text(page(shown, "Only counts were kept of student."))
    opened = visit(tmp_path / "page.html")
    opened.click("a:text('a sample')")
    opened.wait_for_function("() => document.getElementById('system').value === 'student'")


def test_back_leads_to_the_view_that_was_sent(visit, finished):
    opened = visit(finished / "explorer/demo.html", "#sentence=4")
    for _ in range(3):
        opened.press("#list", "ArrowDown")
    opened.go_back()
    opened.wait_for_selector("#heading:has-text('Sentence 4:')")


def test_a_chosen_relation_is_marked_in_view_and_a_cell_moves_no_tree(visit, tmp_path):
    long = conllu(" ".join(f"word{n}/NOUN/{n}" for n in range(40))).replace("39\tdep", "39\tobj")
    (tmp_path / "gold.conllu").write_text(long)
    opened = visit(explored(tmp_path, tmp_path / "gold.conllu", "--scorer", "random"))
    opened.choose(relation="obj")
    frame = opened.box("figure > div")
    assert is_within(opened.box("path.chosen"), frame["x"], 0, frame["x"] + frame["width"], 10_000)
    assert "chosen by the filters" in opened.inner_text("#key")
    opened.fill("#search", "word38")
    opened.locator("figure > div").evaluate("(tree) => { tree.scrollLeft = 0; }")
    opened.click("#cell-0-1")
    assert opened.locator("figure > div").evaluate("(tree) => tree.scrollLeft") == 0


def test_a_notice_and_its_stale_name_go_at_the_next_choice(visit, finished):
    opened = visit(finished / "explorer/demo.html", "#system=gone&other=lost")
    assert opened.is_visible("#notices")
    opened.choose(error="wrong")
    assert not opened.is_visible("#notices") and opened.evaluate("location.hash") == "#error=wrong"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no LaTeX")
def test_a_picture_compiles_with_what_its_comment_asks_for(tmp_path):
    letters = [chr(code) for code in (*range(0xA1, 0x180), *range(0x2010, 0x2027))]
    pictures = [arcs.to_tikz(Sentence.of(Text.of([letter])), []) for letter in letters]
    fontenc = r"\usepackage[T1]{fontenc}"
    without_a_note = [picture for picture in pictures if not picture.startswith("%")]
    with_fontenc = [picture for picture in pictures if fontenc in picture]
    assert len(without_a_note) > 200 and any("þ" in picture for picture in with_fontenc)
    for preamble, chosen in (("", without_a_note), (fontenc, with_fontenc)):
        start = rf"\documentclass{{article}}\usepackage{{tikz}}{preamble}\begin{{document}}"
        (tmp_path / "trees.tex").write_text("\n".join([start, *chosen, r"\end{document}"]))
        run("pdflatex", "-draftmode", "-interaction=nonstopmode", "trees.tex", cwd=tmp_path, errors="replace")


def test_the_key_explains_percentages_and_the_gold_root(visit, finished):
    opened = visit(finished / "explorer/demo.html", "#system=rules")
    assert re.search(r"\d+% is the probability", opened.inner_text("#key")) and "gold root" in opened.inner_text("#key")
    assert opened.box("path.root")["y"] > opened.box("text.word")["y"]


def test_on_a_laptop_a_cells_explanation_and_every_column_are_in_view(visit, finished):
    opened = visit(finished / "explorer/demo.html", "#system=forward-cmi&other=perturbed-masking")
    opened.set_viewport_size({"width": 1280, "height": 650})
    opened.click("#cell-0-1")
    assert is_within(opened.box("#pair"), 0, 0, 1280, 650) and opened.count("#pair li") == 3
    opened.click("#byRelation summary")
    assert opened.evaluate("byRelation.scrollWidth <= byRelation.clientWidth")


def test_a_draft_opens_with_its_least_confident_sentence(visit, tmp_path):
    chances = {"Sure": 0.95, "Lost": 0.2, "Torn": 0.5}
    trees = {word: conllu(f"{word}/NOUN/2 one/NOUN/0") for word in chances}
    draft = "".join(trees[word].replace("\t_\n", f"\tHeadProb={chance}\n") for word, chance in chances.items())
    opened = visit(page_of(tmp_path, draft=draft))
    assert listed(opened) == ["Lost one", "Torn one", "Sure one"]
    assert "20%" in opened.text_content("#trees") and opened.count("path.gold") == 0
    opened.choose(sort="order")
    assert listed(opened)[0] == "Sure one"
