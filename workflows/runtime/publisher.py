"""Sends status to the bridge, one report at a time, without delaying any Azure step."""

import asyncio
from datetime import datetime, timedelta

from cluster_model.contract import calls
from cluster_model.contract.failure import Failure
from cluster_model.contract.report import Report
from cluster_model.engine.steps import Plan, Step
from cluster_model.status import derive
from workflows.runtime import activity_calls
from workflows.runtime.state_store import StateStore
from workflows.runtime.timer import Timer

_STEP_KEY = "status"
_DEBOUNCE = timedelta(seconds=2)
"""How long a report waits for the quick steps in progress, whose results would outdate it."""
_FIRST_DEBOUNCE = timedelta(seconds=5)
"""Long enough to reach the create call. Meanwhile the bridge reports that the workflow starts."""
_DEBOUNCE_AFTER_A_RESTART = timedelta(seconds=30)
"""Long enough to read a whole cluster again, so that its Ready condition does not flap."""
_FIRST_BACKOFF, _LONGEST_BACKOFF = timedelta(seconds=5), timedelta(minutes=5)
"""The delay before a report that Kubernetes has refused is sent again."""


def _is_quick(step: Step) -> bool:
    if isinstance(step.call, calls.Wait):
        return step.call.ref.type.quick
    return step.signature is not calls.DRAIN


class Publisher:
    def __init__(self, store: StateStore) -> None:
        self._store = store
        self._report: Report | None = None
        self._refused: Report | None = None
        self._backoff = _FIRST_BACKOFF
        self._send_at: datetime | None = None
        self.timer = Timer()
        self.task: asyncio.Task[calls.Presence | Failure | None] | None = None

    def publish(self, plan: Plan, now: datetime) -> None:
        """Publishes what has changed, or sets the timer if the report should wait."""
        if self.task:
            return
        state = self._store.state
        self._report = derive.unpublished(state, plan)
        if self._report and not self.timer.fired and (delay := self._delay()):
            self._send_at = min(self._send_at or now + delay, now + delay)
        else:
            self._send_at = None
        self.timer.set(self._send_at, "Debounce status")
        if self._report and not self._send_at:
            summary = f"Write status: {derive.phase(state, plan)}"
            report = self._report.model_copy(update={"time": now})
            attempt = activity_calls.attempt(calls.PUBLISH, report, summary, _STEP_KEY)
            self.task = asyncio.create_task(attempt)

    def _delay(self) -> timedelta | None:
        state = self._store.state
        if any(map(_is_quick, state.running_steps())):
            if state.published:
                return _DEBOUNCE
            is_known = state.saved.cluster_uid and not state.being_written()
            return _DEBOUNCE_AFTER_A_RESTART if is_known else _FIRST_DEBOUNCE
        return self._backoff if self._report == self._refused else None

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
            if isinstance(outcome, calls.Presence):
                own = self._report.control_plane
                state.gone |= not outcome.exists or (own is not None and own.released)
            else:
                state.published.clear()  # Any part of the report may have been written.
