"""Starting a treebank: given tags as evidence, a parser that is lost, and a draft that is partly corrected."""

import logging
from dataclasses import replace

import numpy as np
import pytest
import transformers

from deltaparse import DeltaparseError, Parser, compare_files, evaluate_files, read
from deltaparse.config.merging import read_values
from deltaparse.decode.labels import RELATIONS
from deltaparse.evaluate import bootstrap_interval, cautious_interval
from deltaparse.methods.base import Scores
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.shipped import shipped_weights
from deltaparse.methods.student.given_tags import with_given_tags
from deltaparse.methods.student.weights import Weights
from deltaparse.models.align import Aligner
from deltaparse.models.hub import locate
from deltaparse.models.tokenizing import open_tokenizer
from deltaparse.stored import load_weights
from deltaparse.studies import plan_studies
from deltaparse.treebank.sentence import FORM, UPOS
from deltaparse.treebank.text import Text
from deltaparse.treebank.write import to_conllu
from helpers import conllu, run
from tiny import DEMO

UNREADABLE = str.maketrans("aeioubcdfghklmnprstvwyT", "uoaeizkgvbqtrwlxnfdhjsD")
SENTENCES = [
    "Owls/NOUN/2 hunt/VERB/0 mice/NOUN/2",
    "Rain/NOUN/2 fell/VERB/0",
    "We/PRON/2 left/VERB/0 early/ADV/2",
    "Tea/NOUN/2 helps/VERB/0",
]


def unreadable(sentence, *, with_tags):
    rows = [list(row) for row in sentence.word_rows]
    for row in rows:
        row[FORM] = row[FORM].translate(UNREADABLE)
        if not with_tags:
            row[UPOS : UPOS + 2] = "__"
    return replace(sentence, rows=tuple(map(tuple, rows)), comments=())


def accuracy_and_confidence(parser, sentences):
    words = [
        (parse.heads[word] == gold.heads[word], parse.probabilities[word])
        for gold, parse in zip(sentences, parser.parse_all(sentences), strict=True)
        for word in gold.text.scored
    ]
    return np.nanmean(words, axis=0)


@pytest.fixture(scope="module")
def student():
    return Parser()


@pytest.mark.slow
def test_in_unreadable_text_the_parser_says_once_that_it_is_lost_and_is_no_surer_than_right(student, caplog):
    readable = list(read(DEMO))
    with caplog.at_level(logging.WARNING):
        list(student.parse_all(str(sentence.text) for sentence in readable))
        assert not caplog.messages
        lost = [unreadable(sentence, with_tags=False) for sentence in readable]
        for _ in range(2):
            accuracy, confidence = accuracy_and_confidence(student, lost)
    (notice,) = caplog.messages
    assert "tags" in notice and "adapt" in notice
    assert accuracy < 0.55 and confidence == pytest.approx(accuracy, abs=0.12)


@pytest.mark.slow
def test_with_tags_unreadable_text_is_parsed_about_as_well_as_by_the_rules(student, tmp_path):
    tagged = [unreadable(sentence, with_tags=True) for sentence in read(DEMO)]
    (file := tmp_path / "tagged.conllu").write_text("".join(map(to_conllu, tagged)))
    by_rules, _ = accuracy_and_confidence(Parser(system="refined-rules", lexicon=file), tagged)
    assert accuracy_and_confidence(student, tagged)[0] > by_rules - 0.03 > 0.7


def test_the_rules_have_no_say_where_the_tags_agree_and_all_where_none_does():
    text = Text.of(["a", "b", "c"], ["DET", "NOUN", "VERB"])
    generator = np.random.default_rng(0)

    def scores(tags):
        return Scores({"score": generator.normal(size=(3, 3))}, {}, tags, generator.normal(size=(3, len(RELATIONS))))

    given = [scores(list(text.tags)), scores(["X"] * 3), scores(["X"] * 3)]
    agreeing, lost, also_lost = with_given_tags([text] * 3, given, Habits())
    assert agreeing is given[0]
    np.testing.assert_array_equal(lost.matrices["score"], also_lost.matrices["score"])
    assert [RELATIONS[best] for best in lost.relations[:2].argmax(1)] == ["det", "nsubj"]


@pytest.mark.slow
def test_transfer_is_shipped_and_its_trees_say_that_it_is_supervised(student):
    path = shipped_weights("transfer")
    about = Weights.load(path).about
    assert path.stat().st_size < 15_000_000 and about["supervised"]
    plans = plan_studies(read_values())
    assert plans.inventory.scorer(None, "transfer").needs == ("encoder",)
    trained_on = {text["treebank"].removeprefix("UD_").partition("-")[0] for text in about["texts"]}
    assert len(plans.languages.small) == 7
    assert trained_on.isdisjoint(name.partition("-")[0] for name in plans.languages.small)

    written = Parser(system="transfer").parse("The ferry left at noon.").to_conllu()
    assert "# supervised = " in written
    assert "supervised" not in student.parse(written).to_conllu()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["student", "student-small"])
