"""`facetscore bench`: us and the peers, on one server."""
