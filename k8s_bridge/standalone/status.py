"""The status of Clusters and MachinePools, with the fields of both v1beta1 and v1beta2."""

from collections.abc import Sequence
from datetime import datetime

from cluster_model.api.core import NO_CLUSTER_CLASS, NO_MACHINES
from cluster_model.contract.conditions import PAUSED, READY, RECONCILING, STALLED
from cluster_model.contract.report import Condition
from cluster_model.frontends import capi, grouping, links, registry, topology
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, is_deleting, status_of, title
from cluster_model.frontends.selfmanaged.grouping import infrastructure_key
from cluster_model.nested import dig
from cluster_model.wire import Json
from cluster_model.wording import abridged
from k8s_bridge.cluster import conditions
from k8s_bridge.cluster.conditions import Reason, false, true
from k8s_bridge.cluster.metadata_patches import replicas_manager
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.standalone.lifecycle import awaited_by

_BUSY_PHASES = ("Provisioning", "Updating", "Upgrading")


def needed(scope: ClusterScope, now: datetime) -> list[Patch]:
    patches: list[Patch] = []
    lagging: list[tuple[Json, Condition]] = []
    for machine_pool in scope.machine_pools:
        pool = scope.pool_of(machine_pool)
        blocked = _machine_pool_blocked(scope, machine_pool)
        blocked = conditions.stalled_if_overdue(machine_pool, blocked, now)
        state = blocked or _mirror(pool, Reason.WAITING_FOR_POOL)
        state = _reconciling(state, _awaiting_report(scope, [pool] if pool else []))
        current = bool(blocked or (pool and (scope.is_current(pool) or not scope.desired)))
        fields = _machine_pool_fields(machine_pool, pool, state[0])
        state = [*state, *_machine_pool_conditions(scope, machine_pool, pool, state[0])]
        patches += _write(machine_pool, state, fields, current, now)
        if state[0].status != "True":
            lagging.append((machine_pool, state[0]))
        elif not current:
            lagging.append((machine_pool, false(READY, Reason.WAITING_FOR_POOL)))
    if scope.cluster:
        patches += _cluster(scope, scope.cluster, _workers(lagging), now)
    return patches


def _cluster(scope: ClusterScope, cluster: Json, workers: Condition, now: datetime) -> list[Patch]:
    control_plane = scope.control_plane if scope.linked else None
    blocked = conditions.stalled_if_overdue(cluster, _cluster_blocked(scope, cluster), now)
    mirrored = _mirror(control_plane, Reason.WAITING_FOR_CONTROL_PLANE)
    # With no infrastructureRef, the control plane alone provides the endpoint.
    provider = scope.managed_cluster if links.managed_cluster_of(cluster) else control_plane
    infrastructure = conditions.read(provider, READY) or (blocked or mirrored)[0]
    state = blocked or mirrored
    if state[0].status == "True" and infrastructure.status != "True":
        show = conditions.stalled if conditions.is_true(provider, STALLED) else conditions.waiting
        state = show(infrastructure.reason, infrastructure.message)
    ready = state[0]
    state = _reconciling(state, _not_reached(scope, ready, workers))

    before = status_of(cluster)
    provisioned = bool(before.get("infrastructureReady")) or infrastructure.status == "True"
    initialized = bool(before.get("controlPlaneReady") or status_of(control_plane).get("ready"))
    if is_deleting(cluster):
        phase = "Deleting"
    elif provisioned and initialized and capi.endpoint_of(cluster):
        phase = "Provisioned"
    else:
        phase = "Provisioning" if control_plane or scope.managed_cluster else "Pending"
    fields = {
        "phase": phase,
        "infrastructureReady": provisioned,
        "controlPlaneReady": initialized,
        "initialization": {
            "infrastructureProvisioned": provisioned,
            "controlPlaneInitialized": initialized,
        },
    }
    of_control_plane = mirrored[0] if control_plane else ready
    state = [
        *state,
        _as("InfrastructureReady", infrastructure),
        _as("ControlPlaneReady", of_control_plane),
        _as("ControlPlaneAvailable", of_control_plane),
        _as("ControlPlaneInitialized", true(READY) if initialized else of_control_plane),
        workers,
        _as("Available", workers if ready.status == "True" else ready),
        _paused(scope, cluster),
    ]
    current = bool(blocked or (control_plane and scope.is_current(control_plane)))
    return _write(cluster, state, fields, current, now)


