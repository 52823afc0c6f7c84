"""The kinds that an entry can have, and how each differs from its ARM resource."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from cluster_model.api import values
from cluster_model.api.markers import Matches, Rule
from cluster_model.api.overlay import CLUSTER_OVERLAY, IN_HISTORY, Overlay
from cluster_model.contract.declared import ADMIN_KUBECONFIG, USER_KUBECONFIG
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.types import TYPES

ANY_OWNER = "*"
_AKS, _NETWORK = "containerservice.azure.com", "network.azure.com"
_IDENTITY = "managedidentity.azure.com"
_TAGGED = ("location", "tags")
_IDENTITY_VALUES = {name: f"properties.{name}" for name in ("clientId", "principalId", "tenantId")}
_FIELD_TYPES: dict[str, Matches | Rule | type] = {
    "location": values.LOCATION,
    "properties.addressPrefix": str,
    "properties.addressPrefixes": list,
    "properties.addressSpace.addressPrefixes": list,
    "properties.configurationSettings.*": str,
    "properties.maintenanceWindow.startDate": str,
    "properties.serviceEndpoints": Rule(
        "self.all(each, has(each.service))", "must be a list of objects, each with a service"
    ),
}
"""The fields that the engine reads, beside those of a cluster and a pool."""


@dataclass(frozen=True, eq=False)
class EntryKind:
    name: str
    group: str
    kind: Kind
    version: str
    """One that is known to work, for messages and for new manifests."""
    owner: str = "ResourceGroup"
    """The kind that `spec.owner.name` names. Empty if it has no owner."""
    top: tuple[str, ...] = ()
    """The fields of its spec that ARM has at the top level. The rest are under `properties`."""
    flattened: tuple[str, ...] = ()
    """Lists whose items have `name` and `properties` in ARM, and are flat here."""
    secret_fields: tuple[str, ...] = ()
    """Fields that name one key of a Secret."""
    secret_maps: tuple[str, ...] = ()
    """Fields that name a Secret, and stand for all of its keys."""
    exports: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """`Export.source`, by the section and the field of `operatorSpec` that ask for it."""
    refused: Mapping[str, str] = field(default_factory=dict)
    """Why a field may not be set, with the fix."""

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}"

    @cached_property
    def validator(self) -> Overlay:
        """Checks the ARM body, so that it holds no secret and nothing that the engine misreads."""
        is_aks = self.kind in (Kind.CLUSTER, Kind.POOL)
        shared = {
            path: expected
            for path, expected in CLUSTER_OVERLAY.read.items()
            if is_aks or not path.startswith("sku.")
        }
        refused = {**dict.fromkeys(self.secret_fields, IN_HISTORY), **self.refused}
        return Overlay(
            top=("properties", *self.top),
            tags=".".join(TYPES[self.kind].tags),
            forbidden={f"properties.{name}": why for name, why in refused.items()},
            read=shared | _FIELD_TYPES,
        )


GROUP = EntryKind(
    "ResourceGroup",
    "resources.azure.com",
    Kind.GROUP,
    "v1api20200601",
    owner="",
    top=(*_TAGGED, "managedBy"),
)
CLUSTER = EntryKind(
    "ManagedCluster",
    _AKS,
    Kind.CLUSTER,
    "v1api20240901",
    top=(*_TAGGED, "extendedLocation", "identity", "kind", "sku"),
    secret_fields=("servicePrincipalProfile.secret", "windowsProfile.adminPassword"),
    exports={
        "secrets": {name: name for name in (ADMIN_KUBECONFIG, USER_KUBECONFIG)},
        "configMaps": {"oidcIssuerProfile": "properties.oidcIssuerProfile.issuerURL"},
    },
    refused={
        "aadProfile.serverAppSecret": IN_HISTORY,
        "agentPoolProfiles": "declare each pool as a MachinePool and an AzureASOManagedMachinePool",
        "currentKubernetesVersion": "Azure reports it; remove it",
        "powerState": "use the annotation aksflow.io/power-state on the control plane",
    },
)
POOL = EntryKind(
    "ManagedClustersAgentPool",
    _AKS,
    Kind.POOL,
    "v1api20240901",
    owner=CLUSTER.name,
    refused={"name": "use azureName", "currentOrchestratorVersion": "Azure reports it; remove it"},
)
VNET = EntryKind(
    "VirtualNetwork",
    _NETWORK,
    Kind.VNET,
    "v1api20201101",
    top=(*_TAGGED, "extendedLocation"),
    refused={"subnets": "declare each subnet as an entry of the kind VirtualNetworksSubnet"},
)
SUBNET = EntryKind(
    "VirtualNetworksSubnet",
    _NETWORK,
    Kind.SUBNET,
    "v1api20201101",
    owner=VNET.name,
    flattened=("delegations",),
)
ROLE_ASSIGNMENT = EntryKind(
    "RoleAssignment",
    "authorization.azure.com",
    Kind.ROLE_ASSIGNMENT,
    "v1api20220401",
    owner=ANY_OWNER,
)

KINDS = {
    each.name: each
    for each in (
        GROUP,
        CLUSTER,
        POOL,
        EntryKind(
            "MaintenanceConfiguration", _AKS, Kind.MAINTENANCE, "v1api20240901", owner=CLUSTER.name
        ),
        EntryKind("FleetsMember", _AKS, Kind.FLEET_MEMBER, "v1api20250301", owner="Fleet"),
        VNET,
        SUBNET,
        EntryKind(
            "NatGateway",
            _NETWORK,
            Kind.NAT_GATEWAY,
            "v1api20220701",
            top=(*_TAGGED, "sku", "zones"),
        ),
        EntryKind(
            "PrivateEndpoint",
            _NETWORK,
            Kind.PRIVATE_ENDPOINT,
            "v1api20220701",
            top=(*_TAGGED, "extendedLocation"),
            flattened=(
                "ipConfigurations",
                "manualPrivateLinkServiceConnections",
                "privateLinkServiceConnections",
            ),
        ),
        EntryKind(
            "BastionHost",
            _NETWORK,
            Kind.BASTION,
            "v1api20220701",
            top=(*_TAGGED, "sku", "zones"),
            flattened=("ipConfigurations",),
        ),
        EntryKind(
            "Extension",
            "kubernetesconfiguration.azure.com",
            Kind.EXTENSION,
            "v1api20230501",
            owner=CLUSTER.name,
            top=("identity", "plan"),
            secret_maps=("configurationProtectedSettings",),
            exports={"configMaps": {"principalId": "properties.aksAssignedIdentity.principalId"}},
            refused={"systemData": "Azure reports it; remove it"},
        ),
        EntryKind(
            "UserAssignedIdentity",
            _IDENTITY,
            Kind.IDENTITY,
            "v1api20230131",
            top=_TAGGED,
            exports={"secrets": _IDENTITY_VALUES, "configMaps": _IDENTITY_VALUES},
        ),
        EntryKind(
            "FederatedIdentityCredential",
            _IDENTITY,
            Kind.FEDERATED_CREDENTIAL,
            "v1api20230131",
            owner="UserAssignedIdentity",
        ),
        ROLE_ASSIGNMENT,
    )
}
BY_RESOURCE_KIND = {each.kind: each for each in KINDS.values()}
