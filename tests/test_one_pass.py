import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from deltaparse import DeltaparseError, Parser, read
from deltaparse.config.base import UPOS
from deltaparse.decode.directed import best_trees
from deltaparse.files import project_file
from deltaparse.hashes import sha256
from deltaparse.methods.one_pass import CoTraining, OnePass
from deltaparse.methods.one_pass.co_training import Example, _Trainer, co_train
from deltaparse.methods.one_pass.readout import Readout, StoredReadout, Views
from deltaparse.methods.rules import RuleTable
from deltaparse.methods.rules.rulebook import Rulebook, WordOrder
from deltaparse.models.device import has_onednn, linear
from deltaparse.models.encoder import Encoder
from deltaparse.models.hub import locate
from deltaparse.study.formats import read_scores, read_trees
from deltaparse.study.runs.audit import audit
from deltaparse.study.runs.rebuilding import replay
from deltaparse.treebank.sentence import HEAD
from deltaparse.treebank.text import Text
from deltaparse.treebank.write import to_conllu, with_tags
from helpers import REPOSITORY, make, pending, record, run, table
from tiny import DEMO, TRAIN

TEXTS = [
    Text(("You", "can", "not", "go", "."), (False, True, False, True, False), (False,) * 4 + (True,)),
    Text.of(["我们", "喜", "欢", "猫"]),
    Text.of(["The", "unheard", "\u200b", "zebras", "did", "n't", "sleep", "at", "all"]),
]


@pytest.fixture
def tiny(study, model):
    return {"system": "one-pass", "encoder": model("bert"), "trained": study[1] / "heads/one-pass.safetensors"}


@pytest.mark.parametrize("name", ["bert", "roberta", "gpt2", "llama", "distilbert"])
def test_the_encoder_pools_the_plain_models_states_and_attention(model, name):
    encoder = Encoder.open(locate(str(model(name))))
    plain, encoded = encoder.load(), encoder.encode(TEXTS)
    for reading in encoder.read(TEXTS):
        for row, number in enumerate(reading.numbers):
            pieces = encoded[number]
            own = [list(pieces.positions(word)) for word in range(len(TEXTS[number]))]
            assert all(own) and len({at for word in own for at in word}) == sum(map(len, own))
            output = plain(torch.tensor([pieces.ids]), output_hidden_states=True, output_attentions=True)
            states = torch.stack([output.hidden_states[1][0, word].mean(0) for word in own])
            torch.testing.assert_close(reading.states[1, row, : len(own)], states, atol=1e-4, rtol=1e-4)
            last_head = output.attentions[-1][0, -1]
            pooled = torch.tensor([[last_head[source][:, target].sum(1).mean() for target in own] for source in own])
            torch.testing.assert_close(
                reading.attention[row, : len(own), : len(own), -1] ** 2, pooled, atol=1e-4, rtol=0
            )


def test_only_the_layers_needed_run_and_random_weights_are_the_same_each_time(model):
    def first_layer(**how):
        (reading,) = Encoder.open(locate(str(model("bert")))).cut(**how).read(TEXTS[:1])
        return len(reading.states), reading.states[1]

    (whole, expected), (cut, found) = first_layer(depth=None), first_layer(depth=1)
    assert (whole, cut) == (3, 2) and torch.allclose(found, expected)
    random, again = (first_layer(depth=1, untrained=True)[1] for _ in range(2))
    assert torch.equal(random, again) and not torch.allclose(random, expected, atol=0.1)
    with pytest.raises(DeltaparseError, match="has 2 layers, so it has no layer 8"):
        first_layer(depth=8)


@pytest.mark.skipif(not has_onednn(torch.int8), reason="this build of torch has no int8 products")
def test_int8_is_close_to_the_plain_product_whatever_else_is_in_the_batch():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(48, 64), torch.randn(48), torch.randn(2, 5, 64)
    inputs[1] *= 1000
    inputs[0, 0] = 0
    layer, expected = linear(weight, bias, torch.int8), inputs @ weight.T + bias
    assert ((layer(inputs) - expected).norm(dim=-1) < 0.03 * expected.norm(dim=-1)).all()
    torch.testing.assert_close(layer(inputs)[0], layer(inputs[0]))


