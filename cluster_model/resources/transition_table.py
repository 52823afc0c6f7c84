"""How AKS makes each change to a cluster or a pool. A change that no row matches is made in place.

The CRDs' CEL rules, the planner, `aksflow plan` and docs/reference/transitions.md all come from
this table. Where AKS's documentation contradicts itself, a row takes the more disruptive reading.
"""

from functools import lru_cache
from ipaddress import ip_network
from typing import Any

from cluster_model.nested import dig
from cluster_model.resources.field_rules import PLACE
from cluster_model.resources.live import pools_of, prop
from cluster_model.resources.paths import Path, show
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.transitions import (
    ON,
    UNSET,
    Check,
    Effect,
    Has,
    Stage,
    Transition,
    as_text,
)
from cluster_model.wire import Json

_IN_PLACE, _ROLLS = Effect.IN_PLACE, Effect.ROLLS_NODES
_NEW_POOL, _IMPOSSIBLE = Effect.NEEDS_NEW_POOL, Effect.IMPOSSIBLE


def _any_pool(cluster: Json, field: str, value: str = "") -> bool:
    found = (str(prop(pool, field) or "").lower() for pool in pools_of(cluster).values())
    return any(have == value if value else have for have in found)


def _network(cluster: Json, field: str) -> Any:
    return prop(cluster, "networkProfile", field)


def _pod_range_grows(before: Json, after: Json) -> bool:
    try:
        old, new = (ip_network(_network(body, "podCidr"), strict=False) for body in (before, after))
    except ValueError:
        return False
    return (
        bool(_network(after, "networkPluginMode"))
        and not _any_pool(before, "osType", "windows")
        and new.overlaps(old)
        and new.prefixlen <= old.prefixlen
    )


def _keeps_its_ipv6_range(before: Json, after: Json) -> bool:
    old, new = ((_network(body, "podCidrs") or [])[1:] for body in (before, after))
    return old == new


def _keeps_its_vault(before: Json, after: Json) -> bool:
    old, new = (prop(body, "securityProfile", "azureKeyVaultKms") for body in (before, after))
    vaults = {str(dig(kms, "keyId")).lower().partition("/keys/")[0] for kms in (old, new)}
    return bool(dig(old, "enabled")) and len(vaults) == 1


_ENGINES = ("azure", "calico")
_NO_POLICY_ENGINE = Has(
    "networkProfile.networkPolicy",
    ("none", "cilium"),
    "uninstall the policy engine with networkPolicy: none, in this edit or an earlier one",
)
_WITH_OVERLAY = Has(
    "networkProfile.networkPluginMode", ("overlay",), "set networkPluginMode: overlay too"
)
_MANUAL_NODES = Has(
    "nodeProvisioningProfile.mode",
    ("manual",),
    "set nodeProvisioningProfile.mode: Manual for the migration",
)
_NO_POD_SUBNET = Check(
    "no pool has a pod subnet",
    lambda before, _: not _any_pool(before, "podSubnetID"),
    "a cluster with pod subnets cannot migrate, so undo the edit",
)
_A_POD_RANGE = Check(
    "the cluster has a pod range",
    lambda _, after: bool(_network(after, "podCidr")),
    "set the Cluster's clusterNetwork.pods to a range outside the virtual network",
)
_NO_WINDOWS = Check(
    "there is no Windows pool",
    lambda before, _: not _any_pool(before, "osType", "windows"),
    "delete the Windows pools first",
)
_NOT_DUAL_STACK = Has("networkProfile.ipFamilies", ("ipv4",))
_MIGRATES = Check(
    "the cluster migrates to overlay in the same edit",
    lambda before, after: (
        not _network(before, "networkPluginMode") and bool(_network(after, "networkPluginMode"))
    ),
)
_AT_NEXT_REIMAGE = "Nodes take it when they are next reimaged."

