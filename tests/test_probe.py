import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import entropy, ttest_rel

from deltaparse import DeltaparseError, Parser
from deltaparse.parser.items import items_of
from deltaparse.treebank.splitting import Splitting
from helpers import conllu, run
from tiny import TRAIN, WORDS, plain_log_prob

SENTENCE = "The [dog] by the door [ran] home."
ROWS = [
    ("1", "far", "The [dog], by the door, [ran].", "dog, man"),
    ("1", "near", "The dog by the [door] [ran].", "door, house"),
    ("2", "far", "A [man] in the house [sat].", "man, men"),
    ("2", "near", "A man in the [house] [sat].", ""),
    ("3", "near", "We [saw] [it]", ""),
    ("3", "far", "[We] saw [it]", ""),
]
FRAME = pd.DataFrame(ROWS, columns=["item", "condition", "sentence", "substitutes"])


@pytest.fixture
def parser(model):
    return Parser(target=model("gpt2"), lexicon=TRAIN)


def test_listed_words_give_the_plain_models_mutual_information(parser):
    substitutes, outcomes = ["dog", "old zebras", "man"], ["sat on", "ran to"]
    (row,) = parser.probe(SENTENCE, substitutes, outcomes).scores.to_dict("records")
    engine = next(iter(parser._scorers.values()))[1].target
    plain, encode = engine.load(), engine.aligner.tokenizer.encode
    tokenizer = engine.aligner.tokenizer
    goes_on = [tokenizer.decode([piece])[0] for piece in range(len(tokenizer))]
    ends = torch.tensor([not (first.isalnum() or first == "\ufffd") for first in goes_on])

    def as_a_whole_word(text):
        ids = [engine.bos, *encode(text)]
        return plain_log_prob(plain, ids) + plain(torch.tensor([ids])).logits[0, -1].softmax(0)[ends].sum().log().item()

    logs = [[as_a_whole_word(f"The {a} by the door {b}") for b in outcomes] for a in substitutes]
    joint = torch.tensor(logs).softmax(1).numpy() / 3
    assert row["score"] == pytest.approx(entropy(joint.ravel(), np.outer(joint.sum(1), joint.sum(0)).ravel()), rel=0.02)
    assert (row["se"], row["first"], row["second"]) == (0, "dog", "ran") and row["score"] > 1e-5


def test_only_the_pair_is_computed(parser):
    engine = next(iter(parser._scorers.values()))[1].target
    counts = []
    for sentence in (SENTENCE, SENTENCE + " And then it slept" * 5):
        parser.probe(sentence, "dog, man")
        counts.append(engine.tokens_run - sum(counts))
    assert counts[1] <= counts[0]


