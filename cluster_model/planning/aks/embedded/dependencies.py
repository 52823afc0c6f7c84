"""The waits that follow from `Resource.depends_on`, for a cluster and its embedded resources."""

from collections.abc import Sequence

from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, unless_done
from cluster_model.planning.aks import generic, lifecycle
from cluster_model.planning.shared import order
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import Role


def after_cluster(ctx: PlanBuilder, cluster: Ref) -> set[str]:
    """Returns the keys of the declared resources that cannot exist before the cluster does."""
    resources = ctx.declared
    attached = (r.ref.key for r in ctx.spec.resources if r.ref.type.role is Role.ATTACHMENT)
    children = (key for key, each in resources.items() if cluster.contains(each.ref))
    graph = {key: resource.depends_on for key, resource in resources.items()}
    return order.dependents(graph, [cluster.key, *attached, *children])


def await_all(ctx: PlanBuilder, resource: Resource, user: Ref | None = None) -> Blocker:
    """Blocks until all that the resource depends on exists. `user` waits, if it is another.

    A pool's own cluster is left out, since the pool's planner waits for that.
    """
    ref = resource.ref
    keys = [key for key in resource.depends_on if (ref.kind, key) != (Kind.POOL, ref.parent.key)]
    resources = ctx.declared
    waits = (_await(ctx, user or ref, resources[key].ref) for key in keys if key in resources)
    return unless_done(*waits)


def await_for_changes(ctx: PlanBuilder, resource: Resource, changes: Sequence[Change]) -> Blocker:
    """Like `await_all`, but only if a change names a dependency, so that no other edit waits."""
    values = [[change.path, change.want] for change in changes]
    is_named = any(order.mentions(values, key) for key in resource.depends_on)
    return await_all(ctx, resource) if is_named else None


def _await(ctx: PlanBuilder, user: Ref, needed: Ref) -> Blocker:
    if needed.kind is Kind.CLUSTER:
        return None if is_usable(ctx, needed) else generic.waiting_for_cluster(user, needed)
    entry = ctx.embedded.get(needed.key)
    result = ctx.plan.parts.get(entry.subject) if entry else None
    return order.await_dependency(ctx, user, needed, result)


def is_usable(ctx: PlanBuilder, cluster: Ref) -> bool:
    return ctx.body(cluster) is not None and lifecycle.has_been_usable(ctx, cluster)
