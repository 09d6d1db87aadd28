"""Pretrained models: finding them, aligning words to their pieces, and running them fast."""

# How many states go through an output layer at once.
ROWS = 512
