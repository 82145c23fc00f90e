"""Facets: their model, their CSV form and their checks."""
