"""The life of a cluster, top down. Every call here only adds to the plan; nothing acts."""

from datetime import datetime

from cluster_model import conditions, live
from cluster_model.desired import Resource
from cluster_model.facts import Facts, nodes_lane
from cluster_model.ledger import PENDING
from cluster_model.planning import (
    bookkeeping,
    control_plane,
    creation,
    extras,
    foundation,
    guard,
    outputs,
    ownership,
    pool_removal,
    pools,
    reading,
    requests,
    upgrades,
)
from cluster_model.planning.abort import abort_if_asked
from cluster_model.planning.conclusion import conclude
from cluster_model.planning.containment import contained
from cluster_model.planning.draft import PAUSED, Draft
from cluster_model.planning.offers import Market
from cluster_model.planning.ownership import Standing
from cluster_model.planning.teardown import tear_down
from cluster_model.refs import Ref
from cluster_model.steps import Plan
from cluster_model.verdicts import State, Verdict, busy, of_problems, worst
from cluster_model.wire import Json

_RECHECK_WHEN_STUCK = 300


def plan(facts: Facts, now: datetime) -> Plan:
    assert facts.desired is not None
    d = Draft(facts, facts.desired, now)
    d.plan.overall = bookkeeping.load(d) or contained(d, "the cluster", lambda: _run(d))
    planned = list(d.plan.steps)
    if facts.ledger is not None:
        guard.forget_restores_that_are_over(d)
        bookkeeping.save(d)
    guard.admit(d, planned)
    conclude(d)
    d.plan.desired_digest = d.edition
    return d.plan


def _run(d: Draft) -> Verdict | None:
    """Returns a verdict when one thing holds up the whole control plane."""
    cluster = d.spec.cluster
    pool_removal.release_those_that_need_no_call(d)
    if cluster and d.spec.credential:
        abort_if_asked(d, cluster.ref)
    if d.spec.deleting:
        return PAUSED if d.spec.paused else _delete(d)
    d.record_for_cluster(vetted=(), kept=())  # It may be a backup of an object that was going.
    if d.spec.going:
        return busy("Deleting", f"Cluster {d.spec.cluster_name} is being deleted")
    problems = d.spec.problems
    pools_go_on = d.plan.ledger.cluster_uid and all(problem.cluster_only for problem in problems)
    if cluster is None or (problems and not pools_go_on):
        return of_problems(problems)

    refs = [*foundation.refs(d), cluster.ref]
    verdict = reading.read(d, refs) or _converge(d, control_plane.declared(d, cluster))
    _check_for_drift(d, refs, verdict)
    return of_problems(problems) if problems else verdict


def _delete(d: Draft) -> Verdict:
    verdict = tear_down(d)
    d.plan.released |= verdict.is_done
    return pool_removal.RELEASED if d.plan.released else verdict


def _converge(d: Draft, cluster: Resource) -> Verdict | None:
    ref, body = cluster.ref, d.body(cluster.ref)
    if d.spec.problems and not (body and ownership.owns_cluster(d.plan.ledger, ref, body)):
        return of_problems(d.spec.problems)
    if body is None:
        _release_pools_of_no_cluster(d, ref)
        return d.follow(ref) or creation.create(d, cluster)
    ownership.remember_owner(d, ref, body)
    standing = ownership.of_cluster(d, ref, body)
    ownership.spend_take_over(d, ref, standing)
    if standing is Standing.CLAIMABLE:
        return control_plane.claim(d, cluster, body)
    if standing is not Standing.OURS:
        _release_pools_of_no_cluster(d, ref)
        return ownership.refusal(d, ref, body, standing)

    d.record_for_cluster(cluster_uid=ownership.unique_id(body))
    if d.is_fresh(ref):
        requests.consume(d, "rebuild")  # There is nothing to rebuild.
    foundation.maintain(d)
    d.plan.parts[conditions.MANAGED_CLUSTER] = _cluster_and_pools(d, cluster, body)
    pools.report_undeclared(d, ref)
    pool_removal.forget_those_that_are_gone(d, ref)
    d.plan.upgrade = upgrades.progress(d, ref)
    outputs.subnet_access(d, body)
    if _has_been_usable(d, ref):
        _find_nodes(d, body)
        d.plan.parts[conditions.KUBECONFIG] = outputs.kubeconfigs(d, ref, body)
        extras.converge(d, ref)
        _stop_last(d, cluster, body)
    return None


