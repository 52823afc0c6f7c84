"""Creates and updates a cluster's dependencies: resource groups, virtual network and subnet.

Those that are missing are created before the cluster. Those that we did not create are only read.
"""

from collections.abc import Callable, Iterator

from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract import conditions
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, unless_done, worst
from cluster_model.nested import merged
from cluster_model.planning.aks import ownership
from cluster_model.planning.aks.preflight.network_checks import prefixes
from cluster_model.planning.shared import owners, ranges
from cluster_model.resources import field_rules, live
from cluster_model.resources.refs import Kind, Ref, unique
from cluster_model.resources.resource_type import OwnedBy, Role
from cluster_model.resources.types import TYPES, with_role
from cluster_model.wire import Json

SUBNET_FIELDS = ("vnetSubnetID", "podSubnetID")


def refs(ctx: PlanBuilder) -> list[Ref]:
    """Returns the dependencies to read. Subnets come with their network."""
    declared = (r.ref for kind in with_role(Role.DEPENDENCY) for r in ctx.spec.of_kind(kind))
    return [ref for ref in declared if ref.type.listing is None]


def subnet(ctx: PlanBuilder) -> Resource | None:
    """Returns the nodes' subnet. A second one is for pods."""
    return next(iter(ctx.spec.of_kind(Kind.SUBNET)), None)


def expected_network(ctx: PlanBuilder) -> tuple[Json, Json] | None:
    """Returns the network and the nodes' subnet as they will be once created."""
    declared = subnet(ctx)
    if declared is None:
        return None
    return _expected(ctx, ctx.spec.of_kind(Kind.VNET)[0]), expected_subnets(ctx)[declared.ref.key]


def expected_subnets(ctx: PlanBuilder) -> dict[str, Json]:
    """Returns the declared subnets likewise, by `Ref.key`."""
    return {r.ref.key: _named(r, _expected(ctx, r)) for r in _with_embedded(ctx, Kind.SUBNET)}


def expected_placements(ctx: PlanBuilder) -> Iterator[tuple[Json, Json]]:
    """Yields each subnet that the cluster will use, after its network with all of its subnets."""
    own = {resource.ref.key for resource in ctx.spec.of_kind(Kind.SUBNET)}
    own |= _used_subnets(ctx) if ctx.embedded or named_networks(ctx) else set()
    declared = {resource.ref.key: resource for resource in _with_embedded(ctx, Kind.VNET)}
    expected = expected_subnets(ctx)
    expected |= {key: body for key, body in subnets(ctx).items() if key not in expected}
    for ref in checked_networks(ctx):
        inside = {key: body for key, body in expected.items() if key.startswith(f"{ref.key}/")}
        vnet = _expected(ctx, declared[ref.key]) if ref.key in declared else ctx.body(ref)
        listed = [body for key, body in sorted(inside.items()) if not _is_removed(ctx, key)]
        vnet = bodies.with_properties(vnet or {}, subnets=listed)
        yield from ((vnet, body) for key, body in inside.items() if key in own)


def used_networks(ctx: PlanBuilder) -> list[Ref]:
    """Returns the networks that hold the cluster's subnets, if they or a subnet are declared."""
    found = [resource.ref.parent for resource in ctx.spec.of_kind(Kind.SUBNET)]
    for resource in (*_with_embedded(ctx, Kind.VNET), *_with_embedded(ctx, Kind.SUBNET)):
        vnet = resource.ref.source
        if ctx.embedded and any(key.startswith(f"{vnet.key}/") for key in _used_subnets(ctx)):
            found.append(vnet)
    return unique(found)


def named_networks(ctx: PlanBuilder) -> list[Ref]:
    """Returns the networks that pools name only by a subnet's ID. They are read for preflight."""
    named = {ref.key: ref for pool in ctx.desired.pools.values() for ref in pool.networks}
    for entry in ctx.embedded.values() if named else ():
        assert entry.resource is not None
        named.pop(entry.resource.ref.source.key, None)
    return list(named.values())


def checked_networks(ctx: PlanBuilder) -> list[Ref]:
    return [*used_networks(ctx), *named_networks(ctx)]


def _used_subnets(ctx: PlanBuilder) -> set[str]:
    pools = (pool.resource for pool in ctx.desired.pools.values() if pool.resource)
    found = (live.prop(pool.body, field) for pool in pools for field in SUBNET_FIELDS)
    return {str(subnet_id).lower() for subnet_id in found if subnet_id}


