"""What the tables and figures show."""

from typing import Literal, Self

from pydantic import model_validator

from deltaparse.config.base import Section


class Report(Section):
    """What the paper's tables and figures show."""

    dataset: str | None = None
    """The dataset of Tables 1 to 3 and Figures 2 to 5. If it is null or is left out by `only`, the first one."""
    example: str | None = None
    """The dataset whose first sentence is drawn in Figure 1."""
    system: str | None = "delta-energy"
    """The system of Figure 1 and of the ablation."""
    rival: str | None = "perturbed-masking"
    """The system that Figure 4 sets against it."""
    perturbed: str | None = "perturbed-masking"
    """The perturbed-masking scorer of Table 5."""
    paper: tuple[str, ...] = ()
    """The systems of Figures 2 and 3. If there are some, all those of Table 1 get two more figures."""
    grid: tuple[str, ...] = ()
    """The constraint sets of the table of every scorer under every set."""
    comparisons: tuple[tuple[str, str], ...] = ()
    """More pairs of systems to test. Each system is always tested against its control and against `system`."""
    effects: tuple[tuple[str, str], ...] = ()
    """More pairs of systems whose Cohen's d is compared on `dataset`. `system` and `rival` always are."""


class Only(Section):
    """Narrows the default target, and the tables, to a part of config."""

    datasets: tuple[str, ...] | None = None
    """Keys of `datasets`. Left out, all of them."""
    systems: tuple[str, ...] | None = None
    """Keys of `systems`, which are then in the tables whatever their own `tables` say. Left out, all of them."""


class Compare(Section):
    """A paired comparison of systems, or of models within one system: `snakemake compare`."""

    systems: tuple[str, ...] = ()
    """Each of these is tested against the first."""
    models: tuple[str, ...] = ()
    """Or each of these, with all else equal: keys of `models`, hub names or folders."""
    system: str = "forward-cmi"
    """The system that the models are put into."""
    role: Literal["target", "proposal", "encoder"] | None = None
    """Which of its models they replace. Left out, the first that it uses."""
    datasets: tuple[str, ...] = ()
    """Left out, the report's dataset."""

    @model_validator(mode="after")
    def _two(self) -> Self:
        if bool(self.systems) == bool(self.models) or len(set(self.systems or self.models)) < 2:
            raise ValueError("give either two or more systems, or two or more models")
        return self
