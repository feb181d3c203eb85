"""Fitted laws in their final form: inner constants, and the way that people write them."""
