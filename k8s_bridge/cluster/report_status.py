"""The parts of status that every object takes from its workflow's report, whatever its kind."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from cluster_model.api.status import Change
from cluster_model.contract.conditions import STALLED
from cluster_model.contract.report import Condition, PartReport, PrimaryReport, Report
from cluster_model.frontends import topology
from cluster_model.frontends.metadata import status_of
from cluster_model.nested import dig
from cluster_model.rollout import changes
from cluster_model.status import last_known
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, history, holds
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from workflows.interface import workflow_id

_CLOCK_SKEW = timedelta(minutes=1)


def workflow_object_status(
    scope: ClusterScope,
    report: Report,
    now: datetime,
    authors: history.Authors | None,
    of_kind: Callable[[Json, PrimaryReport], Json],
) -> list[Patch]:
    """The status of the object that names the workflow. `of_kind` gives its kind's own fields."""
    obj, own = scope.control_plane, report.primary
    if obj is None or scope.desired is None or is_outdated(obj, report):
        return []
    fields = history.fields_after(obj, scope.desired, report, authors or history.Authors(), now)
    if own and not keeps_refusal(obj, own, own.released):
        change = holds.change_after(scope, own.change, now)
        shown = change if scope.change_field == "change" else change and changes.stored(obj)
        fields |= common_fields(scope, obj, own, shown, now) | {
            scope.change_field: holds.as_patch(change),
            "workflowID": workflow_id(report.key),
            "phase": own.phase,
            "ownerID": own.owner or None,
            "drift": [drift.model_dump() for drift in own.drift] or None,
            "secrets": list(own.secrets) or None,
        }
        fields |= of_kind(obj, own)
    return set_status(obj, fields, report)


def common_fields(
    scope: ClusterScope, obj: Json, reported: PartReport, change: Change | None, now: datetime
) -> Json:
    """The status fields that a control plane, a pool and a self-managed object all have."""
    status = status_of(obj)
    activities = [
        {
            "summary": conditions.truncate(one.summary, 1024),
            "since": conditions.timestamp(one.since),
        }
        for one in reported.activities
    ]
    before = conditions.stored(obj)
    state = [last_known.carried_over(one, before.get(one.type, {})) for one in reported.conditions]
    return {
        **conditions_and_digest(scope, obj, reported, state, change, now),
        "ready": reported.provisioned or status.get("ready", False),
        "resourceID": reported.resource_id or None,
        "version": reported.version or status.get("version"),
        "activities": activities or None,
    }


def conditions_and_digest(
    scope: ClusterScope,
    obj: Json,
    reported: PartReport,
    state: list[Condition],
    change: Change | None,
    now: datetime,
) -> Json:
    """The conditions, with the digest and the generation of the spec that they are about."""
    is_current = reported.digest == scope.digest(obj)
    fields = conditions.status_fields(obj, state, now, is_current=is_current)
    return fields | {
        "specDigest": reported.digest,
        "conditions": holds.with_reason(scope, obj, fields["conditions"], change, now),
    }


def keeps_refusal(obj: Json, reported: PartReport, is_released: bool) -> bool:
    """Whether to keep WriteRefused, so that it does not flap while a release is retried."""
    reason = conditions.stored(obj).get(STALLED, {}).get("reason")
    repeated = any(each.reason == Reason.WRITE_REFUSED for each in reported.conditions)
    return is_released and reason == Reason.WRITE_REFUSED and not repeated


def is_outdated(obj: Json, report: Report) -> bool:
    """Whether a later report has been written, as while this process was suspended or cut off."""
    try:
        written = datetime.fromisoformat(status_of(obj).get("reportedAt", "")).astimezone(UTC)
    except ValueError:
        return False
    # A time in the future came from a wrong clock, and must not block every report until then.
    return report.time is not None and report.time < written <= datetime.now(UTC) + _CLOCK_SKEW


def set_status(obj: Json, fields: Json, report: Report) -> list[Patch]:
    """Sets reportedAt only along with another change."""
    if report.time and edits.set_status(obj, fields):
        fields = fields | {"reportedAt": report.time.isoformat()}
    return edits.set_status(obj, fields)


def follow_count(
    scope: ClusterScope,
    pool: Json,
    machine_pool: Json | None,
    reported: PartReport,
    count: int | None,
) -> list[Patch]:
    """Copies the count that an autoscaler has chosen to the MachinePool."""
    if machine_pool is None or topology.declares_replicas(scope.cluster, machine_pool):
        return []  # Core would reset it before status has recorded it, again and again.
    # Write only when Azure's count changes, so as not to fight a GitOps tool that resets it.
    changed = count not in (None, status_of(pool).get("followedCount"))
    # A report on an earlier spec must not undo a count that a user has set since.
    if changed and reported.digest == scope.digest(pool):
        return edits.patch(machine_pool, {"spec": {"replicas": count}})
    return []


def followed_count(machine_pool: Json | None, count: int | None) -> Json:
    """Records the count once the MachinePool has it."""
    is_copied = count in (None, dig(machine_pool, "spec", "replicas"))
    return {"followedCount": count} if is_copied else {}
