"""Trims subnets to fit workflow history. One subnet can list an address for each of 50,000 pods."""

from collections.abc import Callable

from cluster_model.resources import live
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json

_USERS, _COUNT = "ipConfigurations", "ipConfigurationCount"
_USERS_KEPT = 20


def shorten(kind: Kind, body: Json) -> Json:
    """Keeps each subnet's user count and a few users, one from each resource group first."""

    def change(properties: Json) -> Json:
        if not (users := properties.get(_USERS)):
            return properties
        users = sorted(users, key=lambda user: "/resourcegroups/mc_" in user["id"].lower())
        firsts = {_group_of(user): user for user in reversed(users)}
        kept = sorted(users, key=lambda user: user is not firsts[_group_of(user)])
        return properties | {_USERS: kept[:_USERS_KEPT], _COUNT: len(users)}

    return _each_subnet(kind, body, change)


def writable(kind: Kind, body: Json) -> Json:
    """Removes the fields that `shorten` changed, so that the body can be sent back to Azure."""
    return _each_subnet(
        kind, body, lambda found: {k: v for k, v in found.items() if k not in (_USERS, _COUNT)}
    )


def _group_of(user: Json) -> str:
    return "/".join(user["id"].lower().split("/", 5)[:5])


def _each_subnet(kind: Kind, body: Json, change: Callable[[Json], Json]) -> Json:
    if kind is Kind.SUBNET and body.get("properties"):
        return body | {"properties": change(body["properties"])}
    if kind is Kind.VNET and (subnets := live.prop(body, "subnets")):
        changed = [_each_subnet(Kind.SUBNET, subnet, change) for subnet in subnets]
        return body | {"properties": body["properties"] | {"subnets": changed}}
    return body
