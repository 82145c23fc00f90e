"""Auditing the judge, and changing its prompts only on evidence."""
