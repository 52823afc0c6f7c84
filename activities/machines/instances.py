"""The ListInstances activity.

Cluster API deletes any node that a pool omits, and Compute's lists can lag or come back empty. So a
list is used only if its length is the scale set's capacity.
"""

import asyncio

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import Service, path_of
from activities.errors import fail
from activities.resources.reads import read
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.machine_calls import Instances, InstanceView, ListInstances
from cluster_model.resources import live, scale_sets
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_PAUSES = (0, 1, 2, 4, 8, 15, 30)
"""Seconds before each try. Compute allows a scale set ten lists a minute."""


async def list_instances(azure: Azure, call: ListInstances) -> Instances:
    ref = call.scale_set
    arm = azure.arm(call.access, ref.subscription)
    for pause in _PAUSES:
        await asyncio.sleep(azure.scaled(pause))
        if (body := (await read(arm, ref)).body) is None:
            return Instances(capacity=0)
        found = await _instances(arm, ref, body)
        if is_complete(found):
            return found
    raise fail(
        ErrorClass.SLOW_RETRY,
        "NodesNotFound",
        f"Azure lists {len(found.each)} instances of {ref}, whose capacity is {found.capacity}",
        "Azure's lists can lag. If this persists, see the scale set's activity log in Azure.",
    )


def is_complete(found: Instances) -> bool:
    """Whether the list matches the capacity, which may or may not count deleting instances."""
    staying = sum(each.state.lower() != "deleting" for each in found.each)
    return staying <= found.capacity <= len(found.each)


async def _instances(arm: ArmClient, ref: Ref, scale_set: Json) -> Instances:
    def keep(instance: Json) -> Json:
        return {
            "instance_id": instance["instanceId"],
            "state": live.state(instance),
            "outdated": scale_sets.outdated_settings(instance, scale_set),
        }

    items = await arm.list(Service.COMPUTE, f"{path_of(ref)}/virtualMachines", keep=keep)
    # A list that shifts between its pages can repeat an instance.
    views = {item["instance_id"]: InstanceView(**item) for item in items}
    return Instances(
        capacity=scale_sets.capacity(scale_set),
        model=scale_sets.model_digest(scale_set),
        each=tuple(views[key] for key in sorted(views, key=lambda key: (len(key), key))),
    )