def test_intervals_cover_the_exact_value_about_95_times_in_100(model, tmp_path):
    nouns = [f"{first}{second}" for first in WORDS[:25] for second in WORDS[30:46]]
    tokens = [f"{noun}/NOUN/_" for rank, noun in enumerate(["dog", *nouns]) for _ in range(1 + 40 // (rank + 1))]
    (lexicon := tmp_path / "lexicon.conllu").write_text(
        conllu(" ".join(tokens), "ran/VERB/_ sat/VERB/_ was/VERB/_ is/VERB/_")
    )
    parser = Parser(target=model("gpt2"), lexicon=lexicon)
    exact = parser.probe(SENTENCE, draws=1000).scores.iloc[0]
    assert exact["se"] == 0
    ((_, resources),), covered = parser._scorers.values(), []
    for resources.seed in range(200):
        row = parser.probe(SENTENCE, draws=128).scores.iloc[0]
        covered.append(row["ci_low"] <= exact["score"] <= row["ci_high"])
    assert 0.9 <= np.mean(covered) <= 0.99


def test_conditions_are_tested_in_pairs_by_item(parser):
    found = parser.probe(FRAME)
    by_condition = found.scores.pivot(index="item", columns="condition", values="score")
    expected = ttest_rel(by_condition["far"], by_condition["near"])
    (test,) = found.tests.to_dict("records")
    assert (test["p"], test["ci_low"], test["ci_high"]) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_without_a_lexicon_the_masked_model_proposes(model):
    (row,) = Parser(target=model("gpt2"), proposal=model("bert")).probe(SENTENCE, draws=32).scores.to_dict("records")
    assert row["se"] > 0 and "masked model" in row["substitutes"]


@pytest.mark.parametrize(
    ("delimiter", "encoding", "above"),
    [(",", "utf-8-sig", ""), (";", "utf-8", "sep=;\r\n"), ("\t", "utf-16", "My items\r\n\r\n")],
)
def test_tables_as_spreadsheets_save_them(tmp_path, delimiter, encoding, above):
    saved = FRAME.rename(columns=str.title).assign(notes="x").to_csv(sep=delimiter, index=False, lineterminator="\r\n")
    (path := tmp_path / "items.csv").write_bytes((above + saved + delimiter * 4 + "\r\n").encode(encoding))

    def content(given):
        return [
            (i.item, i.condition, i.sentence.forms, i.first, i.second, i.substitutes)
            for i in items_of(given, Splitting())
        ]

    assert content(str(path)) == content(FRAME)
    assert content(FRAME)[0][2:] == (("The", "dog", ",", "by", "the", "door", ",", "ran", "."), 1, 7, ("dog", "man"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sentence\nThe [dog] ran", "line 2: put exactly two words in brackets"),
        ("item,sentence\n1,[a] [b]\n1,[a] [c]", "line 3: item 1 has the condition '' twice"),
        ("item,sentence\n1,[a] [b]\n,[a] [c]", "line 3: the item is empty"),
        ("sentence,substitutes\n[a] [b],x, y", "line 2: more cells than columns"),
        ("sentence,substitutes\n[a] [b],x", "line 2: list at least two substitutes"),
        ("text\n[a] [b]", "no header names a column `sentence`"),
    ],
)
def test_a_bad_table_is_refused_before_a_model_is_needed(tmp_path, content, message):
    (path := tmp_path / "items.csv").write_text(content)
    with pytest.raises(DeltaparseError, match=message):
        Parser(target="./none").probe(path)


def test_the_command_writes_a_tidy_table_and_a_plot_and_spares_its_input(model, tmp_path):
    FRAME.assign(condition="=" + FRAME["condition"]).to_csv(tmp_path / "items.tsv", sep="\t", index=False)
    command = ["deltaparse", "probe", "items.tsv", "--target", model("gpt2"), "--lexicon", TRAIN, "-o"]
    assert "is also an input" in run(*command, "items", cwd=tmp_path, check=False).stderr
    assert "Between conditions" in run(*command, "out", cwd=tmp_path).stdout
    assert pd.read_csv(tmp_path / "out.tsv", sep="\t")["condition"].tolist()[:2] == ["'=far", "'=near"]
    assert all((tmp_path / name).stat().st_size for name in ("out.pdf", "out.caption.txt", "out-tests.tsv"))


@pytest.mark.slow
def test_an_outcome_that_begins_another_does_not_take_its_probability():
    """gpt2 writes `yawns` as `yawn` and one more piece."""
    found = Parser(target="distilbert/distilgpt2").probe("The tired [cat] always [yawns].", "cat, cats", "yawn, yawns")
    assert found.scores["score"].item() > 0.15


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('sentence,outcomes\n[a] [b],"c, d"\n[a] [b],"c, d\n[e] [f],\n', "line 3: a cell that opens with a quotation"),
        ('sentence,outcomes\n[a] [b],"c, d\n[e] [f],"g, h"\n', "line 2: a cell that opens with a quotation"),
        ("sentence,outcome\n[a] [b],c\n", "unknown column 'outcome'; the nearest valid one is 'outcomes'"),
        ("sentence,Conditions\n[a] [b],c\n", "the nearest valid one is 'condition'"),
    ],
)
def test_a_table_that_would_lose_rows_or_columns_is_refused(parser, tmp_path, table, message):
    (path := tmp_path / "items.csv").write_text(table)
    with pytest.raises(DeltaparseError, match=message):
        parser.probe(path)


def test_conditions_ignore_case_and_items_that_leave_a_test_are_counted(parser, caplog, tmp_path):
    rows = [(1, "near"), (1, "far"), (2, "Near"), (2, "far"), (3, "near")]
    items = [{"item": item, "condition": name, "sentence": "[We] saw [it]", "notes": "mine"} for item, name in rows]
    found = parser.probe(items, "We, They")
    assert found.tests[["condition", "other", "items", "left_out"]].to_numpy().tolist() == [["near", "far", 2, 1]]
    assert "'Near' is read as 'near'" in caplog.text and "2 (1 left out)" in repr(found)
    for name in ("run.v1", "run.v2.tsv"):
        found.save(tmp_path / name)
    assert {"run.v1.tsv", "run.v2.tsv", "run.v1-tests.tsv", "run.v2.pdf"} < {path.name for path in tmp_path.iterdir()}
