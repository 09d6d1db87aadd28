"""Measurements of speed, and of the estimators' fidelity."""
