# ruff: noqa: N815
"""AzureManagedMachinePool: one AKS node pool. Its size and version are the MachinePool's."""

from decimal import Decimal
from typing import Annotated, Literal

from cluster_model.api.marks import (
    FILLED,
    Arm,
    Block,
    Frozen,
    Matches,
    Rotates,
    Rule,
    between,
    most,
)
from cluster_model.api.network import ITS_NAME
from cluster_model.api.node_config import KubeletConfig, LinuxOsConfig
from cluster_model.api.overlay import POOL_OVERLAY
from cluster_model.api.values import VM_SIZE, ArmId, Labels, Name, Patches, ProviderIds, Tags
from cluster_model.wire import Json

MAX_NODES = 1000

_OFF = Rotates(("false",))
_ANY_PRICE = Rotates(("-1", "'-1'"), quantity=True)
_SUFFIXES = {"n": "e-9", "u": "e-6", "m": "e-3", "k": "e3"}
_POOL_NAME = Matches(
    r"[a-z][a-z0-9]{0,11}", "up to 12 lower-case letters and digits, starting with a letter"
)
_PRICE = Matches(
    r"-1|\+?([0-9]{1,9}(\.[0-9]{0,9})?|\.[0-9]{1,9})([numk]|[eE][-+]?[0-9])?",
    'US dollars an hour in quotes, such as "0.05", or -1',
)
_NO_AKS_LABELS = Rule(
    "self.all(k, !k.startsWith('kubernetes.azure.com'))",
    lambda labels: not any(key.startswith("kubernetes.azure.com") for key in labels),
    "labels that start with kubernetes.azure.com belong to AKS; use another prefix",
)

NodeShare = Annotated[
    str, most(5), Matches(r"\d{1,4}|(100|\d?\d)%", 'a count or a share, such as "2" or 33%')
]
OsSku = Annotated[
    str, most(64), Matches(r"[A-Za-z][A-Za-z0-9]*", "an OS such as Ubuntu or AzureLinux")
]


def _dollars(quantity: int | str) -> float:
    text = str(quantity)
    return float(Decimal(text[:-1] + _SUFFIXES.get(text[-1], text[-1])))


class Scaling(Block):
    minSize: Annotated[int, between(0, MAX_NODES), Arm("minCount")]
    """The fewest nodes."""
    maxSize: Annotated[int, between(0, MAX_NODES), Arm("maxCount")]
    """The most nodes."""

    rules = (
        Rule(
            "self.minSize <= self.maxSize",
            lambda s: s.minSize <= s.maxSize,
            "must not be above maxSize",
            "minSize",
        ),
    )


class Taint(Block):
    key: Annotated[
        str, FILLED, most(317), Matches(r"[-\w./]+", "letters, digits and the signs - _ . /")
    ]
    """The taint's key."""
    value: Annotated[str, most(63), Matches(r"[-\w.]+", "letters, digits and the signs - _ .")]
    """The taint's value, which may be empty."""
    effect: Literal["NoSchedule", "NoExecute", "PreferNoSchedule"]
    """What happens to pods that do not tolerate it."""


class UpgradeSettings(Block):
    maxSurge: Annotated[NodeShare | None, Arm()] = None
    """How many extra nodes an upgrade may add."""
    maxUnavailable: Annotated[NodeShare | None, Arm()] = None
    """How many nodes an upgrade may take away."""
    drainTimeoutInMinutes: Annotated[int | None, between(1, 1440), Arm()] = None
    """How long the drain of one node may take."""
    nodeSoakDurationInMinutes: Annotated[int | None, between(0, 30), Arm()] = None
    """The pause after each node is drained."""
    undrainableNodeBehavior: Annotated[Literal["Cordon", "Schedule"] | None, Arm()] = None
    """What becomes of a node that cannot be drained."""


