"""Keeps a long-running process's memory and collection time in proportion to its work."""

import asyncio
import ctypes
import gc
import time
from asyncio import sslproto
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_PER_COLLECTION = 10_000
_TLS_BUFFER_BYTES = 32 * 1024
_SHORTEST_PAUSE_SECONDS = 15
_MOST_OF_A_CORE = 0.005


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


def shrink_tls_buffers() -> None:
    """asyncio gives every connection 256 KiB, though a TLS record holds 16."""
    sslproto.SSLProtocol.max_size = _TLS_BUFFER_BYTES


async def keep_tidy() -> None:
    """Ended runs and closed connections are old cycles, which Python seldom looks for. And glibc
    keeps what has been freed until it is asked."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)
    spent = 0.0
    while True:
        await asyncio.sleep(max(_SHORTEST_PAUSE_SECONDS, spent / _MOST_OF_A_CORE))
        started = time.thread_time()
        gc.collect()
        trim(0)
        spent = time.thread_time() - started
