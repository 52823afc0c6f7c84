"""POST actions on clusters and pools: stop, start, abort, renew credentials, upgrade images."""

import copy
import secrets

import trustme

from azure_sim import operations
from azure_sim.aks import capacity, clusters, pools, rules, upgrades
from azure_sim.cloud import Cloud, Operation
from azure_sim.infrastructure import nodes
from azure_sim.passwords import digest
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import CLUSTER, POOL, Call, Reply, aks_error, invalid

routes = Router()


@routes.on("POST", CLUSTER + "/stop")
def stop(cloud: Cloud, call: Call) -> Reply:
    cluster = rules.find_cluster(cloud, call)
    rules.check_writable(cloud, cluster, nodes.pools_of(cloud, cluster))
    if rules.provisions_nodes(cluster.props):
        message = "A cluster with node auto-provisioning cannot be stopped."
        raise rules.not_allowed(message)
    return _begin(cloud, call, cluster, "cluster_stop", "Stopping")


@routes.on("POST", CLUSTER + "/start")
def start(cloud: Cloud, call: Call) -> Reply:
    cluster = rules.find_cluster(cloud, call)
    if cloud.running_on(cluster) or not nodes.stopped(cluster):
        message = (
            f"The cluster cannot be started: its provisioning state is {cluster.state} and its "
            f"power state is {cluster.props['powerState']['code']}."
        )
        raise aks_error(409 if cloud.running_on(cluster) else 400, "OperationNotAllowed", message)
    return _begin(cloud, call, cluster, "cluster_start", "Starting")


@routes.on("POST", CLUSTER + "/rotateClusterCertificates")
def rotate_certificates(cloud: Cloud, call: Call) -> Reply:
    cluster = rules.find_cluster(cloud, call)
    rules.check_writable(cloud, cluster, nodes.pools_of(cloud, cluster))
    kind = "cluster_rotate_certificates"
    return _begin(cloud, call, cluster, kind, "RotatingClusterCertificates")


@routes.on("POST", CLUSTER + "/resetServicePrincipalProfile")
def reset_service_principal(cloud: Cloud, call: Call) -> Reply:
    cluster, sent = rules.find_cluster(cloud, call), call.json()
    rules.check_writable(cloud, cluster, nodes.pools_of(cloud, cluster))
    if "identity" in cluster.body:
        raise invalid("A cluster with a managed identity has no service principal.", "BadRequest")
    if not all(sent.get(name) and isinstance(sent[name], str) for name in ("clientId", "secret")):
        raise invalid("A service principal needs a clientId and a secret.")
    cluster.props["servicePrincipalProfile"] = {"clientId": sent["clientId"]}
    cluster.hidden["client_secret"] = digest(sent["secret"])
    for pool in nodes.pools_of(cloud, cluster):
        nodes.mark_outdated(pool)
    return _begin(cloud, call, cluster, "cluster_upgrade", "Updating")


@routes.on("POST", POOL + "/upgradeNodeImageVersion")
def upgrade_node_image(cloud: Cloud, call: Call) -> Reply:
    pool = copy.deepcopy(pools.find(cloud, call))
    rules.check_writable(cloud, nodes.cluster_of(cloud, pool), [pool])
    if nodes.stopped(pool):
        message = f"Agent pool {pool.name} is stopped. Start it before upgrading its node image."
        raise rules.not_allowed(message)
    if (newest := upgrades.newest_node_image(cloud, pool)) != pool.props["nodeImageVersion"]:
        nodes.reimage(pool, newest)
    late_error = capacity.check(cloud, [pool])
    operations.renew_etag(pool)
    state = "UpgradingNodeImageVersion"
    operation = operations.begin(cloud, call, "pool_node_image", state, [pool], failure=late_error)
    headers = operations.headers(cloud, call, operation, pool.hidden["region"])
    return Reply(202, pools.view(pool), headers)


@routes.on("POST", CLUSTER + "/abort")
def abort_cluster(cloud: Cloud, call: Call) -> Reply:
    cluster = rules.find_cluster(cloud, call)
    body = clusters.view(cloud, cluster)
    return Reply(202, body, _abort(cloud, call, cluster, cluster.body["location"]))


@routes.on("POST", POOL + "/abort")
def abort_pool(cloud: Cloud, call: Call) -> Reply:
    pool = pools.find(cloud, call)
    return Reply(202, None, _abort(cloud, call, pool, pool.hidden["region"]))


def _begin(cloud: Cloud, call: Call, cluster: Resource, kind: str, state: str) -> Reply:
    targets = [cluster, *nodes.pools_of(cloud, cluster)]
    for target in targets:
        operations.renew_etag(target)
    operation = operations.begin(cloud, call, kind, state, targets)
    return Reply(202, None, operations.headers(cloud, call, operation, cluster.body["location"]))


def _abort(cloud: Cloud, call: Call, resource: Resource, region: str) -> dict[str, str]:
    running = cloud.running_on(resource)
    abortable = running and running.kind not in ("abort", "cluster_delete", "group_delete")
    if not (running and abortable and running.targets[0] == resource.id):
        message = f"There is no operation on {resource.name} that can be aborted."
        raise aks_error(409, "OperationNotAllowed", message)
    targets = [target for target in map(cloud.resources.get, running.targets) if target]
    operations.cancel(cloud, [resource], call.now, "OperationCanceled")
    operation = operations.begin(cloud, call, "abort", "Canceling", targets)
    return operations.headers(cloud, call, operation, region)


@operations.on_finish("cluster_stop", "cluster_start")
def _switch_power(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    code = "Stopped" if operation.kind == "cluster_stop" else "Running"
    for target in targets:
        target.props["powerState"] = {"code": code}
    for pool in targets[1:]:
        nodes.converge(pool)


@operations.on_finish("cluster_rotate_certificates")
def _rotate(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    # All clusters share one listener, so the new CA joins the server's rather than replacing it.
    targets[0].hidden["own_ca"] = trustme.CA().cert_pem.bytes().decode()
    targets[0].hidden["token"] = secrets.token_hex(32)
    # AKS recreates every node, with no drain.
    for pool in targets[1:]:
        nodes.resize(pool, 0)
        nodes.resize(pool, nodes.wanted_count(pool))
