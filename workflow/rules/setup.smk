# Reads config, and says what a run costs as it starts and whether its results can be trusted as it ends.
import atexit
import os
import shlex
import sys
from functools import cache
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from snakemake.settings.types import RerunTrigger

# A checkout works without being installed.
if not find_spec("deltaparse"):
    sys.path.append(workflow.current_basedir.join("..").get_path_or_uri(True))

from deltaparse.config.merging import merge
from deltaparse.config.merging import over_defaults
from deltaparse.config.reading import read_yaml
from deltaparse.errors import ConfigError
from deltaparse.files import project_file
from deltaparse.models.hub import folder_files
from deltaparse.models.hub import is_folder
from deltaparse.models.hub import parameters
from deltaparse.study import PERTURBED_DECODERS
from deltaparse.study import Study
from deltaparse.study import guard
from deltaparse.study import model_file
from deltaparse.study import plan
from deltaparse.study import profile
from deltaparse.study import slurm
from deltaparse.study.config import Config
from deltaparse.study.cost import Costs
from deltaparse.study.job import UNUSABLE_GPU
from deltaparse.study.profile.settings import ProfileSettings
from deltaparse.study.settings import Settings
from deltaparse.study.settings import cheap
from deltaparse.systems import System


def merged_config():
    """Snakemake's own merging says nothing of a key that a file gives twice, nor of a name that has two meanings."""
    files = [Path(str(file)) for file in workflow.configfiles]
    contents = {file: read_yaml(file) for file in files if file.suffix in (".yaml", ".yml") and file.is_file()}
    defaults, given = contents.get(Path("config/config.yaml"), {}), workflow.config_settings.overwrite_config
    with_own_names = over_defaults(defaults, given)
    return with_own_names if with_own_names != config == merge(defaults, given) else config


try:
    study = Study(Config.of(merged_config()))
except ConfigError as error:
    # Snakemake would bury any other exception in a traceback.
    raise SystemExit(f"deltaparse: {error}") from None
settings, costs = Settings(study), Costs(study)
rows, cpmi_rows = partial(plan.rows, study), partial(plan.cpmi_rows, study)
REPORT, CPMI = study.report, study.config.cpmi
RESULTS = Path(study.config.pathvars.get("results", "results"))
GPU_NOTE = RESULTS / UNUSABLE_GPU
NAME = r"[\w-]+"
# A project may have an environment of its own.
ENVIRONMENT = Path("envs/deltaparse.yaml").absolute()
ENVIRONMENT = str(ENVIRONMENT if ENVIRONMENT.is_file() else project_file("envs/deltaparse.yaml"))

# With a rate limit, Snakemake's scheduler sets one more repeating timer for each finished job, and soon takes a whole
# core. No profile can turn the limit off. Its default of 100 jobs a second is never reached here, so it is dropped.
rate = workflow.scheduling_settings and workflow.scheduling_settings.max_jobs_per_timespan
if rate and (rate.max_jobs, rate.timespan) == (100, 1):
    workflow.scheduling_settings.max_jobs_per_timespan = None

if find_spec("snakemake_executor_plugin_slurm"):
    slurm.mend()

# Snakemake starts a script with this path unquoted, so a Python in a folder with a space must be found by its name.
if shlex.quote(sys.executable) != sys.executable:
    os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    sys.executable = Path(sys.executable).name


wildcard_constraints:
    dataset=NAME,
    treebank=NAME,
    model=NAME,
    scorer=NAME,
    system=NAME,
    constraints=NAME,
    readings=NAME,
    seed=r"\d+",
    shard=r"\d+",
    shards=r"\d+",


def is_shard(job):
    return {"dataset", "scorer", "shard", "shards"} <= set(job.wildcards.keys())


def pending_shards():
    jobs = workflow.dag.needrun_jobs(exclude_finished=False)
    wildcards = [job.wildcards for job in jobs if is_shard(job)]
    return sorted((shard.dataset, shard.scorer, int(shard.shards)) for shard in wildcards)


def say_what_is_left_out():
    for notice in study.left_out():
        print(f"deltaparse: {notice}", file=sys.stderr)


@atexit.register
def print_the_cost_of_a_dry_run():
    """A dry run calls no `onstart`. `deltaparse cost` asks for a copy in a file."""
    if workflow.dryrun and workflow.dag:
        say_what_is_left_out()
        estimate = costs.estimate(pending_shards())
        print(estimate)
        if copy := os.environ.get("DELTAPARSE_ESTIMATE"):
            Path(copy).write_text(f"{estimate}\n")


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
    GPU_NOTE.unlink(missing_ok=True)
    say_what_is_left_out()
    if pending := pending_shards():
        print(costs.estimate(pending), file=sys.stderr)
        wants_gpu = study.config.require_gpu and study.config.device != "cpu"
        if wants_gpu and workflow.local_exec:
            guard.require_gpu()


onsuccess:
    print(f"deltaparse: done; the results are in {RESULTS}", file=sys.stderr)
    for job in workflow.dag.jobs:
        if "document" in job.output.keys():
            print(f"deltaparse: start with {job.output.document}", file=sys.stderr)
