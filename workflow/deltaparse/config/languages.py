"""The study of twenty languages, and of a model's layers."""

from pydantic import Field, PositiveInt

from deltaparse.config.base import Quoted, Section


class Layers(Section):
    """The figure of accuracy by layer."""

    models: tuple[str, ...] = ()
    """Masked or causal models: keys of `models`, hub names or folders."""
    dataset: str | None = None
    """Heads are trained on the tags of its `train`, and measured on its sentences. Null leaves the figure out."""
    sentences: PositiveInt | None = 1000
    """Train on a seeded sample of this many sentences."""


class Languages(Section):
    """The third study: `snakemake languages`."""

    compare: tuple[str, ...] = ()
    """PUD languages by name, such as Finnish, or keys of `datasets`. The table gives each, and their mean."""
    release: Quoted = "2.7"
    """The release of the PUD treebanks."""
    releases: dict[str, Quoted] = Field(default_factory=dict)
    """Another release for some languages."""
    beside: tuple[str, ...] = ()
    """More datasets to show, which stay out of the mean."""
    systems: tuple[str, ...] = ()
    """The systems to run on each."""
    control: str | None = None
    """The one of them that the others are tested against."""
    in_summary: bool = False
    """Add this study's rows to the table `summary`, so that the default target runs it too."""
    layers: Layers = Field(default_factory=Layers)
    """The figure of accuracy by layer."""
