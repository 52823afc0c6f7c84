"""Simulates the deletion of objects, for `plan --destroy` and `plan --prune`."""

from collections.abc import Iterable, Set

from aksflow.inventory import Inventory, Key, is_protectable, key_of, members, protection_of
from aksflow.preview.outcome import Finding
from aksflow.selfmanaged.kinds import is_self_managed
from cluster_model.api import kinds
from cluster_model.frontends import grouping, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import is_deleting, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.selfmanaged import grouping as self_managed
from cluster_model.nested import merge_patch
from cluster_model.wire import Json

_TERMINATING = {"metadata": {"deletionTimestamp": "1970-01-01T00:00:00Z"}}
_OWNERS_FIRST = (kinds.CLUSTER.name, kinds.MACHINE_POOL.name)


def delete(inventory: Inventory, keys: Iterable[Key]) -> set[Key]:
    """Marks these objects and their dependents as terminating, and returns the keys of all.

    An object that would disappear immediately, such as the old MachinePool of a rename, is
    removed instead.
    """
    deleted = {key for key in keys if inventory.get(key)}
    set_terminating(inventory, deleted)
    owners = set()
    for kind in _OWNERS_FIRST:
        for key in sorted(key for key in deleted if key[0] == kind):
            if dependents := set(map(key_of, _dependents(inventory, key))):
                owners.add(key)
                deleted |= dependents
                set_terminating(inventory, dependents)
    for key in sorted(deleted - owners):
        obj = inventory.get(key) or {}
        if key[0] in _OWNERS_FIRST or _is_infrastructure_deleted_alone(inventory, obj):
            inventory.remove(key)
    return deleted


def prune(
    inventory: Inventory,
    clusters: Iterable[ClusterObjects],
    declared: Set[Key],
    spared: Set[Key] = frozenset(),
) -> list[tuple[Key, Finding]]:
    """Deletes those members of the clusters that are neither declared nor spared.

    Returns the findings for the user, each with the key of its cluster's control plane.
    """
    undeclared: dict[Key, dict[Key, str]] = {}
    kept: dict[Key, dict[Key, str]] = {}
    for objects in clusters:
        cluster_key = key_of(objects.control_plane)
        for obj in (one for one in members(objects) if not is_deleting(one)):
            group = kept if key_of(obj) in declared or key_of(obj) in spared else undeclared
            group.setdefault(cluster_key, {})[key_of(obj)] = title(obj)

    protected = {
        cluster_key: field
        for cluster_key, titles in undeclared.items()
        if (field := protection_of(inventory.get(cluster_key) or {}))
        if any(map(is_protectable, titles))
    }
    deleted = delete(
        inventory,
        (key for cluster_key in undeclared.keys() - protected for key in undeclared[cluster_key]),
    )
    findings: list[tuple[Key, Finding]] = []
    for cluster_key, titles in undeclared.items():
        listed = ", ".join(titles.values())
        if field := protected.get(cluster_key, ""):
            message = (
                f"Kubernetes would refuse to prune {listed}. Add them to the files, or first set "
                f"{field} of {cluster_key[0]} {cluster_key[2]} to false."
            )
            findings.append((cluster_key, Finding("DeletionProtection", message, blocks=True)))
            continue
        message = f"Not in the files, so planned as deleted: {listed}."
        for keys, label in ((declared, "In the files"), (spared, "Not pruned")):
            own = kept.get(cluster_key, {}).items()
            if cascaded := [name for key, name in own if key in deleted and key in keys]:
                message += f" {label}, but deleted with their owners: {', '.join(cascaded)}."
        findings.append((cluster_key, Finding("Pruned", message)))
    return findings


def set_terminating(inventory: Inventory, keys: Iterable[Key]) -> None:
    for obj in filter(None, map(inventory.get, keys)):
        inventory.add(terminating(obj))


def terminating(obj: Json) -> Json:
    return merge_patch(obj, _TERMINATING)


def _dependents(inventory: Inventory, key: Key) -> list[Json]:
    """The objects that are deleted along with this Cluster or MachinePool."""
    owner = inventory.get(key) or {}
    if is_self_managed(owner):
        return _self_managed_dependents(inventory, owner)
    if owner["kind"] == kinds.CLUSTER.name:
        found = grouping.around_cluster(inventory, grouping.Key(*key))
        control_plane = inventory.get(grouping.control_plane_key(owner))
        if control_plane and grouping.cluster_of(inventory, control_plane) is not owner:
            control_plane = None
        return list(filter(None, [control_plane, found.managed_cluster, *found.machine_pools]))
    cluster_key, named = grouping.named_cluster(owner), grouping.pool_key(owner)
    if cluster_key is None:
        return []
    found = grouping.around_cluster(inventory, cluster_key)
    candidates = (one for one in found.machine_pools if grouping.pool_key(one) == named)
    is_owner = grouping.claimant(candidates) is owner
    return [pool for pool in found.pools if is_owner and key_of(pool) == named]


def _self_managed_dependents(inventory: Inventory, owner: Json) -> list[Json]:
    key = self_managed.infrastructure_key(owner)
    if key is None or (obj := inventory.get(key)) is None:
        return []
    if owner["kind"] == kinds.MACHINE_POOL.name:
        return [obj] if self_managed.owner_of(inventory, key) is owner else []
    found = inventory.around(obj)
    return [each for each in members(found) if each is not owner] if found.cluster is owner else []


def _is_infrastructure_deleted_alone(inventory: Inventory, obj: Json) -> bool:
    """Whether this is an infrastructure object with no finalizer, deleted without its Cluster.

    It then disappears immediately. If its Cluster is deleted, it goes last.
    """
    is_kept = registry.frontend_of(obj).infrastructure_finalizer
    if is_kept or registry.role_of(obj["kind"]) is not Role.INFRASTRUCTURE:
        return False
    return not is_deleting(grouping.cluster_of(inventory, obj) or {})
