"""Each word's surprisal, against plain model calls, and the files that people give."""

import io
import math
from itertools import pairwise

import pandas as pd
import pytest
import torch
import transformers
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from deltaparse import DeltaparseError, score_pairs, surprisal
from deltaparse.pairs.words import windows
from helpers import conllu, run

SENTENCES = ["The dogs are unquestionably here.", "She said, “no” twice", "Go"]


def saved(path, text, **options):
    path.write_text(text, **{"encoding": "utf-8"} | options)
    return path


@pytest.fixture
def stimuli(tmp_path):
    return saved(tmp_path / "stimuli.tsv", "sentence\n" + "".join(f"{sentence}\n" for sentence in SENTENCES))


class Plain:
    """The oracle: one ordinary call for each prefix, and word boundaries read from the vocabulary's own marks."""

    def __init__(self, folder):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(folder)
        vocabulary = self.tokenizer.get_vocab()
        special = set(self.tokenizer.all_special_tokens) - {"[UNK]"}
        if "##a" in vocabulary:
            starts = [piece for piece in vocabulary if not piece.startswith("##")]
        else:
            starts = [piece for piece in vocabulary if piece[0] in "▁ĠĊĉċČčĜĝĞğ" or piece in special]
        self.starts = [vocabulary[piece] for piece in starts]

    def bits(self, text, *, word_end):
        if not text:
            return 0
        ids = [self.tokenizer.bos_token_id, *self.tokenizer.encode(text, add_special_tokens=False)]
        table = self.model(input_ids=torch.tensor([ids])).logits[0].double().log_softmax(-1)
        total = sum(table[place, piece].item() for place, piece in enumerate(ids[1:]))
        return -(total + (table[-1, self.starts].logsumexp(0).item() if word_end else 0)) / math.log(2)

    def words(self, sentence, *, word_end=True):
        words = sentence.split()
        totals = [self.bits(" ".join(words[:count]), word_end=word_end) for count in range(len(words) + 1)]
        return [after - before for before, after in pairwise(totals)]


@pytest.mark.parametrize("word_end", [True, False])
@pytest.mark.parametrize("name", ["gpt2", "llama", "bloom", "gemma2"])
def test_surprisals_are_those_of_plain_calls(model, stimuli, name, word_end):
    """The first two mark a word's start, and the others its continuation."""
    plain = Plain(model(name))
    found = surprisal(stimuli, model(name), word_end=word_end)
    expected = [bits for sentence in SENTENCES for bits in plain.words(sentence, word_end=word_end)]
    assert found["word"].tolist() == " ".join(SENTENCES).split()
    assert found["surprisal"].tolist() == pytest.approx(expected, abs=1e-3)
    assert found["pieces"].sum() == sum(len(plain.tokenizer.encode(sentence)) for sentence in SENTENCES)


def test_with_context_a_sentence_sees_its_own_story_and_no_other(model, tmp_path):
    rows = "".join(f"{story}\t{sentence}\n" for story, sentence in zip("aab", SENTENCES, strict=True))
    found = surprisal(saved(tmp_path / "a.tsv", f"story\tsentence\n{rows}"), model("gpt2"), context=True)
    plain = Plain(model("gpt2"))
    expected = plain.words(" ".join(SENTENCES[:2])) + plain.words(SENTENCES[2])
    assert found["surprisal"].tolist() == pytest.approx(expected, abs=1e-3)
    assert found["position"].tolist() == [1, 2, 3, 4, 5, 1, 2, 3, 4, 1]