def test_the_quick_way_to_a_students_tokenizer_gives_the_usual_pieces(name, texts):
    _, about = load_weights(shipped_weights(name), "student")
    checkpoint = locate(about["encoder"], about["revision"], prefer_cache=True)
    quick, usual = open_tokenizer(checkpoint), transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    odd = Text.of(["<s>", "<mask>", "Þórshøfn", "ẹ̀kọ́", "猫が", "ﬁ½", "\u200b", "😀", "a\u00a0b", "ผม"])
    for method in (Aligner.align, Aligner.apart):
        assert method(Aligner(quick), [odd, *texts]) == method(Aligner(usual), [odd, *texts])
    assert quick.special_tokens_map == usual.special_tokens_map
    assert sorted(quick.all_special_ids) == sorted(usual.all_special_ids)


def evaluated(folder, gold, draft):
    (folder / "gold").write_text(gold)
    (folder / "draft").write_text(draft)
    return evaluate_files(folder / "gold", folder / "draft")


def test_a_gold_file_may_have_some_of_the_sentences_in_any_order(tmp_path):
    corrected = conllu("We/PRON/2 left/VERB/0 early/ADV/1", SENTENCES[0])
    found = evaluated(tmp_path, corrected, conllu(*SENTENCES))
    assert (found["sentences"], found["not_covered"], found["uas"]) == (2, 2, pytest.approx(5 / 6))
    done = run("deltaparse", "evaluate", tmp_path / "gold", "-", input=conllu(*SENTENCES))
    assert "covers 2 sentences, and 2 other" in done.stderr and done.stdout.count("95% interval") == 3
    assert evaluated(tmp_path, conllu(*reversed(SENTENCES)), conllu(*SENTENCES))["uas"] == 1


def test_corrected_sentences_may_have_been_joined_or_split(tmp_path):
    joined = conllu("Rain/NOUN/2 fell/VERB/0 We/PRON/4 left/VERB/2 early/ADV/4")
    assert evaluated(tmp_path, joined, conllu(*SENTENCES))["uas"] == pytest.approx(4 / 5)
    found = evaluated(tmp_path, conllu(*SENTENCES[1:3]), conllu(SENTENCES[0]) + joined)
    assert (found["sentences"], found["not_covered"], found["uas"]) == (2, 1, pytest.approx(4 / 5))


def test_an_id_chooses_among_equal_texts_and_leads_to_the_word_that_differs(tmp_path):
    trees = {"a": "Tea/NOUN/0 helps/VERB/1", "b": SENTENCES[3], "c": SENTENCES[0]}
    draft = "".join(f"# sent_id = {name}\n{conllu(tree)}" for name, tree in trees.items())
    assert evaluated(tmp_path, f"# sent_id = b\n{conllu(SENTENCES[3])}", draft)["uas"] == 1
    retyped = conllu(SENTENCES[0].replace("mice", "rats"))
    with pytest.raises(DeltaparseError, match="word 3 is 'rats' in the first and 'mice' in the second"):
        evaluated(tmp_path, f"# sent_id = c\n{retyped}", draft)
    with pytest.raises(DeltaparseError, match=r"gold, line 1: .*draft has no sentence with this text or this id"):
        evaluated(tmp_path, retyped, draft)


def test_compare_tests_directions_and_relations_which_uuas_cannot_see(tmp_path):
    right = conllu(*[f"w{number}/NOUN/2 ran/VERB/0" for number in range(12)])
    turned = conllu(*[f"w{number}/NOUN/0 ran/VERB/1" for number in range(12)])
    for name, text in (("right", right), ("turned", turned), ("renamed", right.replace("\tdep\t", "\tobj\t"))):
        (tmp_path / name).write_text(text)
    found = compare_files(tmp_path / "right", tmp_path / "right", tmp_path / "turned")
    assert (found["difference"], found["uas"]["difference"]) == (0, 1) and found["uas"]["p"] < 0.01
    found = compare_files(tmp_path / "right", tmp_path / "right", tmp_path / "renamed")
    assert (found["uas"]["p"], found["las"]["difference"]) == (1, 0.5) and found["las"]["p"] < 0.01


def test_the_interval_covers_the_truth_from_six_sentences_and_is_the_bootstraps_from_many():
    generator = np.random.default_rng(0)

    def sample(sentences):
        words = generator.integers(3, 25, sentences)
        return generator.binomial(words, generator.beta(7, 3, sentences)), words

    intervals = [cautious_interval(*sample(6)) for _ in range(1000)]
    assert 0.93 < np.mean([low < 0.7 < high for low, high in intervals]) < 0.99
    many = sample(500)
    assert cautious_interval(*many) == pytest.approx(bootstrap_interval(*many), abs=0.002)
    assert cautious_interval([4, 5], [4, 5])[0] < 0.6
