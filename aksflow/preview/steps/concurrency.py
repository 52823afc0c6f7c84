"""Runs a limited number of dry runs at the same time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LIMIT = 8


async def map_concurrently(
    work: Callable[[Item], Awaitable[Result]], items: Iterable[Item]
) -> list[Result]:
    """The results in the order of the items. Raises the first error, once all work has ended."""
    slots = asyncio.Semaphore(_LIMIT)

    async def limited(item: Item) -> Result:
        async with slots:
            return await work(item)

    results = []
    for result in await asyncio.gather(*map(limited, items), return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
