"""Ties a Cluster and its MachinePools to what they refer to, and deletes them together."""

from cluster_model.names import CLUSTER_FINALIZER, MACHINE_POOL_FINALIZER
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import cluster_metadata, provider_status, relations
from k8s_bridge.cluster.cluster_scope import ClusterScope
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
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Delete, Edit, Patch

_ORPHAN_FINALIZER = "orphan"


def links_needed(scope: ClusterScope) -> list[Patch]:
    """Finalizers, labels and owner references, and the outputs that core copies upwards."""
    cluster, label = scope.cluster, cluster_metadata.cluster_name_label(scope)
    patches = provider_status.copy_endpoint(scope, cluster)
    if cluster:
        patches += edits.patch(cluster, _finalizer(scope, cluster, CLUSTER_FINALIZER))
    if obj := scope.control_plane:
        patches += edits.patch(obj, _owned_by(obj, cluster if scope.linked else None))
    if obj := scope.managed_cluster:
        patches += edits.patch(obj, label, _owned_by(obj, cluster))
    for obj in scope.machine_pools:
        hold = _finalizer(scope, obj, MACHINE_POOL_FINALIZER)
        provider_ids = dig(scope.pool_of(obj), "spec", "providerIDList")
        nodes = {} if provider_ids is None else {"spec": {"providerIDList": provider_ids}}
        patches += edits.patch(obj, hold, label, _owned_by(obj, cluster), nodes)
    for obj in scope.pools:
        patches += edits.patch(obj, _owned_by(obj, scope.machine_pool_of(obj)))
    return patches


def cascade(scope: ClusterScope) -> list[Edit]:
    """The next steps in the deletion of whatever is being deleted."""
    steps: list[Edit] = []
    for owner in filter(None, (scope.cluster, *scope.machine_pools)):
        if not is_deleting(owner) or scope.paused(owner):
            continue
        if remaining := awaited_by(scope, owner):
            # The admission policy would refuse. A terminating namespace deletes them by itself.
            if not scope.protected:
                steps += [Delete(obj) for obj in remaining if not is_deleting(obj)]
        elif uid_of(owner) not in scope.owner_uids:
            # Until here, garbage collection could have taken something that it no longer names.
            finalizer = CLUSTER_FINALIZER if owner["kind"] == CLUSTER else MACHINE_POOL_FINALIZER
            steps += edits.patch(owner, edits.finalizers(owner, drop=[finalizer]))
    return steps


def awaited_by(scope: ClusterScope, owner: Json) -> list[Json]:
    """What has to go next, before this Cluster or MachinePool may."""

    def owned(*objects: Json | None) -> list[Json]:
        return [obj for obj in objects if obj and (is_deleting(obj) or _names(obj, owner))]

    # `--cascade=orphan` adds this finalizer until the dependents' references have been removed.
    if _ORPHAN_FINALIZER in finalizers_of(owner):
        return []
    if owner["kind"] != CLUSTER:
        return owned(scope.pool_of(owner))
    first = owned(scope.control_plane if scope.linked else None, *scope.machine_pools)
    return first or owned(scope.managed_cluster)


def owners_to_check(scope: ClusterScope) -> set[Key]:
    """Owners that an established object has stopped naming, which may mean that it is orphaned.

    Naming them again on the word of a lagging cache would turn that into a cascading deletion.
    """
    pairs = [
        (scope.control_plane, scope.cluster if scope.linked else None),
        *((obj, scope.cluster) for obj in (scope.managed_cluster, *scope.machine_pools)),
        *((pool, scope.machine_pool_of(pool)) for pool in scope.pools),
    ]
    return {
        key_of(owner)
        for obj, owner in pairs
        if obj and owner and status_of(obj) and not is_deleting(owner) and not _names(obj, owner)
    }


def _names(obj: Json, owner: Json) -> bool:
    return any(reference["uid"] == uid_of(owner) for reference in relations.core_owners(obj))


def _finalizer(scope: ClusterScope, obj: Json, name: str) -> Json:
    return {} if scope.paused(obj) else edits.finalizers(obj, [name])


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
