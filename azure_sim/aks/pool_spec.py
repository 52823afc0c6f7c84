"""Builds the stored pool from a request: applies AKS's defaults, then validates."""

import copy
import re
import secrets
from ipaddress import ip_network

from azure_sim import store, tags
from azure_sim.aks import combinations, network_profile, node_group, transitions, upgrades
from azure_sim.aks.schema import merge, same
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import cidr, nodes
from azure_sim.store import Resource
from azure_sim.wire import Call, Json, dig, invalid, without

SPOT_LABEL = "kubernetes.azure.com/scalesetpriority"
SPOT_TAINT = f"{SPOT_LABEL}=spot:NoSchedule"


def build(cloud: Cloud, call: Call, cluster: Resource, name: str, sent: Json) -> Resource:
    """Returns the pool as it would be after the write. Nothing is saved."""
    current = cloud.resources.get(f"{cluster.id}/agentPools/{name}")
    sent = _without_ignored(sent)
    if current:
        pool = copy.deepcopy(current)
        pool.body["properties"] = merge(pool.props, sent)
        if not pool.props["enableAutoScaling"] and pool.props["type"] != "VirtualMachines":
            pool.props["count"] = sent.get("count", 1)  # The API's documented default.
    else:
        body = {
            "id": f"{cluster.id}/agentPools/{name}",
            "name": name,
            "type": "Microsoft.ContainerService/managedClusters/agentPools",
            "properties": merge(_defaults(cluster, sent), sent),
        }
        pool = Resource(str(body["id"]), body)
    upgrades.set_pool_version(cloud, cluster, pool, sent.get("orchestratorVersion"))
    _set_virtual_machines(pool)
    _set_scaling(pool, new=current is None)
    pool.props["tags"] = tags.accepted(pool.props.get("tags", {}))
    _set_labels_and_taints(pool)
    upgrades.set_node_image(cloud, current, pool)
    if current:
        transitions.update_pool(call, current, pool)
    else:
        _check_name(pool)
        _place(cloud, cluster, pool)
    _check_os_and_mode(cluster, pool)
    combinations.check_upgrade_settings(call, pool)
    combinations.check_pool(cloud, cluster, pool)
    combinations.check_pod_subnets([pool.props, *(p.props for p in nodes.pools_of(cloud, cluster))])
    return pool


def shown(props: Json) -> Json:
    """Returns the properties that a read shows."""
    return without(props, ["vmSize", "count"]) if "virtualMachinesProfile" in props else props


def _without_ignored(sent: Json) -> Json:
    """Drops the fields that AKS treats as unset: Go zero values and read-only outputs."""
    ignored = {"name", "status", "nodeImageVersion"}
    ignored |= {name for name, value in sent.items() if value == ""}
    ignored |= {name for name in ("osDiskSizeGB", "maxPods") if not sent.get(name)}
    if sent.get("scaleSetPriority") == "Regular":
        ignored |= {"scaleSetPriority", "scaleSetEvictionPolicy", "spotMaxPrice"}
    return without(sent, ignored)


def _pods_use_node_subnet(cluster: Resource, pool: Json) -> bool:
    return network_profile.is_flat(cluster.props["networkProfile"]) and not pool.get("podSubnetID")


def _defaults(cluster: Resource, sent: Json) -> Json:
    shares_subnet = _pods_use_node_subnet(cluster, sent)
    kubenet = cluster.props["networkProfile"]["networkPlugin"] == "kubenet"
    defaults = {
        "count": sent.get("minCount", 1) if sent.get("enableAutoScaling") else 1,
        "vmSize": "Standard_DS2_v2",
        "osDiskSizeGB": 128,
        "osDiskType": "Managed",
        "kubeletDiskType": "OS",
        "maxPods": 30 if shares_subnet else 110 if kubenet else 250,
        "type": "VirtualMachineScaleSets",
        "enableAutoScaling": False,
        "scaleDownMode": "Delete",
        "powerState": {"code": "Running"},
        "enableNodePublicIP": False,
        "mode": "User",
        "osType": "Linux",
        "osSKU": "Windows2022" if sent.get("osType") == "Windows" else "Ubuntu",
        "upgradeSettings": {"maxSurge": "10%", "maxUnavailable": "0"},
        "enableFIPS": False,
        "securityProfile": {
            "sshAccess": "LocalUser",
            "enableVTPM": False,
            "enableSecureBoot": False,
        },
    }
    if sent.get("scaleSetPriority") == "Spot":
        defaults |= {"scaleSetEvictionPolicy": "Delete", "spotMaxPrice": -1, "upgradeSettings": {}}
    if subnet := cluster.hidden.get("customer_subnet"):
        defaults["vnetSubnetID"] = subnet
    return defaults


def _set_virtual_machines(pool: Resource) -> None:
    """Sizes a VirtualMachines pool from its profile. All its nodes get the first size."""
    if manual := dig(pool.props, "virtualMachinesProfile.scale.manual"):
        pool.props["vmSize"] = manual[0].get("size", "")
        pool.props["count"] = sum(profile.get("count", 0) for profile in manual)


def _set_scaling(pool: Resource, *, new: bool) -> None:
    props = pool.props
    least = 1 if props["mode"] == "System" else 0
    if props["enableAutoScaling"]:
        low, high = props.get("minCount"), props.get("maxCount")
        if low is None or high is None or not least <= low <= high <= 1000:
            raise invalid(
                f"Autoscaled pool {pool.name} needs {least} <= minCount <= maxCount <= 1000."
            )
        if new and not low <= props["count"] <= high:
            raise invalid(f"The count of pool {pool.name} must be between minCount and maxCount.")
        props["count"] = min(max(props["count"], low), high)
    else:
        props.pop("minCount", None)
        props.pop("maxCount", None)
    if not least <= props["count"] <= 1000:
        raise invalid(f"The count of pool {pool.name} must be between {least} and 1000.")
    if not 10 <= props["maxPods"] <= 250:
        raise invalid(f"The maxPods of pool {pool.name} must be between 10 and 250.")
    if not re.fullmatch(r"(\d+%?)?", dig(props, "upgradeSettings.maxSurge") or ""):
        raise invalid(f"The maxSurge of pool {pool.name} must be a number or a percentage.")


