"""Each cluster's API server: enough to list nodes, cordon them and evict their pods."""

import re
from collections.abc import Callable
from typing import Any

from azure_sim import entra
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import nodes
from azure_sim.infrastructure.nodes import Node
from azure_sim.kube import objects, workloads
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Call, Json, Reply, dig

_routes = Router()
_ROOT = "/_clusters/{uid}"
_CORE = _ROOT + "/api/v1"
_POD = _CORE + "/namespaces/{namespace}/pods/{name}"
_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    404: "NotFound",
    429: "TooManyRequests",
    503: "ServiceUnavailable",
}


def serve(cloud: Cloud, call: Call) -> Reply:
    cluster = _cluster(cloud, call)
    if not _authenticated(cloud, call, cluster):
        raise _failure(401, "Unauthorized")
    if workloads.schedule(cluster, nodes.all_nodes(cloud, cluster)):
        cloud.resources.save(cluster)
    try:
        return _routes.serve(cloud, call)
    except ApiError as error:
        if error.code in _REASONS.values():
            raise
        raise _failure(error.reply.status, error.message) from error


@_routes.on("GET", _ROOT + "/version")
def version(cloud: Cloud, call: Call) -> Reply:
    running = _cluster(cloud, call).props["currentKubernetesVersion"]
    major, minor, _ = running.split(".")
    unknown = ("buildDate", "compiler", "gitCommit", "gitTreeState", "goVersion", "platform")
    body = {"major": major, "minor": minor, "gitVersion": f"v{running}"}
    return Reply(200, dict.fromkeys(unknown, "") | body)


@_routes.on("GET", _ROOT + "/api")
def discover_versions(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []})


@_routes.on("GET", _ROOT + "/apis")
def discover_groups(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, {"kind": "APIGroupList", "apiVersion": "v1", "groups": []})


@_routes.on("GET", _CORE)
def discover_resources(cloud: Cloud, call: Call) -> Reply:
    def entry(name: str, kind: str, verbs: list[str], **more: Any) -> Json:
        names = {"name": name, "singularName": kind.lower(), "kind": kind}
        return names | {"namespaced": kind != "Node", "verbs": verbs, **more}

    resources = [
        entry("nodes", "Node", ["get", "list", "patch"], shortNames=["no"]),
        entry("pods", "Pod", ["get", "list"], shortNames=["po"]),
        entry("pods/eviction", "Eviction", ["create"], group="policy", version="v1"),
    ]
    return Reply(200, {"kind": "APIResourceList", "groupVersion": "v1", "resources": resources})


@_routes.on("GET", _CORE + "/nodes")
def list_nodes(cloud: Cloud, call: Call) -> Reply:
    cluster = _cluster(cloud, call)
    items = [objects.node_object(cluster, node) for node in nodes.all_nodes(cloud, cluster)]
    return _list(call, cluster, "Node", items)


@_routes.on("GET", _CORE + "/nodes/{name}")
def get_node(cloud: Cloud, call: Call) -> Reply:
    cluster = _cluster(cloud, call)
    return _one(call, cluster, objects.node_object(cluster, _node(cloud, call)))


@_routes.on("PATCH", _CORE + "/nodes/{name}")
def patch_node(cloud: Cloud, call: Call) -> Reply:
    node, patch = _node(cloud, call), call.json()
    if not all(isinstance(patch.get(part, {}), dict) for part in ("metadata", "spec")):
        raise _failure(400, "metadata and spec must be objects")
    patch = {part: patch[part] for part in ("metadata", "spec") if part in patch}
    edits = objects.merge_patch(node.edits, patch)
    node.pool.hidden.setdefault("node_edits", {})[str(node.instance)] = edits
    cloud.resources.save(node.pool)
    return Reply(200, objects.node_object(_cluster(cloud, call), node))


@_routes.on("GET", _CORE + "/pods", _CORE + "/namespaces/{namespace}/pods")
def list_pods(cloud: Cloud, call: Call) -> Reply:
    cluster = _cluster(cloud, call)
    items = [objects.pod_object(cluster, pod) for pod in _pods(cloud, call)]
    return _list(call, cluster, "Pod", items)


