"""Checks whether a pool's nodes are in the backend pool that serves the cluster's Services."""

from functools import partial
from string import ascii_lowercase, digits
from typing import Literal

from activities.arm.client import ArmClient
from activities.arm.routes import Service
from activities.errors import FailureError
from cluster_model.contract import conditions
from cluster_model.contract.calls import NodeQuery
from cluster_model.contract.report import Condition, Nodes
from cluster_model.resources import live
from cluster_model.wire import Json

NAME = "kubernetes"
"""AKS's name for both the load balancer and that backend pool."""


async def membership(arm: ArmClient, query: NodeQuery, nodes: Nodes) -> Condition:
    if not nodes.count:
        return _condition("True", "NoNodes", f"Pool {query.pool.name} has no nodes")
    group = query.node_group
    path = f"{arm.path(group)}/providers/Microsoft.Network/loadBalancers/{NAME}"
    try:
        balancer = await arm.shared(path.lower(), partial(arm.get, Service.NETWORK, path))
    except FailureError as error:
        # Only the code: Azure's message can differ on each attempt, causing a status update.
        message = f"Cannot read load balancer {NAME} in {group}: {error.failure.code}"
        return _condition("Unknown", "LoadBalancerUnreadable", message)
    return membership_condition(balancer, query.pool.name, nodes)


def membership_condition(balancer: Json, pool: str, nodes: Nodes) -> Condition:
    members = _members(balancer)
    missing = sum(
        f"{scale_set}/virtualMachines/{instance}".lower() not in members
        and _node_name(scale_set, instance) not in members
        for scale_set, instances in nodes.scale_sets.items()
        for instance in instances
    )
    where = f"backend pool {NAME} of load balancer {NAME}"
    if missing:
        message = f"{missing} of the {nodes.count} nodes of pool {pool} are not in {where}"
        return _condition("False", "NotInBackendPool", message)
    return _condition("True", "InBackendPool", f"Pool {pool} is in {where}")


def _members(balancer: Json) -> set[str]:
    """Returns instance IDs or, for an IP-based backend pool, node names."""
    ids = live.backend_members(balancer, NAME)
    names = (each.get("name", "").lower() for each in live.backend_addresses(balancer, NAME))
    return {*names, *(each.partition("/networkinterfaces/")[0] for each in ids)}


def _node_name(scale_set: str, instance: str) -> str | None:
    """Returns the scale set's name followed by the instance ID as six base-36 digits."""
    if not instance.isdecimal():
        return None
    places = (int(instance) // 36**power % 36 for power in reversed(range(6)))
    suffix = "".join((digits + ascii_lowercase)[place] for place in places)
    return scale_set.rpartition("/")[2].lower() + suffix


def _condition(status: Literal["True", "False", "Unknown"], reason: str, message: str) -> Condition:
    return Condition(
        type=conditions.LOAD_BALANCER,
        status=status,
        reason=reason,
        message=message,
        severity="Warning" if status == "False" else "",
    )
