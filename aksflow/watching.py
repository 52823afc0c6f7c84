"""Reads from Kubernetes again and again, and shows each reading, for `--watch` and `wait`."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

from rich.console import RenderableType
from rich.live import Live

from aksflow import terminal
from aksflow.management import NoKubernetesError
from cluster_model.wire import Json
from plumbing.kube import KubeError

T = TypeVar("T")

_FIRST_INTERVAL, _MAX_INTERVAL = 0.2, 2.0


async def repeatedly(read: Callable[[], Awaitable[T]]) -> AsyncIterator[T | str]:
    """Yields each reading, or why there is none now. Only the first must succeed."""
    yield await read()
    async for reading in after_pauses(read):
        yield reading


async def after_pauses(read: Callable[[], Awaitable[T]]) -> AsyncIterator[T | str]:
    """Like `repeatedly`, for a caller that has the first reading already."""
    interval = _FIRST_INTERVAL
    while True:
        await asyncio.sleep(interval)
        interval = min(interval * 1.2, _MAX_INTERVAL)
        try:
            yield await read()
        except (NoKubernetesError, KubeError) as error:
            yield terminal.first_line(error)


async def display(
    readings: AsyncIterator[Json | str],
    draw: Callable[[Json], RenderableType],
    show: Callable[[Json, str | None], None],
    output: str | None,
) -> None:
    """Redraws each reading on a terminal. Elsewhere, shows those that differ from the last."""
    console, shown = terminal.console(), None
    screen = (
        Live(console=console, auto_refresh=False) if console.is_terminal and not output else None
    )
    try:
        async for reading in readings:
            if isinstance(reading, str):
                if reading != shown:
                    terminal.warn(reading)
            elif screen:
                screen.start()
                screen.update(draw(reading), refresh=True)
            elif reading != shown:
                if shown and output != "json":
                    print("---")
                show(reading, output)
                sys.stdout.flush()
            shown = reading
    finally:
        if screen:
            screen.stop()


class Progress:
    """Times a wait, and prints each subject's status to stderr whenever it changes."""

    def __init__(self, limit: float) -> None:
        self._started, self._limit = time.monotonic(), limit
        self._shown: dict[str, str] = {}

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self._started >= self._limit

    def show(self, status: str, subject: str = "") -> None:
        if self._shown.get(subject) != status:
            self._shown[subject] = status
            elapsed = f"{terminal.duration(time.monotonic() - self._started):>7}  "
            about = (f"{subject}  " if subject else "", "bold")
            printed = terminal.line((elapsed, "dim"), about, status)
            terminal.console(stderr=True).print(printed, soft_wrap=True)
