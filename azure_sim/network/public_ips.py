"""Public IP addresses. Their IPv4 addresses and DNS names are loopback addresses."""

import hmac
import itertools
import re
from ipaddress import IPv6Address

from azure_sim import operations, store
from azure_sim.cloud import Cloud, Operation
from azure_sim.infrastructure import links, vnets
from azure_sim.network import fields
from azure_sim.network.fields import refused
from azure_sim.store import Resource
from azure_sim.wire import Json, dig, without

_OUTPUTS = ("ipAddress", "ipConfiguration", "natGateway")
_LABEL = "^[a-z][a-z0-9-]{1,61}[a-z0-9]$"
_DOCUMENTATION_RANGE = IPv6Address("2001:db8::")


def build(cloud: Cloud, address: Resource, sent: Json, before: Resource | None) -> None:
    defaults: Json = {
        "publicIPAddressVersion": "IPv4",
        "publicIPAllocationMethod": "Static",
        "idleTimeoutInMinutes": 4,
        "ipTags": [],
        "ddosSettings": {"protectionMode": "VirtualNetworkInherited"},
    }
    props = address.body["properties"] = defaults | without(address.props, _OUTPUTS)
    if fields.set_sku(address, sent, before, "Basic Standard StandardV2") == "Basic":
        message = "Cannot create more than 0 IPv4 Basic SKU public IP addresses."
        raise refused("IPv4BasicSkuPublicIpCountLimitReached", message)
    fields.set_zones(
        address.body, sent.get("zones"), address.body["location"], before.body if before else None
    )
    fields.number(address.id, props, "idleTimeoutInMinutes", 4, 30)
    if fields.choice(address.id, props, "publicIPAllocationMethod", "Static Dynamic") != "Static":
        message = f"The Standard public IP {address.id} must have the allocation method Static."
        raise refused("StandardAndStandardV2SkuPublicIPAddressesMustBeStatic", message)
    version = fields.choice(address.id, props, "publicIPAddressVersion", "IPv4 IPv6")
    if before and before.props["publicIPAddressVersion"] != version:
        message = f"The IP version of {address.id} cannot be changed."
        raise refused("PropertyChangeNotAllowed", message)

    fqdn = _set_dns_name(cloud, address, before)
    if before:
        address.hidden["address"] = before.hidden["address"]
        props |= fields.non_empty({"ipAddress": before.props.get("ipAddress")})
    elif version == "IPv6":
        offset = int(props["resourceGuid"][-12:], 16)
        address.hidden["address"] = str(_DOCUMENTATION_RANGE + offset)
    else:
        address.hidden["address"] = fqdn or _loopback(cloud, address, props["resourceGuid"])
    address.hidden.setdefault("claims", []).append(address.hidden["address"])


def view(cloud: Cloud, address: Resource) -> Json:
    outputs: Json = {}
    for user in links.users(cloud, address):
        if user.type == store.NAT_GATEWAYS:
            outputs["natGateway"] = {"id": user.id}
        for field in ("ipConfigurations", "frontendIPConfigurations"):
            for configuration in user.props.get(field, ()):
                if str(dig(configuration, "properties.publicIPAddress.id")).lower() == address.key:
                    outputs["ipConfiguration"] = {"id": configuration["id"]}
    return address.body | {"properties": address.props | outputs}


def host(address: Resource) -> str:
    """Returns the loopback address that stands for it. An IPv6 address with no label has none."""
    own = str(address.props.get("ipAddress", ""))
    return str(dig(address.props, "dnsSettings.fqdn") or (own if own.startswith("127.") else ""))


def _set_dns_name(cloud: Cloud, address: Resource, before: Resource | None) -> str:
    settings = without(vnets.inputs(address.props.pop("dnsSettings", None)), ["fqdn"])
    if not (label := settings.get("domainNameLabel")):
        return ""
    if not re.fullmatch(_LABEL, str(label)):
        message = f"The domain name label {label} is invalid. It must match {_LABEL}."
        raise refused("InvalidDomainNameLabel", message)
    record = f"{label}.{address.body['location']}.cloudapp.azure.com"
    if cloud.resources.claimed(record, by_other_than=address):
        message = f"DNS record {record} is already used by another public IP."
        raise refused("DnsRecordInUse", message)
    if before and record in before.hidden["claims"]:
        fqdn = str(before.props["dnsSettings"]["fqdn"])
    else:
        fqdn = _loopback(cloud, address, record)
    address.props["dnsSettings"] = settings | {"fqdn": fqdn}
    address.hidden["claims"] = [record, fqdn]
    return fqdn


def _loopback(cloud: Cloud, address: Resource, name: str) -> str:
    """Returns a free address outside 127.0.0.0/16, where the machine's own services listen.

    It is derived from the simulator's stored key. So a name that is used again gets the same
    address, and two simulators on one machine give it different ones.
    """

    def candidate(attempt: int) -> str:
        digest = hmac.digest(cloud.signing_key.encode(), f"{attempt} {name}".encode(), "sha256")
        return f"127.{1 + digest[0] % 254}.{digest[1]}.{1 + digest[2] % 254}"

    candidates = map(candidate, itertools.count())
    return next(c for c in candidates if not cloud.resources.claimed(c, by_other_than=address))


@operations.on_finish("public_ip_put")
def _assign(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    targets[0].props["ipAddress"] = targets[0].hidden["address"]
