"""The two read-only looks that the planner takes: at its resources, and into a resource group."""

import asyncio

from activities.aks.nodes import refresh_nodes
from activities.arm.connection import Azure
from activities.arm.routes import Service, path_of
from activities.concurrency import together
from activities.errors import FailureError, fail
from activities.resources.reads import read
from cluster_model.contract.calls import GroupContents, ListGroup, NodeQuery, Observation, Observe
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.report import Nodes
from cluster_model.resources import live

_LISTING_LENGTH = 50
# ARM's lists lag behind its resources, so two listings in the same instant would prove little.
_SECONDS_BETWEEN_LISTINGS = 2


async def observe(azure: Azure, call: Observe) -> Observation:
    readings = await together(
        read(azure.arm(call.access, ref.subscription), ref) for ref in call.refs
    )
    pools = {reading.ref.key: live.pools_of(reading.body) for reading in readings}

    async def nodes_of(query: NodeQuery) -> Nodes | None:
        if (siblings := pools.get(query.pool.parent.key)) is not None:
            if (pool := siblings.get(query.pool.name.lower())) is None:
                return None
            if (count := live.prop(pool, "count")) is not None:
                query = query.model_copy(update={"count": count})
        return await refresh_nodes(azure.arm(call.access, query.pool.subscription), query)

    found = zip(call.nodes, await together(map(nodes_of, call.nodes)), strict=True)
    return Observation(
        readings=tuple(readings),
        nodes={query.pool.key: nodes for query, nodes in found if nodes is not None},
    )


async def list_group(azure: Azure, call: ListGroup) -> GroupContents:
    arm = azure.arm(call.access, call.group.subscription)

    async def listing() -> tuple[str, ...]:
        try:
            items = await arm.list(Service.RESOURCES, f"{path_of(call.group)}/resources")
        except FailureError as error:
            if error.absent:
                raise fail(
                    ErrorClass.CONFLICT, error.failure.code, f"The {call.group} is gone"
                ) from error
            raise
        return tuple(sorted(item["id"].lower() for item in items)[:_LISTING_LENGTH])

    first = await listing()
    await asyncio.sleep(azure.scaled(_SECONDS_BETWEEN_LISTINGS))
    return GroupContents(listings=(first, await listing()))
