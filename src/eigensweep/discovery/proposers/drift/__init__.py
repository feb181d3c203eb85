"""Quantities whose set point moves, so that their own past predicts them."""
