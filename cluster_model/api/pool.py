# ruff: noqa: N815
"""AzureManagedMachinePool: one AKS node pool. Its size and version are the MachinePool's."""

from typing import Annotated, Literal

from cluster_model.api.markers import (
    NOT_EMPTY,
    ArmField,
    Block,
    Immutable,
    Matches,
    RequiresReplace,
    Rule,
    SameAs,
    between,
    max_length,
)
from cluster_model.api.network import CEL_NAME, CEL_NAME_IN_AZURE
from cluster_model.api.node_config import KubeletConfig, LinuxOsConfig
from cluster_model.api.overlay import POOL_OVERLAY
from cluster_model.api.values import (
    VM_SIZE,
    ArmId,
    Labels,
    Name,
    Patches,
    ProviderIds,
    Tags,
    quantity_value,
)
from cluster_model.resources import limits
from cluster_model.wire import Json

MAX_NODES = limits.MAX_NODES_IN_A_POOL

_OFF_BY_DEFAULT = SameAs(("false",))
_ANY_PRICE = SameAs(("-1", "'-1'"), quantity=True)
_FIXED_NAME = Immutable((CEL_NAME, CEL_NAME_IN_AZURE), cleared=(CEL_NAME,))
POOL_NAME = Matches(
    r"[a-z][a-z0-9]{0,11}", "up to 12 lower-case letters and digits, starting with a letter"
)
_PRICE = Matches(
    r"-1|\+?([0-9]{1,9}(\.[0-9]{0,9})?|\.[0-9]{1,9})([numk]|[eE][-+]?[0-9])?",
    'US dollars an hour in quotes, such as "0.05", or -1',
)
_NO_AKS_LABELS = Rule(
    "self.all(k, !k.startsWith('kubernetes.azure.com'))",
    "labels that start with kubernetes.azure.com belong to AKS; use another prefix",
)

_NONE_UNAVAILABLE = (
    "!has(self.upgradeSettings) || !has(self.upgradeSettings.maxUnavailable)"
    " || !self.upgradeSettings.maxUnavailable.matches('[1-9]')"
)

NodeShare = Annotated[
    str,
    max_length(5),
    Matches(r"\d{1,4}|(100|\d?\d)%", 'a count or a percentage, such as "2" or 33%'),
]
OsSku = Annotated[
    str, max_length(64), Matches(r"[A-Za-z][A-Za-z0-9]*", "an OS such as Ubuntu or AzureLinux")
]


class Scaling(Block):
    minSize: Annotated[int, between(0, MAX_NODES), ArmField("minCount")]
    """The minimum node count."""
    maxSize: Annotated[int, between(0, MAX_NODES), ArmField("maxCount")]
    """The maximum node count."""

    rules = (
        Rule(
            "self.minSize <= self.maxSize",
            "must not be above maxSize",
            "minSize",
        ),
    )


class Taint(Block):
    key: Annotated[
        str,
        NOT_EMPTY,
        max_length(317),
        Matches(r"[-\w./]+", "letters, digits and the characters - _ . /"),
    ]
    """The taint's key."""
    value: Annotated[
        str, max_length(63), Matches(r"[-\w.]+", "letters, digits and the characters - _ .")
    ]
    """The taint's value, which may be empty."""
    effect: Literal["NoSchedule", "NoExecute", "PreferNoSchedule"]
    """What happens to pods that do not tolerate it."""


class UpgradeSettings(Block):
    maxSurge: Annotated[NodeShare | None, ArmField()] = None
    """How many extra nodes an upgrade may add."""
    maxUnavailable: Annotated[NodeShare | None, ArmField()] = None
    """How many nodes an upgrade may make unavailable. Above 0, maxSurge is 0 by default."""
    drainTimeoutInMinutes: Annotated[int | None, between(1, 1440), ArmField()] = None
    """How long the drain of one node may take."""
    nodeSoakDurationInMinutes: Annotated[int | None, between(0, 30), ArmField()] = None
    """The pause after each node is drained."""
    undrainableNodeBehavior: Annotated[Literal["Cordon", "Schedule"] | None, ArmField()] = None
    """What happens to a node that cannot be drained."""


