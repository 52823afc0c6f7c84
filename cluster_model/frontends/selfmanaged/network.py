"""Builds an AzureCluster's resource groups, its network, and all that its subnets use."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from cluster_model.api import Violation
from cluster_model.api.addresses import inside, network
from cluster_model.api.arm import Bodies, entry, to_arm
from cluster_model.api.selfmanaged import network as api
from cluster_model.contract.declared import Resource
from cluster_model.frontends import private_endpoints
from cluster_model.frontends.selfmanaged.layout import VNET_RANGE, Layout, Subnet
from cluster_model.frontends.selfmanaged.resources import declare, public_ip, sub_resource
from cluster_model.frontends.selfmanaged.site import CONTROL_PLANE, Site, merged_tags
from cluster_model.nested import merged
from cluster_model.resources.refs import Kind, Ref, unique
from cluster_model.wire import Json

SSH_PORT = "22"


def resources_of(layout: Layout) -> Iterator[Resource]:
    site = layout.site
    for group in unique((layout.vnet.parent, site.group)):
        yield _shared(site, group, Bodies())
    yield _vnet(layout)
    for ref, subnets in _by_security_group(layout):
        yield _security_group(layout, ref, subnets)
    tables = {each.route_table.key: each.route_table for each in layout.subnets if each.route_table}
    for ref in tables.values():
        yield declare(ref, {"location": site.location, "tags": site.tags(ref.name)})
    yield from _nat_gateways(layout)
    yield from map(_subnet, layout.subnets)
    for subnet in layout.subnets:
        for endpoint in subnet.spec.privateEndpoints or ():
            bodies = private_endpoints.bodies_of(endpoint, subnet.ref, site.location)
            ref = site.ref(Kind.PRIVATE_ENDPOINT, endpoint.name)
            body = merged(bodies.body, {"tags": site.tags(ref.name)})
            yield declare(ref, body, [subnet.ref], initial=bodies.initial)


def _shared(site: Site, ref: Ref, bodies: Bodies) -> Resource:
    """A group or a network. It may exist already, and is then not tagged as the cluster's."""
    tags = site.tags(ref.name, "common")
    declared = {k: tags.pop(k) for k in site.spec.additionalTags or () if k in tags}
    initial = {"location": site.location, "tags": tags} | bodies.initial
    return declare(ref, bodies.body | ({"tags": declared} if declared else {}), initial=initial)


# A default range applies only at creation, so that reordering subnets renumbers none.


def _vnet(layout: Layout) -> Resource:
    bodies = Bodies()
    is_default = layout.ranges == [VNET_RANGE]
    path = "properties.addressSpace.addressPrefixes"
    bodies.put("initial" if is_default else "body", path, layout.ranges)
    return _shared(layout.site, layout.vnet, bodies)


def _subnet(subnet: Subnet) -> Resource:
    bodies, ranges = to_arm(subnet.spec), subnet.ranges
    bodies.put(
        "initial" if ranges == [subnet.default_range] else "body",
        "properties.addressPrefix" if len(ranges) == 1 else "properties.addressPrefixes",
        ranges[0] if len(ranges) == 1 else ranges,
    )
    uses = {
        "networkSecurityGroup": subnet.security_group,
        "routeTable": subnet.route_table,
        "natGateway": subnet.nat_gateway,
    }
    links = {"properties": {name: sub_resource(ref) for name, ref in uses.items() if ref}}
    return declare(subnet.ref, merged(bodies.body, links), uses.values(), initial=bodies.initial)


def _nat_gateways(layout: Layout) -> Iterator[Resource]:
    site, seen = layout.site, set()
    for subnet in layout.subnets:
        if not subnet.has_nodes or not (ref := subnet.nat_gateway) or ref.key in seen:
            continue
        seen.add(ref.key)
        spec = subnet.spec.natGateway or api.NatGateway()
        address = site.ref(Kind.PUBLIC_IP, (spec.ip and spec.ip.name) or f"pip-{ref.name}")
        yield public_ip(site, address, spec.ip, None)
        body = {
            "location": site.location,
            "sku": {"name": "Standard"},
            "tags": site.tags(ref.name),
            "properties": {"publicIpAddresses": [sub_resource(address)]},
        }
        yield declare(ref, body | ({"zones": spec.zones} if spec.zones else {}), [address])


def _by_security_group(layout: Layout) -> list[tuple[Ref, list[Subnet]]]:
    groups: dict[str, tuple[Ref, list[Subnet]]] = {}
    for subnet in layout.subnets:
        ref = subnet.security_group
        groups.setdefault(ref.key, (ref, []))[1].append(subnet)
    return list(groups.values())


