"""What the cluster rests on: resource groups, the virtual network and the subnet.

We make those that are missing, before the cluster exists. Those that we did not make are only read.
"""

from ipaddress import ip_network

from cluster_model.arm import bodies, diff
from cluster_model.contract import conditions
from cluster_model.contract.desired import Resource
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, worst
from cluster_model.planning.aks import ownership
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_TAGGED = (Kind.GROUP, Kind.VNET)
_RANGES = ("properties", "addressSpace", "addressPrefixes")
_CONDITIONS = {
    Kind.GROUP: conditions.RESOURCE_GROUP,
    Kind.VNET: conditions.VNET,
    Kind.SUBNET: conditions.SUBNETS,
}


def refs(ctx: PlanBuilder) -> list[Ref]:
    """To read. Subnets come with their network."""
    return [resource.ref for kind in _TAGGED for resource in ctx.spec.of_kind(kind)]


def subnet(ctx: PlanBuilder) -> Resource | None:
    return next(iter(ctx.spec.of_kind(Kind.SUBNET)), None)


def network_to_be(ctx: PlanBuilder) -> tuple[Json, Json] | None:
    """The network and the subnet as the cluster will find them."""
    declared = subnet(ctx)
    if declared is None:
        return None
    vnet = ctx.spec.of_kind(Kind.VNET)[0]
    shapes = [
        bodies.for_creation(r) if ownership.is_ours(ctx, r.ref) else ctx.body(r.ref)
        for r in (vnet, declared)
    ]
    return shapes[0] or bodies.for_creation(vnet), _named(declared, shapes[1])


def subnets(ctx: PlanBuilder) -> dict[str, Json]:
    declared = subnet(ctx)
    found = ctx.state.children(declared.ref.parent, Kind.SUBNET) if declared else {}
    return {ref.key: body for ref, body in found.items()}


def ensure_network(ctx: PlanBuilder) -> Result:
    """Make what is missing, in order. DONE once the cluster can be created."""
    declared = {
        kind: [_with_owner_tag(ctx, r) for r in ctx.spec.of_kind(kind)] for kind in _CONDITIONS
    }
    for resource in (r for same_kind in declared.values() for r in same_kind):
        # All at once, so that one save of the ledger covers the whole creation.
        if ctx.body(resource.ref) is None:
            convergence.claim(ctx, resource)
            ctx.record(resource.ref, ranges=tuple(_ranges(bodies.for_creation(resource))))
        elif ownership.is_unsent(ctx, resource.ref):
            ctx.forget(resource.ref)  # Someone else made it in the meantime.
    for kind, condition in _CONDITIONS.items():
        results = [_ensure(ctx, resource) for resource in declared[kind]]
        ctx.plan.parts[condition] = result = worst(results, done("ManagedByAKS"))
        if not result.is_done:
            return result
    return done()


def maintain(ctx: PlanBuilder) -> None:
    """Under a cluster that exists, keep our tags and our subnet's endpoints in step."""
    for kind, condition in _CONDITIONS.items():
        results = [_maintain_one(ctx, resource) for resource in ctx.spec.of_kind(kind)]
        ctx.plan.parts[condition] = worst(results, done("ManagedByAKS"))


def _maintain_one(ctx: PlanBuilder, resource: Resource) -> Result:
    if not ownership.is_ours(ctx, resource.ref):
        return _not_ours(ctx, resource)
    ref = resource.ref
    if ref.kind is Kind.VNET:
        return _retag_vnet(ctx, resource)
    if ref.kind is Kind.SUBNET and not ctx.plan.parts[conditions.VNET].is_done:
        return (
            ctx.await_operation(ref) or ctx.plan.parts[conditions.VNET]
        )  # A network takes one write at once.
    return convergence.converge(ctx, resource)


