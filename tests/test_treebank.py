import gzip
import unicodedata

import conllu as reference
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deltaparse.errors import InputError
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read, read_string, read_without_trees
from deltaparse.treebank.select import check_scorable, subsample, with_context, within
from deltaparse.treebank.text import Text
from deltaparse.treebank.words import tokenise
from deltaparse.treebank.write import Labeller, to_conllu
from helpers import conllu
from tiny import DEMO

CLEAN = conllu("Café/NOUN/2 opens/VERB/0 ./PUNCT/2", "#/SYM/2 five/NUM/0")
MULTIWORD = """\
# text = Don't go du 25 000!
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\t_\t_\t3\taux\t_\t_
2\tn't\tnot\tPART\t_\t_\t3\tadvmod\t_\t_
3\tgo\tgo\tVERB\t_\t_\t0\troot\t_\t_
3.1\twent\t_\t_\t_\t_\t_\t_\t3:conj\t_
4-5\tdu\t_\t_\t_\t_\t_\t_\t_\t_
4\tde\t_\tADP\t_\t_\t6\tcase\t_\t_
5\tle\t_\tDET\t_\t_\t6\tdet\t_\t_
6\t25 000\t_\tNUM\t_\t_\t3\tobl:tmod\t_\tSpaceAfter=No
7\t!\t_\tPUNCT\t_\t_\t3\tpunct\t_\t_

"""


def content(sentences):
    return [(sentence.text, sentence.heads) for sentence in sentences]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        *(CLEAN.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("\n\n" + CLEAN.replace("\n\n", "\n \n\t\t\n\n")).encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("\n", "\t\n").encode(),
        CLEAN.replace("NOUN", "noun").replace("PUNCT", "Punct").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        gzip.compress(CLEAN.encode("utf-16")),
    ],
    ids=range(13),
)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, data):
    (path := tmp_path / "a file").write_bytes(data)
    assert content(read(path, "auto")) == content(read_string(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("\t", " "), "line 1: columns are separated by spaces"),
        (CLEAN.replace("root\t_\t_", "root\t_", 1), "line 2: expected 10 tab-separated columns, found 9"),
        (conllu("a/X/0 b/X/3 c/X/2"), "line 2: the heads form a cycle"),
        (conllu("a/X/0 b/X/9"), "line 2: the head 9 is out of range"),
        (conllu("a/X/0 b/X/0"), "line 2: a second root"),
        (conllu("a/X/0 b/X/_"), "line 2: the head '_' is not a word's number"),
        ("# global.columns = ID LEMMA\n1\tgo\n", "line 1: global.columns must name FORM"),
        ("Wasps\tNNS\twasp\n", "line 1: expected 10 tab-separated columns, found 3; name other columns"),
        (CLEAN.replace("\n\n", "\n"), "line 4: expected word id 4, found '1'; is a blank line missing"),
        ("( (S\n (NP (DT A) (NN dog))))", "line 1: these are bracketed trees.*-basic"),
        (CLEAN.replace("2\tdep", "0\terased"), "line 1: these are collapsed dependencies.*-basic"),
    ],
)
def test_faults_name_file_line_and_cause(tmp_path, text, message):
    (path := tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=f"bad.txt, {message}"):
        list(read(path, "auto"))


@pytest.mark.parametrize(
    ("data", "message"),
    [(CLEAN.encode("cp1252"), "line 1: not UTF-8"), (gzip.compress(CLEAN.encode())[:30], "cut short")],
    ids=range(2),
)
def test_undecodable_files_are_refused(tmp_path, data, message):
    (path := tmp_path / "bad").write_bytes(data)
    with pytest.raises(InputError, match=message):
        list(read(path))


def test_multiword_tokens_empty_nodes_and_spaces_in_forms():
    (sentence,) = read_string(MULTIWORD)
    assert str(sentence.text) == "Don't go de le 25 000!"
    assert sentence.edges == {(0, 2): "aux", (1, 2): "advmod", (3, 5): "case", (4, 5): "det", (2, 5): "obl"}
    assert to_conllu(sentence) == MULTIWORD


def test_the_reader_agrees_with_the_conllu_package():
    expected = [[(t["form"], t["upos"], t["head"] - 1) for t in tokens] for tokens in reference.parse(DEMO.read_text())]
    assert [list(zip(s.forms, s.text.tags, s.heads, strict=True)) for s in read(DEMO)] == expected


def test_edges_through_punctuation_are_dropped():
    (sentence,) = read_string(conllu("a/NOUN/2 -/PUNCT/0 b/NOUN/2 c/NOUN/3"))
    assert list(sentence.edges) == [(2, 3)]


