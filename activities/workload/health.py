"""The CheckNodes activity: asks a workload cluster whether its nodes are Ready."""

from http import HTTPStatus

import structlog

from activities.arm.connection import Azure
from activities.errors import FailureError
from activities.resources.counts import own_counts
from activities.resources.reads import read
from activities.workload import client
from cluster_model.arm.bodies import with_properties
from cluster_model.contract.calls import CheckNodes, NodeHealth
from cluster_model.contract.failure import ErrorClass
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.wire import Json
from plumbing.kube import Object

_MAX_NAMES = 50
_MAX_POOL_READS = 5

log = structlog.get_logger()


async def check_nodes(azure: Azure, call: CheckNodes) -> NodeHealth:
    arm = azure.arm(call.access, call.cluster.subscription)
    body: Json | None = None
    try:
        body = (await read(arm, call.cluster)).body
        async with client.connect(arm, call.cluster, body) as kube:
            nodes = await client.list_nodes(kube, call.pool)
    except client.ERRORS as error:
        return _out_of_reach(error, call, body)
    pools = {name: pool for name, pool in live.pools_of(body).items() if call.pool in (None, name)}
    short = [name for name, pool in pools.items() if len(_members(name, nodes)) < _count(pool)]
    for name, count in (await own_counts(arm, call.cluster, short[:_MAX_POOL_READS])).items():
        pools[name] = with_properties(pools[name], count=count)
    return NodeHealth(reachable=True, not_ready=tuple(unready_nodes(pools, nodes)[:_MAX_NAMES]))


def _out_of_reach(error: Exception, call: CheckNodes, cluster: Json | None) -> NodeHealth:
    """Returns the result for an API server that is out of reach, or raises a failure to retry."""
    failure = client.as_failure(error, call.cluster)
    if cluster is None or not client.is_unreachable(error):
        raise failure from error
    if client.may_recover(error, cluster) and not call.last_try:
        transient = failure.failure.model_copy(update={"error_class": ErrorClass.TRANSIENT})
        raise FailureError(transient) from error
    log.info("The cluster's API server is unreachable", reason=str(error))
    return NodeHealth(
        reachable=False,
        cause=client.cause_of(error, cluster),
        unauthorized=client.status_of(error) == HTTPStatus.UNAUTHORIZED,
    )


def unready_nodes(pools: dict[str, Json], nodes: list[Object]) -> list[str]:
    """Lists the pools' nodes that are not Ready, and the pools whose nodes have not all joined.

    Nodes of no pool, such as virtual nodes and node auto-provisioning's, come and go by themselves.
    """
    found = []
    for name, pool in pools.items():
        members, count = _members(name, nodes), _count(pool)
        down = [node["metadata"]["name"] for node in members if not client.is_ready(node)]
        # A deallocated VM stays behind as a node that is not Ready.
        keeps_vms = str(live.prop(pool, "scaleDownMode")).lower() == "deallocate"
        if not keeps_vms or len(members) - len(down) < count:
            found += down
        if len(members) < count:
            found.append(f"{count - len(members)} of {count} missing from pool {name}")
    return sorted(found)


def _members(pool: str, nodes: list[Object]) -> list[Object]:
    return [node for node in nodes if dig(node, "metadata", "labels", client.POOL_LABEL) == pool]


def _count(pool: Json) -> int:
    return 0 if live.is_stopped(pool) else live.prop(pool, "count") or 0
