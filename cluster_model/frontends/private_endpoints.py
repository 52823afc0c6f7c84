"""Builds the ARM body of a private endpoint, without its tags."""

from collections.abc import Sequence

from cluster_model.api.arm import Bodies, to_arm
from cluster_model.api.network import BasePrivateEndpoint
from cluster_model.names import region_name
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_CONNECTIONS = "privateLinkServiceConnections"


def bodies_of(
    endpoint: BasePrivateEndpoint, subnet: Ref, location: str, members: Sequence[str] = ()
) -> Bodies:
    """The endpoint's bodies. `members` names the service's member for each static address."""
    bodies = to_arm(endpoint)
    connections = [
        {"name": f"{endpoint.name}-{index}" if index else endpoint.name} | connection
        for index, connection in enumerate(bodies.body["properties"].pop(_CONNECTIONS))
    ]
    key = "manualPrivateLinkServiceConnections" if endpoint.manualApproval else _CONNECTIONS
    connections.sort(key=lambda connection: connection["name"])
    bodies.put("body", f"properties.{key}", connections)
    if endpoint.privateIPAddresses is not None:
        bodies.put("body", "properties.ipConfigurations", _static_addresses(endpoint, members))
    bodies.put("body", "properties.subnet.id", subnet.id)
    bodies.put("initial", "location", region_name(endpoint.location or location))
    return bodies


def _static_addresses(endpoint: BasePrivateEndpoint, names: Sequence[str]) -> list[Json]:
    """The IP configurations. Azure's own services need each to name its group and member."""
    connections = endpoint.privateLinkServiceConnections
    group = next((group for each in connections for group in each.groupIDs or ()), None)
    addresses = endpoint.privateIPAddresses or []
    usual = "default" if str(group).lower() == "vault" else group
    members = dict(zip(addresses, names, strict=False))
    return [
        {
            "name": f"ipconfig{number}",
            "properties": {"privateIPAddress": address}
            | ({"groupId": group, "memberName": members.get(address, usual)} if group else {}),
        }
        for number, address in enumerate(sorted(addresses), 1)
    ]