class PoolSpec(Block):
    name: Annotated[str | None, most(63), _POOL_NAME, Frozen((ITS_NAME,))] = None
    """The pool's name in Azure. By default, this object's name."""
    mode: Annotated[Literal["System", "User"], Arm()]
    """System pools run the cluster's own pods. A cluster needs at least one."""
    sku: Annotated[str, FILLED, most(128), VM_SIZE, Rotates(), Arm("vmSize")]
    """The VM size."""
    osType: Annotated[Literal["Linux", "Windows"], Frozen(), Arm()] = "Linux"
    """The operating system."""
    osDiskSizeGB: Annotated[
        int | None, between(0, 2048), Rotates(("0",)), Arm(convert=lambda size: size or None)
    ] = None
    """The size of the OS disk. With 0, Azure chooses."""
    osDiskType: Annotated[Literal["Ephemeral", "Managed"], Rotates(), Arm()] = "Managed"
    """Whether the OS disk is on the host or in Azure Storage."""
    kubeletDiskType: Annotated[Literal["OS", "Temporary"] | None, Rotates(("'os'",)), Arm()] = None
    """The disk for images and emptyDir volumes."""
    maxPods: Annotated[int | None, between(10, 250), Rotates(), Arm()] = None
    """The most pods on a node."""
    availabilityZones: Annotated[
        list[Annotated[str, most(16)]] | None, most(16), Rotates(), Arm(convert=sorted)
    ] = None
    """The zones to spread the nodes over, each in quotes."""
    subnetName: Annotated[Name | None, Rotates(may_set=True)] = None
    """A subnet that exists in the control plane's network. By default, the control plane's."""
    scaling: Annotated[Scaling | None, Arm("")] = None
    """Let the AKS autoscaler set the size. The MachinePool's replicas is then only the first."""
    scaleDownMode: Annotated[Literal["Deallocate", "Delete"], Arm()] = "Delete"
    """What becomes of the VMs when the pool shrinks."""
    scaleSetPriority: Annotated[
        Literal["Regular", "Spot"] | None, Rotates(("'regular'",)), Arm()
    ] = None
    """Spot VMs cost less, and Azure may take them back."""
    spotMaxPrice: Annotated[int | str | None, _PRICE, _ANY_PRICE, Arm(convert=_dollars)] = None
    """The most to pay for a Spot VM, in US dollars an hour. With -1, the regular price. Only a Spot
    pool uses it."""
    nodeLabels: Annotated[Labels | None, _NO_AKS_LABELS, Arm()] = None
    """Labels for the nodes."""
    taints: Annotated[
        list[Taint] | None,
        most(128),
        Arm("nodeTaints", lambda taints: [f"{t.key}={t.value}:{t.effect}" for t in taints]),
    ] = None
    """Taints for the nodes."""
    additionalTags: Annotated[Tags | None, Arm("tags")] = None
    """Tags for the pool. It inherits none from the control plane."""
    enableUltraSSD: Annotated[bool | None, _OFF, Arm()] = None
    """Allow Ultra disks."""
    enableNodePublicIP: Annotated[bool | None, _OFF, Arm()] = None
    """Give each node a public address."""
    nodePublicIPPrefixID: Annotated[
        ArmId | None, Rotates(ignoring="/"), Arm(convert=lambda path: "/" + path.lstrip("/"))
    ] = None
    """The prefix from which those addresses come."""
    enableFIPS: Annotated[bool | None, _OFF, Arm()] = None
    """Use an OS image with FIPS cryptography."""
    enableEncryptionAtHost: Annotated[bool | None, _OFF, Arm()] = None
    """Encrypt temporary disks and caches on the host."""
    kubeletConfig: Annotated[KubeletConfig | None, Rotates(), Arm()] = None
    """Settings of the kubelet."""
    linuxOSConfig: Annotated[LinuxOsConfig | None, Rotates(), Arm()] = None
    """Settings of Linux."""
    asoManagedClustersAgentPoolPatches: Patches | None = None
    """Merge patches on Azure Service Operator's ManagedClustersAgentPool, as JSON or YAML. They
    are translated to ARM and applied in order. For new manifests, armOverlay is more direct."""
    providerIDList: ProviderIds | None = None
    """The provider ID of every node. aksflow writes it."""

    replacementPolicy: Literal["Refuse", "Rotate"] = "Refuse"
    """With Rotate, a change that Azure cannot make in place replaces the pool's nodes by way of a
    temporary pool."""
    osSKU: Annotated[OsSku | None, Arm()] = None
    """The OS image, such as Ubuntu, AzureLinux or Windows2022. Changing it reimages the nodes."""
    upgradeSettings: Annotated[UpgradeSettings | None, Arm()] = None
    """How nodes are replaced in an upgrade."""
    armOverlay: Annotated[Json | None, POOL_OVERLAY] = None
    """A merge patch on the pool's ARM body, applied last, for settings that have no field here.
    A null takes a field out of the body."""

    rules = (
        Rule(
            "self.mode != 'System' || self.osType == 'Linux'",
            lambda p: p.mode != "System" or p.osType == "Linux",
            "a System pool must be Linux; set mode: User",
            "osType",
        ),
        Rule(
            "self.mode != 'System' || !has(self.scaleSetPriority)"
            " || self.scaleSetPriority != 'Spot'",
            lambda p: p.mode != "System" or p.scaleSetPriority != "Spot",
            "a System pool cannot be Spot; set mode: User",
            "scaleSetPriority",
        ),
        Rule(
            "self.mode != 'System' || !has(self.scaling) || self.scaling.minSize >= 1",
            lambda p: p.mode != "System" or not p.scaling or p.scaling.minSize >= 1,
            "must be at least 1 for a System pool",
            "scaling.minSize",
        ),
        Rule(
            "!has(self.nodePublicIPPrefixID) || self.nodePublicIPPrefixID == ''"
            " || has(self.enableNodePublicIP) && self.enableNodePublicIP",
            lambda p: not p.nodePublicIPPrefixID or p.enableNodePublicIP,
            "needs enableNodePublicIP: true",
            "nodePublicIPPrefixID",
        ),
        Rule(
            "!has(self.linuxOSConfig) || !has(self.linuxOSConfig.swapFileSizeMB) ||"
            " has(self.kubeletConfig) && has(self.kubeletConfig.failSwapOn)"
            " && !self.kubeletConfig.failSwapOn",
            lambda p: (
                not (p.linuxOSConfig and p.linuxOSConfig.swapFileSizeMB)
                or (p.kubeletConfig and p.kubeletConfig.failSwapOn is False)
            ),
            "needs kubeletConfig.failSwapOn: false",
            "linuxOSConfig.swapFileSizeMB",
        ),
    )


_AZURE_NAME = "(has(self.spec.name) && self.spec.name != '' ? self.spec.name : self.metadata.name)"
NAME_RULES = (
    Rule(
        "has(self.spec.name) && self.spec.name != ''"
        f" || self.metadata.name.matches('{_POOL_NAME.anchored}')",
        lambda o: o.spec.name or _POOL_NAME.accepts(o.name),
        f"is needed, because Azure refuses metadata.name for a pool; use {_POOL_NAME.expected}",
        "spec.name",
    ),
    Rule(
        f"self.spec.osType != 'Windows' || size({_AZURE_NAME}) <= 6",
        lambda o: o.spec.osType != "Windows" or len(o.spec.name or o.name) <= 6,
        "must be at most 6 characters for a Windows pool",
        "spec.name",
    ),
)
