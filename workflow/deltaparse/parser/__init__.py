"""The parser that people pick up: sentences in, trees out, with no workflow."""
