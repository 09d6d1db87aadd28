"""Count what is right in some of the profile's trees, by sentence, length and relation."""

from collections.abc import Collection
from contextlib import suppress

from deltaparse.errors import WrongKindError
from deltaparse.models.encoder import Encoder
from deltaparse.study.counts import count, write_counts
from deltaparse.study.formats import fetched_model, read_facts, read_sentences, read_trees
from deltaparse.study.job import Job, recorded
from deltaparse.study.runs.provenance import record_of
from deltaparse.treebank.sentence import Sentence


def why_no_evidence(job: Job, sentences: Collection[Sentence]) -> str | None:
    """Trees over words that all look alike to a model say nothing about it. Only its tokeniser is needed to tell."""
    with suppress(WrongKindError):
        aligner = Encoder.open(fetched_model(job.input["encoder"], job.settings["locations"]["encoder"])).aligner
        texts = [sentence.text for sentence in sentences]
        share = sum(map(aligner.unreadable, aligner.align(texts))) / sum(map(len, texts))
        if share > 0.5:
            return f"{share:.0%} of the treebank's words are unknown to the model"
    return None


with recorded(snakemake, __file__) as job:
    gold, results = read_sentences(job.input["sentences"]), []
    text = record_of(job.root, job.input["text"].relative_to(job.root).as_posix())
    obstacle = why_no_evidence(job, gold.values())
    for part in ("baselines", "direct", "trained", "random"):
        trees = read_trees(job.input[part])
        for facts in read_facts(job.input[part]):
            about = {"part": part, "is_held_out": text["facts"]["is_held_out"]}
            if obstacle and part != "baselines":
                about["not_run"] = obstacle
            results.append((facts | about, count(gold, trees.get(facts["variant"], {}))))
    write_counts(job.outputs[0], results)
