"""The built-in catalogue, installed as `facetscore.facets` so that its CSV files ship with the code."""
