"""Accessors for the fields that every Kubernetes object has.

An object may come from a file, so a field that is missing or has the wrong type reads as empty.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cluster_model.names import CLUSTER_NAME_LABEL, PAUSED_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json

_CLUSTER_SCOPED = ("Namespace", "ChangePolicy")


class Key(NamedTuple):
    """Identifies an object, whether or not it exists."""

    kind: str
    namespace: str
    name: str


def text(value: Any, *path: str) -> str:
    """The string at the path, or "" if there is none."""
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def key_of(obj: Json) -> Key:
    kind = text(obj, "kind")
    return Key(kind, "" if kind in _CLUSTER_SCOPED else namespace_of(obj), name_of(obj))


def title(obj: Json) -> str:
    """How a message refers to the object, such as "Cluster demo"."""
    return f"{obj['kind']} {name_of(obj)}"


def name_of(obj: Json | None) -> str:
    return _field(obj, "name", str) or ""


def namespace_of(obj: Json | None) -> str:
    return _field(obj, "namespace", str) or "default"


def uid_of(obj: Json) -> str:
    """The UID, or the name of a manifest that has not been applied yet."""
    return _field(obj, "uid", str) or name_of(obj)


def version_of(obj: Json) -> int:
    return _number(obj, "resourceVersion")


def secret_version(secret: Json | None) -> str:
    """The Secret's `SecretRef.version`: its UID and its resourceVersion."""
    return "/".join(text(secret, "metadata", name) for name in ("uid", "resourceVersion"))


def generation_of(obj: Json) -> int:
    return _number(obj, "generation")


def finalizers_of(obj: Json) -> Sequence[str]:
    return _field(obj, "finalizers", list) or ()


def owners_of(obj: Json) -> list[Json]:
    return _field(obj, "ownerReferences", list) or []


def labels_of(obj: Json | None) -> dict[str, str]:
    return _field(obj, "labels", dict) or {}


def cluster_label(obj: Json) -> str:
    return text(labels_of(obj), CLUSTER_NAME_LABEL)


def annotations_of(obj: Json | None) -> dict[str, str]:
    return _field(obj, "annotations", dict) or {}


def annotation(obj: Json | None, key: str) -> str:
    return text(annotations_of(obj), key)


def status_of(obj: Json | None) -> Json:
    status = dig(obj, "status")
    return status if isinstance(status, dict) else {}


def is_paused(obj: Json | None, cluster: Json | None = None) -> bool:
    """Whether the object has the paused annotation, or its Cluster has that or spec.paused."""
    annotated = (annotations_of(one).get(PAUSED_ANNOTATION) is not None for one in (obj, cluster))
    return any(annotated) or dig(cluster, "spec", "paused") is True


def is_deleting(obj: Json | None) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def deleted_at(obj: Json) -> datetime | None:
    return time_of(obj, "deletionTimestamp")


def time_of(obj: Json, field: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text(obj, "metadata", field)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def oldest_first(obj: Json) -> tuple[bool, str, str]:
    """A sort key. An object with no timestamp has not been applied yet, so it is the newest."""
    created = text(obj, "metadata", "creationTimestamp")
    return not created, created, name_of(obj)


def _field(obj: Json | None, name: str, expected: type) -> Any:
    found = dig(obj, "metadata", name)
    return found if isinstance(found, expected) else None


def _number(obj: Json, name: str) -> int:
    digits = str(dig(obj, "metadata", name))
    return int(digits) if digits.isdecimal() else 0
