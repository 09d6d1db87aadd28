"""The expensive step, one shard at a time, and the gathering of shards into a score file."""

import heapq
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deltaparse.config.base import Precision
from deltaparse.errors import InputError, repair
from deltaparse.pipeline.prepare import INDEX, Locations, fetched_model, scored_sentences
from deltaparse.scorers.base import Resources, Scores
from deltaparse.scorers.registry import scorer_settings
from deltaparse.store.precision import ORDER
from deltaparse.store.provenance import Facts
from deltaparse.store.resume import Saved, score_missing
from deltaparse.store.scores import read_scores, write_scores
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.select import with_context
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def balance(costs: Mapping[str, float], shards: int) -> list[set[str]]:
    """Deal the dearest item left to the shard with least work. Shards may stay empty."""
    dealt: list[set[str]] = [set() for _ in range(shards)]
    loads = [(0.0, shard) for shard in range(shards)]
    for key in sorted(costs, key=lambda key: (-costs[key], key)):
        load, shard = loads[0]
        dealt[shard].add(key)
        heapq.heapreplace(loads, (load + costs[key], shard))
    return dealt


def _inputs(sentences: Sequence[Sentence], treebank: Path | None, context: int) -> dict[str, tuple[Text, str]]:
    """What the scorer reads, and its origin. Keys are of the sentence alone, so that readers need no treebank."""
    corpus = [sentence.text for sentence in read(treebank)] if treebank else []
    inputs = {}
    for sentence in sentences:
        text = with_context(corpus, int(sentence.comment(INDEX) or 0), context) if context else sentence.text
        inputs[sentence.text.key] = text, sentence.origin
    return inputs


def score(
    destination: Path,
    root: Path,
    sentences: Path,
    locations: Locations,
    scorer: dict[str, Any],
    seed: int,
    sample_seed: int,
    precision: Precision,
    shard: int,
    shards: int,
    lexicon: Path | None = None,
    treebank: Path | None = None,
    **files: Path,
) -> Facts:
    """`files` has the scorer's other needs: its fetched models, its corpus and its trained weights."""
    settings = scorer_settings(scorer | {"method": locations["method"]})
    chosen = list(scored_sentences(sentences, settings.subsample, sample_seed).values())
    everything = _inputs(chosen, treebank, settings.context_words)
    own = balance({key: settings.work(len(text)) for key, (text, _) in everything.items()}, shards)[shard]
    inputs = {key: entry for key, entry in everything.items() if key in own}

    resources = Resources(
        seed=seed,
        models={role: fetched_model(files[role]) for role in settings.roles},
        words_by_tag=Lexicon.load(lexicon) if lexicon else None,
        files=files,
        precision=precision,
        device_name=locations["device"],
        exclusive=True,
    )
    texts, saved = {text.key: text for text, _ in inputs.values()}, Saved(root / "cache", settings, resources)
    found, runs = saved.read(texts)
    if missing := [(text, origin) for text, origin in inputs.values() if text.key not in found]:
        resources.models = {role: fetched_model(files[role], locations[role]) for role in settings.roles}
        label = destination.relative_to(root).with_suffix("").as_posix()
        saved.turn_to_this_machine()
        found, _ = saved.read(texts)
        if missing := [(text, origin) for text, origin in missing if text.key not in found]:
            score_missing(missing, settings, resources, saved.journal, label)
        # Read back, so that two jobs on one shard agree on which run's scores count.
        found, runs = saved.read(texts)
    made_as = saved.identity_of(runs)
    write_scores(destination, {key: found[text.key] for key, (text, _) in inputs.items()}, made_as)
    device = resources.describe_device(settings) if missing else "cpu"
    return {"sentences": len(inputs), "scored_now": len(missing), "identity": made_as, "runs": runs, "device": device}


def gather(matrices: Path, evidence: Path, shards: Sequence[Path]) -> Facts:
    """Evidence goes to a file of its own: it is large, and it holds words."""
    parts = [read_scores(path) for path in shards]
    # Machines may differ in what they can run, and the file then names the least exact precision.
    shared = max((own for _, own in parts), key=lambda own: ORDER.index(own.get("precision", ORDER[0])))
    for path, (_, own) in zip(shards, parts, strict=True):
        if own | {"precision": None} != shared | {"precision": None}:
            raise InputError(f"{path} was scored under other settings than its fellow shards. {repair(path)}")
    rows = {key: scores for part, _ in parts for key, scores in part.items()}
    write_scores(matrices, {key: Scores(scores.matrices, tags=scores.tags) for key, scores in rows.items()}, shared)
    write_scores(evidence, {key: Scores({}, scores.evidence) for key, scores in rows.items()}, shared)
    return {"sentences": len(rows)}
