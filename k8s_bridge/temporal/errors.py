"""Gives each call to Temporal a timeout, and translates its errors into one type."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from temporalio.service import RPCError, RPCStatusCode

from k8s_bridge.runtime.work_queue import TransientError

CALL_SECONDS = 5


class TemporalError(TransientError):
    def __init__(self, message: str, status: RPCStatusCode | None = None) -> None:
        super().__init__(message)
        self.status = status


@asynccontextmanager
async def temporal_call(seconds: float = CALL_SECONDS) -> AsyncIterator[None]:
    """Raises `TemporalError` if the call fails or times out."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise TemporalError(f"no response in {seconds} s") from error
    except RPCError as error:
        raise TemporalError(error.message or error.status.name, error.status) from error


@asynccontextmanager
async def ignoring_not_found() -> AsyncIterator[None]:
    """Like `temporal_call`, for a call about a workflow that may not exist."""
    try:
        async with temporal_call():
            yield
    except TemporalError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
