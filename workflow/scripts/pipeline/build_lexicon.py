"""Count words by tag, in sentences that are not evaluated."""

from deltaparse.study.formats import read_sentences
from deltaparse.study.job import recorded
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read

with recorded(snakemake, __file__) as job:
    if job.must_run():
        evaluated = set()
        if selected := job.input["evaluated"]:
            scored = read_sentences(selected, job.settings.get("scored"), job.settings.get("sample_seed", 0))
            evaluated = {sentence.forms for sentence in scored.values()}
        sentences = (sentence for sentence in read(job.input["treebank"]) if sentence.forms not in evaluated)
        lexicon = Lexicon.build(sentences, job.settings["locations"]["treebank"])
        lexicon.save(job.outputs[0])
        job.facts["entries"] = sum(map(len, lexicon.counts.values()))
