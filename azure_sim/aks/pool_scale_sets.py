"""The scale sets behind AKS's pools, and their VMs. Both are read-only views of the pool."""

from azure_sim.aks import node_group
from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud
from azure_sim.entra import guid
from azure_sim.infrastructure import nodes
from azure_sim.infrastructure.nodes import Node
from azure_sim.store import Resource
from azure_sim.wire import Call, Json


def in_group(cloud: Cloud, group: Resource) -> list[Json]:
    return [view(cloud, pool) for pool in _pools(cloud, group)]


def find(cloud: Cloud, call: Call) -> Resource | None:
    """Returns the pool whose scale set the path names."""
    pools = _pools(cloud, cloud.group(call))
    return next((pool for pool in pools if same(nodes.scale_set_name(pool), call["name"])), None)


def _pools(cloud: Cloud, group: Resource) -> list[Resource]:
    cluster = node_group.owner(cloud, group)
    pools = nodes.pools_of(cloud, cluster) if cluster else []
    return [pool for pool in pools if nodes.has_scale_set(pool)]


def view(cloud: Cloud, pool: Resource) -> Json:
    cluster, name = nodes.cluster_of(cloud, pool), nodes.scale_set_name(pool)
    address = {
        "primary": True,
        "subnet": {"id": pool.hidden["subnet"]},
        "privateIPAddressVersion": "IPv4",
        "loadBalancerBackendAddressPools": [
            {"id": backend} for backend in node_group.backend_ids(cluster, pool)
        ],
    }
    nic = {"primary": True, "ipConfigurations": [{"name": "ipconfig1", "properties": address}]}
    disk = {"osType": pool.props["osType"], "diskSizeGB": pool.props["osDiskSizeGB"]}
    version = pool.hidden["image"]["currentOrchestratorVersion"]
    return {
        "name": name,
        "id": pool.hidden["scale_set"],
        "type": "Microsoft.Compute/virtualMachineScaleSets",
        "location": pool.hidden["region"],
        "etag": f'"{pool.hidden["next_instance"]}"',
        "tags": pool.props.get("tags", {})
        | {
            "aks-managed-poolName": pool.name,
            "aks-managed-orchestrator": f"Kubernetes:{version}",
            "aks-managed-resourceNameSuffix": node_group.suffix(cluster),
        },
        "sku": {
            "name": pool.props["vmSize"],
            "tier": "Standard",
            "capacity": len(pool.hidden["instances"]),
        },
        "properties": {
            "provisioningState": "Succeeded",
            "orchestrationMode": "Uniform",
            "singlePlacementGroup": False,
            "overprovision": False,
            "upgradePolicy": {"mode": "Manual"},
            "uniqueId": guid(pool.hidden["scale_set"]),
            "virtualMachineProfile": {
                "osProfile": {"computerNamePrefix": name, "adminUsername": "azureuser"},
                "storageProfile": {"osDisk": disk},
                "networkProfile": {
                    "networkInterfaceConfigurations": [{"name": name, "properties": nic}]
                },
            },
        },
    }


def vm_view(scale_set: Json, node: Node) -> Json:
    profile = scale_set["properties"]["virtualMachineProfile"]
    return {
        "name": f"{scale_set['name']}_{node.instance}",
        "id": node.vm_id,
        "type": "Microsoft.Compute/virtualMachineScaleSets/virtualMachines",
        "location": scale_set["location"],
        "etag": '"1"',
        "tags": scale_set["tags"],
        "instanceId": str(node.instance),
        "sku": {"name": scale_set["sku"]["name"], "tier": "Standard"},
        "properties": {
            "provisioningState": "Succeeded",
            "latestModelApplied": not nodes.needs_roll(node.pool),
            "vmId": guid(node.vm_id),
            "hardwareProfile": {"vmSize": scale_set["sku"]["name"]},
            "osProfile": {"computerName": node.name, "adminUsername": "azureuser"},
            "storageProfile": profile["storageProfile"],
            "networkProfileConfiguration": profile["networkProfile"],
            "networkProfile": {"networkInterfaces": [{"id": node.nic_id}]},
        },
    }
