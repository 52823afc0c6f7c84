"""Deleting a cluster: only what is ours, and nothing that something else still uses.

The order is fleet member and private endpoints, the cluster, the network, the groups. Pools,
extensions and maintenance windows go with the cluster.
"""

from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, from_problems, in_progress, worst
from cluster_model.engine.steps import Action
from cluster_model.planning.aks import attachments, network_removal, ownership
from cluster_model.planning.aks.ownership import Ownership
from cluster_model.planning.aks.pools import pool_removal
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref

_TO_READ = (Kind.GROUP, Kind.VNET, Kind.CLUSTER)


def tear_down(ctx: PlanBuilder) -> Result:
    """DONE when the control plane object may go."""
    if any(step.is_write for step in ctx.state.running_steps()):
        followed = ctx.state.being_written() if ctx.spec.credential else []
        return worst(filter(None, map(ctx.await_operation, followed)), _deleting(ctx))
    if ctx.spec.unverified:
        ctx.emit(*pool_removal.unverified(f"Control plane {ctx.desired.key.name}"), warning=True)
        return done()
    if ctx.spec.orphan:
        ctx.emit("Orphaned", "Everything stays in Azure, as the deletion policy says")
        return done()
    ledger = ctx.plan.ledger
    if not ledger.cluster_uid and all(key in ctx.state.unsent for key in ledger.entries):
        ctx.emit("Kept", "Nothing was made or adopted for this object, so Azure is left as it is")
        return done()
    if ctx.spec.credential is None:
        return from_problems(ctx.spec.problems)
    if waiting := _read_afresh(ctx):
        return waiting

    clusters = ownership.known(ctx, Kind.CLUSTER)
    others = [cluster for cluster in clusters if _is_anothers(ctx, cluster)]
    result = worst([_remove(ctx, cluster) for cluster in clusters if cluster not in others])
    if not result.is_done:
        return result
    if lost := [cluster for cluster in others if cluster.key in ledger.entries]:
        ctx.emit("Kept", f"The {lost[0]} is not ours, so it stays with all that it rests on")
        return done()
    for cluster in others:
        ctx.emit("Kept", f"The {cluster} is not ours, so it stays in Azure")
    return network_removal.remove(ctx)


def _read_afresh(ctx: PlanBuilder) -> Result | None:
    """Unlike an update, nothing here is decided on a reading that is in doubt."""
    refs = [ref for kind in _TO_READ for ref in ownership.known(ctx, kind)]
    if waiting := refresh.read(ctx, refs):
        return waiting
    if all(map(ctx.is_fresh, refs)):
        return None
    backoff = ctx.state.backoffs.get(refresh.MAIN_KEY)
    return backoff.result("Read what is left in Azure") if backoff else _deleting(ctx)


def _is_anothers(ctx: PlanBuilder, cluster: Ref) -> bool:
    body = ctx.body(cluster)
    return body is not None and ownership.of_cluster(ctx, cluster, body) is not Ownership.OWNED


def _remove(ctx: PlanBuilder, cluster: Ref) -> Result:
    """A deletion pre-empts whatever else runs on the cluster, so it waits only for another."""
    outside = [*ctx.recorded(Kind.FLEET_MEMBER), *ownership.known(ctx, Kind.PRIVATE_ENDPOINT)]
    if not (result := worst([attachments.remove(ctx, ref, cluster) for ref in outside])).is_done:
        return result
    operation, body = ctx.state.operations.get(cluster.key), ctx.body(cluster)
    going = live.is_being_deleted(body) or (
        operation is not None and operation.reason == Action.DELETE.reason
    )
    result = done() if body is None else network_removal.verify_group_of(ctx, cluster)
    if going or body is None:
        return ctx.await_operation(cluster) or done()
    return network_removal.delete(ctx, cluster) if result.is_done else result


def _deleting(ctx: PlanBuilder) -> Result:
    return in_progress(Action.DELETE.reason, f"Deleting cluster {ctx.spec.cluster_name}")
