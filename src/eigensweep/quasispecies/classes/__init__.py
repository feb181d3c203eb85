"""Landscapes whose fitness depends on the Hamming distance from the master alone."""
