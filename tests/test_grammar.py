import pytest
import torch

from brute import trees
from deltaparse.methods.dmv import GrammarTraining
from deltaparse.methods.dmv.chart import Potentials, best_heads, inside
from deltaparse.methods.dmv.grammar import SIZE, TAGS, Grammar, grammar_of, log_likelihood, tag_ids, train
from deltaparse.treebank.read import read
from tiny import TRAIN

COUNTS = {
    (None, 1): [1, 2, 7, 30, 143, 728, 3876, 21318],
    (1, 1): [1, 2, 7, 25, 90, 325, 1175, 4250],
    (1, 2): [1, 2, 7, 30, 126, 534, 2268, 9648],
    (1, 3): [1, 2, 7, 30, 143, 656, 3019, 13973],
    (2, 1): [1, 2, 7, 30, 143, 719, 3720, 19593],
}


def potentials(size, fill):
    return Potentials(*(fill(1, size, *shape, dtype=torch.float64) for shape in ((), (size,), (2, 2), (2, 2))))


def depth_of(heads, chunk):
    """The deepest level in the tree's one derivation, which peels off outermost dependents."""

    def children(head, low, high):
        return [word for word in range(low, high + 1) if heads[word] == head]

    def edge(word, pick):
        return pick([word, *(edge(child, pick) for child in children(word, 0, len(heads) - 1))])

    def left(i, h, depth, pending):
        if i == h:
            return depth
        c = children(h, i, h)[0]
        e = edge(c, max)
        return max(
            left(i, c, depth, 0), right(c, e, depth + (pending and e - i + 1 > chunk), 0), left(e + 1, h, depth, 1)
        )

    def right(h, j, depth, pending):
        if h == j:
            return depth
        c = children(h, h, j)[-1]
        e = edge(c, min) - 1
        return max(
            right(h, e, depth + (pending and e - h + 1 > chunk), 0), left(e + 1, c, depth, 1), right(c, j, depth, 1)
        )

    root = heads.index(-1)
    return max(left(0, root, 1, 0), right(root, len(heads) - 1, 1, 0))


def weight(heads, weights):
    root, attach, go, stop = (table[0].tolist() for table in vars(weights).values())
    total = root[heads.index(-1)]
    for head in range(len(heads)):
        for side, words in enumerate((range(head), range(head + 1, len(heads)))):
            dependents = [word for word in words if heads[word] == head]
            total += sum(attach[head][word] + go[head][side][min(rank, 1)] for rank, word in enumerate(dependents))
            total += stop[head][side][bool(dependents)]
    return total


@pytest.mark.parametrize(("depth", "chunk"), COUNTS)
def test_tree_counts(depth, chunk):
    assert [round(inside(potentials(n, torch.zeros), depth, chunk).exp().item()) for n in range(1, 9)] == COUNTS[
        depth, chunk
    ]


@pytest.mark.parametrize(
    ("heads", "depths"),
    [
        ([0, 4, 2, 1], [2, 1, 1, 1]),
        ([4, 4, 2, 0], [2, 1, 1, 1]),
        ([0, 5, 4, 2, 1], [2, 2, 1, 1]),
        ([0, 6, 5, 3, 2, 1], [3, 2, 2, 1]),
    ],
)
def test_the_oracle_gives_the_known_depths(heads, depths):
    assert [depth_of([head - 1 for head in heads], chunk) for chunk in (1, 2, 3, 4)] == depths


@pytest.mark.parametrize("size", range(1, 8))
def test_totals_and_best_trees_equal_enumeration(size):
    torch.manual_seed(size)
    weights = potentials(size, torch.randn)
    every = {heads: weight(heads, weights) for heads in trees(size, projective=True)}
    for depth, chunk in COUNTS:
        allowed = {heads: value for heads, value in every.items() if not depth or depth_of(heads, chunk) <= depth}
        assert inside(weights, depth, chunk).item() == pytest.approx(
            torch.tensor(list(allowed.values())).logsumexp(0).item(), abs=1e-4
        )
        assert best_heads(weights, depth, chunk) == [list(max(allowed, key=allowed.get))]


def test_function_words_take_no_dependents_unless_they_are_all_there_is():
    torch.manual_seed(0)
    grammar = grammar_of(torch.randn(SIZE, dtype=torch.float64))
    for words, heads_allowed in (("DET NOUN ADP VERB", {-1, 1, 3}), ("DET ADP AUX", {-1, 0, 1, 2})):
        tags = torch.tensor([[TAGS.index(tag) for tag in words.split()]])
        values = [
            weight(h, grammar.potentials(tags))
            for h in trees(tags.shape[1], projective=True)
            if set(h) <= heads_allowed
        ]
        assert log_likelihood(grammar, tags, GrammarTraining()).item() == pytest.approx(
            torch.tensor(values).logsumexp(0).item(), abs=1e-4
        )


def test_training_raises_the_likelihood_and_the_file_keeps_the_grammar(tmp_path):
    texts, settings = [sentence.text for sentence in read(TRAIN)], GrammarTraining(depth=1, iterations=8)
    sentences = [tag_ids(text, "") for text in texts]
    grammar, _ = train(texts, settings, "")
    uniform = grammar_of(torch.zeros(SIZE, dtype=torch.float64))
    before, after = (
        sum(log_likelihood(each, torch.tensor([tags]), settings) for tags in sentences) for each in (uniform, grammar)
    )
    assert after > before + 50
    assert all(torch.allclose(table.exp().sum(-1), torch.tensor(1.0).double()) for table in vars(grammar).values())
    grammar.save(tmp_path / "grammar.json", {})
    assert Grammar.load(tmp_path / "grammar.json").parse(sentences) == grammar.parse(sentences)
