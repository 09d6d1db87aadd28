"""Keep a dataset's sentences, by their length or as a sample."""

from deltaparse.errors import InputError
from deltaparse.progress import log
from deltaparse.stored import write_text
from deltaparse.study.formats import INDEX
from deltaparse.study.job import recorded
from deltaparse.treebank.read import read
from deltaparse.treebank.select import check_scorable, subsample, within
from deltaparse.treebank.write import to_conllu, with_comment

with recorded(snakemake, __file__) as job:
    name = job.settings["locations"]["treebank"]
    fewest, most = job.settings.get("min_words", 2), job.settings["max_words"]
    numbered = enumerate(read(job.input["treebank"]))
    eligible = []
    for index, sentence in numbered:
        if within(sentence, most, fewest):
            eligible.append(with_comment(sentence, INDEX, index))
    sampled = subsample(eligible, job.settings["subsample"], job.settings["seed"])
    chosen = [eligible[index] for index in sampled]
    for sentence in chosen:
        check_scorable(sentence)

    annotated = [sentence for sentence in chosen if sentence.heads is not None]
    if not chosen:
        raise InputError(f"{name}: no sentence has from {fewest} to {most or 'any number of'} words")
    if not annotated:
        raise InputError(f"{name}: no gold trees, since every head is _; `deltaparse parse` needs none")
    if left_out := len(chosen) - len(annotated):
        log.warning("%s: %d sentences have no gold tree and are left out", name, left_out)
    write_text(job.outputs[0], "".join(map(to_conllu, annotated)))
    edges = sum(len(sentence.edges) for sentence in annotated)
    job.facts = {"sentences": len(annotated), "edges": edges}
