"""Judges: language models that give a label's probability, or write a short text."""
