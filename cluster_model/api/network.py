# ruff: noqa: N815
"""The virtual network, its subnet, and how traffic enters and leaves the cluster."""

from typing import Annotated

from cluster_model.api.arm import ids
from cluster_model.api.marks import FILLED, Arm, Block, Frozen, Keyed, Matches, Rule, between, most
from cluster_model.api.values import (
    Address,
    ArmId,
    Cidr,
    GroupName,
    Location,
    Name,
    Short,
    inside,
)
from cluster_model.wire import Json

VNET_CIDR, OVERLAY_VNET_CIDR = "10.0.0.0/8", "10.224.0.0/12"
SUBNET_CIDR, OVERLAY_SUBNET_CIDR = "10.240.0.0/16", "10.224.0.0/16"

# Defaults in CEL. Once the cluster exists, its ID shows what the subscription and group came to.
_ID = "oldSelf.status.resourceID.lowerAscii()"
ITS_NAME = "self.metadata.name"
ITS_SUBSCRIPTION = f"{_ID}.find('/subscriptions/[^/]+').replace('/subscriptions/', '')"
ITS_GROUP = f"{_ID}.find('/resourcegroups/[^/]+').replace('/resourcegroups/', '')"


def _default_range(plain: str, overlay: str) -> Frozen:
    return Frozen((f"'{plain}'", f"(has(oldSelf.spec.networkPluginMode) ? '{overlay}' : '')"))


def _ip_configurations(addresses: list[str]) -> list[Json]:
    return [
        {"name": f"ipconfig{number}", "properties": {"privateIPAddress": address}}
        for number, address in enumerate(sorted(addresses), 1)
    ]


class ServiceEndpoint(Block):
    service: Annotated[Short, FILLED, Arm()]
    """The service, such as Microsoft.Storage."""
    locations: Annotated[list[Short], most(100), Arm()]
    """The regions in which the service is reached, or `*` for all. Azure has the last word on
    these, so they are sent but not compared."""


class PrivateLinkConnection(Block):
    name: Annotated[Name | None, Arm()] = None
    """The connection's name. By default, the endpoint's."""
    privateLinkServiceID: Annotated[ArmId, FILLED, Arm("properties.privateLinkServiceId")]
    """The resource to connect to."""
    groupIDs: Annotated[list[Short] | None, most(32), Arm("properties.groupIds")] = None
    """The parts of that resource to reach, such as blob."""
    requestMessage: Annotated[str | None, most(140), Arm("properties.requestMessage")] = None
    """A message for whoever approves the connection."""


class PrivateEndpoint(Block):
    name: Annotated[Name, FILLED]
    """The endpoint's name. It is made in the network's resource group."""
    location: Annotated[Location | None, Frozen(may_set=True, may_clear=True, ignoring=" ")] = None
    """The endpoint's region. By default, the cluster's."""
    customNetworkInterfaceName: Annotated[Name | None, Arm()] = None
    """The name of the endpoint's network interface."""
    privateIPAddresses: Annotated[
        list[Annotated[Address, FILLED]] | None,
        most(32),
        Arm("ipConfigurations", _ip_configurations),
    ] = None
    """Fixed addresses, inside the subnet."""
    applicationSecurityGroups: Annotated[list[ArmId] | None, most(10), Arm(convert=ids)] = None
    """The application security groups that the endpoint joins."""
    manualApproval: bool | None = None
    """Ask the other resource's owner to approve the connections."""
    privateLinkServiceConnections: Annotated[list[PrivateLinkConnection], FILLED, most(8), Arm()]
    """What the endpoint connects to."""


class Subnet(Block):
    name: Annotated[Name | None, Frozen((ITS_NAME,))] = None
    """The subnet's name. By default, the control plane's."""
    cidrBlock: Annotated[Cidr, _default_range(SUBNET_CIDR, OVERLAY_SUBNET_CIDR)] = SUBNET_CIDR
    """The range of a subnet that aksflow makes. With overlay networking and no subnet block, it
    is 10.224.0.0/16."""
    serviceEndpoints: Annotated[list[ServiceEndpoint] | None, most(64), Keyed("service"), Arm()] = (
        None
    )
    """Azure services that are reached over Azure's backbone."""
    privateEndpoints: Annotated[list[PrivateEndpoint] | None, most(64), Keyed("name")] = None
    """Private endpoints to make in the subnet."""

    rules = (
        Rule(
            "!has(self.privateEndpoints) || !isCIDR(self.cidrBlock) || self.privateEndpoints.all(e,"
            " !has(e.privateIPAddresses) || e.privateIPAddresses.all(a,"
            " !isIP(a) || cidr(self.cidrBlock).containsIP(a)))",
            lambda s: all(
                inside(address, s.cidrBlock)
                for endpoint in s.privateEndpoints or ()
                for address in endpoint.privateIPAddresses or ()
            ),
            "every address in privateIPAddresses must be inside the subnet's cidrBlock",
            "privateEndpoints",
        ),
    )


