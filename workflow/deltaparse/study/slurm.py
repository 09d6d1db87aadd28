"""Mends how Snakemake's SLURM plugin reads the states of jobs. None of its settings can.

In release 2.8, one round of failed queries makes it forget every running job. Raising `status-attempts` is no cure:
while the controller is down it turns to `sacct`, and stays with that for the whole round. It also waits without end
for a job that was preempted and not requeued, that `sacct` calls "CANCELLED by" someone, or that SLURM has forgotten.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

# Each job's state by its id, and the seconds that the query took. Both are None if it failed.
Answer = tuple[dict[str, str] | None, float | None]
Query = Callable[[str, Any], Awaitable[Answer]]


class SteadyQuery:
    """Stands in for the plugin's `query_job_status`."""

    def __init__(self, query: Query) -> None:
        self._query, self._is_down = query, False
        self._listed: dict[str, set[str]] = defaultdict(set)

    async def __call__(self, command: str, logger: Any) -> Answer:
        states, seconds = await self._query(command, logger)
        was_down, self._is_down = self._is_down, states is None
        if states is None:
            if not was_down:
                logger.warning("deltaparse: SLURM does not answer. Its jobs are taken to be running until it does.")
            # The plugin keeps waiting for any job that an answer leaves out.
            return {}, 0
        listed = self._listed[command.split()[0]]
        listed.update(states)
        # A job that is reported as failed is submitted again, and takes up its saved scores.
        stopped = {job for job, state in states.items() if state.startswith(("PREEMPTED", "CANCELLED"))}
        forgotten = listed - states.keys()
        return states | dict.fromkeys(stopped | forgotten, "CANCELLED"), seconds


def mend() -> None:
    import snakemake_executor_plugin_slurm as plugin

    query = getattr(plugin, "query_job_status", None)
    if query and not isinstance(query, SteadyQuery):
        plugin.query_job_status = SteadyQuery(query)
