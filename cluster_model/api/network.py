# ruff: noqa: N815
"""The virtual network, its subnet, and how traffic enters and leaves the cluster."""

from typing import Annotated

from cluster_model.api.arm import ids
from cluster_model.api.markers import (
    NOT_EMPTY,
    ArmField,
    Block,
    Immutable,
    ListMapKey,
    Matches,
    Rule,
    Unremovable,
    between,
    max_length,
)
from cluster_model.api.values import (
    Address,
    ArmId,
    Cidr,
    GroupName,
    Location,
    Name,
    Short,
)

VNET_CIDR, OVERLAY_VNET_CIDR = "10.0.0.0/8", "10.224.0.0/12"
SUBNET_CIDR, OVERLAY_SUBNET_CIDR = "10.240.0.0/16", "10.224.0.0/16"

VNET_IPV6_CIDR, SUBNET_IPV6_CIDR = "fd00:10::/48", "fd00:10::/64"

Ipv6Cidr = Annotated[
    Cidr, Matches(r"[0-9A-Fa-f]*:[0-9A-Fa-f:]*/\d+", "an IPv6 range such as fd00::/64")
]

_IS_DUAL_STACK = "has(oldSelf.spec.ipFamilies) && size(oldSelf.spec.ipFamilies) > 1"

# Defaults in CEL. Once the cluster exists, its ID shows the resolved subscription and group.
_ID = "oldSelf.status.resourceID.lowerAscii()"
CEL_NAME = "self.metadata.name"
CEL_SUBSCRIPTION = f"{_ID}.find('/subscriptions/[^/]+').replace('/subscriptions/', '')"
CEL_GROUP = f"{_ID}.find('/resourcegroups/[^/]+').replace('/resourcegroups/', '')"
CEL_NAME_IN_AZURE = f"{_ID}.find('[^/]+$')"


def _default_range(plain: str, overlay: str) -> Immutable:
    return Immutable((f"'{plain}'", f"(has(oldSelf.spec.networkPluginMode) ? '{overlay}' : '')"))


def _ipv6_range(default: str) -> Immutable:
    """The range may be chosen until the cluster is dual stack."""
    return Immutable((f"'{default}'",), once=_IS_DUAL_STACK)


class ServiceEndpoint(Block):
    service: Annotated[Short, NOT_EMPTY, ArmField()]
    """The service, such as Microsoft.Storage."""
    locations: Annotated[list[Short], max_length(100), ArmField()]
    """The regions in which the service is reached, or `*` for all. Azure may change
    this list, so it is sent but not compared."""


class PrivateLinkConnection(Block):
    name: Annotated[Name | None, ArmField()] = None
    """The connection's name. By default, the endpoint's."""
    privateLinkServiceID: Annotated[ArmId, NOT_EMPTY, ArmField("properties.privateLinkServiceId")]
    """The resource to connect to."""
    groupIDs: Annotated[list[Short] | None, max_length(32), ArmField("properties.groupIds")] = None
    """The subresources to reach, such as blob."""
    requestMessage: Annotated[
        str | None, max_length(140), ArmField("properties.requestMessage")
    ] = None
    """A message for whoever approves the connection."""


class BasePrivateEndpoint(Block):
    """The fields that CAPZ has."""

    name: Annotated[Name, NOT_EMPTY]
    """The endpoint's name."""
    location: Annotated[Location | None, Immutable(may_set=True, may_clear=True, ignoring=" ")] = (
        None
    )
    """The endpoint's region. By default, the cluster's."""
    customNetworkInterfaceName: Annotated[Name | None, ArmField()] = None
    """The name of the endpoint's network interface."""
    privateIPAddresses: Annotated[
        list[Annotated[Address, NOT_EMPTY]] | None,
        max_length(32),
    ] = None
    """Static IP addresses, inside the subnet."""
    applicationSecurityGroups: Annotated[
        list[ArmId] | None, max_length(10), ArmField(convert=ids)
    ] = None
    """The application security groups that the endpoint joins."""
    manualApproval: bool | None = None
    """Ask the other resource's owner to approve the connections."""
    privateLinkServiceConnections: Annotated[
        list[PrivateLinkConnection], NOT_EMPTY, max_length(8), ArmField()
    ]
    """What the endpoint connects to."""


