"""The activity definitions. Temporal retries them for as long as Kubernetes is unavailable.

A refused write fails the activity instead, since the workflow may have something else to send.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from cluster_model.contract import bridge_calls, ledger
from cluster_model.contract.bridge_calls import (
    Intent,
    IntentQuery,
    LoadedLedger,
    Presence,
    SaveLedger,
)
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.failure import ERROR_TYPE, ErrorClass, Failure
from cluster_model.contract.report import Report
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, annotations_of, is_deleting, key_of, status_of
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.wire import Json
from k8s_bridge.activities import intent, report_writes
from k8s_bridge.cluster import authors, entry_status, reports
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.history import Authors
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.controllers.self_managed import read_objects
from k8s_bridge.kinds import OPERATION, has_workflow_finalizer
from k8s_bridge.manager import Manager
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.client import StaleError
from k8s_bridge.runtime.edits import Edit
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import KubeError
from plumbing.temporal import heartbeating, non_retryable_error

HEARTBEAT_SECONDS = 2
_SAVE_ATTEMPTS = 6
_RELEASE_ROUNDS = 2
"""A pool's machines lose their finalizers first, and are then deleted."""

log = structlog.get_logger()


class KubeActivities:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._client = manager.client

    @property
    def all(self) -> list[Callable[..., Any]]:
        return [self.load_ledger, self.save_ledger, self.read_intent, self.publish]

    @activity.defn(name=bridge_calls.LOAD_LEDGER.name)
    async def load_ledger(self, key: ClusterKey) -> LoadedLedger:
        async with _retry_when_unavailable(key), _fail_when_refused(key):
            obj = await self._read_control_plane(key)
        if obj is None:
            return LoadedLedger(exists=False)
        return LoadedLedger(
            exists=True,
            annotation=annotations_of(obj).get(LEDGER_ANNOTATION),
            owner=status_of(obj).get("ownerID", ""),
            stalls=reports.reported_stalls(self._manager.scope(key_of(obj))),
        )

    @activity.defn(name=bridge_calls.SAVE_LEDGER.name)
    async def save_ledger(self, call: SaveLedger) -> Intent:
        """Compare-and-swap: replaces only the ledger that the workflow last saw."""
        query = call.intent
        annotation = edits.annotations({LEDGER_ANNOTATION: ledger.encode(call.ledger)})
        async with _retry_when_unavailable(call.key), _fail_when_refused(call.key):
            for attempts_left in reversed(range(_SAVE_ATTEMPTS)):
                read_at = datetime.now(UTC)
                if (obj := await self._read_control_plane(call.key)) is None:
                    return Intent(exists=False)
                key, stored = key_of(obj), intent.stored_ledger(obj, call.key)
                if query and stored != call.ledger and _has_changed(stored, query):
                    return await intent.read(self._manager, key, query, stored, read_at)
                error = await self._client.apply(edits.patch(obj, annotation))
                if error is None:
                    break
                if not (isinstance(error, StaleError) and attempts_left):
                    raise error
            if query is None:
                return Intent(exists=True)
            return await intent.read(self._manager, key, query, None, read_at)

    @activity.defn(name=bridge_calls.READ_INTENT.name)
    async def read_intent(self, key: IntentQuery) -> Intent:
        query, read_at = IntentQuery.model_validate(key.model_dump()), datetime.now(UTC)
        async with _retry_when_unavailable(key), _fail_when_refused(key):
            if (obj := await self._read_control_plane(key)) is None:
                return Intent(exists=False)
            stored = intent.stored_ledger(obj, key)
            other = stored if _has_changed(stored, query) else None
            return await intent.read(self._manager, key_of(obj), query, other, read_at)

    async def _read_control_plane(self, key: ClusterKey) -> Json | None:
        """None also if its finalizer was removed, since then a late signal started this run."""
        obj = await self._manager.read_served(key)
        if obj and is_deleting(obj) and not has_workflow_finalizer(obj):
            return None
        return obj

    @activity.defn(name=bridge_calls.PUBLISH.name)
    async def publish(self, report: Report) -> Presence:
        lock = self._manager.cluster_lock(report.key)
        async with heartbeating(HEARTBEAT_SECONDS), _retry_when_unavailable(report.key), lock:
            # Read live. After another bridge's write, the cache could make this one look redundant.
            if (obj := await self._manager.read_served(report.key)) is None:
                return Presence(exists=False)
            key, pool_kind = key_of(obj), registry.frontend_of(obj).kinds[Role.POOL].name
            live: dict[Key, Json | None] = {key: obj}
            for pool in report.pools.values():
                pool_key = Key(pool_kind, key.namespace, pool.object_name)
                live[pool_key] = await self._client.read(pool_key)
            with suppress(KubeError):  # The reconciler reports an input that cannot be read.
                await self._read_holders(await self._manager.read_scope(key), report, live)
            operations = report.control_plane.operations if report.control_plane else ()
            await self._client.read_each(Key(OPERATION, key.namespace, o.name) for o in operations)
            if report.key.kind and report.control_plane and report.control_plane.released:
                await read_objects(self._manager, key)  # No machine may be left behind.
            found = await self._authors(key, report, live) if report.steps else Authors()
            async with _fail_when_refused(report.key):
                await self._write(key, report, found)
        return Presence(exists=True)

    async def _read_holders(
        self, scope: ClusterScope, report: Report, live: dict[Key, Json | None]
    ) -> None:
        """Reads the other objects whose entries are reported on."""
        if report.control_plane is None:
            return
        reported = {each.holder for each in report.control_plane.embedded}
        pools = (pool for pool in scope.pools if entry_status.holder_of(pool) in reported)
        for unread in set(map(key_of, filter(None, (scope.entry_holder, *pools)))) - live.keys():
            live[unread] = await self._client.read(unread)

    async def _authors(self, key: Key, report: Report, live: dict[Key, Json | None]) -> Authors:
        scope = self._manager.scope(key)
        for unread in authors.objects_to_read(scope, report.steps) - live.keys():
            with suppress(KubeError):  # The status matters more than the manager's name.
                live[unread] = await self._client.read(unread)
        return authors.of(scope, report.steps, live, self._manager.policies.current.each)

    async def _write(self, key: Key, report: Report, by: Authors) -> None:
        def scope() -> ClusterScope:
            found = self._manager.scope(key)
            return found if found.desired and found.desired.key == report.key else ClusterScope()

        def statuses(reported: Report) -> list[edits.Patch]:
            found = scope()
            sent = signal_state.sent_patch(found) if signal_state else []
            return edits.combined([*report_writes.statuses(found, reported, now, by), *sent])

        signal_state = self._manager.signal_states.get(key)
        if signal_state and signal_state.key != report.key:
            signal_state = None
        client, before = self._client, scope()
        refused = None
        if report_writes.outputs(before, report):
            refused = await self._try_write(lambda: report_writes.outputs(scope(), report))
        reported = (
            reports.without_outputs(scope(), report, _refusal(refused)) if refused else report
        )
        now = datetime.now(UTC)
        refused = await self._try_write(lambda: statuses(reported)) or refused
        # In sequence: Event times have whole seconds, so readers sort by creation order.
        for event in reports.events(before, report):
            await client.record(event)
        released = report.control_plane and report.control_plane.released
        try:
            for _ in range(_RELEASE_ROUNDS):
                if report_writes.releases(scope(), report):
                    await client.retry_on_conflict(lambda: report_writes.releases(scope(), report))
            if released:
                await client.retry_on_conflict(lambda: reports.control_plane_release(scope()))
        except KubeError as error:
            stalled = reports.without_releases(scope(), report, _refusal(error))
            await self._try_write(lambda: statuses(stalled))
            raise
        if released:
            if signal_state:
                signal_state.released = True
        elif refused:
            raise refused

    async def _try_write(self, decide: Callable[[], Sequence[Edit]]) -> KubeError | None:
        """Returns a refusal instead of raising it, so Events and finalizers are still handled."""
        try:
            await self._client.retry_on_conflict(decide)
        except KubeError as error:
            return error
        return None


