"""Protects the routes of running machines: to the API server, and out of their subnets.

Azure accepts each of these writes, but the machines cannot follow. With the API server cut off,
Cluster API could not even replace them.
"""

from collections.abc import Iterator

from cluster_model import names
from cluster_model.arm import diff
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.planning.selfmanaged.resources import inventory, ownership
from cluster_model.planning.selfmanaged.resources.declarations import API_RULE
from cluster_model.resources import live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, digest

_REASON = "WouldCutOffMachines"
_GATEWAY = ("properties", "natGateway", "id")
_EXITS = {"natGateway": "its outbound address", "routeTable": "its routes"}


def check(ctx: PlanBuilder) -> Blocker:
    """Blocks every write of an edit that would cut off machines, and says so in a condition."""
    for ref, blocker in (*_to_the_api_server(ctx), *_out_of_subnets(ctx), *_new_gateways(ctx)):
        ctx.plan.parts[ref.type.condition] = blocker
        return blocker
    return None


def _to_the_api_server(ctx: PlanBuilder) -> Iterator[tuple[Ref, Result]]:
    for ref in ctx.recorded(Kind.LOAD_BALANCER):
        body = ctx.body(ref)
        is_for_api = live.tags(ref, body).get(names.CAPZ_ROLE_TAG) == "apiserver"
        if not (is_for_api and (fix := _fix_for_rule(ctx, ref))):
            continue
        if live.users(ref, body):
            message = (
                f"This change to the {ref} would cut off the API server on the running control "
                f"plane machines, so nothing is written. Set {fix}."
            )
            yield ref, stalled(_REASON, message)
        elif not ctx.is_fresh(ref):
            yield ref, refresh.reading(ref)


def _fix_for_rule(ctx: PlanBuilder, ref: Ref) -> str:
    """Returns the field and value that keep the rule's target. Empty unless an edit moves it."""
    if ref.key not in ctx.declared:
        return "`controlPlaneEnabled` to true"
    want, have = (
        diff.lookup(diff.expand(body or {}), API_RULE)
        for body in (ctx.declared[ref.key].body, ctx.body(ref))
    )
    if not (want and have) or ctx.entry(ref).applied.get(to_id(API_RULE)) == digest(want, 6):
        return ""
    if (port := live.prop(have, "backendPort")) != live.prop(want, "backendPort"):
        return f"the Cluster's `clusterNetwork.apiServerPort` to {port}"
    pool = _linked(have, "backendAddressPool")
    if pool and pool.lower() != _linked(want, "backendAddressPool").lower():
        return f"`networkSpec.apiServerLB.backendPool.name` to {pool.rpartition('/')[2]}"
    return ""


def _out_of_subnets(ctx: PlanBuilder) -> Iterator[tuple[Ref, Result]]:
    """Yields a stall for each subnet that would move to another NAT gateway or route table.

    A default name follows from a subnet's position, so an edit of another subnet can move it.
    """
    recorded = ctx.plan.ledger.entries
    for subnet in (each for each in ctx.spec.of_kind(Kind.SUBNET) if each.ref.key in recorded):
        for field, loss in _EXITS.items():
            want, have = (_linked(body, field) for body in (subnet.body, ctx.body(subnet.ref)))
            if want and have.lower() in recorded and want.lower() != have.lower():
                old = recorded[have.lower()].ref
                message = (
                    f"The {subnet.ref} would move from the {old} to {want.rpartition('/')[2]} and "
                    f"lose {loss}, so nothing is written. Set its `{field}.name` to {old.name}. "
                    f"If the move is meant, detach the {old.kind} from the subnet in Azure."
                )
                yield subnet.ref, stalled(_REASON, message)


def _new_gateways(ctx: PlanBuilder) -> Iterator[tuple[Ref, Result]]:
    """Yields a stall for each existing subnet that would get the default NAT gateway.

    A subnet's `id` turns that gateway off. CAPZ writes the `id`, and a later apply can remove it.
    """
    for key in inventory.infrastructure(ctx).default_gateways:
        ref, want = ctx.declared[key].ref, _linked(ctx.declared[key].body, "natGateway")
        has_drifted = ctx.entry(ref).applied.get(to_id(_GATEWAY)) == digest(want, 6)
        if ownership.owns(ctx, ref) and not (_linked(ctx.body(ref), "natGateway") or has_drifted):
            message = (
                f"The {ref} has no NAT gateway, and the default one would change its outbound "
                f"address, so nothing is written. Set its `id` to {ref.id} to go on without one, "
                "or its `natGateway.name` to add one."
            )
            yield ref, stalled(_REASON, message)


def _linked(body: Json | None, field: str) -> str:
    return str(live.prop(body, field, "id") or "")
