"""Text, tables and files as people have them, and other libraries' objects."""

import gzip
import pickle
import signal
import subprocess
import time

import pytest
import spacy
from stanza.utils.conll import CoNLL

from deltaparse import DeltaparseError, Parser, evaluate_files
from deltaparse.config.merging import merge, read_values
from deltaparse.stored import atomic
from deltaparse.study.config import Config
from helpers import BIN, conllu, run
from tiny import DEMO, TRAIN

NEAREST = {"scorer": "adjacent", "constraints": "none"}
FLAGS = ["--scorer", "adjacent", "--constraints", "none"]


def split(language, text):
    parser = Parser(**NEAREST, split_sentences=True, language=language)
    return " / ".join(" ".join(parse.words) for parse in parser.parse_all(text))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "de",
            "Wir sitzen in der 7. Reihe. Am 2. Tag regnet es.",
            "Wir sitzen in der 7. Reihe . / Am 2. Tag regnet es .",
        ),
        ("ger", "Das ist der 5. Versuch.", "Das ist der 5. Versuch ."),
        (
            "fra",
            "Voici M. Roux. Il dit « Entrez. » Nous entrons.",
            "Voici M. Roux . / Il dit « Entrez . » / Nous entrons .",
        ),
        ("sv", "Det var EU:s 2:a möte.", "Det var EU:s 2:a möte ."),
        ("fi", "Maa-alue myytiin TV-yhtiölle.", "Maa-alue myytiin TV-yhtiölle ."),
        ("en", "A well-known fact.", "A well - known fact ."),
        ("en", '"It broke. We hid." "Run!" she said.', '" It broke . / We hid . " / " Run ! " she said .'),
        ("en", "Capt. Roe left on Sept. 9 at noon. we stayed.", "Capt . Roe left on Sept . 9 at noon . / we stayed ."),
        ("pl", "Pisał: „Pada. Czekamy”. Potem wyszedł.", "Pisał : „ Pada . / Czekamy ” . / Potem wyszedł ."),
        ("km", "ខ្ញុំដើរ។ គាត់រត់។", "ខ្ញុំ ដើរ ។ / គាត់ រត់ ។"),
        ("ar", "نام الولد. قام الرجل.", "نام الولد . / قام الرجل ."),
        ("el", "Βρέχει; Ναι.", "Βρέχει ; / Ναι ."),
        ("zh", "他们在学\n校。", "他们 在 学校 。"),
        ("ja", "幅は１．２だ。「はい」と言う。", "幅 は １．２ だ 。 / 「 はい 」 と 言う 。"),
        ("eu", "Saria 3.000koa zen.", "Saria 3.000koa zen ."),
    ],
)
def test_sentences_and_words(language, text, expected):
    assert split(language, text) == expected


def test_a_long_quotation_is_many_sentences():
    assert split("en", '"' + "The tide came in. " * 100 + 'It left."').count(" / ") == 100


def test_a_wrapped_line_keeps_its_number_and_an_unknown_language_gets_a_notice(caplog):
    parses = Parser(**NEAREST, split_sentences=True, language="zz").parse_all("他们在学\n校。我们\n在家。\n你好。")
    assert [parse.sentence.origin[-1] for parse in parses] == ["1", "2", "4"]
    assert "'zz' is no language's ISO 639 code" in caplog.text


@pytest.fixture
def nlp():
    made = spacy.blank("en")
    made.add_pipe("deltaparse", config={"options": NEAREST})
    return made


def test_spacy_keeps_given_boundaries_and_blank_lines_and_decides_the_rest(nlp):
    doc = nlp.make_doc("Log Day one\n\nIt rained. We read. Then we slept.")
    doc[1].is_sent_start, doc[10].is_sent_start = True, False
    assert [span.text.strip() for span in nlp(doc).sents] == ["Log", "Day one", "It rained.", "We read. Then we slept."]


def test_noun_chunks_follow_universal_relations():
    nlp = spacy.blank("en")
    nlp.add_pipe("deltaparse", config={"system": "rules"})
    words, tags = "She fed two small cats in the barn", "PRON VERB NUM ADJ NOUN ADP DET NOUN"
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words.split(), pos=tags.split()))
    assert [chunk.text for chunk in doc.noun_chunks] == ["She", "two small cats", "the barn"]


def test_a_parser_can_be_pickled_after_use(model):
    parser = Parser(target=model("gpt2"), tagger=model("tagger"), lexicon=TRAIN)
    first = parser.parse("The cat sat on the mat.")
    assert len(data := pickle.dumps(parser)) < 100_000
    assert pickle.loads(data).parse("The cat sat on the mat.").to_conllu() == first.to_conllu()


def test_a_stanza_document_gives_what_its_file_does():
    text = "# newpar\n# sent_id = tale-2\n# text = Owls hoot.\n# genre = fable\n"
    text += (
        "1\tOwls\towl\tNOUN\t_\t_\t2\tnsubj\t_\tGloss=owl.PL\n2\thoot\thoot\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n"
    )
    text += "3\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_\n\n"
    parser = Parser(**NEAREST)
    assert parser.parse(CoNLL.conll2doc(input_str=text)).to_conllu() == parser.parse(text).to_conllu()


