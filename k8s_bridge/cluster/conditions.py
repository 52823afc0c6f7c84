"""Reads and renders status conditions, and lists the reasons that the bridge sets itself."""

from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum

from cluster_model.contract import kstatus
from cluster_model.contract.conditions import READY
from cluster_model.contract.report import Condition
from cluster_model.frontends.metadata import generation_of, status_of
from cluster_model.wire import Json

MAX_MESSAGE = 10240


class Reason(StrEnum):
    QUEUED = "Queued"
    WAITING_FOR_WORKFLOW = "WaitingForWorkflow"
    WAITING_FOR_WORKER = "WaitingForWorker"
    TEMPORAL_UNREACHABLE = "TemporalUnreachable"
    FINALIZER_REFUSED = "FinalizerRefused"
    INPUT_UNREADABLE = "InputUnreadable"
    WRITE_REFUSED = "WriteRefused"
    PAUSED_BEFORE_START = "PausedBeforeStart"
    NO_CONTROL_PLANE = "NoControlPlane"
    NOT_REFERENCED = "NotReferenced"
    DANGLING_REFERENCE = "DanglingReference"
    UNSUPPORTED = "Unsupported"
    CLUSTER_API_REQUIRED = "ClusterAPIRequired"
    WAITING_FOR_CONTROL_PLANE = "WaitingForControlPlane"
    WAITING_FOR_POOL = "WaitingForPool"
    DELETING = "Deleting"
    DELETED_ALONE = "DeletedAlone"
    WAITING_FOR_INSTANCE = "WaitingForInstance"
    INSTANCE_FAILED = "InstanceFailed"
    WAITING_FOR_NODE = "WaitingForNode"
    NODE_UNHEALTHY = "NodeUnhealthy"


PLACEHOLDER_REASONS = frozenset(
    {
        Reason.QUEUED,
        Reason.WAITING_FOR_WORKFLOW,
        Reason.WAITING_FOR_WORKER,
        Reason.TEMPORAL_UNREACHABLE,
        Reason.FINALIZER_REFUSED,
        Reason.INPUT_UNREADABLE,
        Reason.PAUSED_BEFORE_START,
        Reason.NO_CONTROL_PLANE,
        Reason.NOT_REFERENCED,
    }
)
"""The reasons that the bridge sets while there is no report from a workflow."""
_MISSING_OBJECT = (Reason.DANGLING_REFERENCE, Reason.NO_CONTROL_PLANE)


def true(type: str, reason: str = "", message: str = "") -> Condition:
    return Condition(type=type, status="True", reason=reason or type, message=message)


def false(type: str, reason: str, message: str = "") -> Condition:
    return Condition(type=type, status="False", reason=reason, message=message)


def ready() -> list[Condition]:
    return kstatus.from_ready(true(READY))


def waiting(reason: str, message: str) -> list[Condition]:
    """Not Ready, and expected to recover without intervention."""
    not_ready = false(READY, reason, message).model_copy(update={"severity": "Info"})
    return kstatus.from_ready(not_ready, reconciling=True)


def stalled(reason: str, message: str) -> list[Condition]:
    not_ready = false(READY, reason, message).model_copy(update={"severity": "Error"})
    return kstatus.from_ready(not_ready, stalled=True)


def stalled_if_overdue(obj: Json, state: list[Condition], now: datetime) -> list[Condition]:
    """The conditions, turned into a stall if an object has been missing for too long."""
    if state and state[0].reason in _MISSING_OBJECT and now >= _end_of_grace(obj, now):
        return stalled(state[0].reason, state[0].message)
    return state


def seconds_to_stalls(objects: Iterable[Json], now: datetime) -> list[float]:
    """When to requeue for `stalled_if_overdue`, since a missing object causes no event."""
    waiting = (
        obj for obj in objects if stored(obj).get(READY, {}).get("reason") in _MISSING_OBJECT
    )
    waits = ((_end_of_grace(obj, now) - now).total_seconds() for obj in waiting)
    return [wait for wait in waits if wait > 0]


def _end_of_grace(obj: Json, now: datetime) -> datetime:
    ready = stored(obj).get(READY, {})
    since = ready.get("lastTransitionTime") if ready.get("status") == "False" else None
    return (datetime.fromisoformat(since) if since else now) + kstatus.GRACE


def stored(obj: Json | None) -> dict[str, Json]:
    return {entry["type"]: entry for entry in status_of(obj).get("conditions") or ()}


def is_true(obj: Json | None, type: str) -> bool:
    return stored(obj).get(type, {}).get("status") == "True"


def are_initial(obj: Json | None) -> bool:
    """Whether the object has no conditions, other than those that say it is queued."""
    return all(entry.get("reason") == Reason.QUEUED for entry in stored(obj).values())


def read(obj: Json | None, type: str) -> Condition | None:
    entry = stored(obj).get(type)
    return Condition.model_validate({"reason": type, **entry}) if entry else None


def render(
    obj: Json, conditions: Iterable[Condition], generation: int, now: datetime
) -> list[Json]:
    """The entries of status.conditions. lastTransitionTime changes only with the status."""
    before = stored(obj)
    entries = []
    for condition in conditions:
        old = before.get(condition.type, {})
        since = old.get("lastTransitionTime") if old.get("status") == condition.status else None
        entry = {
            **condition.model_dump(mode="json", exclude_defaults=True),
            "lastTransitionTime": since or timestamp(now),
            "observedGeneration": generation,
        }
        if condition.message:
            entry["message"] = truncate(condition.message, MAX_MESSAGE)
        entries.append(entry)
    return entries


def status_fields(
    obj: Json, conditions: Iterable[Condition], now: datetime, *, is_current: bool = True
) -> Json:
    """The status fields `conditions` and `observedGeneration`.

    The generation advances only if the conditions are about the current spec. Otherwise
    `kubectl wait` would take an outdated Ready for the result of the latest edit.
    """
    before = max(status_of(obj).get("observedGeneration", 0), 0)
    observed = generation_of(obj) if is_current else before
    return {"observedGeneration": observed, "conditions": render(obj, conditions, observed, now)}


def truncate(text: str, size: int) -> str:
    """The text truncated to `size` bytes, and so to at most that many characters."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: size - 3].decode(errors="ignore") + "..."


def timestamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
