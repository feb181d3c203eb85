"""Surrogates, null hypotheses and p-values."""
