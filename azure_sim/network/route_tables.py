"""Route tables and their routes."""

from ipaddress import ip_address

from azure_sim.cloud import Cloud
from azure_sim.infrastructure import links
from azure_sim.network import fields
from azure_sim.network.fields import refused
from azure_sim.network.security_groups import is_prefix
from azure_sim.store import Resource
from azure_sim.wire import Json

_NEXT_HOPS = "VirtualNetworkGateway VnetLocal Internet VirtualAppliance None"


def build(cloud: Cloud, table: Resource, sent: Json, before: Resource | None) -> None:
    table.props.setdefault("disableBgpRoutePropagation", False)
    listed = table.props.get("routes")
    taken: dict[str, str] = {}
    for route in fields.set_children(table, "routes", listed, {"hasBgpOverride": False}):
        _check_route(route["id"], route["properties"])
        prefix = route["properties"]["addressPrefix"].lower()
        if (other := taken.setdefault(prefix, route["name"])) != route["name"]:
            message = f"Routes {other} and {route['name']} have the same address prefix."
            raise refused("RouteConflict", message)


def view(cloud: Cloud, table: Resource) -> Json:
    routes = [fields.child_view(cloud, table, route) for route in table.props["routes"]]
    outputs = {"subnets": fields.references(user.id for user in links.users(cloud, table))}
    return table.body | {"properties": table.props | {"routes": routes} | fields.non_empty(outputs)}


def _check_route(route: str, props: Json) -> None:
    prefix, address = props.get("addressPrefix"), props.get("nextHopIpAddress")
    if not (isinstance(prefix, str) and is_prefix(prefix, tags=True)):
        message = f"The addressPrefix of {route} must be a CIDR range or a service tag."
        raise refused("InvalidAddressPrefixFormat", message)
    if fields.choice(route, props, "nextHopType", _NEXT_HOPS) == "VirtualAppliance":
        try:
            ip_address(str(address))
        except ValueError:
            message = f"{route} leads to a virtual appliance, and needs a nextHopIpAddress."
            raise refused("MissingNextHopIpAddress", message) from None
    elif address:
        message = f"{route} can have a nextHopIpAddress only if it leads to a virtual appliance."
        raise refused("NextHopIpAddressNotAllowed", message)
