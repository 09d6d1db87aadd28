"""The shortest way to parse gives the best result: the system, the sentences, the language and the punctuation."""

import os
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import spacy

from deltaparse import DeltaparseError, Parser, read
from deltaparse.decode.punctuation import attach
from deltaparse.systems import System
from deltaparse.systems.trees import combine
from deltaparse.treebank.language import identify, name_of, shortest_code
from deltaparse.treebank.read import read_string
from deltaparse.treebank.text import Text
from helpers import conllu, run
from tiny import DEMO, TRAIN

NEAREST = {"scorer": "adjacent", "constraints": "none"}
FLAGS = ["--scorer", "adjacent", "--constraints", "none"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "student"),
        ({"language": "de", "precision": "float32", "seed": 3, "retag": True}, "student"),
        ({"target": "distilbert/distilgpt2"}, "forward-cmi"),
        ({"lexicon": TRAIN}, "forward-cmi"),
        ({"constraints": "none"}, "forward-cmi"),
        ({"window": 4}, "forward-cmi"),
        ({"tagger": "student"}, "forward-cmi"),
    ],
)
def test_the_default_is_the_student_unless_an_option_is_a_scorers(options, expected):
    assert Parser(**options).name == expected


def test_so_it_is_in_spacy():
    assert spacy.blank("en").add_pipe("deltaparse").parser.name == "student"
    assert spacy.blank("xx").add_pipe("deltaparse", config={"options": {"window": 3}}).parser.name == "forward-cmi"


def test_a_parser_that_names_no_system_still_probes(model, tmp_path):
    (config := tmp_path / "tiny.yaml").write_text(f"models: {{target: {model('gpt2')}}}")
    found, expected = (
        Parser(scorer, config=config).probe("The [dog] is [here].", "dog, cat").scores["score"][0]
        for scorer in (None, "forward-cmi")
    )
    assert found == expected > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text", "roots"),
    [
        ("en", "The ferry left at noon, as it always does. Nobody (not even Ann) waved.", ["left", "waved"]),
        ("de", "Am 7. Mai kam z. B. die Fähre. Die Kinder winkten, weil sie froh waren.", ["kam", "winkten"]),
        ("zh", "我们喜欢这个地方。他昨天买了三本书，都很便宜。", ["喜欢", None]),
    ],
)
def test_a_paragraph_with_no_option_gives_a_valid_tree_for_each_sentence(language, text, roots):
    done = run("deltaparse", "parse", "--text", text)
    sentences = list(read_string(done.stdout))
    assert sentences[0].comment("language") == language and name_of(language) in done.stderr
    for sentence, root in zip(sentences, roots, strict=True):
        assert root in (None, sentence.forms[sentence.heads.index(-1)]) and "X" not in sentence.text.tags
    run("udvalidate", "--lang", "ud", "--level", "3", input=done.stdout)


def split(text, **options):
    return [" ".join(parse.words) for parse in Parser(**NEAREST, **options).parse_all(text)]


def test_a_line_is_split_into_its_sentences_unless_lines_are_asked_for():
    text = "The tide turned. We rowed home.\nA heading\nIt was late.\n"
    assert split(text) == ["The tide turned .", "We rowed home .", "A heading", "It was late ."]
    assert split(text, lines=True) == ["The tide turned . We rowed home .", "A heading", "It was late ."]
    assert split(text, pretokenized=True)[0] == "The tide turned. We rowed home."
    assert split(["Go. Stop.", "Wait."], language="en") == ["Go .", "Stop .", "Wait ."]
    assert split("the tide turns\nwe row home\n") == ["the tide turns", "we row home"]
    with pytest.raises(DeltaparseError, match=r"found 2.*lines=True"):
        Parser(**NEAREST).parse("The tide turned. We rowed home.")


@pytest.mark.parametrize(
    "text",
    [
        "Fine.\nThe boats that were tied up at the\nquay rocked all night.\n",
        "Gut.\nEs regnete lange. Danach sahen wir den\nHafen wieder.\n",
        "好。\n我们昨天下午和几个老朋友一起去了城里的那个图书\n馆看书。\n",
    ],
    ids=["English", "German", "Chinese"],
)
def test_wrapped_text_is_ambiguous_and_each_reading_has_its_option(text):
    with pytest.raises(DeltaparseError, match=r"line 2: .*--split-sentences.*--lines"):
        split(text)
    assert len(split(text, lines=True)) == 3
    assert not split(text, split_sentences=True)[-1].startswith(("quay", "Hafen", "馆"))


