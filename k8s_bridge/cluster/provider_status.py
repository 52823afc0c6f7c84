"""The status that the bridge keeps true by itself, between reports and without a workflow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from cluster_model.contract.conditions import READY, RECONCILING, STALLED
from cluster_model.contract.report import Condition
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions
from k8s_bridge.cluster.cluster_scope import ClusterScope
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.kinds import CONTROL_PLANE, generation_of, is_deleting, status_of, title, uid_of
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch


@dataclass(frozen=True)
class PendingReason:
    """Why the workflow has not answered."""

    reason: Reason
    message: str
    overdue: bool = False


_QUEUED = PendingReason(
    Reason.QUEUED,
    "Waiting for its turn behind other new clusters. "
    "The bridge's AKSFLOW_STARTING_CLUSTERS sets how many start at once.",
)


def endpoint_of(obj: Json | None) -> Json | None:
    endpoint: Json | None = dig(obj, "spec", "controlPlaneEndpoint")
    return endpoint if endpoint and endpoint.get("host") else None


def copy_endpoint(scope: ClusterScope, target: Json | None) -> list[Patch]:
    endpoint = endpoint_of(scope.control_plane) if scope.linked else None
    if target is None or endpoint is None:
        return []
    return edits.patch(target, {"spec": {"controlPlaneEndpoint": endpoint}})


def needed(
    scope: ClusterScope, pending_reasons: Mapping[str, PendingReason], now: datetime
) -> list[Patch]:
    """`silences` is by UID, and holds only those that are worth telling."""
    patches = []
    for obj in scope.reported:
        if scope.answered(obj):
            patches += _follow_generation(obj)
        elif pending := pending_reasons.get(uid_of(obj)):
            patches += _explain(obj, pending, now)
    if scope.control_plane is None:
        for pool in scope.pools:
            if not is_deleting(pool):
                state = conditions.stalled_if_overdue(pool, _without_cluster(scope, pool), now)
                patches += _declare(pool, state, {}, now)
    return patches + managed_cluster_status(scope, now)


def queued(control_plane: Json, now: datetime) -> list[Patch]:
    return _explain(control_plane, _QUEUED, now)


def managed_cluster_status(scope: ClusterScope, now: datetime) -> list[Patch]:
    """It stands for nothing in Azure. It is ready once it has the endpoint to hand on."""
    if (obj := scope.managed_cluster) is None:
        return []
    if scope.cluster is None:
        state = conditions.stalled(
            Reason.NOT_REFERENCED,
            f"No Cluster refers to {title(obj)}. Name it in a Cluster's spec.infrastructureRef.",
        )
    elif not (scope.linked and endpoint_of(obj) and endpoint_of(scope.control_plane)):
        state = conditions.waiting(
            Reason.WAITING_FOR_CONTROL_PLANE,
            f"Waiting for the control plane of {title(scope.cluster)} to have an endpoint.",
        )
    else:
        flags = {"ready": True, "initialization": {"provisioned": True}}
        return _declare(obj, conditions.ready(), flags, now)
    return _declare(obj, state, {}, now)


def hides_report(scope: ClusterScope) -> bool:
    """Whether our words stand over a report that is current again, as after an undone edit."""
    return any(
        scope.answered(obj)
        and dig(conditions.stored(obj), RECONCILING, "reason") in conditions.IN_PLACE_OF_A_REPORT
        for obj in scope.reported
    )


def _follow_generation(obj: Json) -> list[Patch]:
    """A generation that changed nothing we want, such as one of our outputs, needs no report."""
    observed = {"observedGeneration": generation_of(obj)}
    entries = [entry | observed for entry in conditions.stored(obj).values()]
    return edits.set_status(obj, {**observed, "conditions": entries})


def _explain(obj: Json, pending: PendingReason, now: datetime) -> list[Patch]:
    """The rest of the last report stays, under its own generation. So does a Ready that is True."""
    stall = conditions.read(obj, STALLED)
    # A bridge that has restarted does not know how long the wait has lasted.
    overdue = pending.overdue or (
        stall and (stall.status, stall.reason) == ("True", pending.reason)
    )
    said = (conditions.stalled if overdue else conditions.waiting)(pending.reason, pending.message)
    if conditions.is_true(obj, READY):
        said = [condition for condition in said if condition.type != READY]
    rendered = conditions.render(obj, said, generation_of(obj), now)
    entries = conditions.stored(obj) | {entry["type"]: entry for entry in rendered}
    fields: Json = {"conditions": list(entries.values())}
    if obj["kind"] == CONTROL_PLANE:
        fields["phase"] = status_of(obj).get("phase") or "Pending"
    return edits.set_status(obj, fields)


def _without_cluster(scope: ClusterScope, pool: Json) -> list[Condition]:
    if scope.machine_pool_of(pool) is None:
        return conditions.stalled(
            Reason.NOT_REFERENCED,
            f"No MachinePool refers to {title(pool)}. "
            "Name it in a MachinePool's spec.template.spec.infrastructureRef.",
        )
    if scope.cluster is None:
        missing = f"Cluster {scope.cluster_name} does not exist. Create it, or correct"
        return conditions.waiting(
            Reason.NO_CONTROL_PLANE, f"{missing} the MachinePool's spec.clusterName."
        )
    return conditions.waiting(
        Reason.NO_CONTROL_PLANE,
        f"{title(scope.cluster)} has no AzureManagedControlPlane. "
        "Create it, or correct the Cluster's spec.controlPlaneRef.",
    )


def _declare(obj: Json, state: Sequence[Condition], fields: Json, now: datetime) -> list[Patch]:
    generation = generation_of(obj)
    entries = conditions.render(obj, state, generation, now)
    return edits.set_status(
        obj, {**fields, "observedGeneration": generation, "conditions": entries}
    )
