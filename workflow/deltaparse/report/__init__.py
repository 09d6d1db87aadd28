"""Writes tables, plots and drawings of trees. It knows nothing of the studies."""

# A length or a relation with fewer gold edges is not drawn.
FEWEST_EDGES = 5
