import logging
from dataclasses import replace

import numpy as np
import pytest

from brute import trees
from deltaparse import Parser, read
from deltaparse.decode.orient import relations
from deltaparse.errors import ConfigError, InputError
from deltaparse.methods.rules import Rules
from deltaparse.methods.rules.rulebook import LEFT, RIGHT, Rulebook, WordOrder
from deltaparse.treebank.read import read_string
from deltaparse.treebank.sentence import DEPREL, HEAD
from deltaparse.treebank.text import Text
from helpers import conllu, make, snakemake, table, tiny_values
from tiny import DEMO, TRAIN

ENGLISH = WordOrder(dict.fromkeys(("ADP", "AUX", "DET", "PART", "SCONJ"), RIGHT), modified_noun=RIGHT)


def tagged(line):
    words, tags = zip(*(token.split("/") for token in line.split()), strict=True)
    return list(words), list(tags)


def of_tags(tags):
    return Text.of(tags.split(), tags.split())


@pytest.mark.parametrize(
    ("term", "tags", "cells"),
    [
        ("across_punctuation", "NOUN PUNCT ADJ ADJ", [(0, 1), (0, 2), (1, 0), (2, 0)]),
        ("across_verb", "NOUN VERB VERB", [(2, 0)]),
        ("name", "PROPN PROPN PROPN PUNCT PROPN NOUN PROPN", [(0, 1), (0, 2)]),
        ("verb_final", "NOUN ADP VERB", [(0, 2), (1, 2)]),
        ("adjective_side", "ADJ NOUN ADJ", [(1, 2)]),
        ("compound_side", "NOUN PROPN PROPN ADP NOUN", [(0, 1), (0, 2)]),
    ],
)
def test_a_term_applies_to_its_arcs_alone(term, tags, cells):
    order = replace(ENGLISH, verb_final=True)
    books = (Rulebook(Rules(table={term: weight, "second_order": None}).table, order) for weight in (0, 1))
    without, with_term = (book.scores([of_tags(tags)])[0] for book in books)
    assert list(map(tuple, np.argwhere(~np.isclose(with_term, without)))) == cells


def test_first_order_scores_by_hand():
    book, text = Rulebook(Rules().table, ENGLISH), of_tags("PRON VERB DET NOUN")
    scores = book.grammar(text) + book.nearness(text)
    two, three = np.log(2), np.log(3)
    expected = [
        [0, -1.5, -2 - two - 6, -2 - three],
        [2, 2, -6, 2 - two],
        [-8.5 - two, -8, -8, -8],
        [-0.5 - three, -two, 2, 0],
    ]
    np.testing.assert_allclose(scores, expected)


@pytest.mark.parametrize(
    ("term", "tags", "marker", "cell"),
    [
        ("marked_root", "VERB ADP NOUN", (2, 1), (2, 2)),
        ("marked_root", "VERB PART VERB", (2, 1), (2, 2)),
        ("later_root", "ADJ AUX VERB", (0, 1), (2, 2)),
        ("conjunct_before_head", "CCONJ NOUN NOUN", (1, 0), (2, 1)),
        ("conjunct_of_another_tag", "VERB CCONJ NOUN", (2, 1), (0, 2)),
        ("clause_before_head", "VERB AUX ADJ", (2, 1), (2, 0)),
    ],
)
def test_a_second_order_term_is_weighted_by_the_probability_of_its_marker(term, tags, marker, cell):
    tags = of_tags(tags)
    without, book = (Rulebook(Rules(table={"second_order": own}).table, ENGLISH) for own in (None, {term: 1}))
    (first,), (both,) = without.scores([tags]), book.scores([tags])
    every = trees(len(tags), projective=True)
    weights = np.exp([sum(first[word if head < 0 else head, word] for word, head in enumerate(t)) for t in every])
    head, dependent = marker
    chance = weights[[tree[dependent] == head for tree in every]].sum() / weights.sum()
    assert (both - first)[cell] == pytest.approx(chance)


def test_sides_come_from_the_ends_of_stretches():
    prepositions = Text.of(*tagged("in/ADP town/NOUN ,/PUNCT with/ADP luck/NOUN we/PRON won/VERB"))
    postpositions = Text.of(*tagged("machi/NOUN de/ADP 、/PUNCT kat/VERB ta/AUX"))
    assert WordOrder.learn([prepositions] * 10).sides["ADP"] == RIGHT * 20 / 25
    assert WordOrder.learn([postpositions] * 5).sides == {"NOUN": 0.5, "ADP": -0.5, "VERB": 0.5, "AUX": -0.5}


def test_the_place_of_verbs_and_adjectives_is_counted():
    first, final = of_tags("VERB NOUN ADJ PUNCT"), of_tags("ADJ NOUN VERB AUX PUNCT")
    orders = [WordOrder.learn([final] * count + [first] * (10 - count)) for count in (1, 6, 8)]
    assert [(each.verb_final, each.modified_noun) for each in orders] == [(False, LEFT), (False, RIGHT), (True, RIGHT)]


def test_word_order_is_the_lexicons(tmp_path, caplog):
    sentence = tagged("a/NOUN of/ADP b/NOUN c/VERB")
    for order, head in (("of/ADP/2 x/NOUN/0", 2), ("x/NOUN/0 of/ADP/1", 0)):
        (tmp_path / "order.conllu").write_text(conllu(order) * 20)
        assert Parser(system="rules", lexicon=tmp_path / "order.conllu").parse(*sentence).heads[1] == head
    with caplog.at_level(logging.WARNING):
        Parser(system="rules")
    assert "cannot learn word order" in caplog.text


