"""Agent pools and their machines."""

from azure.mgmt.containerservice.models import AgentPool

from azure_sim import operations
from azure_sim.aks import capacity, limits, pool_spec, rules, schema
from azure_sim.cloud import Cloud, Operation
from azure_sim.infrastructure import nodes
from azure_sim.infrastructure.nodes import Node
from azure_sim.kube import workloads
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import CLUSTER, POOL, Call, Json, Reply, aks_error, invalid, page

routes = Router()


def view(pool: Resource) -> Json:
    return pool.body | {
        "properties": pool_spec.shown(pool.props | {"count": nodes.wanted_count(pool)})
    }


def find(cloud: Cloud, call: Call) -> Resource:
    cluster = rules.find_cluster(cloud, call)
    if pool := cloud.resources.get(f"{cluster.id}/agentPools/{call['pool']}"):
        return pool
    raise aks_error(
        404,
        "NotFound",
        f"Could not find the agentpool: {call['pool']} in subscription: {call.subscription}, "
        f"resourceGroup: {call['group']}, resourceName: {cluster.name}.",
        details=[{"code": "Unspecified", "message": "Agent Pool not found"}],
        subcode="GetAgentPool_NotFound_HCPServerError",
    )


@routes.on("GET", POOL)
def get(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, view(find(cloud, call)))


@routes.on("GET", CLUSTER + "/agentPools")
def list_pools(cloud: Cloud, call: Call) -> Reply:
    found = nodes.pools_of(cloud, rules.find_cluster(cloud, call))
    return page(call, found, view, empty_last_page=True)


@routes.on("GET", POOL + "/machines")
def list_machines(cloud: Cloud, call: Call) -> Reply:
    return page(call, nodes.nodes_of(find(cloud, call)), _machine)


@routes.on("PUT", POOL)
def put(cloud: Cloud, call: Call) -> Reply:
    cluster = cloud.require(call, rules.cluster_id(call))
    cloud.throttle.consume(call, "aks-put-pool", call.path)
    current = cloud.resources.get(call.path)
    if current and "next_count" in current.hidden:
        nodes.autoscale(current, current.hidden.pop("next_count"))
        cloud.resources.save(current)
    sent = schema.read(call, AgentPool, current.body if current else None).get("properties", {})
    rules.check_preconditions(call, current)
    rules.check_writable(cloud, cluster, [current] if current else [])
    others = [pool for pool in nodes.pools_of(cloud, cluster) if pool is not current]
    if len(others) >= cluster.props["maxAgentPools"]:
        raise rules.not_allowed("A cluster has at most 100 agent pools.")
    pool = pool_spec.build(cloud, call, cluster, call["pool"], sent)
    rules.check_system_pool_remains([*others, pool])
    limits.check(cloud, cluster, [pool])
    capacity.check_pod_ranges(cloud, cluster, [pool])
    late_error = capacity.check(cloud, [pool]) or _vnet_race_error(cloud, pool, others)

    kind, state = _classify(current, pool)
    operations.renew_etag(pool)
    operation = operations.begin(cloud, call, kind, state, [pool], failure=late_error)
    headers = operations.headers(cloud, call, operation, cluster.body["location"])
    return Reply(200 if current else 201, view(pool), headers)


@routes.on("DELETE", POOL)
def delete(cloud: Cloud, call: Call) -> Reply:
    cluster = rules.find_cluster(cloud, call)
    pool = cloud.resources.get(call.path)
    if pool is None:
        return Reply(204)
    rules.check_preconditions(call, pool)
    if cluster.hidden.get("deleting") or cluster.state in ("Creating", "Stopping", "Starting"):
        rules.check_writable(cloud, cluster, [])
    rules.check_running(cluster)
    rules.check_system_pool_remains(p for p in nodes.pools_of(cloud, cluster) if p is not pool)
    operations.cancel(cloud, [pool, cluster], call.now, "AKSOperationPreempted")
    operations.renew_etag(pool)
    operation = operations.begin(cloud, call, "pool_delete", "Deleting", [pool])
    operation.options["force"] = (
        call.query.get("ignore-pod-disruption-budget", "").lower() == "true"
    )
    return Reply(202, None, operations.headers(cloud, call, operation, cluster.body["location"]))


def provision(cloud: Cloud, cluster: Resource, pool: Resource) -> None:
    """Updates the nodes to match the pool, draining those that are removed or replaced."""
    # AKS reimages Spot nodes without draining them.
    drains_all = nodes.needs_roll(pool) and pool.props.get("scaleSetPriority") != "Spot"
    staying = 0 if drains_all else nodes.wanted_count(pool)
    if problem := workloads.drain_problem(cluster, nodes.nodes_of(pool)[staying:]):
        raise invalid(problem, "PodDrainFailure")
    nodes.converge(pool)
    cloud.resources.save(pool)


def _classify(current: Resource | None, pool: Resource) -> tuple[str, str]:
    if current is None:
        return "pool_create", "Creating"
    if not nodes.has_scale_set(pool):
        return "pool_create", "Updating"
    if nodes.needs_roll(pool):
        return "pool_upgrade", "Upgrading"
    if nodes.wanted_count(pool) != len(pool.hidden["instances"]):
        return "pool_scale", "Scaling"
    return "pool_update", "Updating"


def _vnet_race_error(cloud: Cloud, pool: Resource, others: list[Resource]) -> Json | None:
    joining = not nodes.has_scale_set(pool) and "vnetSubnetID" in pool.props
    racing = any(other.state == "Creating" for other in others)
    if joining and racing and cloud.settings(pool.subscription).vnet_races:
        message = "Setting ownership failed: VirtualNetworkNotInSucceededState."
        return {"code": "SetVNetOwnershipFailed", "message": message}
    return None


def _machine(node: Node) -> Json:
    return {
        "id": f"{node.pool.id}/machines/{node.name}",
        "name": node.name,
        "type": "Microsoft.ContainerService/managedClusters/agentPools/machines",
        "properties": {
            "network": {"ipAddresses": [{"ip": node.address, "family": "IPv4"}]},
            "resourceId": node.vm_id,
        },
    }


@operations.on_finish("pool_create", "pool_update", "pool_scale", "pool_upgrade", "pool_node_image")
def _provision(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    provision(cloud, nodes.cluster_of(cloud, targets[0]), targets[0])


@operations.on_finish("pool_delete")
def _remove(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    pool = targets[0]
    cluster = nodes.cluster_of(cloud, pool)
    # AKS's docs say both that a delete does not drain, and that a budget can prevent it.
    honours = cloud.settings(pool.subscription).pool_delete_honours_budgets
    problem = workloads.drain_problem(cluster, nodes.nodes_of(pool))
    if problem and honours and not operation.options["force"]:
        raise invalid(f"PodDrainFailure: {problem}", "DeleteVMSSAgentPoolFailed")
    workloads.drop_pods(cluster, nodes.nodes_of(pool))
    cloud.resources.save(cluster)
    cloud.resources.remove(pool)
