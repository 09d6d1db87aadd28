"""Train the one-pass parser's readout and tagger, from tagged text in any number of languages."""

from pathlib import Path

from deltaparse.methods.one_pass import CoTraining, OnePass
from deltaparse.methods.one_pass.co_training import co_train, examples_of, training_texts
from deltaparse.methods.one_pass.readout import StoredReadout, encoder_of
from deltaparse.methods.shipped import TrainingText
from deltaparse.stored import write_document
from deltaparse.study.job import Job, recorded


def train(job: Job, weights: Path, summary: Path) -> None:
    scorer, training = OnePass(**job.settings["scorer"]), CoTraining(**job.settings["scorer"]["training"])
    treebanks, seed = job.input["treebanks"], job.settings["seed"]
    languages = training_texts(treebanks, training, seed)
    resources = job.resources("encoder")
    encoder, examples = encoder_of(scorer, resources), []
    for texts, rulebook in languages:
        examples += examples_of(texts, rulebook, encoder, scorer.layers)

    how = training.model_dump(mode="json", exclude={"texts"}) | {
        "seed": seed,
        "precision": resources.precision_that_runs,
    }
    credits = list(map(TrainingText.credit, training.texts, treebanks, (texts for texts, _ in languages)))
    about = scorer.made_for(resources) | {"training": how, "texts": credits}
    StoredReadout(co_train(examples, training, seed), about).save(weights)
    write_document(summary, "deltaparse-training", 1, about)
    job.facts = {"sentences": len(examples), "device": resources.describe_device()}


with recorded(snakemake, __file__) as job:
    if job.must_run():
        train(job, *job.outputs)
