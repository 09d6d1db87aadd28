"""The best tree under grammatical constraints, for any symmetric matrix over a sentence's scored words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deltaparse.config.decoding import Constraints
from deltaparse.decode.trees import Edge, Matrix, crosses, edges_of, eisner, prim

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
