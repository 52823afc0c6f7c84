"""The Drain activity: cordons a pool and evicts its pods, respecting PodDisruptionBudgets."""

import asyncio
import time
from datetime import UTC, datetime
from http import HTTPStatus

import structlog

from activities.arm.connection import Azure
from activities.concurrency import together
from activities.errors import FailureError
from activities.workload import client
from activities.workload.drain_progress import Progress
from cluster_model.arm.errors import sanitize
from cluster_model.contract.calls import Drain, Drained
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.nested import dig
from plumbing.kube import Kube, KubeError, Object, Resource

CORDONED_ANNOTATION = "aksflow.io/cordoned"
"""Marks the nodes that aksflow cordoned. It never uncordons any others."""
PODS = Resource("", "v1", "pods", "Pod")
_DRAIN_SECONDS = 120
_CONCURRENT_NODES = 10
_MAX_NAMES = 10

log = structlog.get_logger()


async def drain(azure: Azure, call: Drain) -> Drained:
    arm, cluster = azure.arm(call.access, call.pool.subscription), call.pool.parent
    # Once a drain has begun it cannot be left to AKS, so losing the API server is a failure.
    begun = call.must_reach
    try:
        async with client.connect(arm, cluster) as kube:
            nodes = [] if call.uncordon_only else await client.list_nodes(kube, call.pool.name)
            begun |= any(map(_cordoned_by_aksflow, nodes))
            for node in filter(_cordoned_by_aksflow, await client.list_nodes(kube, call.onto)):
                await _set_cordon(kube, node, False)
            for node in nodes:
                if not dig(node, "spec", "unschedulable"):
                    await _set_cordon(kube, node, True)
                    begun = True
            begun = True
            await _evict_all(azure, kube, call, [node["metadata"]["name"] for node in nodes])
    except client.ERRORS as error:
        if begun or not client.is_unreachable(error):
            raise client.as_failure(error, cluster) from error
        log.info("The cluster's API server is unreachable", reason=str(error))
        return Drained(reachable=False)
    return Drained(reachable=True)


def must_move(pod: Object) -> bool:
    metadata = pod["metadata"]
    return not (
        "kubernetes.io/config.mirror" in (metadata.get("annotations") or {})
        or any(owner["kind"] == "DaemonSet" for owner in metadata.get("ownerReferences") or ())
        or dig(pod, "status", "phase") in ("Succeeded", "Failed")
    )


async def _evict_all(azure: Azure, kube: Kube, call: Drain, nodes: list[str]) -> None:
    time_limit = azure.scaled(_DRAIN_SECONDS, at_least=2)
    started = evicted_at = time.monotonic()
    slots = asyncio.Semaphore(_CONCURRENT_NODES)
    remaining: list[Object] = []
    blocked: list[str] = []
    progress = Progress()

    async def evict_from(node: str) -> bool:
        """Evicts the node's pods, and returns whether it still had any."""
        nonlocal evicted_at
        async with slots:
            found, _ = await kube.list(PODS, field_selector=f"spec.nodeName={node}")
            pods = list(filter(must_move, found))
            for pod in pods:
                remaining.append(pod)
                if pod["metadata"].get("deletionTimestamp"):
                    continue
                if await _evict(kube, pod):
                    evicted_at = time.monotonic()
                    progress.evicted(pod)
                else:
                    blocked.append(_name(pod))
            return bool(pods)

    while True:
        occupied = await together(map(evict_from, nodes))
        nodes = [node for node, has_pods in zip(nodes, occupied, strict=True) if has_pods]
        if not nodes:
            return
        progress.found(remaining)
        now = time.monotonic()
        if now - started > time_limit:
            # A PDB that allows one eviction at a time is not blocking the drain.
            stuck = now - evicted_at > time_limit / 2
            moving = progress.is_moving(datetime.now(UTC))
            failure = _unfinished(call, blocked if stuck else [], list(map(_name, remaining)))
            raise FailureError(failure.model_copy(update={"progressed": moving}))
        remaining.clear()
        blocked.clear()
        await asyncio.sleep(azure.scaled(3, at_least=0.2))


async def _evict(kube: Kube, pod: Object) -> bool:
    """Returns False if a PodDisruptionBudget blocks the eviction."""
    namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": namespace, "name": name},
    }
    if uid := pod["metadata"].get("uid"):
        eviction["deleteOptions"] = {"preconditions": {"uid": uid}}
    try:
        await kube.request("POST", PODS.path(namespace, name, "eviction"), body=eviction)
    except KubeError as error:
        # A pod under two PDBs gets a 500 that names them.
        if error.status == HTTPStatus.TOO_MANY_REQUESTS or "DisruptionBudget" in error.message:
            return False
        leaving = error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT)
        if not leaving and "being terminated" not in error.message:
            raise
    return True


async def _set_cordon(kube: Kube, node: Object, cordoned: bool) -> None:
    patch = {
        "metadata": {"annotations": {CORDONED_ANNOTATION: "true" if cordoned else None}},
        "spec": {"unschedulable": cordoned or None},
    }
    try:
        await kube.merge_patch(client.NODES, None, node["metadata"]["name"], patch)
    except KubeError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise


def _cordoned_by_aksflow(node: Object) -> bool:
    return CORDONED_ANNOTATION in (node["metadata"].get("annotations") or {})


def _unfinished(call: Drain, blocked: list[str], remaining: list[str]) -> Failure:
    if blocked:
        pods = _abbreviated(blocked)
        message = f"A disruption budget blocks evicting these pods from {call.pool}: {pods}"
        advice = "Relax their PodDisruptionBudget, add replicas, or delete the pods yourself."
        # Retried, because a PDB also blocks while the last evicted pod is slow to restart.
        return Failure(
            error_class=ErrorClass.SLOW_RETRY,
            code="DrainBlocked",
            message=sanitize(message),
            advice=advice,
        )
    message = f"Pods are still being evicted from {call.pool}: {_abbreviated(remaining)}"
    advice = (
        "The drain will continue. If the pods remain, check their finalizers and their nodes, and "
        "whether they tolerate the cordon."
    )
    return Failure(
        error_class=ErrorClass.TRANSIENT,
        code="DrainUnfinished",
        message=sanitize(message),
        advice=advice,
    )


def _name(pod: Object) -> str:
    return "{namespace}/{name}".format_map(pod["metadata"])


def _abbreviated(names: list[str]) -> str:
    more = len(names) - _MAX_NAMES
    return ", ".join(sorted(names)[:_MAX_NAMES]) + (f" and {more} more" if more > 0 else "")