def _with_embedded(ctx: PlanBuilder, kind: Kind) -> list[Resource]:
    """Returns the resources of this kind that fields or entries declare.

    An entry with problems is left out, since its body may be incomplete.
    """
    entries = (each for each in ctx.embedded.values() if not each.problems and not each.removed)
    embedded = (each.resource for each in entries if each.resource)
    expected = (each for each in embedded if not each.read_only or ctx.body(each.ref))
    return [*ctx.spec.of_kind(kind), *(each for each in expected if each.ref.kind is kind)]


def _is_removed(ctx: PlanBuilder, key: str) -> bool:
    entry = ctx.plan.ledger.entries.get(key)
    return bool(entry and entry.origin and entry.origin.removed_at)


def _expected(ctx: PlanBuilder, resource: Resource) -> Json:
    body, declared = ctx.body(resource.ref), bodies.for_creation(resource)
    if body is None or not ownership.owns(ctx, resource.ref):
        return body or declared
    # Ours will have the declared ranges, and keeps what others have attached to it.
    replaced = dict.fromkeys(("addressPrefix", "addressPrefixes", "subnets"))
    return merged(bodies.with_properties(body, **replaced), declared)


def subnets(ctx: PlanBuilder) -> dict[str, Json]:
    found = (ctx.state.children(vnet, Kind.SUBNET) for vnet in checked_networks(ctx))
    return {ref.key: body for children in found for ref, body in children.items()}


def claim_missing(ctx: PlanBuilder) -> None:
    """Records in the ledger every dependency that has to be created."""
    for kind in with_role(Role.DEPENDENCY):
        for resource in _declared(ctx, kind):
            if ctx.body(resource.ref) is None:
                convergence.claim(ctx, resource)
                ctx.record(
                    resource.ref, ranges=tuple(ranges.of_network(bodies.for_creation(resource)))
                )
            elif owners.is_unsent(ctx, resource.ref):
                ctx.forget(resource.ref)  # Someone else has created it meanwhile.


def ensure_resource_groups(ctx: PlanBuilder) -> Blocker:
    return _ensure_all(ctx, Kind.GROUP)


def ensure_network(ctx: PlanBuilder) -> Blocker:
    return _ensure_all(ctx, Kind.VNET) or _ensure_all(ctx, Kind.SUBNET)


def maintain_resource_groups(ctx: PlanBuilder) -> None:
    """Reconciles the tags of the groups that we own, once the cluster exists."""
    _maintain_all(ctx, Kind.GROUP)


def maintain_network(ctx: PlanBuilder) -> None:
    """Reconciles our network's tags and our subnet's endpoints, once the cluster exists."""
    _maintain_all(ctx, Kind.VNET)
    _maintain_all(ctx, Kind.SUBNET)


def _ensure_all(ctx: PlanBuilder, kind: Kind) -> Blocker:
    return unless_done(_report(ctx, kind, _each(ctx, _declared(ctx, kind), _ensure)))


def _maintain_all(ctx: PlanBuilder, kind: Kind) -> None:
    _report(ctx, kind, _each(ctx, ctx.spec.of_kind(kind), _maintain_one))


def _each(
    ctx: PlanBuilder, resources: list[Resource], plan: Callable[[PlanBuilder, Resource], Result]
) -> list[Result]:
    """Plans them side by side, except subnets: their network accepts one write at a time."""
    results = []
    for resource in resources:
        results.append(plan(ctx, resource))
        if resource.ref.kind is Kind.SUBNET and ctx.is_changing(resource.ref):
            break
    return results


def _report(ctx: PlanBuilder, kind: Kind, results: list[Result]) -> Result:
    is_named_by_id = kind is Kind.GROUP or (not results and _used_subnets(ctx))
    undeclared = done("NotManaged" if is_named_by_id else "ManagedByAKS")
    result = ctx.plan.parts[TYPES[kind].condition] = worst(results, undeclared)
    return result


def _maintain_one(ctx: PlanBuilder, resource: Resource) -> Result:
    if not ownership.owns(ctx, resource.ref):
        return _unmanaged(ctx, resource)
    ref = resource.ref
    if ref.kind is Kind.VNET:
        return _retag_vnet(ctx, resource)
    if ref.kind is Kind.SUBNET and not ctx.plan.parts[conditions.VNET].is_done:
        # A network accepts one write at a time.
        return ctx.await_operation(ref) or ctx.plan.parts[conditions.VNET]
    return _converge(ctx, resource)