class PrivateEndpoint(BasePrivateEndpoint):
    name: Annotated[Name, NOT_EMPTY]
    """The endpoint's name. It is created in the network's resource group."""
    memberNames: Annotated[list[Annotated[Short, NOT_EMPTY]] | None, max_length(32)] = None
    """The member of the service that each static address is for, in the same order, as
    `az network private-link-resource list` shows them. By default, the connection's group ID, or
    `default` for a key vault."""

    rules = (
        Rule(
            "!has(self.memberNames) || has(self.privateIPAddresses)"
            " && size(self.memberNames) == size(self.privateIPAddresses)",
            "needs one entry for each of privateIPAddresses",
            "memberNames",
        ),
    )


class Subnet(Block):
    name: Annotated[Name | None, Immutable((CEL_NAME,))] = None
    """The subnet's name. By default, the control plane's."""
    cidrBlock: Annotated[Cidr, _default_range(SUBNET_CIDR, OVERLAY_SUBNET_CIDR)] = SUBNET_CIDR
    """The range of a subnet that aksflow creates. With overlay networking and no subnet block, it
    is 10.224.0.0/16."""
    ipv6CidrBlock: Annotated[Ipv6Cidr | None, _ipv6_range(SUBNET_IPV6_CIDR)] = None
    """With dual stack, the /64 that aksflow gives its own subnet. By default, fd00:10::/64."""
    serviceEndpoints: Annotated[
        list[ServiceEndpoint] | None, max_length(64), ListMapKey("service"), ArmField()
    ] = None
    """Azure services that are reached over Azure's backbone."""
    privateEndpoints: Annotated[
        list[PrivateEndpoint] | None, max_length(64), ListMapKey("name")
    ] = None
    """Private endpoints to create in the subnet."""

    rules = (
        Rule(
            "!has(self.privateEndpoints) || !isCIDR(self.cidrBlock) || self.privateEndpoints.all(e,"
            " !has(e.privateIPAddresses) || e.privateIPAddresses.all(a,"
            " !isIP(a) || cidr(self.cidrBlock).containsIP(a)))",
            "every address in privateIPAddresses must be inside the subnet's cidrBlock",
            "privateEndpoints",
        ),
    )


class PodSubnet(Block):
    name: Annotated[Name, NOT_EMPTY, Immutable()]
    """The subnet's name. An existing subnet is used as is."""
    cidrBlock: Annotated[Cidr, Immutable()]
    """Its range, if aksflow creates it."""


class VirtualNetwork(Block):
    managedByAKS: Annotated[bool | None, Immutable(("false",))] = None
    """Let AKS create the network, in the node resource group, instead of aksflow."""
    name: Annotated[Name | None, Immutable((CEL_NAME,))] = None
    """The network's name. By default, the control plane's. An existing network is used as is."""
    resourceGroup: Annotated[GroupName | None, Immutable((CEL_GROUP,))] = None
    """The network's resource group. By default, the cluster's."""
    cidrBlock: Annotated[Cidr, _default_range(VNET_CIDR, OVERLAY_VNET_CIDR)] = VNET_CIDR
    """The range of a network that aksflow creates. With overlay networking and no virtualNetwork
    block, it is 10.224.0.0/12."""
    ipv6CidrBlock: Annotated[Ipv6Cidr | None, _ipv6_range(VNET_IPV6_CIDR)] = None
    """With dual stack, the IPv6 range that aksflow gives its own network. By default,
    fd00:10::/48."""
    subnet: Subnet | None = None
    """The subnet of the nodes."""
    podSubnet: PodSubnet | None = None
    """A subnet from which pods take their addresses, for Azure CNI without overlay."""

    rules = (
        Rule(
            "!has(self.managedByAKS) || !self.managedByAKS || !has(self.name)"
            f" && !has(self.resourceGroup) && !has(self.subnet) && self.cidrBlock == '{VNET_CIDR}'",
            "lets AKS create the network; remove name, resourceGroup, cidrBlock and subnet",
            "managedByAKS",
        ),
        Rule(
            "!has(self.managedByAKS) || !self.managedByAKS"
            " || !has(self.podSubnet) && !has(self.ipv6CidrBlock)",
            "lets AKS create the network; remove podSubnet and ipv6CidrBlock",
            "managedByAKS",
        ),
        Rule(
            f"!has(self.ipv6CidrBlock) || self.ipv6CidrBlock == '{VNET_IPV6_CIDR}'"
            " || has(self.subnet) && has(self.subnet.ipv6CidrBlock)",
            "needs subnet.ipv6CidrBlock too; set it to a /64 inside this range",
            "ipv6CidrBlock",
        ),
    )


