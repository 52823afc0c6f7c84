"""What the life of an AzureCluster, an AzureMachine and an AzureMachinePool has in common.

Each object has a workflow of its own. The packages `cluster`, `machine` and `scale_set` add what is
special about each kind. No call here acts: each adds steps and results to the plan.
"""

from collections.abc import Callable
from dataclasses import dataclass

from cluster_model.contract.conditions import READY
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, from_problems, in_progress
from cluster_model.planning.selfmanaged import cloud_config, teardown
from cluster_model.planning.selfmanaged.resources import inventory, ownership, removal
from cluster_model.planning.shared import deletion, drift
from cluster_model.resources.refs import Kind


@dataclass(frozen=True)
class Runbook:
    converge: Callable[[PlanBuilder], Blocker]
    """Plans an object whose resources have been read, and are absent, ours, or only used."""
    remove: Callable[[PlanBuilder], Result] = removal.remove_all
    """Plans its deletion, once that is known to be wanted and the readings are fresh."""
    start: Callable[[PlanBuilder], object] = lambda ctx: None
    """Asks for what `converge` will need, so that it is fetched beside the first read."""

    def __call__(self, ctx: PlanBuilder) -> Blocker:
        spec = ctx.spec
        if spec.deleting:
            return deletion.release_after(ctx, lambda _: teardown.tear_down(ctx, self.remove))
        ctx.record_for_cluster(verified_empty=())  # A backup of a terminating object may have it.
        if spec.going:
            return in_progress("Deleting", f"Cluster {spec.cluster_name} is being deleted")
        if spec.problems:
            return from_problems(spec.problems)

        cloud_config.write(ctx)
        if inventory.is_external(ctx):
            ctx.plan.parts[READY] = done("NotManaged", "Another controller manages its resources")
            return None
        self.start(ctx)
        blocker = (
            refresh.read(ctx, inventory.to_read(ctx))
            or ownership.check_and_record(ctx)
            or self.converge(ctx)
        )
        _check_for_drift(ctx, blocker)
        return blocker


def _check_for_drift(ctx: PlanBuilder, overall: Blocker) -> None:
    statuses = drift.statuses_of([overall, *ctx.plan.parts.values()])
    # The sweep ignores a resource's users, so it would not show that the last has gone.
    left = (ref for ref in inventory.undeclared(ctx) if ref.kind is not Kind.ROLE_ASSIGNMENT)
    awaits_users = not all(map(ownership.is_shareable, left))
    drift.check(ctx, inventory.to_read(ctx), statuses, with_timer=awaits_users)
