"""Keeps one AzureMachinePoolMachine for each instance in its pool's `status.instances`.

Core Cluster API makes a Machine for each. The Node's state is copied from that Machine, so the
bridge never calls a workload cluster.
"""

import base64
import re
from collections.abc import Iterable
from datetime import datetime

from cluster_model.contract.conditions import READY
from cluster_model.contract.report import Condition
from cluster_model.frontends.metadata import (
    is_deleting,
    labels_of,
    name_of,
    namespace_of,
    owners_of,
    status_of,
    text,
    uid_of,
)
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.frontends.selfmanaged.pool_machines import instance_id, node_condition
from cluster_model.names import (
    AZURE_POOL_LABEL,
    CLUSTER_NAME_LABEL,
    POOL_MACHINE_FINALIZER,
    POOL_NAME_LABEL,
    WATCH_FILTER_LABEL,
)
from cluster_model.wire import Json, fnv1a
from k8s_bridge.cluster import conditions
from k8s_bridge.kinds import POOL_MACHINE, cluster_key
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Create, Delete, Edit, Patch
from k8s_bridge.selfmanaged.scope import SelfManagedScope
from workflows.interface import workflow_id

_VM_RUNNING, _NODE_HEALTHY = "VMRunning", "NodeHealthy"
_LABEL_VALUE = re.compile(r"[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?")


def label_value(name: str) -> str:
    """The name as core puts it in a label. One that does not fit becomes its FNV-1a hash."""
    if _LABEL_VALUE.fullmatch(name):
        return name
    return f"hash_{base64.urlsafe_b64encode(fnv1a(name).to_bytes(4)).decode().rstrip('=')}_z"


def metadata(scope: SelfManagedScope) -> list[Patch]:
    """The labels, the owner and the finalizer of each object whose instance exists."""
    pool, instances = scope.control_plane, _instances(scope) or {}
    if pool is None or is_deleting(pool) or scope.owner is None:
        return []
    labels = edits.labels(_labels(scope, pool))
    return [
        patch
        for obj in scope.pool_machines
        if instance_id(obj) in instances and not (is_deleting(obj) or scope.paused(obj))
        for patch in edits.patch(
            obj, labels, _owners(obj, pool), edits.finalizers(obj, [POOL_MACHINE_FINALIZER])
        )
    ]


def additions_and_removals(scope: SelfManagedScope) -> list[Edit]:
    """The next writes that make the objects match the instances. Decide them from a live read."""
    pool, instances = scope.control_plane, _instances(scope)
    if pool is None or (is_deleting(pool) and not scope.has_finalizer):
        return releases(scope.pool_machines)
    if instances is None or scope.paused(pool):
        return []
    gone = [obj for obj in scope.pool_machines if instance_id(obj) not in instances]
    present = {name_of(obj) for obj in scope.pool_machines if instance_id(obj) in instances}
    names = {id: f"{name_of(pool)}-{id}" for id in instances}
    machines, wanted = _machines(scope), present.union(names.values())
    writes = _removals(
        [obj for obj in gone if not scope.paused(obj)],
        [each for name, each in machines.items() if name not in wanted and not scope.paused(each)],
    )
    if is_deleting(pool) or scope.owner is None or is_deleting(scope.owner):
        return writes
    known = set(map(instance_id, scope.pool_machines))
    return writes + [
        Create(_new(scope, pool, names[id], instance))
        for id, instance in instances.items()
        if id not in known and instance["provisioningState"] != "Deleting"
        # Core would delete the new object along with that Machine, and so the instance.
        if not is_deleting(machines.get(names[id]))
    ]


def removals_with_pool(scope: SelfManagedScope) -> list[Edit]:
    """The next writes that remove a deleted pool's machines.

    If the scale set stays in Azure, the Machines stay too, or core would drain their Nodes.
    """
    spec = scope.desired.primary if scope.desired else None
    if spec is None or spec.orphan or spec.unverified:
        return _without_finalizers(scope.pool_machines)
    return _removals(list(scope.pool_machines), list(_machines(scope).values()))


def releases(objects: Iterable[Json]) -> list[Edit]:
    """The patches that let those objects go which are being deleted."""
    return _without_finalizers(filter(is_deleting, objects))


def statuses(scope: SelfManagedScope, now: datetime) -> list[Patch]:
    instances, machines = _instances(scope) or {}, _machines(scope)
    return [
        patch
        for obj in scope.pool_machines
        if (instance := instances.get(instance_id(obj))) and grouping.has_finalizer(obj)
        for patch in edits.set_status(obj, _status(obj, instance, machines.get(name_of(obj)), now))
    ]


def _removals(pool_machines: list[Json], machines: list[Json]) -> list[Edit]:
    """Removes the finalizers first, or the workflow would take a deletion for a user's request."""
    return _without_finalizers(pool_machines) or [
        Delete(obj) for obj in (*machines, *pool_machines) if not is_deleting(obj)
    ]


