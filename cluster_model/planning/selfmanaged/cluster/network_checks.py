"""What is wrong with a network that someone else created, found before anything is written."""

from collections.abc import Iterator

from cluster_model.arm import bodies
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.names import region_name
from cluster_model.planning.selfmanaged.resources import ownership
from cluster_model.planning.shared import ranges
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref


def check(ctx: PlanBuilder) -> Blocker:
    networks = (each.ref for each in ctx.spec.of_kind(Kind.VNET))
    foreign = (ref for ref in networks if ownership.is_foreign(ctx, ref))
    return next((problem for ref in foreign for problem in _problems(ctx, ref)), None)


def _problems(ctx: PlanBuilder, vnet: Ref) -> Iterator[Result]:
    location = str((ctx.body(vnet) or {}).get("location"))
    if region_name(location) != region_name(ctx.spec.location):
        yield stalled(
            "NetworkInOtherRegion",
            f"The {vnet} is in {location}, but the cluster is in {ctx.spec.location}. Name a "
            "network in the cluster's region.",
        )
    for subnet in (each.ref for each in ctx.spec.of_kind(Kind.SUBNET)):
        if ctx.body(subnet) is None:
            yield stalled(
                "SubnetNotFound",
                f"The {subnet} does not exist in {vnet}, which was not created for this cluster "
                "and is never changed. Create the subnet in Azure, or name one that exists.",
            )
    for balancer in ctx.spec.of_kind(Kind.LOAD_BALANCER):
        for frontend in live.prop(bodies.for_creation(balancer), "frontendIPConfigurations") or ():
            address = live.prop(frontend, "privateIPAddress")
            subnet_id = str(live.prop(frontend, "subnet", "id")).lower()
            blocks = ranges.of_subnet(ctx.state.bodies.get(subnet_id))
            if address and blocks and not any(ranges.contains(each, address) for each in blocks):
                yield stalled(
                    "AddressNotInSubnet",
                    f"The address {address} of the {balancer.ref} is outside its subnet, "
                    f"{', '.join(blocks)}. Set the frontend's `privateIP` to an address in it.",
                )
