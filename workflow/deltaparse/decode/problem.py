"""What a decoder is given."""

from dataclasses import dataclass

from deltaparse.config.decoding import Constraints
from deltaparse.decode.trees import Matrix


@dataclass(frozen=True)
class Problem:
    """A sentence's words that are not punctuation, of which there are at least two."""

    weights: Matrix
    """The system's symmetric scores, [words, words]."""
    directed: Matrix
    """Its first scorer's matrix, before symmetrising."""
    tags: list[str]
    """Empty strings if the sentence has none."""
    places: tuple[int, ...]
    """The words' positions among all the tokens."""
    constraints: Constraints
    gold_root: int | None
    """None, unless the constraints ask for it."""
