"""Minimal pairs: the numbers against plain model calls, the published formats, and bad input."""

import json
import math
import os
import shutil
import sqlite3
import zipfile
from unittest.mock import Mock

import pandas as pd
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from transformers import AutoTokenizer

import tiny
from deltaparse import DeltaparseError, score_pairs
from deltaparse.pairs import formula, regions
from deltaparse.pairs.suites import OUTSIDE_THE_MEAN, read_items
from deltaparse.pairs.summary import wilson_interval
from helpers import run

PAIRS = [
    ("The dogs are sleeping.", "The dogs is sleeping."),
    ("The dogs are unquestionably here.", "Dogs the are unquestionably here."),
    ("She said, “no”.", "She saying, “no”."),
    ("Go", "Going"),
]
PREDICTIONS = ["(3;%match%) < (3;%mismatch%)", "[(1;%match%) = (1;%mismatch%)] & ((*;%match%) > 0)"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def table(tmp_path):
    return saved(tmp_path / "mine.tsv", "good\tbad\n" + "".join(f"{good}\t{bad}\n" for good, bad in PAIRS))


def suite(predictions=PREDICTIONS, **changes):
    def condition(name, verb):
        parts = enumerate(["The dogs", "", verb, "here ."], 1)
        return {"condition_name": name, "regions": [{"region_number": n, "content": text} for n, text in parts]}

    items = [{"item_number": 7, "conditions": [condition("match", "are"), condition("mismatch", "is not")]}]
    formulas = [{"type": "formula", "formula": text} for text in predictions]
    return json.dumps({"meta": {"name": "number_x"}, "predictions": formulas, "items": items} | changes, indent=1)


def plain_causal(folder, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ids = [tokenizer.bos_token_id, *tokenizer.encode(text, add_special_tokens=False)]
    return tiny.plain_log_prob(transformers.AutoModelForCausalLM.from_pretrained(folder), ids)


def plain_masked(folder, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model, encoded = (
        transformers.AutoModelForMaskedLM.from_pretrained(folder),
        tokenizer(text, add_special_tokens=False),
    )
    ids, words, total = encoded["input_ids"], encoded.word_ids(), 0.0
    for place, piece in enumerate(ids):
        hidden = [tokenizer.mask_token_id if n >= place and words[n] == words[place] else x for n, x in enumerate(ids)]
        logits = model(input_ids=torch.tensor([[tokenizer.cls_token_id, *hidden, tokenizer.sep_token_id]])).logits
        total += logits[0, place + 1].log_softmax(-1)[piece].item()
    return total


@pytest.mark.parametrize("name", ["gpt2", "llama", "bloom", "bert", "roberta"])
def test_log_probabilities_are_the_plain_calls(name, model, table):
    plain = plain_causal if name in tiny.CAUSAL else plain_masked
    items = score_pairs(table, model(name)).items
    expected = [[plain(model(name), text) for text in pair] for pair in PAIRS]
    for row, pair in zip(items[["log_prob_good", "log_prob_bad"]].to_numpy().tolist(), expected, strict=True):
        assert row == pytest.approx(pair, abs=1e-3)
    assert items["correct"].tolist() == [good > bad for good, bad in expected]


def test_a_regions_surprisal_is_the_difference_of_two_prefixes(model, tmp_path):
    scores = score_pairs(saved(tmp_path / "a.json", suite()), model("gpt2"))
    (row,) = scores.items.to_dict("records")
    bits = scores.table().query("condition == 'mismatch'").set_index("region")["surprisal_bits"]
    before, after = (plain_causal(model("gpt2"), text) for text in ("The dogs", "The dogs is not"))
    assert bits[3] == pytest.approx((before - after) / math.log(2), abs=1e-3) and bits[2] == 0
    assert (row["item"], row["phenomenon"]) == ("7", "agreement")
    assert [each["accuracy"] for each in scores.summary()["suites"]["number_x"]["predictions"]] == [row["correct"], 1]


def test_ties_count_half_and_the_control_knows_only_frequency(model, tmp_path):
    rows = ["same,It rains.,It rains.", "order,The cat sat.,Cat the sat.", "rare,The cat sat.,The ocelot sat."]
    path = saved(tmp_path / "a.csv", "\n".join(["suite,good,bad", *rows]))
    found = score_pairs(path, model("gpt2")).summary()
    assert {name: each["control"] for name, each in found["suites"].items()} == {"same": 0.5, "order": 0.5, "rare": 1}
    assert (found["suites"]["same"]["accuracy"], found["ties"], found["control_ties"]) == (0.5, 1, 2)
    unlisted = score_pairs(path, model("gpt2"), language="se").summary()
    assert unlisted["control"] is None and "no frequency control for se" in unlisted["notes"][0]


def test_every_format_gives_the_same_pairs(tmp_path):
    frame = pd.DataFrame(PAIRS, columns=["sen", "wrong_sen"])
    frame.assign(lang="eng", phenomenon="SV-#").to_csv(tmp_path / "data.tsv", sep="\t", index=False)
    excel = frame.set_axis(["Good", " Bad "], axis=1).to_csv(sep=";", index=False, lineterminator="\r\n")
    (tmp_path / "excel.csv").write_text(excel + ";\r\n", encoding="utf-16", newline="")
    rows = ({"sentence_good": g, "sentence_bad": b, "UID": "u", "linguistics_term": "t"} for g, b in PAIRS)
    lines = saved(tmp_path / "b.jsonl", "\ufeff" + "\n\n".join(map(json.dumps, rows)))
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(lines, "data/b.jsonl")
        archive.writestr("__MACOSX/data/._b.jsonl", b"\0\5\26\7")
    names = {"data.tsv": ("eng", "SV-#"), "excel.csv": ("excel", "excel"), "b.jsonl": ("u", "t"), "all.zip": ("u", "t")}
    for file, called in names.items():
        items = read_items([tmp_path / file])
        assert [(item.conditions["good"][1], item.conditions["bad"][1]) for item in items] == PAIRS
        assert {(item.suite, item.phenomenon) for item in items} == {called}
    assert {item.suite for item in read_items([lines, tmp_path / "all.zip"])} == {"u", "u (2)"}


def test_a_sample_is_seeded_and_part_of_every_larger_one(tmp_path):
    path = saved(tmp_path / "a.csv", "suite,good,bad\n" + "".join(f"{n % 2},a {n},b {n}\n" for n in range(60)))
    small, again, large, other = (
        {item.name for item in read_items([path], *how)} for how in ((5, 0), (5, 0), (9, 0), (5, 1))
    )
    assert len(small) == 10 and small == again < large and small != other


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", " \n", r"a\.tsv: the file is empty"),
        ("a.tsv", "good\tbad\n", r"a\.tsv: there is no item"),
        (
            "a.tsv",
            "one\ttwo\nx\ty\n",
            r"a\.tsv: no header names a column `good`; its first line has: one, two; .*--col",
        ),
        ("a.jsonl", '{"right": "x", "wrong": "y"}', r"line 1: the good sentence is missing; the row has right, wrong"),
        ("a.txt", "True\tit is\nFalse\tit are\nTrue\twe are\n", r"a\.txt, line 3: each row has one sentence"),
        ("a.txt", "False\tit are\nTrue\tit is\n", r"a\.txt, line 1: each row has one sentence"),
        ("a.csv", "good,bad\nx,y\nx,\n", r"a\.csv, line 3: the bad sentence is missing"),
        ("a.csv", 'good,bad\n"x,y\nx,y\n', r"a\.csv, line 2: a cell that opens with a quotation mark"),
        ("a.jsonl", '{"good": "x", "bad": "y"}\n{"good": ', r"a\.jsonl, line 2: not valid JSON"),
        ("a.json", suite()[:-40], r"a\.json, line \d+: not valid JSON"),
        ("a.json", "[1]", r"a\.json, line 1: expected a JSON object"),
        ("a.json", suite([]), r"a\.json: predictions"),
        ("a.json", suite(meta={"metric": "mean"}), r"a\.json: meta\.metric"),
        ("a.json", suite(items=[{"item_number": 3}]), r"a\.json, item 3: conditions"),
        ("a.json", suite(["(9;%match%) < 1"]), r"a\.json, item 7: a formula names region 9 of 'match'"),
        ("a.json", suite(["(1;%other%) < 1"]), r"a\.json, item 7: a formula names the condition 'other'"),
        ("a.json", suite(["__import__('os')"]), r"a\.json, prediction 1: the formula .* cannot be read"),
        ("a.json", suite(["(1;%match%) + 1"]), "compares nothing"),
        ("a.json", suite(["(1;%match%) & [1 < 2]"]), "& needs a comparison"),
        ("a.json", suite(["[" * 900 + "1<2" + "]" * 900]), "nested too deeply"),
        ("a.zip", "text", r"a\.zip: not a readable zip"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_named_before_any_model_is_looked_for(name, text, message, tmp_path):
    with pytest.raises(DeltaparseError, match=message):
        score_pairs(saved(tmp_path / name, text), "./no such model")


def test_a_sentence_that_is_too_long_is_named(model, tmp_path):
    with pytest.raises(DeltaparseError, match=r"a\.csv, line 2: a sentence makes \d+ pieces"):
        score_pairs(saved(tmp_path / "a.csv", f"good,bad\n{'la ' * 300},la"), model("gpt2"))


@given(st.lists(st.integers(0, 9), min_size=4, max_size=4))
def test_formulas_have_syntaxgyms_precedence(numbers):
    a, b, c, d = numbers
    parsed = formula.parse("(1;%x%) - (2;%x%) - (3;%x%) > 0.5 | (4;%x%) = 3 & [(*;%x%) < 17.5]")
    expected = (a - b - c > 0.5 or d == 3) and sum(numbers) < 17.5
    assert formula.value(parsed, {"x": dict(enumerate(numbers, 1))}) == expected


@pytest.mark.parametrize(("right", "count"), [(0, 5), (7, 19), (40, 40)])
def test_the_interval_is_wilsons(right, count):
    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert wilson_interval(right / count, count) == pytest.approx(expected)


def test_a_second_run_scores_only_what_is_new(model, table, monkeypatch):
    first, scored, plain = score_pairs(table, model("gpt2"), sample=3), [], regions._of_batch
    monkeypatch.setattr(regions, "_of_batch", lambda items, engine: scored.extend(items) or plain(items, engine))
    whole = score_pairs(table, model("gpt2"))
    assert len(scored) == 1 and len(whole.items.merge(first.items)) == 3
    score_pairs(table, model("llama"))
    assert len(scored) == 5


def test_the_command_prints_writes_and_spares_its_input(model, table, tmp_path):
    saved(table, table.read_text() + "=1+1\t@x\n")
    command = "deltaparse", "pairs", table, "--target", model("gpt2")
    found = json.loads(run(*command, "--json", "-o", tmp_path / "rows.tsv").stdout)
    rows = pd.read_csv(tmp_path / "rows.tsv", sep="\t")
    assert found["accuracy"] == found["suites"]["mine"]["accuracy"] == rows["correct"].mean()
    assert found["suites"]["mine"]["items"] == 5 and rows["good"].iloc[-1] == "'=1+1"
    assert f"{found['accuracy']:.3f} [{found['ci_low']:.3f}," in run(*command).stdout
    assert "is also an input" in run(*command, "-o", table, check=False).stderr


@pytest.mark.slow
@pytest.mark.skipif("DELTAPARSE_PAIRS" not in os.environ, reason="it needs a mirror of the public sets")
def test_the_public_sets_are_read_whole():
    blimp, gym = read_items(["blimp"]), read_items(["syntaxgym"])
    assert (len(blimp), len({item.suite for item in blimp}), len({item.suite for item in gym})) == (67_000, 67, 34)
    assert len({item.phenomenon for item in blimp}) == 12
    assert len({item.suite for item in gym if item.phenomenon != OUTSIDE_THE_MEAN}) == 31


def sentences_in(path):
    return [tuple(item.conditions[name][1] for name in ("good", "bad")) for item in read_items([path])]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("It sings.\t*It sing.", ("It sings.", "It sing.")),
        ("?? Who it saw?\t# It sing.", ("Who it saw?", "It sing.")),
        ("#tags are fun\t#tags is fun", ("#tags are fun", "#tags is fun")),
        ('"Run," he says.\t"Run," he say.', ('"Run," he says.', '"Run," he say.')),
        ('"""Run,"" he says."\tHe say.', ('"Run," he says.', "He say.")),
        ("'- It sings.\t''=It sing.", ("- It sings.", "'=It sing.")),
    ],
)
def test_sentences_are_read_as_a_linguist_means_them(tmp_path, rows, expected):
    assert sentences_in(saved(tmp_path / "mine.tsv", f"good\tbad\n{rows}\n")) == [expected]


def test_a_comma_of_the_text_and_a_very_long_cell_are_named(tmp_path):
    with pytest.raises(DeltaparseError, match="line 2: the comma after 'Well' seems to belong to the text"):
        read_items([saved(tmp_path / "a.csv", "good,bad,item\nWell, it sings.,It sing.\n")])
    assert sentences_in(saved(tmp_path / "b.csv", "good,bad\nIt sings., It sing.\n")) == [("It sings.", "It sing.")]
    with pytest.raises(DeltaparseError, match="line 2: a cell has over 131,072 characters"):
        read_items([saved(tmp_path / "c.tsv", f"good\tbad\n{'a' * 200_000}\tb\n")])


def test_a_line_break_is_scored_as_one(model, tmp_path):
    pair = {"good": "Who came?\nThe cat.", "bad": "Who came? The cat."}
    (row,) = score_pairs(saved(tmp_path / "a.jsonl", json.dumps(pair)), model("gpt2")).items.to_dict("records")
    plain, tokenizer = (kind.from_pretrained(model("gpt2")) for kind in (transformers.GPT2LMHeadModel, AutoTokenizer))
    for name, sentence in pair.items():
        ids = [tokenizer.bos_token_id, *tokenizer.encode(sentence)]
        assert row[f"log_prob_{name}"] == pytest.approx(tiny.plain_log_prob(plain, ids), abs=1e-3)


def test_items_that_differ_in_unknown_words_are_counted_apart(model, tmp_path):
    rows = ["Кот спит.\tКот спят.", "The кот runs.\tThe кот кот runs.", "The кот runs.\tThe кот run."]
    scores = score_pairs(saved(tmp_path / "a.tsv", "\n".join(["good\tbad", *rows])), model("bert"))
    assert scores.items["correct"].isna().tolist() == [True, True, False]
    assert (scores.summary()["items"], scores.summary()["unreadable"]) == (1, 2)
    nothing = saved(tmp_path / "b.tsv", f"good\tbad\n{rows[0]}")
    assert "no evidence" in run("deltaparse", "pairs", nothing, "--target", model("bert")).stdout


def test_the_control_is_of_the_texts_own_language(model, tmp_path):
    swedish = saved(tmp_path / "a.tsv", "good\tbad\nJag har inte sett henne i dag.\tJag har inte setts henne i dag.\n")
    scores = score_pairs(swedish, model("gpt2"))
    assert scores.about["languages"] == ["sv"] and "Swedish" in " ".join(scores.about["notes"])
    assert scores.items["control"].tolist() == [1]
    unknown = score_pairs(saved(tmp_path / "b.tsv", "good\tbad\nqx\tzq\n"), model("gpt2"))
    assert unknown.summary()["control"] is None and "does not show its language" in " ".join(unknown.about["notes"])


def test_scores_written_into_a_folder_are_no_items_of_it_and_can_be_read_back(model, tmp_path):
    (folder := tmp_path / "suites").mkdir()
    source = saved(folder / "a.tsv", "suite\tgood\tbad\n=1\t- It sings.\t@It sing.\n")
    for _ in range(2):
        run("deltaparse", "pairs", folder, "--target", model("gpt2"), "-o", folder / "OUT.CSV")
    assert (folder / "OUT.CSV").read_text().startswith("suite,phenomenon,") and len(read_items([folder])) == 1
    assert sentences_in(folder / "OUT.CSV") == sentences_in(source)
    assert read_items([folder / "OUT.CSV"])[0].suite == "=1"


@pytest.mark.parametrize("fault", ["no folder", "no locks"])
def test_a_cache_that_cannot_be_used_only_goes_unused(model, table, tmp_path, monkeypatch, caplog, fault):
    expected = score_pairs(table, model("gpt2"), resume=False).items
    if fault == "no folder":
        saved(tmp_path / "cache", "a file is in its place")
    else:
        monkeypatch.setattr(sqlite3, "connect", Mock(side_effect=sqlite3.OperationalError("disk I/O error")))
    pd.testing.assert_frame_equal(score_pairs(table, model("gpt2")).items, expected)
    assert "scores are not saved" in caplog.text


def test_weights_that_are_not_numbers_are_called_damaged(model, table, tmp_path):
    broken = transformers.GPT2LMHeadModel.from_pretrained(folder := shutil.copytree(model("gpt2"), tmp_path / "nan"))
    broken.transformer.h[0].mlp.c_fc.weight.data[0, 0] = math.nan
    broken.save_pretrained(folder)
    with pytest.raises(DeltaparseError, match=r"not finite.*may be damaged"):
        score_pairs(table, folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"ID": 0, "good_sentence": "It is, too.", "bad_sentence": "It are, too."}'),
        ("a.csv", 'id,source_sentence,target_sentence,PID\n4,"It is, too.","It are, too.",verbs\n'),
        ("a.txt", "True\tIt is, too.\nFalse\tIt are, too.\n"),
        ("a.csv", ',0,1,2,3\n0,agreement,verbs,"It is, too.",1\n1,agreement,verbs,"It are, too.",0\n'),
    ],
)
def test_the_sets_of_other_languages_are_read_as_published(tmp_path, name, text):
    assert sentences_in(saved(tmp_path / name, text)) == [("It is, too.", "It are, too.")]


