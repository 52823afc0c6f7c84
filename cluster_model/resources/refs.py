"""Addresses of Azure resources, kept in parts so that a user's text is never parsed as a path."""

from enum import StrEnum
from typing import Self

from cluster_model.wire import Wire


class Kind(StrEnum):
    """The resource types that we manage. Each value is what a person would call it."""

    GROUP = "resource group"
    VNET = "virtual network"
    SUBNET = "subnet"
    CLUSTER = "managed cluster"
    POOL = "pool"
    PRIVATE_ENDPOINT = "private endpoint"
    FLEET_MEMBER = "fleet member"
    EXTENSION = "extension"
    MAINTENANCE = "maintenance window"


_CLUSTER = "/providers/Microsoft.ContainerService/managedClusters/{}"
_VNET = "/providers/Microsoft.Network/virtualNetworks/{}"
_PATHS = {
    Kind.GROUP: "",
    Kind.VNET: _VNET,
    Kind.SUBNET: _VNET + "/subnets/{}",
    Kind.CLUSTER: _CLUSTER,
    Kind.POOL: _CLUSTER + "/agentPools/{}",
    Kind.PRIVATE_ENDPOINT: "/providers/Microsoft.Network/privateEndpoints/{}",
    Kind.FLEET_MEMBER: "/providers/Microsoft.ContainerService/fleets/{}/members/{}",
    Kind.EXTENSION: _CLUSTER + "/providers/Microsoft.KubernetesConfiguration/extensions/{}",
    Kind.MAINTENANCE: _CLUSTER + "/maintenanceConfigurations/{}",
}
_PARENTS = {
    Kind.SUBNET: Kind.VNET,
    Kind.POOL: Kind.CLUSTER,
    Kind.EXTENSION: Kind.CLUSTER,
    Kind.MAINTENANCE: Kind.CLUSTER,
}


class Ref(Wire):
    kind: Kind
    subscription: str
    group: str
    names: tuple[str, ...] = ()
    """Outermost first: (cluster, pool), (vnet, subnet), (fleet, member). Empty for a group."""

    @property
    def name(self) -> str:
        return self.names[-1] if self.names else self.group

    @property
    def id(self) -> str:
        path = _PATHS[self.kind].format(*self.names)
        return f"/subscriptions/{self.subscription}/resourceGroups/{self.group}{path}"

    @property
    def key(self) -> str:
        """The ID as Azure compares it."""
        return self.id.lower()

    @property
    def parent(self) -> Self:
        """The cluster of a pool, the network of a subnet, otherwise the resource group."""
        kind = _PARENTS.get(self.kind, Kind.GROUP)
        names = () if kind is Kind.GROUP else self.names[:-1]
        return self.model_copy(update={"kind": kind, "names": names})

    def child(self, kind: Kind, name: str) -> Self:
        return self.model_copy(update={"kind": kind, "names": (*self.names, name)})

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
