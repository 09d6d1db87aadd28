"""Output that is fit for correcting: valid relations, probabilities, and heads that are kept."""

from dataclasses import replace

import numpy as np
import pytest

from brute import trees
from deltaparse import DeltaparseError, Parser, Sentence, Text, read
from deltaparse.config.base import UPOS
from deltaparse.decode.constraints import Constraints
from deltaparse.decode.labels import RELATIONS, best_relations
from deltaparse.decode.orient import orient
from deltaparse.decode.projective import best_heads
from deltaparse.decode.spanning import edges_of
from deltaparse.methods.rules import Rules
from deltaparse.methods.rules.rulebook import Rulebook, WordOrder
from deltaparse.treebank.read import read_string
from deltaparse.treebank.sentence import DEPREL, HEAD, MISC
from deltaparse.treebank.write import Labeller, to_conllu, with_tree
from helpers import run
from tiny import DEMO


def partial(tags, heads, relations=None):
    cells = zip(tags.split(), heads.split(), (relations or "_ " * 9).split(), strict=False)
    return "".join(f"{n}\tw\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (t, h, r) in enumerate(cells, 1)) + "\n"


def test_any_scores_on_any_projective_tree_pass_the_validator_at_level_3():
    rng, label, written = np.random.default_rng(0), Labeller(), []
    for _ in range(400):
        tags = [*map(str, rng.choice([*UPOS, "NOUN", "NOUN", "VERB"], rng.integers(1, 9))), "NOUN"]
        text = Text.of(["w"] * len(tags), tags)
        words = text.scored
        best = best_heads(rng.normal(size=(1, len(words), len(words))))[0]
        heads = [-1 if head == word else head for word, head in enumerate(best.tolist())]
        heads = orient(text, [(words[i], words[j]) for i, j in edges_of(heads)], Constraints(), words[heads.index(-1)])
        scores = rng.normal(size=(len(tags), len(RELATIONS))) + 2 * rng.normal(size=len(RELATIONS))
        written.append(to_conllu(label(with_tree(Sentence.of(text), heads, best_relations(tags, heads, scores)))))
    run("udvalidate", "--lang", "ud", "--level", "3", input="".join(written))


def test_of_two_subjects_the_one_with_another_good_relation_gives_way():
    scores = np.zeros((3, len(RELATIONS)))
    scores[0, [RELATIONS.index("nsubj"), RELATIONS.index("obl")]] = 5, 4
    scores[1, RELATIONS.index("nsubj")] = 3
    assert best_relations(["NOUN", "PRON", "VERB"], [2, 2, -1], scores) == ["obl", "nsubj", "root"]


@pytest.mark.parametrize(("as_indirect", "expected"), [(0.1, ["iobj", "obj"]), (0.01, ["obj", "obl"])])
def test_a_word_that_may_be_an_indirect_object_is_one_before_a_second_bare_noun(as_indirect, expected):
    chances = np.full((3, len(RELATIONS)), 1e-4)
    chances[1, [RELATIONS.index("obj"), RELATIONS.index("iobj")]] = 0.9, as_indirect
    chances[2, [RELATIONS.index("obj"), RELATIONS.index("obl")]] = 0.3, 0.7
    assert best_relations(["VERB", "NOUN", "NOUN"], [-1, 0, 0], np.log(chances))[1:] == expected


@pytest.mark.parametrize("seed", range(8))
def test_the_rest_is_the_best_tree_that_has_the_kept_heads(seed):
    rng, tags = np.random.default_rng(seed), ["DET", "NOUN", "VERB", "ADP", "NOUN"]
    (scores,), every = Rulebook(Rules().table, WordOrder()).scores([Text.of(tags, tags)]), trees(5, projective=True)
    wanted, kept = every[rng.integers(len(every))], rng.choice(5, 2, replace=False)
    given = " ".join(str(head + 1) if word in kept else "_" for word, head in enumerate(wanted))
    heads = Parser(system="rules", keep_heads=True).parse(partial(" ".join(tags), given)).heads

    def total(tree):
        return sum(scores[word if head < 0 else head, word] for word, head in enumerate(tree))

    assert all(heads[word] == wanted[word] for word in kept)
    assert total(heads) == pytest.approx(max(total(t) for t in every if all(t[word] == wanted[word] for word in kept)))


@pytest.mark.parametrize("system", ["rules", "refined-rules"])
@pytest.mark.parametrize(
    ("tags", "heads", "relations"),
    [
        ("NOUN NOUN VERB NOUN", "3 4 _ _", "obl:tmod _ _ _"),
        ("NOUN PUNCT VERB PUNCT", "2 _ _ 1", "_ _ _ punct"),
        ("NOUN PUNCT VERB", "_ 0 _", "_ root _"),
        ("NOUN VERB", "_ _", "_ acl:relcl"),
    ],
    ids=["crossing arcs", "punctuation as a head", "punctuation as the root", "a relation alone"],
)
def test_whatever_is_given_is_kept_in_a_whole_tree(system, tags, heads, relations):
    (given,) = read_string(partial(tags, heads, relations), trees="partial")
    (parsed,) = read_string(Parser(system=system, keep_heads=True).parse(given).to_conllu())
    for before, after in zip(given.rows, parsed.rows, strict=True):
        assert all(before[column] in ("_", after[column]) for column in (HEAD, DEPREL))


def test_a_kept_subject_leaves_no_room_for_another():
    parse = Parser(system="refined-rules", keep_heads=True).parse(partial("NOUN VERB NOUN", "_ _ 2", "_ _ nsubj:pass"))
    assert parse.relations == ["obl", "root", "nsubj:pass"]


@pytest.mark.parametrize(("heads", "message"), [("2 1 _", "line 1: the heads form a cycle"), ("0 _ 0", "second root")])
def test_kept_heads_that_fit_no_tree_are_refused(heads, message):
    with pytest.raises(DeltaparseError, match=message):
        Parser(system="rules", keep_heads=True).parse(partial("NOUN VERB NOUN", heads))


@pytest.mark.parametrize("option", ["--keep-heads", "--confidence"])
def test_a_system_without_heads_refuses_the_options(option):
    done = run("deltaparse", "parse", DEMO, "--system", "adjacent", option, check=False)
    assert done.returncode == 1 and option in done.stderr and not done.stdout


def test_probabilities_are_written_once_and_only_when_asked(tmp_path):
    def parsed(path, *options):
        return list(read_string(run("deltaparse", "parse", path, "--system", "rules", *options).stdout))

    first = parsed(DEMO, "--confidence")
    expected = Parser(system="rules").parse(next(read(DEMO))).probabilities
    assert [row[MISC].split("|")[0] for row in first[0].rows[:-1]] == [f"HeadProb={p:.3f}" for p in expected[:-1]]
    (path := tmp_path / "first.conllu").write_text("".join(map(to_conllu, first)))
    assert parsed(path) == [replace(each, origin=own.origin) for each, own in zip(parsed(DEMO), first, strict=True)]
    again = parsed(path, "--confidence", "--keep-heads")[0]
    assert all(row[MISC].count("HeadProb") == row[MISC].count("HeadProb=1.000") == 1 for row in again.rows[:-1])
