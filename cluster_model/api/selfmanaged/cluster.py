# ruff: noqa: N815
"""AzureCluster: the resource group, the network and the load balancers of a cluster."""

from typing import Annotated, Literal

from cluster_model.api.cel import has_path
from cluster_model.api.markers import (
    NOT_EMPTY,
    Block,
    Immutable,
    Rule,
    TransitionRule,
    between,
    max_length,
)
from cluster_model.api.network import CEL_NAME, CEL_SUBSCRIPTION
from cluster_model.api.selfmanaged.network import Network, PublicIp, Subnet
from cluster_model.api.shape import Atomic
from cluster_model.api.values import (
    Cloud,
    Endpoint,
    GroupName,
    Labels,
    Location,
    Name,
    ObjectReference,
    Quantity,
    Tags,
)

Count = Annotated[int, between(0)]


class Bastion(Block):
    name: Name | None = None
    """The host's name."""
    sku: Literal["Basic", "Standard"] = "Basic"
    """The host's SKU."""
    enableTunneling: bool = False
    """Let native clients connect."""
    publicIP: PublicIp | None = None
    """The host's public IP address."""
    subnet: Subnet | None = None
    """The host's subnet, with the fields of an entry of networkSpec.subnets."""


class BastionSpec(Block):
    azureBastion: Annotated[Bastion | None, Atomic()] = None
    """An Azure Bastion host."""


class ExtendedLocation(Block):
    name: Name
    """The edge zone."""
    type: Literal["EdgeZone"]
    """Always EdgeZone."""


class BackOffs(Block):
    cloudProviderBackoff: bool | None = None
    """Retry failed calls."""
    cloudProviderBackoffRetries: Count | None = None
    """The most retries."""
    cloudProviderBackoffExponent: Quantity | None = None
    """The factor by which the wait grows."""
    cloudProviderBackoffDuration: Count | None = None
    """The first wait, in seconds."""
    cloudProviderBackoffJitter: Quantity | None = None
    """The random part of a wait."""


class RateLimitConfig(Block):
    cloudProviderRateLimit: bool | None = None
    """Limit the rate of calls."""
    cloudProviderRateLimitQPS: Quantity | None = None
    """Reads a second."""
    cloudProviderRateLimitBucket: Count | None = None
    """The most reads in a burst."""
    cloudProviderRateLimitQPSWrite: Quantity | None = None
    """Writes a second."""
    cloudProviderRateLimitBucketWrite: Count | None = None
    """The most writes in a burst."""


class RateLimit(Block):
    name: Literal[
        "defaultRateLimit",
        "routeRateLimit",
        "subnetsRateLimit",
        "interfaceRateLimit",
        "routeTableRateLimit",
        "loadBalancerRateLimit",
        "publicIPAddressRateLimit",
        "securityGroupRateLimit",
        "virtualMachineRateLimit",
        "storageAccountRateLimit",
        "diskRateLimit",
        "snapshotRateLimit",
        "virtualMachineScaleSetRateLimit",
        "virtualMachineSizesRateLimit",
        "availabilitySetRateLimit",
    ]
    """The calls that it limits."""
    config: RateLimitConfig | None = None
    """The limit."""


class CloudProviderOverrides(Block):
    rateLimits: Annotated[list[RateLimit] | None, max_length(32)] = None
    """Limits on the cloud provider's calls to Azure."""
    backOffs: BackOffs | None = None
    """How the cloud provider retries."""


class FailureDomain(Block):
    controlPlane: bool | None = None
    """Whether control plane machines may be placed in the zone."""
    attributes: Labels | None = None
    """Not used."""


class AzureClusterSpec(Block):
    location: Annotated[Location, NOT_EMPTY, Immutable(ignoring=" ")]
    """The Azure region."""
    subscriptionID: Annotated[Name | None, Immutable((CEL_SUBSCRIPTION,), cleared=())] = None
    """The Azure subscription. By default, the one that the operator has set."""
    resourceGroup: Annotated[GroupName | None, Immutable((CEL_NAME,))] = None
    """The resource group, which is created if it is missing. By default, NAME."""
    azureEnvironment: Annotated[Cloud | None, Immutable(("'azurepubliccloud'",))] = None
    """The Azure cloud. By default, AzurePublicCloud."""
    identityRef: ObjectReference | None = None
    """The AzureClusterIdentity with which Azure is called, for the machines too. Without it the
    worker's own identity is used, if the operator allows that."""
    additionalTags: Tags | None = None
    """Tags for every resource, those of the machines included."""
    networkSpec: Network | None = None
    """The network and the load balancers."""
    controlPlaneEnabled: bool = True
    """If false, the API server gets no load balancer or subnet, and its provider sets the
    endpoint."""
    controlPlaneEndpoint: Endpoint | None = None
    """The API server's endpoint. Set by aksflow, unless it is set already. The load balancer
    listens on this port."""
    failureDomains: Annotated[dict[str, FailureDomain] | None, max_length(32)] = None
    """By zone. A zone that is listed takes control plane machines only with `controlPlane: true`.
    Any other zone of the region takes them."""
    cloudProviderConfigOverrides: CloudProviderOverrides | None = None
    """Settings for the cloud provider's azure.json."""
    bastionSpec: BastionSpec | None = None
    """A jump host."""
    extendedLocation: ExtendedLocation | None = None
    """An edge zone."""