def test_the_views_are_the_formulas_of_the_docs():
    torch.manual_seed(0)
    views, states, attention = Views(6, 4, 3).requires_grad_(False), torch.randn(1, 5, 6), torch.rand(1, 5, 5, 4)
    for parameter in (views.directions, views.unary.weight):
        parameter.normal_()
    (by_states,), (by_attention,) = views(states, attention)
    unary = 0.1 * views.unary(states[0])
    for head, word in ((0, 3), (4, 1)):
        distance = views.projection(states[0, head] - states[0, word]).square().sum()
        assert by_states[head, word] == pytest.approx(-3 * np.log1p(distance.item()), abs=1e-4)
        paid = attention[0, head, word] @ views.directions[:, 0] + attention[0, word, head] @ views.directions[:, 1]
        expected = 10 * paid + unary[head, 0] + np.sign(head - word) * unary[word, 1]
        assert by_attention[head, word] == pytest.approx(expected.item(), abs=1e-4)
    assert (by_states[2, 2], by_attention[2, 2]) == (-8, unary[2, 2])


def planted(count=60):
    """Sentences whose states and attention show the trees that the rules give them, through noise."""
    rulebook, generator = Rulebook(RuleTable(), WordOrder()), torch.Generator().manual_seed(0)
    texts = [sentence.text for sentence in read(TRAIN) if len(sentence.text.scored) > 3][:count]
    trees, examples = [heads for heads, _ in best_trees(rulebook.scores(texts), "projective")], []
    for text, heads in zip(texts, trees, strict=True):
        attention = 0.2 * torch.rand(len(heads), len(heads), 2, generator=generator)
        for word, head in enumerate(heads):
            attention[word, head, 0] += head >= 0
        tags = torch.nn.functional.one_hot(torch.tensor([UPOS.index(tag) for tag in text.tags]), len(UPOS))
        examples.append(Example(text, rulebook, tags + 0.1 * torch.randn(tags.shape, generator=generator), attention))
    return examples, trees


def test_co_training_learns_the_trees_and_the_tags():
    examples, trees = planted()
    settings = CoTraining(texts=[{"source": str(TRAIN)}], rounds=2, batch=4, rank=4, rate=0.02)
    readout, right_heads, right_tags = co_train(examples[::2], settings, seed=0), [], []
    for example, heads in zip(examples[1::2], trees[1::2], strict=True):
        arcs = readout.arcs(readout.standardise(example.word_states)[None], example.attention[None])
        ((found, _),) = best_trees([arcs[0].double().numpy()], "projective")
        right_heads += np.equal(found, heads).tolist()
        tags = readout.tag_scores(readout.standardise(example.states)).argmax(-1)
        right_tags += [UPOS[tag] == gold for tag, gold in zip(tags, example.text.tags, strict=True)]
    assert np.mean(right_heads) > 0.9 and np.mean(right_tags) > 0.8


def test_each_view_is_taught_by_the_other(monkeypatch):
    """One view is made sure that each word's head is the next word, and the other that it is the one before."""
    examples, _ = planted(8)
    trainer = _Trainer(examples, CoTraining(texts=[{"source": str(TRAIN)}], rounds=1), Readout(len(UPOS), []))
    sizes = [len(example.text.scored) for example in examples]
    chains = [np.stack([np.eye(size, k=-1), np.eye(size, k=1)]) for size in sizes]
    taught = []
    monkeypatch.setattr(trainer, "_opinions", lambda views: [100 * both for both in chains])
    monkeypatch.setattr(trainer, "_learn", lambda views, targets, epochs: taught.append(targets))
    trainer.train_views(trainer.first_targets(), "")
    for view, targets in enumerate(taught[-1]):
        for target, both in zip(targets, chains, strict=True):
            assert target[both[1 - view] == 1].min() > 0.99 and target[both[view] == 1].max() < 0.01


