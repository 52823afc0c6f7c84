"""Which updates of a cluster or pool AKS refuses, and which make it reimage nodes."""

import copy
from collections.abc import Iterable
from ipaddress import ip_network

from azure_sim.aks import rules
from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import cidr, nodes
from azure_sim.store import Resource
from azure_sim.wire import Call, Json, dig, invalid

_FIXED_ON_A_CLUSTER = (
    "dnsPrefix",
    "fqdnSubdomain",
    "nodeResourceGroup",
    "enableRBAC",
    "diskEncryptionSetID",
    "linuxProfile.adminUsername",
    "windowsProfile.adminUsername",
    "networkProfile.serviceCidr",
    "networkProfile.dnsServiceIP",
)
_STAYS_ON = (
    "aadProfile.managed",
    "oidcIssuerProfile.enabled",
    "apiServerAccessProfile.enableVnetIntegration",
)
_REIMAGES_ALL_POOLS = (
    "apiServerAccessProfile.enableVnetIntegration",
    "apiServerAccessProfile.privateDNSZone",
    "httpProxyConfig",
    "identityProfile.kubeletidentity.resourceId",
    "networkProfile.advancedNetworking.performance",
    "networkProfile.ipFamilies",
    "networkProfile.networkDataplane",
    "networkProfile.networkPluginMode",
    "networkProfile.networkPolicy",
    "securityProfile.customCATrustCertificates",
)
_FIXED_ON_A_POOL = (
    "availabilityZones",
    "enableEncryptionAtHost",
    "enableNodePublicIP",
    "enableUltraSSD",
    "gpuInstanceProfile",
    "hostGroupID",
    "kubeletConfig",
    "linuxOSConfig",
    "maxPods",
    "nodePublicIPPrefixID",
    "osDiskSizeGB",
    "osDiskType",
    "osType",
    "podIPAllocationMode",
    "podSubnetID",
    "proximityPlacementGroupID",
    "scaleSetEvictionPolicy",
    "scaleSetPriority",
    "spotMaxPrice",
    "type",
    "vnetSubnetID",
)
_REIMAGES_A_POOL = (
    "artifactStreamingProfile",
    "capacityReservationGroupID",
    "localDNSProfile",
    "securityProfile.enableSecureBoot",
    "securityProfile.enableVTPM",
)


def check_cluster(cloud: Cloud, current: Resource, cluster: Resource) -> None:
    old, new = current.props, cluster.props
    fixed = list(_FIXED_ON_A_CLUSTER)
    if not dig(old, "apiServerAccessProfile.enableVnetIntegration"):
        fixed.append("apiServerAccessProfile.enablePrivateCluster")
    zone = "apiServerAccessProfile.privateDNSZone"
    if dig(old, zone) and not same(dig(new, zone), "none"):
        fixed.append(zone)
    if same(old["networkProfile"]["loadBalancerSku"], "standard"):
        fixed.append("networkProfile.loadBalancerSku")
    kms = "securityProfile.azureKeyVaultKms"
    vaults = (str(dig(props, f"{kms}.keyId")).split("/keys/")[0] for props in (old, new))
    if dig(old, f"{kms}.enabled") and same(*vaults):
        fixed.append(f"{kms}.keyVaultNetworkAccess")
    if rules.provisions_nodes(old):
        fixed.append("networkProfile.outboundType")
    rules.check_unchanged(old, new, fixed, "properties.")
    for feature in _STAYS_ON:
        if dig(old, feature) and not dig(new, feature):
            raise rules.not_allowed(f"{feature} cannot be turned off once it is on.")
    _check_direct_change(old["networkProfile"], new["networkProfile"])
    _check_address_mode(cloud, current, new["networkProfile"])
    _check_dataplane(old, new["networkProfile"])
    _check_ranges(cloud, current, new["networkProfile"])


def with_reimaged_pools(
    cloud: Cloud, current: Resource | None, cluster: Resource, listed: list[Resource]
) -> list[Resource]:
    """Returns the pools that a cluster's write acts on: those listed, and those it reimages."""
    if current is None:
        return listed
    every = _reimages_all_pools(current.props, cluster.props)
    windows = current.hidden.get("windows_password") != cluster.hidden.get("windows_password")
    pools = {pool.name: pool for pool in listed}
    for pool in nodes.pools_of(cloud, current):
        if every or (windows and pool.props["osType"] == "Windows"):
            nodes.mark_outdated(pools.setdefault(pool.name, copy.deepcopy(pool)))
    return list(pools.values())


