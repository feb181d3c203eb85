"""Learning by a population of hypotheses, eqs. (8) to (12)."""
