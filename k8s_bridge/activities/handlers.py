"""The activity definitions. Temporal retries them for as long as Kubernetes is unavailable.

A refused write fails the activity instead, since the workflow may have something else to send.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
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
from cluster_model.contract.failure import ERROR_TYPE
from cluster_model.contract.report import Report
from cluster_model.frontends.metadata import annotations_of, is_deleting, key_of, status_of
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.wire import Json
from k8s_bridge.activities import intent
from k8s_bridge.activities.publication import Publication, refusal
from k8s_bridge.cluster import reports
from k8s_bridge.kinds import has_workflow_finalizer
from k8s_bridge.manager import Manager
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.client import StaleError
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import KubeError
from plumbing.temporal import heartbeating, non_retryable_error

HEARTBEAT_SECONDS = 2
_SAVE_ATTEMPTS = 6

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
        """Returns None for a released object too: then a late signal has started this run."""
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
            publication = Publication(self._manager, key_of(obj), report)
            authors = await publication.read(obj)
            async with _fail_when_refused(report.key):
                await publication.write(authors)
        return Presence(exists=True)


def _has_changed(stored: ledger.Ledger, query: IntentQuery) -> bool:
    return ledger.fingerprint(stored) != query.ledger_digest


def _log_refusal(key: ClusterKey, error: KubeError) -> None:
    cluster = f"{key.namespace}/{key.name}"
    log.warning("Kubernetes refused a request", cluster=cluster, error=str(error))


@asynccontextmanager
async def _fail_when_refused(key: ClusterKey) -> AsyncIterator[None]:
    try:
        yield
    except KubeError as error:
        _log_refusal(key, error)
        raise non_retryable_error(ERROR_TYPE, refusal(error)) from None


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
