"""A write to Kubernetes as a value, so that deciding on it needs no I/O."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cluster_model.nested import merged
from cluster_model.wire import Json
from k8s_bridge.kinds import finalizers_of, is_deleting, key_of, status_of


@dataclass(frozen=True)
class Patch:
    """A merge patch, which applies only while the object is still as `target` shows it."""

    target: Json
    body: Json


@dataclass(frozen=True)
class Delete:
    target: Json


Edit = Patch | Delete


def patch(target: Json, *wishes: Json) -> list[Patch]:
    """What it takes to make the wishes true, if anything. None wishes a field away."""
    body = _unmet(target, merged(*wishes))
    return [Patch(target, body)] if body else []


def set_status(target: Json, fields: Json) -> list[Patch]:
    body = _unmet(status_of(target), fields)
    return [Patch(target, {"status": body})] if body else []


def finalizers(target: Json, add: Iterable[str] = (), drop: Iterable[str] = ()) -> Json:
    """Kubernetes refuses a new finalizer on an object that is being deleted."""
    held, dropped = list(finalizers_of(target)), set(drop)
    wanted = [name for name in held if name not in dropped]
    if not is_deleting(target):
        wanted += sorted(set(add) - set(held))
    return {} if wanted == held else {"metadata": {"finalizers": wanted}}


def labels(values: Mapping[str, str | None]) -> Json:
    return {"metadata": {"labels": dict(values)}}


def annotations(values: Mapping[str, str | None]) -> Json:
    return {"metadata": {"annotations": dict(values)}}


def combined(patches: Iterable[Patch]) -> list[Patch]:
    """One patch for each object, since a second would find its version outdated."""
    by_object: dict[object, Patch] = {}
    for one in patches:
        key = key_of(one.target)
        earlier = by_object.get(key)
        by_object[key] = Patch(one.target, merged(earlier.body, one.body)) if earlier else one
    return list(by_object.values())


def _unmet(have: Json, wish: Json) -> Json:
    unmet: Json = {}
    for name, value in wish.items():
        if isinstance(value, dict):
            if nested := _unmet(have.get(name) or {}, value):
                unmet[name] = nested
        elif value != have.get(name) and not (value == [] and name not in have):
            unmet[name] = value
    return unmet