def test_a_contraction_that_one_file_lacks_costs_only_its_own_tokens(tmp_path):
    apart = conllu("geht/VERB/0 in/ADP/4 dem/DET/4 Park/NOUN/1 spazieren/VERB/1")
    (tmp_path / "gold").write_text(apart.replace("2\tin", "2-3\tim" + "\t_" * 8 + "\n2\tin"))
    (tmp_path / "mine").write_text(apart)
    found = evaluate_files(tmp_path / "gold", tmp_path / "mine")["conll18"]
    assert (found["sentences"]["f1"], found["tokens"]["recall"], found["tokens"]["precision"]) == (1, 3 / 4, 3 / 5)


def test_an_invisible_character_in_a_gold_word_is_no_mismatch(tmp_path):
    (tmp_path / "gold").write_text(conllu("sleep/VERB/0 \u200bwell/ADV/1"))
    (tmp_path / "mine").write_text(conllu("sleep/VERB/0 well/ADV/1"))
    assert evaluate_files(tmp_path / "gold", tmp_path / "mine")["uas"] == 1


def test_the_enhanced_graph_goes_with_the_tree_that_it_described():
    text = "1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t2:nsubj\tA=b\n2\tbark\t_\tVERB\t_\t_\t0\troot\t0:root\t_\n"
    written = Parser(**NEAREST).parse(text + "2.1\tbark\t_\tVERB\t_\t_\t_\t_\t2:conj\t_\n\n").to_conllu()
    assert [row.split("\t")[8:] for row in written.splitlines() if "\t" in row] == [["_", "A=b"], ["_", "_"]]


def test_ids_written_as_decimals_are_named():
    with pytest.raises(DeltaparseError, match=r"line 1: expected word id 1, found '1.0'.*spreadsheet"):
        Parser(**NEAREST).parse(conllu("a/X/0 b/X/1").replace("1\ta", "1.0\ta").replace("2\tb", "2.0\tb"))


def test_a_misspelt_method_is_named_and_not_its_keys():
    with pytest.raises(DeltaparseError, match=r"unknown method 'mlmbais'.*'mlmbias'"):
        Config.of(merge(read_values(), {"scorers": {"mine": {"method": "mlmbais", "sweeps": 3}}}))


def test_rows_without_a_blank_line_are_refused_or_skipped_before_they_end(tmp_path):
    refused = run("bash", "-c", f"yes $'cat\\tNN' | deltaparse parse {' '.join(FLAGS)}", check=False)
    assert "line 1: the sentence has over 10,000 tokens" in refused.stderr
    (path := tmp_path / "long.tsv").write_text("cat\tNN\n" * 10_500 + "\nfine\tJJ\nday\tNN\n")
    assert [parse.words for parse in Parser(**NEAREST, skip_long=True).parse_file(path)] == [["fine", "day"]]


@pytest.mark.slow
def test_every_file_may_be_a_pipe(finished, tmp_path):
    grammar = next(finished.glob("grammars/*/dmv.json"))
    (config := tmp_path / "mine.yaml").write_text("systems: {mine: {scores: [random]}}")
    for command in (
        f"parse {DEMO} --system rules --lexicon @{TRAIN}@",
        f"parse @{DEMO}@ --system corpus-pmi --lexicon @{TRAIN}@",
        f"parse {DEMO} --system dmv --trained @'{grammar}'@",
        f"parse {DEMO} --system mine --config @{config}@",
        f"evaluate @{DEMO}@ @{DEMO}@",
        f"compare @{DEMO}@ {DEMO} {DEMO}",
        f"explore @{DEMO}@ {DEMO} --sentence 2 -o {tmp_path}/tree.svg && cat {tmp_path}/tree.svg",
    ):
        parts = command.split("@")
        piped = "".join(f"<(cat {part})" if place % 2 else part for place, part in enumerate(parts))
        from_files = run("bash", "-c", f'"$WARM_PYTHON" "$(type -P deltaparse)" {"".join(parts)}').stdout
        from_pipes = run("bash", "-c", f"deltaparse {piped}").stdout
        assert from_pipes == from_files != ""


def test_an_output_keeps_its_mode_and_is_compressed_by_its_name(tmp_path):
    (private := tmp_path / "trees.conllu.gz").touch(0o600)
    run("deltaparse", "parse", *FLAGS, "--text", "a b", "-o", private)
    assert private.stat().st_mode & 0o777 == 0o600 and b"# text = a b" in gzip.decompress(private.read_bytes())


def test_standard_output_by_name_is_added_to(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    run("bash", "-c", f"deltaparse parse {' '.join(FLAGS)} --text 'a b' -o /dev/stdout >> {log}")
    assert log.read_text().startswith("earlier\n# text = a b")


def test_a_failed_write_names_the_output(tmp_path):
    for error in (OSError(28, "No space left on device"), None):
        with pytest.raises(OSError) as failure, atomic(tmp_path / "out") as scratch:
            raise error or PermissionError(13, "Permission denied", str(scratch))
        assert failure.value.filename == str(tmp_path / "out")


def test_a_command_that_is_terminated_leaves_no_scratch_file(tmp_path):
    command = [BIN / "deltaparse", "parse", *FLAGS, "-o", tmp_path / "out.conllu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert not any(tmp_path.iterdir())


def test_help_shows_its_brackets():
    assert "[keys]" in run("deltaparse", "probe", "--help").stdout