def test_each_view_learns_from_its_own_targets():
    examples, _ = planted(8)
    trainer = _Trainer(examples, CoTraining(texts=[{"source": str(TRAIN)}], rate=0.05), Readout(len(UPOS), []))
    views, sizes = Views(len(UPOS), 2, 4), [len(example.text.scored) for example in examples]
    trainer._learn(views, [[np.eye(size) for size in sizes], [np.eye(size, k=1) for size in sizes]], epochs=60)
    by_states, by_attention = trainer._opinions(views)[0]
    assert by_states.diagonal().mean() > by_attention.diagonal()[1:].mean()
    assert by_attention.diagonal(1).mean() > by_states.diagonal(1).mean()


@pytest.mark.slow
def test_scrambling_the_gold_heads_changes_nothing_and_the_tags_do(study, tmp_path):
    def scrambled(sentence):
        """Each word hangs from the one before."""
        rows = ((*row[:HEAD], str(int(row[0]) - 1), "dep", *row[HEAD + 2 :]) for row in sentence.word_rows)
        return replace(sentence, rows=tuple(rows))

    def weights(change):
        (path := tmp_path / f"{change.__name__}.conllu").write_text("".join(to_conllu(change(s)) for s in read(TRAIN)))
        values = json.loads(json.dumps(study[0]))
        values["scorers"]["one-pass"]["training"]["texts"] = [{"source": str(path)}]
        return stored(make(values, tmp_path, "heads/one-pass.safetensors"))

    def stored(root):
        heads = StoredReadout.load(root / "heads/one-pass.safetensors").readout
        return torch.cat([each.ravel() for each in heads.views.parameters()])

    def retagged(sentence):
        return with_tags(sentence, [{"NOUN": "VERB"}.get(tag, tag) for tag in sentence.text.tags])

    assert torch.equal(weights(scrambled), stored(study[1]))
    assert not torch.equal(weights(retagged), stored(study[1]))


@pytest.mark.slow
@pytest.mark.parametrize(("system", "retag"), [("one-pass", False), ("one-pass-own-tags", True)])
def test_the_parser_makes_the_workflows_trees(study, tiny, system, retag):
    first, second = read_trees(study[1] / f"trees/demo/{system}.parquet")["projective"].values()
    parses = list(Parser(**tiny, retag=retag).parse_all(read(study[1] / "sentences/demo.conllu")))
    assert [(each.heads, each.relations) for each in parses] == [
        (tree.heads, tree.relations) for tree in first.values()
    ]
    assert [tree.heads for tree in first.values()] != [tree.heads for tree in second.values()]
    given = [sentence.text.tags for sentence in read(DEMO)]
    assert ([each.sentence.text.tags for each in parses] != given) == retag


@pytest.mark.slow
def test_text_without_tags_gets_some_and_a_long_sentence_is_named(tiny, caplog):
    parser = Parser(**tiny)
    parses = list(parser.parse_all(["Hi", "?!", "The dog ran home.", ["猫"]]))
    assert all(each.sentence.text.tags and each.heads.count(-1) == 1 for each in parses)
    assert "no tags" not in caplog.text
    with pytest.raises(DeltaparseError, match=r"line 1: the sentence makes 6\d\d pieces"):
        parser.parse(("q" * 60 + " ") * 10)


@pytest.mark.slow
def test_the_tagger_serves_other_scorers(tiny, model):
    options = {"encoder": tiny["encoder"], "trained": tiny["trained"], "target": model("gpt2"), "lexicon": TRAIN}
    parse = Parser("forward-cmi", tagger="one-pass", **options).parse("The dog ran home.")
    assert parse.sentence.text.tags == Parser(**tiny).parse("The dog ran home.").sentence.text.tags


@pytest.mark.slow
def test_heads_are_refused_for_another_encoder(tiny, model):
    with pytest.raises(DeltaparseError, match="trained on tiny-bert, not on tiny-roberta"):
        Parser(**tiny | {"encoder": model("roberta")}).parse("a b")


def test_the_workflow_fetches_the_shipped_heads_encoder_as_it_was_though_the_hub_moves_on(model, monkeypatch, tmp_path):
    def download(name, revision, **_):
        (tmp_path / (revision or "newest")).symlink_to(model("bert"))
        return tmp_path / (revision or "newest")

    def fetched(name, revision=None):
        settings = {"name": name, "revision": revision, "allow_pickle": False, "locations": {"model": name}}
        job = {"step": "model", "script": "fetch_model.py", "name": "models/it", "settings": settings, "inputs": {}}
        replay(job | {"outputs": ["models/it.json"]}, tmp_path)
        return record(tmp_path, "models/it")["facts"]["revision"]

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    about = StoredReadout.load(project_file("resources/one-pass.safetensors")).about
    assert fetched(about["encoder"]) == about["revision"]
    assert fetched(about["encoder"], "v2") == "v2"
    assert fetched("another/encoder") == "newest"


