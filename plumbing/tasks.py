"""Runs coroutines concurrently, and waits for events with a time limit."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any


async def until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    """Runs until one ends, then cancels and awaits the rest. Its error is raised unwrapped."""
    tasks = [asyncio.create_task(one) for one in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()


async def until_all_end(*coroutines: Coroutine[Any, Any, object]) -> None:
    """Runs them side by side to their ends, and then raises the first error, if any."""
    for outcome in await asyncio.gather(*coroutines, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


async def wait_at_most(event: asyncio.Event, seconds: float | None) -> None:
    """Returns when the event is set or the time is up, whichever is first. None is no limit."""
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
