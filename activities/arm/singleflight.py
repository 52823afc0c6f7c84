"""Lets concurrent readers of one thing share a request, without any of them getting old news.

A reader only ever joins a request that has not started yet. So an answer always describes a moment
after the question, which a cache cannot promise.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Round:
    """One request, and the readers who wait for it."""

    task: asyncio.Task[Any] = field(init=False)
    due: asyncio.Event = field(default_factory=asyncio.Event)
    started: bool = False
    readers: int = 0


class SingleFlight:
    def __init__(self) -> None:
        self._latest: dict[Hashable, _Round] = {}

    async def read(self, key: Hashable, fetch: Callable[[], Awaitable[T]], within: float = 0) -> T:
        """The result of a `fetch` that starts between now and `within` seconds from now.

        Pollers pass their interval instead of sleeping, and so fall into step with each other.
        The result is shared: do not change it.
        """
        current = self._latest.get(key)
        if current is None or current.started:
            previous, current = current, _Round()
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
    async def _run(this: _Round, previous: _Round | None, fetch: Callable[[], Awaitable[T]]) -> T:
        if previous:
            await asyncio.wait([previous.task])
        await this.due.wait()
        this.started = True
        return await fetch()

    def _forget(self, key: Hashable, finished: _Round) -> None:
        if self._latest.get(key) is finished:
            del self._latest[key]
