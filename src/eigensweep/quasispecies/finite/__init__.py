"""Finite populations: the Wright–Fisher model on any landscape."""
