"""The objects as they would stand after a deletion, for `plan --destroy` and `plan --prune`."""

from collections.abc import Iterable, Set

from aksflow.inventory import Inventory, Key, key_of, members
from aksflow.preview.outcome import Finding
from cluster_model.api import kinds
from cluster_model.frontends import grouping
from cluster_model.frontends.metadata import is_deleting, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig, merge_patch
from cluster_model.wire import Json

_TERMINATING = {"metadata": {"deletionTimestamp": "1970-01-01T00:00:00Z"}}
_OWNERS_FIRST = (kinds.CLUSTER.name, kinds.MACHINE_POOL.name)


def delete(inventory: Inventory, keys: Iterable[Key]) -> set[Key]:
    """Marks these objects and their dependents as terminating, and returns the keys of all.

    One that would be gone at once, such as the old MachinePool of a rename, is removed instead.
    """
    deleted = {key for key in keys if inventory.get(key)}
    _mark(inventory, deleted)
    owners = set()
    for kind in _OWNERS_FIRST:
        for key in sorted(key for key in deleted if key[0] == kind):
            if dependents := set(map(key_of, _dependents(inventory, key))):
                owners.add(key)
                deleted |= dependents
                _mark(inventory, dependents)
    for key in sorted(deleted - owners):
        obj = inventory.get(key) or {}
        if key[0] in _OWNERS_FIRST or _is_unwaited_infrastructure(inventory, obj):
            inventory.remove(key)
    return deleted


def prune(
    inventory: Inventory, clusters: Iterable[ClusterObjects], declared: Set[Key]
) -> list[tuple[Key, Finding]]:
    """Deletes those members of the clusters that are not declared.

    Returns what to tell the user, each with the key of its cluster's control plane.
    """
    lacking: dict[Key, dict[Key, str]] = {}
    kept: dict[Key, dict[Key, str]] = {}
    for objects in clusters:
        home = key_of(objects.control_plane)
        for obj in (one for one in members(objects) if not is_deleting(one)):
            group = kept if key_of(obj) in declared else lacking
            group.setdefault(home, {})[key_of(obj)] = title(obj)

    protected = {home for home in lacking if dig(inventory.get(home), "spec", "deletionProtection")}
    deleted = delete(
        inventory, (key for home in lacking.keys() - protected for key in lacking[home])
    )
    findings = []
    for home, titles in lacking.items():
        listed = ", ".join(titles.values())
        if home in protected:
            message = (
                f"Kubernetes would refuse to prune {listed}. Add them to the files, or first set "
                f"spec.deletionProtection of {home[0]} {home[2]} to false."
            )
            findings.append((home, Finding("DeletionProtection", message, blocks=True)))
            continue
        message = f"Not in the files, so planned as deleted: {listed}."
        if along := [name for key, name in kept.get(home, {}).items() if key in deleted]:
            message += f" Deleted with their owners, though in the files: {', '.join(along)}."
        findings.append((home, Finding("Pruned", message)))
    return findings


def _mark(inventory: Inventory, keys: Iterable[Key]) -> None:
    for obj in filter(None, map(inventory.get, keys)):
        inventory.add(merge_patch(obj, _TERMINATING))


def _dependents(inventory: Inventory, key: Key) -> list[Json]:
    """What deleting this Cluster or MachinePool deletes too."""
    owner = inventory.get(key) or {}
    if owner["kind"] == kinds.CLUSTER.name:
        found = grouping.around_cluster(inventory, grouping.Key(*key))
        control_plane = inventory.get(grouping.control_plane_key(owner))
        if control_plane and grouping.cluster_of(inventory, control_plane) is not owner:
            control_plane = None
        return list(filter(None, [control_plane, found.managed_cluster, *found.machine_pools]))
    home, named = grouping.named_cluster(owner), grouping.pool_key(owner)
    if home is None:
        return []
    found = grouping.around_cluster(inventory, home)
    rivals = (one for one in found.machine_pools if grouping.pool_key(one) == named)
    is_owner = grouping.claimant(rivals) is owner
    return [pool for pool in found.pools if is_owner and key_of(pool) == named]


def _is_unwaited_infrastructure(inventory: Inventory, obj: Json) -> bool:
    """An AzureManagedCluster has no finalizer, but its own Cluster's deletion takes it last."""
    if obj["kind"] != kinds.MANAGED_CLUSTER.name:
        return False
    return not is_deleting(grouping.cluster_of(inventory, obj) or {})
