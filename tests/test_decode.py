import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute import trees, undirected
from deltaparse.decode.constraints import Constraints, connect_adjacent, constrained_tree
from deltaparse.decode.orient import orient
from deltaparse.decode.projective import eisner
from deltaparse.methods.masking import normalise, perturbed_tree
from deltaparse.systems import System
from deltaparse.systems.trees import combine, decode, symmetrise
from deltaparse.treebank.text import Text

TAGS = st.lists(st.sampled_from(["NOUN", "VERB", "DET", "ADP"]), min_size=2, max_size=5)
SEEDS = st.integers(0, 10**6)
ONE = System(scores=["x"])


def symmetric(size, seed):
    values = np.random.default_rng(seed).normal(size=(size, size))
    return values + values.T


@settings(max_examples=300)
@given(
    TAGS,
    SEEDS,
    st.booleans(),
    st.sets(st.sampled_from(["DET", "ADP"])),
    st.dictionaries(st.sampled_from(["DET", "ADP", "VERB"]), st.sampled_from(["left", "right"])),
)
def test_the_tree_is_the_best_that_meets_the_constraints(tags, seed, projective, leaves, sides):
    sides = {tag: side for tag, side in sides.items() if projective or tag in leaves}
    weights, size = symmetric(len(tags), seed), len(tags)
    if set(tags) <= leaves:
        leaves, sides = set(), sides if projective else {}

    def merit(heads):
        against = sum(h >= 0 and sides.get(tags[w]) == ("left" if h > w else "right") for w, h in enumerate(heads))
        return -against, sum(weights[edge] for edge in undirected(heads))

    allowed = [
        h
        for h in trees(size, projective=projective)
        if not any(tags[w] in leaves for w in (*set(h) - {-1}, h.index(-1)))
    ]
    rules = Constraints(decoder="projective" if projective else "mst", leaves=tuple(leaves), sides=sides)
    assert sorted(constrained_tree(weights, tags, range(size), rules)) == undirected(max(allowed, key=merit))


@given(st.integers(1, 5), SEEDS, st.booleans())
def test_eisner_with_directed_scores(size, seed, one_root):
    scores = np.random.default_rng(seed).normal(size=(size + 1, size))
    best = max(trees(size, projective=True, one_root=one_root), key=lambda heads: scores[heads, range(size)].sum())
    assert eisner(scores[:-1], scores[-1], one_root=one_root) == list(best)


@given(TAGS, SEEDS, st.booleans())
def test_halving_makes_function_words_leaves_for_any_matrix(tags, seed, projective):
    rules = Constraints(halve=("DET", "ADP"), adjacent=0.5, forest=True, decoder="projective" if projective else "mst")
    edges = constrained_tree(symmetric(len(tags), seed), tags, range(len(tags)), rules)
    assert sorted(edges) in [undirected(heads) for heads in trees(len(tags))]
    if not set(tags) <= {"DET", "ADP"} and not projective:
        assert all(np.ravel(edges).tolist().count(word) == 1 for word, tag in enumerate(tags) if tag in ("DET", "ADP"))


def test_adjacent_connect_is_a_fading_bonus_for_words_with_little_to_their_right():
    weights = np.array([[0, 0.1, 0.2], [0.1, 0, 0.9], [0.2, 0.9, 0]])
    bonus = connect_adjacent(weights, 0.5, [0, 1, 3]) - weights
    assert bonus == pytest.approx(np.array([[0, 0.5, 0.5 * 0.95**2], [0.5, 0, 0], [0.5 * 0.95**2, 0, 0]]))


def test_zero_scores_leave_a_forest_unless_adjacent_connect_joins_it():
    weights, tags = np.array([[0, 0, 0], [0, 0, 2.0], [0, 2.0, 0]]), ["X"] * 3
    assert constrained_tree(weights, tags, range(3), Constraints(forest=True)) == [(1, 2)]
    assert constrained_tree(weights, tags, range(3), Constraints(forest=True, adjacent=0.5)) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("projective", [False, True])
