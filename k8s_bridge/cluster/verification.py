"""Decides whether an object's deletion may destroy anything in Azure.

A backup that keeps its owner references names UIDs that no longer exist, so the garbage collector
deletes what is restored from it. To tell that from a deletion that someone meant, an object is
annotated with its own UID once it has been seen alive with its owners in place. A copy has another
UID, so the annotation does not carry over.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from cluster_model.names import (
    CONTROL_PLANE_FINALIZER,
    LEDGER_ANNOTATION,
    POOL_FINALIZER,
    VERIFIED_ANNOTATION,
)
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, relations
from k8s_bridge.kinds import (
    MANAGED_CLUSTER,
    Key,
    annotations_of,
    finalizers_of,
    is_deleting,
    namespace_of,
    uid_of,
)
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.runtime.store import Store

PENDING = "pending"
SETTLE = timedelta(seconds=10)
"""The garbage collector may have decided to delete a copy just before its owners were corrected."""
SETTLE_WITH_OTHER_OWNERS = timedelta(minutes=2)
"""We cannot read owners of other kinds, so the garbage collector is given time to check them."""


def missing_owners(store: Store, obj: Json) -> list[Key]:
    """The Clusters and MachinePools that an unverified object names, and that the store lacks."""
    if _mark(obj) == uid_of(obj) or obj["kind"] == MANAGED_CLUSTER:
        return []
    owners = {
        Key(owner["kind"], namespace_of(obj), owner["name"]): owner["uid"]
        for owner in relations.core_owners(obj)
    }
    return [key for key, uid in owners.items() if dig(store.get(key), "metadata", "uid") != uid]


def is_verified(store: Store, obj: Json) -> bool:
    if (mark := _mark(obj)) is not None:
        return mark == uid_of(obj) and not (is_deleting(obj) and _names_a_former_owner(store, obj))
    # An earlier release, or CAPZ, has served this very object: a restore brings no status along.
    return bool(conditions.stored(obj)) and not missing_owners(store, obj)


def needed(store: Store, members: Iterable[Json], now: datetime) -> list[Patch]:
    patches = []
    for obj in _marked(members):
        alive = not is_deleting(obj) and not missing_owners(store, obj)
        verified = is_verified(store, obj) or (alive and now >= _settled_at(obj))
        mark = {VERIFIED_ANNOTATION: uid_of(obj) if verified else PENDING}
        patches += edits.patch(obj, edits.annotations(mark))
    return patches


def seconds_to_settle(members: Iterable[Json], now: datetime) -> list[float]:
    pending = (obj for obj in _marked(members) if _mark(obj) != uid_of(obj))
    waits = ((_settled_at(obj) - now).total_seconds() for obj in pending)
    return [wait for wait in waits if wait > 0]


def _names_a_former_owner(store: Store, obj: Json) -> bool:
    """Whether an owner exists under another UID, as when a backup is applied over live objects."""
    for owner in relations.core_owners(obj):
        current = store.get(Key(owner["kind"], namespace_of(obj), owner["name"]))
        if current and uid_of(current) != owner["uid"]:
            return True
    return False


def _settled_at(obj: Json) -> datetime:
    owners = dig(obj, "metadata", "ownerReferences") or ()
    if _mark(obj) != PENDING and not (owners and _is_a_copy(obj)):
        return datetime.min.replace(tzinfo=UTC)
    others = len(owners) > len(relations.core_owners(obj))
    created = datetime.fromisoformat(obj["metadata"]["creationTimestamp"])
    return created + (SETTLE_WITH_OTHER_OWNERS if others else SETTLE)


def _is_a_copy(obj: Json) -> bool:
    """For an unverified object: whether it came with what only a controller adds."""
    held = not {CONTROL_PLANE_FINALIZER, POOL_FINALIZER}.isdisjoint(finalizers_of(obj))
    return held or _mark(obj) is not None or LEDGER_ANNOTATION in annotations_of(obj)


def _marked(members: Iterable[Json]) -> Iterable[Json]:
    """Deleting an AzureManagedCluster deletes nothing else."""
    return (obj for obj in members if obj["kind"] != MANAGED_CLUSTER)


def _mark(obj: Json) -> str | None:
    return annotations_of(obj).get(VERIFIED_ANNOTATION)
