"""Keeps a sweep running for each drift check interval in use, and stands in for one that fails."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

import structlog

from cluster_model.contract import sweeps
from cluster_model.contract.desired import ClusterKey
from k8s_bridge.manager import Manager
from k8s_bridge.metrics import SWEEPS_MISSED, UNLISTED_CHECKS
from k8s_bridge.temporal.errors import TemporalError
from plumbing.tasks import wait_at_most
from workflows.interface import REVISION, Drift

CHECK_SECONDS = 15
_MARGIN_SECONDS = 15

log = structlog.get_logger()


def is_overdue(checked_at: float, seconds: float, now: float) -> bool:
    """Whether the pass after the one that ended at `checked_at` should have ended too."""
    return now > checked_at + seconds + _allowance(seconds)


def _allowance(seconds: float) -> float:
    return sweeps.time_limit(seconds) + _MARGIN_SECONDS


def _missed(seconds: float, since: float, now: float) -> Drift:
    after = sweeps.Passes.at(datetime.fromtimestamp(since, UTC), seconds).last
    return Drift(missed=sweeps.Passes.at(datetime.fromtimestamp(now, UTC), seconds, after))


class SweepSupervisor:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._checked_at: dict[float, float] = {}
        """By interval: when its clusters were last checked, or first seen by this process."""
        self._unlisted_since: dict[ClusterKey, float] = {}

    async def run(self) -> None:
        changed = self._manager.interval_changed
        await self._manager.workflows.connected.wait()
        while True:
            changed.clear()
            try:
                await self.run_once(time.time())
            except TemporalError:
                self._checked_at.clear()  # No sweep could run. The resync logs the outage.
            await asyncio.sleep(1)  # A fleet's clusters can all change at once.
            await wait_at_most(changed, CHECK_SECONDS)

    async def run_once(self, now: float) -> None:
        in_use: dict[float, list[ClusterKey]] = defaultdict(list)
        for state in self._manager.signal_states.values():
            if state.drift_check_seconds:
                in_use[state.drift_check_seconds].append(state.key)
        self._checked_at = {seconds: self._checked_at.get(seconds, now) for seconds in in_use}
        for seconds, clusters in in_use.items():
            await self._supervise(seconds, clusters, now)
        await self._check_unlisted(in_use, now)

    async def _check_unlisted(self, in_use: Mapping[float, list[ClusterKey]], now: float) -> None:
        """Stands in for a sweep that cannot find a workflow, because Temporal does not list it."""
        known = self._unlisted_since
        self._unlisted_since = {key: known.get(key, now) for key in self._manager.unlisted}
        for seconds, clusters in in_use.items():
            for key in filter(self._unlisted_since.__contains__, clusters):
                if now >= (since := self._unlisted_since[key]) + max(seconds, CHECK_SECONDS):
                    self._unlisted_since[key] = now
                    UNLISTED_CHECKS.inc()
                    await self._wake(key, _missed(seconds, since, now))

    async def _wake(self, key: ClusterKey, drift: Drift) -> None:
        try:
            await self._manager.workflows.report_drift(key, drift)
        except TemporalError as error:  # It must not keep the other clusters from their checks.
            cluster = f"{key.namespace}/{key.name}"
            log.warning("A cluster could not be woken", cluster=cluster, error=str(error))

    async def _supervise(self, seconds: float, clusters: list[ClusterKey], now: float) -> None:
        workflows = self._manager.workflows
        swept_at = await workflows.ensure_sweep(seconds)
        checked_at = self._checked_at[seconds] = max(self._checked_at[seconds], swept_at)
        if not is_overdue(checked_at, seconds, now):
            return
        if not await workflows.has_workers(REVISION):
            self._checked_at[seconds] = now  # Signals would only pile up.
            return
        log.warning("A drift sweep is overdue, so each cluster checks itself", seconds=seconds)
        SWEEPS_MISSED.inc()
        await workflows.start_sweep(seconds, replace=True)
        for key in clusters:
            await self._wake(key, _missed(seconds, checked_at, now))
        # The next time is due in one interval.
        self._checked_at[seconds] = now - _allowance(seconds)
