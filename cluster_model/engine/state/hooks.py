"""The points at which a runbook can add its own bookkeeping to the reducer's."""

from datetime import datetime

from cluster_model.contract import bridge_calls
from cluster_model.contract.failure import Failure
from cluster_model.engine.state.cluster_state import ClusterState, Operation, Running
from cluster_model.engine.steps import Step
from cluster_model.wire import Wire


class Hooks:
    """Each hook does nothing by default."""

    transient_keys: tuple[str, ...] = ()
    """Prefixes of the step keys whose state is dropped once the cluster has converged."""

    def on_spec_changed(self, state: ClusterState) -> None:
        """The desired state has changed."""

    def on_converged(self, state: ClusterState) -> None:
        """Every result of the last plan is DONE."""

    def on_ledger_loaded(self, state: ClusterState, loaded: bridge_calls.LoadedLedger) -> None:
        """The workflow has started from the stored ledger."""

    def on_result(self, state: ClusterState, running: Running, result: Wire, now: datetime) -> None:
        """A step has succeeded. This is called before its result is stored."""

    def on_operation_ended(
        self, state: ClusterState, operation: Operation, failure: Failure | None
    ) -> None:
        """A long-running operation has succeeded or failed."""

    def handle_failure(
        self, state: ClusterState, step: Step, failure: Failure, now: datetime
    ) -> bool:
        """Returns True if the runbook has another way to go on, so the step needs no backoff."""
        return False

    def is_unready(self, result: Wire) -> bool:
        """Whether this is a failed health check, which starts `CachedResult.unready_since`."""
        return False
