"""Handing status to the bridge, one report at a time and never in the way of an Azure step."""

import asyncio
from datetime import datetime, timedelta

from cluster_model import calls, status
from cluster_model.facts import Facts
from cluster_model.failure import Failure
from cluster_model.refs import Kind
from cluster_model.report import Report
from cluster_model.steps import Plan, Step
from workflows import activity_calls
from workflows.alarm import Alarm

_LANE = "status"
_PATIENCE = timedelta(seconds=2)
"""How long a report waits for the quick steps under way, whose results would outdate it."""
_PATIENCE_AT_FIRST = timedelta(seconds=5)
"""Enough to reach the create call. Meanwhile the bridge says that the workflow is starting."""


def _is_quick(step: Step) -> bool:
    if isinstance(step.call, calls.Wait):
        return step.call.ref.kind in (Kind.VNET, Kind.SUBNET)
    return step.signature is not calls.DRAIN


class Publisher:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._report: Report | None = None
        self._held_until: datetime | None = None
        self.alarm = Alarm()
        self.task: asyncio.Task[calls.Presence | Failure | None] | None = None

    def offer(self, plan: Plan, now: datetime) -> None:
        """Publish what has changed, unless it is worth holding back until the alarm."""
        if self.task:
            return
        self._report = status.unpublished(self._facts, plan)
        if self._report and not self.alarm.has_rung and self._quick_steps_are_running():
            patience = _PATIENCE if self._facts.published else _PATIENCE_AT_FIRST
            self._held_until = self._held_until or now + patience
        else:
            self._held_until = None
        self.alarm.set(self._held_until, "Gather status before writing it")
        if self._report and not self._held_until:
            summary = f"Write status: {status.phase(self._facts, plan)}"
            attempt = activity_calls.attempt(calls.PUBLISH, self._report, summary, _LANE)
            self.task = asyncio.create_task(attempt)

    def _quick_steps_are_running(self) -> bool:
        return any(map(_is_quick, self._facts.running_steps()))

    def learn(self) -> None:
        if self.task and self.task.done() and self._report:
            outcome, self.task = self.task.result(), None
            if isinstance(outcome, calls.Presence):
                status.mark_published(self._facts, self._report)
                own = self._report.control_plane
                self._facts.gone |= not outcome.exists or (own is not None and own.released)
            else:
                self._facts.published.clear()  # Any part of the report may have been written.
