from itertools import product

import numpy as np
import pytest
import torch

from deltaparse.methods.cpmi import (
    LstmPmi,
    LstmTraining,
    PosPmi,
    ProbeTraining,
    Word2Vec,
    Word2VecTraining,
    probe,
    train_lstm,
    word2vec,
)
from deltaparse.methods.cpmi.lstm import LanguageModel, Layer, master_gates
from deltaparse.methods.cpmi.train_lstm import syntactic_distances
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.stored import load_weights
from deltaparse.treebank.read import read_string
from deltaparse.treebank.text import Text
from helpers import conllu

TEXT = Text.of(["The", "cat", ",", "zebras", "left"], ["DET", "NOUN", "PUNCT", "NOUN", "VERB"])
SLOTS = {"DET": "The a", "NOUN": "cat man door teacher city", "VERB": "left ran won came", "ADV": "now here soon again"}
SENTENCES = list(
    read_string(
        conllu(
            *(f"{d}/DET/2 {n}/NOUN/3 {v}/VERB/0 {a}/ADV/3" for d, n, v, a in product(*map(str.split, SLOTS.values())))
        )
    )
)


def test_master_gates_are_monotone_and_enter_the_cell_as_defined():
    torch.manual_seed(0)
    layer, inputs = Layer(5, 12, 3, 0), torch.randn(4, 6, 5) * 4
    states, logits = layer(inputs)
    forget, admit = master_gates(logits)
    assert (forget.diff(dim=-1) >= 0).all() and (admit.diff(dim=-1) <= 0).all()
    assert forget[..., -1].detach() == pytest.approx(torch.ones(4, 6), abs=1e-5)
    hidden = cell = torch.zeros(4, 12)
    for step in range(6):
        i, f, g, o, a, b = (layer.input(inputs[:, step]) + layer.recurrent(hidden)).split([12] * 4 + [4, 4], -1)
        big_f, big_i = (
            gate[:, torch.arange(12) // 3] for gate in (a.softmax(-1).cumsum(-1), 1 - b.softmax(-1).cumsum(-1))
        )
        both = big_f * big_i
        cell = (f.sigmoid() * both + big_f - both) * cell + (i.sigmoid() * both + big_i - both) * g.tanh()
        hidden = o.sigmoid() * cell.tanh()
    assert torch.allclose(states[:, -1], hidden, atol=1e-5)


def test_distances_and_their_ranking_loss():
    # ((the cat) (chased (a mouse)))
    assert syntactic_distances([1, 2, -1, 4, 2], range(5)) == [4, 1, 3, 2, 1]
    gold = torch.tensor([[-1, 2, 1, 1]])
    assert train_lstm.ranking_loss(torch.tensor([[9.0, 0.5, 0.2, -2]]), gold).item() == pytest.approx(0.7 / 2)


@pytest.mark.parametrize("cell", ["lstm", "onlstm", "onlstm-syd"])
def test_each_lstm_beats_a_unigram_model_and_its_cpmi_is_the_plain_one(tmp_path, cell):
    settings = LstmTraining(
        cell=cell, embedding=20, hidden=30, layers=2, epochs=10, optimiser="adam", rate=0.02, dropout=0.1
    )
    facts = train_lstm.train(SENTENCES, settings, 0, torch.device("cpu"), path := tmp_path / "weights")
    assert facts["held_out"] < facts["baseline"]
    found, model = (
        score([TEXT], LstmPmi(), Resources(files={"trained": path}))[0].matrices["score"],
        LanguageModel.load(path),
    )

    def log_p(hidden):
        ids = model.encode(["the", "cat", "zebras", "left"])
        values = model.embedding[ids[:4]][None] * torch.tensor([at != hidden for at in range(4)])[:, None]
        for layer in model.layers:
            values, _ = layer(values)
        return (model.embedding @ values[0, -1] + model.bias).log_softmax(-1)[ids[4]].item()

    assert found[4, [0, 1, 3]] == pytest.approx([log_p(None) - log_p(at) for at in (1, 2, 3)], abs=1e-4)


def test_sgd_turns_into_averaged_sgd(tmp_path, monkeypatch):
    values, seen = iter([5, *[9] * 5, 4, 9]), []
    monkeypatch.setattr(train_lstm, "perplexity", lambda model, _: seen.append(model) or next(values))
    facts = train_lstm.train(
        SENTENCES, LstmTraining(embedding=8, layers=1, epochs=8), 0, torch.device("cpu"), tmp_path / "w"
    )
    assert facts["held_out"] == 4
    assert seen[0] is seen[5] is not seen[6]


@pytest.mark.parametrize("kind", ["linear", "bottleneck"])
def test_probes_learn_and_pos_cpmi_is_the_plain_one(resources, tmp_path, kind):
    held = resources(files={"trained": (path := tmp_path / "probe")})
    facts = probe.train(SENTENCES * 10, ProbeTraining(probe=kind), 0, held.proposal, path)
    assert facts["held_out"] > facts["baseline"]
    trained, plain, (pieces,) = probe.Probe.load(path), held.proposal.load(), held.proposal.encode([TEXT])
    if trained.encoder:
        trained.encoder.weight[32:], trained.encoder.bias[32:] = 0, -60  # no noise
    held.once("probe", lambda: trained)

    def tag_probabilities(hidden):
        for place in pieces.positions(3):
            ids = held.proposal.hide(pieces.ids, [*range(place, pieces.spans[3][1]), *hidden])
            state = plain.base_model(torch.tensor([ids]))[0][0, place]
            yield trained(state, torch.zeros(32))[0][probe.TAG_IDS["NOUN"]].exp().item()

    informed, blind = (sum(tag_probabilities(hidden)) for hidden in ([], pieces.positions(0)))
    (scores,) = score([TEXT], PosPmi(), held)
    assert scores.matrices["score"][3, 0] == pytest.approx(np.log(informed / blind), abs=1e-4)
    assert scores.matrices["released"][3, 0] == pytest.approx(np.log((1 + informed) / (1 + blind)), abs=1e-4)


def test_word2vec_multiplies_input_by_output_vectors(tmp_path):
    word2vec.train(SENTENCES, Word2VecTraining(size=8, min_count=1, epochs=200), 0, path := tmp_path / "vectors")
    arrays, header = load_weights(path, "word2vec")
    the, cat = map(header["words"].index, ("the", "cat"))
    found = score([TEXT], Word2Vec(), Resources(files={"trained": path}))[0].matrices["score"]
    assert found[0, 1] == pytest.approx(arrays["input"][the] @ arrays["output"][cat])
    assert found[3, 1] == pytest.approx(arrays["input"].mean(0) @ arrays["output"][cat])
