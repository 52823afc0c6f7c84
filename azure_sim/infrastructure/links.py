"""References between Network resources: what they must point at, and what they keep in use."""

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.infrastructure.vnets import network_error
from azure_sim.store import Resource
from azure_sim.wire import ApiError, dig

_IN_USE = {
    store.NAT_GATEWAYS: "CannotDeleteNatGatewayAssociatedToSubnet",
    store.PUBLIC_IPS: "PublicIPAddressCannotBeDeleted",
    store.SECURITY_GROUPS: "InUseNetworkSecurityGroupCannotBeDeleted",
    store.ROUTE_TABLES: "InUseRouteTableCannotBeDeleted",
    store.LOAD_BALANCERS: "LoadBalancerInUseByVirtualMachineScaleSet",
    store.INTERFACES: "NicInUse",
}


def link(
    cloud: Cloud,
    user: Resource,
    region: str,
    reference: object,
    kind: str,
    *,
    provisioned: bool = True,
) -> Resource:
    """Returns the resource that an `{id}` names, and notes on `user` that it is in use.

    If `provisioned` is true, a new reference needs a resource in the state Succeeded.
    """
    target = find(cloud, user, region, str(dig(reference, "id")), kind)
    if provisioned:
        check_provisioned(cloud, user, target, target.key)
    note_use(user, target.key)
    return target


def link_public_ip(cloud: Cloud, user: Resource, region: str, reference: object) -> Resource:
    """As `link`, for a public IP address, which can be used only once."""
    target = find(cloud, user, region, str(dig(reference, "id")), store.PUBLIC_IPS)
    if target.key in user.hidden.get("uses", ()):
        message = f"{user.id} refers to the public IP address {target.id} more than once."
        raise network_error(400, "PublicIPReferencedByMultipleIPConfigs", message)
    for other in users(cloud, target):
        if other.key != user.key:
            message = f"Public IP address {target.id} is already allocated to {other.id}."
            raise network_error(400, "PublicIPAddressInUse", message)
    return link(cloud, user, region, reference, store.PUBLIC_IPS)


def find(
    cloud: Cloud, user: Resource, region: str, target_id: str, kind: str, named: str = ""
) -> Resource:
    """Returns a resource that `user` may refer to. `named` is the child by which it does so."""
    target = cloud.resources.get(target_id)
    if (
        target is None
        or (target.type, target.subscription) != (kind, user.subscription)
        or _region_of(cloud, target) != region
    ):
        raise not_found(named or target_id, user)
    return target


def not_found(target_id: str, user: Resource) -> ApiError:
    message = (
        f"Resource {target_id} referenced by resource {user.id} was not found. Please make "
        "sure that it exists, and that both resources are in the same region."
    )
    return network_error(400, "InvalidResourceReference", message)


def check_provisioned(cloud: Cloud, user: Resource, target: Resource, key: str) -> None:
    """Raises if the target has not succeeded, unless `user` has this use of it already."""
    before = cloud.resources.get(user.id)
    if target.state != "Succeeded" and not (before and key in before.hidden.get("uses", ())):
        message = f"Resource {target.id} used by {user.id} is in state {target.state}."
        raise network_error(400, "ReferencedResourceNotProvisioned", message)


def note_use(user: Resource, key: str) -> None:
    """Records that `user` keeps this key in use, from when the caller saves it."""
    if key not in user.hidden.setdefault("uses", []):
        user.hidden["uses"].append(key)


def users(cloud: Cloud, resource: Resource) -> list[Resource]:
    """Returns the resources that keep this one from being deleted."""
    found = [*cloud.resources.on_subnet(resource.id), *cloud.resources.using(resource.id)]
    return list({user.key: user for user in found}.values())


def check_unused(cloud: Cloud, resource: Resource) -> None:
    """Raises if a top-level Network resource is in use."""
    if resource.type in _IN_USE and (found := users(cloud, resource)):
        message = f"{resource.id} cannot be deleted, since {found[0].id} still uses it."
        if resource.type == store.SECURITY_GROUPS and "/virtualmachinescalesets/" in found[0].key:
            raise network_error(400, "NetworkSecurityGroupInUseByVirtualMachineScaleSet", message)
        raise network_error(400, _IN_USE[resource.type], message)


def _region_of(cloud: Cloud, resource: Resource) -> str:
    if resource.type == store.SUBNETS:
        resource = cloud.resources.rows[resource.parent_id.lower()]
    return str(resource.body["location"])