def test_a_parse_has_a_root_relations_and_probabilities():
    parse = Parser(system="rules").parse(*tagged("The/DET long/ADJ line/NOUN moved/VERB slowly/ADV ./PUNCT"))
    assert parse.heads == [2, 2, 3, -1, 3, 3]
    (written,) = read_string(parse.to_conllu())
    assert [row[DEPREL] for row in written.rows] == ["det", "amod", "nsubj", "root", "advmod", "punct"]
    assert all(0.3 < chance <= 1 for chance in parse.probabilities[:-1])


def test_a_window_counts_tokens_with_punctuation():
    parse = Parser(system="rules", window=2).parse(*tagged("Rain/NOUN ,/PUNCT alas/INTJ fell/VERB"))
    assert np.argwhere(~np.isnan(parse.scores)).tolist() == [[0, 2], [2, 0], [2, 3], [3, 2]]


def test_gold_heads_change_nothing():
    sentences = list(read(DEMO))
    bare = [replace(s, rows=tuple((*row[:HEAD], "_", "_", *row[DEPREL + 1 :]) for row in s.rows)) for s in sentences]
    parser = Parser(system="rules", lexicon=TRAIN)
    assert [p.to_conllu() for p in parser.parse_all(sentences)] == [p.to_conllu() for p in parser.parse_all(bare)]


def test_untagged_text_is_refused():
    with pytest.raises(InputError, match="line 1: the sentence has no tags, which rules needs"):
        Parser(system="rules", lexicon=TRAIN).parse("No tags here.")


def test_the_table_is_replaced_in_config(tmp_path):
    config, sentence = tmp_path / "own.yaml", tagged("the/DET dog/NOUN barked/VERB")
    determiner_phrase = "[{heads: [DET], dependents: [NOUN], score: 5}, {heads: [VERB], dependents: [DET], score: 5}]"
    config.write_text(f"scorers: {{rules: {{table: {{arcs: {determiner_phrase}}}}}}}")
    assert Parser(system="rules").parse(*sentence).heads == [1, 2, -1]
    assert Parser(system="rules", config=config).parse(*sentence).heads == [2, 0, -1]
    config.write_text("scorers: {rules: {table: {arcs: [{heads: [DT], score: 1}]}}}")
    with pytest.raises(ConfigError, match=r"scorers\.rules\.table\.arcs\.0\.heads.*DT"):
        Parser(system="rules", config=config)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("She/PRON/2 sold/VERB/0 two/NUM/5 fig/NOUN/5 trees/NOUN/2", "nsubj root nummod compound obj"),
        ("Rain/NOUN/5 is/AUX/5 not/PART/5 a/DET/5 threat/NOUN/0", "nsubj cop advmod det root"),
        ("Ann/PROPN/3 Lee/PROPN/1 left/VERB/0 to/PART/5 rest/VERB/3", "nsubj flat root mark xcomp"),
        ("If/SCONJ/2 asked/VERB/3 go/VERB/0 by/ADP/5 bus/NOUN/3", "mark advcl root case obl"),
        ("tea/NOUN/0 ,/PUNCT/1 jam/NOUN/1 and/CCONJ/5 bread/NOUN/1", "root punct conj cc conj"),
        ("maps/NOUN/0 of/ADP/3 towns/NOUN/1 we/PRON/5 saw/VERB/3", "root case nmod nsubj acl"),
    ],
)
def test_relations_follow_the_guidelines(sentence, expected):
    (gold,) = read_string(conllu(sentence))
    assert relations(gold.text, gold.heads) == expected.split()


def test_the_tables_and_the_parser_agree(finished):
    parses = list(Parser(system="rules", lexicon=DEMO).parse_all(read(finished / "sentences/demo.conllu")))
    words = [(parse, word) for parse in parses for word in parse.sentence.text.scored]
    attached = [parse.heads[word] == parse.sentence.heads[word] for parse, word in words]
    named = [parse.sentence.word_rows[word][DEPREL].split(":")[0] == parse.relations[word] for parse, word in words]
    summary = table(finished, "summary").set_index(["system", "constraints"])
    assert summary.loc["rules", "rules"][["uas", "las"]].tolist() == pytest.approx(
        [np.mean(attached), np.mean(np.logical_and(attached, named))], abs=1e-5
    )
    assert summary["uas"].notna().all() and summary["las"].notna().sum() == 1


@pytest.mark.slow
def test_a_treebank_without_tags_reads_not_run(model, tmp_path):
    (tmp_path / "bare.conllu").write_text(conllu("a/_/2 b/_/0"))
    values = tiny_values(model, datasets={"demo": {"source": str(tmp_path / "bare.conllu")}})
    values["systems"] = {
        name: system | {"tables": ["table2"] * (name == "rules")} for name, system in values["systems"].items()
    }
    assert table(make(values, tmp_path, "table2"), "table2")["note"].tolist() == ["not run: needs tags"]


@pytest.mark.slow
def test_best_warns_on_another_language(model, tmp_path, caplog):
    (german := tmp_path / "de_toy-ud-test.conllu").write_text(conllu("Es/PRON/2 regnet/VERB/0"))
    values = tiny_values(model, datasets={"other": {"source": str(german), "train": str(TRAIN)}})
    warnings = [
        line for line in snakemake(values, tmp_path, "table4", "-n").stderr.splitlines() if "for English" in line
    ]
    assert sorted(line.split(": ")[1] for line in warnings) == ["best on other", "best-control on other"]
    for language, count in (("en-GB", 0), ("de", 1)):
        Parser(system="best", language=language)
        assert caplog.text.count("are for English") == count
