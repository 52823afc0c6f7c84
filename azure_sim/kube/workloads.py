"""The pods of a cluster, and the disruption budgets that can keep them from being evicted."""

import secrets
from collections import Counter
from collections.abc import Sequence

from azure_sim.infrastructure import nodes
from azure_sim.infrastructure.nodes import Node
from azure_sim.store import Resource
from azure_sim.wire import Json, dig

_GUARDED_PODS = 3


def pods_of(cluster: Resource) -> list[Json]:
    """The pods that a Deployment owns. DaemonSet pods are implied by the nodes."""
    pods: list[Json] = cluster.hidden.setdefault("pods", [])
    return pods


def start_system_pods(cluster: Resource) -> None:
    pods_of(cluster).extend(_pod("kube-system", "coredns", None) for _ in range(2))


def start_pods(cluster: Resource, pool: Resource, count: int, app: str = "app") -> None:
    hosts = [node.name for node in nodes.nodes_of(pool)]
    for number in range(count):
        host = hosts[number % len(hosts)] if hosts else None
        pods_of(cluster).append(_pod("default", app, host))


def set_budget(cluster: Resource, pool: Resource, *, blocking: bool) -> None:
    app = f"guarded-{pool.name}"
    blocked = [name for name in cluster.hidden.get("blocked_apps", []) if name != app]
    if blocking:
        cluster.hidden["pods"] = [pod for pod in pods_of(cluster) if pod["app"] != app]
        start_pods(cluster, pool, _GUARDED_PODS, app)
        blocked.append(app)
    cluster.hidden["blocked_apps"] = blocked


def is_blocked(cluster: Resource, pod: Json) -> bool:
    return pod["app"] in cluster.hidden.get("blocked_apps", [])


def drain_problem(cluster: Resource, draining: Sequence[Node]) -> str | None:
    guarded = [pod for pod in pods_of(cluster) if is_blocked(cluster, pod)]
    names = {node.name for node in draining} if guarded else set()
    for pod in guarded:
        if pod["node"] in names:
            return (
                f"Drain of node {pod['node']} failed when evicting pod {pod['name']}: "
                "it would violate the pod's disruption budget."
            )
    return None


def evict(pod: Json) -> None:
    """Replaces the pod with an unscheduled one, as its Deployment would."""
    pod |= _pod(pod["namespace"], pod["app"], None)


def schedule(cluster: Resource, present: Sequence[Node]) -> bool:
    """Assigns a node to each pod that has none or lost it. Returns whether any needed one."""
    names = {node.name for node in present}
    unscheduled = [pod for pod in pods_of(cluster) if pod["node"] not in names]
    if not unscheduled:
        return False
    load = Counter(pod["node"] for pod in pods_of(cluster))
    usable = [n for n in present if n.ready and not dig(n.edits, "spec.unschedulable")]
    for pod in unscheduled:
        if pod["node"]:
            evict(pod)
        if usable:
            pod["node"] = min(usable, key=lambda n: (_is_wrong_mode(pod, n), load[n.name])).name
            load[pod["node"]] += 1
    return True


def _is_wrong_mode(pod: Json, node: Node) -> bool:
    return bool((pod["namespace"] == "kube-system") != (node.pool.props["mode"] == "System"))


def _pod(namespace: str, app: str, node: str | None) -> Json:
    name = f"{app}-{secrets.token_hex(3)}"
    return {"namespace": namespace, "app": app, "name": name, "node": node}
