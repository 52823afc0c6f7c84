# ruff: noqa: N815
"""AzureManagedControlPlane: the AKS cluster, its network and its child resources."""

import base64
from typing import Annotated, Literal

from pydantic import Field

from cluster_model.api import profiles
from cluster_model.api.arm import entry
from cluster_model.api.attachments import Extension, FleetMember, MaintenanceWindow
from cluster_model.api.control_plane_rules import RULES
from cluster_model.api.markers import (
    NOT_EMPTY,
    ArmField,
    Block,
    Immutable,
    ListMapKey,
    Matches,
    Rule,
    SameAs,
    Unremovable,
    max_length,
)
from cluster_model.api.network import (
    CEL_GROUP,
    CEL_NAME,
    CEL_SUBSCRIPTION,
    ApiServerAccessProfile,
    HttpProxyConfig,
    LoadBalancerProfile,
    VirtualNetwork,
)
from cluster_model.api.overlay import CLUSTER_OVERLAY
from cluster_model.api.power_schedule import PowerSchedule
from cluster_model.api.values import (
    SSH_KEY,
    Address,
    ArmId,
    Cloud,
    Endpoint,
    Entries,
    GroupName,
    Location,
    Name,
    ObjectReference,
    Patches,
    Tags,
    Version,
)
from cluster_model.names import region_name
from cluster_model.wire import Json

_REGION = "self.spec.location.lowerAscii().replace(' ', '')"
_NODE_GROUP = f"'mc_' + {CEL_GROUP} + '_' + {CEL_NAME} + '_' + {_REGION}"
# In templates that CAPZ stored, the group is empty, which means the Cluster's name. A rule cannot
# read that name, but a generated control plane's own name starts with it.
_OLD_GROUP = "oldSelf.spec.resourceGroupName.lowerAscii()"
_CLUSTER_NAME = (
    f"(has(self.spec.resourceGroupName) && {CEL_NAME}.startsWith({_OLD_GROUP}) ? {_OLD_GROUP} : '')"
)
_FIXED_GROUP = Immutable((CEL_GROUP,), cleared=(CEL_NAME, _CLUSTER_NAME))


def _linux_profile(encoded: str) -> Json:
    key = base64.b64decode(encoded).decode(errors="replace")
    return {"adminUsername": "azureuser", "ssh": {"publicKeys": [{"keyData": key}]}}


class Empty(Block):
    pass


