"""Trees read straight from a model, with nothing trained: by forward CMI if it is causal, or else by masking words."""

from deltaparse.errors import WrongKindError
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import MaskedEmbedding
from deltaparse.models.causal import CausalEngine
from deltaparse.models.kinds import language_model
from deltaparse.profile import LEAVES
from deltaparse.study import Facts
from deltaparse.study.formats import read_sentences, write_trees
from deltaparse.study.job import Job, recorded
from deltaparse.study.runs.journal import score_with_journal
from deltaparse.systems import System
from deltaparse.systems.trees import Tree, to_trees
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read

WINDOW = 11


def read_trees_from_model(job: Job) -> tuple[list[Tree], Facts]:
    resources = job.resources("encoder")
    checkpoint = resources.models["encoder"]
    is_causal = isinstance(language_model(checkpoint, resources.device, resources.precision), CausalEngine)
    scorer = ForwardCmi(window=WINDOW) if is_causal else MaskedEmbedding(window=WINDOW)
    resources.models = dict.fromkeys(scorer.roles, checkpoint)
    resources.words_by_tag = Lexicon.build(read(job.input["text"]), "the profile's treebank")

    sentences = list(read_sentences(job.input["sentences"]).values())
    job.facts["device"] = resources.describe_device()
    scores = {"only": score_with_journal(sentences, scorer, resources, job.root / "cache", job.name)}
    trees = to_trees([sentence.text for sentence in sentences], System.of("only"), LEAVES, scores)
    described = {"name": scorer.method, "settings": scorer.recorded(), "models": [checkpoint.name]}
    return trees, {"scorers": [described | {"precisions": [resources.precision_that_runs]}]}


with recorded(snakemake, __file__) as job:
    if job.must_run():
        facts = job.settings["facts"] | {"variant": "leaves", "constraints": "leaves"}
        try:
            trees, about = read_trees_from_model(job)
            write_trees(job.outputs[0], {"leaves": {0: dict(enumerate(trees))}}, [facts | about])
        except WrongKindError as error:
            write_trees(job.outputs[0], {}, [facts | {"not_run": str(error)}])