# fmt: off
_NETWORK = (
    Transition(
        "networkProfile.networkPlugin", _ROLLS, "update-azure-cni", ("kubenet",), ("azure",),
        needs=(_WITH_OVERLAY,), stage=Stage.OVERLAY,
        note="AKS detaches the route table, for which it asks for a user-assigned identity.",
    ),
    Transition("networkProfile.networkPlugin", _IMPOSSIBLE, "update-azure-cni"),
    Transition(
        "networkProfile.networkPluginMode", _IMPOSSIBLE, "update-azure-cni",
        when=Has("networkProfile.networkPlugin", ("none",)),
    ),
    Transition(
        "networkProfile.networkPluginMode", _ROLLS, "update-azure-cni", UNSET, ("overlay",),
        needs=(_NO_POLICY_ENGINE, _NO_POD_SUBNET, _A_POD_RANGE), stage=Stage.OVERLAY,
        note="Pods can no longer be reached from outside the cluster.",
    ),
    Transition("networkProfile.networkPluginMode", _IMPOSSIBLE, "update-azure-cni"),
    Transition(
        "networkProfile.networkDataplane", _ROLLS, "update-azure-cni", ("azure",), ("cilium",),
        needs=(_MANUAL_NODES, _NO_WINDOWS), stage=Stage.DATAPLANE,
        note="Cilium enforces network policies only once every node has been reimaged.",
    ),
    Transition("networkProfile.networkDataplane", _IMPOSSIBLE, "update-azure-cni"),
    Transition("networkProfile.networkPolicy", _IMPOSSIBLE, "update-azure-cni", ("cilium",)),
    Transition(
        "networkProfile.networkPolicy", _ROLLS, "update-azure-cni", new=("cilium",),
        stage=Stage.DATAPLANE,
    ),
    Transition(
        "networkProfile.networkPolicy", _ROLLS, "use-network-policies", _ENGINES, ("none",),
        stage=Stage.POLICY_OFF, note="Network policies are no longer enforced.",
    ),
    Transition(
        "networkProfile.networkPolicy", _IMPOSSIBLE, "use-network-policies", _ENGINES, _ENGINES,
        note="Set networkPolicy: none first, in an edit of its own.",
    ),
    Transition(
        "networkProfile.networkPolicy", _ROLLS, "use-network-policies", stage=Stage.POLICY_ON
    ),
    Transition(
        "networkProfile.podCidr", _IN_PLACE, "update-azure-cni", when=_MIGRATES, stage=Stage.OVERLAY
    ),
    Transition(
        "networkProfile.podCidr", _IN_PLACE, "azure-cni-overlay-pod-expand",
        when=Check("it contains the old range, on overlay with no Windows pool", _pod_range_grows),
    ),
    Transition("networkProfile.podCidr", _IMPOSSIBLE, "azure-cni-overlay-pod-expand"),
    Transition(
        "networkProfile.ipFamilies", _ROLLS, "node-disruption-policy", ("ipv4",), ("ipv4,ipv6",),
        needs=(_WITH_OVERLAY,), stage=Stage.DUAL_STACK,
    ),
    Transition(
        "networkProfile.podCidrs networkProfile.serviceCidrs", _IN_PLACE, "configure-dual-stack",
        when=_NOT_DUAL_STACK, stage=Stage.DUAL_STACK,
    ),
    Transition(
        "networkProfile.podCidrs", _IN_PLACE, "azure-cni-overlay-pod-expand",
        when=Check("only the IPv4 range changes", _keeps_its_ipv6_range),
    ),
    Transition(
        "networkProfile.ipFamilies networkProfile.podCidrs networkProfile.serviceCidrs",
        _IMPOSSIBLE, "configure-dual-stack",
    ),
    Transition(
        "networkProfile.serviceCidr networkProfile.dnsServiceIP", _IMPOSSIBLE,
        "concepts-network-legacy-cni",
    ),
    Transition(
        "networkProfile.outboundType", _IMPOSSIBLE, "node-auto-provisioning",
        when=Has("nodeProvisioningProfile.mode", ("auto",)),
    ),
    Transition(
        "networkProfile.outboundType", _IMPOSSIBLE, "egress-outboundtype", ("managednatgatewayv2",)
    ),
    Transition(
        "networkProfile.outboundType", _IMPOSSIBLE, "egress-outboundtype", ("managednatgateway",),
        ("loadbalancer",),
    ),
    Transition(
        "networkProfile.outboundType", _IN_PLACE, "egress-outboundtype", stage=Stage.OUTBOUND,
        note="Open connections break, and the egress addresses change: update firewalls and "
        f"authorized ranges. {_AT_NEXT_REIMAGE}",
    ),
    Transition(
        "networkProfile.loadBalancerSku", _ROLLS, "upgrade-basic-load-balancer-on-aks",
        ("basic",), ("standard",), stage=Stage.LOAD_BALANCER,
        note="The cluster has downtime, and its egress addresses change.",
    ),
    Transition("networkProfile.loadBalancerSku", _IMPOSSIBLE, "load-balancer-standard"),
    Transition("networkProfile.advancedNetworking.performance", _ROLLS, "node-disruption-policy"),
    Transition("httpProxyConfig", _ROLLS, "http-proxy"),
)
_API_SERVER = (
    Transition(
        "apiServerAccessProfile.enablePrivateCluster", _IN_PLACE, "api-server-vnet-integration",
        when=Has("apiServerAccessProfile.enableVnetIntegration", ON),
    ),
    Transition("apiServerAccessProfile.enablePrivateCluster", _IMPOSSIBLE, "private-clusters"),
    Transition(
        "apiServerAccessProfile.privateDNSZone", _IN_PLACE, "api-server-vnet-integration",
        when=Has("apiServerAccessProfile.enablePrivateCluster", UNSET),
    ),
    Transition(
        "apiServerAccessProfile.privateDNSZone", _ROLLS, "private-clusters", new=("none",),
        note="Nodes then reach the API server by its public name.",
    ),
    Transition("apiServerAccessProfile.privateDNSZone", _IMPOSSIBLE, "private-clusters"),
    Transition(
        "apiServerAccessProfile.enablePrivateClusterPublicFQDN", _IN_PLACE, "private-clusters"
    ),
    Transition(
        "apiServerAccessProfile.enableVnetIntegration", _ROLLS, "api-server-vnet-integration",
        UNSET, ON, note="Stop and start the cluster straight afterwards.",
    ),
    Transition(
        "apiServerAccessProfile.enableVnetIntegration", _IMPOSSIBLE, "api-server-vnet-integration"
    ),
    Transition("nodeResourceGroup", _IMPOSSIBLE, "faq"),
    Transition("dnsPrefix fqdnSubdomain", _IMPOSSIBLE, ""),
)
_SECURITY = (
    Transition("aadProfile.managed", _IMPOSSIBLE, "entra-id-control-plane-authentication", ON),
    Transition("oidcIssuerProfile.enabled", _IMPOSSIBLE, "use-oidc-issuer", ON),
    Transition("disableLocalAccounts", _IN_PLACE, "local-accounts"),
    Transition("enableRBAC", _IMPOSSIBLE, ""),
    Transition("diskEncryptionSetID", _IMPOSSIBLE, "azure-disk-customer-managed-keys"),
    Transition("identityProfile", _ROLLS, "pre-created-kubelet-managed-identity"),
    Transition(
        "linuxProfile", _IMPOSSIBLE, "manage-ssh-node-access",
        note="Only a preview of AKS changes the key.",
    ),
    Transition("windowsProfile.adminUsername", _IMPOSSIBLE, ""),
    Transition("windowsProfile.gmsaProfile", _ROLLS, "node-disruption-policy"),
    Transition("securityProfile.customCATrustCertificates", _ROLLS, "node-disruption-policy"),
    Transition(
        "securityProfile.azureKeyVaultKms.keyVaultNetworkAccess", _IMPOSSIBLE,
        "update-kms-key-vault", when=Check("the vault in use stays the same", _keeps_its_vault),
        note="Turn the encryption off first, in an edit of its own.",
    ),
)
_OS_CHANNEL = "autoUpgradeProfile.nodeOSUpgradeChannel"
_NODES = (
    Transition(_OS_CHANNEL, _ROLLS, "node-disruption-policy", old=("unmanaged",)),
    Transition(_OS_CHANNEL, _ROLLS, "node-disruption-policy", new=("unmanaged",)),
    Transition(
        "nodeProvisioningProfile.mode", _IN_PLACE, "use-node-auto-provisioning", new=("auto",),
        needs=(_NO_WINDOWS,), stage=Stage.NODE_PROVISIONING_ON,
    ),
    Transition(
        "nodeProvisioningProfile.mode", _IN_PLACE, "use-node-auto-provisioning",
        stage=Stage.NODE_PROVISIONING_OFF,
        note="AKS refuses this while any auto-provisioned node exists, or any Karpenter NodePool "
        "has a CPU limit above 0.",
    ),
    Transition(
        "nodeProvisioningProfile.defaultNodePools", _ROLLS, "use-node-auto-provisioning",
        new=("none",), when=Has("nodeProvisioningProfile.mode", ("auto",)),
        note="The default Karpenter NodePools are deleted, with their nodes.",
    ),
    Transition("bootstrapProfile", _IN_PLACE, "node-disruption-policy", note=_AT_NEXT_REIMAGE),
)
_POOL = (
    Transition("orchestratorVersion", _ROLLS, "upgrade-aks-node-pools-rolling"),
    Transition("osType type", _IMPOSSIBLE, ""),
    Transition(
        "osSKU enableFIPS", _NEW_POOL, "upgrade-windows-os", when=Has("osType", ("windows",))
    ),
    Transition("osSKU", _NEW_POOL, "flatcar-container-linux-for-aks", old=("flatcar",)),
    Transition("osSKU", _NEW_POOL, "flatcar-container-linux-for-aks", new=("flatcar",)),
    Transition("osSKU", _ROLLS, "upgrade-os-version"),
    Transition("enableFIPS", _ROLLS, "enable-fips-nodes"),
    Transition(
        "vmSize", _NEW_POOL, "resize-node-pool", note="Only a preview of AKS resizes a pool."
    ),
    Transition("maxPods", _NEW_POOL, "create-node-pools"),
    Transition("osDiskSizeGB osDiskType", _NEW_POOL, "concepts-storage"),
    Transition("availabilityZones", _NEW_POOL, "reliability-availability-zones-configure"),
    Transition("scaleSetPriority scaleSetEvictionPolicy spotMaxPrice", _NEW_POOL, "spot-node-pool"),
    Transition("enableNodePublicIP nodePublicIPPrefixID", _NEW_POOL, "use-node-public-ips"),
    Transition("enableEncryptionAtHost", _NEW_POOL, "enable-host-encryption"),
    Transition("enableUltraSSD", _NEW_POOL, "use-ultra-disks"),
    Transition("kubeletConfig linuxOSConfig", _NEW_POOL, "custom-node-configuration"),
    Transition(
        "podSubnetID podIPAllocationMode", _NEW_POOL, "concepts-network-azure-cni-pod-subnet"
    ),
    Transition("proximityPlacementGroupID", _NEW_POOL, "reduce-latency-ppg"),
    Transition("hostGroupID", _NEW_POOL, "use-azure-dedicated-hosts"),
    Transition("gpuInstanceProfile", _NEW_POOL, "gpu-multi-instance"),
    Transition("vnetSubnetID kubeletDiskType workloadRuntime", _NEW_POOL, ""),
    Transition("nodeImageVersion", _ROLLS, ""),
    Transition("capacityReservationGroupID", _ROLLS, "node-disruption-policy", old=UNSET),
    Transition("capacityReservationGroupID", _NEW_POOL, ""),
    Transition(
        "localDNSProfile artifactStreamingProfile securityProfile.enableVTPM "
        "securityProfile.enableSecureBoot", _ROLLS, "node-disruption-policy",
    ),
    Transition(
        "securityProfile.sshAccess", _IN_PLACE, "manage-ssh-node-access", note=_AT_NEXT_REIMAGE
    ),
)
# fmt: on

