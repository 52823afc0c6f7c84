"""The Drain activity: cordons a pool and evicts its pods, respecting PodDisruptionBudgets."""

import asyncio
import time
from datetime import UTC, datetime
from http import HTTPStatus

import structlog

from activities.arm.connection import Azure
from activities.concurrency import together
from activities.errors import FailureError
from activities.resources.reads import read
from activities.workload import client
from activities.workload.drain_progress import Progress, pod_name
from cluster_model.arm.redaction import sanitize
from cluster_model.contract.calls import Drain, Drained
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.nested import dig
from cluster_model.wire import Json
from cluster_model.wording import abridged
from plumbing.kube import Kube, KubeError, Object, Resource

CORDONED_ANNOTATION = "aksflow.io/cordoned"
"""Marks the nodes that aksflow cordoned. It never uncordons any others."""
EVICT_ONCE_ANNOTATION = "aksflow.io/evict-once"
"""On a node that is being drained: the UIDs of its pods that tolerate the cordon."""
PODS = Resource("", "v1", "pods", "Pod")
_CORDON_TAINT = "node.kubernetes.io/unschedulable"
_DRAIN_SECONDS = 120
_CONCURRENT_NODES = 10
_MAX_NAMES = 10

log = structlog.get_logger()


async def drain(azure: Azure, call: Drain) -> Drained:
    arm, cluster = azure.arm(call.access, call.pool.subscription), call.pool.parent
    body: Json | None = None
    begun = False
    try:
        body = (await read(arm, cluster)).body
        async with client.connect(arm, cluster, body) as kube:
            nodes = [] if call.uncordon_only else await client.list_nodes(kube, call.pool.name)
            begun = any(map(_cordoned_by_aksflow, nodes))
            for node in await client.list_nodes(kube, call.onto) if call.onto else ():
                await _uncordon(kube, node)
            for node in nodes:
                if not dig(node, "spec", "unschedulable"):
                    await _cordon(kube, node)
                    begun = True
            begun = True
            returned = await _Evictor(kube, nodes).run(azure, call)
    except client.ERRORS as error:
        # An outage in mid-drain gets one more try, even where the drain may be left out.
        is_interrupted = begun and not client.is_denied(error)
        if call.must_reach or is_interrupted or body is None or not client.is_unreachable(error):
            raise client.as_failure(error, cluster) from error
        log.info("The cluster's API server is unreachable", reason=str(error))
        return Drained(reachable=False, cause=client.cause_of(error, body))
    return Drained(reachable=True, returned=tuple(sorted(returned)[:_MAX_NAMES]))


def must_move(pod: Object) -> bool:
    metadata = pod["metadata"]
    return not (
        "kubernetes.io/config.mirror" in (metadata.get("annotations") or {})
        or any(owner["kind"] == "DaemonSet" for owner in metadata.get("ownerReferences") or ())
        or dig(pod, "status", "phase") in ("Succeeded", "Failed")
    )


def tolerates_cordon(pod: Object) -> bool:
    """Whether the scheduler may put the pod's replacement on a cordoned node."""

    def covers(toleration: Json) -> bool:
        key, exists = toleration.get("key"), toleration.get("operator") == "Exists"
        names_it = key == _CORDON_TAINT and (exists or not toleration.get("value"))
        blanket = exists and not key
        return (names_it or blanket) and toleration.get("effect") in (None, "", "NoSchedule")

    return any(map(covers, dig(pod, "spec", "tolerations") or ()))


def _is_past_its_grace_period(pod: Object) -> bool:
    deadline = pod["metadata"].get("deletionTimestamp")
    return bool(deadline) and datetime.fromisoformat(deadline) <= datetime.now(UTC)


async def _pods_on(kube: Kube, node: str) -> list[Object]:
    found, _ = await kube.list(PODS, field_selector=f"spec.nodeName={node}")
    return list(filter(must_move, found))


