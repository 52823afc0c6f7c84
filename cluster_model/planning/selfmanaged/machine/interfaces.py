"""A machine's network interfaces, its inbound NAT rule, and the addresses that they give it."""

from collections.abc import Iterable

from cluster_model.arm import bodies
from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.contract.report import Drift
from cluster_model.contract.self_managed import Address
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, stalled
from cluster_model.planning.selfmanaged.resources import inventory
from cluster_model.planning.selfmanaged.resources.graph import Graph
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_SSH_PORTS = (22, *range(2201, 2220))
_CONFIGURATIONS = ("properties", "ipConfigurations")
_MEMBERSHIPS = ("loadBalancerBackendAddressPools", "loadBalancerInboundNatRules")


def nat_rule(graph: Graph, rule: Resource) -> Result:
    """Plans the machine's inbound NAT rule for SSH, on the first free port.

    If another machine takes that port first, the write is not sent and the next port is tried.
    """
    ctx, balancer = graph.ctx, rule.ref.parent
    if ctx.body(rule.ref):
        return graph.update(rule)
    if ctx.body(balancer) is None:
        message = f"The {rule.ref} waits for {balancer}, which does not exist. See the AzureCluster"
        wait = inventory.await_reading(ctx, balancer) or stalled("ResourceNotFound", message)
        return graph.create(rule, wait)
    others = ctx.state.children(balancer, Kind.INBOUND_NAT_RULE).values()
    port = free_port([*others, *(live.prop(ctx.body(balancer), "loadBalancingRules") or ())])
    if port is None:
        message = (
            f"The {balancer} has no free port for SSH among 22 and 2201 to 2219. Delete the "
            "inbound NAT rules that no machine uses."
        )
        return graph.create(rule, stalled("NoFreePort", message))
    initial = bodies.with_properties(rule.initial, frontendPort=port)
    return graph.create(rule.model_copy(update={"initial": initial}))


def free_port(rules: Iterable[Json]) -> int | None:
    taken = {live.prop(rule, "frontendPort") for rule in rules}
    return next((port for port in _SSH_PORTS if port not in taken), None)


def interface(graph: Graph, nic: Resource) -> Result:
    """Reconciles its tags and its memberships. The cloud provider and the CNI add to the rest."""
    ctx = graph.ctx
    if (body := ctx.body(nic.ref)) is None:
        return graph.create(nic)
    have = live.prop(body, "ipConfigurations") or []
    want, missing = with_memberships(have, live.prop(nic.initial, "ipConfigurations") or [])
    for each in missing:
        name = each.rpartition("/")[2]
        drift = Drift(
            resource=str(nic.ref), field="memberships", declared=name, actual="without it"
        )
        ctx.plan.drift.append(drift)
    is_corrected = missing and ctx.spec.correct_drift
    return graph.update(nic, [Change(_CONFIGURATIONS, want, have, True)] if is_corrected else [])


def with_memberships(have: list[Json], declared: list[Json]) -> tuple[list[Json], list[str]]:
    """Returns the IP configurations with the pools and rules that they lack, and those IDs."""
    by_name = {str(each.get("name")).lower(): each for each in declared}
    result, missing = [], []
    for each in have:
        wanted = by_name.get(str(each.get("name")).lower())
        for name in _MEMBERSHIPS:
            present = live.prop(each, name) or []
            known = {member["id"].lower() for member in present}
            if added := [m for m in live.prop(wanted, name) or () if m["id"].lower() not in known]:
                each = bodies.with_properties(each, **{name: [*present, *added]})
                missing += [member["id"] for member in added]
        result.append(each)
    return result, missing


def addresses(ctx: PlanBuilder, vm: Ref) -> tuple[Address, ...]:
    nics = (ctx.body(each.ref) for each in ctx.spec.of_kind(Kind.NETWORK_INTERFACE))
    configurations = (each for nic in nics for each in live.prop(nic, "ipConfigurations") or ())
    private = (live.prop(each, "privateIPAddress") for each in configurations)
    public = (live.prop(ctx.body(ip.ref), "ipAddress") for ip in ctx.spec.of_kind(Kind.PUBLIC_IP))
    return (
        Address(type="InternalDNS", address=vm.name),
        *(Address(type="InternalIP", address=each) for each in private if each),
        *(Address(type="ExternalIP", address=each) for each in public if each),
    )
