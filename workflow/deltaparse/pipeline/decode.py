"""The step from stored scores, or a grammar, to trees. It runs no language model."""

from pathlib import Path

from deltaparse.config.decoding import Constraints, System
from deltaparse.config.scorers import scorer_settings
from deltaparse.decode.system import decode as decode_sentence
from deltaparse.decode.trees import edges_of
from deltaparse.errors import InputError
from deltaparse.pipeline.job import Facts, Job
from deltaparse.pipeline.prepare import scored_sentences
from deltaparse.scorers.base import Resources, Scores, score
from deltaparse.store.scores import read_scores
from deltaparse.store.trees import NO_WEIGHTS, Tree, write_trees
from deltaparse.treebank.sentence import Sentence


def _by_grammar(path: Path, sentences: dict[int, Sentence]) -> dict[int, Tree]:
    from deltaparse.grammar.dmv import Grammar, tag_ids

    parses = Grammar.load(path).parse([tag_ids(each.text, each.origin) for each in sentences.values()])
    return {
        number: Tree([(each.text.scored[i], each.text.scored[j]) for i, j in edges_of(heads)], NO_WEIGHTS)
        for (number, each), heads in zip(sentences.items(), parses, strict=True)
    }


def _scores(job: Job, root: Path, scorer: str, seed: int, sentences: dict[int, Sentence]) -> dict[str, Scores]:
    if settings := job.settings["unstored"].get(scorer):
        texts = [sentence.text for sentence in sentences.values()]
        made = score(texts, scorer_settings(settings), Resources(seed))
        return {text.key: scores for text, scores in zip(texts, made, strict=True)}
    return read_scores(root / job.inputs[f"{scorer}/{seed}"])[0]


def _tree(sentence: Sentence, stored: dict[str, dict[str, Scores]], system: System, constraints: Constraints) -> Tree:
    text = sentence.text
    if constraints.needs_tags and text.tags is None:
        raise InputError(f"{sentence.origin}: the sentence has no tags, which the constraints need")
    matrices = [stored[term.scorer][text.key].matrices[term.quantity] for term in system.scores]
    root = sentence.heads.index(-1) if constraints.gold_root and sentence.heads else None
    weights, edges = decode_sentence(text, matrices, system, constraints, root)
    return Tree(edges, weights)


def decode(job: Job, root: Path) -> Facts:
    sentences = scored_sentences(job, root, job.settings["subsample"])
    trees: dict[str, dict[int, dict[int, Tree]]] = {name: {} for name in job.settings["variants"]}
    for seed in job.settings["seeds"]:
        stored: dict[str, dict[str, Scores]] = {}
        for name, variant in job.settings["variants"].items():
            system, constraints = System(**variant["system"]), Constraints(**variant["constraints"])
            for scorer in {term.scorer for term in system.scores} - stored.keys():
                stored[scorer] = _scores(job, root, scorer, seed, sentences)
            trees[name][seed] = (
                _by_grammar(root / job.inputs["grammar"], sentences)
                if system.grammar
                else {number: _tree(each, stored, system, constraints) for number, each in sentences.items()}
            )
    write_trees(root / job.outputs[0], trees)
    return {"sentences": len(sentences)}