class _Evictor:
    """Evicts the pods of cordoned nodes, in passes, until none is left or the time is up."""

    def __init__(self, kube: Kube, cordoned: list[Object]) -> None:
        self._kube, self._cordoned = kube, cordoned
        self._down = {node["metadata"]["name"] for node in cordoned if not client.is_ready(node)}
        self._slots = asyncio.Semaphore(_CONCURRENT_NODES)
        self._progress = Progress()
        self._evicted_at = time.monotonic()
        self._evict_once: set[str] = set()
        self._blocked: list[str] = []
        """The pods that a disruption budget has kept in the current pass."""
        self._returned: dict[str, list[str]] = {}
        """By node: the pods that have come back in spite of the cordon."""

    async def run(self, azure: Azure, call: Drain) -> list[str]:
        """Empties the nodes, and returns the pods that have come back."""
        started, time_limit = time.monotonic(), azure.scaled(_DRAIN_SECONDS, at_least=2)
        recorded = await together(map(self._first_tolerant_pods, self._cordoned))
        self._evict_once = {uid for uids in recorded for uid in uids}
        nodes = [node["metadata"]["name"] for node in self._cordoned]
        while any(found := await together(map(self._evict_from, nodes))):
            if not self._evict_once:  # Otherwise a pod may yet return to an emptied node.
                nodes = [node for node, pods in zip(nodes, found, strict=True) if pods]
            remaining = [pod for pods in found for pod in pods]
            self._progress.found(remaining)
            if (now := time.monotonic()) - started > time_limit:
                # A PDB that allows one eviction at a time is not blocking the drain.
                blocked = self._blocked if now - self._evicted_at > time_limit / 2 else []
                failure = _unfinished(call, blocked, list(map(pod_name, remaining)))
                progressed = self._progress.is_moving(datetime.now(UTC))
                raise FailureError(failure.model_copy(update={"progressed": progressed}))
            self._blocked.clear()
            await asyncio.sleep(azure.scaled(3, at_least=0.2))
        return [name for names in self._returned.values() for name in names]

    async def _first_tolerant_pods(self, node: Object) -> list[str]:
        """Returns the UIDs of the pods that tolerated the cordon when the node's drain began.

        Only those are evicted, since a replacement may land on the same node again and again. The
        node keeps the list, because a drain can take many attempts.
        """
        if (recorded := _annotations(node).get(EVICT_ONCE_ANNOTATION)) is not None:
            return recorded.split()
        async with self._slots:
            pods = await _pods_on(self._kube, node["metadata"]["name"])
            uids = [pod["metadata"]["uid"] for pod in pods if tolerates_cordon(pod)]
            await _patch(self._kube, node, {EVICT_ONCE_ANNOTATION: " ".join(uids)})
        return uids

    async def _evict_from(self, node: str) -> list[Object]:
        """Evicts the node's pods, and returns those that it still had."""
        async with self._slots:
            found = await _pods_on(self._kube, node)
            if node in self._down:  # No kubelet will confirm that its pods have stopped.
                found = [pod for pod in found if not _is_past_its_grace_period(pod)]
            self._returned[node] = [pod_name(pod) for pod in found if self._has_returned(pod)]
            pods = [pod for pod in found if not self._has_returned(pod)]
            for pod in pods:
                if pod["metadata"].get("deletionTimestamp"):
                    continue
                if await _evict(self._kube, pod):
                    self._evicted_at = time.monotonic()
                    self._progress.evicted(pod)
                else:
                    self._blocked.append(pod_name(pod))
            return pods

    def _has_returned(self, pod: Object) -> bool:
        return tolerates_cordon(pod) and pod["metadata"]["uid"] not in self._evict_once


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


async def _cordon(kube: Kube, node: Object) -> None:
    # A node that someone has uncordoned meanwhile may have taken new pods.
    _annotations(node).pop(EVICT_ONCE_ANNOTATION, None)
    marks = {CORDONED_ANNOTATION: "true", EVICT_ONCE_ANNOTATION: None}
    await _patch(kube, node, marks, unschedulable=True)


async def _uncordon(kube: Kube, node: Object) -> None:
    """Undoes what a drain did to the node. Someone else's cordon stays."""
    ours = dict.fromkeys(_annotations(node).keys() & {CORDONED_ANNOTATION, EVICT_ONCE_ANNOTATION})
    if _cordoned_by_aksflow(node):
        await _patch(kube, node, ours, unschedulable=None)
    elif ours:
        await _patch(kube, node, ours)


async def _patch(kube: Kube, node: Object, annotations: Json, **spec: bool | None) -> None:
    patch = {"metadata": {"annotations": annotations}, "spec": spec}
    try:
        await kube.merge_patch(client.NODES, None, node["metadata"]["name"], patch)
    except KubeError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise


def _cordoned_by_aksflow(node: Object) -> bool:
    return CORDONED_ANNOTATION in _annotations(node)


def _annotations(node: Object) -> dict[str, str]:
    return node["metadata"].get("annotations") or {}


def _unfinished(call: Drain, blocked: list[str], remaining: list[str]) -> Failure:
    if blocked:
        pods = abridged(sorted(blocked), _MAX_NAMES)
        message = f"A disruption budget blocks evicting these pods from {call.pool}: {pods}"
        advice = "Relax their PodDisruptionBudget, add replicas, or delete the pods yourself."
        # Retried, because a PDB also blocks while the last evicted pod is slow to restart.
        return Failure(
            error_class=ErrorClass.SLOW_RETRY,
            code="DrainBlocked",
            message=sanitize(message),
            advice=advice,
        )
    message = (
        f"Pods are still being evicted from {call.pool}: {abridged(sorted(remaining), _MAX_NAMES)}"
    )
    advice = (
        "The drain will continue. If the pods remain, check their finalizers and their nodes, and "
        "whether their template names a node."
    )
    return Failure(
        error_class=ErrorClass.TRANSIENT,
        code="DrainUnfinished",
        message=sanitize(message),
        advice=advice,
    )
