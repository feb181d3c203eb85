"""Landscapes with a fitness for every sequence, solved on the full space."""
