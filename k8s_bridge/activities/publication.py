"""Writes a workflow's report to Kubernetes: outputs, then status, Events and finalizers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.contract.report import Report
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, key_of
from cluster_model.wire import Json
from k8s_bridge.activities import report_writes
from k8s_bridge.cluster import authors, entry_status, reports
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.history import Authors
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.controllers.self_managed import read_objects
from k8s_bridge.kinds import OPERATION
from k8s_bridge.manager import Manager
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Edit
from k8s_bridge.temporal.signal_state import SignalState
from plumbing.kube import KubeError

_RELEASE_ROUNDS = 2
"""A pool's machines lose their finalizers first, and are then deleted."""


class Publication:
    """One attempt to publish a report. The caller holds the cluster's lock."""

    def __init__(self, manager: Manager, key: Key, report: Report) -> None:
        self._manager, self._client = manager, manager.client
        self._key, self._report = key, report
        self._is_released = bool(report.primary and report.primary.released)

    async def read(self, control_plane: Json) -> Authors:
        """Reads live the other objects of the report, and returns who asked for its steps."""
        key, report, client = self._key, self._report, self._client
        pool_kind = registry.frontend_of(control_plane).kinds[Role.POOL].name
        live: dict[Key, Json | None] = {key: control_plane}
        for pool in report.pools.values():
            pool_key = Key(pool_kind, key.namespace, pool.object_name)
            live[pool_key] = await client.read(pool_key)
        with suppress(KubeError):  # The reconciler reports an input that cannot be read.
            for holder in self._holders(await self._manager.read_scope(key)) - live.keys():
                live[holder] = await client.read(holder)
        operations = report.primary.operations if report.primary else ()
        await client.read_each(Key(OPERATION, key.namespace, each.name) for each in operations)
        if report.key.kind and self._is_released:
            await read_objects(self._manager, key)  # No machine may be left behind.
        return await self._read_authors(live) if report.steps else Authors()

    async def write(self, by: Authors) -> None:
        """Makes every write that Kubernetes accepts, and then raises any that it has refused."""
        report, before, refused = self._report, self._scope(), None
        if report_writes.outputs(before, report):
            refused = await self._try_write(lambda: report_writes.outputs(self._scope(), report))
        shown = report
        if refused:
            shown = reports.without_outputs(self._scope(), report, refusal(refused))
        refused = await self._try_write_statuses(shown, by) or refused
        # In sequence: Event times have whole seconds, so readers sort by creation order.
        for event in reports.events(before, report):
            await self._client.record(event)
        try:
            await self._remove_finalizers()
        except KubeError as error:
            stalled = reports.without_releases(self._scope(), report, refusal(error))
            await self._try_write_statuses(stalled, by)
            raise
        if refused and not self._is_released:
            raise refused

    def _scope(self) -> ClusterScope:
        """Returns the current scope, or an empty one if the object has been replaced."""
        found = self._manager.scope(self._key)
        return found if found.desired and found.desired.key == self._report.key else ClusterScope()

    def _signal_state(self) -> SignalState | None:
        found = self._manager.signal_states.get(self._key)
        return found if found and found.key == self._report.key else None

    def _holders(self, scope: ClusterScope) -> set[Key]:
        """Returns the objects, beside the control plane, whose entries are reported on."""
        if (own := self._report.primary) is None:
            return set()
        reported = {each.holder for each in own.embedded}
        pools = (pool for pool in scope.pools if entry_status.holder_of(pool) in reported)
        return set(map(key_of, filter(None, (scope.entry_holder, *pools))))

    async def _read_authors(self, live: dict[Key, Json | None]) -> Authors:
        scope, steps = self._manager.scope(self._key), self._report.steps
        for unread in authors.objects_to_read(scope, steps) - live.keys():
            with suppress(KubeError):  # The status matters more than the manager's name.
                live[unread] = await self._client.read(unread)
        return authors.find(scope, steps, live, self._manager.policies.current.each)

    async def _try_write_statuses(self, report: Report, by: Authors) -> KubeError | None:
        now = datetime.now(UTC)

        def statuses() -> list[edits.Patch]:
            scope, signal_state = self._scope(), self._signal_state()
            sent = signal_state.sent_patch(scope) if signal_state else []
            return edits.combined([*report_writes.statuses(scope, report, now, by), *sent])

        return await self._try_write(statuses)

    async def _try_write(self, decide: Callable[[], Sequence[Edit]]) -> KubeError | None:
        """Returns a refusal instead of raising it, so Events and finalizers are still handled."""
        try:
            await self._client.retry_on_conflict(decide)
        except KubeError as error:
            return error
        return None

    async def _remove_finalizers(self) -> None:
        client, report = self._client, self._report
        for _ in range(_RELEASE_ROUNDS):
            await client.retry_on_conflict(lambda: report_writes.releases(self._scope(), report))
        if self._is_released:
            await client.retry_on_conflict(lambda: reports.control_plane_release(self._scope()))
            if signal_state := self._signal_state():
                signal_state.released = True


def refusal(error: KubeError) -> Failure:
    """Returns the failure that status shows for a request that Kubernetes has refused."""
    return Failure(
        error_class=ErrorClass.NEEDS_OPERATOR,
        code=Reason.WRITE_REFUSED,
        message=f"Kubernetes refused a request: {error.message or error}",
        advice="Allow it for the bridge's service account, in RBAC and any admission policy.",
    )