def test_any_other_columns_can_be_named(model, table, tmp_path):
    other = saved(tmp_path / "other.tsv", table.read_text().replace("good\tbad", "Right\twrong"))
    command = "deltaparse", "pairs", "--target", model("gpt2"), "-o", "-"
    named, usual = run(*command, other, "--columns", "Right,wrong").stdout, run(*command, table).stdout
    assert named.replace("other", "mine") == usual and "\tnats\n" in usual


def test_syntaxgyms_accuracy_is_the_mean_of_the_suites_that_its_authors_count(model, tmp_path):
    holds, fails = ["(*;%match%) > 0"], ["(*;%match%) < 0"]
    one_item = json.loads(suite())["items"]
    for name, predictions, size in (("number_a", holds, 1), ("npi_b", fails, 3), ("fgd-embed3", holds, 9)):
        saved(tmp_path / f"{name}.json", suite(predictions, meta={"name": name}, items=one_item * size))
    scores = score_pairs(tmp_path, model("gpt2"), resume=False)
    found = scores.summary()
    assert (scores.accuracy, found["mean_of_suites"], found["suites"]["fgd-embed3"]["accuracy"]) == (0.5, 2, 1)
    assert len(scores.table()) == 13 * 2 * 4 and "{" not in scores.table().to_csv()


