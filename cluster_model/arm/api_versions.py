"""Fits a request to an older api-version than the one that its resource was read with.

An update sends the live body back, and AKS refuses any field that the request's version lacks.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from cluster_model.resources.paths import Path
from cluster_model.wire import Json, digest


def may_lack_fields_of(version: str, other: str) -> bool:
    """Whether a body that is valid under `other` can have a field that `version` does not."""
    return other > version or (other.endswith("-preview") and not version.endswith("-preview"))


def without_unknown_fields(request: Json, read: Sequence[Json], shown: Sequence[Json]) -> Json:
    """Returns the request without the copied fields that its api-version does not have.

    `read` are the bodies that the request may have been copied from, and `shown` are the same
    resources under the request's version. A changed value stays, so that Azure reports it.
    """
    known = {path for body in shown for path, _ in _fields(body)}
    repeated = {(path, digest(value)) for body in read for path, value in _fields(body)}
    hidden = {path for path, _ in repeated} - known

    def trimmed(value: Any, path: Path) -> Any:
        if isinstance(value, list) and path in known:
            return [trimmed(item, path) for item in value]
        if not isinstance(value, dict):
            return value
        kept = {}
        for name, item in value.items():
            inside = (*path, name.lower())
            rest = trimmed(item, inside)
            if inside not in hidden or not (rest == {} or (inside, digest(item)) in repeated):
                kept[name] = rest
        return kept

    result: Json = trimmed(request, ())
    return result


def _fields(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every member at any depth. The items of a list share their paths."""
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, path)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield (*path, name.lower()), item
            yield from _fields(item, (*path, name.lower()))
