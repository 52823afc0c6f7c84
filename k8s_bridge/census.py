"""Finds clusters that have no workflow and workflows that have no cluster.

Kubernetes has no event for a terminated workflow or a wiped Temporal database. A count is cheap,
so it is taken often, and a list only when the count surprises.
"""

import asyncio
import math
import time

import structlog

from cluster_model.desired import ClusterKey
from k8s_bridge.dispatch import TemporalError
from k8s_bridge.kinds import CONTROL_PLANE, Key, uid_of
from k8s_bridge.work_queue import Urgency
from k8s_bridge.world import World
from workflows.interface import Recheck, cluster_key, workflow_id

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
            except TemporalError as error:
                if not trouble:
                    log.warning("Temporal is not answering; trying again", error=str(error))
                trouble, pause = str(error), 1

    async def take(self) -> None:
        dispatcher = self._world.dispatcher
        count = await dispatcher.count_running()
        expected = self._expected()
        await self._follow_search_attributes(maybe_wiped=bool(expected) and not count)
        if time.monotonic() - self._listed_at >= LIST_SECONDS:
            self._told.clear()
        elif count == len(expected.keys() | self._others):
            return
        running = await dispatcher.list_running()
        for id in expected.keys() - running:
            await self._restart(expected[id])
        others = running - expected.keys()
        for id in others - self._told:
            if (key := _parse(id)) and self._has_no_object(key):
                await dispatcher.recheck(key, Recheck(object_gone=True))
                self._told.add(id)
        self._told &= others
        self._others, self._listed_at = others, time.monotonic()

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


def _parse(id: str) -> ClusterKey | None:
    try:
        return cluster_key(id)
    except ValueError:
        return None
