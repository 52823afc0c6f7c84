"""Handing status to the bridge, one report at a time and never in the way of an Azure step."""

import asyncio
from datetime import datetime, timedelta

from cluster_model import calls, status
from cluster_model.facts import Facts
from cluster_model.failure import Failure
from cluster_model.report import Report
from cluster_model.steps import Plan
from workflows import activity_calls

_LANE = "status"
_PATIENCE = timedelta(seconds=1)
"""How long a report waits for the quick steps under way, whose results would outdate it."""


class Publisher:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._report: Report | None = None
        self._held_since: datetime | None = None
        self.task: asyncio.Task[calls.Presence | Failure | None] | None = None

    def offer(self, plan: Plan, now: datetime) -> datetime | None:
        """Publish what has changed. Returns when to offer again, if the report is held back."""
        if self.task:
            return None
        self._report = status.unpublished(self._facts, plan)
        if self._report and any(not r.step.is_wait for r in self._facts.running.values()):
            self._held_since = self._held_since or now
            if now < self._held_since + _PATIENCE:
                return self._held_since + _PATIENCE
        self._held_since = None
        if self._report:
            summary = f"Write status: {status.phase(self._facts, plan)}"
            attempt = activity_calls.attempt(calls.PUBLISH, self._report, summary, _LANE)
            self.task = asyncio.create_task(attempt)
        return None

    def learn(self) -> None:
        if self.task and self.task.done() and self._report:
            outcome, self.task = self.task.result(), None
            if isinstance(outcome, calls.Presence):
                status.mark_published(self._facts, self._report)
                own = self._report.control_plane
                self._facts.gone |= not outcome.exists or (own is not None and own.released)
            else:
                self._facts.published.clear()  # Any part of the report may have been written.
