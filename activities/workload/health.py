"""The CheckNodes activity: asks a workload cluster whether its nodes are Ready."""

import structlog

from activities.arm.connection import Azure
from activities.errors import FailureError
from activities.resources.reads import read
from activities.workload import client
from cluster_model.contract.calls import CheckNodes, NodeHealth
from cluster_model.contract.failure import ErrorClass
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.wire import Json
from plumbing.kube import KubeError, Object

_MAX_NAMES = 50

log = structlog.get_logger()


async def check_nodes(azure: Azure, call: CheckNodes) -> NodeHealth:
    arm = azure.arm(call.access, call.cluster.subscription)
    try:
        body = (await read(arm, call.cluster)).body
        async with client.connect(arm, call.cluster, body) as kube:
            nodes = await client.list_nodes(kube, call.pool)
    except client.ERRORS as error:
        if not client.is_unreachable(error):
            raise client.as_failure(error, call.cluster) from error
        if (
            isinstance(error, KubeError)
            and error.status in client.GATEWAY_STATUSES
            and not call.last_try
        ):
            failure = client.as_failure(error, call.cluster).failure
            raise FailureError(
                failure.model_copy(update={"error_class": ErrorClass.TRANSIENT})
            ) from error
        log.info("The cluster's API server is unreachable", reason=str(error))
        return NodeHealth(reachable=False)
    pools = {name: pool for name, pool in live.pools_of(body).items() if call.pool in (None, name)}
    return NodeHealth(reachable=True, not_ready=tuple(unready_nodes(pools, nodes)[:_MAX_NAMES]))


def unready_nodes(pools: dict[str, Json], nodes: list[Object]) -> list[str]:
    """Lists the nodes that are not Ready, and the pools whose nodes have not all joined."""
    by_pool: dict[str, list[Object]] = {name: [] for name in pools}
    for node in nodes:
        by_pool.setdefault(dig(node, "metadata", "labels", client.POOL_LABEL), []).append(node)
    found = []
    for name, members in by_pool.items():
        pool = pools.get(name)
        count = 0 if live.is_stopped(pool) else live.prop(pool, "count") or 0
        down = [node["metadata"]["name"] for node in members if not _is_ready(node)]
        # A deallocated VM stays behind as a node that is not Ready.
        keeps_vms = str(live.prop(pool, "scaleDownMode")).lower() == "deallocate"
        if not keeps_vms or len(members) - len(down) < count:
            found += down
        if len(members) < count:
            found.append(f"{count - len(members)} of {count} missing from pool {name}")
    return sorted(found)


def _is_ready(node: Object) -> bool:
    conditions = dig(node, "status", "conditions") or ()
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)
