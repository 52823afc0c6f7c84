"""The sweep's activity: finds the watches in the workflows' memos, and signals the workflows."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import structlog
from temporalio import activity
from temporalio.client import Client, WorkflowExecution
from temporalio.service import RPCError, RPCStatusCode

from activities import metrics
from activities.arm.connection import Azure
from activities.sweep.fleet import sweep
from activities.temporal import HEARTBEAT_SECONDS
from cluster_model import wire
from cluster_model.contract import sweeps
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.sweeps import Passes, SweepOutcome, Watch
from plumbing import codec, temporal
from plumbing.kube import Kube
from workflows import interface
from workflows.interface import Drift

_RPC_TIMEOUT, _SIGNAL_TIMEOUT = timedelta(seconds=30), timedelta(seconds=10)

log = structlog.get_logger()


def definition(azure: Azure, kube: Kube) -> Callable[..., Any]:
    @activity.defn(name=interface.SWEEP_ACTIVITY)
    async def run(passes: Passes) -> SweepOutcome:
        client = activity.client()

        async def wake(key: ClusterKey, steps: tuple[str, ...]) -> None:
            await _signal(client, interface.workflow_id(key), Drift(steps=steps))

        async with temporal.heartbeating(HEARTBEAT_SECONDS):
            watches = await _watches(client, activity.info().task_queue, passes.seconds)
            seconds = sweeps.time_limit(passes.seconds)
            swept = await sweep(azure, kube, watches, passes, wake, seconds)
        metrics.SWEEP_SUCCEEDED.set_to_current_time()
        return swept

    return run


async def _watches(client: Client, task_queue: str, seconds: float) -> list[Watch]:
    """Returns the watches that have this interval."""
    running = interface.running_on([task_queue])
    try:
        narrowed = f"{running} AND {interface.having_interval(seconds)}"
        watches = await _list(client, narrowed)
    except RPCError as error:
        if error.status != RPCStatusCode.INVALID_ARGUMENT:
            raise
        watches = await _list(client, running)  # The search attribute is not registered.
    return [watch for watch in watches if watch.seconds == seconds]


async def _list(client: Client, query: str) -> list[Watch]:
    (sample,) = await client.data_converter.encode([None])
    watches = []
    async for run in client.list_workflows(query, rpc_timeout=_RPC_TIMEOUT):
        await asyncio.sleep(0)  # A page holds a thousand, and edits must not wait for them all.
        first = run.raw_info.memo.fields.get(interface.REVISION_MEMO)
        if first and codec.key_id_of(first) != codec.key_id_of(sample):
            await _signal(client, run.id, Drift(new_run=True))
        if watch := await _watch_of(run):
            watches.append(watch)
    return watches


async def _watch_of(run: WorkflowExecution) -> Watch | None:
    try:
        packed = await run.memo_value(interface.WATCH_MEMO, "")
    except codec.EncryptionKeyError as error:
        log.warning("A cluster cannot be checked for drift", workflow=run.id, error=str(error))
        return None
    return wire.unpack(Watch, packed) if packed else None


async def _signal(client: Client, workflow_id: str, drift: Drift) -> None:
    try:
        handle = client.get_workflow_handle(workflow_id)
        await handle.signal(interface.DRIFT_SIGNAL, drift, rpc_timeout=_SIGNAL_TIMEOUT)
    except RPCError as error:
        # The other clusters must still be checked. This difference is found again later.
        if error.status != RPCStatusCode.NOT_FOUND:  # Then it has ended since it was listed.
            log.warning("A cluster could not be woken", workflow=workflow_id, error=str(error))
