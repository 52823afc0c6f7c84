"""The bridge's Temporal client. It exists before it connects, so status can report an outage."""

import asyncio
import math
from dataclasses import dataclass
from datetime import timedelta

import structlog
from temporalio.api.enums.v1 import PendingActivityState
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.client import WorkflowExecution as ListedExecution
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.runtime import Runtime

from cluster_model.contract import bridge_calls, calls, sweeps
from cluster_model.contract.desired import ClusterKey, Desired, Options
from cluster_model.status import overview
from k8s_bridge.cluster.conditions import truncate
from k8s_bridge.metrics import SIGNALS
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.temporal.errors import TemporalError, ignoring_not_found, temporal_call
from k8s_bridge.temporal.search_attributes import SearchAttributes, initial_values
from plumbing import temporal
from workflows import interface
from workflows.interface import Drift, Recheck, Start, StartRollout, StartSweep, workflow_id

_LIST_SECONDS = 60
_LATER_REVISIONS = 10
"""How many revisions a rollback may go back."""
_WRITES = (calls.SUBMIT.name, bridge_calls.SAVE_LEDGER.name, bridge_calls.PUBLISH.name)

log = structlog.get_logger()


@dataclass(frozen=True)
class Run:
    """A running workflow, as Temporal lists it."""

    key: ClusterKey
    revision: int
    desired_digest: str
    """Empty if it is not known."""