def _without_finalizers(objects: Iterable[Json]) -> list[Edit]:
    return [
        each for obj in objects for each in edits.remove_finalizers(obj, POOL_MACHINE_FINALIZER)
    ]


def _instances(scope: SelfManagedScope) -> dict[str, Json] | None:
    """The instances by ID, or None until the pool's own workflow has listed them.

    A restored or moved pool may have the outdated list of the object that it was copied from.
    """
    pool, status = scope.control_plane, status_of(scope.control_plane)
    if pool is None or status.get("workflowID") != workflow_id(cluster_key(pool)):
        return None
    if (listed := status.get("instances")) is None:
        return None
    return {each["instanceID"]: each for each in listed}


def _machines(scope: SelfManagedScope) -> dict[str, Json]:
    """By the name of the object that each refers to."""
    machines = scope.objects.machines if scope.objects else ()
    return {key.name: each for each in machines if (key := grouping.infrastructure_key(each))}


def _new(scope: SelfManagedScope, pool: Json, name: str, instance: Json) -> Json:
    """A new object. Its finalizer is added later, with the annotation that holds its UID."""
    named = {"name": name, "namespace": namespace_of(pool), "labels": _labels(scope, pool)}
    return {
        "apiVersion": pool["apiVersion"],
        "kind": POOL_MACHINE,
        "metadata": named | _owners({}, pool)["metadata"],
        "spec": {field: instance[field] for field in ("providerID", "instanceID")},
    }


def _labels(scope: SelfManagedScope, pool: Json) -> dict[str, str]:
    cluster, watch_filter = scope.cluster_name, labels_of(pool).get(WATCH_FILTER_LABEL)
    return {
        CLUSTER_NAME_LABEL: cluster,
        POOL_NAME_LABEL: label_value(name_of(scope.owner)),
        AZURE_POOL_LABEL: label_value(name_of(pool)),
        cluster: "owned",
        **({WATCH_FILTER_LABEL: watch_filter} if watch_filter else {}),
    }


def _owners(obj: Json, pool: Json) -> Json:
    """The owner references, with this pool in place of any earlier one. Core adds the Machine."""
    owners = owners_of(obj)
    if all(each["uid"] != uid_of(pool) for each in owners):
        own = {field: pool[field] for field in ("apiVersion", "kind")}
        own |= {"name": name_of(pool), "uid": uid_of(pool), "blockOwnerDeletion": True}
        owners = [*(each for each in owners if each["kind"] != pool["kind"]), own]
    return {"metadata": {"ownerReferences": owners}}


def _status(obj: Json, instance: Json, machine: Json | None, now: datetime) -> Json:
    """The object's status. `ready` ignores the Node, since core looks for it only afterwards."""
    state, node = instance["provisioningState"], text(machine, "status", "nodeRef", "name")
    provisioned = state == "Succeeded" or bool(status_of(obj).get("ready"))
    ready = _readiness(obj, state, provisioned)
    running = conditions.true(_VM_RUNNING)
    if ready[0].status != "True":
        running = ready[0].model_copy(update={"type": _VM_RUNNING})
    shown = [*ready, running, _node_health(machine, node)]
    return {
        "ready": provisioned,
        "initialization": {"provisioned": True} if provisioned else None,
        "provisioningState": state,
        "latestModelApplied": instance["latestModelApplied"],
        "nodeRef": {"apiVersion": "v1", "kind": "Node", "name": node} if node else None,
        "version": text(machine, "status", "nodeInfo", "kubeletVersion") or None,
        **conditions.status_fields(obj, shown, now),
    }


def _readiness(obj: Json, state: str, provisioned: bool) -> list[Condition]:
    if is_deleting(obj) or state == "Deleting":
        message = "Waiting for the instance to be deleted. The pool's status says more."
        return conditions.waiting(conditions.Reason.DELETING, message)
    if state == "Failed":
        message = "Azure reports the instance as Failed. The pool's status says what follows."
        return conditions.stalled(conditions.Reason.INSTANCE_FAILED, message)
    if provisioned:
        return conditions.ready()
    return conditions.waiting(conditions.Reason.WAITING_FOR_INSTANCE, f"The instance is {state}.")


def _node_health(machine: Json | None, node: str) -> Condition:
    shown = node_condition(machine)
    if not (node and shown):
        message = "Waiting for core Cluster API to find the instance's Node."
        return conditions.false(_NODE_HEALTHY, conditions.Reason.WAITING_FOR_NODE, message)
    if shown["status"] == "True":
        return conditions.true(_NODE_HEALTHY)
    message = shown.get("message") or f"Node {node} is not {READY}."
    return conditions.false(_NODE_HEALTHY, conditions.Reason.NODE_UNHEALTHY, message)
