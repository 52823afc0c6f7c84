"""The finalizers, labels and annotations that a cluster's objects need, with or without core."""

from cluster_model.conditions import PAUSED
from cluster_model.crds import PROTECTION_LABEL
from cluster_model.names import (
    CLUSTER_NAME_LABEL,
    CONTROL_PLANE_FINALIZER,
    POOL_FINALIZER,
    REPLICAS_MANAGED_BY_ANNOTATION,
)
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge import conditions, edits
from k8s_bridge.edits import Patch
from k8s_bridge.family import Family
from k8s_bridge.kinds import annotations_of, finalizers_of, is_deleting

BLOCK_MOVE_ANNOTATION = "clusterctl.cluster.x-k8s.io/block-move"
MANAGER = "aksflow"
_MAX_LABEL = 63


def needed(family: Family) -> list[Patch]:
    patches = []
    if control_plane := family.control_plane:
        patches += _control_plane(family, control_plane)
    for pool in family.pools:
        patches += _pool(family, pool)
    for machine_pool in family.machine_pools:
        patches += _machine_pool(family, machine_pool)
    protection = edits.labels({PROTECTION_LABEL: "true" if family.protected else None})
    for member in family.members:
        if member is not family.control_plane:
            patches += edits.patch(member, protection)
    return patches


def lacks_finalizer(family: Family) -> bool:
    """Whether a signal now could make something in Azure that no finalizer answers for."""
    return not family.served or any(
        _wants_finalizer(family, pool) and POOL_FINALIZER not in finalizers_of(pool)
        for pool in family.pools
    )


def cluster_name_label(family: Family) -> Json:
    fits = 0 < len(family.cluster_name) <= _MAX_LABEL
    return edits.labels({CLUSTER_NAME_LABEL: family.cluster_name}) if fits else {}


def _control_plane(family: Family, control_plane: Json) -> list[Patch]:
    hold: Json = {}
    if _wants_finalizer(family, control_plane):
        # The second is a finalizer that old versions of CAPZ left here.
        hold = edits.finalizers(control_plane, [CONTROL_PLANE_FINALIZER], drop=[POOL_FINALIZER])
    label = cluster_name_label(family) if family.linked else {}
    return edits.patch(control_plane, hold, label, _block_move(family, control_plane))


def _pool(family: Family, pool: Json) -> list[Patch]:
    control_plane = family.control_plane
    if control_plane is None or (is_deleting(control_plane) and not family.served):
        release = edits.finalizers(pool, drop=[POOL_FINALIZER])
        return edits.patch(pool, release, edits.annotations({BLOCK_MOVE_ANNOTATION: None}))
    hold = edits.finalizers(pool, [POOL_FINALIZER] if _wants_finalizer(family, pool) else [])
    return edits.patch(pool, hold, cluster_name_label(family), _block_move(family, pool))


def _machine_pool(family: Family, machine_pool: Json) -> list[Patch]:
    manager = annotations_of(machine_pool).get(REPLICAS_MANAGED_BY_ANNOTATION)
    if manager not in (None, MANAGER):
        return []
    scales = dig(family.pool_of(machine_pool), "spec", "scaling") is not None
    wish = edits.annotations({REPLICAS_MANAGED_BY_ANNOTATION: MANAGER if scales else None})
    return edits.patch(machine_pool, wish)


def _wants_finalizer(family: Family, obj: Json) -> bool:
    part = family.part(obj)
    return part is not None and not (part.deleting or is_deleting(obj) or family.paused(obj))


def _block_move(family: Family, obj: Json) -> Json:
    """`clusterctl move` waits for this to go, so it goes only once the workflow has stopped."""
    if not family.paused(obj):
        return {} if is_deleting(obj) else edits.annotations({BLOCK_MOVE_ANNOTATION: "true"})
    at_rest = any(
        one and family.answered(one) and conditions.is_true(one, PAUSED)
        for one in (obj, family.control_plane)
    )
    return edits.annotations({BLOCK_MOVE_ANNOTATION: None}) if at_rest else {}