def _converge(ctx: PlanBuilder, resource: Resource) -> Result:
    result = convergence.converge(ctx, resource)
    if result.is_done and (changes := _missing_ipv6(ctx, resource)):
        ctx.plan.converged.discard(resource.ref.key)
        return convergence.update(ctx, resource, changes)
    return result


def _missing_ipv6(ctx: PlanBuilder, resource: Resource) -> list[Change]:
    """Returns the change that adds the declared IPv6 range to a network or subnet with none."""
    is_vnet = resource.ref.kind is Kind.VNET
    path = ranges.PATH if is_vnet else field_rules.ADDRESS_PREFIXES
    body = ctx.body(resource.ref) or {}
    present = ranges.of_network(body) if is_vnet else list(map(str, prefixes(body)))
    ipv6 = [
        block for block in diff.lookup(bodies.for_creation(resource), path) or () if ":" in block
    ]
    if not ipv6 or any(":" in block for block in present):
        return []
    return [Change(path, [*present, *ipv6], present)]


def _retag_vnet(ctx: PlanBuilder, vnet: Resource) -> Result:
    """Reconciles only the network's tags, since others add ranges and subnets to one in use.

    It also gets its IPv6 range, if the cluster is to become dual stack.
    """
    ref, applied = vnet.ref, ctx.entry(vnet.ref).applied
    ctx.record(ref, applied={f: value for f, value in applied.items() if f.startswith("tags/")})
    tags = Resource(ref=ref, body={"tags": vnet.body.get("tags", {})})
    changes = convergence.record_diff(ctx, tags, ctx.body(ref) or {})
    changes += _missing_ipv6(ctx, vnet)
    if not changes and ref not in ctx.state.being_written():
        ctx.plan.converged.add(ref.key)
        return done()
    return (
        ctx.await_operation(ref)
        or convergence.finish_without_write(ctx, ref, changes)
        or convergence.update(ctx, tags, changes)
    )


def _ensure(ctx: PlanBuilder, resource: Resource) -> Result:
    ref = resource.ref
    if blocker := ctx.await_operation(ref):
        return blocker
    if ctx.body(ref) is not None and not ownership.owns(ctx, ref):
        return _unmanaged(ctx, resource)
    if ref.kind is Kind.VNET:
        return _ensure_vnet(ctx, resource)
    return _converge(ctx, resource)


def _ensure_vnet(ctx: PlanBuilder, vnet: Resource) -> Result:
    """Creates or updates the network, with its subnets in the same write.

    That saves operations, and lets all address ranges change together.
    """
    declared, body = ctx.spec.of_kind(Kind.SUBNET), ctx.body(vnet.ref)
    if body is None:
        inline_subnets = list(map(_named, declared))
        request = bodies.with_properties(bodies.for_creation(vnet), subnets=inline_subnets)
        return convergence.create(ctx, vnet, request, carries=[each.ref for each in declared])
    vnet = ranges.with_foreign_ranges(ctx, vnet, body)
    changes = [c for c in convergence.record_diff(ctx, vnet, body) if c.path[0] != "tags"]
    changes = changes or _missing_ipv6(ctx, vnet)
    if result := convergence.finish_without_write(ctx, vnet.ref, changes):
        return result
    inline = live.subnets_of(body)
    inline |= {
        each.ref.name.lower(): _named(each) for each in declared if ownership.owns(ctx, each.ref)
    }
    return convergence.update(ctx, vnet, changes, properties={"subnets": list(inline.values())})


def _unmanaged(ctx: PlanBuilder, resource: Resource) -> Result:
    ref = resource.ref
    if ctx.body(ref) is None:
        return done("NotManaged", f"The {ref} does not exist, and the cluster does not need it")
    skipped = live.prop(resource.body, "serviceEndpoints")
    rest = ", and its declared service endpoints are not applied" if skipped else ""
    return done(
        "NotManaged",
        f"The {ref} was not created by aksflow, so it is never changed or deleted{rest}",
    )


def _declared(ctx: PlanBuilder, kind: Kind) -> list[Resource]:
    """Returns the resources to create, with the owner tag if their type has one."""
    tagged = TYPES[kind].owned_by is OwnedBy.TAG
    return [ownership.with_owner_tag(ctx, r) if tagged else r for r in ctx.spec.of_kind(kind)]


def _named(declared: Resource, body: Json | None = None) -> Json:
    return {**(body or bodies.for_creation(declared)), "name": declared.ref.name}
