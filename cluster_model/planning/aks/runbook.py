"""The life of a cluster, top down. Every call here only adds to the plan; nothing acts."""

from datetime import datetime

from cluster_model.contract import conditions
from cluster_model.contract.desired import Resource
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import guard, persistence, refresh, requests
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.planner.conclusion import conclude
from cluster_model.engine.planner.containment import contained
from cluster_model.engine.results import Result, Status, from_problems, in_progress, worst
from cluster_model.engine.state.cluster_state import ClusterState, nodes_key
from cluster_model.engine.steps import Plan
from cluster_model.planning.aks import attachments, networking, outputs, ownership
from cluster_model.planning.aks.cluster import creation, updates, upgrades
from cluster_model.planning.aks.cluster.abort import abort_if_asked
from cluster_model.planning.aks.cluster.teardown import tear_down
from cluster_model.planning.aks.ownership import Ownership
from cluster_model.planning.aks.pools import pool_planner, pool_removal
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_RECHECK_WHEN_STUCK = 300


def plan(state: ClusterState, now: datetime) -> Plan:
    assert state.desired is not None
    ctx = PlanBuilder(state, state.desired, now)
    ctx.plan.overall = persistence.load(ctx) or contained(ctx, "the cluster", lambda: _run(ctx))
    planned = list(ctx.plan.steps)
    if state.ledger is not None:
        guard.forget_restores_that_are_over(ctx)
        persistence.save(ctx)
    guard.admit(ctx, planned)
    conclude(ctx)
    ctx.plan.desired_digest = ctx.spec_hash
    return ctx.plan


def _run(ctx: PlanBuilder) -> Result | None:
    """Returns a verdict when one thing holds up the whole control plane."""
    cluster = ctx.spec.cluster
    pool_removal.release_those_that_need_no_call(ctx)
    if cluster and ctx.spec.credential:
        abort_if_asked(ctx, cluster.ref)
    if ctx.spec.deleting:
        return PAUSED if ctx.spec.paused else _delete(ctx)
    ctx.record_for_cluster(
        verified_empty=(), kept=()
    )  # It may be a backup of an object that was going.
    if ctx.spec.going:
        return in_progress("Deleting", f"Cluster {ctx.spec.cluster_name} is being deleted")
    problems = ctx.spec.problems
    pools_go_on = ctx.plan.ledger.cluster_uid and all(problem.cluster_only for problem in problems)
    if cluster is None or (problems and not pools_go_on):
        return from_problems(problems)

    refs = [*networking.refs(ctx), cluster.ref]
    result = refresh.read(ctx, refs) or _converge(ctx, updates.declared(ctx, cluster))
    _check_for_drift(ctx, refs, result)
    return from_problems(problems) if problems else result


def _delete(ctx: PlanBuilder) -> Result:
    result = tear_down(ctx)
    ctx.plan.released |= result.is_done
    return pool_removal.RELEASED if ctx.plan.released else result


def _converge(ctx: PlanBuilder, cluster: Resource) -> Result | None:
    ref, body = cluster.ref, ctx.body(cluster.ref)
    if ctx.spec.problems and not (body and ownership.owns_cluster(ctx.plan.ledger, ref, body)):
        return from_problems(ctx.spec.problems)
    if body is None:
        _release_pools_of_no_cluster(ctx, ref)
        return ctx.await_operation(ref) or creation.create(ctx, cluster)
    ownership.remember_owner(ctx, ref, body)
    owned = ownership.of_cluster(ctx, ref, body)
    ownership.spend_take_over(ctx, ref, owned)
    if owned is Ownership.ADOPTABLE:
        return updates.claim(ctx, cluster, body)
    if owned is not Ownership.OWNED:
        _release_pools_of_no_cluster(ctx, ref)
        return ownership.refusal(ctx, ref, body, owned)

    ctx.record_for_cluster(cluster_uid=ownership.unique_id(body))
    if ctx.is_fresh(ref):
        requests.consume(ctx, "rebuild")  # There is nothing to rebuild.
    networking.maintain(ctx)
    ctx.plan.parts[conditions.MANAGED_CLUSTER] = _cluster_and_pools(ctx, cluster, body)
    pool_planner.report_undeclared(ctx, ref)
    pool_removal.forget_those_that_are_gone(ctx, ref)
    ctx.plan.upgrade = upgrades.progress(ctx, ref)
    outputs.subnet_access(ctx, body)
    if _has_been_usable(ctx, ref):
        _find_nodes(ctx, body)
        ctx.plan.parts[conditions.KUBECONFIG] = outputs.kubeconfigs(ctx, ref, body)
        attachments.converge(ctx, ref)
        _stop_last(ctx, cluster, body)
    return None


