"""The expensive step, one shard at a time, and the gathering of shards into a score file."""

import heapq
from collections.abc import Mapping
from pathlib import Path

from deltaparse.config.scorers import scorer_settings
from deltaparse.errors import InputError
from deltaparse.pipeline.job import Facts, Job
from deltaparse.pipeline.prepare import INDEX, fetched_models, scored_sentences
from deltaparse.scorers.base import Resources, Scores
from deltaparse.store.journal import Journal
from deltaparse.store.resume import identity, score_missing
from deltaparse.store.scores import read_scores, write_scores
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.select import with_context


def balance(costs: Mapping[str, float], shards: int) -> list[set[str]]:
    """Deal the dearest item left to the shard with least work. Shards may stay empty."""
    dealt: list[set[str]] = [set() for _ in range(shards)]
    loads = [(0.0, shard) for shard in range(shards)]
    for key in sorted(costs, key=lambda key: (-costs[key], key)):
        load, shard = loads[0]
        dealt[shard].add(key)
        heapq.heapreplace(loads, (load + costs[key], shard))
    return dealt


def score(job: Job, root: Path) -> Facts:
    settings = scorer_settings(job.settings["scorer"] | {"method": job.locations["method"]})
    sentences = scored_sentences(job, root, settings.subsample).values()
    # Rows are keyed by the sentence alone, so that readers need no treebank. The journal's keys cover context too.
    entries = {sentence.text.key: (sentence.text, sentence.origin) for sentence in sentences}
    if settings.context_words:
        corpus = [sentence.text for sentence in read(root / job.inputs["treebank"])]
        for sentence in sentences:
            padded = with_context(corpus, int(sentence.comment(INDEX) or 0), settings.context_words)
            entries[sentence.text.key] = padded, sentence.origin
    costs = {key: settings.work(len(text)) for key, (text, _) in entries.items()}
    own = balance(costs, job.settings["shards"])[job.settings["shard"]]
    entries = {key: entry for key, entry in entries.items() if key in own}

    resources = Resources(
        seed=job.settings["seed"],
        models=fetched_models(job, root, with_weights=False),
        words_by_tag=Lexicon.load(root / job.inputs["lexicon"]) if "lexicon" in job.inputs else None,
        files={role: root / job.inputs[role] for role in job.inputs.keys() & {"corpus", "trained"}},
        precision=job.settings["precision"],
        device_name=job.locations["device"],
        exclusive=True,
    )
    journal = Journal(root / "cache", identity(settings, resources))
    keys = {text.key for text, _ in entries.values()}
    saved, runs = journal.read(keys)
    if missing := [entry for entry in entries.values() if entry[0].key not in saved]:
        resources.models = fetched_models(job, root, with_weights=True)
        score_missing(missing, settings, resources, journal, job.name)
        # Read back, so that two jobs on one shard agree on which run's scores count.
        saved, runs = journal.read(keys)
    write_scores(root / job.outputs[0], {key: saved[text.key] for key, (text, _) in entries.items()}, journal.identity)
    device = resources.describe_device(settings) if missing else "cpu"
    return {
        "sentences": len(entries),
        "scored_now": len(missing),
        "identity": journal.identity,
        "runs": runs,
        "device": device,
    }


def gather(job: Job, root: Path) -> Facts:
    """Evidence goes to a file of its own: it is large, and it holds words."""
    shards = [read_scores(root / path) for path in job.inputs.values()]
    shared = shards[0][1]
    if any(other != shared for _, other in shards):
        raise InputError(f"{job.name}: its shards were scored under different settings; run them again")
    rows = {key: scores for part, _ in shards for key, scores in part.items()}
    matrices, evidence = (root / output for output in job.outputs)
    write_scores(matrices, {key: Scores(scores.matrices) for key, scores in rows.items()}, shared)
    write_scores(evidence, {key: Scores({}, scores.evidence) for key, scores in rows.items()}, shared)
    return {"sentences": len(rows)}
