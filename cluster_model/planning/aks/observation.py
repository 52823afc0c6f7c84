"""Reads the cluster and its dependencies from Azure, at first and for each drift check."""

from collections.abc import Iterable

from cluster_model.engine.planner import read_only, refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status
from cluster_model.engine.state.cluster_state import nodes_key
from cluster_model.planning.aks import generic, outputs
from cluster_model.planning.aks.network import provisioning as network
from cluster_model.planning.shared import drift
from cluster_model.resources import live
from cluster_model.resources.refs import Ref


def read(ctx: PlanBuilder, cluster: Ref) -> Blocker:
    main = refresh.read(ctx, [*network.refs(ctx), cluster])
    waits = [generic.read(ctx, ref) for ref in _readable_networks(ctx)]
    return main or next(filter(None, waits), None)


def check_for_drift(ctx: PlanBuilder, cluster: Ref, overall: Blocker) -> None:
    """Schedules the next drift check."""
    results = [overall, *ctx.plan.parts.values(), *ctx.plan.pools.values()]
    statuses = drift.statuses_of(results)
    if any(result and result.reason == read_only.NOT_FOUND for result in results):
        statuses.add(Status.STALLED)  # It soon will be, and only a read can end that.
    ready_pools = [
        pool.resource.ref
        for uid, pool in ctx.desired.pools.items()
        if pool.resource and uid in ctx.plan.pools and ctx.plan.pools[uid].is_done
        if nodes_key(pool.resource.ref.key) in ctx.state.cached_results
    ]
    stopped = live.is_stopped(ctx.body(cluster))
    nodes = [] if stopped else [outputs.node_query(ctx, pool) for pool in ready_pools]
    drift.check(ctx, [*network.refs(ctx), cluster], statuses, nodes=nodes)
    for ref in _readable_networks(ctx) if Status.STALLED in statuses else ():
        drift.check(ctx, [ref], statuses, step_key=generic.read_key(ref))


def check_one_for_drift(ctx: PlanBuilder, source: Ref, results: Iterable[Result]) -> None:
    """Schedules the next drift check of a resource that is read by a step of its own."""
    statuses = drift.statuses_of(results)
    if Status.MISSING_OBJECT in statuses:
        statuses.add(Status.STALLED)  # It soon will be.
    key, checks_per_read = generic.read_key(source), source.type.drift_checks_per_read
    drift.check(ctx, [source], statuses, step_key=key, checks_per_read=checks_per_read)


def _readable_networks(ctx: PlanBuilder) -> list[Ref]:
    """Returns the networks that pools name by ID, without those that could not be read.

    The identity needs no right to read them, so a failed read is not repeated until the next edit.
    """

    def has_failed(ref: Ref) -> bool:
        backoff = ctx.state.backoffs.get(generic.read_key(ref))
        return backoff is not None and backoff.input_hash == ctx.spec_hash

    return [ref for ref in network.named_networks(ctx) if not has_failed(ref)]
