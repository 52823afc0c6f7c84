"""Whether what was stored is all still there once today's code has read it."""

import base64
import json
import zlib


def lost(stored, read, path=""):
    """The paths of the values in `stored` that `read` lacks or has changed. It may have more."""
    if isinstance(stored, dict) and isinstance(read, dict):
        found = []
        for key, value in stored.items():
            found += lost(value, read[key], f"{path}.{key}") if key in read else [f"{path}.{key}"]
        return found
    if isinstance(stored, list) and isinstance(read, list) and len(stored) == len(read):
        return lost(dict(enumerate(stored)), dict(enumerate(read)), path)
    return [] if stored == read else [path]


def stored_json(text):
    """A ledger or carried state, plain or compressed, read without the code under test."""
    return json.loads(text if text.startswith("{") else zlib.decompress(base64.b64decode(text)))


def stored_ledger(annotation):
    """Without its format number, which a later release may raise as it reads."""
    return {key: value for key, value in stored_json(annotation).items() if key != "format"}
