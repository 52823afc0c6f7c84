"""The quickstart's cluster from a plain script on the Azure SDK, with its default pollers.

The subnet and both pools go inline, which is the quickest way. It prints the seconds it took.
"""

import sys
import time
import uuid
from typing import Any

from azure.identity import ClientSecretCredential
from azure.mgmt.containerservice import ContainerServiceClient
from azure.mgmt.network import NetworkManagementClient
from azure.mgmt.resource.resources import ResourceManagementClient

WHERE = {"location": "westeurope"}


def build(simulator: str, ca_file: str, subscription: str) -> None:
    credential = ClientSecretCredential(
        str(uuid.uuid4()),
        str(uuid.uuid4()),
        "secret",
        authority=simulator,
        connection_verify=ca_file,
        disable_instance_discovery=True,
    )

    def client(kind: type) -> Any:
        return kind(credential, subscription, base_url=simulator, connection_verify=ca_file)

    client(ResourceManagementClient).resource_groups.create_or_update("demo", WHERE)

    network = {
        "addressSpace": {"addressPrefixes": ["10.0.0.0/8"]},
        "subnets": [{"name": "demo", "properties": {"addressPrefix": "10.240.0.0/16"}}],
    }
    networks = client(NetworkManagementClient).virtual_networks
    made = networks.begin_create_or_update(
        "demo", "demo", {**WHERE, "properties": network}
    ).result()

    nodes = {"vmSize": "Standard_D2s_v5", "vnetSubnetID": f"{made.id}/subnets/demo"}
    cluster = {
        **WHERE,
        "identity": {"type": "SystemAssigned"},
        "properties": {
            "dnsPrefix": "demo",
            "networkProfile": {"networkPlugin": "azure"},
            "agentPoolProfiles": [
                {"name": "system", "mode": "System", "count": 1, **nodes},
                {"name": "apps", "mode": "User", "count": 2, **nodes},
            ],
        },
    }
    clusters = client(ContainerServiceClient).managed_clusters
    clusters.begin_create_or_update("demo", "demo", cluster).result()


if __name__ == "__main__":
    started = time.monotonic()
    build(*sys.argv[1:])
    print(time.monotonic() - started)
