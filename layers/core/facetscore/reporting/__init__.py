"""Scores in the forms that people use: exports, rules and the HTML report."""
