"""Pretrained models: finding them, aligning words to their pieces, and running them fast."""
