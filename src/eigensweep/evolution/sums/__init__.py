"""Sums over the paths of a mutation graph."""