def test_the_language_is_identified_and_named_and_never_assumed():
    german = "Wir fahren am 12. Juni mit dem Zug nach Hause."
    assert split(german) == ["Wir fahren am 12. Juni mit dem Zug nach Hause ."] != split(german, language="en")
    assert "# language = de\n" in run("deltaparse", "parse", "--text", german, *FLAGS).stdout
    unknown = run("deltaparse", "parse", "--text", "Qx zz.", *FLAGS)
    assert "# language = und\n" in unknown.stdout and "general rules" in unknown.stderr
    assert identify("שלום, אנחנו הולכים הביתה עכשיו\x00") == "he" and identify("") is None
    assert identify(unicodedata.normalize("NFD", "Tôi đã đến trường vào buổi sáng.")) == "vi"
    assert [shortest_code(code) for code in ("ger", "pt-BR", "yue")] == ["de", "pt", "yue"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Yes/INTJ/4 ,/PUNCT/1 he/PRON/4 left/VERB/0 (/PUNCT/6 again/ADV/4 )/PUNCT/6 ./PUNCT/4",
        "Figs/NOUN/0 ,/PUNCT/4 ripe/ADJ/4 pears/NOUN/1 ,/PUNCT/7 and/CCONJ/7 nuts/NOUN/1",
        "Ann/PROPN/5 ,/PUNCT/3 however/ADV/5 ,/PUNCT/3 stayed/VERB/0 !/PUNCT/5",
        '"/PUNCT/2 Go/VERB/7 home/ADV/2 ,/PUNCT/2 "/PUNCT/2 she/PRON/7 said/VERB/0 ./PUNCT/7',
        "He/PRON/2 said/VERB/0 :/PUNCT/6 „/PUNCT/6 We/PRON/6 won/VERB/2 “/PUNCT/6 ./PUNCT/2",
        "If/SCONJ/3 it/PRON/3 rains/VERB/6 ,/PUNCT/3 we/PRON/6 stay/VERB/0",
        "a/DET/5 well/ADV/4 -/PUNCT/2 known/VERB/5 fact/NOUN/0",
    ],
)
def test_punctuation_attaches_as_the_guidelines_say(sentence):
    (gold,) = read_string(conllu(sentence))
    attached = attach(gold.text, {word: gold.heads[word] for word in gold.text.scored})
    assert attached == {mark: head for mark, head in enumerate(gold.heads) if gold.text.punctuation[mark]}


def test_every_mark_gets_a_word_for_its_head_in_any_tree():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        text = Text.of(["a", *rng.choice(list('abc,,.()"'), rng.integers(9))][:: rng.choice([1, -1])])
        order = rng.permutation(text.scored).tolist()
        heads = {word: int(rng.choice(order[:place])) if place else -1 for place, word in enumerate(order)}
        attached = attach(text, heads)
        assert attached.keys() == set(range(len(text))) - heads.keys()
        assert set(attached.values()) <= heads.keys()


@pytest.mark.slow
@pytest.mark.skipif("DELTAPARSE_TREEBANKS" not in os.environ, reason="no mirror of the treebanks")
def test_most_marks_inside_a_sentence_get_the_gold_head():
    parser, right = Parser(system="student-small"), []
    for path in sorted(Path(os.environ["DELTAPARSE_TREEBANKS"]).rglob("*-dev.conllu")):
        sentences = list(read(path))[::25]
        for gold, parse in zip(sentences, parser.parse_all(sentences), strict=True):
            words = gold.text.scored or [0]
            inside = [mark for mark in range(words[0], words[-1]) if gold.text.punctuation[mark]]
            right += [parse.heads[mark] == gold.heads[mark] for mark in inside]
    assert len(right) > 500 and np.mean(right) > 0.45


def test_one_negative_cell_does_not_change_how_a_scorer_is_standardised():
    text, system = Text.of(list("abc")), System.of("x", standardise=True)
    matrix = np.array([[0, 8, 1], [0, 0, 0], [0, 0, 0]], dtype=float)
    rounded = matrix.copy()
    rounded[1, 2] = -1e-7
    np.testing.assert_array_equal(combine(text, [rounded], system), combine(text, [matrix], system))
    signed = combine(text, [matrix], system, signed=system.scores)
    assert signed[0, 1] == pytest.approx((8 - 3) / np.std([8, 1, 0]))


def test_the_scorer_says_whether_its_scores_are_signed(tmp_path):
    (config := tmp_path / "both.yaml").write_text(
        "systems: {near: {scores: [distance], standardise: true}, "
        "any: {scores: [random], symmetrise: none, standardise: true}}"
    )
    near, drawn = (Parser(system=name, config=config).parse(list("abcd")).scores for name in ("near", "any"))
    assert near[0, 1] - near[0, 2] == pytest.approx(near[0, 2] - near[0, 3]) and near[0, 1] > near[0, 2]
    raw = Parser("random", constraints="none").parse(list("abcd")).scores
    pairs = np.triu_indices(4, 1)
    assert np.corrcoef(drawn[pairs], np.log(raw[pairs]))[0, 1] > 0.999


