"""What each watched object refers to, and which clusters a change to it affects.

`cluster_model.frontends.grouping` decides which cluster an object belongs to.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from cluster_model.api.kinds import CORE_GROUP
from cluster_model.contract import self_managed
from cluster_model.frontends import capi, grouping, links, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import (
    Key,
    annotations_of,
    finalizers_of,
    key_of,
    labels_of,
    namespace_of,
    owners_of,
    status_of,
)
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.selfmanaged import grouping as self_managed_grouping
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import inputs
from k8s_bridge.kinds import (
    AZURE_CLUSTER,
    CLUSTER,
    CONFIG_MAP,
    IDENTITY,
    INPUTS,
    MACHINE,
    MACHINE_POOL,
    NAMESPACE,
    OPERATION,
    SECRET,
    SELF_MANAGED_RESOURCES,
    has_workflow,
)
from k8s_bridge.runtime.store import Store

_SHARED = (CONFIG_MAP, NAMESPACE, SECRET, IDENTITY)


def identity_key(control_plane: Json) -> Key | None:
    return capi.target(links.identity_of(control_plane))


def secret_key(identity: Json) -> Key | None:
    return capi.target(links.secret_of(identity))


def output_keys(control_plane: Json) -> list[Key]:
    """The Secrets and ConfigMaps that the workflow reports it has written."""
    status, namespace = status_of(control_plane), namespace_of(control_plane)
    return [
        Key(kind, namespace, name)
        for kind, field in ((SECRET, "secrets"), (CONFIG_MAP, "configMaps"))
        for name in status.get(field) or ()
    ]


def lost_outputs(store: Store, key: Key) -> frozenset[Key]:
    """The outputs that were deleted. The control plane's own key means its ledger."""
    if (control_plane := store.get(key)) is None:
        return frozenset()
    lost = {output for output in output_keys(control_plane) if store.get(output) is None}
    if _expects_ledger(control_plane) and LEDGER_ANNOTATION not in annotations_of(control_plane):
        lost.add(key)
    return frozenset(lost)


def _expects_ledger(control_plane: Json) -> bool:
    """Whether the workflow may have saved a ledger. Only the Pending phase is sure to have none."""
    status = status_of(control_plane)
    return bool(status.get("resourceID")) or status.get("phase") not in (None, "Pending")


def core_owners(obj: Json) -> list[Json]:
    """The owner references that name a Cluster or a MachinePool."""
    return [
        owner
        for owner in owners_of(obj)
        if owner["apiVersion"].startswith(f"{CORE_GROUP}/")
        and owner["kind"] in (CLUSTER, MACHINE_POOL)
    ]


def watched_owners(obj: Json) -> dict[Key, str]:
    """The UID of each owner whose kind the bridge watches."""
    owners = core_owners(obj)
    if obj["kind"] in SELF_MANAGED_RESOURCES:
        owners += [o for o in owners_of(obj) if o["kind"] in (MACHINE, self_managed.MACHINE_POOL)]
    return {Key(o["kind"], namespace_of(obj), o["name"]): o["uid"] for o in owners}


def identity_users(store: Store, identity: Key) -> list[Json]:
    """The objects that name the identity. An AzureCluster covers its machines, which go first."""
    control_planes = grouping.referring_to(store, identity, Role.CONTROL_PLANE)
    return control_planes + store.by_index(identity, AZURE_CLUSTER)


def index_keys(obj: Json) -> Iterator[Key]:
    """The keys that the store indexes the object by."""
    outputs = output_keys(obj) if obj["kind"] in self_managed.KINDS else ()
    return chain(_aks_keys(obj), self_managed_grouping.references(obj), outputs)


