"""Formulas: parsing, evaluating, the list of terms, and tidying."""
