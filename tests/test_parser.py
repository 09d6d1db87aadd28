"""The library and the command line, as users call them."""

import gzip
import json
import threading
import tracemalloc
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count, islice
from xml.etree import ElementTree

import conllu as reference
import numpy as np
import pytest

from deltaparse import DeltaparseError, Parser, evaluate_files, read
from deltaparse.study.formats import read_trees
from helpers import PLUGINS, conllu, make, run, tiny_values
from test_treebank import MULTIWORD
from tiny import DEMO, TRAIN

GOLD = conllu("The/DET/2 dog/NOUN/3 barks/VERB/0 ./PUNCT/3", "Hi/INTJ/0", "a/DET/4 big/ADJ/4 old/ADJ/4 cat/NOUN/0")
GUESS = conllu("The/DET/0 dog/NOUN/1 barks/VERB/4 ./PUNCT/2", "Hi/INTJ/0", "a/DET/2 big/ADJ/4 old/ADJ/4 cat/NOUN/0")
ODD = conllu("Hi/INTJ/0", "?/PUNCT/0 !/PUNCT/1", "of/ADP/0 the/DET/1 and/CCONJ/1", "a/NOUN/2 -/PUNCT/0 #/SYM/2")


@pytest.fixture
def tiny(model):
    return {"target": model("gpt2"), "proposal": model("bert")}


def flags(options):
    return [part for name, value in options.items() for part in (f"--{name}", value)]


def test_strings_word_lists_and_conllu(tiny, caplog):
    parser = Parser(**tiny)
    parse = parser.parse("We don't sleep.")
    assert (parse.words, len(parse.edges), parse.heads.count(-1)) == (["We", "do", "n't", "sleep", "."], 3, 1)
    assert np.array_equal(parse.scores, parse.scores.T, equal_nan=True) and np.isnan(parse.scores[4]).all()
    assert len(parse.evidence[0, 3]) == 3
    assert np.allclose(parser.parse(parse.words).scores, parse.scores, equal_nan=True)
    for given in (parse.to_conllu(), reference.parse(parse.to_conllu())[0], parse.sentence):
        assert parser.parse(given).words == parse.words
    assert [message.count("so the") for message in caplog.messages] == [1, 1]
    assert parser.parse(["the", "big", "dog"], ["DET", "ADJ", "NN"]).heads.count(0) == 0
    drawn = ElementTree.fromstring(parser.parse(["<script>", "a&b"])._repr_svg_())
    assert list(drawn.itertext()) == ["<script>", "a&b"]


@pytest.mark.parametrize("system", ["forward-cmi", "lcdmv", "best-control"])
def test_the_parser_makes_the_workflows_trees(tiny, finished, tmp_path, system):
    (config := tmp_path / "config.yaml").write_text("scorers: {forward-cmi: {candidates: 8}}")
    stored = next(finished.glob("grammars/*/lcdmv.json"))
    parser = Parser(system=system, lexicon=TRAIN, trained=stored, config=config, **tiny)
    (expected,) = (
        seeds[0]
        for name, seeds in read_trees(finished / f"trees/demo/{system}.parquet").items()
        if name.startswith("leaves-" if system == "lcdmv" else ("leaves", "best-"))
    )
    assert [parse.edges for parse in parser.parse_all(read(DEMO))] == [sorted(tree.edges) for tree in expected.values()]


@pytest.mark.parametrize(
    "scorer",
    ["delta-energy", "joint", "cmi", "pmi", "perturbed-masking", "corpus-pmi", "random", f"{PLUGINS}:noisy"],
    ids=range(8),
)
def test_no_scorer_sees_the_gold_heads(tiny, scorer):
    parser = Parser(scorer, lexicon=TRAIN, **tiny)
    assert [parse.heads for parse in parser.parse_all(GOLD + ODD)] == [
        parse.heads for parse in parser.parse_all(GUESS + ODD)
    ]


@pytest.mark.slow
def test_the_parser_reads_context_as_the_workflow_does(tiny, model, tmp_path):
    scorers = {"scorers": {"pmi": {"context": 20}}}
    (config := tmp_path / "config.yaml").write_text(json.dumps(scorers))
    root = make(tiny_values(model, **scorers), tmp_path / "run", "trees/demo/pmi/none.parquet")
    trees = read_trees(root / "trees/demo/pmi/none.parquet")["none"][0].values()
    with_context, without = (list(Parser(system="pmi", config=c, **tiny).parse_all(read(DEMO))) for c in (config, None))
    assert [parse.edges for parse in with_context] == [tree.edges for tree in trees] != [each.edges for each in without]


@pytest.mark.parametrize(("scorer", "notices"), [("perturbed-masking", 1), ("forward-cmi", 0), ("delta-energy", 0)])
def test_a_scorer_that_is_not_decoded_as_its_system_says_so(tiny, caplog, scorer, notices):
    Parser(scorer, lexicon=TRAIN, **tiny)
    assert [f"--system {scorer}" in message for message in caplog.messages] == [True] * notices


def test_a_tagger_supplies_tags(tiny, model):
    parse = Parser(tagger=model("tagger"), lexicon=TRAIN, **tiny).parse("The zebras sleep")
    assert len(parse.sentence.text.tags) == 3
    with pytest.raises(DeltaparseError, match="not a token-classification model"):
        Parser("distance", tagger=model("bert")).parse("The zebras sleep")


