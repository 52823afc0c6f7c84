"""The data that `list` and `status` show for a cluster, as `-o json` prints it."""

import os
from collections.abc import Collection
from datetime import UTC, datetime
from urllib.parse import quote

from aksflow.clusters import self_managed_summaries as self_managed
from aksflow.clusters.state import condition, held, phase_of, readiness_of
from aksflow.inventory import Inventory, cluster_name, lacks_control_plane
from aksflow.selfmanaged.cluster import SelfManagedCluster
from aksflow.terminal import count
from cluster_model.contract import conditions
from cluster_model.contract.gates import HoldReason
from cluster_model.frontends import links, registry
from cluster_model.frontends.entries.entry import EntryKey, entries_of
from cluster_model.frontends.metadata import is_deleting, name_of, namespace_of, text, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.resources.types import RESOURCES_READY
from cluster_model.rollout import power
from cluster_model.status import last_known
from cluster_model.wire import Json


def all_clusters(inventory: Inventory) -> list[Json]:
    rows = list(map(summary, inventory.all_clusters()))
    rows += [dangling(obj, inventory.why_unlisted(obj)) for obj in inventory.dangling_clusters()]
    return sorted(rows, key=lambda row: (row["namespace"], row["name"]))


def summary(objects: ClusterObjects) -> Json:
    control_plane, readiness = objects.control_plane, readiness_of(objects)
    row = {
        "namespace": namespace_of(control_plane),
        "name": cluster_name(objects),
        "version": text(control_plane, "status", "version"),
        "declaredVersion": registry.outline_of(control_plane).version,
        "nodes": sum(dig(pool, "status", "replicas") or 0 for pool in objects.pools),
        "phase": phase_of(objects),
        "ready": readiness.reached,
        "reason": readiness.reason,
        "message": readiness.message,
        "held": held(control_plane),
        "created": text(control_plane, "metadata", "creationTimestamp"),
    }
    return row | (self_managed.summary(objects) if isinstance(objects, SelfManagedCluster) else {})


def details(objects: ClusterObjects, events: list[Json]) -> Json:
    control_plane = objects.control_plane
    status = control_plane.get("status") or {}
    advisory = (
        conditions.SUBNET_ACCESS,
        conditions.LOAD_BALANCER,
        conditions.IN_SYNC,
        conditions.VERSION_SUPPORTED,
    )
    owners = {link.name: obj for obj in objects.machine_pools if (link := links.pool_of(obj))}
    stalled = (condition(holder, conditions.STALLED) for holder in objects.provider_objects)
    stalls = {each["reason"] for each in stalled if each and each["status"] == "True"}
    if isinstance(objects, SelfManagedCluster):
        parts, own = tuple(self_managed.STEPS), self_managed.details(objects)
    else:
        pools = [_pool(pool, owners.get(name_of(pool))) for pool in objects.pools]
        parts, own = conditions.CONTROL_PLANE_PARTS, {"pools": pools}
    return summary(objects) | {
        "location": registry.outline_of(control_plane).location,
        "resourceID": status.get("resourceID", ""),
        "workflowURL": workflow_url(status.get("workflowID", "")),
        "workflowID": status.get("workflowID", ""),
        "upgrade": status.get("upgrade"),
        "powerSchedule": _power_schedule(control_plane),
        "controlPlane": condition(control_plane, conditions.READY),
        "activities": status.get("activities") or [],
        "steps": list(map(_step, _conditions(control_plane, parts))),
        "advisories": [c for c in _conditions(control_plane, advisory) if c["status"] != "True"],
        **own,
        "resourcesReady": condition(control_plane, RESOURCES_READY),
        "resources": [
            entry for holder in objects.provider_objects for entry in _entries(holder, stalls)
        ],
        "events": [
            {"time": e.get("lastTimestamp")}
            | {k: e.get(k, "") for k in ("type", "reason", "message")}
            for e in events
        ],
    }