class LoadBalancerProfile(Block):
    managedOutboundIPs: Annotated[
        int | None, between(1, 100), ArmField("managedOutboundIPs.count")
    ] = None
    """How many outbound IP addresses AKS creates."""
    outboundIPPrefixes: Annotated[
        list[ArmId] | None,
        max_length(100),
        ArmField("outboundIPPrefixes.publicIPPrefixes", lambda given: ids(given) or None),
    ] = None
    """Your own public IP prefixes for outbound traffic."""
    outboundIPs: Annotated[
        list[ArmId] | None,
        max_length(100),
        ArmField("outboundIPs.publicIPs", lambda given: ids(given) or None),
    ] = None
    """Your own public IP addresses for outbound traffic."""
    allocatedOutboundPorts: Annotated[int | None, between(0, 64000), ArmField()] = None
    """SNAT ports for each node. With 0, Azure allocates them."""
    idleTimeoutInMinutes: Annotated[int | None, between(4, 120), ArmField()] = None
    """How long an idle outbound flow is kept."""

    rules = (
        Rule(
            "[has(self.managedOutboundIPs), has(self.outboundIPs) && size(self.outboundIPs) > 0,"
            " has(self.outboundIPPrefixes) && size(self.outboundIPPrefixes) > 0]"
            ".filter(given, given).size() <= 1",
            "takes only one of managedOutboundIPs, outboundIPs and outboundIPPrefixes",
        ),
    )


class ApiServerAccessProfile(Block):
    authorizedIPRanges: Annotated[list[Cidr] | None, max_length(2000), ArmField()] = None
    """The only ranges from which the API server can be reached. Any other range in Azure is drift,
    unless this is empty."""
    enablePrivateCluster: Annotated[bool | None, ArmField()] = None
    """Give the API server a private address only."""
    enablePrivateClusterPublicFQDN: Annotated[
        bool | None, Unremovable("set it to false instead"), ArmField()
    ] = None
    """Also publish a public name for the private address."""
    privateDNSZone: Annotated[
        str | None,
        max_length(1024),
        Matches(
            r"(?i:system|none|/[^?%#\s]+/privatednszones/"
            r"([-a-z0-9]{1,32}\.)?private(link)?\.[a-z0-9]+\.(azmk8s\.io|cx\.[a-z.]+))",
            "System, None or the ID of a zone named [SUBZONE.]privatelink.REGION.azmk8s.io",
        ),
        ArmField(),
    ] = None
    """The DNS zone of a private cluster: System, None or a zone's ID."""

    rules = (
        Rule(
            "!has(self.privateDNSZone) || !self.privateDNSZone.startsWith('/')"
            " || has(self.enablePrivateCluster) && self.enablePrivateCluster",
            "a custom zone needs enablePrivateCluster: true",
            "privateDNSZone",
        ),
    )


class HttpProxyConfig(Block):
    enabled: Annotated[bool | None, ArmField()] = None
    """False stops using the proxy. By default it is used."""
    httpProxy: Annotated[str | None, ArmField()] = None
    """The proxy for HTTP."""
    httpsProxy: Annotated[str | None, ArmField()] = None
    """The proxy for HTTPS."""
    noProxy: Annotated[list[Short] | None, max_length(256), ArmField()] = None
    """Hosts and ranges that are reached directly."""
    trustedCa: Annotated[str | None, max_length(131072), ArmField()] = None
    """The proxy's CA certificate, as base64 of PEM."""
