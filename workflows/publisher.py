"""Handing status to the bridge, one report at a time and never in the way of an Azure step."""

import asyncio
from datetime import datetime, timedelta

from cluster_model import calls, status
from cluster_model.failure import Failure
from cluster_model.refs import Kind
from cluster_model.report import Report
from cluster_model.steps import Plan, Step
from workflows import activity_calls
from workflows.alarm import Alarm
from workflows.memory import Memory

_LANE = "status"
_PATIENCE = timedelta(seconds=2)
"""How long a report waits for the quick steps under way, whose results would outdate it."""
_PATIENCE_AT_FIRST = timedelta(seconds=5)
"""Enough to reach the create call. Meanwhile the bridge says that the workflow is starting."""
_PATIENCE_AFTER_A_RESTART = timedelta(seconds=30)
"""Enough to read a whole cluster again, so that one which is Ready never says otherwise."""
_FIRST_BACKOFF, _LONGEST_BACKOFF = timedelta(seconds=5), timedelta(minutes=5)
"""Before the same report is sent again, once Kubernetes has refused it."""


def _is_quick(step: Step) -> bool:
    if isinstance(step.call, calls.Wait):
        return step.call.ref.kind in (Kind.VNET, Kind.SUBNET)
    return step.signature is not calls.DRAIN


class Publisher:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._report: Report | None = None
        self._refused: Report | None = None
        self._backoff = _FIRST_BACKOFF
        self._held_until: datetime | None = None
        self.alarm = Alarm()
        self.task: asyncio.Task[calls.Presence | Failure | None] | None = None

    def offer(self, plan: Plan, now: datetime) -> None:
        """Publish what has changed, unless it is worth holding back until the alarm."""
        if self.task:
            return
        facts = self._memory.facts
        self._report = status.unpublished(facts, plan)
        if self._report and not self.alarm.has_rung and (patience := self._patience()):
            self._held_until = min(self._held_until or now + patience, now + patience)
        else:
            self._held_until = None
        self.alarm.set(self._held_until, "Gather status before writing it")
        if self._report and not self._held_until:
            summary = f"Write status: {status.phase(facts, plan)}"
            report = self._report.model_copy(update={"time": now})
            attempt = activity_calls.attempt(calls.PUBLISH, report, summary, _LANE)
            self.task = asyncio.create_task(attempt)

    def _patience(self) -> timedelta | None:
        facts = self._memory.facts
        if any(map(_is_quick, facts.running_steps())):
            if facts.published:
                return _PATIENCE
            is_known = facts.saved.cluster_uid and not facts.being_written()
            return _PATIENCE_AFTER_A_RESTART if is_known else _PATIENCE_AT_FIRST
        return self._backoff if self._report == self._refused else None

    def learn(self) -> None:
        if self.task and self.task.done() and self._report:
            facts, outcome, self.task = self._memory.facts, self.task.result(), None
            refused = self._report if isinstance(outcome, Failure) else None
            again = refused is not None and refused == self._refused
            self._backoff = min(self._backoff * 2, _LONGEST_BACKOFF) if again else _FIRST_BACKOFF
            self._refused = refused
            if outcome is not None:
                status.mark_published(facts, self._report)  # A refused one still gives its Events.
            if isinstance(outcome, calls.Presence):
                own = self._report.control_plane
                facts.gone |= not outcome.exists or (own is not None and own.released)
            else:
                facts.published.clear()  # Any part of the report may have been written.
