"""The dependency model with valence (DMV), and its left-corner variant, over tag sequences."""
