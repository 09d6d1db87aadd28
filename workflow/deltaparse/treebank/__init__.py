"""Sentences: reading, writing, selecting and fetching them, and the lexicon."""
