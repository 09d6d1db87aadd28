import json
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from deltaparse import DeltaparseError, Parser, adapt, read
from deltaparse.config.merging import merge, read_values
from deltaparse.decode.labels import RELATIONS
from deltaparse.errors import ModelError
from deltaparse.files import project_file
from deltaparse.hashes import sha256
from deltaparse.methods.resources import Resources
from deltaparse.methods.student.lessons import from_trees, short_clauses
from deltaparse.methods.student.network import Readout, read_out, readout_of
from deltaparse.methods.student.pruning import busiest_units
from deltaparse.methods.student.weights import Weights
from deltaparse.models.hub import locate
from deltaparse.parser import adapting
from deltaparse.studies import plan_studies
from deltaparse.study.formats import read_scores, read_trees
from deltaparse.treebank.sentence import HEAD
from deltaparse.treebank.text import Text
from deltaparse.treebank.write import to_conllu
from helpers import REPOSITORY, conllu, make, record, run, table
from tiny import DEMO, TRAIN

SHIPPED = ("student", "student-small")


@pytest.fixture
def tiny(study, model):
    return {"encoder": model("bert"), "trained": study[1] / "heads/student.safetensors"}


@pytest.fixture
def no_shipped_parser(monkeypatch):
    """`adapt` asks each shipped parser that is downloaded whether the trees are its draft, which takes seconds."""
    monkeypatch.setattr(adapting, "locate", Mock(side_effect=ModelError("not downloaded")))


def encoder_of(folder):
    return Resources(models={"encoder": locate(str(folder))}, device_name="cpu").encoder


def test_scores_are_those_of_the_plain_model_with_the_changes_added_whatever_the_batch(tiny, texts):
    weights = Weights.load(tiny["trained"])
    encoder, readout = encoder_of(tiny["encoder"]), readout_of(weights)
    plain = encoder.cut(2).load()
    plain.load_state_dict({name: values + weights.changes.get(name, 0) for name, values in plain.state_dict().items()})
    assert any(change.any() for change in weights.changes.values())
    together = read_out(texts, encoder.cut(2, alter=weights.alter), readout)
    for text, pieces, scores in zip(texts, encoder.encode(texts), together, strict=True):
        states = plain(torch.tensor([pieces.ids])).last_hidden_state[0]
        by_token = torch.stack([states[start:stop].mean(0) for start, stop in pieces.spans])
        alone = readout(by_token[None], torch.tensor([len(text)]))
        np.testing.assert_allclose(scores.matrices["score"], 0.35 * alone.arcs[0].detach(), atol=1e-3)
        np.testing.assert_allclose(scores.relations, alone.relations[0].detach(), atol=1e-3)


def test_four_bits_keep_a_change_to_about_a_tenth(tmp_path):
    generator = torch.Generator().manual_seed(0)
    changes = {"wide": torch.randn(8, 512, generator=generator) * torch.logspace(-6, 0, 8)[:, None]}
    changes |= {"none": torch.zeros(2, 4), "odd": torch.rand(2, 3, generator=generator)}
    Weights(changes=changes).save(tmp_path / "w")
    back = Weights.load(tmp_path / "w").changes
    assert ((back["wide"] - changes["wide"]).norm(dim=1) < 0.14 * changes["wide"].norm(dim=1)).all()
    assert not back["none"].any() and torch.allclose(back["odd"], changes["odd"], atol=1e-3)


def test_narrowing_drops_the_units_that_do_not_vary_and_keeps_what_they_add(model, texts):
    def with_constant_units(plain):
        for layer in plain.encoder.layer:
            layer.intermediate.dense.weight.data[::2], layer.intermediate.dense.bias.data[::2] = 0, 3

    encoder = encoder_of(model("bert")).cut(2, alter=with_constant_units)
    whole, narrowed, half = encoder.load(), encoder.load(), encoder.config.intermediate_size // 2
    Weights(*busiest_units(encoder, texts, half)).alter(narrowed)
    ids = torch.tensor([encoder.pieces(texts[0]).ids])
    assert len(narrowed.encoder.layer[0].intermediate.dense.weight) == half
    assert torch.allclose(narrowed(ids).last_hidden_state, whole(ids).last_hidden_state, atol=1e-4)


def test_a_word_with_letters_is_never_punctuation(model):
    encoder = encoder_of(model("bert")).cut(1, alter=Weights().alter)
    readout = Readout(encoder.config.hidden_size)
    readout.register_forward_hook(lambda *call: call[2]._replace(tags=call[2].tags + 99 * (torch.arange(17) == 12)))
    (scores,) = read_out([Text.of(["rang", "3", "—", "猫", "!"])], encoder, readout)
    assert [tag == "PUNCT" for tag in scores.tags] == [False, False, True, False, True]


