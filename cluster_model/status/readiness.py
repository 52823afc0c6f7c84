"""Decides whether a cluster has reached its spec, from its Kubernetes objects alone.

The decision uses generations, condition statuses and reasons. Messages are only passed on.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from cluster_model.contract import conditions
from cluster_model.frontends import capi, registry, topology
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import finalizers_of, is_deleting, name_of, title
from cluster_model.nested import dig
from cluster_model.wire import Json

BRIDGE_FIELD_MANAGER = "aksflow"

_NO_REPORT_REASONS = frozenset(
    {"Queued", "WaitingForWorkflow", "WaitingForWorker", "TemporalUnreachable"}
)
"""Reasons of Reconciling while the bridge waits for the workflow to report on the latest spec."""
WAITING_REASONS = frozenset(
    {
        "WaitingForAzure",
        "WaitingForControlPlane",
        "WaitingForControlPlaneVersion",
        "WaitingForHealthGate",
        "WaitingForNewPools",
        "WaitingForNodes",
        "WaitingForPool",
        "WaitingForPools",
        "WaitingForResource",
        "WaitingForSystemPools",
        "WaitingForWorker",
        "WaitingForWorkflow",
    }
)
"""Reasons of an object that only waits for something else, whose own reason is more useful."""

_STALE_STATUS_REASONS = _NO_REPORT_REASONS | {
    "Paused",
    "PausedBeforeStart",
    "FinalizerRefused",
    "InputUnreadable",
}
"""Reasons of Reconciling that explain why a status is out of date."""
_OWN_STALL_REASONS = frozenset({"Unsupported", "DanglingReference", "NotReferenced"})
"""Any other stall of a Cluster or a MachinePool mirrors that of a provider object."""
_DEFERRED = "MachinePoolsUpgradeDeferred"
_STEADY_PHASES = frozenset({"Ready", "Stopped", "Paused"})


class Objects(Protocol):
    """The objects of one cluster, such as a `ClusterObjects`."""

    @property
    def control_plane(self) -> Json: ...
    @property
    def cluster(self) -> Json | None: ...
    @property
    def managed_cluster(self) -> Json | None: ...
    @property
    def machine_pools(self) -> Sequence[Json]: ...
    @property
    def pools(self) -> Sequence[Json]: ...


@dataclass(frozen=True)
class Readiness:
    """The cluster is still in progress if neither `reached` nor `failed` is set."""

    reached: bool = False
    failed: bool = False
    """The cluster is Stalled or being deleted, so waiting will not help."""
    reason: str = ""
    message: str = ""


def evaluate(objects: Objects) -> Readiness:
    """The cluster's readiness. Ready and Stalled count only once every status is up to date."""
    if is_deleting(objects.control_plane) or is_deleting(objects.cluster):
        return Readiness(failed=True, reason="Deleting", message="The cluster is being deleted")
    for check in (_check_current, _check_stalled, _check_ready, _check_machine_pools, _check_phase):
        if found := check(objects):
            return found
    return Readiness(reached=True)


def is_behind(objects: Objects) -> bool:
    """Whether the workflow has yet to report on an edit."""
    staying = (obj for obj in _core_objects(objects) if not is_deleting(obj))
    return any(map(_has_stale_status, (*_providers(objects), *staying)))


def find_condition(obj: Json | None, condition_type: str) -> Json:
    """The condition as it is stored in status. Empty if the object does not have it."""
    stored = dig(obj, "status", "conditions") or ()
    return next((entry for entry in stored if entry.get("type") == condition_type), {})


def is_true(obj: Json | None, condition_type: str) -> bool:
    return find_condition(obj, condition_type).get("status") == "True"


def is_current(obj: Json) -> bool:
    """Whether the object's status was written for its current generation."""
    return bool(dig(obj, "status", "observedGeneration") == dig(obj, "metadata", "generation"))


def _check_current(objects: Objects) -> Readiness | None:
    # The bridge adds finalizers at once, and leaves a new cluster's status to its first report.
    control_plane = objects.control_plane
    if finalizers_of(control_plane) and not dig(control_plane, "status", "conditions"):
        return Readiness(reason="WaitingForWorkflow", message="The workflow is starting.")
    stale = next(filter(_has_stale_status, (*_providers(objects), *_core_objects(objects))), None)
    if stale is None:
        return None
    reconciling = find_condition(stale, conditions.RECONCILING)
    if reconciling.get("reason") in _STALE_STATUS_REASONS:
        return Readiness(reason=reconciling["reason"], message=reconciling.get("message", ""))
    message = f"Waiting for the status of {title(stale)} to reflect its latest spec"
    return Readiness(reason="StatusPending", message=message)


def _check_stalled(objects: Objects) -> Readiness | None:
    providers = _causes_first(_providers(objects))
    for obj in (*providers, *_core_objects(objects)):
        reason = _reason(obj, conditions.STALLED)
        counts = reason in _OWN_STALL_REASONS or (obj in providers and _phase(objects) == "Stalled")
        if counts and is_true(obj, conditions.STALLED):
            message = find_condition(obj, conditions.STALLED).get("message", "")
            return Readiness(failed=True, reason=reason, message=message)
    return None


