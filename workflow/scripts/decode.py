"""From stored scores, or a grammar, to one system's trees and their counts. It runs no language model."""

from dataclasses import replace

from deltaparse.decode.constraints import Constraints
from deltaparse.errors import InputError, repair
from deltaparse.methods import BUILT_IN, scorer_settings
from deltaparse.methods.base import Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.study.counts import count, write_counts
from deltaparse.study.formats import read_scores, read_sentences, write_trees
from deltaparse.study.job import Job, recorded
from deltaparse.study.provenance import precisions_of_scores
from deltaparse.systems import System
from deltaparse.systems.trees import Tree, to_trees
from deltaparse.treebank.read import read
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def stored_scores(job: Job, texts: list[Text], seed: int) -> dict[str, list[Scores]]:
    """By scorer. The files are `SCORER/seedN.parquet`, and a scorer that draws nothing has only `seed0`."""
    paths = {path.parent.name: path for n in (0, seed) for path in job.input["scores"] if path.stem == f"seed{n}"}
    found = {}
    for name, path in paths.items():
        rows, identity = read_scores(path)
        positive = BUILT_IN.get(identity["settings"]["method"], Scorer).positive
        if any(text.key not in rows for text in texts):
            raise InputError(f"{path} was made from other sentences. {repair(path)}")
        found[name] = [replace(rows[text.key].of_seed(seed), positive=positive) for text in texts]
    return found


def decode(job: Job, gold: dict[int, Sentence]) -> dict[str, dict[int, dict[int, Tree]]]:
    """By variant, seed and sentence. A variant that needs tags which the sentences lack gets no trees."""
    texts, grammar = [sentence.text for sentence in gold.values()], None
    scorers = {scorer["name"]: scorer_settings(scorer["settings"]) for scorer in job.settings["scorers"]}
    unstored = {name: scorer for name, scorer in scorers.items() if not scorer.stored}
    is_tagged = all(text.tags for text in texts)
    if not is_tagged and any(scorer.needs_tags for scorer in unstored.values()):
        return {}
    if job.input["grammar"]:
        from deltaparse.methods.dmv.grammar import Grammar

        grammar = Grammar.load(job.input["grammar"])
    tagged_text = [sentence.text for sentence in read(job.input["treebank"])] if job.input["treebank"] else []

    trees: dict[str, dict[int, dict[int, Tree]]] = {}
    for seed in job.settings["seeds"]:
        scores, resources = stored_scores(job, texts, seed), Resources(seed, tagged_text=tagged_text.copy)
        scores |= {name: score(texts, scorer, resources) for name, scorer in unstored.items()}
        has_tags = is_tagged or any(rows[0].tags for rows in scores.values())
        for name, variant in job.settings["variants"].items():
            system, constraints = System(**variant["system"]), Constraints(**variant["constraints"])
            if has_tags or not (constraints.needs_tags or system.prior or grammar):
                roots = [(s.heads or (-1,)).index(-1) for s in gold.values()] if constraints.gold_root else None
                found = to_trees(texts, system, constraints, scores, grammar, roots, job.settings["directed"])
                trees.setdefault(name, {})[seed] = dict(zip(gold, found, strict=True))
    return trees


with recorded(snakemake, __file__) as job:
    gold, trees, known = {}, {}, {}
    # A system that cannot run on the dataset is given no sentences, and its facts say why.
    if sentences := job.input["sentences"]:
        gold = read_sentences(sentences, job.settings["subsample"], job.settings["sample_seed"])
        trees = decode(job, gold)
        precisions = {path.parent.name: precisions_of_scores(job.root, path) for path in job.input["scores"]}
        scorers = [scorer | {"precisions": precisions.get(scorer["name"], [])} for scorer in job.settings["scorers"]]
        known = {"scorers": scorers, "sentences": len(gold), "dataset_sentences": len(read_sentences(sentences))}
    results = []
    for facts in job.settings["facts"]:
        by_seed = trees.get(facts["variant"], {})
        outcome = known if by_seed else {"not_run": facts.get("not_run") or "needs tags"}
        results.append((facts | outcome, count(gold, by_seed)))
    write_trees(job.outputs[0], trees, [facts for facts, _ in results])
    write_counts(job.outputs[1], results)
    job.facts["sentences"] = len(gold)