def test_short_clauses_are_cut_with_their_trees():
    (lesson,) = short_clauses(from_trees(list(read(project_file("resources/example.conllu")))))
    assert (str(lesson.text), lesson.arcs.argmax(0)[:3].tolist()) == ("The line moved.", [1, 2, 2])
    assert [RELATIONS[row.argmax()] for row in lesson.relations[:2]] == ["det", "nsubj"]


@pytest.mark.slow
def test_a_student_reads_no_gold_head_or_relation_and_the_ceiling_does(study, tmp_path):
    def scrambled(sentence):
        rows = ((*row[:HEAD], str(int(row[0]) - 1), "obj", *row[HEAD + 2 :]) for row in sentence.word_rows)
        return to_conllu(replace(sentence, rows=tuple(rows)))

    def numbers(root, name):
        weights = Weights.load(root / f"heads/{name}.safetensors")
        return torch.cat([values.float().ravel() for values in (*weights.readout.values(), *weights.changes.values())])

    (path := tmp_path / "scrambled.conllu").write_text("".join(map(scrambled, read(TRAIN))))
    values = json.loads(json.dumps(study[0]))
    for name in ("one-pass", "student", "supervised"):
        values["scorers"][name]["training"]["texts"] = [{"source": str(path)}]
    make(values, tmp_path, "heads/student.safetensors", "heads/supervised.safetensors")
    assert torch.equal(numbers(tmp_path, "student"), numbers(study[1], "student"))
    assert not torch.equal(numbers(tmp_path, "supervised"), numbers(study[1], "supervised"))


def test_the_study_flags_the_ceiling_which_has_learnt_its_trees(study):
    rows = table(study[1], "languages").query("language == 'other'").set_index("system")
    assert "SUPERVISED" in rows["note"]["supervised"] and "SUPERVISED" not in rows["note"]["student"]
    assert rows["las"]["supervised"] > rows["las"]["student"] + 0.05 and rows["tag_accuracy"]["student"] > 0.4


def test_the_parser_gives_the_workflows_trees_from_the_file_alone(study, tiny):
    stored = read_trees(study[1] / "trees/demo/student.parquet")["projective"][0].values()
    parses = Parser(**tiny, retag=True, precision="float32").parse_all(read(study[1] / "sentences/demo.conllu"))
    assert [(parse.heads, parse.relations) for parse in parses] == [(tree.heads, tree.relations) for tree in stored]
    scores = next(iter(read_scores(study[1] / "scores/demo/student/seed0.parquet")[0].values()))
    assert scores.relations.shape == (len(scores.tags), len(RELATIONS))
    assert Parser(**tiny).parse(["dogs", "bark"], tags=["X", "INTJ"]).sentence.text.tags == ("X", "INTJ")


def test_no_other_weights_stand_in_for_a_damaged_file_or_for_the_ceiling(tiny, tmp_path):
    (cut := tmp_path / "mine.safetensors").write_bytes(tiny["trained"].read_bytes()[:-99])
    with pytest.raises(DeltaparseError, match=r"mine\.safetensors is damaged"):
        Parser(trained=cut)
    with pytest.raises(DeltaparseError, match="supervised is not shipped"):
        Parser(system="supervised")


def test_unseen_languages_are_those_in_no_training_text():
    unseen = plan_studies(read_values()).languages.unseen()
    assert unseen == ["Arabic", "Hindi", "Icelandic", "Italian", "Polish", "Portuguese"]


def test_students_of_another_teacher_are_trained_and_not_taken_from_the_package():
    inventory = plan_studies(merge(read_values(), {"models": {"encoder": "distilbert/distilgpt2"}})).inventory
    assert "heads" in inventory.scorer(None, "student").needs


def test_a_users_own_system_called_student_stays_theirs(tmp_path):
    (path := tmp_path / "old.yaml").write_text("systems: {student: {scores: [adjacent]}}")
    assert Parser(system="student", config=path).parse("a b c").edges == [(0, 1), (1, 2)]


