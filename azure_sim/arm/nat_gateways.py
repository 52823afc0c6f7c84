"""NAT gateways."""

from azure_sim.arm import network
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import links, vnets
from azure_sim.network import fields
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, Call, Json, Reply

routes = Router()
_GATEWAY = GROUP + "/providers/Microsoft.Network/natGateways/{name}"
routes.on("DELETE", _GATEWAY)(network.delete_resource)


def view(cloud: Cloud, gateway: Resource) -> Json:
    outputs = {"subnets": fields.references(user.id for user in links.users(cloud, gateway))}
    return gateway.body | {"properties": gateway.props | fields.non_empty(outputs)}


@routes.on("PUT", _GATEWAY)
def put(cloud: Cloud, call: Call) -> Reply:
    sent, current = call.json(), cloud.resources.get(call.path)
    gateway = network.build_resource(cloud, call, "natGateways", {"idleTimeoutInMinutes": 4})
    props, region = gateway.props, gateway.body["location"]
    fields.keep_guid(gateway, current)
    gateway.body["sku"] = {"name": "Standard", "tier": "Regional"} | vnets.inputs(sent.get("sku"))
    fields.set_zones(gateway.body, sent.get("zones"), region, current.body if current else None)
    fields.number(gateway.id, props, "idleTimeoutInMinutes", 4, 120, "InvalidParameter")
    addresses = vnets.objects(props.get("publicIpAddresses"), "publicIpAddresses")
    if len(addresses) > 16:
        message = "A NAT gateway can have at most 16 public IP addresses."
        raise vnets.network_error(400, "InvalidParameter", message)
    for address in addresses:
        links.link_public_ip(cloud, gateway, region, address)
    headers = network.begin_put(cloud, call, [gateway], region)
    return Reply(200 if current else 201, view(cloud, gateway), headers)
