"""Which object belongs to which cluster, and whose work a change is.

References can dangle, be repointed or be claimed twice. Whatever they say, every object has one
home, so no two clusters ever act on the same one.
"""

from collections.abc import Iterable, Iterator

from cluster_model.api.kinds import CORE_GROUP
from cluster_model.assembly import links
from cluster_model.conditions import READY
from cluster_model.names import LEDGER_ANNOTATION, PAUSED_ANNOTATION, POOL_FINALIZER
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.conditions import is_true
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
    cluster_label,
    finalizers_of,
    is_deleting,
    key_of,
    labels_of,
    name_of,
    namespace_of,
    status_of,
)
from k8s_bridge.store import Store


def control_plane_key(cluster: Json | None) -> Key | None:
    return _target(cluster, links.control_plane_of(cluster), CONTROL_PLANE) if cluster else None


def managed_cluster_key(cluster: Json | None) -> Key | None:
    return _target(cluster, links.managed_cluster_of(cluster), MANAGED_CLUSTER) if cluster else None


def pool_key(machine_pool: Json) -> Key | None:
    return _target(machine_pool, links.pool_of(machine_pool), POOL)


def identity_key(control_plane: Json) -> Key | None:
    return _target(control_plane, links.identity_of(control_plane), IDENTITY)


def secret_key(identity: Json) -> Key | None:
    return _target(identity, links.secret_of(identity), SECRET)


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
    built = status_of(control_plane).get("resourceID") and is_true(control_plane, READY)
    if built and LEDGER_ANNOTATION not in annotations_of(control_plane):
        lost.add(key)
    return frozenset(lost)


def named_cluster(obj: Json) -> Key | None:
    """The Cluster that the object itself says it is part of."""
    name = dig(obj, "spec", "clusterName") if obj["kind"] == MACHINE_POOL else cluster_label(obj)
    return Key(CLUSTER, namespace_of(obj), name) if name else None


def core_owners(obj: Json) -> list[Json]:
    """The owner references that name a Cluster or a MachinePool."""
    return [
        owner
        for owner in dig(obj, "metadata", "ownerReferences") or ()
        if owner["apiVersion"].startswith(f"{CORE_GROUP}/")
        and owner["kind"] in (CLUSTER, MACHINE_POOL)
    ]


def mentions(obj: Json) -> Iterator[Key]:
    """What the store indexes an object by."""
    kind, namespace, _ = key_of(obj)
    keys: list[Key | None]
    if kind == CLUSTER:
        keys = [control_plane_key(obj), managed_cluster_key(obj)]
    elif kind == MACHINE_POOL:
        keys = [named_cluster(obj), pool_key(obj)]
    elif kind == CONTROL_PLANE:
        keys = [named_cluster(obj), identity_key(obj), Key(NAMESPACE, "", namespace)]
        keys += output_keys(obj)
    elif kind == POOL:
        keys = [named_cluster(obj)]
    elif kind == IDENTITY:
        return filter(None, [secret_key(obj)])
    elif kind == MANAGED_CLUSTER:
        keys = []
    else:
        return iter(())
    keys += [Key(owner["kind"], namespace, owner["name"]) for owner in core_owners(obj)]
    return filter(None, keys)


def claimant(referrers: Iterable[Json], label: str = "") -> Json | None:
    """Of several that refer to one object, the one that counts.

    One that is being deleted comes last, so that renaming it takes nothing else down.
    """
    return min(
        referrers,
        key=lambda obj: (
            is_deleting(obj),
            name_of(obj) != label,
            obj["metadata"].get("creationTimestamp", ""),
            name_of(obj),
        ),
        default=None,
    )


def cluster_of(store: Store, obj: Json) -> Json | None:
    """The Cluster whose control plane or infrastructure this is."""
    return claimant(store.mentioning(key_of(obj), CLUSTER), cluster_label(obj))


def is_paused(obj: Json, cluster: Json | None) -> bool:
    marked = any(PAUSED_ANNOTATION in annotations_of(one) for one in (obj, cluster))
    return marked or bool(dig(cluster, "spec", "paused"))


def pool_home(store: Store, pool: Json) -> Key | None:
    """A pool that we hold may exist in Azure, so it cannot move to another cluster."""
    labelled = named_cluster(pool)
    if labelled and POOL_FINALIZER in finalizers_of(pool):
        return labelled
    machine_pool = claimant(store.mentioning(key_of(pool), MACHINE_POOL))
    return named_cluster(machine_pool) if machine_pool else labelled


def control_plane_for(store: Store, cluster: Key) -> Json | None:
    """The one that the Cluster refers to, or else the one that it has left behind."""
    obj = store.get(cluster)
    if (referred := store.get(control_plane_key(obj))) and cluster_of(store, referred) is obj:
        return referred
    return claimant(
        left
        for left in store.mentioning(cluster, CONTROL_PLANE)
        if named_cluster(left) == cluster and cluster_of(store, left) is None
    )


def touched(store: Store, old: Json | None, new: Json | None) -> set[Key]:
    """The keys whose work may differ after this change."""
    versions = [obj for obj in (old, new) if obj]
    key = key_of(versions[0])
    dependents = {key_of(obj) for obj in store.mentioning(key, CONTROL_PLANE)}
    if key.kind == CONFIG_MAP:
        return set() if old and new else dependents
    if key.kind == NAMESPACE:
        if labels_of(old) == labels_of(new):
            return set()
        return dependents | _keys(identity_key(user) for user in map(store.get, dependents) if user)
    if key.kind == SECRET:
        identities = {key_of(obj) for obj in store.mentioning(key, IDENTITY)}
        users = {key_of(user) for one in identities for user in store.mentioning(one)}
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
    near = {key, *mentions(obj)}
    if key.kind != CLUSTER:
        near |= {key_of(referrer) for referrer in store.mentioning(key)}
    # Rivals for the same object, and the cluster that each neighbour is part of.
    for shared in [one for one in near if one.kind in (CONTROL_PLANE, MANAGED_CLUSTER, POOL)]:
        near |= {key_of(rival) for rival in store.mentioning(shared)}
    members = [store.get(one) for one in near if one.kind in (MACHINE_POOL, POOL)]
    near |= _keys(named_cluster(member) for member in members if member)
    for cluster in [one for one in near if one.kind == CLUSTER]:
        near |= _keys([control_plane_key(store.get(cluster))])
        near |= {key_of(left) for left in store.mentioning(cluster, CONTROL_PLANE)}
    return {one for one in near if one.kind not in (MACHINE_POOL, NAMESPACE, SECRET, CONFIG_MAP)}


def _same(old: Json | None, new: Json | None, *fields: str) -> bool:
    return all(dig(old, "metadata", field) == dig(new, "metadata", field) for field in fields)


def _keys(keys: Iterable[Key | None]) -> set[Key]:
    return set(filter(None, keys))


def _target(source: Json, link: links.Link | None, kind: str) -> Key | None:
    if link is None or link.unsupported or not link.name:
        return None
    own = namespace_of(source)
    return Key(kind, (link.namespace or own) if kind in (IDENTITY, SECRET) else own, link.name)
