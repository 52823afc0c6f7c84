"""The status that the bridge writes on provider objects when there is no current report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from cluster_model.contract.conditions import HELD, READY, RECONCILING, STALLED
from cluster_model.contract.report import Condition
from cluster_model.frontends import capi, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import generation_of, is_deleting, status_of, title, uid_of
from cluster_model.nested import dig
from cluster_model.rollout import changes
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, entry_status, holds, infrastructure, operation_status
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.kinds import has_workflow
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch


@dataclass(frozen=True)
class PendingReason:
    """Why the workflow has not reported on the current spec."""

    reason: Reason
    message: str
    overdue: bool = False


_QUEUED = PendingReason(
    Reason.QUEUED,
    "Queued behind other new clusters. "
    "The bridge's AKSFLOW_STARTING_CLUSTERS sets how many start at once.",
)
_AWAITING_REPORT = (Reason.QUEUED, Reason.WAITING_FOR_CONTROL_PLANE, Reason.WAITING_FOR_POOL)


def copy_endpoint(scope: ClusterScope, target: Json | None) -> list[Patch]:
    if target is None or (endpoint := scope.endpoint) is None or capi.is_externally_managed(target):
        return []
    return edits.patch(target, capi.endpoint_patch(endpoint))


def needed(
    scope: ClusterScope, pending_reasons: Mapping[str, PendingReason], now: datetime
) -> list[Patch]:
    """The status patches. `pending_reasons` is by UID, and has only those to be shown."""
    patches = operation_status.needed(scope, now)
    for obj in scope.reported:
        if scope.is_current(obj):
            patches += _refresh(scope, obj, now)
        elif pending := pending_reasons.get(uid_of(obj)):
            patches += _set_pending(obj, pending, now)
    for pool in scope.pools:
        if why := scope.mixed_api_error(pool):
            patches += _set_status(pool, conditions.stalled(Reason.UNSUPPORTED, why), {}, now)
        elif scope.control_plane is None and not is_deleting(pool):
            state = conditions.stalled_if_overdue(pool, _without_cluster(scope, pool), now)
            patches += _set_status(pool, state, {}, now)
    return patches + managed_cluster_status(scope, now)


def without_placeholders(statuses: Sequence[Patch]) -> list[Patch]:
    """Leaves out an object's first status if it only says that the first report is awaited."""
    return [
        patch
        for patch in statuses
        if conditions.stored(patch.target)
        or dig(conditions.stored(patch.body), READY, "reason") not in _AWAITING_REPORT
    ]


def queued(control_plane: Json, now: datetime) -> list[Patch]:
    return _set_pending(control_plane, _QUEUED, now)


def managed_cluster_status(scope: ClusterScope, now: datetime) -> list[Patch]:
    """What the infrastructure object's status needs that no report brings."""
    if (obj := scope.managed_cluster) is None or capi.is_externally_managed(obj):
        return []
    flags = infrastructure.PROVISIONED if infrastructure.has_endpoint(scope, obj) else {}
    if scope.digest(obj):
        return edits.set_status(obj, flags)
    state = infrastructure.without_report(scope, obj)
    return _set_status(obj, state, flags | {"specDigest": None}, now)


def hides_report(scope: ClusterScope) -> bool:
    """Whether a condition that the bridge wrote masks a current report, as after an undone edit."""
    return any(
        scope.is_current(obj)
        and dig(conditions.stored(obj), RECONCILING, "reason") in conditions.PLACEHOLDER_REASONS
        for obj in scope.reported
    )


def _refresh(scope: ClusterScope, obj: Json, now: datetime) -> list[Patch]:
    """Updates what changes with no report: a hold's reason, and the generation after an output."""
    observed = {"observedGeneration": generation_of(obj)}
    entries = [entry | observed for entry in conditions.stored(obj).values()]
    change = changes.stored(obj) if HELD in conditions.stored(obj) else None
    entries = holds.with_reason(scope, obj, entries, change, now)
    fields = {**observed, "conditions": entries, **entry_status.fields(scope, obj)}
    return edits.set_status(obj, fields)


def _set_pending(obj: Json, pending: PendingReason, now: datetime) -> list[Patch]:
    """Shows the pending reason. Other conditions keep their generation, and a true Ready stays."""
    stall = conditions.read(obj, STALLED)
    # A bridge that has restarted does not know how long the wait has lasted.
    overdue = pending.overdue or (
        stall and (stall.status, stall.reason) == ("True", pending.reason)
    )
    state = (conditions.stalled if overdue else conditions.waiting)(pending.reason, pending.message)
    if conditions.is_true(obj, READY):
        state = [condition for condition in state if condition.type != READY]
    rendered = conditions.render(obj, state, generation_of(obj), now)
    entries = conditions.stored(obj) | {entry["type"]: entry for entry in rendered}
    fields: Json = {"conditions": list(entries.values())}
    if has_workflow(obj["kind"]):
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
    kind = registry.frontend_of(pool).kinds[Role.CONTROL_PLANE].name
    return conditions.waiting(
        Reason.NO_CONTROL_PLANE,
        f"{title(scope.cluster)} has no {kind}. "
        "Create it, or correct the Cluster's spec.controlPlaneRef.",
    )


def _set_status(obj: Json, state: Sequence[Condition], fields: Json, now: datetime) -> list[Patch]:
    return edits.set_status(obj, fields | conditions.status_fields(obj, state, now))
