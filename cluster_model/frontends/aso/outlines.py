"""Reads the outline of a control plane or a pool from its entry and its annotations."""

from cluster_model import names
from cluster_model.frontends import annotations
from cluster_model.frontends.aso import settings
from cluster_model.frontends.entries import catalog
from cluster_model.frontends.entries.entry import first_of_kind
from cluster_model.frontends.entries.settings import MANAGE, SKIP
from cluster_model.frontends.metadata import annotation, name_of, text
from cluster_model.frontends.outlines import ControlPlaneOutline, PoolOutline
from cluster_model.nested import dig
from cluster_model.wire import Json


def of_control_plane(obj: Json) -> ControlPlaneOutline:
    entry = _main_entry(obj, catalog.CLUSTER)
    return ControlPlaneOutline(
        version=text(obj, "spec", "version") or text(entry, "spec", "kubernetesVersion"),
        location=text(entry, "spec", "location"),
        power=settings.power_state_of(obj) or "",
        corrects_drift=settings.corrects_drift(obj),
        is_orphaned=_is_orphaned(obj, entry),
    )


def of_pool(obj: Json) -> PoolOutline:
    entry = _main_entry(obj, catalog.POOL)
    spec = entry.get("spec")
    is_autoscaled = dig(spec, "enableAutoScaling") is True
    scaling = {"minSize": dig(spec, "minCount"), "maxSize": dig(spec, "maxCount")}
    return PoolOutline(
        name=text(spec, "azureName") or name_of(entry) or name_of(obj),
        mode=text(spec, "mode") or "User",
        size=text(spec, "vmSize"),
        scaling=scaling if is_autoscaled else None,
        has_fixed_count=not is_autoscaled and text(spec, "scaleSetPriority") != "Spot",
        drain_policy=_setting(obj, entry, names.DRAIN_POLICY_ANNOTATION),
        is_read_only=annotation(entry, names.RECONCILE_POLICY_ANNOTATION) == SKIP,
        is_orphaned=_is_orphaned(obj, entry),
    )


def _main_entry(obj: Json, kind: catalog.EntryKind) -> Json:
    entry = first_of_kind(obj, kind)
    return entry.raw if entry else {}


def _setting(obj: Json, entry: Json, name: str) -> str:
    return annotation(obj, name) or annotation(entry, name)


def _is_orphaned(obj: Json, entry: Json) -> bool:
    is_detached = annotation(entry, names.RECONCILE_POLICY_ANNOTATION) not in ("", MANAGE)
    source = obj if annotation(obj, names.DELETION_POLICY_ANNOTATION) else entry
    return is_detached or annotations.is_orphaned(source)
