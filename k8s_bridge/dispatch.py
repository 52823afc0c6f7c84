"""The bridge's calls to Temporal. It starts before Temporal answers, so status can say so."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from datetime import timedelta

import structlog
from google.protobuf.field_mask_pb2 import FieldMask
from temporalio.api.common.v1 import Priority, WorkflowExecution
from temporalio.api.workflow.v1 import WorkflowExecutionOptions
from temporalio.api.workflowservice.v1 import (
    ResetStickyTaskQueueRequest,
    UpdateWorkflowExecutionOptionsRequest,
)
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import SearchAttributePair, TypedSearchAttributes
from temporalio.service import RPCError, RPCStatusCode

from cluster_model.desired import ClusterKey, Desired, Options
from k8s_bridge.conditions import cut
from k8s_bridge.metrics import SIGNALS
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.work_queue import TransientError
from plumbing import temporal
from workflows import interface
from workflows.interface import Recheck, Start, workflow_id

CALL_SECONDS = 5
_LIST_SECONDS = 60
_MAX_SUMMARY = 190
_FIRST, _USUAL = Priority(priority_key=1), Priority()

log = structlog.get_logger()


class TemporalError(TransientError):
    def __init__(self, message: str, status: RPCStatusCode | None = None) -> None:
        super().__init__(message)
        self.status = status


class Dispatcher:
    def __init__(self, settings: BridgeSettings) -> None:
        self.connected = asyncio.Event()
        self._settings = settings
        self._client: Client | None = None
        self._searchable: bool | None = None
        self._registering = asyncio.Lock()
        queue = settings.task_queue.replace("\\", "\\\\").replace("'", "\\'")
        self._running = (
            f"WorkflowType = '{interface.WORKFLOW_TYPE}' AND TaskQueue = '{queue}' "
            "AND ExecutionStatus = 'Running'"
        )

    @property
    def client(self) -> Client:
        if self._client is None:
            raise TemporalError("no connection has succeeded yet")
        return self._client

    @property
    def options(self) -> Options:
        return Options(
            resync_seconds=self._settings.resync_seconds,
            azure_speed=self._settings.azure_speed,
            searchable=bool(self._searchable),
        )

    async def connect(self) -> None:
        client = await temporal.connect(self._settings, patience=math.inf)
        await self._register(client)
        self._client = client
        self.connected.set()

    async def desire(self, desired: Desired) -> None:
        key, name = desired.key, desired.control_plane.cluster_name
        attributes = [
            SearchAttributePair(interface.NAMESPACE, key.namespace),
            SearchAttributePair(interface.CLUSTER, name),
        ]
        searchable = desired.options.searchable
        try:
            async with _answered():
                await self.client.start_workflow(
                    interface.WORKFLOW_TYPE,
                    Start(key=key),
                    id=workflow_id(key),
                    task_queue=self._settings.task_queue,
                    start_signal=interface.DESIRE_SIGNAL,
                    start_signal_args=[desired],
                    static_summary=cut(f"AKS cluster {name} in {key.namespace}", _MAX_SUMMARY),
                    search_attributes=TypedSearchAttributes(attributes if searchable else []),
                )
        except TemporalError as error:
            # A wiped database has forgotten the search attributes too.
            refused = error.status == RPCStatusCode.INVALID_ARGUMENT
            if refused and searchable and not self._registering.locked():
                await self._register(self.client)
            raise
        SIGNALS.labels(interface.DESIRE_SIGNAL).inc()
        log.info("Sent the desired state", cluster=f"{key.namespace}/{name}", digest=desired.digest)

    async def recheck(self, key: ClusterKey, news: Recheck) -> None:
        """Starts nothing: a workflow that is not running has no use for the news."""
        try:
            async with _answered():
                handle = self.client.get_workflow_handle(workflow_id(key))
                await handle.signal(interface.RECHECK_SIGNAL, news)
        except TemporalError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
        else:
            SIGNALS.labels(interface.RECHECK_SIGNAL).inc()

    async def prioritise(self, key: ClusterKey, first: bool) -> bool:
        """Also moves a task that is already queued. Returns whether Temporal answered."""
        request = priority_request(self.client.namespace, workflow_id(key), first=first)
        return await _hint(self.client.workflow_service.update_workflow_execution_options(request))

    async def offer_to_any_worker(self, key: ClusterKey) -> None:
        """Temporal would first wait for the worker that ran the workflow last."""
        execution = WorkflowExecution(workflow_id=workflow_id(key))
        request = ResetStickyTaskQueueRequest(namespace=self.client.namespace, execution=execution)
        await _hint(self.client.workflow_service.reset_sticky_task_queue(request))

    async def count_running(self) -> int:
        async with _answered():
            return (await self.client.count_workflows(self._running)).count

    async def list_running(self) -> set[str]:
        """From the visibility store, which lags a little."""
        async with _answered(_LIST_SECONDS):
            return {run.id async for run in self.client.list_workflows(self._running)}

    async def is_running(self, key: ClusterKey) -> bool:
        try:
            async with _answered():
                run = await self.client.get_workflow_handle(workflow_id(key)).describe()
        except TemporalError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return False
        return run.status == WorkflowExecutionStatus.RUNNING

    async def healthy(self) -> bool:
        return await self.client.service_client.check_health(timeout=timedelta(seconds=2))

    async def check_search_attributes(self) -> None:
        """They can go with the database, or be added or removed by Temporal's operator."""
        await self._register(self.client)

    async def _register(self, client: Client) -> None:
        async with self._registering:
            names = [attribute.name for attribute in interface.SEARCH_ATTRIBUTES]
            searchable = await temporal.ensure_search_attributes(client, names)
            if searchable is False and self._searchable is not False:
                log.warning(
                    "Search attributes cannot be registered from here, so workflows run without "
                    "them. To have them, add them to the Temporal namespace as Keyword.",
                    names=names,
                )
            if searchable is not None:
                self._searchable = searchable


def priority_request(
    namespace: str, workflow: str, *, first: bool
) -> UpdateWorkflowExecutionOptionsRequest:
    return UpdateWorkflowExecutionOptionsRequest(
        namespace=namespace,
        workflow_execution=WorkflowExecution(workflow_id=workflow),
        workflow_execution_options=WorkflowExecutionOptions(priority=_FIRST if first else _USUAL),
        update_mask=FieldMask(paths=["priority"]),
    )


async def _hint(call: Awaitable[object]) -> bool:
    """For a call that only saves time. Whether it was answered, which a refusal also is."""
    try:
        async with _answered():
            await call
    except TemporalError as error:
        log.debug("Temporal did not take a hint", error=str(error))
        return error.status is not None and error.status not in temporal.NO_ANSWER
    return True


@asynccontextmanager
async def _answered(seconds: float = CALL_SECONDS) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise TemporalError(f"no answer in {seconds} s") from error
    except RPCError as error:
        raise TemporalError(error.message or error.status.name, error.status) from error
