"""Rates of change, from noisy positions."""