class VirtualNetwork(Block):
    managedByAKS: Annotated[bool | None, Frozen(("false",))] = None
    """Let AKS make the network, in the node resource group. aksflow then makes none."""
    name: Annotated[Name | None, Frozen((ITS_NAME,))] = None
    """The network's name. By default, the control plane's. One that exists is used as it is."""
    resourceGroup: Annotated[GroupName | None, Frozen((ITS_GROUP,))] = None
    """The network's resource group. By default, the cluster's."""
    cidrBlock: Annotated[Cidr, _default_range(VNET_CIDR, OVERLAY_VNET_CIDR)] = VNET_CIDR
    """The range of a network that aksflow makes. With overlay networking and no virtualNetwork
    block, it is 10.224.0.0/12."""
    subnet: Subnet | None = None
    """The subnet of the nodes."""

    rules = (
        Rule(
            "!has(self.managedByAKS) || !self.managedByAKS || !has(self.name)"
            f" && !has(self.resourceGroup) && !has(self.subnet) && self.cidrBlock == '{VNET_CIDR}'",
            lambda v: (
                not v.managedByAKS
                or (v.name, v.resourceGroup, v.subnet, v.cidrBlock) == (None, None, None, VNET_CIDR)
            ),
            "leaves the whole network to AKS; remove name, resourceGroup, cidrBlock and subnet",
            "managedByAKS",
        ),
    )


class LoadBalancerProfile(Block):
    managedOutboundIPs: Annotated[int | None, between(1, 100), Arm("managedOutboundIPs.count")] = (
        None
    )
    """How many outbound addresses AKS makes."""
    outboundIPPrefixes: Annotated[
        list[ArmId] | None,
        most(100),
        Arm("outboundIPPrefixes.publicIPPrefixes", lambda given: ids(given) or None),
    ] = None
    """Your own public IP prefixes for outbound traffic."""
    outboundIPs: Annotated[
        list[ArmId] | None,
        most(100),
        Arm("outboundIPs.publicIPs", lambda given: ids(given) or None),
    ] = None
    """Your own public IP addresses for outbound traffic."""
    allocatedOutboundPorts: Annotated[int | None, between(0, 64000), Arm()] = None
    """SNAT ports for each node. With 0, Azure allots them."""
    idleTimeoutInMinutes: Annotated[int | None, between(4, 120), Arm()] = None
    """How long an idle outbound flow is kept."""

    rules = (
        Rule(
            "[has(self.managedOutboundIPs), has(self.outboundIPs) && size(self.outboundIPs) > 0,"
            " has(self.outboundIPPrefixes) && size(self.outboundIPPrefixes) > 0]"
            ".filter(given, given).size() <= 1",
            lambda p: (
                sum(map(bool, (p.managedOutboundIPs, p.outboundIPs, p.outboundIPPrefixes))) <= 1
            ),
            "takes only one of managedOutboundIPs, outboundIPs and outboundIPPrefixes",
        ),
    )


class ApiServerAccessProfile(Block):
    authorizedIPRanges: Annotated[list[Cidr] | None, most(2000), Arm()] = None
    """The only ranges from which the API server can be reached. Any other range in Azure is drift,
    unless this is empty."""
    enablePrivateCluster: Annotated[bool | None, Frozen(("false",)), Arm()] = None
    """Give the API server a private address only."""
    enablePrivateClusterPublicFQDN: Annotated[bool | None, Frozen(("false",)), Arm()] = None
    """Also publish a public name for the private address."""
    privateDNSZone: Annotated[
        str | None,
        most(1024),
        Matches(
            r"(?i:system|none|/[^?%#\s]+/privatednszones/"
            r"([-a-z0-9]{1,32}\.)?private(link)?\.[a-z0-9]+\.(azmk8s\.io|cx\.[a-z.]+))",
            "System, None or the ID of a zone named [SUBZONE.]privatelink.REGION.azmk8s.io",
        ),
        Frozen(("'system'",)),
        Arm(),
    ] = None
    """The DNS zone of a private cluster: System, None or a zone's ID."""

    rules = (
        Rule(
            "!has(self.privateDNSZone) || !self.privateDNSZone.startsWith('/')"
            " || has(self.enablePrivateCluster) && self.enablePrivateCluster",
            lambda p: not (p.privateDNSZone or "").startswith("/") or p.enablePrivateCluster,
            "a zone of your own needs enablePrivateCluster: true",
            "privateDNSZone",
        ),
    )


class HttpProxyConfig(Block):
    httpProxy: Annotated[str | None, Arm()] = None
    """The proxy for HTTP."""
    httpsProxy: Annotated[str | None, Arm()] = None
    """The proxy for HTTPS."""
    noProxy: Annotated[list[Short] | None, most(256), Arm()] = None
    """Hosts and ranges that are reached directly."""
    trustedCa: Annotated[str | None, most(131072), Arm()] = None
    """The proxy's CA certificate, as base64 of PEM."""