@given(st.integers(0, 60), st.integers(2, 12))
def test_windows_score_each_piece_once_and_after_half_a_window(length, size):
    plan = windows(length, size)
    assert [piece for _, new, stop in plan for piece in range(new, stop)] == list(range(length))
    assert all(stop - start <= size and new - start == min(new, size // 2) for start, new, stop in plan)


def test_a_story_longer_than_the_window_is_read_in_overlapping_ones(model, tmp_path):
    story = " ".join(["The dogs are here.", "She saw the cat."] * 40)
    found = surprisal(saved(tmp_path / "story.txt", story), model("gpt2"), context=True, word_end=False)
    plain = Plain(model("gpt2"))
    ids = plain.tokenizer.encode(story)
    total = 0
    for start, new, stop in windows(len(ids), 199):
        table = plain.model(input_ids=torch.tensor([[plain.tokenizer.bos_token_id, *ids[start:stop]]])).logits[0]
        total += sum(table[place - start].log_softmax(-1)[ids[place]].item() for place in range(new, stop))
    assert len(ids) > 400 and found["sentence_id"].nunique() == 80
    assert found["surprisal"].sum() == pytest.approx(-total / math.log(2), abs=0.02)


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_a_masked_models_words_add_up_to_its_figure_in_pairs_and_it_says_so(model, stimuli, tmp_path, name):
    found = surprisal(stimuli, model(name))
    pair = saved(tmp_path / "pair.tsv", f"good\tbad\n{SENTENCES[0]}\t{SENTENCES[1]}\n")
    (row,) = score_pairs(pair, model(name), resume=False).items.to_dict("records")
    totals = -math.log(2) * found.groupby("sentence_id")["surprisal"].sum()
    assert totals.tolist()[:2] == pytest.approx([row["log_prob_good"], row["log_prob_bad"]], abs=1e-3)
    assert "pseudo-surprisal" in found.attrs["notes"][0]


def test_a_masked_model_in_context_reads_what_fits_of_the_story(model, tmp_path):
    sentences = ["The dogs are here.", "She saw the cat."]
    story = saved(tmp_path / "story.txt", "\n".join(sentences * 2 + ["the " * 505 + "cat."]))
    together = saved(tmp_path / "row.tsv", f"sentence\n{' '.join(sentences)}\n")
    found = surprisal(story, model("bert"), context=True, lines=True)
    assert found["surprisal"][4:8].tolist() == pytest.approx(
        surprisal(together, model("bert"))["surprisal"][4:].tolist()
    )
    assert found["surprisal"].notna().all()


def test_a_table_keeps_its_columns_and_its_text_stays_text(model, tmp_path):
    text = 'Item;Condition;sentence\r\n007;=plural;"The keys; and кот =x"\r\n'
    table = saved(tmp_path / "mine.csv", text, encoding="utf-16", newline="")
    done = run("deltaparse", "surprisal", table, "--target", model("bert"), "--language", "en")
    rows = pd.read_csv(io.StringIO(done.stdout), sep="\t", dtype={"Item": str})
    assert list(rows.columns[:5]) == ["Item", "Condition", "sentence_id", "position", "word"]
    assert rows.iloc[-1][["Item", "Condition", "word"]].tolist() == ["007", "'=plural", "'=x"]
    assert rows["is_unknown"].tolist() == [False, False, False, True, False] and "1 words have a piece" in done.stderr
    assert rows["log_frequency"][1] == pytest.approx(math.log10(wordfreq.word_frequency("keys", "en")), abs=1e-4)


def test_the_command_replaces_only_its_own_output(model, stimuli, tmp_path):
    command = "deltaparse", "surprisal", stimuli, "--target", model("gpt2"), "-o"
    for _ in range(2):
        run(*command, tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == 10
    assert "is also an input" in run(*command, stimuli, check=False).stderr


def test_a_treebank_has_its_own_words_as_they_are_written(model, tmp_path):
    rows = conllu("go/VERB/0 to/ADP/4 the/DET/4 dog/NOUN/1 ./PUNCT/1").replace(
        "1\tdep\t_\t_\n5", "1\tdep\t_\tSpaceAfter=No\n5"
    )
    rows = rows.replace("2\tto", "2-3\tzum" + "\t_" * 8 + "\n2\tto")
    found = surprisal(saved(tmp_path / "a.conllu", f"# sent_id = s1\n{rows}"), model("gpt2"), word_end=False)
    assert found[["sentence_id", "word"]].to_numpy().tolist() == [["s1", word] for word in ("go", "zum", "dog", ".")]
    assert found["surprisal"].sum() == pytest.approx(Plain(model("gpt2")).bits("go zum dog.", word_end=False), abs=1e-3)

    # Punctuation ends a word here, so "dog" is no less likely than before a space.
    with_ends = surprisal(tmp_path / "a.conllu", model("gpt2"))["surprisal"]
    spaced = surprisal(saved(tmp_path / "b.conllu", rows.replace("SpaceAfter=No", "_")), model("gpt2"))
    assert with_ends[2] == pytest.approx(spaced["surprisal"][2], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", " \n", r"a\.txt: there is no sentence"),
        ("a.csv", "item,text\n1,It is.\n", r"a\.csv: no header names a column `sentence`.*item, text"),
        ("a.csv", "item,sentence\n1,It is.\n2,\n", r"a\.csv, line 3: the sentence is missing"),
        ("a.csv", "word,sentence\nis,It is.\n", r"a\.csv: the output has a column word"),
        ("a.csv", "item,Item,sentence\n1,2,It is.\n", "two columns called item"),
        ("a.csv", "story,sentence\na,It is.\nb,We are.\na,So.\n", r"a\.csv, line 4: the story 'a' goes on after"),
        ("a.conllu", "1\tIt\n", r"a\.conllu, line 1"),
    ],
)
def test_bad_input_is_named_before_any_model_is_looked_for(tmp_path, name, text, message):
    with pytest.raises(DeltaparseError, match=message):
        surprisal(saved(tmp_path / name, text), "./no such model", context=True)


def test_a_sentence_too_long_for_a_masked_model_is_named(model, tmp_path):
    with pytest.raises(DeltaparseError, match=r"a\.tsv, line 3: the sentence makes \d+ pieces"):
        surprisal(saved(tmp_path / "a.tsv", f"sentence\nShort.\n{'the ' * 600}\n"), model("bert"))


def test_the_default_model_does_not_read_another_language(tmp_path):
    file = saved(tmp_path / "text.txt", "Die Kinder winkten, weil die Fähre am Abend endlich kam.\n")
    with pytest.raises(DeltaparseError, match=r"in German.*only English.*--target"):
        surprisal(file)
