"""The dependency model with valence (DMV), and its left-corner variant, over tag sequences."""

from pydantic import NonNegativeFloat, PositiveInt

from deltaparse.config.base import FUNCTION_TAGS, Section, Tag


class GrammarTraining(Section):
    """A featurised DMV; with `depth`, an LC-DMV."""

    depth: PositiveInt | None = None
    """The bound D on left-corner depth during training."""
    chunk: PositiveInt = 3
    """Centre-embedded chunks of at most this many words (xi) add no depth."""
    leaves: tuple[Tag, ...] = FUNCTION_TAGS
    """Tags that take no dependents during training."""
    max_words: PositiveInt = 15
    """The longest training sentence."""
    iterations: PositiveInt = 100
    """L-BFGS iterations."""
    l2: NonNegativeFloat = 10
    """The penalty is half of this times the squared weights."""