@pytest.mark.parametrize("coarse", [lambda upos, penn: upos, lambda upos, penn: penn, lambda upos, penn: penn[:2]])
def test_penn_treebank_layouts(coarse):
    words = "`` PUNCT ``|Oil NOUN NNS|and CONJ CC|gas\\/fuel NOUN NN|'' PUNCT ''|-LRB- PUNCT -LRB-"
    words += "|# SYM #|5 NUM CD|-RRB- PUNCT -RRB-"
    rows = [word.split() for word in words.split("|")]
    lines = [
        f"{n}\t{f}\t_\t{coarse(u, p)}\t{p}\t_\t{0 if n == 2 else 2}\tdep\t_\t_" for n, (f, u, p) in enumerate(rows, 1)
    ]
    (sentence,) = read_string("\n".join(lines))
    assert str(sentence.text) == '"Oil and gas/fuel" (#5)'
    assert [sentence.text.tags[word] for word in sentence.text.scored] == ["NOUN", "CCONJ", "NOUN", "SYM", "NUM"]


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(MULTIWORD)),
            st.integers(0, 3),
            st.sampled_from([*map(str.encode, "\t\n#-._0179 ²"), b"", b"\xff", b"\0"]),
        ),
        max_size=4,
    )
)
def test_any_mutation_gives_sentences_that_round_trip_or_the_readers_own_error(tmp_path_factory, edits):
    data, path = MULTIWORD.encode(), tmp_path_factory.getbasetemp() / "mutated"
    for start, removed, inserted in edits:
        data = data[:start] + inserted + data[start + removed :]
    path.write_bytes(data)
    try:
        sentences = list(read(path))
    except InputError as error:
        assert "mutated, line " in str(error)
        return
    again = list(read_string("".join(map(to_conllu, sentences)), "conll"))
    assert [(s.rows, s.comments, s.text, s.edges) for s in again] == [
        (s.rows, s.comments, s.text, s.edges) for s in sentences
    ]
    assert all(Labeller()(sentence).comment("sent_id") for sentence in sentences)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("I don't owe Mr. O'Brien $3.50...", "I do n't owe Mr. O'Brien $ 3.50 ..."),
        ("It’s at https://a.org/b, (really)!", "It ’s at https://a.org/b , ( really ) !"),
        ("猫が好き。 किताबें पढ़ो", "猫 が 好き 。 किताबें पढ़ो"),
    ],
)
def test_plain_text_is_split_and_keeps_its_spacing(line, words):
    text = tokenise(line)
    assert (text.words, str(text)) == (tuple(words.split()), line)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({1: "to"}, "John to (dog) ran."),
        ({0: "It"}, "It's (dog) ran."),
        ({3: "cat"}, "John's (cat) ran."),
        ({5: "n't"}, "John's (dog)n't."),
    ],
)
def test_substitutes_are_spaced_as_running_text(changes, expected):
    assert str(tokenise("John's (dog) ran.").substitute(changes)) == expected


def test_selection():
    sentences = list(read_string(conllu("a/X/0 ./PUNCT/1", "a/X/0 b/X/1 ./PUNCT/1", "a/X/0 b/X/1 c/X/1", "./PUNCT/0")))
    assert [within(sentence, 2) for sentence in sentences] == [False, True, False, False]
    demo = list(read(DEMO))
    assert set(subsample(demo, 5, 0)) < set(subsample(demo, 12, 0)) != set(subsample(demo, 12, 1))


def test_context_comes_from_neighbours_by_turns():
    texts = [Text.of(words.split()) for words in ("a a", "b b", "c c", "d d d d d d d d d", "e")]
    assert (with_context(texts, 2, 4).left, with_context(texts, 2, 4).right) == ("b b", "")
    assert (with_context(texts, 2, 5).left, with_context(texts, 2, 5).right) == ("b b", "d d d d d")
    assert with_context(texts, 2, 14).left == "a a b b"


def test_withheld_and_endless_sentences_are_named():
    for text, message in ((conllu("_/NOUN/0 _/VERB/1"), "text is withheld"), ("word " * 301, "301 tokens")):
        with pytest.raises(InputError, match=f"line 1: .*{message}"):
            check_scorable(*read_string(text))


def test_missing_and_repeated_ids_become_unique():
    blocks = [f"# sent_id = {name}\n" * bool(name) + conllu("a/X/0") for name in ("2", "", "2", "x")]
    ids = [sentence.comment("sent_id") for sentence in map(Labeller(), read_string("".join(blocks)))]
    assert len(set(ids)) == 4
    assert (ids[0], ids[3]) == ("2", "x")


def test_lexicon():
    lexicon = Lexicon.build(read_string(conllu("run/VERB/0 run/NOUN/1 run/NOUN/1 ./PUNCT/1")), "x")
    assert (lexicon.words("NOUN"), lexicon.words("ADJ")) == ({"run": 2}, {"run": 3})
    with pytest.raises(InputError, match="no tagged words"):
        Lexicon.build(read_string("No tags here."), "x")


def test_a_reader_without_trees_hands_on_no_head_even_a_sound_one(tmp_path):
    (path := tmp_path / "gold.conllu").write_text(
        "1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t2:nsubj\t_\n2\tbark\t_\tVERB\t_\t_\t0\troot\t0:root\t_\n"
    )
    (kept,), (bare,) = read(path, trees=False), read_without_trees(path)
    assert kept.heads == (1, -1) and bare.heads is None and bare.text == kept.text
    assert {cell for row in bare.rows for cell in row[6:9]} == {"_"}
