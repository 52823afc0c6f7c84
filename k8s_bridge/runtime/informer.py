"""Syncs one kind into the store: list, watch, and list again when the watch fails.

A failed watch is never resumed. It could start from a version that a restored etcd has not
reached, and would then silently miss every change up to that version.
"""

import asyncio
from contextlib import aclosing
from http import HTTPStatus

import structlog

from k8s_bridge.kinds import METADATA_ONLY
from k8s_bridge.runtime.store import Store
from plumbing.kube import Kube, KubeError, KubeUnreachableError, Resource
from plumbing.tasks import until_one_ends

MIN_BACKOFF_SECONDS = 0.1
MAX_BACKOFF_SECONDS = 1.5
# The second is the response to a version that the server has not reached.
_EXPECTED = (HTTPStatus.GONE, HTTPStatus.GATEWAY_TIMEOUT)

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
        self.error = ""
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
        must_list, backoff = True, MIN_BACKOFF_SECONDS
        while True:
            try:
                if must_list or self._outdated.is_set():
                    await self._list()
                # Clear the error first, since a healthy watch can be silent for minutes.
                must_list, last_error, self.error = False, self.error, ""
                try:
                    await until_one_ends(self._watch(), self._outdated.wait())
                finally:
                    self.error = last_error
                self.error, backoff = "", MIN_BACKOFF_SECONDS
            except (KubeError, KubeUnreachableError) as error:
                if must_list or not (isinstance(error, KubeError) and error.status in _EXPECTED):
                    self._report(str(error))
                    backoff = min(backoff * 2, MAX_BACKOFF_SECONDS)
                must_list = True
            await asyncio.sleep(backoff)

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

    def _report(self, error: str) -> None:
        if error != self.error:
            log.warning("Watch failed; retrying", kind=self._resource.kind, error=error)
        self.error = error
