"""Agreement with labels: which rows to ask, the figures, and their reports."""
