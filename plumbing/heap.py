"""Keeps a long-running process's memory and collection time in proportion to its work."""

import asyncio
import ctypes
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_PER_COLLECTION = 10_000
_TRIM_SECONDS = 10


@contextmanager
def loading() -> Iterator[None]:
    """What is imported stays for good, and most of the rest is JSON, which has no cycles."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()


async def keep_trimmed() -> None:
    """glibc keeps what a burst has freed, such as its connections' buffers, until it is asked."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while trim:
        await asyncio.sleep(_TRIM_SECONDS)
        trim(0)
