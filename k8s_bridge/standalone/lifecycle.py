"""Sets the owner references of a cluster's objects, and cascades deletion along them."""

from cluster_model.frontends import capi
from cluster_model.frontends.metadata import (
    Key,
    annotations_of,
    finalizers_of,
    is_deleting,
    key_of,
    labels_of,
    name_of,
    owners_of,
    uid_of,
)
from cluster_model.names import (
    CLUSTER_FINALIZER,
    CLUSTER_NAME_LABEL,
    MACHINE_POOL_FINALIZER,
    VERIFIED_ANNOTATION,
)
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, metadata_patches, provider_status, relations
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.kinds import CLUSTER
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Delete, Edit, Patch

_ORPHAN_FINALIZER = "orphan"


def links_needed(scope: ClusterScope) -> list[Patch]:
    """Finalizers, labels and owner references, and the outputs that core copies upwards."""
    cluster, label = scope.cluster, metadata_patches.cluster_name_label(scope)
    patches = provider_status.copy_endpoint(scope, cluster)
    if cluster:
        patches += edits.patch(cluster, _finalizer(scope, cluster, CLUSTER_FINALIZER))
    if obj := scope.control_plane:
        patches += edits.patch(obj, _owner_references(obj, cluster if scope.linked else None))
    if obj := scope.managed_cluster:
        patches += edits.patch(obj, label, _owner_references(obj, cluster))
    for obj in scope.machine_pools:
        finalizer = _finalizer(scope, obj, MACHINE_POOL_FINALIZER)
        provider_ids = capi.provider_ids_of(scope.pool_of(obj))
        nodes = {} if provider_ids is None else capi.provider_ids_patch(provider_ids)
        patches += edits.patch(obj, finalizer, label, _owner_references(obj, cluster), nodes)
    for obj in scope.pools:
        patches += edits.patch(obj, _owner_references(obj, scope.machine_pool_of(obj)))
    return patches


def cascade(scope: ClusterScope) -> list[Edit]:
    """The next writes for each Cluster or MachinePool that is being deleted."""
    writes: list[Edit] = []
    for owner in filter(None, (scope.cluster, *scope.machine_pools)):
        if not is_deleting(owner) or scope.paused(owner):
            continue
        if remaining := awaited_by(scope, owner):
            # The admission policy would refuse. A terminating namespace deletes them by itself.
            if not scope.protected:
                writes += [Delete(obj) for obj in remaining if not is_deleting(obj)]
        elif uid_of(owner) not in scope.owner_uids:
            # While a former dependent still names this owner, removing it would delete that too.
            finalizer = CLUSTER_FINALIZER if owner["kind"] == CLUSTER else MACHINE_POOL_FINALIZER
            writes += edits.remove_finalizers(owner, finalizer)
    return writes


def awaited_by(scope: ClusterScope, owner: Json) -> list[Json]:
    """The objects that must be deleted next, before this Cluster or MachinePool."""

    def owned(*objects: Json | None) -> list[Json]:
        return [obj for obj in objects if obj and (is_deleting(obj) or _is_owned_by(obj, owner))]

    # `--cascade=orphan` adds this finalizer until the dependents' references have been removed.
    if _ORPHAN_FINALIZER in finalizers_of(owner):
        return []
    if owner["kind"] != CLUSTER:
        return owned(scope.pool_of(owner))
    first = owned(scope.control_plane if scope.linked else None, *scope.machine_pools)
    return first or owned(scope.managed_cluster)


def owners_to_check(scope: ClusterScope) -> set[Key]:
    """Owners whose reference was removed from a reconciled object, perhaps to orphan it.

    Adding the reference again from a stale cache would turn that into a cascading deletion.
    """
    pairs = [
        (scope.control_plane, scope.cluster if scope.linked else None),
        *((obj, scope.cluster) for obj in (scope.managed_cluster, *scope.machine_pools)),
        *((pool, scope.machine_pool_of(pool)) for pool in scope.pools),
    ]
    return {
        key_of(owner)
        for obj, owner in pairs
        if obj
        and owner
        and _was_reconciled(obj)
        and not is_deleting(owner)
        and not _is_owned_by(obj, owner)
    }


def _was_reconciled(obj: Json) -> bool:
    """The patch that adds an owner adds one of these marks too. The CRDs default `status`."""
    marked = VERIFIED_ANNOTATION in annotations_of(obj) or CLUSTER_NAME_LABEL in labels_of(obj)
    return marked or bool(conditions.stored(obj))


def _is_owned_by(obj: Json, owner: Json) -> bool:
    return any(reference["uid"] == uid_of(owner) for reference in relations.core_owners(obj))


def _finalizer(scope: ClusterScope, obj: Json, name: str) -> Json:
    return {} if scope.paused(obj) else edits.finalizers(obj, [name])


def _owner_references(obj: Json, owner: Json | None) -> Json:
    """The desired owner references. An earlier owner is dropped, or its deletion would cascade."""
    references = owners_of(obj)
    outdated = [
        one for one in relations.core_owners(obj) if owner is None or one["uid"] != uid_of(owner)
    ]
    kept = [one for one in references if one not in outdated]
    if owner and not is_deleting(owner) and all(one["uid"] != uid_of(owner) for one in kept):
        reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"]}
        kept.append({**reference, "name": name_of(owner), "uid": uid_of(owner)})
    return {"metadata": {"ownerReferences": kept or None}}
