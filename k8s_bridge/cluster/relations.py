"""What each watched object refers to, and which clusters a change to it affects.

`cluster_model.frontends.grouping` decides which cluster an object belongs to.
"""

from collections.abc import Iterable, Iterator

from cluster_model.api.kinds import CORE_GROUP
from cluster_model.frontends import grouping
from cluster_model.frontends.azuremanaged import links
from cluster_model.names import LEDGER_ANNOTATION, PAUSED_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.kinds import (
    CLUSTER,
    CONFIG_MAP,
    CONTROL_PLANE,
    IDENTITY,
    MACHINE_POOL,
    MANAGED_CLUSTER,
    NAMESPACE,
    POOL,
    SECRET,
    Key,
    annotations_of,
    finalizers_of,
    key_of,
    labels_of,
    namespace_of,
    status_of,
)
from k8s_bridge.runtime.store import Store

control_plane_key = grouping.control_plane_key
managed_cluster_key = grouping.managed_cluster_key
pool_key = grouping.pool_key
named_cluster = grouping.named_cluster
claimant = grouping.claimant
cluster_of = grouping.cluster_of
pool_home = grouping.pool_home
control_plane_for = grouping.control_plane_for


def identity_key(control_plane: Json) -> Key | None:
    return _target(links.identity_of(control_plane))


def secret_key(identity: Json) -> Key | None:
    return _target(links.secret_of(identity))


def output_keys(control_plane: Json) -> list[Key]:
    """The Secrets and ConfigMaps that the workflow says it wrote."""
    status, namespace = status_of(control_plane), namespace_of(control_plane)
    return [
        Key(kind, namespace, name)
        for kind, field in ((SECRET, "secrets"), (CONFIG_MAP, "configMaps"))
        for name in status.get(field) or ()
    ]


def lost_outputs(store: Store, key: Key) -> frozenset[Key]:
    """What the workflow has to write again. The control plane's own key stands for its ledger."""
    if (control_plane := store.get(key)) is None:
        return frozenset()
    lost = {output for output in output_keys(control_plane) if store.get(output) is None}
    if _has_had_a_ledger(control_plane) and LEDGER_ANNOTATION not in annotations_of(control_plane):
        lost.add(key)
    return frozenset(lost)


def _has_had_a_ledger(control_plane: Json) -> bool:
    """Only the Pending phase is sure to have none, and a stall or a pause can be in any phase."""
    status = status_of(control_plane)
    return bool(status.get("resourceID")) or status.get("phase") not in (None, "Pending")


def core_owners(obj: Json) -> list[Json]:
    """The owner references that name a Cluster or a MachinePool."""
    return [
        owner
        for owner in dig(obj, "metadata", "ownerReferences") or ()
        if owner["apiVersion"].startswith(f"{CORE_GROUP}/")
        and owner["kind"] in (CLUSTER, MACHINE_POOL)
    ]


def index_keys(obj: Json) -> Iterator[Key]:
    """What the store indexes an object by."""
    kind, namespace, _ = key_of(obj)
    if kind == IDENTITY:
        return filter(None, [secret_key(obj)])
    if kind not in (CLUSTER, MACHINE_POOL, CONTROL_PLANE, POOL, MANAGED_CLUSTER):
        return iter(())
    keys: list[Key | None] = [*grouping.references(obj)]
    if kind == CONTROL_PLANE:
        keys += [identity_key(obj), Key(NAMESPACE, "", namespace), *output_keys(obj)]
    keys += [Key(owner["kind"], namespace, owner["name"]) for owner in core_owners(obj)]
    return filter(None, keys)


def is_paused(obj: Json, cluster: Json | None) -> bool:
    marked = any(PAUSED_ANNOTATION in annotations_of(one) for one in (obj, cluster))
    return marked or bool(dig(cluster, "spec", "paused"))


def touched(store: Store, old: Json | None, new: Json | None) -> set[Key]:
    """The keys whose work may differ after this change."""
    versions = [obj for obj in (old, new) if obj]
    key = key_of(versions[0])
    dependents = {key_of(obj) for obj in store.by_index(key, CONTROL_PLANE)}
    if key.kind == CONFIG_MAP:
        return set() if old and new else dependents
    if key.kind == NAMESPACE:
        if labels_of(old) == labels_of(new) and _same(old, new, "deletionTimestamp"):
            return set()
        return dependents | _keys(identity_key(user) for user in map(store.get, dependents) if user)
    if key.kind == SECRET:
        identities = {key_of(obj) for obj in store.by_index(key, IDENTITY)}
        users = {key_of(user) for one in identities for user in store.by_index(one)}
        own = {key} if identities or (new and finalizers_of(new)) else set()
        return own | identities | users | (set() if old and new else dependents)
    if key.kind == IDENTITY:
        # Each cluster's finalizer is a change to the identity, and no news to the other clusters.
        own = {key} | _keys(map(secret_key, versions))
        return (
            own if _same(old, new, "uid", "generation", "deletionTimestamp") else own | dependents
        )
    keys = {near for obj in versions for near in _neighbours(store, obj)}
    if _same(old, new, "uid", "generation", "finalizers"):
        return {near for near in keys if near.kind != IDENTITY}
    return keys


def _neighbours(store: Store, obj: Json) -> set[Key]:
    key = key_of(obj)
    near = {key, *index_keys(obj)}
    if key.kind != CLUSTER:
        near |= {key_of(referrer) for referrer in store.by_index(key)}
    # Rivals for the same object, and the cluster that each neighbour is part of.
    for shared in [one for one in near if one.kind in (CONTROL_PLANE, MANAGED_CLUSTER, POOL)]:
        near |= {key_of(rival) for rival in store.by_index(shared)}
    members = [store.get(one) for one in near if one.kind in (MACHINE_POOL, POOL)]
    near |= _keys(named_cluster(member) for member in members if member)
    for cluster in [one for one in near if one.kind == CLUSTER]:
        near |= _keys([control_plane_key(store.get(cluster))])
        near |= {key_of(left) for left in store.by_index(cluster, CONTROL_PLANE)}
    return {one for one in near if one.kind not in (MACHINE_POOL, NAMESPACE, SECRET, CONFIG_MAP)}


def _same(old: Json | None, new: Json | None, *fields: str) -> bool:
    return all(dig(old, "metadata", field) == dig(new, "metadata", field) for field in fields)


def _keys(keys: Iterable[Key | None]) -> set[Key]:
    return set(filter(None, keys))


def _target(link: links.Link | None) -> Key | None:
    return Key(link.kind, link.namespace, link.name) if link else None