class ControlPlaneSpec(Block):
    version: Annotated[Version, NOT_EMPTY]
    """The Kubernetes version, with or without a patch or a leading v. It cannot be downgraded."""
    location: Annotated[
        Location, NOT_EMPTY, Immutable(ignoring=" "), ArmField("/location", region_name, "initial")
    ]
    """The Azure region."""
    subscriptionID: Annotated[Name | None, Immutable((CEL_SUBSCRIPTION,), cleared=())] = None
    """The Azure subscription. By default, the one that the operator has set."""
    resourceGroupName: Annotated[GroupName | None, _FIXED_GROUP] = None
    """The cluster's resource group, which is created if it is missing. By default, the Cluster's
    name."""
    nodeResourceGroupName: Annotated[
        GroupName | None, SameAs((_NODE_GROUP,)), ArmField("nodeResourceGroup")
    ] = None
    """The resource group that AKS creates for the nodes. By default, MC_GROUP_NAME_LOCATION."""
    azureEnvironment: Annotated[Cloud | None, Immutable(("'azurepubliccloud'",))] = None
    """The Azure cloud. By default, AzurePublicCloud."""
    identityRef: ObjectReference | None = None
    """The AzureClusterIdentity with which Azure is called. Without it the worker's own identity is
    used, if the operator allows that."""
    additionalTags: Annotated[Tags | None, ArmField("/tags")] = None
    """Tags for the cluster and for the groups, network and endpoints that aksflow creates."""
    sshPublicKey: Annotated[
        str | None,
        max_length(16384),
        SSH_KEY,
        SameAs(may_clear=True),
        ArmField("linuxProfile", _linux_profile, "initial"),
    ] = None
    """The nodes' SSH public key, in base64. Empty means none. Emptying it later changes nothing in
    Azure, and it must then stay empty."""
    dnsPrefix: Annotated[
        str | None,
        max_length(54),
        Matches(r"[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?", "letters, digits and inner hyphens"),
        SameAs((CEL_NAME,)),
        ArmField(),
    ] = None
    """The prefix of the API server's host name. By default, this object's name."""
    controlPlaneEndpoint: Endpoint | None = None
    """The API server's endpoint. Set by aksflow."""
    sku: Annotated[profiles.Sku | None, ArmField("/sku")] = None
    """The control plane's pricing tier and SLA."""
    supportPlan: Annotated[
        Literal["KubernetesOfficial", "AKSLongTermSupport"] | None, ArmField()
    ] = None
    """Community support, or long-term support, which keeps a minor version for a second year. A
    new cluster has community support by default."""
    identity: Annotated[profiles.ClusterIdentity | None, ArmField("/identity")] = None
    """The identity with which the cluster itself calls Azure."""
    kubeletUserAssignedIdentity: Annotated[
        ArmId | None, ArmField("identityProfile.kubeletidentity.resourceId")
    ] = None
    """The identity with which nodes pull images."""

    virtualNetwork: VirtualNetwork | None = None
    """The network of the nodes."""
    networkPlugin: Annotated[
        Literal["azure", "kubenet", "none"], ArmField("networkProfile.networkPlugin")
    ] = "azure"
    """The CNI plugin."""
    networkPluginMode: Annotated[
        Literal["overlay"] | None, ArmField("networkProfile.networkPluginMode")
    ] = None
    """Give pods addresses from a range of their own rather than from the subnet."""
    networkPolicy: Annotated[
        Literal["azure", "calico", "cilium", "none"] | None,
        Unremovable("set it to none instead"),
        ArmField("networkProfile.networkPolicy"),
    ] = None
    """The engine that enforces NetworkPolicies."""
    networkDataplane: Annotated[
        Literal["azure", "cilium"] | None, ArmField("networkProfile.networkDataplane")
    ] = None
    """The dataplane for pod traffic."""
    ipFamilies: Annotated[
        list[Literal["IPv4", "IPv6"]] | None,
        max_length(2),
        Rule("self == ['IPv4'] || self == ['IPv4', 'IPv6']", "must be [IPv4] or [IPv4, IPv6]"),
        ArmField("networkProfile.ipFamilies"),
    ] = None
    """With [IPv4, IPv6], the cluster is dual stack. The Cluster's clusterNetwork may then give an
    IPv6 range after each IPv4 one."""
    outboundType: Annotated[
        Literal[
            "loadBalancer",
            "managedNATGateway",
            "userAssignedNATGateway",
            "userDefinedRouting",
            "none",
        ]
        | None,
        Unremovable("set it to loadBalancer instead"),
        ArmField("networkProfile.outboundType"),
    ] = None
    """How traffic leaves the cluster. managedNATGateway needs virtualNetwork.managedByAKS. The two
    user types need a NAT gateway or a route table on the nodes' subnet."""
    dnsServiceIP: Annotated[
        Address | None,
        Matches(r".*\.10", "an address that ends in .10, inside the Cluster's service range"),
        SameAs(may_set=True, may_clear=True),
        ArmField("networkProfile.dnsServiceIP"),
    ] = None
    """The address of the cluster's DNS. By default, .10 in the Cluster's service range."""
    loadBalancerSKU: Annotated[
        Literal["Basic", "Standard"],
        ArmField("networkProfile.loadBalancerSku", str.lower),
    ] = "Standard"
    """The load balancer's SKU. AKS no longer creates clusters with Basic."""
    loadBalancerProfile: Annotated[
        LoadBalancerProfile | None, ArmField("networkProfile.loadBalancerProfile")
    ] = None
    """Outbound traffic through the load balancer."""
    apiServerAccessProfile: Annotated[ApiServerAccessProfile | None, ArmField()] = None
    """Who can reach the API server."""
    httpProxyConfig: Annotated[HttpProxyConfig | None, profiles.DISABLE, ArmField()] = None
    """The proxy through which nodes reach the internet."""

    aadProfile: Annotated[profiles.AadProfile | None, ArmField()] = None
    """Entra ID sign-in."""
    disableLocalAccounts: Annotated[
        bool | None, Unremovable("set it to false instead"), ArmField()
    ] = None
    """Allow only Entra ID sign-in."""
    addonProfiles: Annotated[
        list[profiles.AddonProfile] | None,
        max_length(64),
        ListMapKey("name"),
        Unremovable("set enabled: false before you remove an entry", unless="!o.enabled"),
        ArmField(convert=lambda addons: {addon.name: entry(addon) for addon in addons} or None),
    ] = None
    """AKS's add-ons."""
    autoUpgradeProfile: Annotated[profiles.AutoUpgradeProfile | None, ArmField()] = None
    """Automatic upgrades by Azure."""
    autoscalerProfile: Annotated[
        profiles.AutoscalerProfile | None, ArmField("autoScalerProfile")
    ] = None
    """The autoscaler's settings, for all pools that have scaling."""
    nodeProvisioningProfile: Annotated[profiles.NodeProvisioningProfile | None, ArmField()] = None
    """Node auto-provisioning, with which Karpenter adds nodes that belong to no pool."""
    workloadAutoScalerProfile: Annotated[profiles.WorkloadAutoScalerProfile | None, ArmField()] = (
        None
    )
    """The autoscalers for workloads that AKS installs."""
    azureMonitorProfile: Annotated[profiles.AzureMonitorProfile | None, ArmField()] = None
    """Collection of metrics by Azure Monitor."""
    oidcIssuerProfile: Annotated[profiles.OidcIssuerProfile, ArmField()] = Field(
        default_factory=profiles.OidcIssuerProfile
    )
    """The OIDC issuer."""
    securityProfile: Annotated[profiles.SecurityProfile | None, ArmField()] = None
    """Security features."""
    fleetsMember: FleetMember | None = None
    """Membership of a fleet. Removing the block leaves the fleet."""
    extensions: Annotated[list[Extension] | None, max_length(32), ListMapKey("name")] = None
    """Cluster extensions. Removing an entry deletes the extension."""
    enablePreviewFeatures: bool = False
    """Use AKS's preview API for the cluster and its pools."""
    asoManagedClusterPatches: Patches | None = None
    """Merge patches on Azure Service Operator's ManagedCluster, as JSON or YAML. They are
    translated to ARM and applied in order. For new manifests, armOverlay is more direct."""
    machineTemplate: Empty | None = None
    """Not used. Cluster API's contract requires it."""

    adoptExisting: bool | None = None
    """Adopt an AKS cluster of this name that neither aksflow nor CAPZ created. Fields that the
    manifest leaves out keep their values."""
    deletionPolicy: Literal["Delete", "Orphan"] = "Delete"
    """Whether deleting the objects deletes the cluster and its pools, or leaves them in Azure."""
    deletionProtection: bool | None = None
    """Refuse to delete any of the cluster's objects. If their namespace is deleted, the cluster
    stays in Azure."""
    driftPolicy: Literal["Correct", "Report"] = "Correct"
    """Whether a change made in Azure is reverted or only reported."""
    powerState: Literal["Running", "Stopped"] | None = None
    """Stop or start the cluster. While it is set, it overrides powerSchedule."""
    powerSchedule: PowerSchedule | None = None
    """Start and stop the cluster by the clock."""
    maintenanceWindows: Annotated[
        list[MaintenanceWindow] | None, max_length(3), ListMapKey("type")
    ] = None
    """When Azure may run automatic upgrades. Your edits do not wait for a window."""
    resources: Entries | None = None
    """Further Azure resources, such as identities and role assignments, written as the entries of
    the AzureASOManaged kinds are. Removing an entry deletes its resource."""
    armOverlay: Annotated[Json | None, CLUSTER_OVERLAY] = None
    """A merge patch on the managed cluster's ARM body, applied last, for settings that have no
    field here. A null leaves a field out of every write, and removes a tag."""

    rules = RULES


class ManagedClusterSpec(Block):
    controlPlaneEndpoint: Endpoint | None = None
    """The API server's endpoint. Set by aksflow."""
