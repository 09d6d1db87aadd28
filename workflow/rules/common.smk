import os
import sys
from importlib.util import find_spec

from snakemake.settings.types import DeploymentMethod

# A checkout works without being installed.
if not find_spec("deltaparse"):
    sys.path.append(workflow.current_basedir.join("..").get_path_or_uri(True))

from deltaparse.pipeline.rules import LAUNCHER, Rules

plan = Rules.of(config)

# As variables of the shell, these are no part of any rule, so moving the checkout reruns nothing.
uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
os.environ.update(
    DELTAPARSE_PYTHON="python" if uses_conda else sys.executable,
    DELTAPARSE_LAUNCHER=str(LAUNCHER),
)
DELTAPARSE = '"$DELTAPARSE_PYTHON" -P "$DELTAPARSE_LAUNCHER" '

# The one call that rules make. A job arrives whole, so it never reads config again.
RUN = DELTAPARSE + "job {output.record:q} <<< {params.job:q} 2>&1 | tee {log:q} >&2"
AUDIT = DELTAPARSE + "audit {input.result:q} 2> {log:q} > {output.chain:q}"


onstart:
    cluster = not workflow.local_exec
    logger.info(plan.announce(workflow.dag.needrun_jobs(), cluster=cluster))
