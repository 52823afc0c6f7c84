# ruff: noqa: N815
"""The blocks of a control plane that each set one feature of the managed cluster."""

from typing import Annotated, Literal

from cluster_model.api.marks import FILLED, Arm, Block, Kept, Matches, Rule, between, most
from cluster_model.api.values import ArmId, Name, Settings, Short

_DISABLE = Kept("set enabled: false instead")

Count = Annotated[str, most(16), Matches(r"\d+", 'a whole number in quotes, such as "10"')]
Minutes = Annotated[str, most(16), Matches(r"\d+m", "whole minutes, such as 10m")]
Seconds = Annotated[str, most(16), Matches(r"\d+s", "whole seconds, such as 10s")]
Duration = Annotated[
    str, most(32), Matches(r"0|(\d+(\.\d+)?(ns|us|ms|s|m|h))+", "a duration, such as 90s or 2m")
]
Percentage = Annotated[str, most(3), Matches(r"100|0?\d?\d", 'from "0" to "100"')]
Fraction = Annotated[str, most(16), Matches(r"0|0?\.\d+|1(\.0+)?", 'from "0" to "1"')]
Switch = Literal["true", "false"]


class Sku(Block):
    tier: Annotated[
        Literal["Free", "Paid", "Standard"],
        Arm(convert=lambda tier: "Standard" if tier == "Paid" else tier, layer="body"),
    ] = "Free"
    """The pricing tier. Paid is an old name for Standard."""


class ClusterIdentity(Block):
    type: Annotated[Literal["SystemAssigned", "UserAssigned"], Arm(layer="body")] = "SystemAssigned"
    """Whether Azure makes the identity or you bring it."""
    userAssignedIdentityResourceID: Annotated[
        ArmId | None, Arm("userAssignedIdentities", lambda identity: {identity: {}})
    ] = None
    """The identity that you bring."""

    rules = (
        Rule(
            "(self.type == 'UserAssigned') == (has(self.userAssignedIdentityResourceID)"
            " && self.userAssignedIdentityResourceID != '')",
            lambda i: (i.type == "UserAssigned") == bool(i.userAssignedIdentityResourceID),
            "goes with type: UserAssigned; set both or neither",
            "userAssignedIdentityResourceID",
        ),
    )


class AadProfile(Block):
    managed: Annotated[
        bool,
        Kept("AKS cannot leave Entra ID"),
        Arm(),
        Arm("enableAzureRBAC", layer="defaults"),
    ]
    """Sign users in with Entra ID and, as CAPZ does, authorize them with Azure RBAC."""
    adminGroupObjectIDs: Annotated[list[Short], most(256), Kept("keep at least one group"), Arm()]
    """The groups whose members administer the cluster."""


class AddonProfile(Block):
    name: Annotated[Name, FILLED]
    """The add-on, such as azurepolicy."""
    enabled: Annotated[bool, Arm()]
    """Whether it runs."""
    config: Annotated[Settings | None, Arm()] = None
    """The add-on's own settings."""


class AutoUpgradeProfile(Block):
    upgradeChannel: Annotated[
        Literal["node-image", "none", "patch", "rapid", "stable"] | None,
        Kept("set it to none instead"),
        Arm(),
    ] = None
    """Which upgrades Azure starts by itself."""


class OidcIssuerProfile(Block):
    enabled: Annotated[bool, Kept("AKS cannot turn the issuer off"), Arm()] = False
    """Publish the issuer of service account tokens."""


class KeyVaultKms(Block):
    enabled: Annotated[bool, Arm()]
    """Whether Secrets are encrypted with the key."""
    keyID: Annotated[str, Arm("keyId")]
    """The key's URL, with its version."""
    keyVaultNetworkAccess: Annotated[
        str, most(16), Matches("Public|Private", "Public or Private"), Arm()
    ] = "Public"
    """How the vault is reached: Public or Private."""
    keyVaultResourceID: Annotated[ArmId | None, Arm("keyVaultResourceId")] = None
    """The vault, when it is private."""

    rules = (
        Rule(
            "(self.keyVaultNetworkAccess == 'Private')"
            " == (has(self.keyVaultResourceID) && self.keyVaultResourceID != '')",
            lambda k: (k.keyVaultNetworkAccess == "Private") == bool(k.keyVaultResourceID),
            "goes with keyVaultNetworkAccess: Private; set both or neither",
            "keyVaultResourceID",
        ),
    )