def _security_group(layout: Layout, ref: Ref, subnets: list[Subnet]) -> Resource:
    given = filter(None, (subnet.spec.securityGroup for subnet in subnets))
    tags = merged_tags(*(group.tags or {} for group in given))
    rules = [_rule_body(rule) for rule in _rules(layout, subnets)]
    body = {"location": layout.site.location, "tags": layout.site.tags(ref.name, more=tags)}
    return declare(ref, body | ({"properties": {"securityRules": rules}} if rules else {}))


def _rule_body(rule: api.SecurityRule) -> Json:
    return merged({"properties": {"direction": "Inbound"}}, entry(rule))


def _rules(layout: Layout, subnets: list[Subnet]) -> list[api.SecurityRule]:
    """The rules of a group that these subnets share. One that they repeat counts once."""
    rules = [rule for subnet in subnets for rule in rules_of(layout, subnet)]
    return list({rule.model_dump_json(): rule for rule in rules}.values())


def rules_of(layout: Layout, subnet: Subnet) -> list[api.SecurityRule]:
    """The subnet's declared rules, and for the control plane's those that CAPZ adds."""
    group = subnet.spec.securityGroup
    declared = (group.securityRules if group else None) or []
    if not layout.api or subnet is not layout.subnets_for(CONTROL_PLANE)[0]:
        return declared
    usual = (
        _allow("allow_ssh", "Allow SSH", 2200, SSH_PORT),
        _allow("allow_apiserver", "Allow K8s API Server", 2201, str(layout.site.api_port)),
    )
    ports = {rule.destinationPorts for rule in declared}
    return [*declared, *(rule for rule in usual if rule.destinationPorts not in ports)]


def _allow(name: str, description: str, priority: int, port: str) -> api.SecurityRule:
    return api.SecurityRule(
        name=name,
        description=description,
        protocol="Tcp",
        priority=priority,
        source="*",
        sourcePorts="*",
        destination="*",
        destinationPorts=port,
    )


def violations_in(layout: Layout) -> Iterator[Violation]:
    """The errors that show only once the defaults are filled in."""
    for subnet in layout.subnets:
        for cidr in subnet.ranges:
            if not any(_is_within(cidr, outer) for outer in layout.ranges):
                yield Violation(
                    f"{subnet.field}.cidrBlocks",
                    f"{cidr} of {subnet.ref} is outside the network's {', '.join(layout.ranges)}; "
                    "correct it or spec.networkSpec.vnet.cidrBlocks",
                )
        for index, endpoint in enumerate(subnet.spec.privateEndpoints or ()):
            field = f"{subnet.field}.privateEndpoints[{index}].privateIPAddresses"
            yield from _outside(field, endpoint.privateIPAddresses or [], subnet)
    for one, other in combinations(layout.subnets, 2):
        if any(_is_within(a, b) or _is_within(b, a) for a in one.ranges for b in other.ranges):
            message = f"the ranges of {other.ref} overlap those of {one.ref}; give it others"
            yield Violation(f"{other.field}.cidrBlocks", message)
    if layout.api and layout.api.is_internal:
        field = "spec.networkSpec.apiServerLB.frontendIPs[0].privateIP"
        subnet = layout.subnets_for(CONTROL_PLANE)[0]
        yield from _outside(field, [layout.api.frontends[0].private_ip], subnet)
    for ref, subnets in _by_security_group(layout):
        yield from _clashes(ref, subnets[-1], _rules(layout, subnets))


def _is_within(inner: str, outer: str) -> bool:
    small, large = network(inner), network(outer)
    return bool(small and large and small[0] in large and small.prefixlen >= large.prefixlen)


def _outside(field: str, addresses: list[str], subnet: Subnet) -> Iterator[Violation]:
    for address in addresses:
        if not any(inside(address, cidr) for cidr in subnet.ranges):
            ranges = ", ".join(subnet.ranges)
            yield Violation(field, f"{address} is outside {subnet.ref}; use an address in {ranges}")


def _clashes(group: Ref, subnet: Subnet, rules: list[api.SecurityRule]) -> Iterator[Violation]:
    counts = Counter(
        what
        for rule in rules
        for what in (
            f"the name {rule.name.lower()}",
            f"the {(rule.direction or 'Inbound').lower()} priority {rule.priority}",
        )
    )
    for what in (what for what, count in counts.items() if count > 1):
        yield Violation(
            f"{subnet.field}.securityGroup.securityRules",
            f"two rules of {group} have {what}; change one. The control plane's group also has "
            "allow_ssh at 2200 and allow_apiserver at 2201, unless a rule has that port",
        )
