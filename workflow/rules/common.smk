import shlex
import sys
from importlib.util import find_spec

from snakemake.settings.types import DeploymentMethod

# A checkout works without being installed.
if not find_spec("deltaparse"):
    sys.path.append(workflow.current_basedir.join("..").get_path_or_uri(True))

from deltaparse.pipeline.rules import LAUNCHER, Rules

plan = Rules.of(config)

uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
DELTAPARSE = shlex.join(["python" if uses_conda else sys.executable, "-P", str(LAUNCHER)])

# Every rule makes this one call. Its job arrives whole, so it never reads config again.
RUN = "{DELTAPARSE} job {output.record:q} <<< {params.job:q} 2>&1 | tee {log:q} >&2"


onstart:
    cluster = not workflow.local_exec
    logger.info(plan.announce(workflow.dag.needrun_jobs(), cluster=cluster))
