"""The HTTP API: one set of routes for API Gateway and for a local server."""
