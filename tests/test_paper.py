"""The numbers of Tables 1 and 5 and Figures 2 to 5, computed again by other means, with none of the report's code."""

from collections import Counter
from itertools import combinations

import conllu
import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import t as student

from brute import trees, undirected
from deltaparse import read
from deltaparse.evaluate import cohens_d, effect_difference_interval
from deltaparse.study.formats import read_scores, read_trees
from helpers import make, table, tiny_values


class Gold:
    """A sentence as the conllu package reads it, without punctuation. `edges` has pairs of ranks among its words."""

    def __init__(self, tokens, key):
        words = [token for token in tokens if token["upos"] != "PUNCT"]
        rank = {token["id"]: index for index, token in enumerate(words)}
        self.key, self.places = key, [token["id"] - 1 for token in words]
        self.root = next(rank[token["id"]] for token in words if token["head"] == 0)
        self.edges = {
            tuple(sorted((rank[token["id"]], rank[token["head"]]))): token["deprel"].partition(":")[0]
            for token in words
            if token["head"] in rank
        }

    def matrix(self, rows):
        return rows[self.key].matrices["score"][np.ix_(self.places, self.places)].astype(float)


def gold_of(root):
    path = root / "sentences/demo.conllu"
    return [
        Gold(tokens, each.text.key) for tokens, each in zip(conllu.parse(path.read_text()), read(path), strict=True)
    ]


def scores_of(root, scorer):
    return read_scores(root / f"scores/demo/{scorer}/seed0.parquet")[0]


def pmi_pairs(root):
    rows, pairs = scores_of(root, "pmi"), []
    for number, gold in enumerate(gold_of(root)):
        matrix = np.abs(gold.matrix(rows))
        for i, j in combinations(range(len(matrix)), 2):
            pairs.append((number, j - i, matrix[i, j] + matrix[j, i], (i, j) in gold.edges))
    return pd.DataFrame(pairs, columns=["sentence", "length", "score", "gold"])


def effect(pairs):
    """d, by way of the correlation between the score and being an edge."""
    r, n, m = np.corrcoef(pairs["score"], pairs["gold"])[0, 1], pairs["gold"].sum(), (~pairs["gold"]).sum()
    t = r * np.sqrt((n + m - 2) / (1 - r**2))
    return t * np.sqrt(1 / n + 1 / m)


def test_table_1(finished):
    pairs, row = pmi_pairs(finished), table(finished, "table1").set_index("system").loc["pmi"]
    groups = pairs.groupby("gold")["score"].agg(["mean", "var", "size"]).iloc[::-1]
    # Welch's test.
    errors = groups["var"] / groups["size"]
    t = np.subtract(*groups["mean"]) / np.sqrt(errors.sum())
    freedom = errors.sum() ** 2 / (errors**2 / (groups["size"] - 1)).sum()
    expected = [*groups["size"], t, 2 * student.sf(abs(t), freedom), effect(pairs)]
    assert row[["gold_pairs", "other_pairs", "t", "p", "cohens_d"]].tolist() == pytest.approx(expected, rel=1e-3)
    by_sentence, rng = [own for _, own in pairs.groupby("sentence")], np.random.default_rng(1)
    draws = rng.integers(len(by_sentence), size=(300, len(by_sentence)))
    resampled = [effect(pd.concat([by_sentence[number] for number in drawn])) for drawn in draws]
    assert row[["ci_low", "ci_high"]].tolist() == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.05)


def test_figure_2(finished):
    shown = table(finished, "figure2", "figures").query("system == 'pmi' and length <= 3")
    expected = [effect(pmi_pairs(finished).query("length == @length")) for length in (1, 2, 3)]
    assert shown["cohens_d"].tolist() == pytest.approx(expected, rel=1e-3)


def test_figure_3(finished):
    rows, edges, correct = scores_of(finished, "pmi"), Counter(), Counter()
    for gold in gold_of(finished):
        weights = np.triu(np.abs(gold.matrix(rows)) + np.abs(gold.matrix(rows)).T, 1)
        tree = set(zip(*minimum_spanning_tree(-np.nan_to_num(weights)).nonzero(), strict=True))
        edges.update(j - i for i, j in gold.edges)
        correct.update(j - i for i, j in gold.edges if (i, j) in tree)
    shown = table(finished, "figure3", "figures").query("system == 'pmi'")
    assert shown["length"].tolist() == sorted(edges)
    # With no constraints, the nearest words are the adjacent ones.
    assert shown["control"].tolist() == [length == 1 for length in sorted(edges)]
    assert shown["uuas"].tolist() == pytest.approx([correct[n] / edges[n] for n in sorted(edges)], abs=1e-5)


