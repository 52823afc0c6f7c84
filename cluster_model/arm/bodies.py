"""The bodies of ARM writes: to create a resource, to change one, or to replace a pool."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cluster_model.arm.diff import Change, collapse, expand, leaves, lookup, outbound_source, put
from cluster_model.contract.declared import Resource
from cluster_model.names import is_reserved_tag
from cluster_model.nested import merged
from cluster_model.resources import field_rules
from cluster_model.resources.live import is_spot, prop
from cluster_model.resources.paths import Path, from_id, parse
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.transition_table import rows_for
from cluster_model.wire import Json

_NETWORK = parse("properties.networkProfile")
_IDENTITIES = parse("identity.userAssignedIdentities")


def with_properties(body: Json, **properties: Any) -> Json:
    """Returns a copy of the body with these properties set. None removes a property."""
    for name, value in properties.items():
        body = put(body, ("properties", name), value)
    return body


def for_creation(resource: Resource) -> Json:
    body = merged(resource.initial, resource.defaults, resource.body)
    for path, listed in field_rules.ALSO_LISTED_IN.items():
        body = put(body, path, None) if lookup(body, listed) else body
    return put(body, field_rules.POWER[:-1], None)


def for_update(resource: Resource, live: Json, changes: Sequence[Change]) -> Json:
    """Returns the body of a PUT that makes the changes, and keeps what others have set."""
    kind = resource.ref.kind
    record = resource.ref.type
    body = _echo(live) if record.echoed else _as_declared(resource, live)
    body = expand(with_properties(body, **{name: prop(live, name) for name in record.content}))
    for path in map(from_id, resource.omitted):
        body = put(body, path, None) if _may_omit(resource, body, path) else body
    for change in changes:
        body = _apply(body, change)
        for path in field_rules.SENT_WITH.get(change.path, ()):
            if declared := lookup(for_creation(resource), path):
                body = put(body, path, declared)
    body = collapse(body)
    if kind is Kind.POOL:
        return _finish_pool(body)
    return _finish_cluster(body) if kind is Kind.CLUSTER else body


def for_replacement(resource: Resource, live: Json, changes: Sequence[Change]) -> Json:
    """Returns the body of a replacement pool: the live one with the changes applied.

    Settings that other tools made on the live pool carry over.
    """
    body = for_update(resource, live, changes)
    declared = for_creation(resource)
    labels, taints = prop(body, "nodeLabels"), prop(body, "nodeTaints")
    body = with_properties(
        body,
        count=_replacement_count(body, live),
        tags={k: v for k, v in prop(body, "tags").items() if not is_reserved_tag(k)},
        nodeLabels={
            k: v for k, v in labels.items() if not k.startswith(field_rules.PLATFORM_PREFIX)
        },
        nodeTaints=[taint for taint in taints if not taint.startswith(field_rules.PLATFORM_PREFIX)],
    )
    if not is_spot(body):
        body = with_properties(body, scaleSetEvictionPolicy=None, spotMaxPrice=None)
    elif any(change.field == "scaleSetPriority" for change in changes):
        # AKS gave the regular pool a surge, which it refuses for a Spot pool.
        body = with_properties(body, upgradeSettings=prop(declared, "upgradeSettings"))
    if {"vmSize", "osDiskType"} & {change.field for change in changes}:
        # The size that Azure chose for the old disk may not fit the new one.
        body = with_properties(body, osDiskSizeGB=prop(declared, "osDiskSizeGB"))
    return body


def with_counts(ref: Ref, body: Json, counts: Mapping[str, int]) -> Json:
    """Returns a cluster's or a pool's body with these counts, by pool name."""

    def counted(name: str, properties: Json) -> Json:
        if name not in counts:
            return properties
        return properties | {"count": _within_bounds({"properties": properties}, counts[name])}

    if ref.kind is Kind.POOL:
        return body | {"properties": counted(ref.name, body["properties"])}
    profiles = [counted(each["name"], each) for each in prop(body, "agentPoolProfiles")]
    return with_properties(body, agentPoolProfiles=profiles)


def tags_after(live: Json, changes: Iterable[Change]) -> Json:
    body: Json = {"tags": dict(live.get("tags") or {})}
    for change in changes:
        body = put(body, change.path, change.want)
    return body


def _replacement_count(body: Json, live: Json) -> int:
    if not prop(body, "enableAutoScaling"):
        return int(body["properties"].get("count", prop(live, "count")) or 0)
    return _within_bounds(body, prop(live, "count") or 0)


def _within_bounds(pool: Json, count: int) -> int:
    if not prop(pool, "enableAutoScaling"):
        return count
    return int(max(prop(pool, "minCount") or 0, min(prop(pool, "maxCount") or 0, count)))


def _echo(value: Json, path: Path = ()) -> Json:
    """Returns the live body without nulls, and without the fields that an update leaves out."""
    return {
        name: _echo(item, (*path, name)) if isinstance(item, dict) else item
        for name, item in value.items()
        if item is not None and (*path, name) not in field_rules.NEVER_ECHOED
    }


def _as_declared(resource: Resource, live: Json) -> Json:
    """Returns the declared body, with the live members of its collections."""
    body = for_creation(resource)
    for path, value in leaves(live):
        if path[:-1] in field_rules.COLLECTIONS:
            body = put(body, path, value)
    return body


def _apply(body: Json, change: Change) -> Json:
    if source := outbound_source(change.path):
        for other in field_rules.OUTBOUND_SOURCES:
            body = body if other == source else put(body, other, None)
    for sibling in field_rules.FOLLOWERS.get(change.path, ()):
        body = put(body, (*change.path[:-1], sibling), None)
    body = put(body, change.path, change.want)
    # A block is removed with its last field. An emptied collection is sent, which clears it.
    parent = change.path[:-1]
    while len(parent) > 1 and parent not in field_rules.COLLECTIONS and lookup(body, parent) == {}:
        body, parent = put(body, parent, None), parent[:-1]
    return body


def _may_omit(resource: Resource, body: Json, path: Path) -> bool:
    """Whether a write can leave this out without undoing a declared field or disturbing nodes.

    Leaving out a whole collection could empty it, so only single members are removed.
    """
    value, kind = lookup(body, path), resource.ref.kind
    inside = [each for each, _ in leaves(value, path)] if isinstance(value, dict) else [path]
    declared = expand(resource.body)
    return not any(
        each[:-1] in field_rules.COLLECTIONS or rows_for(kind, each) or lookup(declared, each)
        for each in inside
    )


def _finish_pool(body: Json) -> Json:
    body = merged({"properties": {"tags": {}, "nodeLabels": {}, "nodeTaints": []}}, body)
    if prop(body, "enableAutoScaling"):
        return with_properties(body, count=None)
    # The count is sent even if another tool owns it, since the API's default for it is 1.
    return with_properties(body, minCount=None, maxCount=None)


def _finish_cluster(body: Json) -> Json:
    if not lookup(body, _IDENTITIES):
        body = put(body, _IDENTITIES, None)
    if network := lookup(body, _NETWORK):
        body = put(body, _NETWORK, _consistent_network(network))
    return {"tags": {}, **body}


def _consistent_network(network: Json) -> Json:
    """Drops or corrects what Azure derived from earlier settings, and would now refuse."""
    outbound = str(network.get("outboundType") or "loadBalancer").lower()
    if outbound != "loadbalancer":
        network = put(network, ("loadBalancerProfile",), None)
    if not outbound.startswith("managednatgateway"):
        network = put(network, ("natGatewayProfile",), None)
    families = len(network.get("ipFamilies") or ["IPv4"])
    for single in ("podCidr", "serviceCidr"):
        if network.get(single) and (listed := network.get(f"{single}s")):
            ranges = [network[single], *listed[1:]]
            network = put(network, (f"{single}s",), ranges if len(ranges) == families else None)
    return network
