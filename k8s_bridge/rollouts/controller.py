"""Evaluates the policies after every change, and keeps their workflows running.

Every bridge does this. Only a Rollout workflow's activity admits a cluster.
"""

import asyncio
import time
from contextlib import suppress
from datetime import UTC, datetime

from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import Key, generation_of, key_of
from cluster_model.rollout.decide import Outcome, Verdict, decide
from cluster_model.rollout.fleet import Fleet
from cluster_model.rollout.gates import restrictions
from k8s_bridge.kinds import CHANGE_POLICY, control_plane_keys
from k8s_bridge.manager import Manager
from k8s_bridge.rollouts import status
from k8s_bridge.rollouts.fleet import FleetReader
from k8s_bridge.runtime.work_queue import Urgency
from k8s_bridge.selfmanaged import changes
from k8s_bridge.temporal.errors import TemporalError
from plumbing.tasks import until_one_ends, wait_at_most

_CHECK_SECONDS = 5
_DEBOUNCE_SECONDS = 0.03
_REST_FACTOR = 5
"""The pause after an evaluation, as a multiple of its duration, which grows with the fleet."""


class RolloutController:
    def __init__(self, manager: Manager) -> None:
        self._manager, self._fleet = manager, FleetReader(manager)
        self.verdict = Verdict({}, {})
        self._evaluated = asyncio.Event()
        self._applied: dict[str, object] = {}
        """By UID: what each selected cluster was last queued for."""
        self._summarized: dict[str, object] = {}
        self._checked_at: dict[str, float] = {}
        """By name: when each policy that needs a workflow was last seen to have one."""

    async def run(self) -> None:
        await until_one_ends(self._evaluate_after_changes(), self._supervise())

    def evaluate(self) -> Verdict:
        """Decides from the store as it is now, and queues the clusters that this affects."""
        manager, now = self._manager, datetime.now(UTC)
        policies = manager.policies.current
        fleet = (
            self._fleet.read() if policies.each or policies.error or self._applied else Fleet({})
        )
        verdict = self.verdict = decide(policies, fleet, now)
        manager.holds = verdict.holds
        applied: dict[str, object] = {}
        for uid, member in fleet.members.items():
            if found := restrictions(policies, member.key, member.labels, now):
                applied[uid] = found, verdict.holds.get(uid)
            if applied.get(uid) != self._applied.get(uid):
                is_admitted = found and found.gate.admitted
                for key in self._workflows_of(member.key):
                    manager.queue.add(key, Urgency.EDIT if is_admitted else Urgency.EVENT, 0)
        self._applied = applied
        return verdict

    def _workflows_of(self, cluster: ClusterKey) -> list[Key]:
        store = self._manager.store
        found = list(filter(None, map(store.get, control_plane_keys(cluster))))
        parts = [part for obj in found if cluster.kind for part in changes.parts_of(store, obj)]
        return list(map(key_of, (*found, *parts)))

    @property
    def next_evaluation(self) -> asyncio.Event:
        return self._evaluated

    async def _evaluate_after_changes(self) -> None:
        changed = self._manager.fleet_changed
        while True:
            changed.clear()
            started = time.monotonic()
            wake_at = self.evaluate().wake_at
            self._evaluated.set()
            self._evaluated = asyncio.Event()
            await asyncio.sleep(max(_DEBOUNCE_SECONDS, _REST_FACTOR * (time.monotonic() - started)))
            wait = (wake_at - datetime.now(UTC)).total_seconds() if wake_at else None
            await wait_at_most(changed, wait)

    async def _supervise(self) -> None:
        while True:
            evaluated, outcomes = self._evaluated, self.verdict.outcomes
            for table in (self._summarized, self._checked_at):
                for name in table.keys() - outcomes.keys():
                    del table[name]
            for name in outcomes:
                if outcome := self.verdict.outcomes.get(name):
                    await self._summarize(name, outcome)
                    await self._ensure_workflow(name, outcome)
            await wait_at_most(evaluated, _CHECK_SECONDS if outcomes else None)

    async def _summarize(self, name: str, outcome: Outcome) -> None:
        """Writes the status only when it changes here, so that two installations do not fight."""
        manager, position = self._manager, outcome.position
        obj = manager.store.get(Key(CHANGE_POLICY, "", name))
        shown = obj and (outcome.followed.uid, generation_of(obj), position)
        if obj and shown != self._summarized.get(name):
            workflow_id = manager.workflows.rollout_id(name)
            patches = status.summary(
                obj, outcome.followed, position, workflow_id, datetime.now(UTC)
            )
            if await manager.client.apply(patches) is None:
                self._summarized[name] = shown

    async def _ensure_workflow(self, name: str, outcome: Outcome) -> None:
        now = time.monotonic()
        if not self._needs_workflow(name, outcome):
            self._checked_at.pop(name, None)
            return
        # A workflow that is about to end clears its own records, so that case can wait.
        first = now - _CHECK_SECONDS if outcome.position.is_active else now
        if now >= self._checked_at.setdefault(name, first) + _CHECK_SECONDS:
            self._checked_at[name] = now
            with suppress(TemporalError):  # The clusters' status reports an outage.
                await self._manager.workflows.ensure_rollout(name)

    def _needs_workflow(self, name: str, outcome: Outcome) -> bool:
        obj = self._manager.store.get(Key(CHANGE_POLICY, "", name))
        return outcome.position.is_active or bool(obj and status.records(obj, outcome.followed))