def _set_labels_and_taints(pool: Resource) -> None:
    props = pool.props
    spot = props.get("scaleSetPriority") == "Spot"
    for label in props.get("nodeLabels", {}):
        if label.startswith("kubernetes.azure.com/") and not (spot and label == SPOT_LABEL):
            raise invalid(f"The node label {label} uses a reserved prefix.", "InvalidNodeLabelKey")
    for taint in props.get("nodeTaints", []):
        if not re.fullmatch(r"[^=:]+(=[^=:]*)?:(NoSchedule|PreferNoSchedule|NoExecute)", taint):
            raise invalid(f"The node taint '{taint}' is not of the form key=value:Effect.")
    if spot:
        props["nodeLabels"] = props.get("nodeLabels", {}) | {SPOT_LABEL: "spot"}
        props["nodeTaints"] = list(dict.fromkeys([*props.get("nodeTaints", []), SPOT_TAINT]))
    for name in ("tags", "nodeLabels", "nodeTaints", "availabilityZones"):
        if not props.get(name):
            props.pop(name, None)


def _check_name(pool: Resource) -> None:
    longest = 6 if pool.props["osType"] == "Windows" else 12
    if not re.fullmatch(r"[a-z][a-z0-9]*", pool.name) or len(pool.name) > longest:
        raise invalid(
            f"The agent pool name '{pool.name}' is invalid. It must start with a lowercase letter "
            f"and have at most {longest} lowercase letters and digits."
        )


def _check_os_and_mode(cluster: Resource, pool: Resource) -> None:
    props = pool.props
    windows = props["osType"] == "Windows"
    if windows and "windowsProfile" not in cluster.props:
        message = "Windows profile definition is missing for the cluster."
        raise invalid(message, "WindowsProfileMissing")
    if windows != props["osSKU"].startswith("Windows"):
        raise invalid(f"osSKU {props['osSKU']} does not go with osType {props['osType']}.")
    if props["mode"] == "System" and (windows or props.get("scaleSetPriority") == "Spot"):
        raise invalid(f"System pool {pool.name} must be Linux, and not Spot.")


def _place(cloud: Cloud, cluster: Resource, pool: Resource) -> None:
    """Gives a new pool its subnet and its scale set."""
    if subnet_id := pool.props.get("vnetSubnetID"):
        prefix = _customer_prefix(cloud, cluster, subnet_id)
    else:
        subnet_id, prefix = node_group.managed_subnet_id(cluster), node_group.MANAGED_SUBNET
    digits = secrets.randbelow(10**8)
    windows = pool.props["osType"] == "Windows"
    name = f"aks{pool.name}" if windows else f"aks-{pool.name}-{digits:08}-vmss"
    pods_in_subnet = _pods_use_node_subnet(cluster, pool.props)
    pool.hidden = {
        "region": cluster.body["location"],
        "subnet": subnet_id,
        "prefix": prefix,
        "first_address": digits % 4096,
        "addresses_per_node": 1 + (pool.props["maxPods"] if pods_in_subnet else 0),
        "scale_set": f"{node_group.group_id(cluster)}/providers/Microsoft.Compute"
        f"/virtualMachineScaleSets/{name}",
        "instances": [],
        "next_instance": 0,
    }


def _customer_prefix(cloud: Cloud, cluster: Resource, subnet_id: str) -> str:
    subnet = cloud.resources.get(subnet_id)
    if subnet is None or subnet.type != store.SUBNETS:
        raise invalid(f"The subnet {subnet_id} was not found.", "SubnetNotFound")
    vnet = cloud.resources.rows[subnet.parent_id.lower()]
    if not same(vnet.id, cluster.hidden.get("customer_subnet", "").rsplit("/", 2)[0]):
        raise invalid("All agent pools of a cluster must be in the same virtual network.")
    if vnet.body["location"] != cluster.body["location"]:
        raise invalid(f"The virtual network {vnet.name} is not in the cluster's location.")
    if subnet.state != "Succeeded":
        message = f"The subnet {subnet.name} is in state {subnet.state}, not Succeeded."
        raise invalid(message, "VirtualNetworkNotInSucceededState")
    if subnet.props.get("delegations"):
        raise invalid(f"The subnet {subnet.name} is delegated to a service.", "SubnetIsDelegated")
    names = (subnet.name, vnet.name, vnet.id.split("/")[4])
    if dig(cluster.props, "networkProfile.networkPluginMode") and max(map(len, names)) > 63:
        raise invalid("Overlay needs subnet, network and group names of at most 63 characters.")
    if not (prefix := cidr.ipv4_prefix_of(subnet.props)):
        raise invalid(f"The subnet {subnet.name} has no IPv4 range.")
    for field, code in (
        ("serviceCidr", "ServiceCidrOverlapExistingSubnetsCidr"),
        ("podCidr", "PodCidrOverlapExistingSubnetsCidr"),
    ):
        taken = cluster.props["networkProfile"].get(field)
        if taken and ip_network(taken, strict=False).overlaps(ip_network(prefix)):
            raise invalid(f"The {field} {taken} conflicts with the subnet CIDR {prefix}.", code)
    return prefix
