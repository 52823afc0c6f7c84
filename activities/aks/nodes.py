"""The FindNodes activity: lists the VMs of a pool.

Cluster API deletes any node that the list omits, and Compute's lists can lag or come back empty.
So a list is used only if its length matches AKS's node count.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from activities.aks.load_balancer import membership
from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import Service, path_of, segment
from activities.concurrency import together
from activities.errors import FailureError, fail
from activities.resources.counts import own_count
from activities.resources.reads import read
from cluster_model.contract.calls import FindNodes, NodeQuery
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.report import Nodes
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.wire import Json

_POOL_TAGS = ("aks-managed-poolname", "poolname")
_SCALE_SETS = "providers/Microsoft.Compute/virtualMachineScaleSets"
_INSTANCE = re.compile(
    rf"/subscriptions/([^/]+)/resourceGroups/([^/]+)/{_SCALE_SETS}/([^/]+)/virtualMachines/([^/]+)",
    re.IGNORECASE,
)


class _IncompleteListError(Exception):
    """A source did not list every node. The message says what it returned."""


async def find_nodes(azure: Azure, call: FindNodes) -> Nodes:
    query, arm = call.query, azure.arm(call.access, call.query.pool.subscription)
    findings, retry_after = [], 0.0
    for source, where in (
        (
            _from_compute,
            f"in a scale set tagged with its name in resource group {query.node_group}",
        ),
        (_from_aks, "in AKS's list of machines"),
    ):
        try:
            return await _with_load_balancer(arm, query, await source(arm, query))
        except _IncompleteListError as incomplete:
            findings.append(f"{where} ({incomplete})")
        except FailureError as error:
            findings.append(f"{where} (failed with {error.failure.code})")
            retry_after = error.failure.retry_after
    raise fail(
        ErrorClass.SLOW_RETRY,
        "NodesNotFound",
        f"Could not find the {query.count} nodes of {query.pool} {' or '.join(findings)}",
        "Azure's lists can lag. If this persists, check that the identity can read that group.",
        retry_after=retry_after,
    )


async def refresh_nodes(arm: ArmClient, query: NodeQuery) -> Nodes | None:
    """Returns the nodes, or None if the list is incomplete. Does not list AKS's machines."""
    try:
        return await _with_load_balancer(arm, query, await _from_compute(arm, query))
    except (_IncompleteListError, FailureError):
        return None


def group_instances(ids: Iterable[str]) -> Nodes:
    """Groups VM IDs by scale set. Case must match provider IDs, as Cluster API compares them."""
    scale_sets: dict[str, set[str]] = defaultdict(set)
    for match in filter(None, map(_INSTANCE.fullmatch, ids)):
        subscription, group, name, instance = match.groups()
        prefix = f"/subscriptions/{subscription}/resourceGroups/{group.lower()}"
        scale_sets[f"{prefix}/{_SCALE_SETS}/{name}"].add(instance)
    return Nodes(scale_sets={key: tuple(sorted(found)) for key, found in scale_sets.items()})


def serves(scale_set: Json, pool: str) -> bool:
    tags = {key.lower(): value for key, value in (scale_set.get("tags") or {}).items()}
    return any(tags.get(tag) == pool.lower() for tag in _POOL_TAGS)


async def _from_compute(arm: ArmClient, query: NodeQuery) -> Nodes:
    if query.count == 0:
        return Nodes()
    path = f"{arm.path(query.node_group)}/{_SCALE_SETS}"
    everything = await arm.shared(path.lower(), lambda: arm.list(Service.COMPUTE, path))
    scale_sets = [each for each in everything if serves(each, query.pool.name)]
    if not scale_sets:
        raise _IncompleteListError("no such scale set")
    listings = await together(
        arm.list(Service.COMPUTE, f"{path}/{segment(each['name'])}/virtualMachines", keep=_only_id)
        for each in scale_sets
    )
    nodes = group_instances(vm["id"] for listing in listings for vm in listing)
    if nodes.count == query.count:
        return nodes
    if nodes.count == sum(dig(each, "sku", "capacity") or 0 for each in scale_sets):
        pool = (await read(arm, query.pool)).body
        count = live.prop(pool, "count")
        # Such a pool keeps the VMs that it has scaled down, and AKS does not count them.
        keeps_vms = live.prop(pool, "scaleDownMode") == "Deallocate"
        if nodes.count == count or (keeps_vms and nodes.count > (count or 0)):
            return nodes
        if nodes.count == await own_count(arm, query.pool):
            return nodes
    raise _IncompleteListError(f"found {nodes.count}")


async def _from_aks(arm: ArmClient, query: NodeQuery) -> Nodes:
    machines = await arm.list(Service.AKS, f"{path_of(query.pool)}/machines")
    nodes = group_instances(live.prop(machine, "resourceId") or "" for machine in machines)
    if nodes.count == query.count:
        return nodes
    if nodes.count == await own_count(arm, query.pool):
        return nodes
    raise _IncompleteListError(f"found {nodes.count}")


async def _with_load_balancer(arm: ArmClient, query: NodeQuery, nodes: Nodes) -> Nodes:
    if not query.load_balancer:
        return nodes
    return nodes.model_copy(update={"in_load_balancer": await membership(arm, query, nodes)})


def _only_id(instance: Json) -> Json:
    return {"id": instance["id"]}
