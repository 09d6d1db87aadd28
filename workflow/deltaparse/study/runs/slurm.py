"""Mends how Snakemake's SLURM plugin reads the states of jobs. None of its settings can.

In release 2.8, one round of failed queries makes it forget every running job. Raising `status-attempts` is no cure:
while the controller is down it turns to `sacct`, and stays with that for the whole round. It also waits without end
for a job that was preempted and not requeued, that `sacct` calls "CANCELLED by" someone, that was sent to another
cluster, or that SLURM has forgotten.
"""

import shlex
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# Each job's state by its id, and the seconds that the query took. Both are None if it failed.
Answer = tuple[dict[str, str] | None, float | None]
Query = Callable[[str, Any], Awaitable[Answer]]
# A job counts as forgotten once this many rounds in a row have left it out, over at least this long.
ROUNDS_ABSENT, SECONDS_ABSENT = 3, 120


@dataclass
class Submitted:
    """A job on the cluster. `record` is the last file that it writes, if it has one."""

    record: Path | None
    at: float = field(default_factory=time.time)
    absences: list[float] = field(default_factory=list)
    """When each of the latest rounds found it missing."""

    @property
    def is_forgotten(self) -> bool:
        if len(self.absences) < ROUNDS_ABSENT:
            return False
        return self.absences[-1] - self.absences[0] >= SECONDS_ABSENT

    @property
    def has_finished(self) -> bool:
        if self.record is None or not self.record.is_file():
            return False
        return self.record.stat().st_mtime >= self.at


class SteadyQuery:
    """Stands in for the plugin's `query_job_status`. The plugin keeps waiting for any job that an answer leaves out."""

    def __init__(self, query: Query) -> None:
        self._query, self._is_down = query, False
        self._active: set[str] = set()
        self._queue_commands: list[str] = []
        self.jobs: dict[str, Submitted] = {}

    def expect(self, run_name: str, active: Collection[str], clusters: Collection[str]) -> None:
        """Before each round: the jobs that are still waited for, and the other clusters that some were sent to."""
        self._active = set(active)
        command = ["squeue", "--format=%i|%T", "--states=all", "--noheader", "--name", run_name]
        places = [[], *([f"--clusters={cluster}"] for cluster in sorted(clusters))]
        self._queue_commands = [shlex.join(command + place) for place in places]

    async def __call__(self, command: str, logger: Any) -> Answer:
        listed, seconds = await self._query(command, logger)
        states, has_answered = dict(listed or {}), listed is not None
        if self._missing(states):
            # An answer may be incomplete, and accounting may lag, so each controller is asked before anything is lost.
            answers = [(await self._query(asked, logger))[0] for asked in self._queue_commands]
            for answer in answers:
                states |= answer or {}
            has_answered = None not in answers
        if not has_answered and not self._is_down:
            logger.warning("deltaparse: SLURM does not answer. Its jobs are taken to be running until it does.")
        self._is_down = not has_answered

        # A job that is reported as failed is submitted again, and takes up its saved scores.
        interruptions = "PREEMPTED", "CANCELLED"
        stopped = [name for name, state in states.items() if state.startswith(interruptions)]
        states |= dict.fromkeys(stopped, "CANCELLED")
        if has_answered:
            states |= self._forgotten(self._missing(states))
        return states, seconds or 0

    def _missing(self, states: Collection[str]) -> set[str]:
        """A task of an array, such as `12_3`, may be listed under the array's own id."""
        unlisted = [name for name in self._active if name not in states]
        return {name for name in unlisted if name.partition("_")[0] not in states}

    def _forgotten(self, missing: Collection[str]) -> dict[str, str]:
        """The states of the jobs that have now been missing for too long."""
        states = {}
        for name in self._active:
            job = self.jobs.setdefault(name, Submitted(None))
            job.absences = [*job.absences, time.monotonic()] if name in missing else []
            if job.is_forgotten:
                states[name] = "COMPLETED" if job.has_finished else "CANCELLED"
        return states


def mend() -> None:
    import snakemake_executor_plugin_slurm as plugin

    query = getattr(plugin, "query_job_status", None)
    if query is None or isinstance(query, SteadyQuery):
        return
    plugin.query_job_status = steady = SteadyQuery(query)
    note_submission = plugin.Executor.report_job_submission
    check = plugin.Executor.check_active_jobs

    def report_job_submission(executor: Any, submitted: Any, *arguments: Any, **options: Any) -> None:
        record = getattr(submitted.job.output, "record", None)
        steady.jobs[submitted.external_jobid] = Submitted(Path(record) if record else None)
        note_submission(executor, submitted, *arguments, **options)

    def check_active_jobs(executor: Any, active: Sequence[Any]) -> AsyncIterator[Any]:
        names = [submitted.external_jobid for submitted in active]
        steady.expect(executor.run_uuid, names, getattr(executor, "_submitted_job_clusters", ()))
        still_running: AsyncIterator[Any] = check(executor, active)
        return still_running

    plugin.Executor.report_job_submission = report_job_submission
    plugin.Executor.check_active_jobs = check_active_jobs
