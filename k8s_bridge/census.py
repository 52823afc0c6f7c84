"""Finds clusters whose workflow is missing or outdated, and workflows that have no cluster.

Kubernetes has no event for a terminated workflow or a restored Temporal database. A count is
cheap, so it is taken often. A list is taken when the count surprises, after an outage, and every
few minutes.
"""

import asyncio
import math
import time
from datetime import UTC, datetime

import structlog

from cluster_model.desired import ClusterKey
from k8s_bridge import handover
from k8s_bridge.dispatch import Run
from k8s_bridge.kinds import CONTROL_PLANE, Key, uid_of
from k8s_bridge.work_queue import TransientError, Urgency
from k8s_bridge.world import World
from plumbing.kube import KubeError
from workflows.interface import REVISION, Recheck, workflow_id

COUNT_SECONDS = 5
LIST_SECONDS = 300
ATTRIBUTES_SECONDS = 30

log = structlog.get_logger()


class Census:
    def __init__(self, world: World) -> None:
        self._world = world
        self._listed_at = -math.inf
        self._attributes_checked_at = time.monotonic()
        self._options = world.dispatcher.options
        self._others: set[str] = set()
        self._told: set[str] = set()

    async def run(self) -> None:
        await self._world.dispatcher.connected.wait()
        trouble, pause = "", 1
        while True:
            await asyncio.sleep(pause)
            try:
                await self.take()
                trouble, pause = "", COUNT_SECONDS
            except (TransientError, KubeError) as error:
                if not trouble:
                    log.warning(
                        "Cannot compare workflows with clusters; trying again", error=str(error)
                    )
                trouble, pause, self._listed_at = str(error), 1, -math.inf

    async def take(self) -> None:
        dispatcher = self._world.dispatcher
        count = await dispatcher.count_running()
        most = self._world.settings.starting_clusters * COUNT_SECONDS
        await handover.restart_stuck(self._world, datetime.now(UTC), most)
        expected = self._expected()
        await self._follow_search_attributes(maybe_wiped=bool(expected) and not count)
        if is_full := time.monotonic() - self._listed_at >= LIST_SECONDS:
            self._told.clear()
        elif count == len(expected.keys() | self._others):
            return
        runs = await dispatcher.list_runs()
        for id in expected.keys() - runs.keys():
            await self._restart(expected[id])
        if is_full:
            self._resend_outdated(expected, runs)
            self._listed_at = time.monotonic()
        others = runs.keys() - expected.keys()
        for id in others - self._told:
            if self._has_no_object(runs[id].key):
                await self._end(runs[id])
                self._told.add(id)
        self._told &= others
        self._others = {id for id in others if runs[id].revision == REVISION}
        to_replace = [run for run in runs.values() if run.revision != REVISION]
        await handover.take_over(self._world, to_replace, most)

    def _resend_outdated(self, expected: dict[str, Key], runs: dict[str, Run]) -> None:
        """A restored database has lost the signals that were sent after its backup."""
        for id in expected.keys() & runs.keys():
            conversation = self._world.conversations.get(expected[id])
            if conversation and runs[id].desired_digest not in ("", conversation.sent):
                conversation.sent = None
                self._world.queue.add(expected[id], Urgency.EDIT)

    async def _end(self, run: Run) -> None:
        world = self._world
        if run.revision >= REVISION:
            await world.dispatcher.recheck(run.key, Recheck(object_gone=True))
        elif await world.gateway.read_control_plane(run.key) is None:
            # It may have no worker left to end it.
            await world.dispatcher.terminate(run.key, "Its control plane object no longer exists")

    async def _follow_search_attributes(self, maybe_wiped: bool) -> None:
        """A workflow that sets one which has gone is stuck until it is back, or told not to."""
        world = self._world
        if maybe_wiped or time.monotonic() - self._attributes_checked_at >= ATTRIBUTES_SECONDS:
            await world.dispatcher.check_search_attributes()
            self._attributes_checked_at = time.monotonic()
        if world.dispatcher.options != self._options:
            self._options = world.dispatcher.options
            for key in world.conversations:
                world.queue.add(key, Urgency.CATCH_UP)

    def _expected(self) -> dict[str, Key]:
        return {
            workflow_id(conversation.key): key
            for key, conversation in self._world.conversations.items()
            if conversation.sent
        }

    async def _restart(self, key: Key) -> None:
        world = self._world
        conversation = world.conversations.get(key)
        if conversation and not await world.dispatcher.is_running(conversation.key):
            conversation.sent = None
            world.queue.add(key, Urgency.CATCH_UP)

    def _has_no_object(self, key: ClusterKey) -> bool:
        watched = self._world.settings.watch_namespaces
        if watched and key.namespace not in watched:
            return False
        obj = self._world.store.get(Key(CONTROL_PLANE, key.namespace, key.name))
        return obj is None or uid_of(obj) != key.uid