def test_adapting_learns_the_corrections_and_says_that_it_is_supervised(tiny, tmp_path, no_shipped_parser):
    def chained(sentence):
        rows = ((*row[:HEAD], str(int(row[0]) - 1), "list", *row[HEAD + 2 :]) for row in sentence.word_rows)
        return replace(sentence, rows=tuple(rows))

    def likelihood(trained):
        parses = Parser(trained=trained, encoder=tiny["encoder"], retag=True).parse_all(sentences)
        return np.nanmean(np.concatenate([parse.scores.diagonal(1) for parse in parses]))

    sentences = [chained(sentence) for sentence in read(DEMO)][:10]
    (trees := tmp_path / "mine.conllu").write_text("".join(map(to_conllu, sentences)))
    done = adapt(trees, tmp_path / "mine.safetensors", **tiny)
    assert (done.sentences, done.held_back, list(done.accuracy.index)) == (10, 2, ["before", "after"])
    assert (done.accuracy["uas_low"] <= done.accuracy["uas"]).all() and "95% interval" in str(done)
    assert "supervised" in str(done) and Weights.load(done.path).about["supervised"]
    assert likelihood(done.path) > likelihood(tiny["trained"]) + 0.02
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.conllu", "mine.safetensors"]


def test_adapt_learns_from_every_file_and_every_given_head_and_forgets_nothing(tiny, tmp_path, no_shipped_parser):
    (first := tmp_path / "first.conllu").write_text(conllu("Owls/NOUN/0 hunt/VERB/1 mice/NOUN/2"))
    (second := tmp_path / "second.conllu").write_text(conllu("Rain/NOUN/0 fell/_/1 again/ADV/_"))
    (lesson,) = from_trees(list(read(second, trees="partial")))
    assert lesson.arcs.sum(0).tolist() == [1, 1, 0] and lesson.untagged == (1,)

    output = tmp_path / "mine.safetensors"
    assert adapt(first, output, **tiny).sentences == 1
    with pytest.raises(DeltaparseError, match=r"first.conllu .* would forget them. Add --trained"):
        adapt(second, output, **tiny)
    options = [f"--{name}={path}" for name, path in tiny.items()]
    (folder := tmp_path / "more").mkdir()
    for name in ("second.conllu", "._second.conllu", "second.txt"):
        (folder / name).write_text(second.read_text())
    assert " 2 sentences" in run("deltaparse", "adapt", folder, "--trees", first, "-o", output, *options).stdout
    adapt(second, output, encoder=tiny["encoder"], trained=output)
    assert [step["sentences"] for step in Weights.load(output).about["adapted"]] == [2, 1]


def test_adapt_learns_nothing_from_the_parsers_own_draft(tiny, tmp_path):
    parses = Parser(**tiny).parse_all("The cat sat down.\nWe saw a dog.\n")
    (draft := tmp_path / "draft.conllu").write_text("".join(parse.to_conllu() for parse in parses))
    with pytest.raises(DeltaparseError, match="nothing was corrected"):
        adapt(draft, tmp_path / "mine.safetensors", **tiny)
    assert list(tmp_path.iterdir()) == [draft]


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("1\tHi\t_\tINTJ\t_\t_\t_\t_\t_\t_\n", "new", "no sentence has a tree"),
        ("1\tHi\t_\tINTJ\t_\t_\t2\tdep\t_\t_\n", "new", "line 1: the head 2 is out of range"),
        ("1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n", "mine.conllu", "is also an input"),
    ],
)
def test_adapt_refuses_bad_input_and_writes_nothing(tmp_path, content, output, message):
    (trees := tmp_path / "mine.conllu").write_text(content)
    with pytest.raises(DeltaparseError, match=message):
        adapt(trees, tmp_path / output)
    assert list(tmp_path.iterdir()) == [trees] and trees.read_text() == content


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_students_are_the_references_and_the_default_configs(name):
    path = project_file(f"resources/{name}.safetensors")
    outputs, about = record(REPOSITORY / "results/reference", f"heads/{name}")["outputs"], Weights.load(path).about
    assert outputs[f"heads/{name}.safetensors"] == sha256(path) and path.stat().st_size < 15_000_000
    assert all(text["licence"] and "PUD" not in text["treebank"] for text in about["texts"]) and not about["supervised"]
    assert plan_studies(read_values()).inventory.scorer(None, name).needs == ("encoder",)


@pytest.mark.slow
@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_students_parse_short_clauses_and_double_objects(name):
    parser = Parser(system=name)
    lines = (REPOSITORY / "tests/short-clauses.txt").read_text().splitlines()
    parses = list(parser.parse_all(line.replace("*", "") for line in lines))
    right = [f"*{parse.words[parse.heads.index(-1)]}" in line for line, parse in zip(lines, parses, strict=True)]
    assert len(right) == 50 and sum(right) >= 45
    gift, height = parser.parse_all(["Last year he sent the girl a letter.", "The wall is two metres high."])
    assert [gift.relations[word] for word in (1, 2, 5, 7)] == ["obl", "nsubj", "iobj", "obj"]
    assert [height.relations[word] for word in (1, 4)] == ["nsubj", "obl"]
    run("udvalidate", "--lang", "ud", "--level", "3", input=gift.to_conllu(confidence=True))
