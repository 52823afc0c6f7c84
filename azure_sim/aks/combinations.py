"""Settings of a cluster and its pools that AKS refuses together."""

from collections.abc import Sequence

from azure_sim.aks import network_profile, rules
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import cidr
from azure_sim.store import Resource
from azure_sim.wire import Call, Json, dig, invalid

_NEEDED_ON_THE_SUBNET = {
    "userDefinedRouting": ("routeTable", "ExistingRouteTableNotAssociatedWithSubnet"),
    "userAssignedNATGateway": ("natGateway", "SubnetNotAssociatedWithNATGateway"),
}


def check_cluster(cloud: Cloud, cluster: Resource, pools: Sequence[Resource]) -> None:
    props, network = cluster.props, cluster.props["networkProfile"]
    channels = props["autoUpgradeProfile"]
    on_node_image = channels.get("upgradeChannel") == "node-image"
    if on_node_image and channels["nodeOSUpgradeChannel"] != "NodeImage":
        raise invalid("The upgrade channel node-image needs the node OS channel NodeImage.")
    if rules.provisions_nodes(cluster.props):
        if network["networkPlugin"] == "kubenet" or network["networkPolicy"] == "calico":
            raise invalid("Node auto-provisioning does not support kubenet or Calico.")
        if "IPv6" in network["ipFamilies"]:
            raise invalid("Node auto-provisioning does not support IPv6.")
    if "IPv6" in network["ipFamilies"] and (
        network["networkPolicy"] in ("azure", "calico")
        or network["outboundType"] == "managedNATGateway"
    ):
        raise invalid("Dual stack supports neither these network policies nor this NAT gateway.")
    access = props.get("apiServerAccessProfile", {})
    no_zone = access.get("privateDNSZone", "").lower() == "none"
    if no_zone and access.get("enablePrivateClusterPublicFQDN") is False:
        raise invalid("A private cluster without a private DNS zone needs its public FQDN.")
    own_network = "customer_subnet" in cluster.hidden
    if network["outboundType"] == "managedNATGateway" and own_network:
        raise invalid("Outbound type managedNATGateway cannot be used with a custom network.")
    if network["outboundType"] in _NEEDED_ON_THE_SUBNET and not own_network:
        raise invalid(f"Outbound type {network['outboundType']} needs a vnetSubnetID.")
    for pool in pools:
        check_pool(cloud, cluster, pool)


def check_pool(cloud: Cloud, cluster: Resource, pool: Resource) -> None:
    props, network = pool.props, cluster.props["networkProfile"]
    if props["osType"] == "Windows" and (
        network.get("networkDataplane") == "cilium" or rules.provisions_nodes(cluster.props)
    ):
        raise invalid(f"Windows pool {pool.name} cannot run with Cilium or node auto-provisioning.")
    flat = network_profile.is_flat(network)
    if props.get("podSubnetID") and (not flat or rules.provisions_nodes(cluster.props)):
        raise invalid(
            f"The podSubnetID of pool {pool.name} needs Azure CNI without overlay, and without "
            "node auto-provisioning."
        )
    if subnet := cloud.resources.get(props.get("vnetSubnetID", "")):
        needed, code = _NEEDED_ON_THE_SUBNET.get(network["outboundType"], ("", ""))
        if needed and not dig(subnet.props, f"{needed}.id"):
            message = f"Outbound type {network['outboundType']} needs a {needed} on {subnet.id}."
            raise invalid(message, code)
        ranges = cidr.parse(cidr.prefixes_of(subnet.props))
        if "IPv6" in network["ipFamilies"] and all(block.version == 4 for block in ranges):
            raise invalid(f"A dual-stack cluster needs an IPv6 range on subnet {subnet.id}.")


def check_pod_subnets(pools: Sequence[Json]) -> None:
    if len({bool(pool.get("podSubnetID")) for pool in pools}) > 1:
        raise invalid("Either all agent pools or none must have a podSubnetID.")


def check_upgrade_settings(call: Call, pool: Resource) -> None:
    settings: Json = pool.props.get("upgradeSettings", {})
    surge, unavailable = (_above_zero(settings.get(n)) for n in ("maxSurge", "maxUnavailable"))
    if pool.props.get("scaleSetPriority") == "Spot":
        if settings.get("maxSurge") or unavailable:
            raise invalid(f"Spot pool {pool.name} cannot have maxSurge or maxUnavailable.")
    elif unavailable and pool.props["mode"] == "System":
        raise invalid(f"System pool {pool.name} cannot have maxUnavailable.")
    elif surge and unavailable and not call.preview:
        raise invalid(f"Pool {pool.name} cannot have both maxSurge and maxUnavailable above 0.")
    elif settings.get("maxSurge") and not surge and not unavailable:
        raise invalid(f"Pool {pool.name} needs maxSurge above 0 while maxUnavailable is 0.")


def _above_zero(share: str | None) -> bool:
    return bool((share or "").strip("0%"))
