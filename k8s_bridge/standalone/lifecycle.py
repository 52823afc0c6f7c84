"""Ties a Cluster and its MachinePools to what they refer to, and deletes them together."""

from cluster_model.names import CLUSTER_FINALIZER, MACHINE_POOL_FINALIZER
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge import edits, marks, provider_status, relations
from k8s_bridge.edits import Delete, Edit, Patch
from k8s_bridge.family import Family
from k8s_bridge.kinds import (
    CLUSTER,
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    name_of,
    status_of,
    uid_of,
)

_ORPHAN_FINALIZER = "orphan"


def ties(family: Family) -> list[Patch]:
    """Finalizers, labels and owner references, and the outputs that core copies upwards."""
    cluster, label = family.cluster, marks.cluster_name_label(family)
    patches = provider_status.copy_endpoint(family, cluster)
    if cluster:
        patches += edits.patch(cluster, _finalizer(family, cluster, CLUSTER_FINALIZER))
    if obj := family.control_plane:
        patches += edits.patch(obj, _owned_by(obj, cluster if family.linked else None))
    if obj := family.managed_cluster:
        patches += edits.patch(obj, label, _owned_by(obj, cluster))
    for obj in family.machine_pools:
        hold = _finalizer(family, obj, MACHINE_POOL_FINALIZER)
        provider_ids = dig(family.pool_of(obj), "spec", "providerIDList")
        nodes = {} if provider_ids is None else {"spec": {"providerIDList": provider_ids}}
        patches += edits.patch(obj, hold, label, _owned_by(obj, cluster), nodes)
    for obj in family.pools:
        patches += edits.patch(obj, _owned_by(obj, family.machine_pool_of(obj)))
    return patches


def cascade(family: Family) -> list[Edit]:
    """The next steps in the deletion of whatever is being deleted."""
    steps: list[Edit] = []
    for owner in filter(None, (family.cluster, *family.machine_pools)):
        if not is_deleting(owner) or family.paused(owner):
            continue
        if remaining := awaited_by(family, owner):
            # The admission policy would refuse. A terminating namespace deletes them by itself.
            if not family.protected:
                steps += [Delete(obj) for obj in remaining if not is_deleting(obj)]
        elif uid_of(owner) not in family.owner_uids:
            # Until here, garbage collection could have taken something that it no longer names.
            finalizer = CLUSTER_FINALIZER if owner["kind"] == CLUSTER else MACHINE_POOL_FINALIZER
            steps += edits.patch(owner, edits.finalizers(owner, drop=[finalizer]))
    return steps


def awaited_by(family: Family, owner: Json) -> list[Json]:
    """What has to go next, before this Cluster or MachinePool may."""

    def owned(*objects: Json | None) -> list[Json]:
        return [obj for obj in objects if obj and (is_deleting(obj) or _names(obj, owner))]

    # `--cascade=orphan` adds this finalizer until the dependents' references have been removed.
    if _ORPHAN_FINALIZER in finalizers_of(owner):
        return []
    if owner["kind"] != CLUSTER:
        return owned(family.pool_of(owner))
    first = owned(family.control_plane if family.linked else None, *family.machine_pools)
    return first or owned(family.managed_cluster)


def owners_to_check(family: Family) -> set[Key]:
    """Owners that an established object has stopped naming, which may mean that it is orphaned.

    Naming them again on the word of a lagging cache would turn that into a cascading deletion.
    """
    pairs = [
        (family.control_plane, family.cluster if family.linked else None),
        *((obj, family.cluster) for obj in (family.managed_cluster, *family.machine_pools)),
        *((pool, family.machine_pool_of(pool)) for pool in family.pools),
    ]
    return {
        key_of(owner)
        for obj, owner in pairs
        if obj and owner and status_of(obj) and not is_deleting(owner) and not _names(obj, owner)
    }


def _names(obj: Json, owner: Json) -> bool:
    return any(reference["uid"] == uid_of(owner) for reference in relations.core_owners(obj))


def _finalizer(family: Family, obj: Json, name: str) -> Json:
    return {} if family.paused(obj) else edits.finalizers(obj, [name])


def _owned_by(obj: Json, owner: Json | None) -> Json:
    """Any earlier owner is dropped, or deleting that one would take this object along."""
    references = dig(obj, "metadata", "ownerReferences") or []
    outdated = [
        one for one in relations.core_owners(obj) if owner is None or one["uid"] != uid_of(owner)
    ]
    kept = [one for one in references if one not in outdated]
    if owner and not is_deleting(owner) and all(one["uid"] != uid_of(owner) for one in kept):
        reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"]}
        kept.append({**reference, "name": name_of(owner), "uid": uid_of(owner)})
    return {"metadata": {"ownerReferences": kept or None}}
