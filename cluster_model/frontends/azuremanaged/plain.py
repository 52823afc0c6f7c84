"""Reads objects as plain JSON without trusting their shape, since a file may hold anything."""

from datetime import UTC, datetime
from typing import Any

from cluster_model.api import Violation
from cluster_model.contract.desired import Problem, Source
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.names import PAUSED_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json

_MOST_VIOLATIONS = 10


def text(value: Any, *path: str) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def name_of(obj: Json | None) -> str:
    return text(obj, "metadata", "name")


def namespace_of(obj: Json | None) -> str:
    return text(obj, "metadata", "namespace") or "default"


def uid_of(obj: Json) -> str:
    """A manifest that was never applied has no UID, so its name stands in."""
    return text(obj, "metadata", "uid") or name_of(obj)


def annotation(obj: Json | None, key: str) -> str:
    return text(obj, "metadata", "annotations", key)


def is_paused(obj: Json | None) -> bool:
    return dig(obj, "metadata", "annotations", PAUSED_ANNOTATION) is not None


def is_deleting(obj: Json) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def deleted_at(obj: Json) -> datetime | None:
    try:
        return datetime.fromisoformat(text(obj, "metadata", "deletionTimestamp")).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def is_unverified(objects: ClusterObjects, obj: Json, owner: Json | None) -> bool:
    """Whether the object's deletion, or the owner's that it follows from, may be an accident."""
    concerned = (uid_of(one) for one in (obj, owner) if one is not None)
    return is_deleting(obj) and not objects.unverified.isdisjoint(concerned)


def sources(*objects: Json | None) -> tuple[Source, ...]:
    def number(obj: Json, field: str) -> int:
        digits = str(dig(obj, "metadata", field))
        return int(digits) if digits.isdecimal() else 0

    return tuple(
        Source(
            uid=uid_of(obj),
            generation=number(obj, "generation"),
            resource_version=number(obj, "resourceVersion"),
        )
        for obj in objects
        if obj is not None
    )


def invalid(
    subject: str, violations: list[Violation], reason: str = "InvalidSpec"
) -> list[Problem]:
    return [
        Problem(reason=reason, message=f"{subject}: {violation}.")
        for violation in violations[:_MOST_VIOLATIONS]
    ]
