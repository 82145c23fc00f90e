"""Compares extracted spans with labelled ones by meaning."""
