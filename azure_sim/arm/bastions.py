"""Bastion hosts."""

import uuid
from ipaddress import ip_network

from azure_sim import operations, store
from azure_sim.arm import network
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import cidr, links, vnets
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, ApiError, Call, Reply, dig

routes = Router()
_HOST = GROUP + "/providers/Microsoft.Network/bastionHosts/{name}"
_SUBNET_NAME = "AzureBastionSubnet"
_SKUS = ("Developer", "Basic", "Standard", "Premium")
# The lowest SKU that has each feature.
_FEATURES = {
    "disableCopyPaste": "Standard",
    "enableFileCopy": "Standard",
    "enableIpConnect": "Standard",
    "enableShareableLink": "Standard",
    "enableTunneling": "Standard",
    "enablePrivateOnlyBastion": "Premium",
    "enableSessionRecording": "Premium",
}
operations.remove_on_finish("bastion_delete")


@routes.on("PUT", _HOST)
def put(cloud: Cloud, call: Call) -> Reply:
    sent, current = call.json(), cloud.resources.get(call.path)
    host = network.build_resource(cloud, call, "bastionHosts", {"scaleUnits": 2})
    region = host.body["location"]
    host.props["dnsName"] = (
        current.props["dnsName"] if current else f"bst-{uuid.uuid4()}.bastion.azure.com"
    )
    host.body["sku"] = {"name": str(dig(sent, "sku.name") or "Basic").capitalize()}
    if sent.get("zones"):
        host.body["zones"] = sent["zones"]
    _check_sku(host, current)
    if host.body["sku"]["name"] == "Developer":
        links.link(cloud, host, region, host.props.get("virtualNetwork"), store.VNETS)
    else:
        _connect(cloud, host, dig(sent, "properties.ipConfigurations"))
    if current and current.hidden.get("subnet") not in (None, host.hidden.get("subnet")):
        message = f"The subnet of Bastion host {host.name} cannot be changed."
        raise vnets.network_error(400, "PropertyChangeNotAllowed", message)
    operation = operations.begin(cloud, call, "bastion_put", "Updating", [host])
    headers = operations.headers(cloud, call, operation, region, retry_after=10)
    return Reply(200 if current else 201, host.body, headers)


@routes.on("DELETE", _HOST)
def delete(cloud: Cloud, call: Call) -> Reply:
    return network.delete_resource(cloud, call, "bastion_delete")


def _check_sku(host: Resource, current: Resource | None) -> None:
    sku = host.body["sku"]["name"]
    if sku not in _SKUS:
        raise _invalid(f"The SKU of a Bastion host is one of: {', '.join(_SKUS)}.")
    if current and _SKUS.index(sku) < _SKUS.index(current.body["sku"]["name"]):
        raise _invalid(f"The SKU of Bastion host {host.name} cannot be downgraded.")
    for feature, lowest in _FEATURES.items():
        if host.props.get(feature) and _SKUS.index(sku) < _SKUS.index(lowest):
            raise _invalid(f"{feature} needs the SKU {lowest} or a higher one.")
    most = 50 if sku in ("Standard", "Premium") else 2
    if host.props["scaleUnits"] not in range(2, most + 1):
        raise _invalid(f"With the SKU {sku}, scaleUnits must be between 2 and {most}.")


def _connect(cloud: Cloud, host: Resource, sent: object) -> None:
    """Gives the host its one IP configuration: a subnet and a public IP."""
    listed, region = vnets.objects(sent, "ipConfigurations"), host.body["location"]
    if len(listed) != 1:
        raise _invalid("A Bastion host needs exactly one IP configuration.")
    props = {"privateIPAllocationMethod": "Dynamic"} | vnets.inputs(listed[0].get("properties"))
    subnet = links.link(cloud, host, region, props.get("subnet"), store.SUBNETS)
    if subnet.name.lower() != _SUBNET_NAME.lower():
        message = f"Azure Bastion can only be created in a subnet named '{_SUBNET_NAME}'."
        raise vnets.network_error(400, "SubnetNameMustBeAzureBastionSubnet", message)
    if ip_network(cidr.ipv4_prefix_of(subnet.props) or "0.0.0.0/32").prefixlen > 26:
        raise _invalid(f"{_SUBNET_NAME} must be a /26 or larger.")
    for other in cloud.resources.on_subnet(subnet.id):
        if other.key != host.key:
            raise _invalid(f"{_SUBNET_NAME} is already in use by {other.id}.")
    if not host.props.get("enablePrivateOnlyBastion"):
        links.link_public_ip(cloud, host, region, props.get("publicIPAddress"))
    configuration = vnets.new_resource(
        f"{host.id}/bastionHostIpConfigurations/{listed[0].get('name') or 'IpConf'}",
        "bastionHosts/bastionHostIpConfigurations",
        props,
    )
    host.props["ipConfigurations"] = [configuration.body]
    host.hidden |= {"subnet": subnet.id, "ip_configuration": configuration.id}


def _invalid(message: str) -> ApiError:
    return vnets.network_error(400, "InvalidParameter", message)
