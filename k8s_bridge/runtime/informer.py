"""Keeps the store in step with one kind: list, watch, and list again when the watch breaks.

A watch that is resumed after an outage could start from a version that a restored etcd has not
reached, and would then miss every change up to it without any error.
"""

import asyncio
from contextlib import aclosing
from http import HTTPStatus

import structlog

from k8s_bridge.kinds import METADATA_ONLY
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.tasks import until_one_ends
from plumbing.kube import Kube, KubeError, KubeUnreachableError, Resource

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 1.5
# The second is the answer to a version that the server has never reached.
_ROUTINE = (HTTPStatus.GONE, HTTPStatus.GATEWAY_TIMEOUT)

log = structlog.get_logger()


class Informer:
    def __init__(
        self,
        kube: Kube,
        store: Store,
        resource: Resource,
        namespace: str | None = None,
        label_selector: str | None = None,
    ) -> None:
        self.synced = asyncio.Event()
        self.trouble = ""
        self._kube = kube
        self._store = store
        self._resource = resource
        self._namespace = namespace
        self._selector = label_selector
        self._metadata_only = resource.kind in METADATA_ONLY
        self._outdated = asyncio.Event()

    def relist(self) -> None:
        self._outdated.set()

    async def run(self) -> None:
        must_list, pause = True, FIRST_PAUSE_SECONDS
        while True:
            try:
                if must_list or self._outdated.is_set():
                    await self._list()
                # Cleared first, since a quiet watch says nothing for minutes.
                must_list, known_trouble, self.trouble = False, self.trouble, ""
                try:
                    await until_one_ends(self._watch(), self._outdated.wait())
                finally:
                    self.trouble = known_trouble
                self.trouble, pause = "", FIRST_PAUSE_SECONDS
            except (KubeError, KubeUnreachableError) as error:
                if must_list or not (isinstance(error, KubeError) and error.status in _ROUTINE):
                    self._complain(str(error))
                    pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
                must_list = True
            await asyncio.sleep(pause)

    async def _list(self) -> None:
        self._outdated.clear()
        items, version = await self._kube.list(
            self._resource,
            self._namespace,
            metadata_only=self._metadata_only,
            label_selector=self._selector,
            # A later list must not be older than what the store holds.
            cached=not self.synced.is_set(),
        )
        self._store.replace(self._resource.kind, self._namespace, items, int(version))
        self.synced.set()

    async def _watch(self) -> None:
        kind = self._resource.kind
        events = self._kube.watch(
            self._resource,
            self._namespace,
            str(self._store.position(kind, self._namespace)),
            metadata_only=self._metadata_only,
            label_selector=self._selector,
        )
        async with aclosing(events):
            async for event, item in events:
                self._store.on_watch_event(kind, self._namespace, event, item)

    def _complain(self, trouble: str) -> None:
        if trouble != self.trouble:
            log.warning("Cannot watch; trying again", kind=self._resource.kind, error=trouble)
        self.trouble = trouble
