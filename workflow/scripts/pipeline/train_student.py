"""Fine-tune a student on its teacher's trees, or the supervised ceiling on gold ones."""

from dataclasses import replace
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.methods.base import Scores
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.shipped import TrainingText
from deltaparse.methods.student import Student, Teaching
from deltaparse.methods.student.lessons import from_teacher, from_trees, short_clauses
from deltaparse.methods.student.pruning import busiest_units
from deltaparse.methods.student.tuning import Schedule, fine_tune
from deltaparse.methods.student.weights import Weights
from deltaparse.stored import write_document
from deltaparse.study.formats import fetched_model
from deltaparse.study.job import Job, recorded
from deltaparse.study.runs.journal import score_with_journal
from deltaparse.treebank.read import read, read_without_trees
from deltaparse.treebank.select import subsample
from deltaparse.treebank.sentence import Sentence

PROBED_SENTENCES = 600


def sample(sentences: list[Sentence], wanted: TrainingText, training: Teaching, seed: int) -> list[Sentence]:
    usable = [each for each in sentences if each.text.tags and each.text.scored]
    usable = [each for each in usable if len(each.text) <= training.max_tokens]
    if not training.teacher:
        usable = [each for each in usable if each.heads]
    if not usable:
        kind = "tagged sentence" if training.teacher else "sentence with tags and a tree"
        raise InputError(f"{wanted.source.file}: no {kind} of up to {training.max_tokens} tokens to train on")
    return [usable[index] for index in subsample(usable, wanted.sentences, seed)]


def teachers_scores(job: Job, sentences: list[Sentence]) -> list[Scores]:
    """They go through the journal, so that students of one teacher share them."""
    resources = job.resources()
    encoder = fetched_model(job.input["teacher"], job.settings["locations"]["teacher"])
    resources.models = {"encoder": encoder}
    resources.files = {"heads": job.input["heads"]} if job.input["heads"] else {}
    teacher = OnePass(**job.settings["teacher"])
    resources.precision = teacher.precision or resources.precision
    return score_with_journal(sentences, teacher, resources, job.root / "cache", "the teacher")


def train(job: Job, weights: Path, summary: Path) -> None:
    student = Student(**job.settings["scorer"])
    training = Teaching(**job.settings["scorer"]["training"])
    treebanks, seed = job.input["treebanks"], job.settings["seed"]
    reader = read_without_trees if training.teacher else read
    habits, samples = [], []
    for wanted, path in zip(training.texts, treebanks, strict=True):
        sentences = list(reader(path))
        habits.append(Habits.learn(sentence.text for sentence in sentences))
        samples.append(sample(sentences, wanted, training, seed))
    everything = [sentence for sentences in samples for sentence in sentences]
    texts = [[sentence.text for sentence in sentences] for sentences in samples]

    if training.teacher:
        lessons, scores = [], iter(teachers_scores(job, everything))
        for of_language, its_habits in zip(texts, habits, strict=True):
            its_scores = [next(scores) for _ in of_language]
            lessons += from_teacher(of_language, its_scores, its_habits, training)
    else:
        lessons = from_trees(everything)
    lessons += list(short_clauses(lessons))

    resources = job.resources("encoder")
    schedule = Schedule(
        training.tuned_layers, training.epochs, training.rate, training.batch, training.masking, training.bfloat16
    )
    encoder, start = resources.encoder.cut(student.depth, alter=Weights().alter), Weights()
    if training.units:
        probed = [everything[index].text for index in subsample(everything, PROBED_SENTENCES, seed)]
        start = Weights(*busiest_units(encoder, probed, training.units))
    tuned = fine_tune(lessons, encoder, start, schedule, seed)
    how = training.model_dump(mode="json", exclude={"texts"}) | {"seed": seed}
    credits = list(map(TrainingText.credit, training.texts, treebanks, texts))
    about = student.made_for(resources)
    about |= {"supervised": not training.teacher, "training": how, "texts": credits}
    replace(tuned, about=about).save(weights)
    write_document(summary, "deltaparse-training", 1, about)
    job.facts = {"sentences": len(everything), "short_clauses": len(lessons) - len(everything)}
    job.facts["device"] = resources.describe_device()


with recorded(snakemake, __file__) as job:
    if job.must_run():
        train(job, *job.outputs)
