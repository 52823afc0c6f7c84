"""Reads and merges nested JSON: ARM bodies and Kubernetes objects.

Keys are case-sensitive. Use `diff.lookup` and `diff.put` where Azure may change their case.
"""

from typing import Any

from cluster_model.wire import Json


def dig(value: Any, *path: str) -> Any:
    """The value at the path, or None if any part of the path is missing."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def merged(*layers: Json) -> Json:
    """A deep merge in which later layers win. Unlike in a merge patch, None is kept as a value."""
    result: Json = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both else value
    return result


def merge_patch(target: Json, patch: Json) -> Json:
    """A copy of the target with a JSON merge patch (RFC 7386) applied."""
    result = dict(target)
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            old = result.get(key)
            result[key] = merge_patch(old if isinstance(old, dict) else {}, value)
        else:
            result[key] = value
    return result
