import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute import trees
from deltaparse import Parser
from deltaparse.decode.constraints import Constraints
from deltaparse.decode.directed import CHARTS, in_batches
from deltaparse.methods.base import Scores
from deltaparse.study.formats import read_trees, write_trees
from deltaparse.systems import System
from deltaparse.systems.trees import to_trees
from deltaparse.treebank.text import Text
from helpers import PLUGINS

SEEDS = st.integers(0, 10**6)
DECODERS = st.sampled_from(list(CHARTS))


def cells(heads):
    return [word if head < 0 else head for word, head in enumerate(heads)], range(len(heads))


def parse(text, matrices, system=None, **constraints):
    scores = {name: [Scores({"score": matrix})] for name, matrix in matrices.items()}
    system = system or System.of("arcs")
    return to_trees([text], system, Constraints(**constraints), scores, directed=["arcs"])[0]


@settings(max_examples=200)
@given(DECODERS, st.integers(1, 5), SEEDS, st.sampled_from([0.1, 3, 300]))
def test_the_best_tree_and_the_marginals_are_those_of_enumeration(decoder, size, seed, spread):
    batch = np.random.default_rng(seed).normal(scale=spread, size=(2, size, size))
    every = list(trees(size, projective=decoder == "projective"))
    chart = CHARTS[decoder]
    for scores, heads, marginals in zip(batch, chart.best_heads(batch), chart.marginals(batch), strict=True):
        totals = np.array([scores[cells(tree)].sum() for tree in every])
        expected = np.zeros((size, size))
        for tree, chance in zip(every, np.exp(totals - np.logaddexp.reduce(totals)), strict=True):
            expected[cells(tree)] += chance
        assert heads.tolist() == cells(every[totals.argmax()])[0]
        np.testing.assert_allclose(marginals, expected, atol=1e-9)


@pytest.mark.parametrize("decoder", CHARTS)
def test_a_long_sentence_with_sharp_scores_has_one_root_and_one_head_a_word(decoder):
    scores = np.random.default_rng(0).normal(scale=40, size=(1, 120, 120))
    (marginals,), (heads,) = CHARTS[decoder].marginals(scores), CHARTS[decoder].best_heads(scores)
    np.testing.assert_allclose([*marginals.sum(0), marginals.trace()], 1, atol=1e-8)
    ancestors = heads
    for _ in heads:
        ancestors = heads[ancestors]
    assert marginals.min() > -1e-9 and len(set(ancestors)) == 1


def test_a_result_does_not_depend_on_its_batch():
    matrices = [np.random.default_rng(seed).normal(size=(seed % 4,) * 2) for seed in range(12)]
    for matrix, together in zip(matrices, in_batches(CHARTS["projective"].marginals, matrices), strict=True):
        np.testing.assert_array_equal(together, in_batches(CHARTS["projective"].marginals, [matrix])[0])


@settings(max_examples=150)
@given(DECODERS, st.lists(st.sampled_from(["NOUN", "DET", "ADP"]), min_size=1, max_size=4), SEEDS)
def test_leaves_come_first_then_sides_then_scored_arcs_then_scores(decoder, tags, seed):
    tags, rng = [*tags, "VERB"], np.random.default_rng(seed)
    rng.shuffle(tags)
    scores = rng.normal(size=(len(tags),) * 2)
    scores[(rng.random(scores.shape) < 0.3) & ~np.eye(len(tags), dtype=bool)] = np.nan

    def merit(heads):
        leaves = sum(tags[head] in ("DET", "ADP") for head in cells(heads)[0])
        against = sum(tags[word] == "DET" and 0 <= head < word for word, head in enumerate(heads))
        return -leaves, -against, -np.isnan(scores[cells(heads)]).sum(), np.nansum(scores[cells(heads)])

    constraints = {"decoder": decoder, "leaves": ("DET", "ADP"), "sides": {"DET": "right"}}
    found = parse(Text.of(["a"] * len(tags), tags), {"arcs": scores}, **constraints)
    assert merit(found.heads) == max(map(merit, trees(len(tags), projective=decoder == "projective")))


def test_an_undirected_term_is_added_to_both_directions_and_punctuation_is_left_out():
    text = Text.of(["a", ",", "b", "c"], ["NOUN", "PUNCT", "NOUN", "VERB"])
    arcs, pairs = np.zeros((4, 4)), np.full((4, 4), np.nan)
    arcs[3, 3], arcs[3, 2], arcs[3, 0], arcs[1] = 9, 9, 1, 99
    pairs[0, 2], pairs[0, 3], pairs[2, 3] = 3, 0, 0
    alone = parse(text, {"arcs": arcs})
    assert alone.heads == [3, 0, 3, -1] and alone.edges == [(0, 3), (2, 3)]
    assert np.isnan(alone.probabilities[1]) and alone.probabilities[0] == pytest.approx(np.e / (1 + np.e), abs=1e-3)
    assert parse(text, {"arcs": arcs, "pairs": pairs}, System(scores=["arcs", "pairs"])).heads == [2, 0, 3, -1]
    assert parse(text, {"arcs": arcs}, adjacent=0.5).probabilities is None, "the paper's constraints have no direction"


@pytest.mark.parametrize(("words", "heads"), [(["Yes", "!"], [-1, 0]), (["?", "!"], [-1, 0])])
def test_a_sentence_of_one_word_or_none(words, heads):
    text = Text.of(words)
    for decoder in CHARTS:
        assert parse(text, {"arcs": Scores.blank(text).matrices["score"]}, decoder=decoder).heads == heads


def test_a_directed_tree_is_stored_whole(tmp_path):
    text = Text.of(["Dogs", "bark", "."], ["NOUN", "VERB", "PUNCT"])
    tree = parse(text, {"arcs": np.diag([0.0, 2, 0])})
    write_trees(tmp_path / "trees", {"v": {0: {7: tree}}}, [])
    again = read_trees(tmp_path / "trees")["v"][0][7]
    assert (again.heads, again.relations) == ([1, -1, 1], ["nsubj", "root", "punct"])
    np.testing.assert_allclose(again.probabilities, [1 / (1 + np.exp(-2))] * 2 + [np.nan], rtol=1e-6)


def test_a_users_scorer_may_be_directed(tmp_path):
    config = tmp_path / "own.yaml"
    for directed, heads in ((True, [1, 2, -1]), (False, [1, -1, 1])):
        config.write_text(json.dumps({"scorers": {"own": {"method": f"{PLUGINS}:head_final", "directed": directed}}}))
        assert Parser(system="own", config=config).parse(["a", "b", "c"]).heads == heads
