"""Checks of the whole stack, each behind a make target."""