class PoolSpec(Block):
    name: Annotated[str | None, max_length(63), POOL_NAME, _FIXED_NAME] = None
    """The pool's name in Azure. By default, this object's name or, in a ClusterClass, the pool's
    name in the topology."""
    mode: Annotated[Literal["System", "User"], ArmField()]
    """System pools run the cluster's system pods. A cluster needs at least one."""
    sku: Annotated[str, NOT_EMPTY, max_length(128), VM_SIZE, ArmField("vmSize")]
    """The VM size."""
    osType: Annotated[Literal["Linux", "Windows"], ArmField()] = "Linux"
    """The operating system."""
    osDiskSizeGB: Annotated[
        int | None,
        between(0, 2048),
        SameAs(("0",)),
        ArmField(convert=lambda size: size or None),
    ] = None
    """The size of the OS disk. With 0, Azure chooses."""
    osDiskType: Annotated[Literal["Ephemeral", "Managed"], ArmField()] = "Managed"
    """Whether the OS disk is on the host or in Azure Storage."""
    kubeletDiskType: Annotated[Literal["OS", "Temporary"] | None, SameAs(("'os'",)), ArmField()] = (
        None
    )
    """The disk for images and emptyDir volumes."""
    maxPods: Annotated[int | None, between(*limits.PODS_ON_A_NODE), ArmField()] = None
    """The maximum number of pods on a node."""
    availabilityZones: Annotated[
        list[Annotated[str, max_length(16)]] | None,
        max_length(16),
        ArmField(convert=sorted),
    ] = None
    """The zones to spread the nodes over, each in quotes."""
    subnetName: Annotated[Name | None, RequiresReplace(may_set=True)] = None
    """A subnet that exists in the control plane's network. By default, the control plane's."""
    podSubnetName: Annotated[Name | None, RequiresReplace(may_set=True)] = None
    """A subnet for the pool's pods that exists in the control plane's network. By default, the
    control plane's podSubnet."""
    scaling: Annotated[Scaling | None, ArmField("")] = None
    """Let the AKS autoscaler set the size. The MachinePool's replicas is then only the initial
    size."""
    scaleDownMode: Annotated[Literal["Deallocate", "Delete"], ArmField()] = "Delete"
    """What happens to the VMs when the pool shrinks."""
    scaleSetPriority: Annotated[
        Literal["Regular", "Spot"] | None, SameAs(("'regular'",)), ArmField()
    ] = None
    """Spot VMs cost less, and Azure may evict them."""
    spotMaxPrice: Annotated[
        int | str | None, _PRICE, _ANY_PRICE, ArmField(convert=quantity_value)
    ] = None
    """The maximum price of a Spot VM, in US dollars an hour. With -1, the regular price. Only a
    Spot pool uses it."""
    nodeLabels: Annotated[Labels | None, _NO_AKS_LABELS, ArmField()] = None
    """Labels for the nodes."""
    taints: Annotated[
        list[Taint] | None,
        max_length(128),
        ArmField("nodeTaints", lambda taints: [f"{t.key}={t.value}:{t.effect}" for t in taints]),
    ] = None
    """Taints for the nodes."""
    additionalTags: Annotated[Tags | None, ArmField("tags")] = None
    """Tags for the pool. It inherits none from the control plane."""
    enableUltraSSD: Annotated[bool | None, _OFF_BY_DEFAULT, ArmField()] = None
    """Allow Ultra disks."""
    enableNodePublicIP: Annotated[bool | None, _OFF_BY_DEFAULT, ArmField()] = None
    """Give each node a public address."""
    nodePublicIPPrefixID: Annotated[
        ArmId | None,
        SameAs(ignoring="/"),
        ArmField(convert=lambda path: "/" + path.lstrip("/")),
    ] = None
    """The prefix from which those addresses come."""
    enableFIPS: Annotated[bool | None, ArmField()] = None
    """Use an OS image with FIPS cryptography."""
    enableEncryptionAtHost: Annotated[bool | None, _OFF_BY_DEFAULT, ArmField()] = None
    """Encrypt temporary disks and caches on the host."""
    kubeletConfig: Annotated[KubeletConfig | None, ArmField()] = None
    """Kubelet settings."""
    linuxOSConfig: Annotated[LinuxOsConfig | None, ArmField()] = None
    """Linux OS settings."""
    asoManagedClustersAgentPoolPatches: Patches | None = None
    """Merge patches on Azure Service Operator's ManagedClustersAgentPool, as JSON or YAML. They
    are translated to ARM and applied in order. For new manifests, armOverlay is more direct."""
    providerIDList: ProviderIds | None = None
    """The provider ID of every node. Set by aksflow."""

    replacementPolicy: Literal["Refuse", "Rotate"] = "Refuse"
    """With Rotate, a change that Azure cannot make in place replaces the pool's nodes through a
    temporary pool."""
    drainPolicy: Literal["Required", "BestEffort"] | None = None
    """Whether nodes may be deleted when aksflow cannot reach the cluster's API server to drain
    them. With BestEffort their pods may all stop at once. By default, Required for a rotation and
    BestEffort for the pool's deletion."""
    osSKU: Annotated[OsSku | None, ArmField()] = None
    """The OS image, such as Ubuntu, AzureLinux or Windows2022."""
    upgradeSettings: Annotated[UpgradeSettings | None, ArmField()] = None
    """How nodes are replaced in an upgrade."""
    armOverlay: Annotated[Json | None, POOL_OVERLAY] = None
    """A merge patch on the pool's ARM body, applied last, for settings that have no field here.
    A null leaves a field out of every write, and removes a tag or label."""

    rules = (
        Rule(
            "self.mode != 'System' || self.osType == 'Linux'",
            "a System pool must be Linux; set mode: User",
            "osType",
        ),
        Rule(
            "self.mode != 'System' || !has(self.scaleSetPriority)"
            " || self.scaleSetPriority != 'Spot'",
            "a System pool cannot be Spot; set mode: User",
            "scaleSetPriority",
        ),
        Rule(
            "self.mode != 'System' || !has(self.scaling) || self.scaling.minSize >= 1",
            "must be at least 1 for a System pool",
            "scaling.minSize",
        ),
        Rule(
            f"self.mode != 'System' || {_NONE_UNAVAILABLE}",
            "is not for a System pool; use maxSurge",
            "upgradeSettings.maxUnavailable",
        ),
        Rule(
            "!has(self.scaleSetPriority) || self.scaleSetPriority != 'Spot'"
            " || !has(self.upgradeSettings) || (!has(self.upgradeSettings.maxSurge)"
            f" || self.upgradeSettings.maxSurge == '') && ({_NONE_UNAVAILABLE})",
            "a Spot pool takes neither maxSurge nor maxUnavailable; remove them",
            "upgradeSettings",
        ),
        Rule(
            "!has(self.nodePublicIPPrefixID) || self.nodePublicIPPrefixID == ''"
            " || has(self.enableNodePublicIP) && self.enableNodePublicIP",
            "needs enableNodePublicIP: true",
            "nodePublicIPPrefixID",
        ),
        Rule(
            "!has(self.linuxOSConfig) || !has(self.linuxOSConfig.swapFileSizeMB) ||"
            " has(self.kubeletConfig) && has(self.kubeletConfig.failSwapOn)"
            " && !self.kubeletConfig.failSwapOn",
            "needs kubeletConfig.failSwapOn: false",
            "linuxOSConfig.swapFileSizeMB",
        ),
    )


# An empty name passes: in a ClusterClass it comes from a label, which rules cannot read.
_AZURE_NAME = "(has(self.spec.name) ? self.spec.name : self.metadata.name)"
NAME_RULES = (
    Rule(
        f"has(self.spec.name) || self.metadata.name.matches('{POOL_NAME.anchored}')",
        f"is required, because metadata.name is not a valid pool name; use {POOL_NAME.expected}",
        "spec.name",
    ),
    Rule(
        f"self.spec.osType != 'Windows' || size({_AZURE_NAME}) <= 6",
        "must be at most 6 characters for a Windows pool",
        "spec.name",
    ),
)