def leads(root, better, worse):
    """The relations of five edges or more on which one file's trees lead another's by over 0.1."""

    def by_relation(file):
        system, constraints = file.split("/")
        found = read_trees(root / f"trees/demo/{system}.parquet")[constraints][0]
        hits = [
            (relation, (gold.places[i], gold.places[j]) in found[number].edges)
            for number, gold in enumerate(gold_of(root))
            for (i, j), relation in gold.edges.items()
        ]
        return pd.DataFrame(hits, columns=["relation", "hit"]).groupby("relation")["hit"].agg(["size", "mean"])

    first, second = by_relation(better), by_relation(worse)
    chosen = first.index[(first["size"] >= 5) & (first["mean"] - second["mean"] > 0.1 + 1e-9)]
    return {name: pytest.approx((first["mean"][name], second["mean"][name]), abs=1e-5) for name in chosen}


@pytest.mark.parametrize(
    ("figure", "panels"),
    [
        (
            "figure4",
            {
                "delta-energy is better": ("delta-energy/paper", "perturbed-masking/gold-root"),
                "perturbed-masking is better": ("perturbed-masking/gold-root", "delta-energy/paper"),
            },
        ),
        (
            "figure5",
            {
                "(a) adjacent-connect": ("delta-energy/paper", "delta-energy/paper-no-adjacent"),
                "(b) POS": ("delta-energy/paper", "delta-energy-no-pos/paper"),
                "(c) function word": ("delta-energy/paper", "delta-energy/paper-no-function"),
            },
        ),
    ],
)
def test_figures_4_and_5(finished, figure, panels):
    shown = table(finished, figure, "figures")
    assert len(shown) > 1
    for panel, files in panels.items():
        rows = shown[shown["panel"] == panel]
        assert {row.relation: (row.first, row.second) for row in rows.itertuples()} == leads(finished, *files)


@pytest.mark.slow
def test_table_5(model, tmp_path):
    make(tiny_values(model, datasets={"demo": {"max_words": 5}}), tmp_path, "table5")
    rows, correct, total = scores_of(tmp_path, "perturbed-masking"), Counter(), 0
    for number, gold in enumerate(gold_of(tmp_path)):
        matrix, total = gold.matrix(rows), total + len(gold.edges)
        for name in ("released", "corrected", "corrected-no-root"):
            # Node 0 is the first special token. Its row is stored on the diagonal, and its column is zero.
            impact = np.pad(matrix * (1 - np.eye(len(matrix))), (1, 0))
            impact[0, 1:] = matrix.diagonal()
            if name != "corrected-no-root":
                impact[gold.root + 1] = np.eye(len(impact))[0]
            sums = np.exp(impact).sum(1)

            def merit(heads, impact=impact, sums=sums, released=name == "released"):
                arcs = [(word + 1, head + 1) for word, head in enumerate(heads)]
                return sum(np.exp(impact[word, head]) / sums[head if released else word] for word, head in arcs)

            merits = {heads: merit(heads) for heads in trees(len(matrix), projective=True, one_root=False)}
            # The gold root's row is flat, so several trees may tie. Any of them may be the one that was decoded.
            highest = max(merits.values())
            best = [undirected(heads) for heads, value in merits.items() if value > highest - 1e-9]
            tree = read_trees(tmp_path / "trees/demo/perturbed-masking-decoders.parquet")[name][0][number]
            decoded = [(gold.places.index(i), gold.places.index(j)) for i, j in tree.edges]
            assert decoded in best
            correct[name] += len(gold.edges.keys() & decoded)
    shown = table(tmp_path, "table5").query("dataset == 'demo' and not is_control").set_index("system")["uuas"]
    assert shown.to_dict() == pytest.approx({name: count / total for name, count in correct.items()}, abs=1e-5)
    assert len(set(correct.values())) > 1


def test_the_interval_of_a_difference_in_d_is_the_plain_bootstraps(finished):
    pairs = pmi_pairs(finished).assign(other=lambda frame: -frame["length"])
    rng, differences = np.random.default_rng(1), []
    by_sentence = [each[["gold", "score", "other"]].to_numpy(float) for _, each in pairs.groupby("sentence")]
    for _ in range(2000):
        gold, first, second = np.vstack([by_sentence[n] for n in rng.integers(42, size=42)]).T
        differences.append(np.subtract(*(cohens_d(each[gold == 1], each[gold == 0]) for each in (first, second))))
    found = effect_difference_interval(pairs["sentence"], pairs["gold"], pairs["score"], pairs["other"])
    assert found == pytest.approx(np.percentile(differences, [2.5, 97.5]), abs=0.02)

    (row,) = table(finished, "effects").itertuples()
    separation = table(finished, "table1").set_index("system")["cohens_d"]
    assert row.d_gain == pytest.approx(separation["delta-energy"] - separation["perturbed-masking"], abs=1e-4)
    assert row.d_gain_low < row.d_gain < row.d_gain_high