@_routes.on("GET", _POD)
def get_pod(cloud: Cloud, call: Call) -> Reply:
    cluster = _cluster(cloud, call)
    return _one(call, cluster, objects.pod_object(cluster, _pod(cloud, call)))


@_routes.on("POST", _POD + "/eviction")
def evict_pod(cloud: Cloud, call: Call) -> Reply:
    cluster, pod = _cluster(cloud, call), _pod(cloud, call)
    if workloads.is_blocked(cluster, pod):
        raise _failure(429, "Cannot evict pod as it would violate the pod's disruption budget.")
    workloads.evict(pod)
    cloud.resources.save(cluster)
    return Reply(201, {"apiVersion": "v1", "kind": "Status", "status": "Success", "code": 201})


def _cluster(cloud: Cloud, call: Call) -> Resource:
    cluster = cloud.resources.get(cloud.cluster_ids.get(call.path.split("/")[2], ""))
    up = cluster and cluster.hidden.get("provisioned") and not nodes.stopped(cluster)
    if not (cluster and up) or cluster.hidden.get("api_unreachable"):
        raise _failure(503, "the cluster's API server cannot be reached")
    return cluster


def _authenticated(cloud: Cloud, call: Call, cluster: Resource) -> bool:
    if call.bearer == cluster.hidden["token"]:
        return not cluster.props.get("disableLocalAccounts")
    try:
        audience = entra.claims_of(cloud, call)["aud"]
    except ApiError:
        return False
    return bool(dig(cluster.props, "aadProfile.managed") and audience == entra.AKS_SERVER_APP)


def _node(cloud: Cloud, call: Call) -> Node:
    for node in nodes.all_nodes(cloud, _cluster(cloud, call)):
        if node.name == call["name"]:
            return node
    raise _failure(404, f'nodes "{call["name"]}" not found')


def _pods(cloud: Cloud, call: Call) -> list[Json]:
    cluster = _cluster(cloud, call)
    pods = [*workloads.pods_of(cluster), *map(objects.daemon_pod, nodes.all_nodes(cloud, cluster))]
    return [pod for pod in pods if call.args.get("namespace") in (None, pod["namespace"])]


def _pod(cloud: Cloud, call: Call) -> Json:
    for pod in _pods(cloud, call):
        if pod["name"] == call["name"]:
            return pod
    raise _failure(404, f'pods "{call["name"]}" not found')


def _list(call: Call, cluster: Resource, kind: str, items: list[Json]) -> Reply:
    labels, fields = call.query.get("labelSelector", ""), call.query.get("fieldSelector", "")
    items = _select(items, labels, lambda item, key: item["metadata"]["labels"].get(key))
    items = _select(items, fields, dig)
    if _wants_table(call):
        return Reply(200, objects.table(kind, items, call.now - cluster.hidden["created"]))
    # Nothing can be watched, so the version only has to be present and to grow.
    metadata = {"resourceVersion": str(int(call.now * 1000))}
    head = {"apiVersion": "v1", "kind": f"{kind}List", "metadata": metadata}
    return Reply(200, head | {"items": items})


def _one(call: Call, cluster: Resource, item: Json) -> Reply:
    return _list(call, cluster, item["kind"], [item]) if _wants_table(call) else Reply(200, item)


def _wants_table(call: Call) -> bool:
    return "as=Table" in call.headers.get("Accept", "")


def _select(items: list[Json], selector: str, read: Callable[[Json, str], Any]) -> list[Json]:
    for term in filter(None, selector.split(",")):
        match = re.fullmatch(r"([\w./-]+)(?:(!=|==?)([\w.-]*))?", term.strip())
        if not match:
            raise _failure(400, f"the simulator takes only equality selectors, not '{term}'")
        key, operator, value = match.groups()
        if operator:
            items = [i for i in items if ((read(i, key) or "") == value) != (operator == "!=")]
        else:
            items = [item for item in items if read(item, key) is not None]
    return items


def _failure(status: int, message: str) -> ApiError:
    body = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "metadata": {}}
    details = {"code": status, "reason": _REASONS[status], "message": message}
    return ApiError(Reply(status, body | details), _REASONS[status], message)
