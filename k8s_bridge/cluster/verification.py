"""Decides whether an object's deletion may destroy anything in Azure.

A backup that keeps its owner references names UIDs that no longer exist, so the garbage collector
deletes what is restored from it. To distinguish that from an intended deletion, an object is
annotated with its own UID once it has been seen with its owners in place, before any deletion. A
copy has another UID, so the annotation does not carry over.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import (
    Key,
    annotations_of,
    is_deleting,
    owners_of,
    uid_of,
)
from cluster_model.frontends.selfmanaged.grouping import has_finalizer
from cluster_model.names import LEDGER_ANNOTATION, VERIFIED_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, relations
from k8s_bridge.kinds import MACHINE, has_workflow_finalizer
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.runtime.store import Store

PENDING = "pending"
GC_DELAY = timedelta(seconds=10)
"""The garbage collector may have decided to delete a copy just before its owners were corrected."""
GC_DELAY_WITH_OTHER_OWNERS = timedelta(minutes=2)
"""We cannot read owners of other kinds, so the garbage collector is given time to check them."""


def missing_owners(store: Store, obj: Json) -> list[Key]:
    """The owners of watched kinds that an unverified object names, and that the store lacks."""
    if _verified_uid(obj) == uid_of(obj) or not _needs_verification(obj):
        return []
    owners = relations.watched_owners(obj)
    return [key for key, uid in owners.items() if dig(store.get(key), "metadata", "uid") != uid]


def is_verified(store: Store, obj: Json) -> bool:
    if (uid := _verified_uid(obj)) is not None:
        return uid == uid_of(obj) and not (is_deleting(obj) and _has_stale_owner(store, obj))
    # Conditions show that an earlier release or CAPZ reconciled it, since a copy has no status.
    return bool(conditions.stored(obj)) and not missing_owners(store, obj)


def needed(store: Store, members: Iterable[Json], now: datetime) -> list[Patch]:
    patches = []
    for obj in filter(_needs_verification, members):
        intact = not (
            is_deleting(obj) or missing_owners(store, obj) or _goes_with_machine(store, obj)
        )
        verified = is_verified(store, obj) or (intact and now >= _verifiable_at(obj))
        value = uid_of(obj) if verified else PENDING
        patches += edits.patch(obj, edits.annotations({VERIFIED_ANNOTATION: value}))
    return patches


def seconds_to_verification(members: Iterable[Json], now: datetime) -> list[float]:
    pending = (
        obj for obj in filter(_needs_verification, members) if _verified_uid(obj) != uid_of(obj)
    )
    waits = ((_verifiable_at(obj) - now).total_seconds() for obj in pending)
    return [wait for wait in waits if wait > 0]


def _has_stale_owner(store: Store, obj: Json) -> bool:
    """Whether an owner exists under another UID, as when a backup is applied over live objects."""
    owners = ((store.get(key), uid) for key, uid in relations.watched_owners(obj).items())
    return any(current and uid_of(current) != uid for current, uid in owners)


def _goes_with_machine(store: Store, obj: Json) -> bool:
    """Whether it is a copy that core will delete, once its Machine's Node has been drained."""
    machines = (store.get(key) for key in relations.watched_owners(obj) if key.kind == MACHINE)
    return any(map(is_deleting, machines)) and _is_copy(obj)


def _verifiable_at(obj: Json) -> datetime:
    owners = owners_of(obj)
    if _verified_uid(obj) != PENDING and not (owners and _is_copy(obj)):
        return datetime.min.replace(tzinfo=UTC)
    others = len(owners) > len(relations.watched_owners(obj))
    created = datetime.fromisoformat(obj["metadata"]["creationTimestamp"])
    return created + (GC_DELAY_WITH_OTHER_OWNERS if others else GC_DELAY)


def _is_copy(obj: Json) -> bool:
    """Whether an unverified object was created with metadata that only a controller adds."""
    if has_workflow_finalizer(obj) or registry.has_pool_finalizer(obj) or has_finalizer(obj):
        return True
    return _verified_uid(obj) is not None or LEDGER_ANNOTATION in annotations_of(obj)


def _needs_verification(obj: Json) -> bool:
    """False for an infrastructure object, whose entries are deleted with the control plane."""
    return registry.role_of(obj["kind"]) is not Role.INFRASTRUCTURE


def _verified_uid(obj: Json) -> str | None:
    return annotations_of(obj).get(VERIFIED_ANNOTATION)
