"""Reading and merging nested JSON, be it an ARM body or a Kubernetes object.

Keys match exactly. `diff.lookup` and `diff.put` are for where Azure may have respelled one.
"""

from typing import Any

from cluster_model.wire import Json


def dig(value: Any, *path: str) -> Any:
    """The value at the path, or None where anything on the way is missing."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def merged(*layers: Json) -> Json:
    """Each laid over those before it. Unlike in a merge patch, None is a value like any other."""
    result: Json = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both else value
    return result


def merge_patch(target: Json, patch: Json) -> Json:
    """RFC 7386, into a copy."""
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
