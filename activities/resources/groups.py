"""The ListGroup activity: lists the contents of a resource group."""

import asyncio

from activities.arm.connection import Azure
from activities.arm.routes import Service, path_of
from activities.errors import FailureError, fail
from cluster_model.contract.calls import GroupContents, ListGroup
from cluster_model.contract.failure import ErrorClass

_LISTING_LENGTH = 50
# ARM's lists lag behind its resources, so two listings in the same instant would prove little.
_SECONDS_BETWEEN_LISTINGS = 2


async def list_group(azure: Azure, call: ListGroup) -> GroupContents:
    arm = azure.arm(call.access, call.group.subscription)

    async def listing() -> tuple[str, ...]:
        try:
            items = await arm.list(Service.RESOURCES, f"{path_of(call.group)}/resources")
        except FailureError as error:
            if error.absent:
                raise fail(
                    ErrorClass.CONFLICT, error.failure.code, f"The {call.group} no longer exists"
                ) from error
            raise
        return tuple(sorted(item["id"].lower() for item in items)[:_LISTING_LENGTH])

    first = await listing()
    await asyncio.sleep(azure.scaled(_SECONDS_BETWEEN_LISTINGS))
    return GroupContents(listings=(first, await listing()))
