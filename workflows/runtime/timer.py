"""A durable timer that is restarted only when its deadline changes, to keep the history short."""

import asyncio
from datetime import datetime, timedelta

from temporalio import workflow

_SHORTEST = timedelta(milliseconds=1)


class Timer:
    def __init__(self) -> None:
        self._at: datetime | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def fired(self) -> bool:
        return self._task is not None and self._task.done()

    def set(self, at: datetime | None, summary: str) -> None:
        if at == self._at and not self.fired:
            return
        if self._task:
            self._task.cancel()
        self._at, self._task = at, None
        if at:
            duration = max(at - workflow.now(), _SHORTEST)
            self._task = asyncio.create_task(workflow.sleep(duration, summary=summary))
