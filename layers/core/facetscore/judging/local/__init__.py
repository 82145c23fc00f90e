"""The in-process judge. The only code that imports torch."""
