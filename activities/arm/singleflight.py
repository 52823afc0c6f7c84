"""Lets concurrent readers of one key share a request, without returning stale data.

A reader only joins a request that has not started yet, so the result is never older than the call.
A cache cannot guarantee that.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Flight:
    """One request, and the readers who wait for it."""

    task: asyncio.Task[Any] = field(init=False)
    due: asyncio.Event = field(default_factory=asyncio.Event)
    started: bool = False
    readers: int = 0


class SingleFlight:
    def __init__(self) -> None:
        self._latest: dict[Hashable, _Flight] = {}

    async def read(self, key: Hashable, fetch: Callable[[], Awaitable[T]], within: float = 0) -> T:
        """Returns the result of a `fetch` that starts between now and `within` seconds from now.

        Pollers pass their interval instead of sleeping, which synchronizes their requests.
        The result is shared: do not change it.
        """
        current = self._latest.get(key)
        if current is None or current.started:
            previous, current = current, _Flight()
            current.task = asyncio.create_task(self._run(current, previous, fetch))
            current.task.add_done_callback(lambda _: self._forget(key, current))
            self._latest[key] = current
        timer = asyncio.get_running_loop().call_later(within, current.due.set)
        current.readers += 1
        try:
            result: T = await asyncio.shield(current.task)
            return result
        finally:
            timer.cancel()
            current.readers -= 1
            if not current.readers:
                current.task.cancel()
                self._forget(key, current)

    @staticmethod
    async def _run(
        flight: _Flight, previous: _Flight | None, fetch: Callable[[], Awaitable[T]]
    ) -> T:
        if previous:
            await asyncio.wait([previous.task])
        await flight.due.wait()
        flight.started = True
        return await fetch()

    def _forget(self, key: Hashable, finished: _Flight) -> None:
        if self._latest.get(key) is finished:
            del self._latest[key]
