"""The bridge's calls to Temporal. It starts before Temporal answers, so status can say so."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import structlog
from google.protobuf.field_mask_pb2 import FieldMask
from temporalio.api.common.v1 import Priority, WorkflowExecution
from temporalio.api.enums.v1 import PendingActivityState, TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflow.v1 import WorkflowExecutionOptions
from temporalio.api.workflowservice.v1 import (
    DescribeTaskQueueRequest,
    ResetStickyTaskQueueRequest,
    UpdateWorkflowExecutionOptionsRequest,
)
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.client import WorkflowExecution as ListedExecution
from temporalio.common import SearchAttributePair, TypedSearchAttributes, WorkflowIDConflictPolicy
from temporalio.service import RPCError, RPCStatusCode

from cluster_model import calls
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
_LATER_REVISIONS = 10
"""How far back a rollback may go."""
_POLLS_WITHIN = timedelta(seconds=90)
"""A worker's long poll lasts a minute."""
_WRITES = (calls.SUBMIT.name, calls.SAVE_LEDGER.name, calls.PUBLISH.name)
_FIRST, _USUAL = Priority(priority_key=1), Priority()

log = structlog.get_logger()


class TemporalError(TransientError):
    def __init__(self, message: str, status: RPCStatusCode | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Run:
    """A running workflow, as Temporal lists it."""

    key: ClusterKey
    revision: int
    desired_digest: str
    """Empty if it is not known."""


class Dispatcher:
    def __init__(self, settings: BridgeSettings) -> None:
        self.connected = asyncio.Event()
        self._settings = settings
        self._client: Client | None = None
        self._searchable: bool | None = None
        self._registering = asyncio.Lock()
        self._queue = interface.revision_queue(settings.task_queue)
        self._revisions = {
            interface.revision_queue(settings.task_queue, revision): revision
            for revision in range(1, interface.REVISION + _LATER_REVISIONS + 1)
        }
        self._running = _running_on([self._queue])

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

    async def desire(self, desired: Desired, *, replaces: str = "") -> None:
        """With `replaces`, that run is terminated and a new one started, in one transaction."""
        conflict = WorkflowIDConflictPolicy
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
                    Start(key=key, replaces=replaces),
                    id=workflow_id(key),
                    id_conflict_policy=conflict.TERMINATE_EXISTING
                    if replaces
                    else conflict.USE_EXISTING,
                    task_queue=self._queue,
                    memo={interface.DESIRED_MEMO: desired.digest},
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
        async with _unless_absent():
            handle = self.client.get_workflow_handle(workflow_id(key))
            await handle.signal(interface.RECHECK_SIGNAL, news)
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

    async def list_runs(self) -> dict[str, Run]:
        """The running workflows of every revision, by ID."""
        runs = {}
        async with _answered(_LIST_SECONDS):
            async for listed in self.client.list_workflows(_running_on(self._revisions)):
                if key := _parse(listed.id):
                    revision = self._revisions[listed.task_queue]
                    runs[listed.id] = Run(key, revision, await _desired_digest(listed))
        return runs

    async def is_running(self, key: ClusterKey) -> bool:
        return await self._describe_running(key) is not None

    async def replaceable_run(self, key: ClusterKey) -> str | None:
        """The ID of the cluster's run, if it is another revision's and is not in mid-write."""
        run = await self._describe_running(key)
        if run is None or run.task_queue == self._queue:
            return None
        # Temporal takes a dead worker's activity out of this state at its heartbeat timeout.
        writing = any(
            pending.activity_type.name in _WRITES
            and pending.state == PendingActivityState.PENDING_ACTIVITY_STATE_STARTED
            for pending in run.raw_description.pending_activities
        )
        return None if writing else run.run_id

    async def idle_run(self, key: ClusterKey) -> str | None:
        """The ID of the cluster's run, if Temporal has no task of it queued or running."""
        run = await self._describe_running(key)
        if run is None:
            return None
        pending = run.raw_description
        is_busy = pending.pending_activities or pending.HasField("pending_workflow_task")
        return None if is_busy else run.run_id

    async def has_workers(self, revision: int) -> bool:
        request = DescribeTaskQueueRequest(
            namespace=self.client.namespace,
            task_queue=TaskQueue(
                name=interface.revision_queue(self._settings.task_queue, revision)
            ),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        async with _answered():
            pollers = (await self.client.workflow_service.describe_task_queue(request)).pollers
        since = datetime.now(UTC) - _POLLS_WITHIN
        return any(poller.last_access_time.ToDatetime(UTC) > since for poller in pollers)

    async def terminate(self, key: ClusterKey, reason: str) -> None:
        async with _unless_absent():
            await self.client.get_workflow_handle(workflow_id(key)).terminate(reason=reason)

    async def _describe_running(self, key: ClusterKey) -> WorkflowExecutionDescription | None:
        async with _unless_absent():
            run = await self.client.get_workflow_handle(workflow_id(key)).describe()
            return run if run.status == WorkflowExecutionStatus.RUNNING else None
        return None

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


def _running_on(queues: Iterable[str]) -> str:
    quoted = (queue.replace("\\", "\\\\").replace("'", "\\'") for queue in queues)
    listed = ", ".join(f"'{queue}'" for queue in quoted)
    return (
        f"WorkflowType = '{interface.WORKFLOW_TYPE}' AND TaskQueue IN ({listed}) "
        "AND ExecutionStatus = 'Running'"
    )


def _parse(id: str) -> ClusterKey | None:
    try:
        return interface.cluster_key(id)
    except ValueError:
        return None


async def _desired_digest(listed: ListedExecution) -> str:
    try:
        return str(await listed.memo_value(interface.DESIRED_MEMO, ""))
    except (KeyError, ValueError, RuntimeError):
        return ""  # It is encrypted under a key that this process lacks.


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
async def _unless_absent() -> AsyncIterator[None]:
    """For a call about a workflow that may not exist."""
    try:
        async with _answered():
            yield
    except TemporalError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise


@asynccontextmanager
async def _answered(seconds: float = CALL_SECONDS) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise TemporalError(f"no answer in {seconds} s") from error
    except RPCError as error:
        raise TemporalError(error.message or error.status.name, error.status) from error
