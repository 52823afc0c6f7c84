"""What the cluster rests on: resource groups, the virtual network and the subnet.

We make those that are missing, before the cluster exists. Those that we did not make are only read.
"""

from ipaddress import ip_network

from cluster_model import bodies, conditions, diff, live
from cluster_model.desired import Resource
from cluster_model.planning import ownership, resources
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind, Ref
from cluster_model.verdicts import Verdict, done, worst
from cluster_model.wire import Json

_TAGGED = (Kind.GROUP, Kind.VNET)
_RANGES = ("properties", "addressSpace", "addressPrefixes")
_CONDITIONS = {
    Kind.GROUP: conditions.RESOURCE_GROUP,
    Kind.VNET: conditions.VNET,
    Kind.SUBNET: conditions.SUBNETS,
}


def refs(d: Draft) -> list[Ref]:
    """To read. Subnets come with their network."""
    return [resource.ref for kind in _TAGGED for resource in d.spec.of_kind(kind)]


def subnet(d: Draft) -> Resource | None:
    return next(iter(d.spec.of_kind(Kind.SUBNET)), None)


def network_to_be(d: Draft) -> tuple[Json, Json] | None:
    """The network and the subnet as the cluster will find them."""
    declared = subnet(d)
    if declared is None:
        return None
    vnet = d.spec.of_kind(Kind.VNET)[0]
    shapes = [
        bodies.for_creation(r) if ownership.is_ours(d, r.ref) else d.body(r.ref)
        for r in (vnet, declared)
    ]
    return shapes[0] or bodies.for_creation(vnet), _named(declared, shapes[1])


def subnets(d: Draft) -> dict[str, Json]:
    declared = subnet(d)
    found = d.facts.children(declared.ref.parent, Kind.SUBNET) if declared else {}
    return {ref.key: body for ref, body in found.items()}


def lay(d: Draft) -> Verdict:
    """Make what is missing, in order. DONE once the cluster can be created."""
    declared = {kind: [_stamped(d, r) for r in d.spec.of_kind(kind)] for kind in _CONDITIONS}
    for resource in (r for same_kind in declared.values() for r in same_kind):
        # All at once, so that one save of the ledger covers the whole creation.
        if d.body(resource.ref) is None:
            resources.claim(d, resource)
            d.record(resource.ref, ranges=tuple(_ranges(bodies.for_creation(resource))))
        elif ownership.is_unsent(d, resource.ref):
            d.forget(resource.ref)  # Someone else made it in the meantime.
    for kind, condition in _CONDITIONS.items():
        verdicts = [_lay_one(d, resource) for resource in declared[kind]]
        d.plan.parts[condition] = verdict = worst(verdicts, done("ManagedByAKS"))
        if not verdict.is_done:
            return verdict
    return done()


def maintain(d: Draft) -> None:
    """Under a cluster that exists, keep our tags and our subnet's endpoints in step."""
    for kind, condition in _CONDITIONS.items():
        verdicts = [_maintain_one(d, resource) for resource in d.spec.of_kind(kind)]
        d.plan.parts[condition] = worst(verdicts, done("ManagedByAKS"))


def _maintain_one(d: Draft, resource: Resource) -> Verdict:
    if not ownership.is_ours(d, resource.ref):
        return _not_ours(d, resource)
    ref = resource.ref
    if ref.kind is Kind.VNET:
        return _retag_vnet(d, resource)
    if ref.kind is Kind.SUBNET and not d.plan.parts[conditions.VNET].is_done:
        return d.follow(ref) or d.plan.parts[conditions.VNET]  # A network takes one write at once.
    return resources.converge(d, resource)


def _retag_vnet(d: Draft, vnet: Resource) -> Verdict:
    """Others add ranges and subnets to a network in use, so only its tags are kept in step."""
    ref, applied = vnet.ref, d.entry(vnet.ref).applied
    d.record(ref, applied={f: mark for f, mark in applied.items() if f.startswith("tags/")})
    tags = Resource(ref=ref, body={"tags": vnet.body.get("tags", {})})
    changes = resources.differences(d, tags, d.body(ref) or {})
    if not changes and ref not in d.facts.being_written():
        d.plan.converged.add(ref.key)
        return done()
    return (
        d.follow(ref)
        or resources.verdict_without_write(d, ref, changes)
        or resources.update(d, tags, changes)
    )


def _lay_one(d: Draft, resource: Resource) -> Verdict:
    ref = resource.ref
    if waiting := d.follow(ref):
        return waiting
    if d.body(ref) is not None and not ownership.is_ours(d, ref):
        return _not_ours(d, resource)
    if ref.kind is Kind.VNET:
        return _lay_vnet(d, resource)
    return resources.converge(d, resource)


def _lay_vnet(d: Draft, vnet: Resource) -> Verdict:
    """The subnet goes in the same write: one operation fewer, and ranges can move together."""
    declared, body = subnet(d), d.body(vnet.ref)
    assert declared is not None
    if body is None:
        request = bodies.with_properties(bodies.for_creation(vnet), subnets=[_named(declared)])
        return resources.create(d, vnet, request, carries=[declared.ref])
    vnet = _with_others_ranges(d, vnet, body)
    changes = [c for c in resources.differences(d, vnet, body) if c.path[0] != "tags"]
    if verdict := resources.verdict_without_write(d, vnet.ref, changes):
        return verdict
    inline = live.subnets_of(body)
    if ownership.is_ours(d, declared.ref):
        inline[declared.ref.name.lower()] = _named(declared)
    return resources.update(d, vnet, changes, properties={"subnets": list(inline.values())})


def _with_others_ranges(d: Draft, vnet: Resource, body: Json) -> Resource:
    """The declared range replaces only those that we applied."""
    declared, present = _ranges(vnet.body), _ranges(body)
    if not declared:
        return vnet
    theirs = [block for block in present if block not in d.entry(vnet.ref).ranges]
    ours = [block for block in declared if not any(_holds(other, block) for other in theirs)]
    still_there = [block for block in present if block not in theirs]
    d.record(vnet.ref, ranges=tuple(sorted({*ours, *still_there})))
    return vnet.model_copy(update={"body": diff.put(vnet.body, _RANGES, sorted(ours + theirs))})


def _ranges(vnet: Json) -> list[str]:
    return list(diff.lookup(vnet, _RANGES) or ())


def _holds(outer: str, inner: str) -> bool:
    try:
        wide, narrow = ip_network(outer, strict=False), ip_network(inner, strict=False)
    except ValueError:
        return False
    return wide.overlaps(narrow) and wide.prefixlen <= narrow.prefixlen


def _not_ours(d: Draft, resource: Resource) -> Verdict:
    ref = resource.ref
    if d.body(ref) is None:
        return done("NotManaged", f"The {ref} does not exist, and the cluster does without it")
    skipped = live.prop(resource.body, "serviceEndpoints")
    rest = ", and its declared service endpoints are not applied" if skipped else ""
    return done("NotManaged", f"The {ref} is not ours, so it is never changed or deleted{rest}")


def _stamped(d: Draft, resource: Resource) -> Resource:
    return ownership.stamped(d, resource) if resource.ref.kind in _TAGGED else resource


def _named(declared: Resource, body: Json | None = None) -> Json:
    return {**(body or bodies.for_creation(declared)), "name": declared.ref.name}