def test_normalising_compares_the_mean_for_each_piece_and_says_so(model, table, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(model("gpt2"))
    means = [[plain_causal(model("gpt2"), text) / len(tokenizer.encode(text)) for text in pair] for pair in PAIRS]
    scores = score_pairs(table, model("gpt2"), normalise=True)
    assert scores.items["log_prob_bad"].tolist() == pytest.approx([bad for _, bad in means], abs=1e-3)
    assert scores.items["correct"].tolist() == [good > bad for good, bad in means]
    assert set(scores.items["log_prob_unit"]) == {"nats for each piece"} and "mean" in scores.about["notes"][0]
    with pytest.raises(DeltaparseError, match="cannot be normalised"):
        score_pairs(saved(tmp_path / "a.json", suite()), "./no such model", normalise=True)


@pytest.mark.parametrize(
    ("language", "common"), [("hr", "kuća"), ("hbs", "kuća"), ("sr", "кућа"), ("bs", "kuća"), ("no", "hus")]
)
def test_a_language_that_wordfreq_lists_under_another_code_has_a_control(model, tmp_path, language, common):
    path = saved(tmp_path / "a.tsv", f"good\tbad\n{common}\tqxzqx\n")
    assert score_pairs(path, model("gpt2"), language=language).items["control"].tolist() == [1]


def test_the_default_model_does_not_read_another_language(tmp_path):
    rows = "good\tbad\nDie Kinder spielen heute im großen Garten.\tDie Kinder spielt heute im großen Garten.\n"
    with pytest.raises(DeltaparseError, match=r"in German.*knows only English.*--target"):
        score_pairs(saved(tmp_path / "a.tsv", rows))
