# Reads config, and imports what the rules use.
import atexit
import os
import shlex
import sys
from functools import cache
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from snakemake.dag import DAG
from snakemake.io import is_flagged
from snakemake.settings.types import RerunTrigger

# A checkout works without being installed.
if not find_spec("deltaparse"):
    sys.path.append(workflow.current_basedir.join("..").get_path_or_uri(True))

from deltaparse.config.merging import merge
from deltaparse.config.merging import over_defaults
from deltaparse.config.reading import read_arguments
from deltaparse.config.reading import read_yaml
from deltaparse.errors import ConfigError
from deltaparse.files import project_file
from deltaparse.models.hub import folder_files
from deltaparse.models.hub import is_folder
from deltaparse.models.sizes import parameters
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
from deltaparse.study.staleness import Planned
from deltaparse.study.staleness import Records
from deltaparse.systems import System


def merged_config():
    """Snakemake's own merging says nothing of a key that a file gives twice, nor of a name that has two meanings."""
    files = [Path(str(file)) for file in workflow.configfiles]
    contents = {file: read_yaml(file) for file in files if file.suffix in (".yaml", ".yml") and file.is_file()}
    own_file, from_outside = Path("config/config.yaml"), workflow.config_settings.overwrite_config
    is_module = config != merge(contents.get(own_file, {}), from_outside)
    if is_module:
        return config
    defaults = contents[own_file] if own_file in contents else read_yaml(project_file("config/config.yaml"))
    # Snakemake reads all that is nested in --config as text, so that null would be the word "null".
    given = merge(from_outside, read_arguments(workflow.config_settings.config_args))
    # The user's entries come first in the tables, as they do in Snakemake's merging.
    return merge(given, over_defaults(defaults, given))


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
