"""What syntax a model knows: trees, layers and minimal pairs, each beside its control.

This module has the names that the profile's plan, tables and figures share.
"""

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.decode.constraints import Constraints

DATASET = "profile-sample"
REFERENCE = "resources/reference-profile.tsv"
# The parts of a profile.
DIRECT, LAYERS, PAIRS = "direct", "layers", "pairs"
# What a model is set against.
NEAREST, RULES, RANDOM, FREQUENCY = "nearest words", "rules", "random weights", "word frequency"
CONTROLS = {DIRECT: NEAREST, LAYERS: RANDOM, PAIRS: FREQUENCY}
LEAVES = Constraints(leaves=FUNCTION_TAGS)
