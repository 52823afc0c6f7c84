"""Conditions as they stand in status, and the reasons that the bridge gives by itself."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from cluster_model.contract.conditions import READY, RECONCILING, STALLED
from cluster_model.contract.report import Condition
from cluster_model.wire import Json
from k8s_bridge.kinds import status_of

MAX_MESSAGE = 10240


class Reason(StrEnum):
    QUEUED = "Queued"
    WAITING_FOR_WORKFLOW = "WaitingForWorkflow"
    WAITING_FOR_WORKER = "WaitingForWorker"
    TEMPORAL_UNREACHABLE = "TemporalUnreachable"
    FINALIZER_REFUSED = "FinalizerRefused"
    WRITE_REFUSED = "WriteRefused"
    PAUSED_BEFORE_START = "PausedBeforeStart"
    NO_CONTROL_PLANE = "NoControlPlane"
    NOT_REFERENCED = "NotReferenced"
    DANGLING_REFERENCE = "DanglingReference"
    UNSUPPORTED = "Unsupported"
    WAITING_FOR_CONTROL_PLANE = "WaitingForControlPlane"
    WAITING_FOR_POOL = "WaitingForPool"
    DELETING = "Deleting"


IN_PLACE_OF_A_REPORT = frozenset(
    {
        Reason.QUEUED,
        Reason.WAITING_FOR_WORKFLOW,
        Reason.WAITING_FOR_WORKER,
        Reason.TEMPORAL_UNREACHABLE,
        Reason.FINALIZER_REFUSED,
        Reason.PAUSED_BEFORE_START,
        Reason.NO_CONTROL_PLANE,
        Reason.NOT_REFERENCED,
    }
)
_NEVER_ARRIVED = (Reason.DANGLING_REFERENCE, Reason.NO_CONTROL_PLANE)
GRACE = timedelta(seconds=10)
"""How long an object may be missing, as it is while a manifest is applied, before it is a stall."""


def true(type: str, reason: str = "", message: str = "") -> Condition:
    return Condition(type=type, status="True", reason=reason or type, message=message)


def false(type: str, reason: str, message: str = "") -> Condition:
    return Condition(type=type, status="False", reason=reason, message=message)


def ready() -> list[Condition]:
    return [true(READY), false(RECONCILING, READY), false(STALLED, READY)]


def waiting(reason: str, message: str) -> list[Condition]:
    """Not Ready, and expected to mend without a person."""
    not_ready = false(READY, reason, message).model_copy(update={"severity": "Info"})
    return [not_ready, true(RECONCILING, reason, message), false(STALLED, reason)]


def stalled(reason: str, message: str) -> list[Condition]:
    not_ready = false(READY, reason, message).model_copy(update={"severity": "Error"})
    return [not_ready, false(RECONCILING, reason), true(STALLED, reason, message)]


def stalled_if_overdue(obj: Json, state: list[Condition], now: datetime) -> list[Condition]:
    """The state, unless it is a wait for a missing object that has lasted too long."""
    if state and state[0].reason in _NEVER_ARRIVED and now >= _end_of_grace(obj, now):
        return stalled(state[0].reason, state[0].message)
    return state


def seconds_to_stalls(objects: Iterable[Json], now: datetime) -> list[float]:
    """No event says that an object has still not arrived, so these call for another look."""
    waiting = (obj for obj in objects if stored(obj).get(READY, {}).get("reason") in _NEVER_ARRIVED)
    waits = ((_end_of_grace(obj, now) - now).total_seconds() for obj in waiting)
    return [wait for wait in waits if wait > 0]


def _end_of_grace(obj: Json, now: datetime) -> datetime:
    ready = stored(obj).get(READY, {})
    since = ready.get("lastTransitionTime") if ready.get("status") == "False" else None
    return (datetime.fromisoformat(since) if since else now) + GRACE


def stored(obj: Json | None) -> dict[str, Json]:
    return {entry["type"]: entry for entry in status_of(obj).get("conditions") or ()}


def is_true(obj: Json | None, type: str) -> bool:
    return stored(obj).get(type, {}).get("status") == "True"


def are_initial(obj: Json | None) -> bool:
    """Whether nothing has happened to the object, beyond a wait for its first turn."""
    return all(entry.get("reason") == Reason.QUEUED for entry in stored(obj).values())


def read(obj: Json | None, type: str) -> Condition | None:
    entry = stored(obj).get(type)
    return Condition.model_validate({"reason": type, **entry}) if entry else None


def render(
    obj: Json, conditions: Iterable[Condition], generation: int, now: datetime
) -> list[Json]:
    """A condition keeps its time for as long as it keeps its status."""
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
            entry["message"] = cut(condition.message, MAX_MESSAGE)
        entries.append(entry)
    return entries


def cut(text: str, size: int) -> str:
    """At most `size` bytes, and so at most that many characters too."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: size - 3].decode(errors="ignore") + "..."


def timestamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