def _aks_keys(obj: Json) -> Iterator[Key]:
    kind, namespace, _ = key_of(obj)
    if kind == IDENTITY:
        return filter(None, [secret_key(obj)])
    if kind == OPERATION:
        return iter(grouping.references(obj))
    role = registry.role_of(kind)
    if role is None and kind not in (CLUSTER, MACHINE_POOL):
        return iter(())
    keys: list[Key | None] = [*grouping.references(obj), *inputs.named_by(obj)]
    if role is Role.CONTROL_PLANE:
        keys += [identity_key(obj), Key(NAMESPACE, "", namespace), *output_keys(obj)]
        keys += inputs.in_ledger(obj)
    keys += [Key(owner["kind"], namespace, owner["name"]) for owner in core_owners(obj)]
    return filter(None, keys)


def touched(
    store: Store, old: Json | None, new: Json | None, policy: OperatorPolicy | None = None
) -> set[Key]:
    """The keys to reconcile after this change."""
    versions, policy = [obj for obj in (old, new) if obj], policy or OperatorPolicy()
    key, keys = key_of(versions[0]), self_managed_grouping.affected(store, old, new)
    if key.kind == AZURE_CLUSTER and not _same(old, new, "uid", "generation", "finalizers"):
        keys |= _keys(map(identity_key, versions))
    if key.kind == AZURE_CLUSTER and not _same(old, new, "annotations", "labels"):
        # Its deletion protection and its watch filter cover the Cluster and the MachinePools.
        keys |= _keys(self_managed_grouping.home_of(store, obj) for obj in versions)
    if key.kind == MACHINE or key.kind in SELF_MANAGED_RESOURCES:
        return keys
    keys |= _referring(store, old, new)
    if key.kind in INPUTS:
        holders = inputs.holders_naming(store, key, policy)
        keys |= inputs.control_planes_of(store, holders)
    elif registry.role_of(key.kind) and (
        not _same(old, new, "uid", "generation", "finalizers")
        or inputs.in_ledger(old) != inputs.in_ledger(new)
    ):
        holders = versions
    else:
        return keys
    return keys | inputs.held_secrets(store, holders, policy)


def _referring(store: Store, old: Json | None, new: Json | None) -> set[Key]:
    """The keys that the change affects through references, identities and outputs."""
    versions = [obj for obj in (old, new) if obj]
    key = key_of(versions[0])
    if key.kind == OPERATION:
        clusters = _keys(map(grouping.named_cluster, versions))
        owners = (grouping.control_plane_for(store, cluster) for cluster in clusters)
        return clusters | set(map(key_of, filter(None, owners)))
    dependents = _workflows_using(store, key) if key.kind in _SHARED else set()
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
        # Adding one cluster's finalizer changes the identity, but does not affect the others.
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
    near = {key, *_aks_keys(obj)}
    if key.kind != CLUSTER:
        near |= {key_of(each) for each in store.by_index(key) if each["kind"] != MACHINE}
    # Add other objects that refer to the same one, and each neighbour's cluster.
    for shared in [one for one in near if registry.role_of(one.kind)]:
        near |= {key_of(other) for other in store.by_index(shared)}
    pool_kinds = (MACHINE_POOL, *registry.kind_names(Role.POOL))
    members = [store.get(one) for one in near if one.kind in pool_kinds]
    near |= _keys(grouping.named_cluster(member) for member in members if member)
    for cluster in [one for one in near if one.kind == CLUSTER]:
        near |= _keys([grouping.control_plane_key(store.get(cluster))])
        near |= _control_planes_using(store, cluster)
    return {one for one in near if one.kind not in (MACHINE_POOL, NAMESPACE, SECRET, CONFIG_MAP)}


def _control_planes_using(store: Store, key: Key) -> set[Key]:
    return set(map(key_of, grouping.referring_to(store, key, Role.CONTROL_PLANE)))


def _workflows_using(store: Store, key: Key) -> set[Key]:
    return {key_of(obj) for obj in store.by_index(key) if has_workflow(obj["kind"])}


def _same(old: Json | None, new: Json | None, *fields: str) -> bool:
    return all(dig(old, "metadata", field) == dig(new, "metadata", field) for field in fields)


def _keys(keys: Iterable[Key | None]) -> set[Key]:
    return set(filter(None, keys))
