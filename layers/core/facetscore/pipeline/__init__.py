"""From an upload to stored scores. The use cases know only the ports, and each is safe to repeat."""
