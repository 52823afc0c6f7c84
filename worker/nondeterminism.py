"""Terminates a workflow run whose history does not match its code. The bridge starts a new one.

The SDK's own option for this, `workflow_failure_exception_types`, must not be used. If the mismatch
is in new events for a cached run, as after a restore of Temporal's database, the SDK (1.38) drops
the run's eviction and waits for it forever. Each such run then keeps a workflow task slot, until
the worker has none left.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

import structlog
from temporalio.bridge.proto.workflow_activation import RemoveFromCache, WorkflowActivation
from temporalio.bridge.proto.workflow_completion import WorkflowActivationCompletion
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import WorkflowInstance, WorkflowInstanceDetails, WorkflowRunner

from worker.activations import Activate, intercepted

REASON = "Nondeterminism: the run's history does not match the worker's code or cache"
_NONDETERMINISM = RemoveFromCache.EvictionReason.NONDETERMINISM

log = structlog.get_logger()


class TerminatingRunner(WorkflowRunner):
    """Runs workflows with another runner, and terminates those evicted for nondeterminism."""

    def __init__(self, runner: WorkflowRunner, client: Client) -> None:
        self._runner = runner
        self._client = client

    def prepare_workflow(self, defn: Any) -> None:
        self._runner.prepare_workflow(defn)

    def set_worker_level_failure_exception_types(
        self, types: Sequence[type[BaseException]]
    ) -> None:
        self._runner.set_worker_level_failure_exception_types(types)

    def create_instance(self, det: WorkflowInstanceDetails) -> WorkflowInstance:
        loop, workflow_id, run_id = (
            asyncio.get_running_loop(),
            det.info.workflow_id,
            det.info.run_id,
        )

        def terminate_if_evicted(
            activate: Activate, activation: WorkflowActivation
        ) -> WorkflowActivationCompletion:
            if any(job.remove_from_cache.reason == _NONDETERMINISM for job in activation.jobs):
                asyncio.run_coroutine_threadsafe(self._terminate(workflow_id, run_id), loop)
            return activate(activation)

        return intercepted(self._runner.create_instance(det), terminate_if_evicted)

    async def _terminate(self, workflow_id: str, run_id: str) -> None:
        about = log.bind(workflow_id=workflow_id, run_id=run_id)
        try:
            await self._client.get_workflow_handle(workflow_id, run_id=run_id).terminate(
                reason=REASON
            )
        except RPCError as error:
            # If the run is still open and cannot replay, its next task leads here again.
            if error.status != RPCStatusCode.NOT_FOUND:
                about.warning("Cannot terminate a nondeterministic run", error=str(error))
        else:
            about.warning("Terminated a nondeterministic run; the bridge starts a new one")