def explanation(row: Json) -> str:
    """Why the cluster in this summary is not Ready, on one line. Empty if it is."""
    text = f"{row['reason']}: {row['message']}" if row["reason"] else ""
    if hold := row.get("held"):
        own = "" if row["reason"] in ("", *HoldReason) else f"{text.rstrip('.')}. "
        text = f"{own}{hold['reason']}: {first_step(hold['steps'])}. {hold['message']}"
    return " ".join(text.split())


def first_step(steps: list[Json]) -> str:
    first, *rest = steps
    return str(first["summary"]) + (f", and {count(len(rest), 'more step')}" if rest else "")


def workflow_url(workflow_id: str) -> str:
    ui = os.environ.get("AKSFLOW_UI_URL", "").rstrip("/")
    namespace = quote(os.environ.get("TEMPORAL_NAMESPACE") or "default", safe="")
    path = f"namespaces/{namespace}/workflows/{quote(workflow_id, safe='')}"
    return f"{ui}/{path}" if ui and workflow_id else ""


def age(timestamp: str, now: datetime) -> float:
    return (now - datetime.fromisoformat(timestamp)).total_seconds()


def dangling(cluster: Json, unlisted: Exception | None = None) -> Json:
    """The summary of a Cluster without a control plane, which is normal late in a deletion.

    `unlisted` is the error if its control plane's kind could not be listed.
    """
    phase, reason, message = "Pending", "DanglingReference", lacks_control_plane(cluster)
    if is_deleting(cluster):
        phase, reason, message = "Deleting", "Deleting", "The cluster is being deleted"
    elif unlisted:
        phase, reason, message = "Unknown", "NotListed", str(unlisted)
    return {
        "namespace": namespace_of(cluster),
        "name": name_of(cluster),
        "version": "",
        "declaredVersion": "",
        "nodes": 0,
        "phase": phase,
        "ready": False,
        "reason": reason,
        "message": message,
        "held": None,
        "created": text(cluster, "metadata", "creationTimestamp"),
    }


def _power_schedule(control_plane: Json) -> Json | None:
    if (scheduled := power.scheduled(control_plane, datetime.now(UTC))) is None:
        return None
    return {
        "power": scheduled.power,
        "until": scheduled.until and f"{scheduled.until:%FT%TZ}",
        "overriddenBy": registry.outline_of(control_plane).power or None,
        "overriddenIn": registry.frontend_of(control_plane).power_setting,
    }


def _conditions(obj: Json, names: tuple[str, ...]) -> list[Json]:
    return list(filter(None, (condition(obj, name) for name in names)))


def _step(entry: Json) -> Json:
    last = last_known.state_of(entry) if entry["status"] == "Unknown" else None
    return entry | {"lastKnown": last._asdict() if last else None}


def _entries(holder: Json, stalls: Collection[str]) -> list[Json]:
    """The state of each entry. `stalls` are the reasons of the cluster's Stalled conditions."""
    reported = {
        EntryKey(text(each, "resource", "kind"), text(each, "resource", "name")): each
        for each in dig(holder, "status", "resources") or ()
    }
    return [
        {
            "kind": key.kind,
            "name": key.name,
            "object": title(holder),
            "ready": dig(reported.get(key), "ready"),
            "reason": text(reported.get(key), "reason"),
            "message": text(reported.get(key), "message"),
            "stalled": text(reported.get(key), "reason") in stalls,
        }
        for key in (entry.key for entry in entries_of(holder))
    ]


def _pool(pool: Json, machine_pool: Json | None) -> Json:
    outline = registry.pool_outline_of(pool)
    return {
        "name": outline.name,
        "mode": outline.mode,
        "size": outline.size,
        "nodes": dig(pool, "status", "replicas") or 0,
        "declaredNodes": dig(machine_pool, "spec", "replicas"),
        "scaling": outline.scaling,
        "version": text(pool, "status", "version"),
        "ready": condition(pool, conditions.READY),
    }