def partly_annotated(*rows):
    """Each row is "form tag head relation"."""
    cells = enumerate(map(str.split, rows), 1)
    return "".join(f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{name}\t_\t_\n" for n, (form, tag, head, name) in cells)


def test_kept_relations_count_under_the_rules():
    parser = Parser(system="rules", keep_heads=True)
    rows = "Fish NOUN 3 _", "cats NOUN 3 nsubj", "like VERB 0 root"
    assert parser.parse(partly_annotated(*rows)).relations == ["obj", "nsubj", "root"]
    rows = "Dogs NOUN _ _", "eat VERB _ _", "food NOUN _ root"
    assert parser.parse(partly_annotated(*rows)).heads[2] == -1
    with pytest.raises(DeltaparseError, match="line 1: two words are marked as the root"):
        parser.parse(partly_annotated("Dogs NOUN 0 _", "eat VERB _ root"))


def test_a_tagger_fills_in_the_tags_that_are_blank_and_no_others(model):
    rows = "The SYM _ _", "dog _ _ _", "saw X _ _", "cats _ _ _"
    parser = Parser(**NEAREST, tagger=model("tagger"))
    own = parser.parse(["The", "dog", "saw", "cats"]).sentence.text.tags
    assert parser.parse(partly_annotated(*rows)).sentence.text.tags == ("SYM", own[1], "X", own[3])
    assert "X" not in (own[1], own[3])


@pytest.mark.slow
def test_so_does_the_student():
    rows = "A DET 2 det", "girl NOUN 3 nsubj", "found _ _ _", "a _ _ _", "coin NOUN _ _"
    parse = Parser(system="student-small", keep_heads=True).parse(partly_annotated(*rows))
    assert parse.sentence.text.tags[2:4] == ("VERB", "DET") and parse.relations[3] == "det"


def test_explore_shows_a_files_own_trees_without_a_model(tmp_path):
    (trees := tmp_path / "draft.conllu").write_text(partly_annotated("Owls NOUN 2 vocative", "hoot VERB 0 root"))
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    run("deltaparse", "explore", trees, "-o", tmp_path / "tree.svg", env=offline)
    assert "vocative" in (tmp_path / "tree.svg").read_text()
    run("deltaparse", "explore", DEMO, "-o", tmp_path / "page.html", env=offline)
    run("deltaparse", "explore", trees, "--system", "rules", "-o", tmp_path / "tree.svg")
    assert "nsubj" in (tmp_path / "tree.svg").read_text()


@pytest.mark.parametrize(
    "command",
    [
        ["parse", "--text", "One.", "--text", "Two."],
        ["parse", DEMO, "--lexicon", TRAIN, f"--lexicon={TRAIN}"],
        ["pairs", "blimp", "--target", "a", "--target", "b"],
        ["cost", "--config", "seeds=[1]", "--config", "shards=2"],
    ],
    ids=range(4),
)
def test_no_repeated_option_is_dropped(command):
    done = run("deltaparse", *command, check=False)
    assert done.returncode == 1 and " is given " in done.stderr


def test_a_treebank_that_a_spreadsheet_saved_has_its_quotation_marks():
    saved = '"# text = ""Hi"""\t\t\n' + partly_annotated('"""" PUNCT 2 punct', "Hi INTJ 0 root", '"" PUNCT 2 punct')
    (sentence,) = read_string(saved)
    assert sentence.forms == ('"', "Hi", '""') and sentence.comment("text") == '"Hi"'


@pytest.mark.parametrize("form", ["zip", "tar", "gztar"])
def test_an_archive_is_called_one(tmp_path, form):
    archive = shutil.make_archive(tmp_path / "trees", form, DEMO.parent, DEMO.name)
    with pytest.raises(DeltaparseError, match="is an archive; unpack it"):
        list(read(archive))


def test_a_sentence_that_never_ends_is_not_blamed_on_an_option_that_was_given():
    with pytest.raises(DeltaparseError, match="put a blank line where a sentence ends") as refusal:
        split("word " * 400, split_sentences=True)
    assert "--split-sentences" not in str(refusal.value)


def test_no_english_model_reads_another_language_unless_it_is_named(model):
    words = ["Wir", "fahren", "morgen", "mit", "dem", "Zug", "nach", "Hause"]
    for given in (" ".join(words), words):
        with pytest.raises(DeltaparseError, match=r"in German, .*gpt2, which knows only English.*--target"):
            Parser("forward-cmi", proposal=model("bert")).parse(given)
    assert Parser("forward-cmi", target=model("gpt2"), proposal=model("bert")).parse(words).edges
