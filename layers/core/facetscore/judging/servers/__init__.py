"""Judges that are servers."""
