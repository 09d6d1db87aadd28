"""Every decoder, by the name that config gives it. A decoder returns the edges i < j of a tree over the words."""

from collections.abc import Callable
from functools import partial

from deltaparse.decode.constraints import constrained_tree
from deltaparse.decode.perturbed import perturbed_tree
from deltaparse.decode.problem import Problem
from deltaparse.decode.trees import Edge


def _constrained(problem: Problem) -> list[Edge]:
    return constrained_tree(problem.weights, problem.tags, problem.places, problem.constraints)


def _perturbed(problem: Problem, *, released: bool) -> list[Edge]:
    return perturbed_tree(problem.directed, problem.gold_root, released=released)


DECODERS: dict[str, Callable[[Problem], list[Edge]]] = {
    "mst": _constrained,
    "projective": _constrained,
    "perturbed-released": partial(_perturbed, released=True),
    "perturbed-corrected": partial(_perturbed, released=False),
}
