"""Pretrained models: finding them, aligning words to their pieces, and running them fast."""

# How many states go through an output layer at once.
ROWS = 512
# The most that a scorer keeps of earlier prefixes when it runs on a CPU.
MOST_HOST_CACHE_BYTES = 4 * 2**30
