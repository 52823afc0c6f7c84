"""The status of a cluster's ClusterOperations, from a report or while there is none."""

from datetime import datetime

from cluster_model.contract.cluster_operations import Phase, Target
from cluster_model.contract.conditions import READY
from cluster_model.contract.report import Condition, OperationReport
from cluster_model.frontends.cluster_operations import has_ended, violations_of
from cluster_model.frontends.metadata import status_of
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, holds
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch


def from_report(scope: ClusterScope, obj: Json, reported: OperationReport, now: datetime) -> Json:
    times = {"startedAt": reported.started_at, "finishedAt": reported.finished_at}
    return {
        **_fields(scope, obj, reported.phase, list(reported.conditions), now),
        **{name: time and conditions.timestamp(time) for name, time in times.items()},
        "pools": list(map(_pool, reported.pools)) or None,
    }


def needed(scope: ClusterScope, now: datetime) -> list[Patch]:
    """The patches that need no report: why there is none, and the reason of a hold."""
    return [
        patch
        for obj in scope.operations
        if not has_ended(obj)
        for patch in edits.set_status(obj, _without_report(scope, obj, now))
    ]


def _without_report(scope: ClusterScope, obj: Json, now: datetime) -> Json:
    phase, ready = status_of(obj).get("phase", Phase.PENDING), conditions.read(obj, READY)
    if violations := violations_of(obj):
        message = f"{'; '.join(map(str, violations))}. Create another operation."
        return _fields(scope, obj, Phase.FAILED, conditions.stalled("InvalidSpec", message), now)
    if scope.control_plane is None:
        lacks = "has no control plane" if scope.cluster else "does not exist in this namespace"
        state = conditions.waiting(
            Reason.NO_CONTROL_PLANE,
            f"Cluster {scope.cluster_name} {lacks}. If spec.clusterName is wrong, delete this "
            "operation and create another.",
        )
        return _fields(scope, obj, phase, conditions.stalled_if_overdue(obj, state, now), now)
    if ready is None or ready.reason == Reason.NO_CONTROL_PLANE:
        state = conditions.waiting(
            Reason.WAITING_FOR_WORKFLOW,
            f"Waiting for the workflow of cluster {scope.cluster_name}. If this lasts, the "
            "status of its control plane says why.",
        )
        return _fields(scope, obj, phase, state, now)
    return {"conditions": holds.with_message(scope, list(conditions.stored(obj).values()))}


def _fields(
    scope: ClusterScope, obj: Json, phase: str, state: list[Condition], now: datetime
) -> Json:
    fields = conditions.status_fields(obj, state, now)
    return fields | {
        "phase": str(phase),
        "conditions": holds.with_message(scope, fields["conditions"]),
    }


def _pool(target: Target) -> Json:
    fields = {
        "name": target.pool,
        "phase": (Phase.RUNNING if target.may_be_sent else target.progress).value,
        "fromImage": target.before,
        "toImage": target.after,
        "message": target.message,
    }
    return {name: value for name, value in fields.items() if value}
