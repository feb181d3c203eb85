"""Exact identities among the columns, which are found first and taken out of the search."""