def _cluster_and_pools(d: Draft, cluster: Resource, body: Json) -> Verdict:
    if waiting := d.follow(cluster.ref):
        pools.while_cluster_is_busy(d, cluster.ref)
        return waiting
    # The declared body lacks the part that is invalid, so it must not be compared or sent.
    invalid = of_problems(d.spec.problems) if d.spec.problems else None
    if live.is_stopped(body):
        pools.while_stopped(d)
        return invalid or control_plane.while_stopped(d, cluster, body)
    market = Market(d, cluster, body, foundation.subnets(d))
    sequencer = upgrades.Sequencer(d, cluster, market)
    verdict = invalid or control_plane.converge(d, cluster, body, sequencer)
    pools.PoolPlanner(d, cluster.ref, sequencer, market).plan()
    return verdict


def _find_nodes(d: Draft, cluster: Json) -> None:
    """A pool that has succeeded is Ready once all of its nodes are known."""
    staying = [
        (uid, p.resource) for uid, p in d.desired.pools.items() if p.resource and not p.deleting
    ]
    for uid, resource in sorted(staying, key=lambda item: creation.system_first(item[1])):
        ref = resource.ref
        at_rest = not d.is_changing(ref) and not d.is_changing(ref.parent)
        stopped = live.is_stopped(cluster) or live.is_stopped(d.body(ref))
        if at_rest and live.has_succeeded(d.body(ref)) and not (stopped or d.entry(ref).declined):
            d.plan.pools[uid] = worst([d.plan.pools[uid], outputs.nodes(d, ref)])


def _stop_last(d: Draft, cluster: Resource, body: Json) -> None:
    if d.plan.parts[conditions.MANAGED_CLUSTER].is_done and not live.is_stopped(body):
        verdicts = [*d.plan.parts.values(), *d.plan.pools.values()]
        others_busy = any(verdict.state is State.BUSY for verdict in verdicts)
        verdict = control_plane.stop_if_declared(d, cluster, body, others_busy=others_busy)
        d.plan.parts[conditions.MANAGED_CLUSTER] = verdict


def _has_been_usable(d: Draft, cluster: Ref) -> bool:
    """A field is marked as in place only once the cluster has succeeded."""
    return any(mark != PENDING for mark in d.entry(cluster).applied.values())


def _release_pools_of_no_cluster(d: Draft, cluster: Ref) -> None:
    if d.is_fresh(cluster) and not d.is_changing(cluster):
        for uid, pool in d.desired.pools.items():
            if pool.deleting and uid not in d.plan.pools:
                pool_removal.orphan(d, uid, tell=False)


def _check_for_drift(d: Draft, refs: list[Ref], overall: Verdict | None) -> None:
    """Also, more slowly and even with drift checks off, to see whether a stall has been mended."""
    every = d.drift_check_seconds
    verdicts = [*filter(None, [overall]), *d.plan.parts.values(), *d.plan.pools.values()]
    if any(verdict.state in (State.HELD, State.STALLED) for verdict in verdicts):
        every = min(every or float("inf"), d.azure_time(_RECHECK_WHEN_STUCK))
    settled = [
        pool.resource.ref
        for uid, pool in d.desired.pools.items()
        if pool.resource and uid in d.plan.pools and d.plan.pools[uid].is_done
        if nodes_lane(pool.resource.ref.key) in d.facts.answers
    ]
    stopped = live.is_stopped(d.body(refs[-1]))
    reading.check(d, refs, every, nodes=[outputs.node_query(d, r) for r in settled if not stopped])
