"""Constraint sets, and the best undirected tree that respects one."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, model_validator

from deltaparse.config.base import Section, Tag
from deltaparse.decode.projective import crosses, eisner
from deltaparse.decode.spanning import edges_of, prim
from deltaparse.treebank.text import Edge, Matrix


class Constraints(Section):
    """A decoder, and what it must respect."""

    decoder: str = "mst"
    """`mst` (any tree), `projective`, or perturbed masking's `perturbed-released` or `perturbed-corrected`."""
    leaves: tuple[Tag, ...] = ()
    """Words with these tags, such as `[DET, ADP]`, take no dependents. The best such tree is found exactly."""
    sides: dict[Tag, Literal["left", "right"] | None] = Field(default_factory=dict)
    """On which side a tag's head must lie, wherever that is possible. `{DET: right}` makes determiners attach
    rightward."""
    halve: tuple[Tag, ...] = ()
    """The paper's function-word constraint: halve these words' scores until they are leaves."""
    adjacent: PositiveFloat | None = None
    """The threshold of the paper's adjacent-connect constraint."""
    forest: bool = False
    """As in the paper's code, a score of zero is no edge, so that the result may be a forest."""
    gold_root: bool = False
    """Give perturbed masking's decoder the gold root, as its released code does. Tables flag it."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        perturbed = self.decoder.startswith("perturbed-")
        if self.gold_root and not perturbed:
            raise ValueError("gold_root is for perturbed masking's decoder alone: set decoder too")
        if perturbed and (self.leaves or self.sides or self.halve or self.adjacent or self.forest):
            raise ValueError("perturbed masking's decoder takes no other constraint")
        inner = sorted(tag for tag, side in self.sides.items() if side and tag not in self.leaves)
        if inner and self.decoder == "mst":
            raise ValueError(f"sides: {inner[0]} is not a leaf, so its side needs projective decoding")
        return self

    @property
    def needs_tags(self) -> bool:
        return bool(self.leaves or self.halve or any(self.sides.values()))

    def in_words(self) -> str:
        """What the set asks of a tree, for the note under a table.

        >>> Constraints(leaves=("DET",), sides={"DET": "right"}).in_words()
        'any tree; DET take no dependents; DET have their heads to the right'
        """
        trees = {"mst": "any tree", "projective": "no edges cross"}
        parts = [trees.get(self.decoder, f"the decoder {self.decoder}")]
        if self.adjacent:
            parts.append("a word with low scores is drawn to the next")
        if self.halve:
            parts.append(f"the scores of {', '.join(self.halve)} are halved until they take no dependents")
        if self.leaves:
            parts.append(f"{', '.join(self.leaves)} take no dependents")
        for side in ("right", "left"):
            if tags := [tag for tag, wanted in self.sides.items() if wanted == side]:
                parts.append(f"{', '.join(tags)} have their heads to the {side}")
        if self.gold_root:
            parts.append("the gold root is given")
        return "; ".join(parts)


Mask = NDArray[np.bool_]
ADJACENT_DECAY = 0.95
_MOST_HALVINGS = 100


def tagged(tags: Sequence[str], wanted: Sequence[str]) -> Mask:
    """No tree makes every word a leaf, so a sentence of such words alone is left free."""
    mask = np.array([tag in wanted for tag in tags])
    return np.zeros(len(tags), dtype=bool) if mask.all() else mask


def wrong_side(tags: Sequence[str], constraints: Constraints) -> Mask:
    """[head, dependent]: the arc would put the head on the side where the dependent's tag does not want it."""
    sides = {str(tag): side for tag, side in constraints.sides.items()}
    wants = np.array([{"left": -1, "right": 1, None: 0}[sides.get(tag)] for tag in tags])
    places = np.arange(len(tags))
    wrong: Mask = (places[:, None] - places) * wants < 0
    return wrong


def _non_negative(weights: Matrix) -> Matrix:
    """The paper's constraints presume positive scores. A shift leaves the best tree as it was."""
    lowest = np.nanmin(weights, initial=0)
    return np.nan_to_num(weights if lowest >= 0 else weights - lowest + 1e-3 * (np.nanmax(weights) - lowest + 1e-9))


def connect_adjacent(weights: Matrix, threshold: float, places: Sequence[int]) -> Matrix:
    """A word whose scores to its right add up to little gets a bonus toward the words there, fading with distance."""
    offsets = np.subtract.outer(places, places).T
    bonus = np.triu(threshold * ADJACENT_DECAY ** np.maximum(offsets - 1.0, 0), 1)
    bonus *= np.triu(weights, 1).sum(1, keepdims=True) < bonus
    result: Matrix = weights + bonus + bonus.T
    return result


def _comparable(weights: Matrix) -> Matrix:
    """Scores from 0 to 1, with unscored pairs below them all, the nearest first. Ties go to the right."""
    size = len(weights)
    places = np.arange(size)
    known = ~np.isnan(weights) & (places[:, None] != places)
    low, high = (weights[known].min(), weights[known].max()) if known.any() else (0, 1)
    scaled = np.where(known, (weights - low) / ((high - low) or 1), -1 - np.abs(places[:, None] - places) / size)
    result: Matrix = scaled + 1e-12 * (places[:, None] + places) / size
    return result


def best_tree(weights: Matrix, tags: Sequence[str], constraints: Constraints) -> list[Edge]:
    """Leaves are strict. Then as few words as possible go against their side, and then the score decides."""
    size, leaves = len(weights), tagged(tags, constraints.leaves)
    scores = _comparable(weights)
    penalty = 4.0 * size
    arcs = scores - penalty * wrong_side(tags, constraints)
    if constraints.decoder == "projective":
        # Prim's algorithm is much the quicker, and if its tree has no crossing, no projective tree is better.
        if not constraints.needs_tags and not crosses(edges := prim(scores)):
            return edges
        arcs[leaves] = -np.inf
        return edges_of(eisner(arcs, np.where(leaves, -np.inf, 0)))
    inner = np.flatnonzero(~leaves).tolist()
    edges = [(inner[i], inner[j]) for i, j in prim(scores[np.ix_(inner, inner)])]
    for leaf in np.flatnonzero(leaves).tolist():
        head = inner[int(arcs[inner, leaf].argmax())]
        edges.append((min(leaf, head), max(leaf, head)))
    return edges


def constrained_tree(
    weights: Matrix, tags: Sequence[str], places: Sequence[int], constraints: Constraints
) -> list[Edge]:
    """`places` are the words' positions among all tokens, by which the paper's bonus fades."""
    weights = weights.astype(np.float64)
    if constraints.adjacent or constraints.halve or constraints.forest:
        weights = _non_negative(weights)
    if constraints.adjacent:
        weights = connect_adjacent(weights, constraints.adjacent, places)
    function = tagged(tags, constraints.halve)
    for _ in range(_MOST_HALVINGS):
        # Repeated halving spans many orders of magnitude, and Prim's tree depends only on the order of the scores.
        ranked = function.any() and constraints.decoder != "projective"
        ranks = np.unique(weights, return_inverse=True)[1].astype(float) if ranked else weights
        edges = best_tree(ranks, tags, constraints)
        if constraints.forest:
            edges = [edge for edge in edges if weights[edge] > 0]
        offending = function & (np.bincount(np.array(edges, dtype=int).ravel(), minlength=len(tags)) > 1)
        if not offending.any():
            break
        factors = np.where(offending, 0.5, 1)
        weights = weights * factors * factors[:, None]
    return edges
