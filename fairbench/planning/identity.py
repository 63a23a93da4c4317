"""Identifiers that change whenever the outcome could."""

import hashlib
import json

PROTOCOL_VERSION = 1
"""Raise it with any change to splitting, encoding or the loop that changes a run's numbers."""


def digest(*parts: object) -> str:
    text = json.dumps([PROTOCOL_VERSION, *parts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]
