"""Finds the AKS clusters that are configured to use a network, whether or not they have nodes."""

from collections import defaultdict

import structlog

from activities.arm.connection import Azure
from activities.arm.routes import Service
from activities.errors import FailureError
from cluster_model.contract.calls import ListSubnetUsers, SubnetUsers
from cluster_model.resources import live
from cluster_model.wire import Json

_MAX_PER_SUBNET = 10

log = structlog.get_logger()


async def list_subnet_users(azure: Azure, call: ListSubnetUsers) -> SubnetUsers:
    """Returns no users if listing is denied. Azure still rejects deleting a subnet in use."""
    arm = azure.arm(call.access, call.network.subscription)
    path = f"{arm.path()}/providers/Microsoft.ContainerService/managedClusters"
    try:
        clusters = await arm.shared(path, lambda: arm.list(Service.AKS, path, keep=_summary))
    except FailureError as error:
        if error.is_transient:
            raise
        log.info("The subscription's clusters cannot be listed", reason=str(error))
        return SubnetUsers()
    users = defaultdict(list)
    for cluster in clusters:
        for subnet in cluster["subnets"]:
            if subnet.startswith(f"{call.network.key}/"):
                users[subnet].append(cluster["id"])
    return SubnetUsers(
        clusters={subnet: tuple(sorted(ids)[:_MAX_PER_SUBNET]) for subnet, ids in users.items()}
    )


def _summary(cluster: Json) -> Json:
    subnets = [
        live.prop(cluster, "apiServerAccessProfile", "subnetId"),
        *(
            live.prop(pool, field)
            for pool in live.pools_of(cluster).values()
            for field in ("vnetSubnetID", "podSubnetID")
        ),
    ]
    return {"id": cluster["id"].lower(), "subnets": sorted({s.lower() for s in subnets if s})}
