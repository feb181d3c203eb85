"""g as a sum of few terms."""
