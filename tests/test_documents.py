"""Plain text as people have it."""

import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deltaparse import DeltaparseError, Parser
from deltaparse.treebank.read import read_string
from deltaparse.treebank.splitting import Splitting
from deltaparse.treebank.words import tokenise, word_spans
from deltaparse.treebank.write import Labeller, to_conllu
from helpers import run

NEAREST = {"scorer": "adjacent", "constraints": "none"}
FLAGS = ["--scorer", "adjacent", "--constraints", "none"]
PARAGRAPHS = Splitting(split_sentences=True)
NOTES = """
  Dr. Vale rowed\u00a0out.  The fog
lifted at six!\tNobody saw.

\u200b
Day two

雨が降った。船は出ない。
"""
FRAGMENTS = [
    *"aZ9é.,!?'’\"()-@/:| \t\n\n\u200b\u00ad\u00a0\u0301\\猫。ก😀",
    "n't",
    "'s",
    "www.",
    "Mr.",
    " The ",
    "\n\n",
]
TEXTS = st.one_of(
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join),
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\x1a\ufeff")),
)


def rebuilt(sentences):
    """From the forms and MISC alone, as docs/reference.md says."""

    def unescaped(gap):
        plain = {"s": " ", "t": "\t", "n": "\n"}
        return re.sub(r"\\(u....|.)", lambda found: plain.get(found[1]) or chr(int(found[1][1:], 16)), gap)

    parts = []
    for row in (row for sentence in sentences for row in sentence.rows):
        misc = dict(note.split("=", 1) for note in row[9].split("|") if note != "_")
        after = "" if misc.get("SpaceAfter") == "No" else misc.get("SpacesAfter", " ")
        parts += [unescaped(misc.get("SpacesBefore", "")), row[1], unescaped(after)]
    return "".join(parts)


def test_a_document_becomes_valid_trees_that_give_the_text_back(tmp_path):
    (notes := tmp_path / "notes.txt").write_text(NOTES)
    written = run("deltaparse", "parse", notes, *FLAGS, "--split-sentences").stdout
    sentences = list(read_string(written))
    assert [(each.comment("text"), "# newpar" in each.comments) for each in sentences] == [
        ("Dr. Vale rowed out.", True),
        ("The fog lifted at six!", False),
        ("Nobody saw.", False),
        ("Day two", True),
        ("雨が降った。", True),
        ("船は出ない。", False),
    ]
    assert rebuilt(sentences) == NOTES
    run("udvalidate", "--lang", "ud", "--level", "2", input=written)
    lines = [each.origin[-1] for each in read_string(NOTES, splitting=PARAGRAPHS)]
    assert lines == list("223688")


@settings(max_examples=500)
@given(TEXTS, st.booleans(), st.sampled_from(["en", "fr"]))
def test_no_character_is_lost_and_reading_what_we_wrote_changes_nothing(text, pretokenized, language):
    sentences = list(read_string(text, "text", splitting=Splitting(True, language, pretokenized)))
    visible = any(not char.isspace() and unicodedata.category(char) not in ("Cf", "Cc") for char in text)
    assert rebuilt(sentences) == Splitting(pretokenized=pretokenized).unwrapped(text) or not (visible or sentences)
    written = "".join(map(to_conllu, map(Labeller(), sentences)))
    assert "".join(map(to_conllu, read_string(written, "conll"))) == written
    if pretokenized:
        assert [form for sentence in sentences for form in sentence.forms] == text.split()


@pytest.mark.parametrize(
    "unit", ["f", "ß", "a.", "ab.", "a-", "a@", "1.", "a'", "www.(", "n't", "猫", "!", "\u0301", "x://"]
)
def test_splitting_a_long_run_of_one_thing_ends(unit):
    """Work that grew with the square of the length would not."""
    line = unit * (100_000 // len(unit))
    for language in ("en", "de"):
        assert sum(end - start for start, end in word_spans(line, language)) == len(line)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (
            "Mail d'arcy@lab.example.edu, or see lab.example.edu/a_(b).",
            "Mail d'arcy@lab.example.edu , or see lab.example.edu/a_(b) .",
        ),
        ("(at sftp://host/x.gz)", "( at sftp://host/x.gz )"),
        ("they 're Jo 's and we 'll see 'm'", "they 're Jo 's and we 'll see ' m '"),
        ("a wind\u00admill \u200d turns\u200bslowly \u2060", "a wind\u00admill turns slowly"),
        ("J. Roe cannot, nor can I.", "J. Roe can not , nor can I ."),
        ("我们喜欢iPhone。", "我们 喜欢 iPhone 。"),
        ("ฉันชอบแมว", "ฉัน ชอบ แมว"),
    ],
)
def test_words(line, words):
    assert tokenise(line).words == tuple(words.split(" "))


def test_the_language_decides_elisions_and_abbreviations():
    def words(language, text):
        parser = Parser(**NEAREST, split_sentences=True, language=language)
        return [" ".join(parse.words) for parse in parser.parse_all(text)]

    assert words("fr-CA", "L'eau qu'il boit aujourd'hui") == ["L' eau qu' il boit aujourd'hui"]
    assert len(words("de", "Er kam am 3. Mai an. Sie nicht.")) == 2
    with pytest.raises(DeltaparseError, match="'German' is no ISO 639 code"):
        words("German", "")


def test_pretokenized_text_is_split_on_white_space_alone():
    line = "AT&T 's half-life ( 1/2 ) 猫が好き"
    assert Parser(**NEAREST, pretokenized=True).parse(line).words == line.split()


def test_a_line_that_starts_with_a_number_is_text():
    (sentence,) = read_string("1 ship sank in the year 1802 off the cape")
    assert len(sentence.forms) == 10


def test_long_sentences_are_refused_or_named(tmp_path, model):
    lines = ["Short one", "la " * 301, "la " * 20_000, ("q" * 60 + " ") * 10, "Last one"]
    (path := tmp_path / "mixed.txt").write_text("\n".join(lines))
    refused = run("deltaparse", "parse", path, *FLAGS, check=False)
    assert refused.stdout == "" and re.search("line 2: .*301 tokens.*--skip-long", refused.stderr)
    done = run("deltaparse", "parse", path, *FLAGS, "--skip-long", "--max-words", "400")
    assert done.stdout.count("# text") == 3 and "2 too long sentences" in done.stderr
    assert sorted(re.findall(r"line (\d)", done.stderr)) == ["2", "3"]
    assert "leaves out 1 of" in run("deltaparse", "parse", *FLAGS, "--max-words", "2", input="a b c\na b\n").stderr
    parser = Parser("perturbed-masking", proposal=model("bert"), skip_long=True)
    assert [parse.words[0] for parse in parser.parse_file(path)] == ["Short", "Last"]
    assert sorted(re.search(r"line (\d)", each)[1] for each in parser.left_out) == ["2", "3", "4"]
    with pytest.raises(DeltaparseError, match="301 tokens"):
        parser.parse(lines[1])


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory with ulimit")
def test_a_huge_line_is_refused_in_little_memory(tmp_path):
    (path := tmp_path / "huge.txt").write_text("an ox sat " * 1_000_000)
    command = f'ulimit -d 500000; deltaparse parse --system one-pass "{path}"'
    assert "line 1: the sentence has over 10,000 tokens" in run("bash", "-c", command, check=False).stderr
