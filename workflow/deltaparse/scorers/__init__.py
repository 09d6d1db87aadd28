"""One module a method. Each has `score(texts, settings, resources) -> list[Scores]` for a batch of sentences."""
