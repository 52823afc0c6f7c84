"""The address ranges of a network of ours, to which others may add."""

from ipaddress import ip_network

from cluster_model.arm import diff
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.resources import field_rules
from cluster_model.wire import Json

PATH = ("properties", "addressSpace", "addressPrefixes")


def of_network(vnet: Json) -> list[str]:
    return list(diff.lookup(vnet, PATH) or ())


def with_foreign_ranges(ctx: PlanBuilder, vnet: Resource, body: Json) -> Resource:
    """Adds the ranges that others gave the network, so that only those we applied are replaced."""
    declared, present = of_network(vnet.body), of_network(body)
    if not declared:
        return vnet
    foreign = [block for block in present if block not in ctx.entry(vnet.ref).ranges]
    own = [block for block in declared if not any(contains(other, block) for other in foreign)]
    still_there = [block for block in present if block not in foreign]
    ctx.record(vnet.ref, ranges=tuple(sorted({*own, *still_there})))
    return vnet.model_copy(update={"body": diff.put(vnet.body, PATH, sorted(own + foreign))})


def contains(outer: str, inner: str) -> bool:
    try:
        wide, narrow = ip_network(outer, strict=False), ip_network(inner, strict=False)
    except ValueError:
        return False
    return wide.overlaps(narrow) and wide.prefixlen <= narrow.prefixlen


def of_subnet(subnet: Json | None) -> list[str]:
    single = diff.lookup(subnet, field_rules.ADDRESS_PREFIX)
    return list(diff.lookup(subnet, field_rules.ADDRESS_PREFIXES) or filter(None, [single]))
