"""Shows in a cluster's status which steps a change policy holds, and why.

The workflow knows only that a step is held. The reason comes from the bridge, so that a cluster's
workflow stays asleep while the reason changes.
"""

from datetime import datetime

from cluster_model.api.status import Change
from cluster_model.contract import gates
from cluster_model.contract.conditions import HELD
from cluster_model.contract.gates import HoldReason, PendingChange
from cluster_model.contract.report import Condition
from cluster_model.frontends.metadata import generation_of, uid_of
from cluster_model.rollout import changes
from cluster_model.rollout.rollout import Hold
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions
from k8s_bridge.cluster.scope import ClusterScope

_REASONS = frozenset({gates.HELD, *HoldReason})
_NOT_YET_KNOWN = Hold(HoldReason.STAGE, "Waiting for a change policy to admit it")


def change_after(
    scope: ClusterScope, reported: PendingChange | None, now: datetime
) -> Change | None:
    obj = scope.control_plane
    if obj is None or reported is None:
        return None
    before = changes.stored(obj, scope.change_field)
    return changes.updated(before, reported, uid_of(obj), scope.settle, now)


def as_patch(change: Change | None) -> Json | None:
    """Returns `status.change`, with a null for each field that a merge patch has to remove."""
    if change is None:
        return None
    return dict.fromkeys(Change.model_fields) | change.model_dump(mode="json", exclude_none=True)


def with_reason(
    scope: ClusterScope, obj: Json, entries: list[Json], change: Change | None, now: datetime
) -> list[Json]:
    """Returns the object's conditions with the hold's reason and, on the control plane, Held."""
    is_held = change is not None and any(step.held for step in change.steps or ())
    hold = scope.hold or _last_shown(scope)
    reason = {"reason": hold.reason.value}
    entries = [
        e | reason if e.get("reason") in _REASONS else e for e in entries if e["type"] != HELD
    ]
    if obj is not scope.control_plane or change is None:
        return entries
    held = conditions.false(HELD, "NotHeld")
    if is_held:
        held = Condition(type=HELD, status="True", reason=hold.reason, message=hold.message)
    return [*entries, *conditions.render(obj, [held], generation_of(obj), now)]


def with_message(scope: ClusterScope, entries: list[Json]) -> list[Json]:
    """Returns the conditions of an object with no Held condition, so that they explain a hold."""
    hold = scope.hold or _last_shown(scope)
    return [
        e | {"reason": hold.reason.value} | ({"message": hold.message} if "message" in e else {})
        if e.get("reason") in _REASONS
        else e
        for e in entries
    ]


def _last_shown(scope: ClusterScope) -> Hold:
    """The hold that status shows, which stays until an admitted workflow reports its start."""
    shown = conditions.read(scope.control_plane, HELD)
    if shown and shown.reason in list(HoldReason):
        return Hold(HoldReason(shown.reason), shown.message)
    return _NOT_YET_KNOWN