def _check_ready(objects: Objects) -> Readiness | None:
    for obj in _causes_first(_providers(objects)):
        if is_deleting(obj) or not is_true(obj, conditions.READY):
            ready = find_condition(obj, conditions.READY)
            message = ready.get("message") or f"{title(obj)} is not Ready"
            return Readiness(reason=ready.get("reason", "Pending"), message=message)
    return None


def _check_machine_pools(objects: Objects) -> Readiness | None:
    pools = set(map(name_of, objects.pools))
    for obj in objects.machine_pools:
        if is_deleting(obj):
            return Readiness(reason="Deleting", message=f"{title(obj)} is being deleted")
        if (pool := _pool_name(obj)) and pool not in pools:
            message = (
                f"{title(obj)} refers to {capi.referenced_kind(obj, Role.POOL)} {pool}, which does "
                "not exist or belongs to another cluster"
            )
            return Readiness(reason="DanglingReference", message=message)
    return None


def _check_phase(objects: Objects) -> Readiness | None:
    """Waits for a steady phase. Ready also has to cover the edits that core has accepted."""
    phase = _phase(objects)
    if phase not in _STEADY_PHASES:
        return Readiness(reason=phase, message=f"The cluster is {phase}")
    if phase != "Ready":
        return None
    if pending := next(_unapplied_machine_pools(objects), None):
        message = f"Waiting for the pool of {title(pending)} to reach its replicas and version"
        return Readiness(reason="StatusPending", message=message)
    return _check_topology(objects.cluster)


def _phase(objects: Objects) -> str:
    return dig(objects.control_plane, "status", "phase") or "Pending"


def _providers(objects: Objects) -> list[Json]:
    """The objects that the workflow reports on. An AzureManagedCluster declares nothing to it."""
    found = [objects.control_plane, *objects.pools]
    obj = objects.managed_cluster
    has_entries = registry.frontend_of(obj).infrastructure_finalizer
    return [*found, obj] if obj and has_entries and not capi.is_externally_managed(obj) else found


def _core_objects(objects: Objects) -> list[Json]:
    return list(filter(None, (objects.cluster, *objects.machine_pools)))


def _causes_first(providers: list[Json]) -> list[Json]:
    """The objects, with those last that only wait for another."""
    return sorted(providers, key=lambda obj: _reason(obj, conditions.READY) in WAITING_REASONS)


def _has_stale_status(obj: Json) -> bool:
    # Editing one object can outdate the status of another, whose generation does not change.
    return not is_current(obj) or _reason(obj, conditions.RECONCILING) in _NO_REPORT_REASONS


def _unapplied_machine_pools(objects: Objects) -> Iterator[Json]:
    """The MachinePools whose replicas or version their pool does not have yet.

    Core Cluster API updates a MachinePool's observedGeneration before the workflow sees the edit.
    """
    if not registry.outline_of(objects.control_plane).corrects_drift:
        return  # Drift is not corrected, so a difference may be permanent.
    pools = {name_of(pool): pool for pool in objects.pools}
    for obj in filter(_has_status_from_core, objects.machine_pools):
        pool = pools.get(_pool_name(obj))
        if pool and not registry.pool_outline_of(pool).is_read_only:
            desired = _version(dig(obj, "spec", "template", "spec", "version"))
            running = _version(dig(pool, "status", "version"))
            count = dig(obj, "spec", "replicas") if _has_fixed_count(obj, pool) else None
            if running < desired or count not in (None, dig(pool, "status", "replicas") or 0):
                yield obj


def _check_topology(cluster: Json | None) -> Readiness | None:
    """Waits for core to apply the topology. Between an upgrade's steps, every object is Ready."""
    found = find_condition(cluster, topology.RECONCILED)
    is_done = found.get("status") == "True" or found.get("reason") == _DEFERRED
    generation = dig(cluster, "metadata", "generation")
    is_stale = found.get("observedGeneration", generation) != generation
    if not topology.has_topology(cluster) or (is_done and not is_stale):
        return None
    if is_stale or not found:
        return Readiness(reason="StatusPending", message="Waiting for core to apply spec.topology")
    return Readiness(reason=found.get("reason", ""), message=found.get("message", ""))


def _has_status_from_core(obj: Json) -> bool:
    entries = dig(obj, "metadata", "managedFields") or ()
    writers = {entry.get("manager") for entry in entries if entry.get("subresource") == "status"}
    return bool(writers - {BRIDGE_FIELD_MANAGER})


def _has_fixed_count(machine_pool: Json, pool: Json) -> bool:
    frontend = registry.frontend_of(pool)
    is_external = capi.replicas_managed_externally(machine_pool, frontend.replicas_manager)
    return not is_external and frontend.pool_outline_of(pool).has_fixed_count


def _version(text: str | None) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", text or "")[:3]]


def _reason(obj: Json, condition_type: str) -> str:
    return find_condition(obj, condition_type).get("reason") or ""


def _pool_name(machine_pool: Json) -> str:
    return dig(machine_pool, "spec", "template", "spec", "infrastructureRef", "name") or ""
