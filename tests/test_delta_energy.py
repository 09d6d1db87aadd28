"""Both estimators against enumeration, on a model with five words."""

from itertools import product

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import entropy

from deltaparse.bench.plain import PlainSampler
from deltaparse.config.scorers import DeltaEnergy
from deltaparse.scorers import metropolis, sweep
from deltaparse.scorers.base import score
from deltaparse.scorers.candidates import gumbel_top_k
from deltaparse.treebank.text import Text
from tiny import TOY, plain_log_prob

LEXICON = {"NOUN": dict.fromkeys("abc", 1), "VERB": dict.fromkeys("bcde", 1)}
TEXT = Text.of(["a", "d", "c"], ["NOUN", "VERB", "NOUN"])
CHAIN = {"estimator": "mh", "samples": 12000, "thinning": 1, "burn_in": 50, "tries": 3}


@pytest.fixture
def toy(resources):
    return resources("toy-gpt2", "toy-bert", LEXICON)


def log_probs(held, i, j, pos):
    firsts, seconds = (list(LEXICON[TEXT.tags[at]]) if pos else TOY for at in (i, j))
    plain, tokenizer = held.target.load(), held.target.aligner.tokenizer
    sentences = [
        [{i: a, j: b}.get(at, word) for at, word in enumerate(TEXT.words)] for a, b in product(firsts, seconds)
    ]
    log_p = np.array([plain_log_prob(plain, tokenizer.convert_tokens_to_ids(["[BOS]", *words])) for words in sentences])
    return log_p.reshape(len(firsts), len(seconds))


def exact(held, i, j, pos):
    """Delta-energy by its definition, and CMI."""
    log_p = log_probs(held, i, j, pos)
    joint = softmax(log_p)
    independent = np.outer(joint.sum(1), joint.sum(0)).ravel()
    return (joint.ravel() - independent) @ log_p.ravel(), entropy(joint.ravel(), independent)


def converges(held, pos):
    (scores,) = score([TEXT], DeltaEnergy(pos=pos, **CHAIN), held)
    found = [[scores.matrices[name][pair] for name in ("score", "cmi")] for pair in TEXT.pairs()]
    expected = np.array([exact(held, *pair, pos) for pair in TEXT.pairs()])
    assert expected.max() > 0.3, "the toy must have dependence to find"
    chain, settings = metropolis.Chain.of(TEXT, 0, 2, DeltaEnergy(pos=pos), held), DeltaEnergy(**CHAIN)
    metropolis.sample([chain], settings, metropolis.Oracle(held))
    error = softmax(log_probs(held, 0, 2, pos))
    np.subtract.at(error, tuple(np.transpose(chain.samples)), 1 / settings.samples)
    return np.allclose(found, expected, rtol=0.12, atol=0.025) and np.abs(error).sum() / 2 < 0.06


@pytest.mark.parametrize("pos", [True, False])
def test_mh_converges_to_the_exact_values(toy, pos):
    assert converges(toy, pos)


@pytest.mark.parametrize(
    "wrong",
    [lambda *_: 1.0, lambda weights, picked, current: min(1, np.exp(weights[picked] - current))],
    ids=["always", "single-try"],
)
def test_a_wrong_acceptance_ratio_does_not(toy, monkeypatch, wrong):
    monkeypatch.setattr(metropolis, "acceptance", wrong)
    assert not converges(toy, pos=False)


@pytest.mark.parametrize("options", [CHAIN, {}], ids=["mh", "sweep"])
def test_independent_words_score_about_zero(toy, options):
    body = toy.target.model.base_model
    body.register_forward_hook(lambda _, __, output: (output[0] * 0 + 0.3,))
    (scores,) = score([TEXT], DeltaEnergy(pos=False, **options), toy)
    assert np.nanmax(scores.matrices["score"]) < 0.01
    assert np.nanmax(scores.matrices["cmi"]) < 0.01


@pytest.mark.parametrize("pos", [True, False])
@pytest.mark.parametrize("first", [0, 1])
def test_sweep_is_exact_for_the_last_word_and_whole_classes(toy, pos, first):
    (scores,) = score([TEXT], DeltaEnergy(pos=pos), toy)
    found = [scores.matrices[name][first, 2] for name in ("score", "cmi")]
    assert found == pytest.approx(exact(toy, first, 2, pos), abs=1e-4)


def test_sweeps_table_is_its_formula_with_words_of_several_pieces(resources, texts):
    held, text = resources(), texts[1]
    draws = sweep.draw_candidates([text], DeltaEnergy(candidates=3), held)
    table = next(table for _, i, j, table in sweep.tables([text], draws, None, held) if (i, j) == (1, 3))
    plain, expected = held.target.load(), np.zeros(table.shape)
    for (row, a), (column, b) in product(enumerate(draws[0, 1].words), enumerate(draws[0, 3].words)):
        with_a, with_b = held.target.encode([text.substitute({1: a}), text.substitute({3: b})])
        (start, stop), first = with_a.spans[3], with_b.spans[3][0]
        through_b = plain_log_prob(plain, (*with_a.ids[:start], with_b.ids[first]))
        after_a = plain_log_prob(plain, with_a.ids) - plain_log_prob(plain, with_a.ids[:stop])
        after_b = plain_log_prob(plain, with_b.ids) - plain_log_prob(plain, with_b.ids[: first + 1])
        expected[row, column] = through_b + after_a + after_b
    assert table == pytest.approx(expected, abs=1e-3)


def test_the_fast_sampler_walks_the_plain_samplers_chain(resources, texts):
    held, settings = resources(), DeltaEnergy(estimator="mh", samples=15, thinning=1, burn_in=0, tries=4)
    fast, plain = ([metropolis.Chain.of(texts[1], i, 3, settings, held) for i in (0, 1, 2)] for _ in range(2))
    metropolis.sample(fast, settings, metropolis.Oracle(held))
    metropolis.sample(plain, settings.model_copy(update={"samples": 0}), metropolis.Oracle(held))
    for chain in plain:
        PlainSampler(held).run(chain, 15, settings)
    assert [chain.state for chain in fast] == [chain.state for chain in plain]
    assert len({state for chain in fast for state in chain.samples}) > 3


def test_gumbel_weights_make_sums_unbiased():
    rng, log_q, values = np.random.default_rng(0), np.log([0.5, 0.2, 0.1, 0.1, 0.1]), np.arange(1.0, 6)
    draws = [gumbel_top_k(log_q, 3, rng) for _ in range(6000)]
    assert all(len(set(drawn)) == 3 for drawn, _ in draws)
    assert np.mean([values[drawn] @ np.exp(weights) for drawn, weights in draws]) == pytest.approx(
        values.sum(), rel=0.03
    )
