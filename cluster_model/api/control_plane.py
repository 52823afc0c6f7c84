# ruff: noqa: N815
"""AzureManagedControlPlane: the AKS cluster, its network and what hangs on it."""

import base64
from typing import Annotated, Literal

from pydantic import Field

from cluster_model.api import profiles
from cluster_model.api.arm import entry
from cluster_model.api.attachments import Extension, FleetMember, MaintenanceWindow
from cluster_model.api.control_plane_rules import RULES
from cluster_model.api.marks import FILLED, Arm, Block, Frozen, Kept, Keyed, Matches, most
from cluster_model.api.network import (
    ITS_GROUP,
    ITS_NAME,
    ITS_SUBSCRIPTION,
    ApiServerAccessProfile,
    HttpProxyConfig,
    LoadBalancerProfile,
    VirtualNetwork,
)
from cluster_model.api.overlay import CLUSTER_OVERLAY
from cluster_model.api.values import (
    Address,
    ArmId,
    Endpoint,
    GroupName,
    Location,
    Name,
    ObjectReference,
    Patches,
    Tags,
    Version,
)
from cluster_model.wire import Json

_REGION = "self.spec.location.lowerAscii().replace(' ', '')"
_NODE_GROUP = f"'mc_' + {ITS_GROUP} + '_' + {ITS_NAME} + '_' + {_REGION}"
# The three openings are "ssh", "ecd" and "sk-", with which every type of OpenSSH key starts.
_SSH_KEY = Matches(
    r"(c3No|ZWNk|c2st)(\s*[A-Za-z0-9+/]{4})*(\s*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?\s*",
    "an OpenSSH public key in base64, as `base64 < ~/.ssh/id_rsa.pub` prints it",
)


def region(location: str) -> str:
    """East US as eastus."""
    return location.replace(" ", "").lower()


def _linux_profile(encoded: str) -> Json:
    key = base64.b64decode(encoded).decode(errors="replace")
    return {"adminUsername": "azureuser", "ssh": {"publicKeys": [{"keyData": key}]}}


class Empty(Block):
    pass


