"""One unit of work, complete in itself: a queued job runs what was planned, whatever config says by then."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from deltaparse.files import canonical, sha256
from deltaparse.store.environment import environment, now
from deltaparse.store.provenance import record_path, write_record

Facts = dict[str, Any]
# The module that holds each step's function, imported only when the step runs.
_STEPS = {
    **dict.fromkeys(("fetch", "model", "select", "lexicon"), "prepare"),
    **dict.fromkeys(("grammar", "train"), "train"),
    **dict.fromkeys(("score", "gather"), "score"),
    "decode": "decode",
    **dict.fromkeys(("table", "figure", "explorer"), "present"),
}


@dataclass(frozen=True)
class Job:
    """Outputs are `name` plus each suffix. They and the inputs are relative to the results folder.

    `locations` has what differs between machines or may be secret, such as local paths, and is never recorded.
    """

    step: str
    name: str
    suffixes: tuple[str, ...]
    inputs: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    locations: dict[str, str] = field(default_factory=dict)

    @property
    def outputs(self) -> list[str]:
        return [self.name + suffix for suffix in self.suffixes]

    def to_json(self) -> str:
        return canonical(asdict(self))

    def run(self, root: Path) -> None:
        """Do the work, and then write its record."""
        started, clock = now(), time.monotonic()
        inputs = {role: {"path": path, "sha256": sha256(root / path)} for role, path in self.inputs.items()}
        step: Callable[[Job, Path], Facts] = getattr(
            import_module(f"deltaparse.pipeline.{_STEPS[self.step]}"), self.step
        )
        facts = step(self, root)
        record = {
            "step": self.step,
            "name": self.name,
            "settings": self.settings,
            "inputs": inputs,
            "outputs": {path: sha256(root / path) for path in self.outputs},
            "environment": environment(facts.pop("device", "cpu")),
            "facts": facts,
            "started": started,
            "seconds": round(time.monotonic() - clock, 1),
        }
        write_record(root / record_path(self.name), record)