def test_ties_go_right_and_unscored_pairs_go_to_the_nearest(projective):
    text, places = Text.of(list("abcd"), ["NOUN", "DET", "NOUN", "NOUN"]), np.arange(4.0)
    rules = Constraints(leaves=("DET",), decoder="projective" if projective else "mst")
    for matrix in (-np.abs(places[:, None] - places), np.full((4, 4), np.nan)):
        assert decode(text, [matrix], ONE, rules)[1] == [(0, 2), (1, 2), (2, 3)]


@pytest.mark.parametrize(("how", "expected"), [("sum", -2), ("triu", 1), ("tril", -3), ("none", 1)])
def test_symmetrisations(how, expected):
    found = symmetrise(np.array([[9.0, 1], [-3, 9]]), how)
    assert found[0, 1] == found[1, 0] == expected


def test_ensembles_add_standardised_logs_and_log_distance():
    text, first = Text.of(["a", ",", "b", "c"]), np.full((4, 4), np.nan)
    first[0, 2], first[0, 3], first[2, 3] = np.exp([1, 2, 3])
    system = System(scores=["x", {"scorer": "y", "weight": 2}], standardise=True, distance=0.5)
    found = combine(text, [first, 100 * first], system)
    assert found[np.triu_indices(3, 1)] == pytest.approx([-3 * 1.5**0.5, 0.5 * np.log(2), 3 * 1.5**0.5], abs=1e-5)


def test_perturbed_maskings_softmax_bug():
    impact = np.array([[0, 1, 1], [0, 0, 3], [0, 2, 0]])
    assert normalise(impact, 2, released=True)[1, 2] == pytest.approx(4.257, abs=1e-3)
    assert normalise(impact, 2, released=False)[1, 2] == pytest.approx(0.909, abs=1e-3)


@given(SEEDS, st.booleans(), st.sampled_from([None, 0, 2]))
def test_perturbed_maskings_decoder(seed, released, root):
    matrix = np.random.default_rng(seed).random((4, 4)) * 3
    impact = np.pad(matrix - np.diag(matrix.diagonal()), (1, 0))
    impact[0, 1:] = matrix.diagonal()
    table = normalise(impact, None if root is None else root + 1, released=released)
    totals = {heads: table[range(1, 5), np.add(heads, 1)].sum() for heads in trees(4, projective=True, one_root=False)}
    best = [undirected(heads) for heads, total in totals.items() if total > max(totals.values()) - 1e-9]
    assert sorted(perturbed_tree(matrix, root, released=released)) in best


def test_tied_trees_do_not_depend_on_how_a_processor_rounds_numpys_exp(monkeypatch):
    """The other words want word 0 for the root, so the gold root needs a head and has no preference."""
    matrices = np.random.default_rng(0).random((300, 9, 9)) * 3
    matrices[:, 0], matrices[:, 1:, 0] = 0, 2.5
    before = [perturbed_tree(matrix, 4, released=False) for matrix in matrices]
    exp = np.exp
    monkeypatch.setattr(np, "exp", lambda values: np.nextafter(exp(values), values % 0.1 * 1e3 - 40))
    assert [perturbed_tree(matrix, 4, released=False) for matrix in matrices] == before


def test_large_impacts_do_not_overflow():
    table = normalise(np.array([[0, 1, 1], [0, 0, 3], [0, 2, 0]]) + 900, None, released=False)
    assert table[1, 2] == pytest.approx(0.909, abs=1e-3)


def test_roots_and_punctuation():
    text = Text.of(
        ['"', "Dogs", ",", "bark", "at", "cats", "."], ["PUNCT", "NOUN", "PUNCT", "VERB", "ADP", "NOUN", "PUNCT"]
    )
    assert orient(text, [(1, 3), (3, 5), (4, 5)], Constraints()) == [3, 3, 1, -1, 5, 3, 3]
    assert orient(text, [(4, 5)], Constraints(leaves=("ADP",))) == [3, 3, 1, -1, 5, 3, 3]
    assert orient(Text.of(["?", "!"]), [], Constraints()) == [-1, 0]
    assert orient(Text.of(list("abc")), [(0, 1), (1, 2)], Constraints()) == [1, -1, 1]
