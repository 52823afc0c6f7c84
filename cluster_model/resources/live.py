"""Accessors for ARM bodies: state, ETags and children."""

import re
from collections.abc import Iterator
from typing import Any

from cluster_model.names import OWNER_TAG
from cluster_model.nested import dig
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import TYPES, listed_in
from cluster_model.wire import Json, Wire, digest

_TERMINAL_STATES = {"succeeded", "failed", "canceled", "cancelled"}
_VOLATILE = {"systemData", "ipConfigurations", "ipConfigurationCount"}
"""Fields that change without a write to the resource, such as the list of a subnet's users."""


class Reading(Wire):
    ref: Ref
    body: Json | None = None
    """None only after a definite 404, or when the parent's body shows no such child."""


def prop(body: Json | None, *path: str) -> Any:
    return dig(body, "properties", *path)


def tags(ref: Ref, body: Json | None) -> dict[str, str]:
    """Returns the tags with lower-case keys, since Azure compares those case-insensitively."""
    found = dig(body, *ref.type.tags)
    return {key.lower(): value for key, value in (found or {}).items()}


def owner(ref: Ref, body: Json | None) -> str:
    return tags(ref, body).get(OWNER_TAG, "")


def state(body: Json | None) -> str:
    """The provisioning state. A type that has none is done as soon as it exists."""
    return str(prop(body, "provisioningState") or "Succeeded")


def is_busy(body: Json | None) -> bool:
    """Whether an operation is running. Azure adds states, so any unknown one counts as running."""
    return body is not None and state(body).lower() not in _TERMINAL_STATES


def has_succeeded(body: Json | None) -> bool:
    return body is not None and state(body).lower() == "succeeded"


def has_failed(body: Json | None) -> bool:
    return body is not None and not is_busy(body) and not has_succeeded(body)


def is_stopped(body: Json | None) -> bool:
    return str(prop(body, "powerState", "code")).lower() == "stopped"


def is_being_deleted(body: Json | None) -> bool:
    return state(body).lower() == "deleting"


def is_spot(pool: Json | None) -> bool:
    return str(prop(pool, "scaleSetPriority")).lower() == "spot"


def is_above_zero(share: object) -> bool:
    """Whether a count or a percentage, such as "2" or "33%", is more than zero."""
    return bool(re.search("[1-9]", str(share or "")))


def etag(body: Json | None) -> str | None:
    found = dig(body, "eTag") or dig(body, "etag") or prop(body, "eTag")
    return str(found) if found else None


def fingerprint(body: Json | None) -> str:
    """Returns a digest that changes with the resource. It is the precondition of every write."""
    if body is None:
        return "absent"
    if tag := etag(body):
        # Tags, and a count that an autoscaler moves, change with no new ETag.
        count = dig(body, "sku", "capacity") or prop(body, "count")
        return digest([tag, state(body), _normalized(body.get("tags")), count])
    own = {**(body.get("properties") or {}), "agentPoolProfiles": None}
    return digest(_normalized({**body, "properties": own}))


def comparable(ref: Ref, body: Json | None) -> Any:
    """Returns a body in a form that is equal for equal resources, whichever call returned them."""
    if body is None:
        return None
    if ref.type.used_by or ref.type.volatile:
        # Every part of a Network resource repeats its ETag.
        body = _without(body, {"etag", *ref.type.used_by, *ref.type.volatile})
    own = _without_volatile(body.get("properties")) | {
        name: prop(body, name) for name in ref.type.content
    }
    for kind, listing in listed_in(ref.kind).items():
        children = listed(kind, body).items()
        own[listing.property] = {
            name: _without_volatile(child.get("properties")) for name, child in children
        }
    significant = {"etag": etag(body) if ref.type.etag_is_significant else None, "properties": own}
    return _normalized(_without_volatile(body) | significant)


def _without_volatile(fields: Json | None) -> Json:
    return {k: v for k, v in (fields or {}).items() if k not in _VOLATILE and k.lower() != "etag"}


def _without(value: Any, names: set[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, names) for key, item in value.items() if key not in names}
    return [_without(item, names) for item in value] if isinstance(value, list) else value


def users(ref: Ref, body: Json | None) -> list[str]:
    """Returns the IDs of what the body shows to be using the resource."""

    def found(value: Any, is_user: bool) -> Iterator[str]:
        if is_user and not isinstance(value, list):
            yield from filter(None, [value if isinstance(value, str) else dig(value, "id")])
        elif isinstance(value, list):
            yield from (id_ for item in value for id_ in found(item, is_user))
        elif isinstance(value, dict):
            yield from (id_ for k, v in value.items() for id_ in found(v, k in ref.type.used_by))

    return list(found(body, False))


def listed(kind: Kind, parent: Json | None) -> dict[str, Json]:
    """Returns the children in a parent's body by lower-case name, shaped as their own GET is."""
    listing = TYPES[kind].listing
    assert listing is not None
    found = prop(parent, listing.property)  # In a declared body, an overlay may have set it.
    members = found if isinstance(found, list) else ()
    entries = {name.lower(): e for e in members if isinstance(name := dig(e, "name"), str)}
    if not listing.flat:
        return entries
    return {
        name: {"properties": {key: value for key, value in entry.items() if key != "name"}}
        for name, entry in entries.items()
    }


def pools_of(cluster: Json | None) -> dict[str, Json]:
    return listed(Kind.POOL, cluster)


def subnets_of(vnet: Json | None) -> dict[str, Json]:
    return listed(Kind.SUBNET, vnet)


def backend_addresses(balancer: Json, pool: str) -> list[Json]:
    """Returns the entries of a load balancer's backend pool."""
    return prop(_backend_pool(balancer, pool), "loadBalancerBackendAddresses") or []


def backend_members(balancer: Json, pool: str) -> set[str]:
    """Returns the lower-case IDs of the IP configurations in a load balancer's backend pool."""
    direct = prop(_backend_pool(balancer, pool), "backendIPConfigurations") or ()
    addresses = backend_addresses(balancer, pool)
    found = (*direct, *(prop(each, "networkInterfaceIPConfiguration") for each in addresses))
    return {each_id.lower() for each in found if (each_id := dig(each, "id"))}


def _backend_pool(balancer: Json, name: str) -> Json | None:
    pools = prop(balancer, "backendAddressPools") or ()
    return next((each for each in pools if each["name"].lower() == name.lower()), None)


def _normalized(value: Any) -> Any:
    """Returns a normalized value, since Azure returns lists in any order and IDs in any case."""
    if isinstance(value, dict):
        return {key.lower(): _normalized(item) for key, item in value.items()}
    if isinstance(value, list):
        return sorted(digest(_normalized(item)) for item in value)
    return value.lower() if isinstance(value, str) and value.startswith("/") else value