NAME_RULE = Rule(
    "self.metadata.name.matches('^[a-z0-9][-a-z0-9]{0,42}[a-z0-9]$')",
    "must be 2 to 44 lower-case letters, digits and hyphens, as Azure's names are made from it",
    "metadata.name",
)


def _named(*suffixes: str) -> Immutable:
    """An immutable name, whose default is the object's name with one of these suffixes."""
    return Immutable(tuple(f"{CEL_NAME} + '{suffix}'" for suffix in suffixes))


def _outbound(field: str, suffix: str) -> dict[str, Immutable]:
    """The immutable fields of an outbound load balancer, which may itself be added and removed."""
    exists = " && ".join(
        has_path(f"{root}.spec", f"networkSpec.{field}") for root in ("self", "oldSelf")
    )
    defaults = {
        "name": _named(suffix).unset,
        "idleTimeoutInMinutes": ("4",),
        "availabilityZones": (),
    }
    return {
        f"networkSpec.{field}.{name}": Immutable(unset, once=exists)
        for name, unset in defaults.items()
    }


_GROUP = "(has(self.spec.resourceGroup) ? self.spec.resourceGroup.lowerAscii() : '')"
_ONCE_GIVEN = Immutable(may_set=True, may_clear=True)
IMMUTABLE = {
    "cloudProviderConfigOverrides": Immutable(),
    "networkSpec.vnet.name": _named("-vnet"),
    "networkSpec.vnet.resourceGroup": Immutable((CEL_NAME, _GROUP)),
    "networkSpec.subnets[].cidrBlocks": _ONCE_GIVEN,
    "networkSpec.subnets[].securityGroup.name": _named("-controlplane-nsg", "-node-nsg", "-nsg"),
    "networkSpec.subnets[].routeTable.name": _ONCE_GIVEN,
    "networkSpec.subnets[].natGateway.name": _ONCE_GIVEN,
    "networkSpec.apiServerLB.name": _named("-public-lb", "-internal-lb"),
    "networkSpec.apiServerLB.type": Immutable(("'public'",)),
    "networkSpec.apiServerLB.idleTimeoutInMinutes": Immutable(("4",)),
    "networkSpec.apiServerLB.availabilityZones": Immutable(),
    **_outbound("nodeOutboundLB", ""),
    **_outbound("controlPlaneOutboundLB", "-outbound-lb"),
    "networkSpec.privateDNSZone": Immutable(("'system'",)),
    "networkSpec.privateDNSZoneName": _named(".capz.io"),
    "networkSpec.privateDNSZoneResourceGroup": Immutable((CEL_NAME, _GROUP)),
}


def _endpoint_stays(name: str, empty: str) -> TransitionRule:
    path = f"spec.controlPlaneEndpoint.{name}"
    return TransitionRule(
        path,
        f"!({has_path('oldSelf', path)}) || oldSelf.{path} == {empty}"
        f" || {has_path('self', path)} && self.{path} == oldSelf.{path}",
        "cannot change once it is set, since the cluster's certificates and kubeconfigs name it",
    )


def _frontend_stays(name: str, default: str) -> TransitionRule:
    """Each value other than the default must be in both the old and the new frontends."""
    path = "spec.networkSpec.apiServerLB.frontendIPs"

    def is_within(one: str, other: str) -> str:
        return (
            f"(!({has_path(one, path)}) || {one}.{path}.all(a, !({has_path('a', name)})"
            f" || a.{name} == '' || a.{name} == usual || {has_path(other, path)}"
            f" && {other}.{path}.exists(b, {has_path('b', name)} && a.{name} == b.{name})))"
        )

    return TransitionRule(
        path,
        f"[{default}].all(usual, {is_within('self', 'oldSelf')} && {is_within('oldSelf', 'self')})",
        f"{name} cannot change once the cluster exists, since it is the API server's address",
    )


_HOST = "spec.controlPlaneEndpoint.host"
TRANSITION_RULES = (
    _endpoint_stays("host", "''"),
    _endpoint_stays("port", "0"),
    _frontend_stays("privateIP", "'10.0.0.100'"),
    _frontend_stays("publicIP.name", f"'pip-' + {CEL_NAME} + '-apiserver'"),
    _frontend_stays("publicIP.dnsName", f"{has_path('oldSelf', _HOST)} ? oldSelf.{_HOST} : ''"),
)
