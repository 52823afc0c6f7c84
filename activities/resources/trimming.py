"""Trims the bodies of a self-managed cluster's resources before they enter workflow history."""

from typing import Any

from cluster_model.arm.diff import put
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_SECRET_FIELDS = {"customdata", "userdata", "protectedsettings", "adminpassword"}
"""Removed at any depth, even inside lists, which `ResourceType.secrets` cannot reach."""
_USERS_KEPT = 5


def trimmed(ref: Ref, body: Json) -> Json:
    """Returns the body without secrets, and without the lists that grow with the cluster."""
    match ref.kind:
        case Kind.INSTANCE:
            kept = {name: body[name] for name in ("id", "name", "etag") if name in body}
            return kept | {"properties": {"provisioningState": live.state(body)}}
        case Kind.VIRTUAL_MACHINE | Kind.VM_EXTENSION | Kind.SCALE_SET:
            result: Json = _without(body, _SECRET_FIELDS)
            return result
        case Kind.AVAILABILITY_SET if users := live.prop(body, "virtualMachines"):
            return put(body, ("properties", "virtualMachines"), _first(users))
        case Kind.SECURITY_GROUP if live.prop(body, "defaultSecurityRules"):
            return put(body, ("properties", "defaultSecurityRules"), None)
        case Kind.LOAD_BALANCER if pools := live.prop(body, "backendAddressPools"):
            return put(body, ("properties", "backendAddressPools"), list(map(_few_members, pools)))
    return body


def _first(users: list[Json]) -> list[Json]:
    """Returns the first few users, which are enough to show that the resource is in use."""
    return sorted(users, key=lambda user: user["id"].lower())[:_USERS_KEPT]


def _few_members(pool: Json) -> Json:
    """Returns the backend pool with a few of its network interfaces, and all its IP addresses.

    An interface joins by a write of its own, but a PUT of the pool must repeat the addresses.
    """
    addresses = live.prop(pool, "loadBalancerBackendAddresses") or ()
    own = [each for each in addresses if not live.prop(each, "networkInterfaceIPConfiguration")]
    members = _first(live.prop(pool, "backendIPConfigurations") or [])
    pool = put(pool, ("properties", "backendIPConfigurations"), members or None)
    return put(pool, ("properties", "loadBalancerBackendAddresses"), own or None)


def _without(value: Any, names: set[str]) -> Any:
    if isinstance(value, list):
        return [_without(item, names) for item in value]
    if isinstance(value, dict):
        return {k: _without(item, names) for k, item in value.items() if k.lower() not in names}
    return value