class ControlPlaneSpec(Block):
    version: Annotated[Version, FILLED]
    """The Kubernetes version, with or without a patch or a leading v. It never goes down."""
    location: Annotated[Location, FILLED, Frozen(ignoring=" "), Arm("/location", region, "initial")]
    """The Azure region."""
    subscriptionID: Annotated[Name | None, Frozen((ITS_SUBSCRIPTION,), cleared=())] = None
    """The Azure subscription. By default, the one that the operator has set."""
    resourceGroupName: Annotated[GroupName | None, Frozen((ITS_GROUP,), cleared=(ITS_NAME,))] = None
    """The cluster's resource group, which is made if it is missing. By default, the Cluster's
    name."""
    nodeResourceGroupName: Annotated[
        GroupName | None, Frozen((_NODE_GROUP,)), Arm("nodeResourceGroup")
    ] = None
    """The group that AKS makes for the nodes. By default, MC_GROUP_NAME_LOCATION."""
    azureEnvironment: Annotated[
        str | None,
        most(64),
        Matches(
            "Azure(Public|China|USGovernment)Cloud",
            "AzurePublicCloud, AzureChinaCloud or AzureUSGovernmentCloud",
        ),
        Frozen(("'azurepubliccloud'",)),
    ] = None
    """The Azure cloud. By default, AzurePublicCloud."""
    identityRef: ObjectReference | None = None
    """The AzureClusterIdentity with which Azure is called. Without it the worker's own identity is
    used, if the operator allows that."""
    additionalTags: Annotated[Tags | None, Arm("/tags")] = None
    """Tags for the cluster and for the groups, network and endpoints that aksflow makes."""
    sshPublicKey: Annotated[
        str | None,
        most(16384),
        _SSH_KEY,
        Frozen(may_clear=True),
        Arm("linuxProfile", _linux_profile, "initial"),
    ] = None
    """The nodes' SSH public key, in base64. Empty means none. Emptying it later changes nothing in
    Azure, and it must then stay empty."""
    dnsPrefix: Annotated[
        str | None,
        most(54),
        Matches(r"[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?", "letters, digits and inner hyphens"),
        Frozen((ITS_NAME,)),
        Arm(),
    ] = None
    """The start of the API server's host name. By default, this object's name."""
    controlPlaneEndpoint: Endpoint | None = None
    """Where the API server is. aksflow writes it."""
    sku: Annotated[profiles.Sku | None, Arm("/sku")] = None
    """What the control plane costs and promises."""
    identity: Annotated[profiles.ClusterIdentity | None, Arm("/identity")] = None
    """The identity with which the cluster itself calls Azure."""
    kubeletUserAssignedIdentity: Annotated[
        ArmId | None, Arm("identityProfile.kubeletidentity.resourceId")
    ] = None
    """The identity with which nodes pull images."""

    virtualNetwork: VirtualNetwork | None = None
    """The network of the nodes."""
    networkPlugin: Annotated[
        Literal["azure", "kubenet", "none"], Frozen(), Arm("networkProfile.networkPlugin")
    ] = "azure"
    """The CNI plugin."""
    networkPluginMode: Annotated[
        Literal["overlay"] | None,
        Kept("AKS cannot leave overlay networking"),
        Arm("networkProfile.networkPluginMode"),
    ] = None
    """Give pods addresses from a range of their own rather than from the subnet."""
    networkPolicy: Annotated[
        Literal["azure", "calico", "cilium"] | None, Frozen(), Arm("networkProfile.networkPolicy")
    ] = None
    """What enforces NetworkPolicies."""
    networkDataplane: Annotated[
        Literal["azure", "cilium"] | None,
        Frozen(("'azure'",)),
        Arm("networkProfile.networkDataplane"),
    ] = None
    """What carries pods' traffic."""
    outboundType: Annotated[
        Literal["loadBalancer", "managedNATGateway", "userAssignedNATGateway", "userDefinedRouting"]
        | None,
        Frozen(("'loadbalancer'",)),
        Arm("networkProfile.outboundType"),
    ] = None
    """How traffic leaves the cluster."""
    dnsServiceIP: Annotated[
        Address | None,
        Matches(r".*\.10", "an address that ends in .10, inside the Cluster's service range"),
        Frozen(may_set=True, may_clear=True),
        Arm("networkProfile.dnsServiceIP"),
    ] = None
    """The address of the cluster's DNS. By default, .10 in the Cluster's service range."""
    loadBalancerSKU: Annotated[
        Literal["Basic", "Standard"], Frozen(), Arm("networkProfile.loadBalancerSku", str.lower)
    ] = "Standard"
    """The kind of load balancer."""
    loadBalancerProfile: Annotated[
        LoadBalancerProfile | None, Arm("networkProfile.loadBalancerProfile")
    ] = None
    """Outbound traffic through the load balancer."""
    apiServerAccessProfile: Annotated[ApiServerAccessProfile | None, Arm()] = None
    """Who can reach the API server."""
    httpProxyConfig: Annotated[HttpProxyConfig | None, Frozen(), Arm()] = None
    """The proxy through which nodes reach the outside."""

    aadProfile: Annotated[profiles.AadProfile | None, Kept("AKS cannot leave Entra ID"), Arm()] = (
        None
    )
    """Entra ID sign-in."""
    disableLocalAccounts: Annotated[bool | None, Kept("leave it true"), Arm()] = None
    """Allow only Entra ID sign-in."""
    addonProfiles: Annotated[
        list[profiles.AddonProfile] | None,
        most(64),
        Keyed("name"),
        Kept("set enabled: false before you remove an entry", unless="!o.enabled"),
        Arm(convert=lambda addons: {addon.name: entry(addon) for addon in addons} or None),
    ] = None
    """AKS's add-ons."""
    autoUpgradeProfile: Annotated[profiles.AutoUpgradeProfile | None, Arm()] = None
    """Azure's own upgrades."""
    autoscalerProfile: Annotated[profiles.AutoscalerProfile | None, Arm("autoScalerProfile")] = None
    """The autoscaler's settings, for all pools that have scaling."""
    oidcIssuerProfile: Annotated[profiles.OidcIssuerProfile, Arm()] = Field(
        default_factory=profiles.OidcIssuerProfile
    )
    """The OIDC issuer."""
    securityProfile: Annotated[profiles.SecurityProfile | None, Arm()] = None
    """Security features."""
    fleetsMember: FleetMember | None = None
    """Membership of a fleet. Removing the block leaves the fleet."""
    extensions: Annotated[list[Extension] | None, most(32), Keyed("name")] = None
    """Cluster extensions. Removing an entry deletes the extension."""
    enablePreviewFeatures: bool = False
    """Use AKS's preview API for the cluster and its pools."""
    asoManagedClusterPatches: Patches | None = None
    """Merge patches on Azure Service Operator's ManagedCluster, as JSON or YAML. They are
    translated to ARM and applied in order. For new manifests, armOverlay is more direct."""
    machineTemplate: Empty | None = None
    """Not used. Cluster API's contract asks for it."""

    adoptExisting: bool | None = None
    """Take over an AKS cluster of this name that neither aksflow nor CAPZ made. Fields that the
    manifest leaves out keep their values."""
    deletionPolicy: Literal["Delete", "Orphan"] = "Delete"
    """Whether deleting the objects deletes the cluster and its pools, or leaves them in Azure."""
    deletionProtection: bool | None = None
    """Refuse to delete any of the cluster's objects. If their namespace is deleted, the cluster
    stays in Azure."""
    driftPolicy: Literal["Correct", "Report"] = "Correct"
    """Whether a change made in Azure is undone or only reported."""
    powerState: Literal["Running", "Stopped"] | None = None
    """Stop or start the cluster."""
    maintenanceWindows: Annotated[list[MaintenanceWindow] | None, most(3), Keyed("type")] = None
    """When Azure may run its own upgrades. Your edits do not wait for a window."""
    armOverlay: Annotated[Json | None, CLUSTER_OVERLAY] = None
    """A merge patch on the managed cluster's ARM body, applied last, for settings that have no
    field here. A null takes a field out of the body."""

    rules = RULES


class ManagedClusterSpec(Block):
    controlPlaneEndpoint: Endpoint | None = None
    """Where the API server is. aksflow writes it."""
