"""The estimators against enumeration, on a model with five words."""

from itertools import count, product

import numpy as np
import pytest
import torch
from scipy.special import log_softmax, logsumexp, softmax
from scipy.stats import entropy

from deltaparse.bench.baseline import PlainSampler
from deltaparse.bench.fidelity import exact_table
from deltaparse.methods.candidates import WordClass, gumbel_top_k, word_class
from deltaparse.methods.delta_energy import DeltaEnergy, chains, guided, joint, metropolis, sweep
from deltaparse.methods.delta_energy.fillings import Fillings, Gaps
from deltaparse.methods.scoring import score
from deltaparse.treebank.text import Text
from deltaparse.treebank.words import tokenise
from tiny import TOY, plain_log_prob

LEXICON = {"NOUN": dict.fromkeys("abc", 1), "VERB": dict.fromkeys("bcde", 1)}
TEXT = Text.of(["a", "d", "c"], ["NOUN", "VERB", "NOUN"])
CHAIN = {"estimator": "mh", "samples": 400, "thinning": 1, "burn_in": 50, "tries": 3}
COPIES = 40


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
    """Many short chains of each pair take far less time than one long one. Each has its own random numbers."""
    settings, numbers = DeltaEnergy(pos=pos, **CHAIN), count()
    held.rng = lambda *_: np.random.default_rng(next(numbers))
    results = score([TEXT] * COPIES, settings, held)
    found = [
        [np.mean([scores.matrices[name][pair] for scores in results]) for name in ("score", "cmi")]
        for pair in TEXT.pairs()
    ]
    expected = np.array([exact(held, *pair, pos) for pair in TEXT.pairs()])
    assert expected.max() > 0.3, "the toy must have dependence to find"
    sampler = metropolis.sampler_of([(TEXT, 0, 2)] * COPIES, settings, held)
    samples = sampler.sample([held.rng() for _ in range(COPIES)]).reshape(-1, 2)
    error = softmax(log_probs(held, 0, 2, pos))
    np.subtract.at(error, tuple(samples.T), 1 / len(samples))
    return np.allclose(found, expected, rtol=0.12, atol=0.025) and np.abs(error).sum() / 2 < 0.06


@pytest.mark.parametrize("pos", [True, False])
def test_mh_converges_to_the_exact_values(toy, pos):
    assert converges(toy, pos)


@pytest.mark.parametrize(
    "wrong",
    [lambda *_: 1.0, lambda weights, picked, current: np.exp(weights[range(len(picked)), picked] - current)],
    ids=["always", "single-try"],
)
def test_a_wrong_acceptance_ratio_does_not(toy, monkeypatch, wrong):
    monkeypatch.setattr(chains, "acceptance", wrong)
    assert not converges(toy, pos=False)


@pytest.mark.parametrize("options", [CHAIN, {}, {"estimator": "joint"}, {"estimator": "guided"}], ids=range(4))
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


@pytest.mark.parametrize("pos", [True, False])
def test_joint_is_exact_on_small_classes_where_sweep_is_not(toy, pos):
    def estimates(estimator):
        (scores,) = score([TEXT], DeltaEnergy(estimator=estimator, pos=pos), toy)
        return np.array([[scores.matrices[name][pair] for name in ("score", "cmi")] for pair in TEXT.pairs()])

    expected = np.array([exact(toy, *pair, pos) for pair in TEXT.pairs()])
    assert estimates("joint") == pytest.approx(expected, abs=2e-5)
    assert estimates("sweep") != pytest.approx(expected, abs=1e-3)


def test_the_authors_conventions_score_spaced_tokens_with_nothing_before_them(resources):
    held, text = resources(), Text.of(["the", ",", "in", "."], ["DET", "PUNCT", "ADP", "PUNCT"])
    plain, encode = held.target.load(), held.target.aligner.tokenizer.encode
    classes = tuple(word_class(held, text, at, pos=True) for at in (0, 2))
    sentences = [f"{a} , {b} ." for a, b in product(*(members.words for members in classes))]
    log_p = np.array([plain_log_prob(plain, encode(sentence, add_special_tokens=False)) for sentence in sentences])
    cells = np.indices([len(members.words) for members in classes]).reshape(2, -1)
    fillings = Fillings([Gaps(text, (0, 2), classes)], held.target.on_bare_tokens)
    assert len(log_p) > 3 and fillings.log_probs(0 * cells[0], *cells) == pytest.approx(log_p, abs=1e-3)

    def estimate(**options):
        return score([text], DeltaEnergy(**options), held)[0].matrices["score"][0, 2]

    joint = softmax(log_p).reshape(len(classes[0].words), -1)
    expected = (joint - np.outer(joint.sum(1), joint.sum(0))).ravel() @ log_p
    assert estimate(estimator="joint", conventions="authors") == pytest.approx(expected, rel=1e-2)
    for estimator in ("joint", "sweep", "mh"):
        options = {"estimator": estimator, "samples": 16, "burn_in": 4, "thinning": 1}
        assert estimate(**options, conventions="authors") != estimate(**options)
    assert "conventions" not in DeltaEnergy().identity() | DeltaEnergy().recorded()


