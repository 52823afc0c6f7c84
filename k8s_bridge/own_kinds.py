"""Watches ChangePolicies, Approvals and ClusterOperations, whose CRDs may be installed later."""

import asyncio
from contextlib import suppress

from k8s_bridge.kinds import OWN_RESOURCES
from k8s_bridge.manager import Manager
from k8s_bridge.rollouts.listing import check_approvals, read_policies
from k8s_bridge.runtime.informer import Informer
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import Kube, KubeError
from plumbing.tasks import until_one_ends

_CHECK_SECONDS = 5
_SYNC_POLL_SECONDS = 0.02


class OwnKindsWatcher:
    def __init__(self, manager: Manager, kube: Kube) -> None:
        self.synced = asyncio.Event()
        """Set once each kind has been listed or has failed to be, or the CRDs are absent."""
        self._manager = manager
        self._informers = [
            Informer(kube, manager.store, resource, scope)
            for resource in OWN_RESOURCES.values()
            for scope in (manager.settings.scopes if resource.namespaced else [None])
        ]

    def relist(self) -> None:
        for informer in self._informers:
            informer.relist()

    async def run(self) -> None:
        while not await self._check_access():  # noqa: ASYNC110
            await asyncio.sleep(_CHECK_SECONDS if self.synced.is_set() else 1)
        await until_one_ends(*(informer.run() for informer in self._informers), self._supervise())

    async def _supervise(self) -> None:
        """Sets `synced`, and then checks access again for as long as a list or a watch fails."""
        # A workflow that is signalled before its ClusterOperations are listed sees them as deleted.
        while not all(each.synced.is_set() or each.error for each in self._informers):  # noqa: ASYNC110
            await asyncio.sleep(_SYNC_POLL_SECONDS)
        self.synced.set()
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            if self._is_failing():
                await self._check_access()

    def _is_failing(self) -> bool:
        policies = self._manager.policies
        return any((policies.error, policies.approvals_error, *(i.error for i in self._informers)))

    async def _check_access(self) -> bool:
        """Returns True if the API server answered, and has the ChangePolicy CRD."""
        with suppress(TransientError, KubeError):
            if await read_policies(self._manager):
                await check_approvals(self._manager)
                return True
            self.synced.set()
        return False
