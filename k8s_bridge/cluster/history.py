"""Keeps a cluster's last changes in its control plane's `status.history`.

A change lasts from its first step until the cluster has nothing more that it may do. Applying a
report twice has the same effect as applying it once, since its activity may be retried.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from pydantic import ValidationError

from cluster_model.api.status import PastChange
from cluster_model.contract.conditions import STALLED
from cluster_model.contract.desired import Desired
from cluster_model.contract.report import Report, TakenStep
from cluster_model.engine.state.taken_steps import edit_digest
from cluster_model.frontends.metadata import status_of
from cluster_model.status.readiness import WAITING_REASONS
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions

MAX_CHANGES = 20
MAX_STEPS = 30
_MAX_NAMES = 5
_MAX_TEXT = 200


class Outcome(StrEnum):
    RUNNING = "Running"
    STALLED = "Stalled"
    PAUSED = "Paused"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    INTERRUPTED = "Interrupted"


_BY_PHASE = {
    "Ready": Outcome.SUCCEEDED,
    "Stopped": Outcome.SUCCEEDED,
    "Waiting": Outcome.SUCCEEDED,  # The held steps will be a change of their own.
    "Stalled": Outcome.STALLED,
    "Paused": Outcome.PAUSED,
}
_AFTER_AN_EDIT: dict[str, Outcome] = {
    Outcome.STALLED: Outcome.FAILED,
    Outcome.PAUSED: Outcome.INTERRUPTED,
}


@dataclass(frozen=True)
class Authors:
    """Who asked for each of a report's steps, and who approved it."""

    managers: Mapping[TakenStep, Sequence[str]] = field(default_factory=dict)
    approvers: Mapping[TakenStep, Sequence[str]] = field(default_factory=dict)


def stored(control_plane: Json) -> list[PastChange]:
    """The changes in status. An unreadable one is dropped, so that it cannot block a report."""
    found = []
    for entry in status_of(control_plane).get("history") or ():
        try:
            found.append(PastChange.model_validate(entry, extra="ignore"))
        except ValidationError:
            continue
    return found


def fields_after(
    control_plane: Json, desired: Desired, report: Report, authors: Authors, now: datetime
) -> Json:
    """Returns the status fields to set, which are none unless a change is under way."""
    entries = status_of(control_plane).get("history") or [{}]
    if not (report.steps or entries[-1].get("edit")):
        return {}
    own, changes = report.primary, stored(control_plane)
    phase = own.phase if own else status_of(control_plane).get("phase", "")
    end = report.time or now
    for step in report.steps:
        if not _is_recorded(changes, step):
            changes = _with_step(_after_edit(changes, step.edit), step, authors)
    changes = _after_edit(changes, edit_digest(desired))
    if changes and changes[-1].edit:
        changes[-1] = _in_phase(changes[-1], phase, _stall_reason(report), end)
    kept = changes[-MAX_CHANGES:]
    return {"history": [change.model_dump(mode="json", exclude_none=True) for change in kept]}


def _after_edit(changes: list[PastChange], edit: str) -> list[PastChange]:
    """Ends a stalled or paused change if its specs have been edited, as by a revert."""
    if not changes or changes[-1].outcome not in _AFTER_AN_EDIT or changes[-1].edit == edit:
        return changes
    update = {"outcome": _AFTER_AN_EDIT[changes[-1].outcome].value, "edit": None}
    return [*changes[:-1], changes[-1].model_copy(update=update)]


def _is_recorded(changes: list[PastChange], step: TakenStep) -> bool:
    """Whether it belongs to a change that is over, so an earlier try of the activity had it."""
    ends = (change.finishedAt for change in changes if not change.edit)
    return any(end and step.time <= end for end in ends)


def _with_step(changes: list[PastChange], step: TakenStep, authors: Authors) -> list[PastChange]:
    if changes and changes[-1].edit:
        *changes, change = changes
    else:
        change = PastChange(startedAt=step.time, outcome=Outcome.RUNNING.value, steps=[])
    steps = _appended(change.steps, [step.summary])
    managers = _appended(change.managers, authors.managers.get(step, ()))
    approvers = _appended(change.approvers, authors.approvers.get(step, ()))
    update: Json = {
        "startedAt": min(change.startedAt, step.time),
        "steps": steps[-MAX_STEPS:],
        "truncated": change.truncated or len(steps) > MAX_STEPS or None,
        "managers": managers[-_MAX_NAMES:] or None,
        "approvers": approvers[-_MAX_NAMES:] or None,
        "edit": step.edit,
    }
    if step.stall:
        update |= {"outcome": Outcome.STALLED.value, "reason": step.stall}
    if step.stall or change.finishedAt:
        update["finishedAt"] = max(step.time, change.finishedAt or step.time)
    return [*changes, change.model_copy(update=update)]


def _appended(before: Sequence[str] | None, more: Sequence[str]) -> list[str]:
    """The list with `more` added. A repeated item moves to the end, so retries take no room."""
    added = list(dict.fromkeys(conditions.truncate(text, _MAX_TEXT) for text in more))
    return [*(text for text in before or () if text not in added), *added]


def _in_phase(change: PastChange, phase: str, reason: str, now: datetime) -> PastChange:
    outcome = _BY_PHASE.get(phase, Outcome.RUNNING)
    if outcome == change.outcome:
        return change
    update = {
        "outcome": outcome.value,
        "finishedAt": None if outcome is Outcome.RUNNING else max(now, change.startedAt),
        "reason": reason if outcome is Outcome.STALLED and reason else change.reason,
        "edit": None if outcome is Outcome.SUCCEEDED else change.edit,
    }
    return change.model_copy(update=update)


def _stall_reason(report: Report) -> str:
    parts = filter(None, (report.primary, *report.pools.values()))
    found = (each for part in parts for each in part.conditions)
    reasons = [each.reason for each in found if (each.type, each.status) == (STALLED, "True")]
    return min(reasons, key=WAITING_REASONS.__contains__, default="")