def test_joint_scores_the_heaviest_cells_of_a_large_table_in_full(resources, texts):
    held, text = resources(), texts[0].crop(0, 3)
    settings = DeltaEnergy(estimator="joint", pos=False, candidates=40, cells=30)
    draws = sweep.draw_candidates([text], settings, held)
    swept, mended = next(sweep.tables([text], draws, None, held)), next(joint.tables([text], draws, settings, held))
    mass = softmax(sweep.weighted(swept, draws))
    mass += np.outer(mass.sum(1), mass.sum(0))
    plain = held.target.load()
    for row, column in np.argwhere(mass >= np.sort(mass.ravel())[-30]):
        (pieces,) = held.target.encode([text.substitute({0: draws[0, 0].words[row], 1: draws[0, 1].words[column]})])
        assert mended[-1][row, column] == pytest.approx(plain_log_prob(plain, pieces.ids), abs=1e-3)


def test_guided_is_the_exact_value_times_the_chance_that_both_words_change(toy):
    (scores,) = score([TEXT], DeltaEnergy(estimator="guided"), toy)
    rng = np.random.default_rng(0)
    for pair in TEXT.pairs():
        mass = softmax(log_probs(toy, *pair, True))
        firsts, seconds = (rng.choice(len(p), (20_000, 32), p=p) for p in (mass.sum(1), mass.sum(0)))
        chance = np.mean((np.ptp(firsts, axis=1) > 0) & (np.ptp(seconds, axis=1) > 0))
        found = [scores.matrices[name][pair] for name in ("score", "cmi")]
        assert found == pytest.approx(chance * np.array(exact(toy, *pair, True)), rel=0.03, abs=1e-4)
    assert guided.chance_that_both_change(np.log([[0.495, 0.495], [0.005, 0.005]])) == pytest.approx(1 - 0.99**32)


def test_guideds_proposal_is_that_of_plain_calls_beside_the_partners_likeliest_words(resources, monkeypatch):
    held, text, proposals = resources(), Text.of(["a", "b"]), []
    monkeypatch.setattr(sweep, "draw_from", lambda log_q, *_: proposals.append(log_q))
    guided.draw_candidates([text], DeltaEnergy(estimator="guided", pos=False), held)
    plain, members = held.proposal.load(), word_class(held, text, 0, pos=False)
    first, a, b, last = held.proposal.pieces(text).ids
    mask = held.proposal.mask

    def mean(place, *inputs):
        ids = torch.tensor([[first, *words, last] for words in inputs])
        found = plain(input_ids=ids).logits[:, 1 + place].softmax(-1).mean(0)[members.ids].double().numpy()
        return found / found.sum()

    partners = members.ids[np.argsort(-mean(1, (a, mask), (mask, mask)))[:5]]
    expected = (mean(0, (mask, b), (mask, mask)) + mean(0, *((mask, partner) for partner in partners))) ** 0.7
    assert np.exp(proposals[0]) == pytest.approx(expected, rel=1e-2)


def test_guided_scores_new_cells_in_each_round(resources, texts):
    held, text = resources(), texts[0].crop(0, 2)
    settings = DeltaEnergy(estimator="guided", pos=False, candidates=33, cells=10)
    draws = guided.draw_candidates([text], settings, held)
    *_, table = next(joint.tables([text], draws, settings, held))
    whole = exact_table((text, 0, 1), draws[0, 0].words, draws[0, 1].words, held)
    *_, swept = next(sweep.tables([text], draws, None, held))
    assert np.isclose(table, whole, atol=1e-4, rtol=0).sum() >= 30
    mass = sweep.weighted((0, 0, 1, swept), draws)
    first = joint.heaviest(mass, 10)
    assert not set(zip(*first, strict=True)) & set(zip(*joint.heaviest(mass, 10, first), strict=True))