def _has_changed(stored: ledger.Ledger, query: IntentQuery) -> bool:
    return ledger.fingerprint(stored) != query.ledger_digest


def _refusal(error: KubeError) -> Failure:
    return Failure(
        error_class=ErrorClass.NEEDS_OPERATOR,
        code=Reason.WRITE_REFUSED,
        message=f"Kubernetes refused a request: {error.message or error}",
        advice="Allow it for the bridge's service account, in RBAC and any admission policy.",
    )


def _log_refusal(key: ClusterKey, error: KubeError) -> None:
    cluster = f"{key.namespace}/{key.name}"
    log.warning("Kubernetes refused a request", cluster=cluster, error=str(error))


@asynccontextmanager
async def _fail_when_refused(key: ClusterKey) -> AsyncIterator[None]:
    try:
        yield
    except KubeError as error:
        _log_refusal(key, error)
        raise non_retryable_error(ERROR_TYPE, _refusal(error)) from None


@asynccontextmanager
async def _retry_when_unavailable(key: ClusterKey) -> AsyncIterator[None]:
    try:
        yield
    except (TransientError, KubeError) as error:
        if isinstance(error, KubeError):
            _log_refusal(key, error)
        raise ApplicationError(
            str(error), type="KubernetesUnavailable", category=ApplicationErrorCategory.BENIGN
        ) from None
