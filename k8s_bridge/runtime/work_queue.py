"""A priority work queue. Different keys run concurrently, and each key runs serially."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import IntEnum
from weakref import WeakValueDictionary

import structlog

from cluster_model.frontends.metadata import Key

DEBOUNCE_SECONDS = 0.03
MIN_BACKOFF_SECONDS = 0.1
MAX_TRANSIENT_BACKOFF_SECONDS = 3.0
MAX_BACKOFF_SECONDS = 30.0

log = structlog.get_logger()


class Urgency(IntEnum):
    EDIT = 0
    EVENT = 1
    RESYNC = 2


class TransientError(Exception):
    """An error that needs only a retry and is reported elsewhere, such as an outage."""


class Locks:
    """One lock for each key, kept only while it is in use."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, key: Key) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())


class WorkQueue:
    def __init__(self, expected: tuple[type[Exception], ...] = ()) -> None:
        """`expected` errors are rejected requests, not bugs, and are logged without a traceback."""
        self._expected = expected
        self._due: dict[Urgency, dict[Key, None]] = {urgency: {} for urgency in Urgency}
        self._timers: dict[tuple[Key, Urgency], asyncio.TimerHandle] = {}
        self._running: set[Key] = set()
        self._dirty: dict[Key, Urgency] = {}
        self._backoffs: dict[Key, float] = {}
        self._work = asyncio.Event()

    def add(
        self, key: Key, urgency: Urgency = Urgency.EVENT, delay: float = DEBOUNCE_SECONDS
    ) -> None:
        """Queues the key after the delay. Of several delays for one key, the earliest applies."""
        loop = asyncio.get_running_loop()
        if timer := self._timers.get((key, urgency)):
            if timer.when() <= loop.time() + delay:
                return
            timer.cancel()
        self._timers[key, urgency] = loop.call_later(delay, self._fire, key, urgency)

    async def run(self, handle: Callable[[Key], Awaitable[float | None]], workers: int) -> None:
        """`handle` may return a number of seconds after which to requeue the key."""
        async with asyncio.TaskGroup() as tasks:
            for _ in range(workers):
                tasks.create_task(self._serve(handle))

    def _fire(self, key: Key, urgency: Urgency) -> None:
        del self._timers[key, urgency]
        self._make_due(key, urgency)

    def _make_due(self, key: Key, urgency: Urgency) -> None:
        if key in self._running:
            self._dirty[key] = min(urgency, self._dirty.get(key, urgency))
        else:
            self._due[urgency][key] = None
            self._work.set()

    async def _take(self) -> Key:
        while (key := next((key for due in self._due.values() for key in due), None)) is None:
            self._work.clear()
            await self._work.wait()
        for due in self._due.values():
            due.pop(key, None)
        self._running.add(key)
        return key

    async def _serve(self, handle: Callable[[Key], Awaitable[float | None]]) -> None:
        while True:
            key = await self._take()
            with structlog.contextvars.bound_contextvars(object="/".join(key)):
                delay = await self._attempt(handle, key)
            self._running.remove(key)
            if key in self._dirty:
                self._make_due(key, self._dirty.pop(key))
            elif delay is not None:
                self.add(key, Urgency.EVENT, delay)
            # A handler with nothing to do never waits, and a thousand of them would starve I/O.
            await asyncio.sleep(0)

    async def _attempt(
        self, handle: Callable[[Key], Awaitable[float | None]], key: Key
    ) -> float | None:
        backoff = self._backoffs.pop(key, MIN_BACKOFF_SECONDS / 2) * 2
        try:
            return await handle(key)
        except TransientError as error:
            log.debug("Transient error; retrying", error=str(error))
            self._backoffs[key] = min(backoff, MAX_TRANSIENT_BACKOFF_SECONDS)
        except self._expected as error:
            log.warning("Request refused; retrying", error=str(error))
            self._backoffs[key] = min(backoff, MAX_BACKOFF_SECONDS)
        except Exception:  # One cluster's error must not stop the others.
            log.exception("Reconcile failed unexpectedly; retrying")
            self._backoffs[key] = min(backoff, MAX_BACKOFF_SECONDS)
        return self._backoffs[key]
