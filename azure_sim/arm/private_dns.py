"""Private DNS zones, their links to VNets, and their A records.

This service differs from the rest of Network: a PUT gets an empty 202, operations have URLs of
their own, ETags are not weak, and names come back in lower case.
"""

import re
import uuid
from ipaddress import IPv4Address

from azure_sim import operations, store
from azure_sim.cloud import Cloud, Operation
from azure_sim.infrastructure import vnets
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import (
    GROUP,
    Call,
    Json,
    Reply,
    arm_error,
    bad_request,
    dig,
    gateway_error,
    page,
)

routes = Router()
_NETWORK = "/providers/Microsoft.Network"
_ZONE = GROUP + _NETWORK + "/privateDnsZones/{zone}"
_LINK = _ZONE + "/virtualNetworkLinks/{name}"
_RECORD = _ZONE + "/A/{name}"
_LINKS = store.DNS_ZONES + "/virtualnetworklinks"
_LABEL = r"[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?"
_MAX_ADDRESSES = 20
_SOA = {
    "email": "azureprivatedns-host.microsoft.com",
    "expireTime": 2419200,
    "host": "azureprivatedns.net",
    "minimumTtl": 10,
    "refreshTime": 3600,
    "retryTime": 300,
    "serialNumber": 1,
}
operations.remove_on_finish("dns_delete")


def view(cloud: Cloud, resource: Resource) -> Json:
    """Returns the body of a zone, a link or a record set."""
    body = dict(resource.body)
    if "etag" in body:
        body["etag"] = vnets.bare_etag(body["etag"])
    if resource.type == _LINKS:
        state = "Completed" if resource.state == "Succeeded" else "InProgress"
        body["properties"] = resource.props | {"virtualNetworkLinkState": state}
    if resource.type == store.DNS_ZONES:
        links = _links_of(cloud, resource)
        body["properties"] = resource.props | {
            "maxNumberOfRecordSets": 25000,
            "maxNumberOfVirtualNetworkLinks": 1000,
            "maxNumberOfVirtualNetworkLinksWithRegistration": 100,
            "numberOfRecordSets": len(_records_of(cloud, resource)),
            "numberOfVirtualNetworkLinks": len(links),
            "numberOfVirtualNetworkLinksWithRegistration": sum(
                bool(link.props.get("registrationEnabled")) for link in links
            ),
        }
    return body


@routes.on("PUT", _ZONE)
def put_zone(cloud: Cloud, call: Call) -> Reply:
    group, name = cloud.group(call), call["zone"].lower()
    if len(name) > 253 or not re.fullmatch(rf"{_LABEL}(\.{_LABEL}){{1,33}}", name):
        raise bad_request(f"The zone name '{name}' must be a domain name of two or more labels.")
    scope = f"{group.parent_id}/resourceGroups/{group.name.lower()}"
    zone = _build(cloud, call, f"{scope}{_NETWORK}/privateDnsZones/{name}", {})
    if cloud.resources.get(f"{zone.id}/SOA/@") is None:
        cloud.resources.save(_record(zone, "SOA", "@", {"soaRecord": _SOA, "ttl": 3600}))
    return _begin_put(cloud, call, zone, "dns_zone_put")


@routes.on("PUT", _LINK)
def put_link(cloud: Cloud, call: Call) -> Reply:
    zone, sent = _zone(cloud, call), vnets.inputs(call.json().get("properties"))
    vnets.check_name(call["name"], 1, 80)
    vnet = cloud.resources.get(str(dig(sent, "virtualNetwork.id")))
    if vnet is None or vnet.type != store.VNETS:
        raise bad_request(
            f"Virtual network resource not found for '{dig(sent, 'virtualNetwork.id')}'."
        )
    if not isinstance(sent.get("registrationEnabled"), bool):
        raise bad_request("The property registrationEnabled is required.")
    props = {
        "registrationEnabled": sent["registrationEnabled"],
        "resolutionPolicy": sent.get("resolutionPolicy", "Default"),
        "virtualNetwork": {"id": vnet.id},
    }
    link = _build(cloud, call, f"{zone.id}/virtualNetworkLinks/{call['name'].lower()}", props)
    current = cloud.resources.get(link.id)
    if current and str(dig(current.props, "virtualNetwork.id")).lower() != vnet.key:
        raise bad_request(f"The virtual network of the link '{link.name}' cannot be changed.")
    resolves, registers = f"{vnet.key} resolves {zone.name}", f"{vnet.key} registers"
    if cloud.resources.claimed(resolves, by_other_than=link):
        raise bad_request(f"{vnet.id} is already linked to a zone named '{zone.name}'.")
    link.hidden["claims"] = [resolves]
    if props["registrationEnabled"]:
        if cloud.resources.claimed(registers, by_other_than=link):
            message = f"{vnet.id} is already linked to a zone with auto-registration."
            raise arm_error(409, "Conflict", message)
        link.hidden["claims"].append(registers)
    return _begin_put(cloud, call, link, "dns_link_put")


@routes.on("DELETE", _ZONE, _LINK)
def delete(cloud: Cloud, call: Call) -> Reply:
    cloud.group(call)
    if (resource := cloud.resources.get(call.path)) is None:
        return Reply(204)
    vnets.check_preconditions(call, resource, {})
    _check_idle(cloud, resource)
    if links := _links_of(cloud, resource):
        message = f"Cannot delete resource while nested resources exist, such as '{links[0].id}'."
        raise gateway_error(409, "CannotDeleteResource", message)
    operation = operations.begin(cloud, call, "dns_delete", "Deleting", [resource])
    return Reply(202, None, _headers(cloud, call, operation))


