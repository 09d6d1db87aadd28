"""Score one shard: the expensive step. It takes what the journal has, and loads a model only for the rest."""

from contextlib import suppress

from deltaparse.errors import InputError
from deltaparse.methods import scorer_settings
from deltaparse.methods.base import Scorer
from deltaparse.study.formats import INDEX, fetched_model, read_scores, read_sentences, write_scores
from deltaparse.study.job import Job, recorded
from deltaparse.study.plan.dealing import balance
from deltaparse.study.runs.journal import Journal, Saved, score_missing, taken_from
from deltaparse.study.runs.provenance import read_record, record_path
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.select import sample_rank, with_context
from deltaparse.treebank.text import Text


def shard_of(job: Job, scorer: Scorer) -> dict[str, tuple[Text, str]]:
    """What the scorer reads, and its origin. Keys are of the sentence alone, so that readers need no treebank."""
    treebank = job.input["treebank"]
    corpus = [sentence.text for sentence in read(treebank)] if treebank else []
    inputs = {}
    seed = job.settings["sample_seed"]
    sentences = read_sentences(job.input["sentences"], scorer.subsample, seed).values()
    # In this order, a run that is cut short has finished a smaller sample, from which tables can be made.
    for sentence in sorted(sentences, key=lambda sentence: sample_rank(sentence, seed)):
        text = sentence.text
        if scorer.context_words:
            text = with_context(corpus, int(sentence.comment(INDEX) or 0), scorer.context_words)
        inputs[sentence.text.key] = text, sentence.origin
    work = {key: scorer.work(len(text)) for key, (text, _) in inputs.items()}
    keys = balance(work, job.settings["shards"])[job.settings["shard"]]
    return {key: given for key, given in inputs.items() if key in keys}


def keep_earlier_scores(job: Job, journal_keys: dict[str, str]) -> None:
    """Put what the shard holds into the journal, so that nothing is scored twice even if the cache was deleted."""
    with suppress(InputError, FileNotFoundError):
        earlier = read_record(job.root / record_path(job.name))
        if earlier["outputs"] == job.hashed_outputs() and earlier["inputs"] == job.record["inputs"]:
            scores, identity = read_scores(job.outputs[0])
            wanted = [key for key in scores if key in journal_keys]
            still_wanted = {journal_keys[key]: scores[key] for key in wanted}
            ((path, checksum),) = earlier["outputs"].items()
            journal = Journal(job.root / "cache", identity)
            journal.take_in(still_wanted, taken_from(path, checksum, [earlier]))


def score_shard(job: Job, scorer: Scorer, inputs: dict[str, tuple[Text, str]]) -> None:
    resources = job.resources()
    resources.models = {role: fetched_model(job.input[role]) for role in scorer.roles}
    resources.words_by_tag = Lexicon.load(job.input["lexicon"]) if job.input["lexicon"] else None
    given = [need for need in ("corpus", "trained", "heads") if job.input[need]]
    resources.files = {need: job.input[need] for need in given}

    texts = {text.key: text for text, _ in inputs.values()}
    saved = Saved(job.root / "cache", scorer, resources)
    found, runs = saved.read(texts)
    if missing := [(text, origin) for text, origin in inputs.values() if text.key not in found]:
        resources.models = job.resources(*scorer.roles).models
        saved.turn_to_this_machine()
        found, _ = saved.read(texts)
        if missing := [(text, origin) for text, origin in missing if text.key not in found]:
            job.facts["work"] = score_missing(missing, scorer, resources, saved.journal, job.name)
            job.facts["device"] = resources.describe_device(scorer)
        # Read back, so that two jobs on one shard agree on which run's scores count.
        found, runs = saved.read(texts)

    identity = saved.identity_of(runs)
    by_sentence = {key: found[text.key] for key, (text, _) in inputs.items()}
    write_scores(job.outputs[0], by_sentence, identity)
    job.facts |= {"sentences": len(inputs), "scored_now": len(missing)}
    job.facts |= {"identity": identity, "runs": runs}


with recorded(snakemake, __file__) as job:
    location = job.settings["locations"]["method"]
    method = scorer_settings(job.settings["scorer"] | {"method": location})
    dealt = shard_of(job, method)
    # An earlier release may have dealt the sentences among the shards in another way.
    if job.must_run() or read_scores(job.outputs[0])[0].keys() != dealt.keys():
        job.is_kept = False
        keep_earlier_scores(job, {key: text.key for key, (text, _) in dealt.items()})
        score_shard(job, method, dealt)
