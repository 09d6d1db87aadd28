"""Metrics over undirected edges, and their statistics."""
