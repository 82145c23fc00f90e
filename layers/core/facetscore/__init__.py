"""Score each turn of a conversation on the facets that matter to it."""
