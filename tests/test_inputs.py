"""Other formats, other libraries' objects, and files that must not be written over."""

import unicodedata

import conllu as reference
import pytest

from deltaparse import DeltaparseError, Parser, evaluate_files
from deltaparse.config.merging import read_values
from deltaparse.config.reading import read_yaml
from deltaparse.errors import ConfigError
from deltaparse.study.config import Config
from deltaparse.treebank.read import read_string
from helpers import REPOSITORY, conllu, run

FLAGS = ["--scorer", "adjacent", "--constraints", "none"]
GOLD = conllu("#/SYM/2 moths/NOUN/3 flew/VERB/0")


@pytest.fixture
def parser():
    return Parser("adjacent", constraints="none")


@pytest.mark.parametrize(
    "content",
    [
        "# global.columns = ID HEAD UPOS FORM\n1\t2\tSYM\t#\n2\t3\tNOUN\tmoths\n3\t0\tVERB\tflew\n",
        "# global.columns = FORM UPOS HEAD\n# sent_id = 1\n#\tSYM\t2\nmoths\tNOUN\t3\nflew\tVERB\t0\n",
        "#\t#\t2\tdep\nmoths\tNNS\t3\tSBJ\nflew\tVBD\t0\tROOT\n",
        "#\tSYM\t2\t\nmoths\tNOUN\t3\t\nflew\tVERB\t0\n",
    ],
    ids=range(4),
)
def test_conllu_plus_and_malt_tab(content):
    (found,), (expected,) = read_string(content), read_string(GOLD)
    assert (found.text, found.heads) == (expected.text, expected.heads)


def test_one_odd_line_does_not_make_malt_tab_plain_text():
    (sentence,) = read_string("San Remo\tNNP\t2\tSBJ\nslept\tVBD\t0\tROOT\nlate\tRB\t2\tTMP\n")
    assert sentence.forms == ("San Remo", "slept", "late")


def test_extra_columns_are_kept_in_valid_output(parser, caplog):
    (parse,) = parser.parse_all("# global.columns = ID FORM MISC SEM:ROLE\n1\tOwls\tA=b\tx|y\n2\thunt\t_\t_\n")
    assert parse.to_pandas()["misc"].tolist() == [r"A=b|SEM:ROLE=x\py", "_"]
    assert "SEM:ROLE" in caplog.text and "global.columns" not in parse.to_conllu()


@pytest.mark.parametrize("columns", ["_\tPPER|_\tVVFIN|_\tNN", "Pron\t_|V\t_|NOUN\t_"])
def test_another_tag_set_counts_as_untagged_and_is_kept(parser, caplog, columns):
    tags = columns.split("|")
    rows = [f"{n}\t{word}\t_\t{tags[n - 1]}\t_\t_\t_\t_\t_\n" for n, word in enumerate(["Wir", "essen", "Brot"], 1)]
    first, _ = parser.parse_all(("".join(rows) + "\n") * 2)
    assert first.sentence.text.tags is None and caplog.text.count("no universal or Penn tag") == 1
    assert first.to_pandas()["xpos"][1] in ("VVFIN", "V")


@pytest.mark.parametrize("heads", ["0 0 0", "2 1 0", "9 0 2", "_ 0 x"])
def test_old_heads_need_not_be_a_tree(parser, heads):
    parse = parser.parse(conllu(" ".join(f"w/NOUN/{head}" for head in heads.split())))
    assert parse.heads.count(-1) == 1 and parse.sentence.heads is None


def test_forms_come_out_as_they_went_in_and_models_see_them_composed(parser, tmp_path):
    composed = "# text = Zoë\u3000 naïve\n" + conllu("Zoë\u3000/PROPN/0 naïve/ADJ/1")
    given = unicodedata.normalize("NFD", composed)
    parse = parser.parse(given)
    assert parse.words == [unicodedata.normalize("NFD", word) for word in ("Zoë\u3000", "naïve")]
    assert given.partition("\n")[0] in parse.to_conllu() and parse.sentence.text == parser.parse(composed).sentence.text
    for name, content in (("gold", composed), ("ours", parse.to_conllu())):
        (tmp_path / name).write_text(content)
    assert evaluate_files(tmp_path / "gold", tmp_path / "ours")["uuas"] == 1


def test_suds_deep_features_are_no_part_of_a_relation():
    (sentence,) = read_string(GOLD.replace("2\tdep", "2\tmod@x").replace("3\tdep", "3\tcomp:obj@y"))
    assert list(sentence.edges.values()) == ["mod", "comp"]


def test_a_token_list_is_read_by_its_fields(parser):
    (tokens,) = reference.parse("# note = kept\nNOUN\tOwls\nVERB\thunt\n\n", fields=("upos", "form"))
    tokens.append({"form": "alone", "deprel": "advmod"})
    parse = parser.parse(tokens)
    assert (parse.words, parse.sentence.text.tags[:2]) == (["Owls", "hunt", "alone"], ("NOUN", "VERB"))
    assert parse.sentence.comment("note") == "kept"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["Gate", 4.5],), "got the float 4.5"),
        (([("Owls", "NOUN")],), "got the tuple"),
        ((b"Owls hunt",), "a list of words.*got the bytes"),
        ((7,), "got the int 7"),
        (({"id": "Owls"},), "got the dict"),
        (({"Owls", "hunt"},), "got the set"),
        ((["Owls"], [3]), r"1 universal or Penn tags.*\[3\]"),
        ((["Owls"], "NOUN"), "a list of tags"),
    ],
    ids=range(8),
)
def test_a_wrong_type_is_named(parser, arguments, message):
    with pytest.raises(DeltaparseError, match=message):
        parser.parse(*arguments)


