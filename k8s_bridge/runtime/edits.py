"""Kubernetes writes as values, so that deciding on them needs no I/O."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cluster_model.frontends.metadata import finalizers_of, is_deleting, key_of, status_of
from cluster_model.nested import merged
from cluster_model.wire import Json


@dataclass(frozen=True)
class Patch:
    """A merge patch that applies only at the resource version of `target`."""

    target: Json
    body: Json


@dataclass(frozen=True)
class Delete:
    target: Json


@dataclass(frozen=True)
class Create:
    target: Json


Edit = Patch | Delete | Create


def patch(target: Json, *desired: Json) -> list[Patch]:
    """The patch that sets the desired fields, or none if they are set. None removes a field."""
    body = _difference(target, merged(*desired))
    return [Patch(target, body)] if body else []


def set_status(target: Json, fields: Json) -> list[Patch]:
    body = _difference(status_of(target), fields)
    return [Patch(target, {"status": body})] if body else []


def finalizers(target: Json, add: Iterable[str] = (), drop: Iterable[str] = ()) -> Json:
    """The desired finalizers. A terminating object gets no new one, as Kubernetes rejects that."""
    current, dropped = list(finalizers_of(target)), set(drop)
    wanted = [name for name in current if name not in dropped]
    if not is_deleting(target):
        wanted += sorted(set(add) - set(current))
    return {} if wanted == current else {"metadata": {"finalizers": wanted}}


def remove_finalizers(target: Json, *names: str) -> list[Patch]:
    return patch(target, finalizers(target, drop=names))


def labels(values: Mapping[str, str | None]) -> Json:
    return {"metadata": {"labels": dict(values)}}


def annotations(values: Mapping[str, str | None]) -> Json:
    return {"metadata": {"annotations": dict(values)}}


def combined(patches: Iterable[Patch]) -> list[Patch]:
    """One patch for each object, since a second would conflict with the first."""
    by_object: dict[object, Patch] = {}
    for one in patches:
        key = key_of(one.target)
        earlier = by_object.get(key)
        by_object[key] = Patch(one.target, merged(earlier.body, one.body)) if earlier else one
    return list(by_object.values())


def _difference(current: Json, desired: Json) -> Json:
    different: Json = {}
    for name, value in desired.items():
        if isinstance(value, dict):
            before = current.get(name)
            if nested := _difference(before if isinstance(before, dict) else {}, value):
                different[name] = nested
        elif value != current.get(name) and not (value == [] and name not in current):
            different[name] = value
    return different