def _not_reached(scope: ClusterScope, ready: Condition, workers: Condition) -> Condition | None:
    """Why the control plane or a pool has not reached its spec. None if all of them have."""
    if awaiting := _awaiting_report(scope, scope.reported):
        return awaiting
    if lagging := next((one for one in (ready, workers) if one.status != "True"), None):
        return lagging
    # A pool that no MachinePool names, such as one that is being deleted, is not in `workers`.
    for obj in scope.reported:
        if (own := conditions.read(obj, READY)) and own.status != "True":
            return false(READY, own.reason, f"Not ready: {title(obj)} ({own.reason}).")
    # The control plane's status is written before its pools', and its phase covers them.
    if (phase := status_of(scope.control_plane).get("phase")) in _BUSY_PHASES:
        return false(READY, phase, f"The cluster's phase is {phase}.")
    return None


def _awaiting_report(scope: ClusterScope, objects: Sequence[Json]) -> Condition | None:
    """A false Ready if the status of one of the objects is about an earlier spec."""
    stale = [title(obj) for obj in objects if scope.digest(obj) and not scope.is_current(obj)]
    if not stale:
        return None
    message = f"Waiting for the workflow to report on the latest spec of {abridged(stale)}."
    return false(READY, Reason.WAITING_FOR_WORKFLOW, message)


def _reconciling(state: list[Condition], pending: Condition | None) -> list[Condition]:
    """The state with Reconciling true while something is pending, unless it is Stalled."""
    reported = any(one.type in (RECONCILING, STALLED) and one.status == "True" for one in state)
    if pending is None or reported:
        return state
    others = [one for one in state if one.type != RECONCILING]
    return [others[0], true(RECONCILING, pending.reason, pending.message), *others[1:]]


def _cluster_blocked(scope: ClusterScope, cluster: Json) -> list[Condition]:
    """The conditions for a deletion or a bad reference. Empty if there is neither."""
    if is_deleting(cluster):
        return _deleting(scope, cluster, scope.control_plane if scope.linked else None)
    if topology.has_topology(cluster):
        return conditions.stalled(Reason.UNSUPPORTED, f"spec.topology: {NO_CLUSTER_CLASS}")
    if infrastructure_key(cluster):
        return _needs_core(Role.INFRASTRUCTURE)
    if message := links.unsupported(cluster):
        return conditions.stalled(Reason.UNSUPPORTED, message)
    if not scope.linked:
        key = grouping.control_plane_key(cluster)
        return _dangling_provider(cluster, Role.CONTROL_PLANE, key)
    if (key := grouping.managed_cluster_key(cluster)) and scope.managed_cluster is None:
        return _dangling_provider(cluster, Role.INFRASTRUCTURE, key)
    return []


def _machine_pool_blocked(scope: ClusterScope, machine_pool: Json) -> list[Condition]:
    pool = scope.pool_of(machine_pool)
    if is_deleting(machine_pool):
        return _deleting(scope, machine_pool, pool)
    if infrastructure_key(machine_pool):
        return _needs_core(Role.POOL)
    if message := links.unsupported(machine_pool) or (pool and scope.mixed_api_error(pool)):
        return conditions.stalled(Reason.UNSUPPORTED, message)
    if scope.cluster is None:
        key = grouping.named_cluster(machine_pool)
        return _dangling(machine_pool, "spec.clusterName", "Cluster", key)
    if pool is None:
        key = grouping.pool_key(machine_pool)
        return _dangling_provider(machine_pool, Role.POOL, key)
    return []


def _needs_core(role: Role) -> list[Condition]:
    return conditions.stalled(Reason.CLUSTER_API_REQUIRED, f"{role.value}: {NO_MACHINES}.")


def _dangling_provider(obj: Json, role: Role, target: Key | None) -> list[Condition]:
    kind = target.kind if target else " or ".join(registry.kind_names(role))
    return _dangling(obj, role.value, kind, target)


def _dangling(obj: Json, field: str, kind: str, target: Key | None) -> list[Condition]:
    if target is None:
        message = f"{title(obj)} has no {field}. Set it to name an {kind}."
        return conditions.stalled(Reason.DANGLING_REFERENCE, message)
    # Not Stalled at first: this is how every manifest looks while it is being applied.
    return conditions.waiting(
        Reason.DANGLING_REFERENCE,
        f"{title(obj)}: {field} names {kind} {target.name}, which does not exist in namespace "
        f"{target.namespace} or is claimed by another object. Create it, or correct the name.",
    )


