"""Finds clusters whose workflow is missing or outdated, and workflows that have no cluster.

Kubernetes has no event for a terminated workflow or a restored Temporal database. Counting
workflows is cheap, so it is done often. They are listed when the count is unexpected, after an
outage, and every few minutes.
"""

import asyncio
import math
import time
from datetime import UTC, datetime

import structlog

from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import Key
from k8s_bridge.controllers import handover
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.work_queue import TransientError, Urgency
from k8s_bridge.temporal.client import Run
from k8s_bridge.temporal.errors import TemporalError
from plumbing.kube import KubeError
from workflows.interface import REVISION, Recheck, workflow_id

COUNT_SECONDS = 5
LIST_SECONDS = 300
ATTRIBUTES_SECONDS = 30

log = structlog.get_logger()


class WorkflowResync:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._listed_at = -math.inf
        self._had_outage = False
        self._attributes_checked_at = time.monotonic()
        self._options = manager.workflows.options
        self._others: set[str] = set()
        self._notified: set[str] = set()
        self._last_expected: set[str] = set()

    async def run(self) -> None:
        await self._manager.workflows.connected.wait()
        last_error, delay = "", 1
        while True:
            await asyncio.sleep(delay)
            try:
                await self.run_once()
                last_error, delay = "", COUNT_SECONDS
            except (TransientError, KubeError) as error:
                if not last_error:
                    log.warning(
                        "Cannot compare workflows with clusters; retrying", error=str(error)
                    )
                last_error, delay, self._listed_at = str(error), 1, -math.inf

    async def run_once(self) -> None:
        workflows = self._manager.workflows
        try:
            count = await workflows.count_running()
        except TemporalError:
            self._had_outage = True
            raise
        limit = self._manager.settings.starting_clusters * COUNT_SECONDS
        await handover.restart_stuck(self._manager, datetime.now(UTC), limit)
        expected = self._expected()
        await self._check_search_attributes(maybe_wiped=bool(expected) and not count)
        # Visibility lags, so runs that have just started may not be counted yet. Without this
        # margin, a large create would list the whole fleet in every round.
        starting = len(expected.keys() - self._last_expected)
        self._last_expected = set(expected)
        if is_full := time.monotonic() - self._listed_at >= LIST_SECONDS:
            self._notified.clear()
        elif abs(count - len(expected.keys() | self._others)) <= starting:
            self._manager.unlisted = set()
            return
        runs = await workflows.list_runs()
        found = [await self._find_or_restart(expected[id]) for id in expected.keys() - runs.keys()]
        self._manager.unlisted = set(filter(None, found))
        if is_full:
            self._resend_outdated(expected, runs)
            self._listed_at, self._had_outage = time.monotonic(), False
        others = runs.keys() - expected.keys()
        for id in others - self._notified:
            if not self._manager.serves(runs[id].key):
                await self._stop_orphan(runs[id])
                self._notified.add(id)
        self._notified &= others
        self._others = {id for id in others if runs[id].revision == REVISION}
        to_replace = [run for run in runs.values() if run.revision != REVISION]
        await handover.take_over(self._manager, to_replace, limit)

    def _resend_outdated(self, expected: dict[str, Key], runs: dict[str, Run]) -> None:
        """A restored database has lost the signals and reports from after its backup."""
        manager, now = self._manager, datetime.now(UTC)
        for id in expected.keys() & runs.keys():
            key = expected[id]
            if (signal_state := manager.signal_states.get(key)) is None:
                continue
            reported = filter(None, map(manager.store.get, signal_state.reported))
            signal_state.on_listed(reported, now, after_outage=self._had_outage)
            if runs[id].desired_digest not in ("", signal_state.sent):
                signal_state.sent = None
                manager.queue.add(key, Urgency.EDIT)
            elif signal_state.wants_report:
                manager.queue.add(key, Urgency.RESYNC)

    async def _stop_orphan(self, run: Run) -> None:
        manager = self._manager
        if run.revision >= REVISION:
            await manager.workflows.recheck(run.key, Recheck(object_gone=True))
        elif await manager.read_served(run.key) is None:
            # It may have no worker left to end it.
            await manager.workflows.terminate(run.key, "Its object is gone, or no longer watched")

    async def _check_search_attributes(self, maybe_wiped: bool) -> None:
        """Requeues every cluster when `options.searchable` changes, to signal the new value."""
        manager = self._manager
        if maybe_wiped or time.monotonic() - self._attributes_checked_at >= ATTRIBUTES_SECONDS:
            await manager.workflows.check_search_attributes()
            self._attributes_checked_at = time.monotonic()
        if manager.workflows.options != self._options:
            self._options = manager.workflows.options
            for key in manager.signal_states:
                manager.queue.add(key, Urgency.RESYNC)

    def _expected(self) -> dict[str, Key]:
        return {
            workflow_id(signal_state.key): key
            for key, signal_state in self._manager.signal_states.items()
            if signal_state.sent
        }

    async def _find_or_restart(self, key: Key) -> ClusterKey | None:
        """Returns the workflow's key if it is running after all."""
        manager = self._manager
        if (signal_state := manager.signal_states.get(key)) is None:
            return None
        if await manager.workflows.is_running(signal_state.key):
            return signal_state.key
        signal_state.sent = None
        manager.queue.add(key, Urgency.RESYNC)
        return None