@pytest.mark.slow
def test_parsing_streams_in_flat_memory_and_linear_work(tiny):
    parser = Parser(lexicon=TRAIN, **tiny)
    ((_, resources),) = parser._scorers.values()
    tags, numbers, peaks, tokens = ["DET", "NUM", "NOUN", "VERB"] * 3, count(100_000), [], []
    stream = parser.parse_all(conllu(" ".join(f"w{n}/{tag}/_" for tag in tags)) for n in numbers)
    for size in (11, 11, 110):
        before = resources.target.tokens_run
        tracemalloc.start()
        assert sum(1 for _ in islice(stream, size)) == size
        peaks.append(tracemalloc.get_traced_memory()[1])
        tokens.append(resources.target.tokens_run - before)
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
    assert 8 < tokens[2] / tokens[1] < 12


def test_output_passes_the_ud_validator_and_keeps_what_is_not_ours(tiny, tmp_path):
    source, output = tmp_path / "in put.conllu.gz", tmp_path / "out put.conllu"
    kept = "# newdoc\n# sent_id = a\n" + MULTIWORD.replace("3.1\twent\t_\t_\t_\t_\t_\t_\t3:conj\t_\n", "")
    source.write_bytes(gzip.compress((kept + ODD + conllu("No/_/_ tags/_/_ ./_/_")).encode()))
    done = run("deltaparse", "parse", source, "-o", output, "--lexicon", TRAIN, *flags(tiny))
    assert done.stdout == "" and "no tags" in done.stderr
    with output.open("a") as stream:
        stream.write(
            run("deltaparse", "parse", "--scorer", "distance", input='"Hello," she said.\n').stdout.replace(
                "= 1", "= b"
            )
        )
    run("udvalidate", "--lang", "ud", "--level", "2", output)
    assert run("udvalidate", "--lang", "ud", "--level", "2", input=ODD, check=False).returncode == 1
    written, given = next(read(output)), next(read(source))
    assert written.comments == given.comments
    assert [(*row[:6], *row[8:]) for row in written.rows] == [(*row[:6], *row[8:]) for row in given.rows]


def test_evaluate(tmp_path):
    (gold := tmp_path / "gold").write_text(GOLD)
    found = json.loads(run("deltaparse", "evaluate", gold, "-", "--json", input=GUESS).stdout)
    assert [found[key] for key in ("sentences", "edges", "correct", "uuas", "precision", "uas")] == [
        3,
        5,
        3,
        0.6,
        0.75,
        0.5,
    ]
    assert found["by_length"]["1"] == {"edges": 3, "correct": 2, "uuas": 2 / 3}
    short = run("deltaparse", "parse", gold, "--scorer", "adjacent", "--constraints", "none", "--max-words", "3").stdout
    assert short.count("sent_id") == 1
    assert "UUAS       1.0000" in run("deltaparse", "evaluate", gold, "-", "--max-words", "3", input=short).stdout


@pytest.mark.parametrize(
    ("gold", "guess", "message"),
    [
        (GOLD, GUESS.replace("old", "new"), "gold, line 8 and .*guess, line 8 do not line up: word 3 is 'old'"),
        (GOLD, GUESS.partition("\n\n")[0], "guess ends early"),
        (GOLD.replace("old", "new"), GUESS * 2, "gold, line 8: .*guess has no sentence with this text"),
        (conllu("a/X/_ b/X/_"), conllu("a/X/0 b/X/1"), "no gold trees"),
        (conllu("a/X/0 b/X/1"), conllu("a/X/_ b/X/_"), "no predicted tree"),
    ],
    ids=range(5),
)
def test_evaluate_names_the_first_difference(tmp_path, gold, guess, message):
    for name, text in (("gold", gold), ("guess", guess)):
        (tmp_path / name).write_text(text)
    with pytest.raises(DeltaparseError, match=message):
        evaluate_files(tmp_path / "gold", tmp_path / "guess")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.conllu"], "missing.conllu: No such file"),
        (["--text", "a b", "--scorer", "forward"], "nearest valid one is 'forward-cmi'"),
        (["--text", "a b", "--constraints", "functoin"], "nearest valid one is 'function'"),
        (["--text", "a b", "--system", "dmv"], "needs a stored grammar"),
        (["--text", GOLD + "1\tshort\n", "--target", "./none"], "line 13: expected 10 tab-separated columns"),
        (["--text", "a b", "--target", "./none"], "not a model folder"),
    ],
    ids=range(6),
)
def test_a_failure_is_one_message_and_loses_nothing(tmp_path, arguments, message):
    (output := tmp_path / "out").write_text(GOLD)
    done = run("deltaparse", "parse", *arguments, "-o", output, check=False, cwd=tmp_path)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert message in done.stderr.splitlines()[-1]
    assert [path.read_text() for path in tmp_path.iterdir()] == [GOLD]


def test_a_misspelt_model_a_gated_one_a_busy_hub_and_no_network_have_their_own_messages(tmp_path, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(answer["status"])
            self.send_header("X-Error-Code", answer["code"])
            self.end_headers()

    def message():
        with pytest.raises(DeltaparseError) as failure:
            Parser(target="gtp2").parse("a b")
        return str(failure.value)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        for status, code, words in (
            (404, "RepoNotFound", "check the spelling"),
            (403, "GatedRepo", "gtp2 is gated: accept its terms"),
            (429, "", "too many requests"),
        ):
            answer = {"status": status, "code": code}
            assert words in message()
        hub.shutdown()
    assert "check the network" in message()


def test_help_evaluate_and_audit_import_no_torch(finished):
    for arguments in (["--help"], ["evaluate", DEMO, DEMO], ["audit", finished / "tables/table1.md"]):
        imports = run("deltaparse", *arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "typer" in imports and "torch" not in imports


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "Snakefile").write_text("mine")
    assert "exists already" in run("deltaparse", "init", tmp_path, check=False).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
