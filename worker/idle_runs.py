"""Evicts idle workflow runs from a worker's cache, except the most recently active.

The SDK's own limit, `max_cached_workflows`, applies to busy runs too, so a low one would replay
them at every step. A run is idle when it waits for no activity and no timer. It is replayed when it
is next signalled or queried.
"""

import threading
from collections.abc import Callable

from temporalio.bridge.proto.workflow_activation import WorkflowActivation
from temporalio.bridge.proto.workflow_completion import WorkflowActivationCompletion
from temporalio.worker import (
    UnsandboxedWorkflowRunner,
    Worker,
    WorkflowInstance,
    WorkflowInstanceDetails,
)

from worker.activations import Activate, intercepted


class IdleRuns:
    """Follows the activations of the cached runs, and chooses which to evict."""

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._lock = threading.Lock()  # Activations run on several threads.
        self._awaited: dict[str, set[tuple[str, int]]] = {}
        """The activities and timers of each busy run."""
        self._idle: dict[str, None] = {}
        """The longest idle first."""

    def observe(
        self, activation: WorkflowActivation, completion: WorkflowActivationCompletion
    ) -> str | None:
        """Returns the ID of a run to evict, if there are now too many idle ones."""
        run_id = activation.run_id
        with self._lock:
            self._idle.pop(run_id, None)
            awaited = self._awaited.pop(run_id, set())
            if any(job.HasField("remove_from_cache") for job in activation.jobs):
                return None
            _update(awaited, activation, completion)
            if awaited:
                self._awaited[run_id] = awaited
                return None
            self._idle[run_id] = None
            if len(self._idle) <= self._keep:
                return None
            del self._idle[oldest := next(iter(self._idle))]
            return oldest


class EvictingRunner(UnsandboxedWorkflowRunner):
    """Runs workflows, and passes the ID of each surplus idle run to `evict`."""

    def __init__(self, keep: int, evict: Callable[[str], None]) -> None:
        super().__init__()
        self._runs, self._evict = IdleRuns(keep), evict

    def create_instance(self, det: WorkflowInstanceDetails) -> WorkflowInstance:
        return intercepted(super().create_instance(det), self._activate)

    def _activate(
        self, activate: Activate, activation: WorkflowActivation
    ) -> WorkflowActivationCompletion:
        completion = activate(activation)
        if surplus := self._runs.observe(activation, completion):
            self._evict(surplus)
        return completion


def request_eviction(worker: Worker, run_id: str) -> None:
    """Evicts a run once its current task has finished.

    The SDK has this only on a private attribute. A version without it keeps the run cached.
    """
    core = getattr(worker, "_bridge_worker", None)
    if evict := getattr(core, "request_workflow_eviction", None):
        evict(run_id)


def _update(
    awaited: set[tuple[str, int]],
    activation: WorkflowActivation,
    completion: WorkflowActivationCompletion,
) -> None:
    # Commands come last: a job can only resolve what an earlier activation has started.
    for job in activation.jobs:
        match job.WhichOneof("variant"):
            case "resolve_activity":
                awaited.discard(("activity", job.resolve_activity.seq))
            case "fire_timer":
                awaited.discard(("timer", job.fire_timer.seq))
    for command in completion.successful.commands:
        match command.WhichOneof("variant"):
            case "schedule_activity":
                awaited.add(("activity", command.schedule_activity.seq))
            case "start_timer":
                awaited.add(("timer", command.start_timer.seq))
            case "cancel_timer":
                awaited.discard(("timer", command.cancel_timer.seq))
