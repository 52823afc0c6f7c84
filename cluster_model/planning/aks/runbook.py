"""The life of an AKS cluster. Read this page first.

The engine calls `run` after every signal, result and timer. No call here acts: each adds steps and
results to the plan, and the steps of one plan run side by side. A phase that has nothing to do adds
no step, and one that has to wait for another says so in its result.
"""

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import AWAITING_EXPORT
from cluster_model.engine.loop import Engine
from cluster_model.engine.planner import read_only
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, from_problems, in_order, in_progress
from cluster_model.planning.aks import (
    attachments,
    exports,
    lifecycle,
    observation,
    origins,
    outputs,
    ownership,
    step_classes,
    teardown,
)
from cluster_model.planning.aks.cluster import abort, updates, upgrades, version_support
from cluster_model.planning.aks.cluster.creation import Creation
from cluster_model.planning.aks.cluster_operations import queue as cluster_operations
from cluster_model.planning.aks.embedded import dependencies
from cluster_model.planning.aks.embedded import planner as embedded
from cluster_model.planning.aks.embedded import removal as embedded_removal
from cluster_model.planning.aks.gated_work import AksWork
from cluster_model.planning.aks.hooks import AksHooks
from cluster_model.planning.aks.lifecycle import Lifecycle
from cluster_model.planning.aks.network import provisioning as network
from cluster_model.planning.aks.pools import pool_planner, pool_removal
from cluster_model.planning.aks.preflight.region_checks import Preflight


def run(ctx: PlanBuilder) -> Blocker:
    blocker = _manage(ctx)
    return exports.write(ctx, blocker)


def _manage(ctx: PlanBuilder) -> Blocker:
    spec = ctx.spec
    pool_removal.release_without_deleting(ctx)
    origins.remember_all(ctx)
    if spec.cluster and spec.credential:
        abort.abort_if_requested(ctx, spec.cluster.ref)
    if spec.deleting:
        return teardown.delete(ctx)
    teardown.forget_earlier_deletion(ctx)
    if spec.going:
        return in_progress("Deleting", f"Cluster {spec.cluster_name} is being deleted")
    blocker = _read_and_reconcile(ctx)
    embedded.report_problems(ctx)
    embedded_removal.hold_pool_objects(ctx, blocker)
    return blocker


def _read_and_reconcile(ctx: PlanBuilder) -> Blocker:
    spec = ctx.spec
    invalid = from_problems(spec.problems) if spec.problems else None
    has_more = ctx.plan.ledger.cluster_uid or spec.embedded or spec.is_read_only
    others_go_on = has_more and all(one.cluster_only for one in spec.problems)
    if spec.cluster is None or (invalid and not others_go_on):
        return invalid

    cluster = updates.declared(ctx, spec.cluster)
    embedded.read_ahead(ctx, cluster.ref)
    blocker = observation.read(ctx, cluster.ref) or _reconcile(ctx, cluster)
    observation.check_for_drift(ctx, cluster.ref, blocker)
    if invalid and invalid.reason == AWAITING_EXPORT:
        return blocker or dependencies.await_all(ctx, cluster) or invalid
    return invalid or blocker


def _reconcile(ctx: PlanBuilder, cluster: Resource) -> Blocker:
    state = lifecycle.classify(ctx, cluster.ref)
    ownership.record_owner(ctx, cluster.ref)
    match state:
        case Lifecycle.INVALID:
            if ownership.is_foreign(ctx, cluster.ref):
                return ownership.refusal(ctx, cluster.ref)
            embedded.converge(ctx, cluster.ref)
            return dependencies.await_all(ctx, cluster) or from_problems(ctx.spec.problems)
        case Lifecycle.ABSENT:
            pool_removal.release_without_a_cluster(ctx, cluster.ref)
            if sending := ctx.await_operation(cluster.ref):
                embedded.converge(ctx, cluster.ref)
            return sending or create(ctx, cluster)
        case Lifecycle.AWAITED:
            pool_removal.release_without_a_cluster(ctx, cluster.ref)
            embedded.converge(ctx, cluster.ref)
            return read_only.result(cluster.ref, None)
        case Lifecycle.ADOPTABLE:
            result = updates.adopt(ctx, cluster)
            cluster_operations.decline_on_adoption(ctx, cluster.ref)
            return result
        case Lifecycle.NOT_OWNED:
            pool_removal.release_without_a_cluster(ctx, cluster.ref)
            return ownership.refusal(ctx, cluster.ref)
        case Lifecycle.BUSY | Lifecycle.STOPPED | Lifecycle.RUNNING:
            _update(ctx, cluster, state)
            return None


def create(ctx: PlanBuilder, cluster: Resource) -> Blocker:
    """Plans the phases of creation in order. The cluster's create call includes its pools."""
    phases = Creation(ctx, cluster)
    refusal = phases.preflight()
    blocker = refusal or in_order(phases.resource_group, phases.network)
    embedded.converge(ctx, cluster.ref, refusal)
    return blocker or phases.managed_cluster()


def _update(ctx: PlanBuilder, cluster: Resource, state: Lifecycle) -> None:
    network.maintain_resource_groups(ctx)
    network.maintain_network(ctx)
    embedded.converge_before_cluster(ctx, cluster.ref)
    match state:
        case Lifecycle.BUSY:
            updates.while_busy(ctx, cluster)
            pool_planner.while_cluster_is_busy(ctx, cluster.ref)
        case Lifecycle.STOPPED:
            updates.while_stopped(ctx, cluster)
            pool_planner.while_stopped(ctx)
        case _:
            _update_cluster_and_pools(ctx, cluster)
    cluster_operations.run(ctx, cluster.ref)
    pool_planner.report_undeclared(ctx, cluster.ref)
    pool_removal.forget_deleted(ctx, cluster.ref)
    upgrades.report_progress(ctx, cluster.ref)
    version_support.report(ctx, cluster.ref)
    outputs.subnet_access(ctx, cluster.ref)
    if is_usable := lifecycle.has_been_usable(ctx, cluster.ref):
        outputs.node_lists(ctx, cluster.ref)
        outputs.kubeconfig(ctx, cluster.ref)
        attachments.converge(ctx, cluster.ref)
    embedded.converge(ctx, cluster.ref)
    if is_usable:
        updates.stop_last(ctx, cluster)


def _update_cluster_and_pools(ctx: PlanBuilder, cluster: Resource) -> None:
    """Plans a running cluster before its pools, since a write to it makes the pools wait."""
    preflight = Preflight(ctx, cluster, ctx.body(cluster.ref) or {}, network.subnets(ctx))
    upgrade = upgrades.plan_upgrade(ctx, cluster, preflight)
    updates.while_running(ctx, cluster, upgrade)
    pools = pool_planner.PoolPlanner(ctx, cluster.ref, upgrade, preflight)
    pools.system_pools()
    pools.user_pools()
    pools.deleted_pools()


ENGINE = Engine(run, step_classes.classify, AksHooks(), AksWork())
