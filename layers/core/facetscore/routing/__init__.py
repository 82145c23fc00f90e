"""Choosing which facets to ask of a turn."""