def test_spacy_objects_keep_their_tokens_and_tags(parser):
    import spacy
    from spacy.tokens import Doc

    words, tags = ["New York", "\n", "slept", ".", "Rain", "fell"], ["PROPN", "SPACE", "VERB", "PUNCT", "NOUN", "VERB"]
    spaces, starts = [False, False, False, True, True, False], [True, False, False, False, True, False]
    doc = Doc(spacy.blank("en").vocab, words, spaces, pos=tags, sent_starts=starts)
    first, second = parser.parse_all(doc)
    assert (first.words, first.sentence.text.tags) == (["New York", "slept", "."], ("PROPN", "VERB", "PUNCT"))
    assert str(first.sentence.text) == "New York slept."
    assert parser.parse(doc[4:]).words == parser.parse(doc[4:].as_doc()).words == second.words
    with pytest.raises(DeltaparseError, match="found 2; parse_all"):
        parser.parse(doc)


def test_stanza_objects_keep_their_multiword_tokens(parser):
    from stanza import Document

    words = [{"id": 1, "text": "Voy", "upos": "VERB"}, {"id": (2, 3), "text": "al"}]
    words += [{"id": 2, "text": "a", "upos": "ADP"}, {"id": 3, "text": "el", "upos": "DET"}]
    words += [
        {"id": 4, "text": "mar", "upos": "NOUN", "misc": "SpaceAfter=No"},
        {"id": 5, "text": ".", "upos": "PUNCT"},
    ]
    document = Document([words])
    parse = parser.parse(document)
    assert (parse.words, parse.sentence.text.tags[1]) == (["Voy", "a", "el", "mar", "."], "ADP")
    assert "# text = Voy al mar.\n" in parse.to_conllu() == parser.parse(document.sentences[0]).to_conllu()


def test_the_spacy_component_serves_displacy_and_the_matcher():
    import spacy
    from spacy.matcher import DependencyMatcher
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    nlp.add_pipe("deltaparse", config={"system": "rules", "options": {"skip_long": True}})
    words = [" ", "Owls", "\n", "hunt", "mice", ".", "Rain", "fell", ".", "La", *["la"] * 301]
    tags = ["SPACE", "NOUN", "SPACE", "VERB", "NOUN", "PUNCT", "NOUN", "VERB", "PUNCT", *["INTJ"] * 302]
    doc, empty = nlp.pipe([Doc(nlp.vocab, words, pos=tags), ""])
    assert [sentence.root.text for sentence in doc.sents] == ["hunt", "fell", "La"] and not len(empty)
    matcher = DependencyMatcher(nlp.vocab)
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("clause", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}, subject]])
    assert [[doc[at].text for at in found] for _, found in matcher(doc)] == [["hunt", "Owls"], ["fell", "Rain"]]
    assert "nsubj" in spacy.displacy.render(doc[:6])


def test_an_input_is_not_written_over(tmp_path):
    (gold := tmp_path / "gold.conllu").write_text(GOLD)
    (link := tmp_path / "link.conllu").symlink_to(gold)
    with gold.open() as stream:
        attempts = [([link], {}), (["--text", "a b", "--lexicon", gold], {}), ([], {"stdin": stream})]
        for arguments, options in attempts:
            done = run("deltaparse", "parse", *FLAGS, *arguments, "-o", gold, check=False, **options)
            assert "is also an input" in done.stderr and gold.read_text() == GOLD
    gold.write_text(conllu("Owls/NOUN/_ hunt/VERB/_"))
    run("deltaparse", "parse", *FLAGS, gold, "-o", gold)
    assert "root" in gold.read_text()


def test_a_drawings_ending_decides_its_format(tmp_path):
    refused = run("deltaparse", "explore", *FLAGS, "--text", "a b", "-o", tmp_path / "a.pdf", check=False)
    assert ".html, .htm, .svg" in refused.stderr and not list(tmp_path.iterdir())
    run("deltaparse", "explore", *FLAGS, "--text", "a b", "-o", tmp_path / "a.Svg")
    assert (tmp_path / "a.Svg").read_text().startswith("<svg")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("scorers:\n  pmi: {window: 2}\n  pmi: {context: 1}\n", "own.yaml, line 3: the key 'pmi' is given twice"),
        ("seeds: " + "{a: " * 900 + "}" * 900, "own.yaml: it is nested too deeply"),
        ("seeds: &loop [*loop]", "own.yaml: it is nested too deeply"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "over 200,000 values",
        ),
        (f"seeds: [&wide [{'word, ' * 200}], {'*wide, ' * 200}]", "seeds.0: .*and 19\\d more"),
    ],
    ids=range(5),
)
def test_a_bad_config_file_gets_a_short_message(tmp_path, content, message):
    (path := tmp_path / "own.yaml").write_text(content)
    with pytest.raises(ConfigError, match=message) as refusal:
        Config.of(read_values(path))
    assert len(str(refusal.value)) < 600


@pytest.mark.slow
def test_the_workflow_refuses_a_repeated_key_and_merges_are_no_repeats(tmp_path):
    (path := tmp_path / "own.yaml").write_text("a: &a {x: 1}\nb: {<<: *a, x: 2}\n")
    assert read_yaml(path)["b"] == {"x": 2}
    path.write_text("seeds: [1]\nseeds: [2]\n")
    done = run("snakemake", "-n", "--configfile", "config/demo.yaml", path, cwd=REPOSITORY, check=False)
    assert "own.yaml, line 2: the key 'seeds'" in done.stderr
