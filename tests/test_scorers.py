"""Each scorer against the plain, unbatched computation."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
import torch
from scipy.stats import entropy

import tiny
from deltaparse.errors import ConfigError
from deltaparse.methods import forward_cmi
from deltaparse.methods.baselines import CorpusPmi
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.custom import Custom
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import MaskedEmbedding, PerturbedMasking
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.treebank.text import Text
from helpers import PLUGINS, conllu

TEXT = Text.of(["The", "zebras", ",", "walked", "quickly", "."], ["DET", "NOUN", "PUNCT", "VERB", "ADV", "PUNCT"])
CLITICS = ("'s", "n't")
ALL = [
    *(ForwardCmi(), ForwardCmi(pos=False), DeltaEnergy(candidates=4), Pmi(), Pmi(causal=True), PerturbedMasking()),
    *(MaskedEmbedding(), MlmBias(sweeps=3), DeltaEnergy(estimator="mh", samples=3, thinning=1, burn_in=1, tries=2)),
]


def matrix(settings, held, text=TEXT, quantity="score"):
    return score([text], settings, held)[0].matrices[quantity]


def masked(ids, places, mask):
    return torch.tensor([[mask if at in places else token for at, token in enumerate(ids)]])


@pytest.mark.parametrize("name", tiny.MASKED)
@pytest.mark.parametrize("context", [{}, {"left": "We walked.", "right": "She sang."}], ids=["alone", "context"])
def test_cpmi(resources, name, context):
    held, text = resources(proposal=name), replace(TEXT, **context)
    engine = held.proposal
    plain, (pieces,) = engine.load(), engine.encode([text])
    assert len(pieces.positions(1)) > 1

    def log_p(word, hidden):
        total = 0
        for place in pieces.positions(word):
            places = [*range(place, pieces.spans[word][1]), *hidden]
            ids = masked(pieces.ids, places, engine.mask)
            if name == "xlnet":
                permutation = torch.zeros(1, ids.shape[1], ids.shape[1])
                permutation[:, :, places] = 1
                logits = plain(
                    ids, perm_mask=permutation, target_mapping=torch.eye(ids.shape[1])[None, [place]]
                ).logits[0, 0]
            else:
                logits = plain(ids).logits[0, place]
            total += logits.log_softmax(-1)[pieces.ids[place]].item()
        return total

    found = matrix(Pmi(), held, text)
    for i, j in permutations(text.scored, 2):
        assert found[i, j] == pytest.approx(log_p(i, []) - log_p(i, pieces.positions(j)), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("bert", "[CLS] We [SEP] work now [SEP]"),
        ("xlnet", "We [SEP] work now [SEP] [CLS]"),
        ("bart", "[CLS] We work now [SEP]"),
    ],
)
def test_context_is_laid_out_as_each_family_expects(resources, name, layout):
    engine = resources(proposal=name).proposal
    (pieces,) = engine.encode([replace(Text.of(["work"]), left="We", right="now")])
    decode = engine.aligner.tokenizer.decode
    assert decode(pieces.ids).replace(" ", "") == layout.replace(" ", "")
    assert decode(pieces.ids[slice(*pieces.spans[0])]).strip() == "work"


@pytest.mark.parametrize("name", ["gpt2", "opt", "llama"])
def test_causal_cpmi(resources, name):
    held = resources(name)
    plain, (pieces,) = held.target.load(), held.target.encode([TEXT])

    def log_p(word, hidden):
        mask = torch.tensor([[int(at not in hidden) for at in range(len(pieces.ids))]])
        table = plain(
            torch.tensor([pieces.ids]), attention_mask=mask, position_ids=torch.arange(mask.shape[1])[None]
        ).logits
        return sum(table[0, place - 1].log_softmax(-1)[pieces.ids[place]].item() for place in pieces.positions(word))

    found = matrix(Pmi(causal=True), held)
    for j, i in TEXT.pairs():
        assert found[i, j] == pytest.approx(log_p(i, []) - log_p(i, pieces.positions(j)), abs=1e-3)
        assert np.isnan(found[j, i])


def test_perturbed_masking_and_masked_embedding(resources):
    held = resources()
    plain, (pieces,) = held.proposal.load(), held.proposal.encode([TEXT])

    def moved(places, first, second, layer=-1):
        inputs = [
            masked(pieces.ids, [at for w in words for at in pieces.positions(w)], held.proposal.mask)
            for words in (first, second)
        ]
        before, after = (plain(ids, output_hidden_states=True).hidden_states[layer][0, places] for ids in inputs)
        return pytest.approx((before - after).norm(dim=-1).mean().item(), abs=1e-3)

    perturbed, embedding = matrix(PerturbedMasking(), held), matrix(MaskedEmbedding(layer=1), held)
    for i, j in permutations(TEXT.scored, 2):
        assert perturbed[i, j] == moved(pieces.positions(i), [i], [i, j])
        assert perturbed[j, j] == moved([0], [], [j])
        assert embedding[i, j] == moved(pieces.positions(i), [], [j], 1)


@pytest.mark.parametrize("settings", [Pmi(), PerturbedMasking(), MlmBias(sweeps=30, reach=2)], ids=lambda s: s.method)
def test_no_masked_input_runs_twice(resources, settings):
    held, inputs = resources(), []
    held.proposal.model.base_model.embeddings.word_embeddings.register_forward_pre_hook(
        lambda _, ids: inputs.extend(ids[0].tolist())
    )
    matrix(settings, held)
    assert len(set(map(tuple, inputs))) == len(inputs) > 10
    if settings.method != "mlmbias":
        assert held.proposal.output.rows_run <= (0 if settings.method == "perturbed-masking" else 2 * len(inputs))


@pytest.mark.parametrize("name", ["gpt2", "llama", "bloom", "gemma2"])
@pytest.mark.parametrize("pos", [True, False])
def test_forward_cmi(resources, name, pos):
    held, settings = resources(name), ForwardCmi(candidates=5, pos=pos, window=3)
    plain, tokenizer, found = held.target.load(), held.target.aligner.tokenizer, matrix(settings, held)
    assert np.isnan(found[0, 4])
    for i, j in TEXT.pairs(3):
        (candidates,) = forward_cmi.draw_candidates([(TEXT, i)], settings, held)
        words = held.lexicon.words(TEXT.tags[j]) if pos else held.target.aligner.whole_words.values()
        spelt = (tokenizer.encode(("a" if word in CLITICS else "a ") + word) for word in words)
        outcomes = sorted({ids[len(tokenizer.encode("a"))] for ids in spelt})
        prefixes = [
            [held.target.bos, *tokenizer.encode(str(TEXT.substitute({i: word}).crop(0, j)))] for word in candidates
        ]
        table = np.array([plain(torch.tensor([ids])).logits[0, -1, outcomes].double().softmax(-1) for ids in prefixes])
        assert len(set(candidates)) == 5
        assert not pos or set(candidates) <= set(held.lexicon.words(TEXT.tags[i]))
        assert found[i, j] == pytest.approx(entropy(table.mean(0)) - entropy(table, axis=1).mean(), abs=1e-4)


def test_mlmbias_converges_to_the_exact_value(resources):
    """A masked model's conditionals fit no joint, so the truth comes from the chain's stationary distribution."""
    held = resources("toy-gpt2", "toy-bert")
    text, engine = Text.of(["a", "b"]), held.proposal
    plain, size, (pieces,) = engine.load(), engine.config.vocab_size, engine.encode([text])
    first = np.array([plain(torch.tensor([[3, 5, b, 4]])).logits[0, 1].double().softmax(-1) for b in range(size)])
    second = np.array([plain(torch.tensor([[3, a, 5, 4]])).logits[0, 2].double().softmax(-1) for a in range(size)])
    at_second = np.linalg.matrix_power(first @ second, 500)[0]
    (scores,) = score([text], MlmBias(sweeps=20000), held)
    for (i, j), given, conditional in (((0, 1), at_second, first), ((1, 0), at_second @ first, second)):
        pmi = np.log(conditional / (given @ conditional))
        information = sum(given[y] * conditional[y, x] * pmi[y, x] for y, x in product(range(size), repeat=2))
        assert information > 0.05
        assert scores.matrices["score"][i, j] == pytest.approx(information, rel=0.06)
        assert scores.matrices["conditional-pmi"][i, j] == pytest.approx(
            pmi[pieces.ids[j + 1], pieces.ids[i + 1]], abs=0.05
        )


def test_corpus_pmi(tmp_path):
    (path := tmp_path / "corpus").write_text(conllu("Hot/X/0 dog/X/1", "hot/X/0 dog/X/1", "cat/X/0", "cat/X/0"))
    found = matrix(CorpusPmi(), Resources(files={"corpus": path}), Text.of(["hot", "Dog", "cat", "new"]))
    assert found[0, 1:] == pytest.approx(np.log([3 / 2, 1 / 2, 1]))


@pytest.mark.parametrize("settings", ALL, ids=lambda s: s.method)
def test_scores_do_not_depend_on_the_batch_and_odd_sentences_are_scored(resources, texts, settings):
    odd = [
        Text.of(["Hi"], ["INTJ"]),
        Text.of(["?", "!"], ["PUNCT"] * 2),
        Text.of(["\u200b", "☃", "of"], ["X", "SYM", "ADP"]),
    ]
    held = resources()
    together = score([texts[0], *odd, TEXT], settings, held)
    assert together[-1].matrices["score"] == pytest.approx(matrix(settings, held), abs=1e-3, nan_ok=True)
    found = together[-2].matrices["score"]
    assert all(np.isfinite(np.fmax(found, found.T)[pair]) for pair in odd[-1].pairs())
    if settings.sampled:
        assert not np.allclose(matrix(settings, held), matrix(settings, resources(seed=1)), equal_nan=True)


def test_a_users_scorer_by_file_module_or_entry_point(tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[deltaparse.scorers]\nmine = plugins:noisy\n")
    monkeypatch.syspath_prepend(tmp_path)
    expected = Resources().rng(TEXT).random((6, 6))
    for method in (f"{PLUGINS}:noisy", "plugins:noisy", "mine"):
        assert matrix(Custom(method=method), Resources()) == pytest.approx(expected)
    for method, message in (
        ("plugins:misshapen", r"shape \(1, 1\) for 6 tokens"),
        ("plugins:nosy", "'noisy'"),
        ("pmii", "'pmi'"),
    ):
        with pytest.raises(ConfigError, match=message):
            matrix(Custom(method=method), Resources())
