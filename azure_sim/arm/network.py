"""The routes of VNets and subnets, and the steps that all of Network's writes share.

One write at a time runs in a VNet.
"""

from collections.abc import Sequence
from ipaddress import ip_network

from azure_sim import operations, store
from azure_sim.aks import capacity
from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import catalog, cidr, links, vnets
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, SUBSCRIPTION, Call, Json, Reply, dig, page

routes = Router()
_VNETS = "/providers/Microsoft.Network/virtualNetworks"
_VNET = GROUP + _VNETS + "/{vnet}"
_SUBNET = _VNET + "/subnets/{subnet}"
# Under earlier api-versions, a VNet's PUT without `subnets` deletes them all.
_KEEPS_OMITTED_SUBNETS = "2023-09-01"
_SUBNET_REFERENCES = {
    "natGateway": store.NAT_GATEWAYS,
    "networkSecurityGroup": store.SECURITY_GROUPS,
    "routeTable": store.ROUTE_TABLES,
}
operations.remove_on_finish("network_delete")


@routes.on("GET", GROUP + _VNETS, SUBSCRIPTION + _VNETS)
def list_vnets(cloud: Cloud, call: Call) -> Reply:
    scope = cloud.group(call).key if "group" in call.args else ""
    found = cloud.resources.of_type(call.subscription, store.VNETS)
    found = [vnet for vnet in found if vnet.key.startswith(f"{scope}/")]
    return page(call, found, lambda vnet: vnets.vnet_view(cloud, vnet))


@routes.on("GET", _VNET)
def get_vnet(cloud: Cloud, call: Call) -> Reply:
    vnet = cloud.require(call)
    return Reply(200, vnets.vnet_view(cloud, vnet), {"ETag": vnet.body["etag"]})


@routes.on("GET", _VNET + "/usages")
def list_usages(cloud: Cloud, call: Call) -> Reply:
    def usage(subnet: Resource) -> Json:
        size = ip_network(cidr.ipv4_prefix_of(subnet.props) or "0.0.0.0/29").num_addresses
        return {
            "id": subnet.id,
            "name": {"value": "SubnetSpace", "localizedValue": "Subnet size and usage"},
            "currentValue": capacity.addresses_in_use(cloud, subnet.id),
            "limit": size - capacity.RESERVED_ADDRESSES,
            "unit": "Count",
        }

    return page(call, vnets.subnets_of(cloud, _vnet(cloud, call)), usage)


@routes.on("PUT", _VNET)
def put_vnet(cloud: Cloud, call: Call) -> Reply:
    vnet_id = f"{cloud.group(call).id}{_VNETS}/{call['vnet']}"
    sent, current = call.json(), cloud.resources.get(vnet_id)
    ignored = cloud.settings(call.subscription).vnet_ignores_if_none_match
    vnets.check_preconditions(call, current, sent, if_none_match=not ignored)
    region = catalog.region_of_write(sent, current)
    vnet = vnets.build_vnet(current.id if current else vnet_id, region, sent.get("properties"))
    cloud.set_tags(vnet, sent.get("tags"))
    if current:
        vnets.check_idle(cloud, current)
        vnet.props["resourceGuid"] = current.props["resourceGuid"]

    subnets = existing = vnets.subnets_of(cloud, vnet)
    listed = dig(sent, "properties.subnets")
    if listed is not None or call.api_version < _KEEPS_OMITTED_SUBNETS:
        subnets = [
            vnets.build_subnet(vnet, str(subnet.get("name", "")), subnet.get("properties"))
            for subnet in vnets.objects(listed, "subnets")
        ]
    vnets.check_layout(cloud, vnet, subnets)
    if subnets is not existing:
        for subnet in subnets:
            _link_subnet(cloud, vnet, subnet)
    dropped = [old for old in existing if old.key not in {subnet.key for subnet in subnets}]
    for subnet in dropped:
        vnets.check_unused(cloud, subnet)
    changed = [resource for resource in (vnet, *subnets) if _differs(cloud, resource)]
    for subnet in dropped:
        cloud.resources.remove(subnet)
    targets = [vnet, *(subnet for subnet in changed if subnet is not vnet)]
    headers = begin_put(cloud, call, targets, region, changed=bool(changed or dropped))
    return Reply(200 if current else 201, vnets.vnet_view(cloud, vnet), headers)


@routes.on("DELETE", _VNET)
def delete_vnet(cloud: Cloud, call: Call) -> Reply:
    cloud.group(call)
    if (vnet := cloud.resources.get(call.path)) is None:
        return Reply(204)
    vnets.check_preconditions(call, vnet, {})
    vnets.check_idle(cloud, vnet)
    subnets = vnets.subnets_of(cloud, vnet)
    for subnet in subnets:
        vnets.check_unused(cloud, subnet)
    return begin_delete(cloud, call, [vnet, *subnets], vnet.body["location"])