def _cluster_and_pools(ctx: PlanBuilder, cluster: Resource, body: Json) -> Result:
    if waiting := ctx.await_operation(cluster.ref):
        pool_planner.while_cluster_is_busy(ctx, cluster.ref)
        return waiting
    # The declared body lacks the part that is invalid, so it must not be compared or sent.
    invalid = from_problems(ctx.spec.problems) if ctx.spec.problems else None
    if live.is_stopped(body):
        pool_planner.while_stopped(ctx)
        return invalid or updates.while_stopped(ctx, cluster, body)
    preflight = Preflight(ctx, cluster, body, networking.subnets(ctx))
    sequencer = upgrades.Sequencer(ctx, cluster, preflight)
    result = invalid or updates.converge(ctx, cluster, body, sequencer)
    pool_planner.PoolPlanner(ctx, cluster.ref, sequencer, preflight).plan()
    return result


def _find_nodes(ctx: PlanBuilder, cluster: Json) -> None:
    """A pool that has succeeded is Ready once all of its nodes are known."""
    staying = [
        (uid, p.resource) for uid, p in ctx.desired.pools.items() if p.resource and not p.deleting
    ]
    for uid, resource in sorted(staying, key=lambda item: creation.system_first(item[1])):
        ref = resource.ref
        at_rest = not ctx.is_changing(ref) and not ctx.is_changing(ref.parent)
        stopped = live.is_stopped(cluster) or live.is_stopped(ctx.body(ref))
        if (
            at_rest
            and live.has_succeeded(ctx.body(ref))
            and not (stopped or ctx.entry(ref).declined)
        ):
            ctx.plan.pools[uid] = worst([ctx.plan.pools[uid], outputs.nodes(ctx, ref)])


def _stop_last(ctx: PlanBuilder, cluster: Resource, body: Json) -> None:
    if ctx.plan.parts[conditions.MANAGED_CLUSTER].is_done and not live.is_stopped(body):
        results = [*ctx.plan.parts.values(), *ctx.plan.pools.values()]
        others_busy = any(result.status is Status.IN_PROGRESS for result in results)
        result = updates.stop_if_declared(ctx, cluster, body, others_busy=others_busy)
        ctx.plan.parts[conditions.MANAGED_CLUSTER] = result


def _has_been_usable(ctx: PlanBuilder, cluster: Ref) -> bool:
    """A field is marked as in place only once the cluster has succeeded."""
    return any(mark != PENDING for mark in ctx.entry(cluster).applied.values())


def _release_pools_of_no_cluster(ctx: PlanBuilder, cluster: Ref) -> None:
    if ctx.is_fresh(cluster) and not ctx.is_changing(cluster):
        for uid, pool in ctx.desired.pools.items():
            if pool.deleting and uid not in ctx.plan.pools:
                pool_removal.orphan(ctx, uid, tell=False)


def _check_for_drift(ctx: PlanBuilder, refs: list[Ref], overall: Result | None) -> None:
    """Also, more slowly and even with drift checks off, to see whether a stall has been mended."""
    every = ctx.drift_check_seconds
    results = [*filter(None, [overall]), *ctx.plan.parts.values(), *ctx.plan.pools.values()]
    if any(result.status in (Status.SUSPENDED, Status.STALLED) for result in results):
        every = min(every or float("inf"), ctx.azure_time(_RECHECK_WHEN_STUCK))
    settled = [
        pool.resource.ref
        for uid, pool in ctx.desired.pools.items()
        if pool.resource and uid in ctx.plan.pools and ctx.plan.pools[uid].is_done
        if nodes_key(pool.resource.ref.key) in ctx.state.cached_results
    ]
    stopped = live.is_stopped(ctx.body(refs[-1]))
    refresh.check(
        ctx, refs, every, nodes=[outputs.node_query(ctx, r) for r in settled if not stopped]
    )
