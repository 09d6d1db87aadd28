"""Dependence in a table of log weights over two words."""

from dataclasses import dataclass

import numpy as np

from deltaparse.scorers.base import Matrix


def log_sum_exp(values: Matrix, axis: int | None = None) -> Matrix:
    """Keeps the summed axis. SciPy's takes ten times as long on tables this small."""
    peak = values.max(axis, keepdims=True)
    result: Matrix = peak + np.log(np.exp(values - peak).sum(axis, keepdims=True))
    return result


@dataclass(frozen=True)
class Dependence:
    delta_energy: float
    cmi: float
    effects: Matrix
    """For each row a, KL(P(b | a) || P(b))."""


def dependence(log_weights: Matrix) -> Dependence:
    """Both KL terms, exactly, for the joint distribution proportional to `exp(log_weights)`."""
    joint = log_weights - log_sum_exp(log_weights)
    rows, columns = log_sum_exp(joint, 1), log_sum_exp(joint, 0)
    pmi = joint - rows - columns
    forward, reverse = (np.exp(joint) * pmi).sum(), -(np.exp(rows + columns) * pmi).sum()
    return Dependence(max(float(forward + reverse), 0), max(float(forward), 0), (np.exp(joint - rows) * pmi).sum(1))


def with_marginals(log_weights: Matrix, rows: Matrix, columns: Matrix) -> Matrix:
    """Rescale rows and columns, which leaves the interaction alone, until the marginals are those given."""
    table, log_rows, log_columns = log_weights, np.log(rows / rows.sum())[:, None], np.log(columns / columns.sum())
    for _ in range(1000):
        table = table + log_rows - log_sum_exp(table, 1)
        gap = log_columns - log_sum_exp(table, 0)
        table = table + gap
        if np.abs(gap).max() < 1e-6:
            break
    return table