@routes.on("GET", _VNET + "/subnets")
def list_subnets(cloud: Cloud, call: Call) -> Reply:
    found = vnets.subnets_of(cloud, _vnet(cloud, call))
    return page(call, found, lambda subnet: vnets.subnet_view(cloud, subnet))


@routes.on("GET", _SUBNET)
def get_subnet(cloud: Cloud, call: Call) -> Reply:
    _vnet(cloud, call)
    if (subnet := cloud.resources.get(call.path)) is None:
        raise vnets.not_found(call.path)
    return Reply(200, vnets.subnet_view(cloud, subnet), {"ETag": subnet.body["etag"]})


@routes.on("PUT", _SUBNET)
def put_subnet(cloud: Cloud, call: Call) -> Reply:
    vnet, sent, current = _vnet(cloud, call), call.json(), cloud.resources.get(call.path)
    vnets.check_preconditions(call, current, sent)
    vnets.check_idle(cloud, vnet)
    subnet = vnets.build_subnet(vnet, call["subnet"], sent.get("properties"))
    others = [other for other in vnets.subnets_of(cloud, vnet) if other is not current]
    vnets.check_layout(cloud, vnet, [*others, subnet])
    _link_subnet(cloud, vnet, subnet)
    changed = _differs(cloud, subnet)
    headers = begin_put(cloud, call, [subnet, vnet], vnet.body["location"], changed=changed)
    return Reply(200 if current else 201, vnets.subnet_view(cloud, subnet), headers)


@routes.on("DELETE", _SUBNET)
def delete_subnet(cloud: Cloud, call: Call) -> Reply:
    vnet = _vnet(cloud, call)
    if (subnet := cloud.resources.get(call.path)) is None:
        return Reply(204)
    vnets.check_preconditions(call, subnet, {})
    vnets.check_idle(cloud, vnet)
    vnets.check_unused(cloud, subnet)
    reply = begin_delete(cloud, call, [subnet, vnet], vnet.body["location"])
    vnet.props["provisioningState"] = "Updating"
    return reply


def build_resource(cloud: Cloud, call: Call, kind: str, defaults: Json) -> Resource:
    """Returns the top-level resource that a PUT describes, if it may be written. Saves nothing."""
    group, sent, current = cloud.group(call), call.json(), cloud.resources.get(call.path)
    vnets.check_preconditions(call, current, sent)
    region = catalog.region_of_write(sent, current)
    vnets.check_name(call["name"], 1, 80)
    if current:
        vnets.check_idle(cloud, current)
    resource_id = f"{group.id}/providers/Microsoft.Network/{kind}/{call['name']}"
    props = defaults | vnets.inputs(sent.get("properties"))
    resource = vnets.new_resource(resource_id, kind, props, location=region)
    cloud.set_tags(resource, sent.get("tags"))
    return resource


def delete_resource(cloud: Cloud, call: Call, kind: str = "network_delete") -> Reply:
    """Starts to delete a top-level resource that has no children."""
    cloud.group(call)
    if (resource := cloud.resources.get(call.path)) is None:
        return Reply(204)
    vnets.check_idle(cloud, resource)
    links.check_unused(cloud, resource)
    return begin_delete(cloud, call, [resource], resource.body["location"], kind)


def begin_put(
    cloud: Cloud, call: Call, targets: Sequence[Resource], region: str, *, changed: bool = True
) -> dict[str, str]:
    """Starts a write. Network reports Updating even for a new resource, and a no-op is instant."""
    state, seconds = ("Updating", None) if changed else ("Succeeded", 0)
    operation = operations.begin(cloud, call, "network_put", state, targets, seconds=seconds)
    return operations.headers(cloud, call, operation, region, retry_after=3 if changed else 0)


def begin_delete(
    cloud: Cloud, call: Call, targets: Sequence[Resource], region: str, kind: str = "network_delete"
) -> Reply:
    operation = operations.begin(cloud, call, kind, "Deleting", targets)
    return Reply(202, None, operations.headers(cloud, call, operation, region, retry_after=10))


def _vnet(cloud: Cloud, call: Call) -> Resource:
    return cloud.require(call, f"{cloud.group(call).id}{_VNETS}/{call['vnet']}")


def _link_subnet(cloud: Cloud, vnet: Resource, subnet: Resource) -> None:
    for field, kind in _SUBNET_REFERENCES.items():
        if reference := subnet.props.get(field):
            target = links.link(cloud, subnet, vnet.body["location"], reference, kind)
            subnet.props[field] = {"id": target.id}


def _differs(cloud: Cloud, resource: Resource) -> bool:
    before = cloud.resources.get(resource.id)
    return before is None or not same(before.props, resource.props)