@routes.on("PUT", _RECORD)
def put_record(cloud: Cloud, call: Call) -> Reply:
    zone, current = _zone(cloud, call), cloud.resources.get(call.path)
    vnets.check_preconditions(call, current, {})
    name = call["name"].lower()
    if not re.fullmatch(rf"@|(\*|{_LABEL})(\.{_LABEL})*", name):
        raise bad_request(f"The record set name '{name}' is invalid.")
    # The service reads property names in any case, and clients send both `ttl` and `TTL`.
    sent = {k.lower(): v for k, v in vnets.inputs(call.json().get("properties")).items()}
    if type(ttl := sent.get("ttl")) is not int or not 0 <= ttl < 2**31:
        raise bad_request("A record set needs a ttl, in seconds.")
    listed = vnets.objects(sent.get("arecords"), "aRecords")
    try:
        found = [str(IPv4Address(str(entry.get("ipv4Address")))) for entry in listed]
    except ValueError as error:
        raise bad_request(f"An A record needs a valid ipv4Address: {error}.") from error
    if len(found) > _MAX_ADDRESSES or len(set(found)) < len(found):
        raise bad_request(f"A record set has at most {_MAX_ADDRESSES} records, and no two alike.")
    props = {"aRecords": [{"ipv4Address": address} for address in found], "ttl": ttl}
    props |= {"metadata": sent["metadata"]} if sent.get("metadata") else {}
    record = cloud.resources.save(_record(zone, "A", name, props))
    return Reply(200 if current else 201, view(cloud, record))


@routes.on("GET", _RECORD)
def get_record(cloud: Cloud, call: Call) -> Reply:
    _zone(cloud, call)
    if record := cloud.resources.get(call.path):
        return Reply(200, view(cloud, record))
    raise arm_error(404, "NotFound", f"The resource record '{call['name']}' does not exist.")


@routes.on("DELETE", _RECORD)
def delete_record(cloud: Cloud, call: Call) -> Reply:
    _zone(cloud, call)
    if record := cloud.resources.get(call.path):
        vnets.check_preconditions(call, record, {})
        cloud.resources.remove(record)
    return Reply(200 if record else 204)


@routes.on("GET", _ZONE + "/ALL")
def list_records(cloud: Cloud, call: Call) -> Reply:
    return page(call, _records_of(cloud, _zone(cloud, call)), lambda found: view(cloud, found))


def _zone(cloud: Cloud, call: Call) -> Resource:
    zone = cloud.resources.get(f"{cloud.group(call).id}{_NETWORK}/privateDnsZones/{call['zone']}")
    if zone is None or zone.state == "Creating":
        message = f"The parent resource '{call['zone']}' was not found."
        raise gateway_error(404, "ParentResourceNotFound", message)
    if call.method == "PUT" and zone.state == "Deleting":
        _check_idle(cloud, zone)
    return zone


def _links_of(cloud: Cloud, zone: Resource) -> list[Resource]:
    return cloud.resources.children(f"{zone.id}/virtualNetworkLinks")


def _records_of(cloud: Cloud, zone: Resource) -> list[Resource]:
    kinds = ("A", "AAAA", "CNAME", "MX", "PTR", "SOA", "SRV", "TXT")
    return [record for kind in kinds for record in cloud.resources.children(f"{zone.id}/{kind}")]


def _new(resource_id: str, props: Json) -> Resource:
    body = {
        "id": resource_id,
        "name": resource_id.rpartition("/")[2],
        "type": store.type_of(resource_id),
        "etag": str(uuid.uuid4()),
        "properties": props,
    }
    return Resource(resource_id, body)


def _record(zone: Resource, kind: str, name: str, props: Json) -> Resource:
    fqdn = f"{zone.name}." if name == "@" else f"{name}.{zone.name}."
    return _new(f"{zone.id}/{kind}/{name}", props | {"fqdn": fqdn, "isAutoRegistered": False})


def _build(cloud: Cloud, call: Call, resource_id: str, props: Json) -> Resource:
    """Returns the zone or link that a PUT describes, if it may be written. Saves nothing."""
    sent, current = call.json(), cloud.resources.get(resource_id)
    if str(sent.get("location")).lower() != "global":
        code = "LocationNotAvailableForResourceType" if sent.get("location") else "LocationRequired"
        raise gateway_error(400, code, "The location of a private DNS resource must be 'global'.")
    vnets.check_preconditions(call, current, {})
    if current:
        _check_idle(cloud, current)
    resource = _new(resource_id, props)
    resource.body["location"] = "global"
    cloud.set_tags(resource, sent.get("tags"))
    return resource


def _check_idle(cloud: Cloud, resource: Resource) -> None:
    if cloud.running_on(resource):
        raise arm_error(409, "Conflict", "Another operation is pending for requested object.")


def _begin_put(cloud: Cloud, call: Call, resource: Resource, kind: str) -> Reply:
    state = "Updating" if cloud.resources.get(resource.id) else "Creating"
    operation = operations.begin(cloud, call, kind, state, [resource])
    return Reply(202, {}, _headers(cloud, call, operation))


def _headers(cloud: Cloud, call: Call, operation: Operation) -> dict[str, str]:
    base = f"{call.origin}{cloud.group(call).id}{_NETWORK}/privateDnsOperation"
    tail = f"{operation.id}?api-version={call.query['api-version']}"
    urls = {"Azure-AsyncOperation": f"{base}Statuses/{tail}", "Location": f"{base}Results/{tail}"}
    return urls | operations.retry_header(cloud, 2)