class WorkflowClient:
    def __init__(self, settings: BridgeSettings, runtime: Runtime | None = None) -> None:
        self.connected = asyncio.Event()
        self._settings = settings
        self._runtime = runtime
        self._client: Client | None = None
        self._search_attributes = SearchAttributes()
        self._queue = interface.revision_queue(settings.task_queue)
        self._revisions = {
            interface.revision_queue(settings.task_queue, revision): revision
            for revision in range(1, interface.REVISION + _LATER_REVISIONS + 1)
        }
        self._running = interface.running_on([self._queue])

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
            searchable=self._search_attributes.enabled,
            search_attributes=self._search_attributes.optional,
        )

    async def connect(self) -> None:
        client = await temporal.connect(self._settings, retry_for=math.inf, runtime=self._runtime)
        await self._search_attributes.refresh(client)
        self._client = client
        self.connected.set()

    async def desire(self, desired: Desired, *, replaces: str = "") -> None:
        """Signals the desired state, and starts the workflow if it is not running.

        With `replaces`, that run is terminated and a new one started, in one transaction.
        """
        conflict = WorkflowIDConflictPolicy
        key, name = desired.key, desired.primary.cluster_name
        about = overview.describe(desired)
        try:
            async with temporal_call():
                await self.client.start_workflow(
                    interface.workflow_type(key),
                    Start(cluster=about, key=key, replaces=replaces),
                    id=workflow_id(key),
                    id_conflict_policy=conflict.TERMINATE_EXISTING
                    if replaces
                    else conflict.USE_EXISTING,
                    task_queue=self._queue,
                    memo={
                        interface.DESIRED_MEMO: desired.digest,
                        interface.REVISION_MEMO: interface.REVISION,
                    },
                    start_signal=interface.DESIRE_SIGNAL,
                    start_signal_args=[desired],
                    static_summary=truncate(about, interface.MAX_SUMMARY),
                    search_attributes=initial_values(desired),
                )
        except TemporalError as error:
            await self._search_attributes.on_start_failed(self.client, desired, error)
            raise
        SIGNALS.labels(interface.DESIRE_SIGNAL).inc()
        log.info("Sent the desired state", cluster=f"{key.namespace}/{name}", digest=desired.digest)

    async def recheck(self, key: ClusterKey, request: Recheck) -> None:
        """Signals the workflow if it is running. A new run would check everything anyway."""
        await self._signal(key, interface.RECHECK_SIGNAL, request)

    async def report_drift(self, key: ClusterKey, drift: Drift) -> None:
        await self._signal(key, interface.DRIFT_SIGNAL, drift)

    async def _signal(self, key: ClusterKey, name: str, payload: object) -> None:
        async with ignoring_not_found():
            await self.client.get_workflow_handle(workflow_id(key)).signal(name, payload)
            SIGNALS.labels(name).inc()

    async def ensure_sweep(self, seconds: float) -> float:
        """Starts the sweep unless it is running. Returns when its last pass ended, or zero."""
        run = await self._describe_running(interface.sweep_id(self._queue, seconds))
        if run is None:
            await self.start_sweep(seconds)
            return 0
        return float(await _memo(run, interface.SWEPT_MEMO) or 0)

    async def start_sweep(self, seconds: float, *, replace: bool = False) -> None:
        conflict = WorkflowIDConflictPolicy
        longest_pass = seconds + 2 * sweeps.time_limit(seconds)
        async with temporal_call():
            await self.client.start_workflow(
                interface.SWEEP_TYPE,
                StartSweep(seconds=seconds),
                id=interface.sweep_id(self._queue, seconds),
                id_conflict_policy=conflict.TERMINATE_EXISTING
                if replace
                else conflict.USE_EXISTING,
                task_queue=self._queue,
                # This ends the sweep of a revision whose workers have gone.
                run_timeout=timedelta(seconds=longest_pass * (interface.PASSES_PER_RUN + 1)),
            )

    def rollout_id(self, policy: str) -> str:
        return interface.rollout_id(self._queue, policy)

    async def ensure_rollout(self, policy: str) -> None:
        if await self._describe_running(self.rollout_id(policy)):
            return
        async with temporal_call():
            await self.client.start_workflow(
                interface.ROLLOUT_TYPE,
                StartRollout(policy=policy),
                id=self.rollout_id(policy),
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                task_queue=self._queue,
                run_timeout=interface.LONGEST_ROLLOUT_RUN,
                static_summary=truncate(
                    f"A rollout of ChangePolicy {policy}", interface.MAX_SUMMARY
                ),
            )

    async def count_running(self) -> int:
        async with temporal_call():
            return (await self.client.count_workflows(self._running)).count

    async def list_running(self) -> set[str]:
        """From the visibility store, which lags a little."""
        async with temporal_call(_LIST_SECONDS):
            return {run.id async for run in self.client.list_workflows(self._running)}

    async def list_runs(self) -> dict[str, Run]:
        """The running workflows of every revision, by ID."""
        runs = {}
        async with temporal_call(_LIST_SECONDS):
            async for listed in self.client.list_workflows(interface.running_on(self._revisions)):
                if key := _parse(listed.id):
                    revision = self._revisions[listed.task_queue]
                    runs[listed.id] = Run(
                        key, revision, await _memo(listed, interface.DESIRED_MEMO)
                    )
        return runs

    async def is_running(self, key: ClusterKey) -> bool:
        return await self._describe_running(workflow_id(key)) is not None

    async def replaceable_run(self, key: ClusterKey) -> str | None:
        """The ID of the cluster's run, if it belongs to another revision and is not writing."""
        run = await self._describe_running(workflow_id(key))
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
        run = await self._describe_running(workflow_id(key))
        if run is None:
            return None
        pending = run.raw_description
        is_busy = pending.pending_activities or pending.HasField("pending_workflow_task")
        return None if is_busy else run.run_id

    async def has_workers(self, revision: int) -> bool:
        queue = interface.revision_queue(self._settings.task_queue, revision)
        async with temporal_call():
            return bool(await temporal.recent_pollers(self.client, queue))

    async def terminate(self, key: ClusterKey, reason: str) -> None:
        async with ignoring_not_found():
            await self.client.get_workflow_handle(workflow_id(key)).terminate(reason=reason)

    async def _describe_running(self, id: str) -> WorkflowExecutionDescription | None:
        async with ignoring_not_found():
            run = await self.client.get_workflow_handle(id).describe()
            return run if run.status == WorkflowExecutionStatus.RUNNING else None
        return None

    async def healthy(self) -> bool:
        await temporal.check_namespace(self.client)
        return True

    async def check_search_attributes(self) -> None:
        """Updates `options.searchable`, and registers any attributes that are missing."""
        await self._search_attributes.refresh(self.client)


def _parse(id: str) -> ClusterKey | None:
    try:
        return interface.cluster_key(id)
    except ValueError:
        return None


async def _memo(run: ListedExecution, name: str) -> str:
    try:
        return str(await run.memo_value(name, ""))
    except (KeyError, ValueError, RuntimeError):
        return ""  # It is encrypted under a key that this process lacks.
