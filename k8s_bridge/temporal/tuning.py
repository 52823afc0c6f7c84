"""Latency tuning: gets an edit of a running cluster to a worker sooner.

Correctness never depends on this module. It makes two best-effort calls for which the SDK has no
method: it resets a workflow's sticky task queue, and raises its priority until it responds.
"""

from collections.abc import AsyncIterator, Awaitable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

import structlog
from google.protobuf.field_mask_pb2 import FieldMask
from temporalio.api.common.v1 import Priority, WorkflowExecution
from temporalio.api.workflow.v1 import WorkflowExecutionOptions
from temporalio.api.workflowservice.v1 import (
    ResetStickyTaskQueueRequest,
    UpdateWorkflowExecutionOptionsRequest,
)

from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import status_of
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.temporal.client import WorkflowClient
from k8s_bridge.temporal.errors import TemporalError, temporal_call
from plumbing import temporal
from workflows.interface import workflow_id

PRIORITIZE_AFTER = timedelta(seconds=2)
"""An edit that has waited this long goes ahead of the workers' backlog."""
RETRY_AFTER = timedelta(seconds=60)
"""When to set the priority again, if Temporal did not respond."""
_HIGHEST, _DEFAULT = Priority(priority_key=1), Priority()

log = structlog.get_logger()


@dataclass
class Tuning:
    """The tuning of one workflow. `waits` is how long each unreported object has waited."""

    reset_sticky_queue: bool = False
    """Whether the next signal must not wait for the worker that last ran the workflow."""
    prioritized: bool | None = False
    """Whether the workflow has the highest priority. None if that is not known."""

    @classmethod
    def resume(cls, scope: ClusterScope) -> "Tuning":
        """The tuning for a cluster that this process sees for the first time."""
        if scope.all_current or not _is_provisioned(scope):
            return cls()
        # The edit was made while no bridge ran. What stopped it may have stopped the worker too.
        return cls(reset_sticky_queue=True, prioritized=None)

    @asynccontextmanager
    async def applied(
        self,
        workflows: WorkflowClient,
        key: ClusterKey,
        scope: ClusterScope,
        waits: Collection[timedelta],
    ) -> AsyncIterator[None]:
        """Wraps the code that may signal the workflow."""
        if self.reset_sticky_queue:
            await reset_sticky_queue(workflows, key)
            self.reset_sticky_queue = False
        yield
        if (prioritize := self.should_prioritize(scope, waits)) != self.prioritized:
            responded = await set_priority(workflows, key, prioritize)
            self.prioritized = prioritize if responded else None

    def should_prioritize(self, scope: ClusterScope, waits: Collection[timedelta]) -> bool:
        """Never for a new cluster, since those are often created in bulk."""
        return _is_provisioned(scope) and any(
            self.prioritized is not False or wait >= PRIORITIZE_AFTER for wait in waits
        )

    def requeue_delays(self, waits: Collection[timedelta]) -> list[timedelta]:
        """The times from now at which the priority may have to change."""
        delays = [PRIORITIZE_AFTER - wait for wait in waits]
        return [*delays, RETRY_AFTER] if self.prioritized is None else delays


async def set_priority(workflows: WorkflowClient, key: ClusterKey, first: bool) -> bool:
    """Returns whether Temporal responded. The priority applies to a queued task too."""
    client = workflows.client
    request = priority_request(client.namespace, workflow_id(key), first=first)
    return await _best_effort(client.workflow_service.update_workflow_execution_options(request))


async def reset_sticky_queue(workflows: WorkflowClient, key: ClusterKey) -> None:
    """Offers the workflow's next task to every worker."""
    client, execution = workflows.client, WorkflowExecution(workflow_id=workflow_id(key))
    request = ResetStickyTaskQueueRequest(namespace=client.namespace, execution=execution)
    await _best_effort(client.workflow_service.reset_sticky_task_queue(request))


def priority_request(
    namespace: str, workflow: str, *, first: bool
) -> UpdateWorkflowExecutionOptionsRequest:
    options = WorkflowExecutionOptions(priority=_HIGHEST if first else _DEFAULT)
    return UpdateWorkflowExecutionOptionsRequest(
        namespace=namespace,
        workflow_execution=WorkflowExecution(workflow_id=workflow),
        workflow_execution_options=options,
        update_mask=FieldMask(paths=["priority"]),
    )


def _is_provisioned(scope: ClusterScope) -> bool:
    return bool(status_of(scope.control_plane).get("ready"))


async def _best_effort(call: Awaitable[object]) -> bool:
    """Returns whether Temporal responded, even if with an error."""
    try:
        async with temporal_call():
            await call
    except TemporalError as error:
        log.debug("A best-effort Temporal call failed", error=str(error))
        return error.status is not None and error.status not in temporal.NO_ANSWER
    return True