@pytest.mark.parametrize("spread", [0.5, 8, 400])
def test_a_tables_dependence_and_heaviest_cells_are_those_of_scipys_logarithms(spread):
    """At the widest spread, whole rows have too little mass for a float."""
    rng = np.random.default_rng(1)
    weights = rng.normal(size=(7, 9)) + spread * rng.normal(size=(7, 1)) - 900
    together = log_softmax(weights)
    rows = logsumexp(together, 1, keepdims=True)
    apart = rows + logsumexp(together, 0)
    pmi = together - apart

    found = sweep.dependence(weights)
    assert found.cmi == pytest.approx((np.exp(together) * pmi).sum(), abs=1e-10)
    assert found.delta_energy == pytest.approx(((np.exp(together) - np.exp(apart)) * pmi).sum(), abs=1e-10)
    assert found.effects == pytest.approx((np.exp(together - rows) * pmi).sum(1), abs=1e-10)
    cells = np.ravel_multi_index(joint.heaviest(weights, 12), weights.shape)
    assert set(cells) == set(np.argsort(-np.logaddexp(together, apart), axis=None)[:12])


def test_joint_carries_an_error_of_rows_and_columns_over_to_the_cells_that_it_leaves():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(60, 60))
    swept = truth + 7 + rng.normal(size=(60, 1)) + rng.normal(size=60)
    cells = np.nonzero(rng.random(truth.shape) < 0.6)
    assert joint.corrected(swept, cells, truth[cells]) == pytest.approx(truth, abs=0.2)


@pytest.mark.parametrize("name", ["gpt2", "llama", "mistral"])
@pytest.mark.parametrize("line", ["The dog barked.", "I don't (really) know John's e-mail!", "我们喜欢猫。 A + b"])
def test_pieces_put_together_from_arrays_are_those_of_the_running_text(resources, name, line):
    engine, text = resources(name).target, tokenise(line)
    words = ["cat", "The", "n't", "'s", "+", ".", "猫", "7", "qzxqzxqzxqzxqzx", "\u200b"]
    members = WordClass(np.arange(len(words)), words)
    pairs = [Gaps(text, pair, (members, members)) for pair in text.pairs()]
    wanted = list(product(range(len(pairs)), range(len(words)), range(len(words))))
    rows = Fillings(pairs, engine).rows(*np.transpose(wanted))
    expected = engine.aligner.ids([pairs[pair].filled(a, b) for pair, a, b in wanted])
    assert [tuple(row[row >= 0]) for row in rows] == [(engine.bos, *ids) for ids in expected]


def test_the_sampler_tokenises_words_and_not_sentences(resources, texts, monkeypatch):
    held, tokenised = resources(), []
    settings, ids = DeltaEnergy(estimator="mh", samples=60, thinning=1, burn_in=0), held.target.aligner.ids
    monkeypatch.setattr(held.target.aligner, "ids", lambda texts: tokenised.extend(texts) or ids(texts))
    sampler = metropolis.sampler_of([(texts[1], 1, 3)], settings, held)
    sampler.sample([np.random.default_rng(0)])
    assert len(tokenised) <= 3 + sum(
        len(members.words) for members in metropolis.whole_gaps((texts[1], 1, 3), settings, held).classes
    )
    assert max(map(len, tokenised)) <= 3


def test_the_fast_sampler_walks_the_plain_samplers_chain(resources, texts):
    held, settings = resources(), DeltaEnergy(estimator="mh", samples=15, thinning=1, burn_in=0, tries=4)
    pairs = [(texts[1], i, 3) for i in (0, 1, 2)]
    samples = metropolis.sampler_of(pairs, settings, held).sample([held.rng(*pair) for pair in pairs])
    assert samples[:, -1].tolist() == PlainSampler(settings, held).last_states(pairs).tolist()
    assert len(np.unique(samples.reshape(-1, 2), axis=0)) > 3


def test_the_baseline_batches_a_sentences_pairs_and_scores_no_sentence_twice(toy):
    plain = PlainSampler(DeltaEnergy(estimator="mh", samples=9, thinning=1, burn_in=0), toy)
    batches, proposals = [], []
    for model, calls in ((plain.target, batches), (plain.proposal, proposals)):
        model.register_forward_pre_hook(
            lambda _, __, inputs, calls=calls: calls.append(len(inputs["input_ids"])), with_kwargs=True
        )
    plain.last_states([(TEXT, i, j) for i, j in TEXT.pairs()])
    assert set(proposals) == {3}
    assert 3 < sum(batches) <= 3 * 4 + 3 * 3 + 4 * 3


def test_gumbel_weights_make_sums_unbiased():
    rng, log_q, values = np.random.default_rng(0), np.log([0.5, 0.2, 0.1, 0.1, 0.1]), np.arange(1.0, 6)
    draws = [gumbel_top_k(log_q, 3, rng) for _ in range(6000)]
    assert all(len(set(drawn)) == 3 for drawn, _ in draws)
    assert np.mean([values[drawn] @ np.exp(weights) for drawn, weights in draws]) == pytest.approx(
        values.sum(), rel=0.03
    )