def _deleting(scope: ClusterScope, obj: Json, provider: Json | None) -> list[Condition]:
    if scope.paused(obj):
        return conditions.waiting(Reason.DELETING, "Deletion is paused. Unpause to continue.")
    if scope.protected and scope.control_plane and not is_deleting(scope.control_plane):
        setting = registry.frontend_of(scope.control_plane).protection_setting
        message = f"{title(scope.control_plane)} has {setting}. Unset it to continue."
        return conditions.stalled(Reason.DELETING, message)
    if (stall := conditions.read(provider, STALLED)) and stall.status == "True":
        return conditions.stalled(stall.reason, stall.message)
    remaining = abridged([title(one) for one in awaited_by(scope, obj)]) or "other finalizers"
    return conditions.waiting(Reason.DELETING, f"Waiting for {remaining} to be removed.")


def _mirror(source: Json | None, otherwise: Reason) -> list[Condition]:
    """Ready, which comes first, and whichever of Reconciling and Stalled the source has."""
    if source is None or conditions.read(source, READY) is None:
        subject = title(source) if source else "the provider's object"
        return conditions.waiting(otherwise, f"Waiting for the first report on {subject}.")
    found = (conditions.read(source, type) for type in (READY, RECONCILING, STALLED))
    return [condition for condition in found if condition]


def _machine_pool_fields(machine_pool: Json, pool: Json | None, ready: Condition) -> Json:
    provisioned = bool(status_of(pool).get("ready"))
    replicas = status_of(pool).get("replicas", 0)
    wanted = _desired_replicas(machine_pool)
    if is_deleting(machine_pool):
        phase = "Deleting"
    elif not provisioned:
        phase = "Provisioning" if pool else "Pending"
    elif replicas == wanted:
        phase = "Running"
    elif _is_count_unmanaged(machine_pool, pool):
        phase = "Running" if ready.status == "True" else "Scaling"
    else:
        phase = "ScalingUp" if replicas < wanted else "ScalingDown"
    serving = replicas if provisioned else 0
    return {
        "phase": phase,
        "replicas": replicas,
        "readyReplicas": serving,
        "availableReplicas": serving,
        "unavailableReplicas": max(wanted - serving, 0),
        "bootstrapReady": True,
        "infrastructureReady": provisioned,
        "initialization": {
            "bootstrapDataSecretCreated": True,
            "infrastructureProvisioned": provisioned,
        },
    }


def _machine_pool_conditions(
    scope: ClusterScope, machine_pool: Json, pool: Json | None, ready: Condition
) -> list[Condition]:
    replicas, wanted = status_of(pool).get("replicas", 0), _desired_replicas(machine_pool)
    counted = ready
    if (
        ready.status == "True"
        and replicas != wanted
        and not _is_count_unmanaged(machine_pool, pool)
    ):
        counted = false(READY, Reason.WAITING_FOR_POOL, f"{replicas} of {wanted} nodes exist.")
    return [
        _as("Available", ready),
        _as("InfrastructureReady", ready),
        _as("ReplicasReady", counted),
        true("BootstrapReady", "NotNeeded"),
        _paused(scope, machine_pool),
    ]


def _workers(lagging: Sequence[tuple[Json, Condition]]) -> Condition:
    if not lagging:
        return true("WorkersAvailable")
    names = abridged([f"{title(obj)} ({why.reason})" for obj, why in lagging])
    return false("WorkersAvailable", lagging[0][1].reason, f"Not ready: {names}.")


def _write(
    obj: Json, state: Sequence[Condition], fields: Json, current: bool, now: datetime
) -> list[Patch]:
    shown = conditions.status_fields(obj, state, now, is_current=current)
    return edits.set_status(obj, fields | shown)


def _desired_replicas(machine_pool: Json) -> int:
    replicas = dig(machine_pool, "spec", "replicas")
    return 1 if replicas is None else int(replicas)


def _is_count_unmanaged(machine_pool: Json, pool: Json | None) -> bool:
    scales = pool is not None and registry.frontend_of(pool).is_autoscaled(pool)
    undeclared = dig(machine_pool, "spec", "replicas") is None
    own = replicas_manager(machine_pool)
    return scales or undeclared or capi.replicas_managed_externally(machine_pool, own)


def _paused(scope: ClusterScope, obj: Json) -> Condition:
    return true(PAUSED) if scope.paused(obj) else false(PAUSED, "NotPaused")


def _as(type: str, condition: Condition) -> Condition:
    return true(type) if condition.status == "True" else condition.model_copy(update={"type": type})
