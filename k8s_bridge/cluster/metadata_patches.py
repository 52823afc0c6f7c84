"""The finalizers, labels and annotations that a cluster's objects need, with or without core."""

from cluster_model.contract.conditions import PAUSED
from cluster_model.crds import PROTECTION_LABEL
from cluster_model.frontends import capi, registry
from cluster_model.frontends.metadata import annotations_of, is_deleting
from cluster_model.names import CLUSTER_NAME_LABEL, REPLICAS_MANAGED_BY_ANNOTATION
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, infrastructure
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.kinds import workflow_finalizers
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch

BLOCK_MOVE_ANNOTATION = "clusterctl.cluster.x-k8s.io/block-move"
MANAGER = capi.REPLICAS_MANAGER
_MAX_LABEL = 63


def needed(scope: ClusterScope) -> list[Patch]:
    patches = []
    if control_plane := scope.control_plane:
        patches += _control_plane(scope, control_plane)
    if scope.managed_cluster:
        patches += _infrastructure(scope, scope.managed_cluster)
    for pool in scope.pools:
        patches += _pool(scope, pool)
    for machine_pool in scope.machine_pools:
        patches += _machine_pool(scope, machine_pool)
    protection = edits.labels({PROTECTION_LABEL: "true" if scope.protected else None})
    for member in scope.protectable:
        patches += edits.patch(member, protection)
    return patches


def lacks_finalizer(scope: ClusterScope) -> bool:
    """Whether a signal now could create something in Azure that no finalizer covers."""
    holder = scope.entry_holder
    if holder and _wants_finalizer(scope, holder) and not infrastructure.has_finalizer(holder):
        return True
    return not scope.has_finalizer or any(
        _wants_finalizer(scope, pool) and not registry.has_pool_finalizer(pool)
        for pool in scope.pools
    )


def cluster_name_label(scope: ClusterScope) -> Json:
    fits = 0 < len(scope.cluster_name) <= _MAX_LABEL
    return edits.labels({CLUSTER_NAME_LABEL: scope.cluster_name}) if fits else {}


def replicas_manager(machine_pool: Json) -> str:
    """The value of replicas-managed-by that means the AKS autoscaler for this MachinePool."""
    return registry.for_kind(capi.referenced_kind(machine_pool, capi.Role.POOL)).replicas_manager


def _control_plane(scope: ClusterScope, control_plane: Json) -> list[Patch]:
    finalizers: Json = {}
    if _wants_finalizer(scope, control_plane):
        current, *outdated = workflow_finalizers(control_plane)
        finalizers = edits.finalizers(control_plane, [current], drop=outdated)
    label = cluster_name_label(scope) if scope.linked else {}
    return edits.patch(control_plane, finalizers, label, _block_move(scope, control_plane))


def _pool(scope: ClusterScope, pool: Json) -> list[Patch]:
    finalizer = registry.frontend_of(pool).pool_finalizer
    return _held_for_control_plane(scope, pool, finalizer, cluster_name_label(scope))


def _infrastructure(scope: ClusterScope, obj: Json) -> list[Patch]:
    finalizer = registry.frontend_of(obj).infrastructure_finalizer
    return _held_for_control_plane(scope, obj, finalizer) if finalizer else []


def _held_for_control_plane(
    scope: ClusterScope, obj: Json, finalizer: str, *more: Json
) -> list[Patch]:
    """Holds an object while a workflow may act on it, and releases it once none can."""
    control_plane = scope.control_plane
    is_gone = control_plane is None or (is_deleting(control_plane) and not scope.has_finalizer)
    if is_gone or (scope.mixed_api_error(obj) and is_deleting(obj)):
        release = edits.finalizers(obj, drop=[finalizer])
        return edits.patch(obj, release, edits.annotations({BLOCK_MOVE_ANNOTATION: None}))
    finalizers = edits.finalizers(obj, [finalizer] if _wants_finalizer(scope, obj) else [])
    return edits.patch(obj, finalizers, *more, _block_move(scope, obj))


def _machine_pool(scope: ClusterScope, machine_pool: Json) -> list[Patch]:
    manager = annotations_of(machine_pool).get(REPLICAS_MANAGED_BY_ANNOTATION)
    own = replicas_manager(machine_pool)
    if manager not in (None, own):
        return []
    pool = scope.pool_of(machine_pool)
    scales = pool is not None and registry.frontend_of(pool).is_autoscaled(pool)
    annotations = edits.annotations({REPLICAS_MANAGED_BY_ANNOTATION: own if scales else None})
    return edits.patch(machine_pool, annotations)


def _wants_finalizer(scope: ClusterScope, obj: Json) -> bool:
    part = scope.part(obj)
    return part is not None and not (part.deleting or is_deleting(obj) or scope.paused(obj))


def _block_move(scope: ClusterScope, obj: Json) -> Json:
    """`clusterctl move` waits for this annotation to be removed, once the workflow has paused."""
    if not scope.paused(obj):
        return {} if is_deleting(obj) else edits.annotations({BLOCK_MOVE_ANNOTATION: "true"})
    workflow_paused = any(
        one and scope.is_current(one) and conditions.is_true(one, PAUSED)
        for one in (obj, scope.control_plane)
    )
    return edits.annotations({BLOCK_MOVE_ANNOTATION: None}) if workflow_paused else {}