class Feature(Block):
    enabled: Annotated[bool, Arm()]
    """Whether it is on."""


class Defender(Block):
    logAnalyticsWorkspaceResourceID: Annotated[ArmId, Arm("logAnalyticsWorkspaceResourceId")]
    """The workspace that Defender writes to."""
    securityMonitoring: Annotated[Feature, Arm()]
    """Threat detection."""


class ImageCleaner(Feature):
    intervalHours: Annotated[int | None, between(24, 2160), Arm()] = None
    """The time between scans."""


class SecurityProfile(Block):
    azureKeyVaultKms: Annotated[KeyVaultKms | None, _DISABLE, Arm()] = None
    """Encryption of Secrets with a key in Key Vault."""
    defender: Annotated[
        Defender | None, Kept("set securityMonitoring.enabled: false instead"), Arm()
    ] = None
    """Microsoft Defender for Containers."""
    imageCleaner: Annotated[ImageCleaner | None, _DISABLE, Arm()] = None
    """Removal of stale images from nodes."""
    workloadIdentity: Annotated[Feature | None, _DISABLE, Arm()] = None
    """Entra Workload ID for pods."""


class AutoscalerProfile(Block):
    balanceSimilarNodeGroups: Annotated[Switch, Arm("balance-similar-node-groups")] = "false"
    """Keep similar pools at similar sizes."""
    expander: Annotated[Literal["least-waste", "most-pods", "priority", "random"], Arm()] = "random"
    """How the pool to grow is chosen."""
    maxEmptyBulkDelete: Annotated[Count, Arm("max-empty-bulk-delete")] = "10"
    """The most empty nodes that are deleted at once."""
    maxGracefulTerminationSec: Annotated[Count, Arm("max-graceful-termination-sec")] = "600"
    """How many seconds pods get to stop when their node is removed."""
    maxNodeProvisionTime: Annotated[Minutes, Arm("max-node-provision-time")] = "15m"
    """How long a new node is waited for."""
    maxTotalUnreadyPercentage: Annotated[Percentage, Arm("max-total-unready-percentage")] = "45"
    """The share of unready nodes above which scaling halts."""
    newPodScaleUpDelay: Annotated[Duration, Arm("new-pod-scale-up-delay")] = "0s"
    """Pods younger than this cause no scale-up."""
    okTotalUnreadyCount: Annotated[Count, Arm("ok-total-unready-count")] = "3"
    """How many unready nodes are tolerated, whatever their share."""
    scaleDownDelayAfterAdd: Annotated[Minutes, Arm("scale-down-delay-after-add")] = "10m"
    """The pause in scaling down after a scale-up."""
    scaleDownDelayAfterDelete: Annotated[Seconds, Arm("scale-down-delay-after-delete")] = "10s"
    """The pause in scaling down after a node is deleted."""
    scaleDownDelayAfterFailure: Annotated[Minutes, Arm("scale-down-delay-after-failure")] = "3m"
    """The pause in scaling down after it failed."""
    scaleDownUnneededTime: Annotated[Minutes, Arm("scale-down-unneeded-time")] = "10m"
    """How long a node is unneeded before it goes."""
    scaleDownUnreadyTime: Annotated[Minutes, Arm("scale-down-unready-time")] = "20m"
    """How long an unready node is unneeded before it goes."""
    scaleDownUtilizationThreshold: Annotated[Fraction, Arm("scale-down-utilization-threshold")] = (
        "0.5"
    )
    """The share of a node that pods request, below which it may go."""
    scanInterval: Annotated[Seconds, Arm("scan-interval")] = "10s"
    """The time between decisions."""
    skipNodesWithLocalStorage: Annotated[Switch, Arm("skip-nodes-with-local-storage")] = "false"
    """Keep nodes whose pods use local storage."""
    skipNodesWithSystemPods: Annotated[Switch, Arm("skip-nodes-with-system-pods")] = "true"
    """Keep nodes that run pods of kube-system, DaemonSets aside."""
