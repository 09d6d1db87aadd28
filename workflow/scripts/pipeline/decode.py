"""From stored scores, or a grammar, to one system's trees and their counts. It runs no language model."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from deltaparse.decode.constraints import Constraints
from deltaparse.errors import InputError, repair
from deltaparse.methods import BUILT_IN, scorer_settings
from deltaparse.methods.base import Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.methods.student.given_tags import habits_of
from deltaparse.study import Facts
from deltaparse.study.counts import count, write_counts
from deltaparse.study.formats import read_scores, read_sentences, write_trees
from deltaparse.study.job import Job, recorded
from deltaparse.study.runs.provenance import precisions_of_scores
from deltaparse.systems import System
from deltaparse.systems.students import sole_student, weighed
from deltaparse.systems.trees import Tree, to_trees
from deltaparse.treebank.read import read
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def score_file(files: list[Path], scorer: str, seed: int) -> Path:
    """The files are named `SCORER/seedN.parquet`. A scorer that draws nothing at random has only `seed0`."""
    by_name = {path.stem: path for path in files if path.parent.name == scorer}
    return by_name.get(f"seed{seed}") or by_name["seed0"]


def stored_scores(path: Path, texts: list[Text], seed: int) -> list[Scores]:
    rows, identity = read_scores(path)
    if any(text.key not in rows for text in texts):
        raise InputError(f"{path} was made from other sentences. {repair(path)}")
    positive = BUILT_IN.get(identity["settings"]["method"], Scorer).positive
    return [replace(rows[text.key].of_seed(seed), positive=positive) for text in texts]


def scores_of_seed(job: Job, scorers: dict[str, Scorer], texts: list[Text], seed: int) -> dict[str, list[Scores]]:
    """By scorer. Those that are too cheap to store are computed here."""
    stored = {path.parent.name for path in job.input["scores"]}
    treebank = job.input["treebank"]
    tagged_text = [sentence.text for sentence in read(treebank)] if treebank else []
    resources = Resources(seed, tagged_text=tagged_text.copy)
    scores = {}
    for name in stored:
        scores[name] = stored_scores(score_file(job.input["scores"], name, seed), texts, seed)
    for name in scorers.keys() - stored:
        scores[name] = score(texts, scorers[name], resources)
    return scores


def as_decoded(
    texts: list[Text], system: System, scorers: dict[str, Scorer], scores: dict[str, list[Scores]]
) -> dict[str, list[Scores]]:
    """A student's scores are weighed against the given tags first. Any others are decoded as they are."""
    if student := sole_student(system, scorers):
        return {student: weighed(texts, scores[student], habits_of(texts), retag=system.retag)}
    return scores


def gold_roots(gold: dict[int, Sentence]) -> list[int]:
    """For perturbed masking's decoder alone, which its authors gave the root."""
    return [sentence.heads.index(-1) if sentence.heads else 0 for sentence in gold.values()]


def decode(job: Job, gold: dict[int, Sentence]) -> dict[str, dict[int, dict[int, Tree]]]:
    """Trees by variant, seed and sentence. A variant that needs tags which the sentences lack gets none."""
    texts = [sentence.text for sentence in gold.values()]
    scorers = {scorer["name"]: scorer_settings(scorer["settings"]) for scorer in job.settings["scorers"]}
    is_tagged = all(text.tags for text in texts)
    if not is_tagged and any(scorer.needs_tags and not scorer.stored for scorer in scorers.values()):
        return {}
    grammar = None
    if job.input["grammar"]:
        from deltaparse.methods.dmv.grammar import Grammar

        grammar = Grammar.load(job.input["grammar"])

    trees: dict[str, dict[int, dict[int, Tree]]] = defaultdict(dict)
    for seed in job.settings["seeds"]:
        scores = scores_of_seed(job, scorers, texts, seed)
        has_tags = is_tagged or any(rows[0].tags for rows in scores.values())
        for name, variant in job.settings["variants"].items():
            system = System(**variant["system"])
            constraints = Constraints(**variant["constraints"])
            if (constraints.needs_tags or system.prior or grammar) and not has_tags:
                continue
            roots = gold_roots(gold) if constraints.gold_root else None
            used = as_decoded(texts, system, scorers, scores)
            found = to_trees(texts, system, constraints, used, grammar, roots, job.settings["directed"])
            trees[name][seed] = dict(zip(gold, found, strict=True))
    return trees


def as_it_ran(job: Job, gold: dict[int, Sentence]) -> Facts:
    """The facts that only the run can give: each scorer's precision, and the numbers of sentences."""
    precisions = {path.parent.name: precisions_of_scores(job.root, path) for path in job.input["scores"]}
    scorers = [each | {"precisions": precisions.get(each["name"], [])} for each in job.settings["scorers"]]
    whole_dataset = read_sentences(job.input["sentences"])
    return {"scorers": scorers, "sentences": len(gold), "dataset_sentences": len(whole_dataset)}


with recorded(snakemake, __file__) as job:
    gold, trees, run_facts = {}, {}, {}
    # A system that cannot run on the dataset is given no sentences, and its facts say why.
    if sentences := job.input["sentences"]:
        gold = read_sentences(sentences, job.settings["subsample"], job.settings["sample_seed"])
        trees = decode(job, gold)
        run_facts = as_it_ran(job, gold)
    results = []
    for facts in job.settings["facts"]:
        by_seed = trees.get(facts["variant"], {})
        outcome = run_facts if by_seed else {"not_run": facts.get("not_run") or "needs tags"}
        results.append((facts | outcome, count(gold, by_seed)))
    write_trees(job.outputs[0], trees, [facts for facts, _ in results])
    write_counts(job.outputs[1], results)
    job.facts["sentences"] = len(gold)