def update_pool(call: Call, current: Resource, pool: Resource) -> None:
    """Raises if the pool cannot change this way, and marks its nodes if they must be reimaged."""
    old, new = current.props, pool.props
    resizes_in_place = call.preview and call.api_version >= "2026-01"
    fixed = [*_FIXED_ON_A_POOL, *([] if resizes_in_place else ["vmSize"])]
    if old["osType"] == "Windows":
        fixed += ["osSKU", "enableFIPS"]
    if "Flatcar" in (old["osSKU"], new["osSKU"]):
        fixed.append("osSKU")
    if old.get("capacityReservationGroupID"):
        fixed.append("capacityReservationGroupID")
    rules.check_unchanged(old, new, fixed, "agentPoolProfile.")
    new.update({name: old[name] for name in fixed if name in old})
    if _differ(old, new, _REIMAGES_A_POOL):
        nodes.mark_outdated(pool)


def _check_direct_change(old: Json, new: Json) -> None:
    """Raises if a network setting cannot go straight from its old value to the new one."""
    if {old["networkPolicy"], new["networkPolicy"]} == {"azure", "calico"}:
        raise rules.not_allowed("Set the network policy to none before changing to another engine.")
    if (old["outboundType"], new["outboundType"]) == ("managedNATGateway", "loadBalancer"):
        raise rules.not_allowed(
            "The outbound type cannot go from managedNATGateway to loadBalancer."
        )


def _check_address_mode(cloud: Cloud, current: Resource, new: Json) -> None:
    old = current.props["networkProfile"]
    migrating = "networkPluginMode" in new and "networkPluginMode" not in old
    if old["networkPlugin"] != new["networkPlugin"] and not (
        migrating and old["networkPlugin"] == "kubenet"
    ):
        raise rules.cannot_change("networkProfile.networkPlugin")
    if not migrating:
        return
    if old["networkPolicy"] in ("azure", "calico") or old["networkPolicy"] != new["networkPolicy"]:
        raise rules.not_allowed("Uninstall the network policy engine before migrating to overlay.")
    if new.get("networkDataplane", "azure") != old.get("networkDataplane", "azure"):
        raise rules.not_allowed(
            "The IPAM mode and the data plane cannot be updated in one operation."
        )
    if any(pool.props.get("podSubnetID") for pool in nodes.pools_of(cloud, current)):
        raise rules.not_allowed("A cluster that uses pod subnets cannot be migrated to overlay.")
    if old["networkPlugin"] == "azure":
        vnet = cloud.resources.get(current.hidden.get("customer_subnet", "").rsplit("/", 2)[0])
        space = dig(vnet.props, "addressSpace.addressPrefixes") if vnet else ["10.224.0.0/12"]
        if any(ip_network(new["podCidr"], strict=False).overlaps(r) for r in cidr.parse(space)):
            raise invalid(f"The podCidr {new['podCidr']} overlaps the cluster's virtual network.")


def _check_dataplane(cluster: Json, new: Json) -> None:
    was, now = (p.get("networkDataplane") == "cilium" for p in (cluster["networkProfile"], new))
    if was and not now:
        raise rules.cannot_change("networkProfile.networkDataplane")
    if now and not was and rules.provisions_nodes(cluster):
        raise rules.not_allowed(
            "Disable node auto-provisioning before updating the data plane to Cilium."
        )


def _check_ranges(cloud: Cloud, current: Resource, new: Json) -> None:
    old = current.props["networkProfile"]
    if "IPv6" in old["ipFamilies"]:
        rules.check_unchanged(old, new, ["ipFamilies", "serviceCidrs"], "networkProfile.")
        if not same(old.get("podCidrs", [])[1:], new.get("podCidrs", [])[1:]):
            raise rules.cannot_change("networkProfile.podCidrs")
    if "podCidr" not in old or old["podCidr"] == new["podCidr"]:
        return
    before, after = (ip_network(p["podCidr"], strict=False) for p in (old, new))
    windows = any(pool.props["osType"] == "Windows" for pool in nodes.pools_of(cloud, current))
    if "networkPluginMode" not in new or windows or not cidr.within(before, after):
        raise rules.cannot_change("networkProfile.podCidr")


def _reimages_all_pools(old: Json, new: Json) -> bool:
    channels = {dig(props, "autoUpgradeProfile.nodeOSUpgradeChannel") for props in (old, new)}
    return _differ(old, new, _REIMAGES_ALL_POOLS) or ("Unmanaged" in channels and len(channels) > 1)


def _differ(old: Json, new: Json, paths: Iterable[str]) -> bool:
    return not all(same(dig(old, path), dig(new, path)) for path in paths)
