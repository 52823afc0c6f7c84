"""Watches a set of kinds that an installation may lack, from when they can be read.

After an upgrade of the image alone, the CRDs of a newer front end are missing, and so are the
bridge's rights on them.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import structlog

from k8s_bridge.runtime.client import REQUEST_SECONDS
from k8s_bridge.runtime.informer import Informer
from k8s_bridge.runtime.store import Store
from plumbing.kube import Kube, KubeError, KubeUnreachableError, Resource
from plumbing.tasks import until_all_end, until_one_ends

CHECK_SECONDS = 5
_RETRY_SECONDS = 0.5
_RECHECK_SECONDS = 30

log = structlog.get_logger()


class OptionalKinds:
    """The kinds stay in `Store.unwatched` until all of them have been listed."""

    def __init__(
        self,
        kube: Kube,
        store: Store,
        resources: Sequence[Resource],
        scopes: Sequence[str | None],
        only_if: Callable[[], Awaitable[bool]] | None = None,
    ) -> None:
        """`only_if` says whether they are to be watched, which may change at any time."""
        self.synced = asyncio.Event()
        """Set once they are listed, or known to be unavailable."""
        self._kube, self._store, self._only_if = kube, store, only_if
        self._kinds = [resource.kind for resource in resources]
        self._watched = [(resource, scope) for resource in resources for scope in scopes]
        self._informers: list[Informer] = []
        store.unwatched.update(self._kinds)

    @property
    def error(self) -> str:
        return next((informer.error for informer in self._informers if informer.error), "")

    def relist(self) -> None:
        for informer in self._informers:
            informer.relist()

    async def run(self, after: Sequence[Informer] = ()) -> None:
        """An API server that is starting refuses every kind, so `after` must sync first."""
        for informer in after:
            await informer.synced.wait()
        while True:
            while not await self._can_list():  # noqa: ASYNC110
                await asyncio.sleep(CHECK_SECONDS if self.synced.is_set() else _RETRY_SECONDS)
            self._informers = [Informer(self._kube, self._store, *each) for each in self._watched]
            await until_one_ends(*(each.run() for each in self._informers), self._announce())
            log.info("Some kinds are no longer served", kinds=self._kinds)
            self._informers = []
            self._store.unwatched.update(self._kinds)
            self._store.on_kinds_changed()

    async def _announce(self) -> None:
        for informer in self._informers:
            await informer.synced.wait()
        self._store.unwatched.difference_update(self._kinds)
        self.synced.set()
        self._store.on_kinds_changed()
        if self._only_if is None:
            await asyncio.Event().wait()
            return
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            with suppress(KubeError, KubeUnreachableError):
                if not await self._only_if():
                    return

    async def _can_list(self) -> bool:
        paths = (resource.path(scope) for resource, scope in self._watched)
        lists = (self._kube.request("GET", path, query={"limit": "1"}) for path in paths)
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                if self._only_if and not await self._only_if():
                    self.synced.set()
                    return False
                await until_all_end(*lists)
        except (KubeUnreachableError, TimeoutError):
            return False
        except KubeError as error:
            if error.status in (403, 404) and not self.synced.is_set():
                log.info(
                    "Some kinds are not served until their CRDs and roles are installed",
                    kinds=self._kinds,
                    error=str(error),
                )
                self.synced.set()
            return False
        return True
