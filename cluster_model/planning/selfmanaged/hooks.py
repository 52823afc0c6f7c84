"""What the runbooks of self-managed clusters add to the reducer."""

from datetime import datetime

from cluster_model.contract.failure import Failure
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.state.hooks import Hooks
from cluster_model.engine.steps import Step
from cluster_model.planning.selfmanaged import cloud_config
from cluster_model.planning.shared import roles


class SelfManagedHooks(Hooks):
    def on_converged(self, state: ClusterState) -> None:
        cloud_config.forget_undeclared(state)

    def handle_failure(
        self, state: ClusterState, step: Step, failure: Failure, now: datetime
    ) -> bool:
        roles.expire_if_duplicate(state, step, failure)
        return False
