# Reads config, lets each study plan itself, and imports what the rules use.
import atexit
import os
import shlex
import sys
from functools import cache
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from snakemake.dag import DAG
from snakemake.io import is_flagged
from snakemake.settings.types import RerunTrigger

# A checkout works without being installed.
if not find_spec("deltaparse"):
    sys.path.append(workflow.current_basedir.join("..").get_path_or_uri(True))

from deltaparse import profile
from deltaparse.config.merging import merge
from deltaparse.config.merging import paper_values
from deltaparse.config.merging import workflow_values
from deltaparse.config.reading import read_arguments
from deltaparse.config.reading import read_yaml
from deltaparse.errors import ConfigError
from deltaparse.files import project_file
from deltaparse.models.hub import folder_files
from deltaparse.models.hub import is_folder
from deltaparse.models.sizes import parameters
from deltaparse.studies import plan_studies
from deltaparse.study.job import UNUSABLE_GPU
from deltaparse.study.plan import datasets
from deltaparse.study.plan.cost import MEGABYTES_A_WEIGHT
from deltaparse.study.plan.cost import Costs
from deltaparse.study.plan.estimate import estimate
from deltaparse.study.plan.inventory import model_file
from deltaparse.study.plan.settings import Settings
from deltaparse.study.plan.settings import cheap
from deltaparse.study.plan.settings import with_library
from deltaparse.study.runs import guard
from deltaparse.study.runs import slurm
from deltaparse.study.runs.staleness import Planned
from deltaparse.study.runs.staleness import Records
from deltaparse.systems import System


def config_values():
    """Config over the package's defaults.

    The files are read again, because Snakemake says nothing of a key that a file gives twice.
    """
    files = [Path(str(file)) for file in workflow.configfiles]
    yaml_files = [file for file in files if file.suffix in (".yaml", ".yml") and file.is_file()]
    contents = {file: read_yaml(file) for file in yaml_files}
    project = contents.get(Path("config/config.yaml"))
    from_the_command = workflow.config_settings.overwrite_config

    # A workflow that uses these rules as a module hands over a config of its own.
    if config != merge(project or {}, from_the_command):
        return workflow_values(config, {})

    # Snakemake reads all that is nested in --config as text, so that null would be the word "null".
    given = merge(from_the_command, read_arguments(workflow.config_settings.config_args))
    return workflow_values(paper_values() if project is None else project, given)


try:
    plans = plan_studies(config_values())
except ConfigError as error:
    # Snakemake would bury any other exception in a traceback.
    raise SystemExit(f"deltaparse: {error}") from None
inventory = plans.inventory
settings = Settings(inventory)
costs = Costs(inventory)
RESULTS = inventory.config.results
GPU_NOTE = RESULTS / UNUSABLE_GPU
NAME = r"[\w-]+"
# A project may have an environment of its own.
OWN_ENVIRONMENT = Path("envs/deltaparse.yaml").absolute()
ENVIRONMENT = str(OWN_ENVIRONMENT if OWN_ENVIRONMENT.is_file() else project_file("envs/deltaparse.yaml"))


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
