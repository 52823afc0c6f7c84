"""The released planner and reducer, on top of the engine and the AKS runbook."""

from datetime import datetime

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired
from cluster_model.contract.requests import Request
from cluster_model.engine.planner import requests
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done
from cluster_model.engine.state import reducer
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan, Step
from cluster_model.planning.aks import outputs, ownership
from cluster_model.planning.aks.cluster import updates, upgrades
from cluster_model.planning.aks.cluster.upgrades import Delay, Hop, NoHop, UpgradePlanner
from cluster_model.planning.aks.network import provisioning
from cluster_model.planning.aks.ownership import Ownership
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.runbook import ENGINE
from cluster_model.resources.paths import Paths
from cluster_model.resources.refs import Ref
from cluster_model.resources.transition_table import TRANSITIONS, is_fixed
from cluster_model.resources.types import TYPES
from cluster_model.wire import Json, Wire

IMMUTABLE = {
    kind: Paths(*(".".join(p) for row in rows for p in row.paths if is_fixed(kind, p)))
    for kind, rows in TRANSITIONS.items()
}
REMOVABLE = {kind: record.removable for kind, record in TYPES.items() if record.removable}
ECHOED = frozenset(kind for kind, record in TYPES.items() if record.echoed)


def plan(facts: ClusterState, now: datetime) -> Plan:
    return ENGINE.plan(facts, now)


def desire(facts: ClusterState, incoming: Desired) -> None:
    ENGINE.on_desired_state(facts, incoming)


def lose_outputs(facts: ClusterState) -> None:
    reducer.on_recheck(facts, outputs_lost=True)


def doubt(facts: ClusterState) -> None:
    facts.invalidate_bodies()


def adopt(facts: ClusterState, plan: Plan, now: datetime) -> None:
    reducer.apply_plan(facts, plan, now, ENGINE.hooks)


def end(facts: ClusterState, step: Step, outcome: Wire | None, now: datetime) -> None:
    ENGINE.on_step_finished(facts, step, outcome, now)


def lay(d: PlanBuilder) -> Result:
    provisioning.claim_missing(d)
    return provisioning.ensure_resource_groups(d) or provisioning.ensure_network(d) or done()


def maintain(d: PlanBuilder) -> None:
    provisioning.maintain_resource_groups(d)
    provisioning.maintain_network(d)


def spend_take_over(d: PlanBuilder, ref: Ref, standing: Ownership) -> None:
    requests.forget_removed(d)
    if standing is Ownership.OWNED and d.is_fresh(ref):
        requests.consume(d, Request.TAKE_OVER)


# These took the body, which is now taken from the state.


def refusal(d: PlanBuilder, ref: Ref, body: Json, standing: Ownership) -> Result:
    return ownership.refusal(_with_body(d, ref, body), ref)


def claim(d: PlanBuilder, cluster: Resource, body: Json) -> Result:
    return updates.adopt(_with_body(d, cluster.ref, body), cluster)


def converge(d: PlanBuilder, cluster: Resource, body: Json, sequencer: UpgradePlanner) -> Result:
    return updates.converge(_with_body(d, cluster.ref, body), cluster, sequencer)


def while_stopped(d: PlanBuilder, cluster: Resource, body: Json) -> Result:
    return updates.start_if_declared(_with_body(d, cluster.ref, body), cluster)


def stop_if_declared(d: PlanBuilder, cluster: Resource, body: Json, *, others_busy: bool) -> Result:
    ctx = _with_body(d, cluster.ref, body)
    return updates.stop_if_declared(ctx, cluster, others_busy=others_busy)


def subnet_access(d: PlanBuilder, cluster: Json) -> None:
    if declared := d.spec.cluster:
        outputs.subnet_access(_with_body(d, declared.ref, cluster), declared.ref)


def _with_body(ctx: PlanBuilder, ref: Ref, body: Json) -> PlanBuilder:
    ctx.state.bodies[ref.key] = body
    return ctx


class Sequencer(UpgradePlanner):
    def __init__(self, d: PlanBuilder, cluster: Resource, market: Preflight) -> None:
        planned = upgrades.plan_upgrade(d, cluster, market)
        super().__init__(d, cluster, market, planned.route, planned.plan_change)

    def next_hop(self) -> Hop | Delay | None:
        hop = self.plan_hop()
        return None if isinstance(hop, NoHop) else hop