TRANSITIONS: dict[Kind, tuple[Transition, ...]] = {
    Kind.CLUSTER: (*_NETWORK, *_API_SERVER, *_SECURITY, *_NODES),
    Kind.POOL: _POOL,
}
ANY_OTHER = Transition("", _IN_PLACE, "")
_MOVE = Transition("", _IMPOSSIBLE, "")


@lru_cache(maxsize=4096)
def rows_for(kind: Kind, path: Path) -> tuple[Transition, ...]:
    return tuple(row for row in TRANSITIONS.get(kind, ()) if row.covers(path))


def find(kind: Kind, path: Path, have: Any, want: Any, before: Json, after: Json) -> Transition:
    """Returns the row for one field's change, given the resource before and after all changes."""
    if kind is Kind.CLUSTER and PLACE.covers(path):
        return _MOVE
    old, new = as_text(path, have), as_text(path, want)
    rows = (row for row in rows_for(kind, path) if row.takes(old, new))
    return next((row for row in rows if row.applies(before, after)), ANY_OTHER)


def is_fixed(kind: Kind, path: Path) -> bool:
    """Whether Azure refuses every change of this field."""
    rows = rows_for(kind, path)
    return bool(rows) and rows[0].is_unconditional and rows[0].effect.is_refused


def is_restricted(kind: Kind, path: Path) -> bool:
    """Whether Azure refuses some change of this field."""
    return any(row.effect.is_refused for row in rows_for(kind, path))


def restricted_values(cluster: Json) -> dict[str, str]:
    """Returns the values that decide which changes Azure refuses, for `status.actual`."""
    found = ((path, dig(cluster, *path)) for path in RESTRICTING)
    return {show(p): as_text(p, value) for p, value in found if value and type(value) is not dict}


def _restricting(rows: tuple[Transition, ...]) -> tuple[Path, ...]:
    conditions = [each for row in rows for each in (row.when, *row.needs) if isinstance(each, Has)]
    refused = [path for row in rows if row.effect.is_refused for path in row.paths]
    return tuple(sorted({*refused, *(condition.path for condition in conditions)}))


RESTRICTING = _restricting(TRANSITIONS[Kind.CLUSTER])
