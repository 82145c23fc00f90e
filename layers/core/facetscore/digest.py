"""Short, stable names for content."""

import hashlib
import json


def digest(*parts: object, length: int = 12) -> str:
    """A hex digest of JSON-serialisable parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]
