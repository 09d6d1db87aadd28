"""What the Snakefile asks of the plan. It imports nothing of Snakemake's, and nothing heavy."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from deltaparse.config.workflow import Config, validate
from deltaparse.errors import ConfigError, unknown
from deltaparse.models.hub import folder_files, is_folder
from deltaparse.pipeline import cost
from deltaparse.pipeline.cpmi import plan_cpmi
from deltaparse.pipeline.job import Job
from deltaparse.pipeline.paper import plan_paper
from deltaparse.pipeline.plan import Plan

LAUNCHER = Path(__file__).with_name("launch.py")
_GPU_METHODS = ("lstm-pmi", "pos-pmi")


def has_gpu() -> bool:
    """Asks torch if this environment has it; with conda deployment, only the jobs' environment may."""
    if find_spec("torch"):
        from deltaparse.models.device import choose

        return choose().type != "cpu"
    return (
        bool(shutil.which("nvidia-smi")) and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
    )


class Rules:
    """Every rule has one wildcard, `name`: its job's name within the rule's folder."""

    def __init__(self, config: Config) -> None:
        self.config, self.plan = config, Plan(config)
        self.root = Path(config.pathvars.get("results", "results"))
        self.paper, self.cpmi = plan_paper(self.plan), plan_cpmi(self.plan)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Rules":
        try:
            return cls(validate(values))
        except ConfigError as error:
            # Snakemake would bury any other exception in a traceback.
            raise SystemExit(f"deltaparse: {error}") from None

    def target(self, *names: str) -> list[str]:
        """The files of named targets, each table and figure with its chain of provenance."""
        files = [file for name in names for file in (self.paper | self.cpmi)[name]]
        chains = [f"chains/{file.removesuffix('.tsv')}.txt" for file in files if file.endswith(".tsv")]
        return [f"<results>/{file}" for file in (*files, *chains)]

    def cost(self, target: str) -> str:
        targets = {name: [name] for name in self.paper | self.cpmi} | {"all": [*self.paper], "cpmi": [*self.cpmi]}
        if target not in targets:
            raise ConfigError(unknown("target", target, targets))
        files = [file for name in targets[target] for file in (self.paper | self.cpmi)[name]]
        return cost.estimate(self.plan, self.plan.behind(files), self.root)

    def _job(self, folder: str, wildcards: Any) -> Job:
        return self.plan.jobs[f"{folder}/{wildcards.name}"]

    def names(self, folder: str, *, gpu: bool | None = None) -> str:
        """A pattern for the planned names in a folder, or for those that need a GPU or do not."""

        def needs_gpu(job: Job) -> bool:
            return bool(job.inputs.keys() & {"target", "proposal"}) or job.settings.get("method") in _GPU_METHODS

        jobs = (job for job in self.plan.jobs.values() if job.name.startswith(f"{folder}/"))
        names = (job.name.partition("/")[2] for job in jobs if gpu in (None, needs_gpu(job)))
        return "|".join(map(re.escape, names)) or "(?!)"

    def inputs(self, folder: str) -> Callable[[Any], list[str]]:
        def files(wildcards: Any) -> list[str]:
            job = self._job(folder, wildcards)
            local = [Path(job.locations["path"]).expanduser()] if "path" in job.locations else []
            if local and not local[0].is_file():
                raise SystemExit(f"deltaparse: config: the treebank {local[0]} is not a file")
            if job.step == "model" and is_folder(job.locations["model"]):
                local = folder_files(job.locations["model"])
            return [*(f"<results>/{path}" for path in dict.fromkeys(job.inputs.values())), *map(str, local)]

        return files

    def job(self, folder: str) -> Callable[[Any], str]:
        """One string with sorted keys, so that a rule runs again exactly when its job changes."""
        return lambda wildcards: self._job(folder, wildcards).to_json()

    @staticmethod
    def category(wildcards: Any) -> str:
        return str(wildcards.kind).capitalize()

    def minutes(self, wildcards: Any, input: Any, attempt: int) -> int:
        """Taking `input` makes Snakemake ask again once the sentences exist."""
        return attempt * cost.minutes(self.plan, self._job("shards", wildcards), self.root)

    def megabytes(self, folder: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: attempt * cost.megabytes(self._job(folder, wildcards))

    def announce(self, pending: Iterable[Any], *, cluster: bool) -> str:
        """What the pending jobs will cost. Stops a run that needs a GPU and has none."""
        jobs = [self._job("shards", job.wildcards) for job in pending if any("shards/" in out for out in job.output)]
        if not jobs:
            return "No scoring is needed."
        estimate = f"Model time, unless scores were saved earlier:\n{cost.estimate(self.plan, jobs, self.root)}"
        if self.config.require_gpu and not cluster and not has_gpu():
            raise SystemExit(
                f"{estimate}\n\ndeltaparse: this configuration is meant for GPUs, and there is neither one here nor a "
                "cluster. Nothing was downloaded. Choose one of:\n"
                "  snakemake --profile slurm                           the same run on a cluster\n"
                "  snakemake --cores 2 --configfile config/cpu.yaml    real treebanks, smaller models\n"
                "  snakemake --cores 2 --configfile config/demo.yaml   a few minutes\n"
                "  snakemake --cores 2 --config require_gpu=False      run it here all the same"
            )
        return estimate
