"""Reads the outline of a control plane or a pool from its spec."""

from cluster_model.frontends import annotations, topology
from cluster_model.frontends.metadata import name_of, text
from cluster_model.frontends.outlines import ControlPlaneOutline, PoolOutline
from cluster_model.nested import dig
from cluster_model.wire import Json

_MAY_SET_THE_COUNT = ("scaling", "armOverlay", "asoManagedClustersAgentPoolPatches")


def of_control_plane(obj: Json) -> ControlPlaneOutline:
    spec = obj.get("spec")
    return ControlPlaneOutline(
        version=text(spec, "version"),
        location=text(spec, "location"),
        power=text(spec, "powerState"),
        corrects_drift=text(spec, "driftPolicy") != "Report",
        is_orphaned=text(spec, "deletionPolicy") == "Orphan",
    )


def of_pool(obj: Json) -> PoolOutline:
    spec = obj.get("spec")
    is_spot = text(spec, "scaleSetPriority") == "Spot"
    return PoolOutline(
        name=text(spec, "name") or topology.pool_name(obj) or name_of(obj),
        mode=text(spec, "mode"),
        size=text(spec, "sku"),
        scaling=dig(spec, "scaling"),
        has_fixed_count=not (is_spot or any(dig(spec, name) for name in _MAY_SET_THE_COUNT)),
        drain_policy=text(spec, "drainPolicy"),
        is_orphaned=annotations.is_orphaned(obj),
    )