@pytest.mark.slow
def test_the_table_has_the_mean_over_seeds_and_over_languages(study):
    rows = table(study[1], "languages").set_index(["system", "language"])
    gold = list(read(study[1] / "sentences/demo.conllu"))
    seeds = read_trees(study[1] / "trees/demo/one-pass-own-tags.parquet")["projective"].values()
    found = [[edge in trees[n].edges for n, each in enumerate(gold) for edge in each.edges] for trees in seeds]
    attached = [
        trees[n].heads[w] == each.heads[w] for trees in seeds for n, each in enumerate(gold) for w in each.text.scored
    ]
    own = rows.loc["one-pass-own-tags"]
    assert own.loc["demo", ["uuas", "uas", "seeds"]].tolist() == pytest.approx(
        [np.mean(found), np.mean(attached), 2], abs=1e-5
    )
    assert own.loc["mean of 2", "uuas"] == pytest.approx(own["uuas"][:2].mean(), abs=1e-5)
    assert own["gain"].tolist() == pytest.approx((own["uuas"] - rows.loc["rules"]["uuas"]).tolist(), abs=1e-5)
    assert (own["ci_low"] < own["uuas"]).all() and "random weights" in rows.loc["random-encoder", "demo"]["note"]


@pytest.mark.slow
def test_the_layer_figure_has_every_layer_of_masked_and_causal_models(study):
    layers = table(study[1], "layers", "figures").groupby("system")["layer"].apply(lambda own: own.dropna().tolist())
    assert layers.to_dict() == {"rules": [], "tiny-bert": [0, 1, 2], "tiny-gpt2": [0, 1, 2]}


@pytest.mark.slow
def test_one_pass_serves_every_seed_and_the_prior_needs_no_model(study):
    values, root = json.loads(json.dumps(study[0])), study[1]
    row = next(iter(read_scores(root / "scores/demo/one-pass/seed0.parquet")[0].values()))
    assert set(row.matrices) == {"score", "score@1"} and row.tags
    values["systems"]["one-pass"]["prior"] = {"weight": 1}
    assert set(pending(values, root, "languages")) == {
        "decode",
        "count",
        "languages_table",
        "languages_figure",
        "languages",
    }


@pytest.mark.slow
def test_the_archive_keeps_counts_in_place_of_scores_and_rebuilds(study, tmp_path):
    run("deltaparse", "archive", study[1], tmp_path / "kept")
    assert {path.parts[-2] for path in (tmp_path / "kept").rglob("*.parquet")} == {"counts", "layers"}
    assert not audit(tmp_path / "kept/tables/languages.tsv").problems
    run("deltaparse", "rebuild", tmp_path / "kept", tmp_path / "again")


def test_the_shipped_heads_are_the_references():
    shipped = project_file("resources/one-pass.safetensors")
    assert record(REPOSITORY / "results/reference", "heads/one-pass")["outputs"][
        "heads/one-pass.safetensors"
    ] == sha256(shipped)
    about = StoredReadout.load(shipped).about
    assert tuple(about["layers"]) == OnePass().layers
    assert all(text["licence"] and "PUD" not in text["treebank"] for text in about["texts"])


@pytest.mark.slow
def test_the_shipped_parser_needs_nothing_but_a_sentence():
    english, turkish = Parser(system="one-pass").parse_all(["The long line moved slowly.", "Küçük çocuk elmayı yedi."])
    assert (english.heads, english.relations[2]) == ([2, 2, 3, -1, 3, 3], "nsubj")
    assert english.sentence.text.tags == ("DET", "ADJ", "NOUN", "VERB", "ADV", "PUNCT")
    assert turkish.heads == [1, 3, 3, -1, 3] and min(english.probabilities[:-1]) > 0.5
