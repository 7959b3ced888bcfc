"""Scores for each arm. A metric is one function, marked with `@metric`."""
