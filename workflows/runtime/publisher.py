"""Sends status to the bridge, one report at a time, without delaying any Azure step."""

import asyncio
from datetime import datetime, timedelta

from cluster_model.contract import bridge_calls
from cluster_model.contract.failure import Failure
from cluster_model.contract.report import PartReport, Report
from cluster_model.engine.results import Status
from cluster_model.engine.steps import Plan
from cluster_model.status import derive
from cluster_model.wire import digest
from workflows.runtime import activity_calls, display
from workflows.runtime.state_store import StateStore
from workflows.runtime.timer import Timer

_STEP_KEY = "status"
_DEBOUNCE = timedelta(seconds=2)
"""How long a report waits for the quick steps in progress, whose results would outdate it."""
_FIRST_DEBOUNCE = timedelta(seconds=5)
"""Long enough to reach the create call. It is also time for the rest of a manifest to arrive."""
_DEBOUNCE_AFTER_A_RESTART = timedelta(seconds=30)
"""Long enough to read a whole cluster again, so that its Ready condition does not flap."""
_FIRST_BACKOFF, _LONGEST_BACKOFF = timedelta(seconds=5), timedelta(minutes=5)
"""The delay before a report that Kubernetes has refused is sent again."""


def _outlines(report: Report) -> dict[str, str]:
    """Returns, by UID, a digest of what a client may wait for: the spec and each status."""
    parts: dict[str, PartReport | None] = {report.key.uid: report.primary, **report.pools}
    return {
        uid: digest([part.digest, [(one.type, one.status) for one in part.conditions]], 8)
        for uid, part in parts.items()
        if part
    }


class Publisher:
    def __init__(self, store: StateStore) -> None:
        self._store = store
        self._report: Report | None = None
        self._refused: Report | None = None
        self._backoff = _FIRST_BACKOFF
        self._send_at: datetime | None = None
        self._outlines: dict[str, str] = {}
        """Those of the reports that have been written."""
        self.timer = Timer()
        self.task: asyncio.Task[bridge_calls.Presence | Failure | None] | None = None

    def publish(self, plan: Plan, now: datetime) -> None:
        """Publishes what has changed, or sets the timer if the report should wait."""
        if self.task:
            return
        state = self._store.state
        self._report = derive.unpublished(state, plan)
        is_due = self.timer.fired or (self._send_at is not None and now >= self._send_at)
        if self._report and not is_due and (delay := self._delay(plan)):
            self._send_at = min(self._send_at or now + delay, now + delay)
        else:
            self._send_at = None
        wake_at = self._send_at if self._send_at and self._needs_timer() else None
        self.timer.set(wake_at, display.STATUS_TIMER_LABEL)
        if self._report and not self._send_at:
            summary = display.report_label(state, plan)
            report = self._report.model_copy(update={"time": now})
            attempt = activity_calls.attempt(bridge_calls.PUBLISH, report, summary, _STEP_KEY)
            self.task = asyncio.create_task(attempt)

    def _needs_timer(self) -> bool:
        """Whether the report needs a timer. One of mere progress waits for a quick step to end."""
        report, state = self._report, self._store.state
        if report is None:
            return False
        if not (state.published and any(step.is_quick for step in state.running_steps())):
            return True
        has_warning = any(event.warning for event in report.events)
        return has_warning or not _outlines(report).items() <= self._outlines.items()

    def _delay(self, plan: Plan) -> timedelta | None:
        state = self._store.state
        if any(step.is_quick for step in state.running_steps()):
            if state.published:
                return _DEBOUNCE
            is_known = state.saved.cluster_uid and not state.being_written()
            return _DEBOUNCE_AFTER_A_RESTART if is_known else _FIRST_DEBOUNCE
        if self._report == self._refused:
            return self._backoff
        is_incomplete = any(one.status is Status.MISSING_OBJECT for _, one in derive.results(plan))
        return _FIRST_DEBOUNCE if is_incomplete and not state.published else None

    def collect(self) -> None:
        """Records the outcome of the last report, if its activity has finished."""
        if self.task and self.task.done() and self._report:
            state, outcome, self.task = self._store.state, self.task.result(), None
            refused = self._report if isinstance(outcome, Failure) else None
            again = refused is not None and refused == self._refused
            self._backoff = min(self._backoff * 2, _LONGEST_BACKOFF) if again else _FIRST_BACKOFF
            self._refused = refused
            if outcome is not None:
                # The Events of a refused report are still written.
                derive.mark_published(state, self._report)
            if isinstance(outcome, bridge_calls.Presence):
                known = self._outlines | _outlines(self._report)
                self._outlines = {uid: known[uid] for uid in state.published if uid in known}
                own = self._report.primary
                state.gone |= not outcome.exists or (own is not None and own.released)
            else:
                state.published.clear()  # Any part of the report may have been written.
