"""The bodies of ARM writes: to create a resource, to change one, or to replace a pool."""

from collections.abc import Iterable, Sequence
from typing import Any

from cluster_model.arm.diff import Change, collapse, expand, leaves, lookup, outbound_source, put
from cluster_model.contract.desired import Resource
from cluster_model.names import is_reserved_tag
from cluster_model.nested import merged
from cluster_model.resources import field_rules
from cluster_model.resources.live import is_spot, prop
from cluster_model.resources.paths import Path, parse
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json

_POD_CIDR = parse("properties.networkProfile.podCidr")
_IDENTITIES = parse("identity.userAssignedIdentities")


def with_properties(body: Json, **properties: Any) -> Json:
    """Returns a copy of the body with these properties set. None removes a property."""
    for name, value in properties.items():
        body = put(body, ("properties", name), value)
    return body


def for_creation(resource: Resource) -> Json:
    return put(
        merged(resource.initial, resource.defaults, resource.body), field_rules.POWER[:-1], None
    )


def for_update(resource: Resource, live: Json, changes: Sequence[Change]) -> Json:
    kind = resource.ref.kind
    body = expand(_echo(live) if resource.ref.type.echoed else _as_declared(resource, live))
    for change in changes:
        body = _apply(body, change)
    body = collapse(body)
    if kind is Kind.POOL:
        return _finish_pool(body, resource)
    return _finish_cluster(body, resource, changes) if kind is Kind.CLUSTER else body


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


def tags_after(live: Json, changes: Iterable[Change]) -> Json:
    body: Json = {"tags": dict(live.get("tags") or {})}
    for change in changes:
        body = put(body, change.path, change.want)
    return body


def _replacement_count(body: Json, live: Json) -> int:
    if not prop(body, "enableAutoScaling"):
        return int(body["properties"].get("count", prop(live, "count")) or 0)
    low, high = prop(body, "minCount") or 0, prop(body, "maxCount") or 0
    return int(max(low, min(high, prop(live, "count") or 0)))


def _echo(value: Json, path: Path = ()) -> Json:
    return {
        name: _echo(item, (*path, name)) if isinstance(item, dict) else item
        for name, item in value.items()
        if item is not None and (*path, name) not in field_rules.NEVER_ECHOED
    }


def _as_declared(resource: Resource, live: Json) -> Json:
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


def _finish_pool(body: Json, resource: Resource) -> Json:
    body = merged({"properties": {"tags": {}, "nodeLabels": {}, "nodeTaints": []}}, body)
    if prop(body, "enableAutoScaling"):
        return with_properties(body, count=None)
    if lookup(resource.initial, field_rules.COUNT) is not None:
        # An external autoscaler resizes the scale set without changing the pool's ETag, so the
        # count that we read may be stale.
        body = with_properties(body, count=None)
    return with_properties(body, minCount=None, maxCount=None)


def _finish_cluster(body: Json, resource: Resource, changes: Sequence[Change]) -> Json:
    if not lookup(body, _IDENTITIES):
        body = put(body, _IDENTITIES, None)
    if any(change.field == "networkProfile.networkPluginMode" for change in changes):
        wanted = lookup(resource.body, _POD_CIDR)
        body = _apply(body, Change(_POD_CIDR, wanted, None)) if wanted else body
    return {"tags": {}, **body}
