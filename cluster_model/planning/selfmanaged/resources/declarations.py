"""Turns a declared resource into the one that is written and compared."""

from cluster_model.arm import bodies, diff
from cluster_model.contract.declared import Resource
from cluster_model.contract.region import Region
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.nested import merged
from cluster_model.planning.selfmanaged.resources import role_assignments
from cluster_model.planning.shared import capacity, owners, ranges
from cluster_model.resources import live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Kind
from cluster_model.resources.resource_type import OwnedBy
from cluster_model.wire import Json

API_RULE = ("properties", "loadBalancingRules", "LBRuleHTTPS")
_API_PROBE = ("properties", "probes", "HTTPSProbe")
_ONLY_TAGS_CHANGE = (Kind.GROUP, Kind.NETWORK_INTERFACE, Kind.VIRTUAL_MACHINE)
_ACCELERATED = ("properties", "enableAcceleratedNetworking")


def as_written(ctx: PlanBuilder, resource: Resource, region: Region | None) -> Resource:
    ref, body = resource.ref, ctx.body(resource.ref)
    if body is None and region:
        initial = merged(_from_region(ctx, resource, region), resource.initial)
        resource = resource.model_copy(update={"initial": initial})
    match ref.kind:
        case Kind.AVAILABILITY_SET:
            # The machines share it, so none of them owns or changes it.
            return Resource(ref=ref, initial=bodies.for_creation(resource))
        case Kind.ROLE_ASSIGNMENT:
            resource = role_assignments.with_principal(ctx, resource)
        case Kind.PUBLIC_IP:
            # An inherited address keeps its DNS name, which is in the cluster's certificates.
            resource = _demoted(resource, "defaults")
        case Kind.LOAD_BALANCER if body:
            resource = _without_inherited_probe(ctx, resource, body)
        case Kind.VNET if body:
            resource = ranges.with_foreign_ranges(ctx, resource, body)
        case kind if kind in _ONLY_TAGS_CHANGE:
            resource = _demoted(resource, "initial")
            resource = resource.model_copy(update={"secrets": () if body else resource.secrets})
    return owners.with_owner(ctx, resource) if ref.type.owned_by is OwnedBy.TAG else resource


def _without_inherited_probe(ctx: PlanBuilder, balancer: Resource, body: Json) -> Resource:
    """Leaves out the API server's probe and rule, if they have differed since it was taken over.

    The ones that it has are known to work. The usual probe fails without anonymous access.
    """
    declared, applied = diff.expand(balancer.body), ctx.entry(balancer.ref).applied
    if all(to_id(path) in applied for path in (API_RULE, _API_PROBE)):
        return balancer
    for change in diff.compare(balancer, ctx.entry(balancer.ref), body, settled=False).changes:
        is_inherited = change.have is not None and to_id(change.path) not in applied
        if change.path in (API_RULE, _API_PROBE) and is_inherited:
            declared = diff.put(declared, change.path, None)
            message = f"The {balancer.ref} keeps {change.path[-1]} as it was when it was taken over"
            ctx.emit("ValueKept", message)
    return balancer.model_copy(update={"body": diff.collapse(declared)})


def _demoted(resource: Resource, layer: str) -> Resource:
    """Moves all but the tags to a layer that is reconciled less."""
    declared = merged(resource.defaults, resource.body)
    body = {"tags": declared.pop("tags", {})}
    lower = merged(resource.initial, declared) if layer == "initial" else declared
    return resource.model_copy(update={"body": body, "defaults": {}, layer: lower})


def _from_region(ctx: PlanBuilder, resource: Resource, region: Region) -> Json:
    """Returns the fields that a front end leaves out, since only Azure can tell them."""
    match resource.ref.kind:
        case Kind.PUBLIC_IP if region.zones:
            return {"zones": list(region.zones)}
        case Kind.AVAILABILITY_SET if region.fault_domains:
            return {"properties": {"platformFaultDomainCount": region.fault_domains}}
        case Kind.NETWORK_INTERFACE if vm := ctx.spec.main:
            name = live.prop(bodies.for_creation(vm), "hardwareProfile", "vmSize")
            size = capacity.size_of(region, name)
            return diff.put({}, _ACCELERATED, size.accelerated_networking) if size else {}
    return {}