def _retag_vnet(ctx: PlanBuilder, vnet: Resource) -> Result:
    """Others add ranges and subnets to a network in use, so only its tags are kept in step."""
    ref, applied = vnet.ref, ctx.entry(vnet.ref).applied
    ctx.record(ref, applied={f: mark for f, mark in applied.items() if f.startswith("tags/")})
    tags = Resource(ref=ref, body={"tags": vnet.body.get("tags", {})})
    changes = convergence.differences(ctx, tags, ctx.body(ref) or {})
    if not changes and ref not in ctx.state.being_written():
        ctx.plan.converged.add(ref.key)
        return done()
    return (
        ctx.await_operation(ref)
        or convergence.result_without_write(ctx, ref, changes)
        or convergence.update(ctx, tags, changes)
    )


def _ensure(ctx: PlanBuilder, resource: Resource) -> Result:
    ref = resource.ref
    if waiting := ctx.await_operation(ref):
        return waiting
    if ctx.body(ref) is not None and not ownership.is_ours(ctx, ref):
        return _not_ours(ctx, resource)
    if ref.kind is Kind.VNET:
        return _ensure_vnet(ctx, resource)
    return convergence.converge(ctx, resource)


def _ensure_vnet(ctx: PlanBuilder, vnet: Resource) -> Result:
    """The subnet goes in the same write: one operation fewer, and ranges can move together."""
    declared, body = subnet(ctx), ctx.body(vnet.ref)
    assert declared is not None
    if body is None:
        request = bodies.with_properties(bodies.for_creation(vnet), subnets=[_named(declared)])
        return convergence.create(ctx, vnet, request, carries=[declared.ref])
    vnet = _with_others_ranges(ctx, vnet, body)
    changes = [c for c in convergence.differences(ctx, vnet, body) if c.path[0] != "tags"]
    if result := convergence.result_without_write(ctx, vnet.ref, changes):
        return result
    inline = live.subnets_of(body)
    if ownership.is_ours(ctx, declared.ref):
        inline[declared.ref.name.lower()] = _named(declared)
    return convergence.update(ctx, vnet, changes, properties={"subnets": list(inline.values())})


def _with_others_ranges(ctx: PlanBuilder, vnet: Resource, body: Json) -> Resource:
    """The declared range replaces only those that we applied."""
    declared, present = _ranges(vnet.body), _ranges(body)
    if not declared:
        return vnet
    theirs = [block for block in present if block not in ctx.entry(vnet.ref).ranges]
    ours = [block for block in declared if not any(_holds(other, block) for other in theirs)]
    still_there = [block for block in present if block not in theirs]
    ctx.record(vnet.ref, ranges=tuple(sorted({*ours, *still_there})))
    return vnet.model_copy(update={"body": diff.put(vnet.body, _RANGES, sorted(ours + theirs))})


def _ranges(vnet: Json) -> list[str]:
    return list(diff.lookup(vnet, _RANGES) or ())


def _holds(outer: str, inner: str) -> bool:
    try:
        wide, narrow = ip_network(outer, strict=False), ip_network(inner, strict=False)
    except ValueError:
        return False
    return wide.overlaps(narrow) and wide.prefixlen <= narrow.prefixlen


def _not_ours(ctx: PlanBuilder, resource: Resource) -> Result:
    ref = resource.ref
    if ctx.body(ref) is None:
        return done("NotManaged", f"The {ref} does not exist, and the cluster does without it")
    skipped = live.prop(resource.body, "serviceEndpoints")
    rest = ", and its declared service endpoints are not applied" if skipped else ""
    return done("NotManaged", f"The {ref} is not ours, so it is never changed or deleted{rest}")


def _with_owner_tag(ctx: PlanBuilder, resource: Resource) -> Resource:
    return ownership.with_owner_tag(ctx, resource) if resource.ref.kind in _TAGGED else resource


def _named(declared: Resource, body: Json | None = None) -> Json:
    return {**(body or bodies.for_creation(declared)), "name": declared.ref.name}
