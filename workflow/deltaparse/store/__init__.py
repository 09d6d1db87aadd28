"""What is kept on disk: scores, trees, progress and provenance. Every format carries a version."""
