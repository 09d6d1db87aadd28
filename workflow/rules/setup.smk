# Reads config, and defines how a rule calls the library and how a run announces its cost.
import atexit
import json
import os
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from snakemake.settings.types import DeploymentMethod, RerunTrigger

# A checkout works without being installed.
if not find_spec("deltaparse"):
    sys.path.append(workflow.current_basedir.join("..").get_path_or_uri(True))

from deltaparse.config.decoding import System
from deltaparse.config.reading import read_yaml
from deltaparse.config.workflow import validate
from deltaparse.errors import ConfigError
from deltaparse.files import PACKAGE
from deltaparse.models.hub import folder_files, is_folder
from deltaparse.pipeline import guard, variants
from deltaparse.pipeline.cost import Costs
from deltaparse.pipeline.settings import Settings
from deltaparse.pipeline.study import PERTURBED_DECODERS, Study, model_file

try:
    # Snakemake has merged these already, and says nothing of a key that one of them gives twice.
    for file in map(Path, map(str, workflow.configfiles)):
        if file.suffix in (".yaml", ".yml") and file.is_file():
            read_yaml(file)
    study = Study(validate(config))
except ConfigError as error:
    # Snakemake would bury any other exception in a traceback.
    raise SystemExit(f"deltaparse: {error}") from None
settings, costs = Settings(study), Costs(study)
REPORT, CPMI = study.report, study.config.cpmi
DATASETS, ONLY = study.tabled, study.config.only

# With a rate limit, Snakemake's scheduler sets one more repeating timer for each finished job, and soon takes a whole
# core. The default of 100 jobs a second is never reached here, so it is dropped. A limit of the user's own is kept.
rate = workflow.scheduling_settings and workflow.scheduling_settings.max_jobs_per_timespan
if rate and (rate.max_jobs, rate.timespan) == (100, 1):
    workflow.scheduling_settings.max_jobs_per_timespan = None

# As variables of the shell, these are no part of any rule, so moving the checkout reruns nothing.
uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
os.environ.setdefault("DELTAPARSE_PYTHON", "python" if uses_conda else sys.executable)
os.environ.update(DELTAPARSE_LAUNCHER=str(PACKAGE / "pipeline/launch.py"))
RUN = (
    '"$DELTAPARSE_PYTHON" -P "$DELTAPARSE_LAUNCHER" step {params.step:q} <<< {params.settings:q} 2>&1 | tee {log:q} >&2'
)
ENVIRONMENT = "../../envs/deltaparse.yaml"
NAME = r"[\w-]+"


wildcard_constraints:
    dataset=NAME,
    treebank=NAME,
    model=NAME,
    scorer=NAME,
    system=NAME,
    constraints=NAME,
    seed=r"\d+",
    shard=r"\d+",
    shards=r"\d+",


def step(function):
    """Hands the rule's files, by name, to a function of deltaparse.pipeline."""
    return lambda wildcards, input, output: json.dumps(
        dict(step=function, input=dict(input.items()), output=dict(output.items()))
    )


def result_files(folder, name, **forms):
    """A table's or a figure's outputs. Each form is a suffix, and its label in the report if it is shown there."""

    def shown(path, label, caption="result"):
        place = dict(category=folder.capitalize(), subcategory=name)
        caption = f"../report/{caption}.rst"
        return report(path, caption=caption, labels={"file": label}, **place)

    files = {}
    for form, label in forms.items():
        path = f"<results>/{folder}/{name}.{form}" + ".txt" * (form == "caption")
        files[form] = shown(path, label) if label else path
    chain = shown(f"<results>/chains/{folder}/{name}.txt", "provenance", "chain")
    record = f"<results>/provenance/{folder}/{name}.json"
    return files | {"chain": chain, "record": record}


def table(name):
    return result_files("tables", name, tsv="data", md="table", tex=None)


def figure(name):
    return result_files("figures", name, pdf=None, png="figure", tsv="data", caption="caption")


def is_shard(job):
    return {"dataset", "scorer", "shard", "shards"} <= set(job.wildcards.keys())


def pending_shards():
    jobs = workflow.dag.needrun_jobs(exclude_finished=False)
    wildcards = [job.wildcards for job in jobs if is_shard(job)]
    return sorted((each.dataset, each.scorer, int(each.shards)) for each in wildcards)


def say_what_is_left_out():
    for notice in study.left_out():
        print(f"deltaparse: {notice}", file=sys.stderr)


@atexit.register
def print_the_cost_of_a_dry_run():
    """A dry run calls no `onstart`."""
    if workflow.dryrun and workflow.dag:
        say_what_is_left_out()
        print(costs.estimate(pending_shards()))


@atexit.register
def check_the_results():
    """Snakemake sees only whether files exist, and calls no `onsuccess` when it has nothing to do."""
    ran = workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun
    # A graph with nothing to do has a length of 0, and so counts as false.
    if ran and workflow.dag is not None and not any(workflow.dag.needrun_jobs()):
        jobs = [job for job in workflow.dag.jobs if "record" in job.output.keys()]
        heeded = RerunTrigger.PARAMS in workflow.rerun_triggers
        guard.exit_if_damaged({str(job.output.record): job.params.get("settings") if heeded else None for job in jobs})


onstart:
    say_what_is_left_out()
    if pending := pending_shards():
        print(costs.estimate(pending), file=sys.stderr)
        wants_gpu = study.config.require_gpu and study.config.device != "cpu"
        if wants_gpu and workflow.local_exec:
            guard.require_gpu()


onsuccess:
    results = study.config.pathvars.get("results", "results")
    print(f"deltaparse: done; the results are in {results}", file=sys.stderr)
