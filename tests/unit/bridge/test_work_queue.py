import asyncio
from contextlib import asynccontextmanager

from cluster_model.frontends.metadata import Key
from k8s_bridge.runtime.work_queue import TransientError, Urgency, WorkQueue

A, B, C = (Key("Thing", "team", name) for name in "abc")


@asynccontextmanager
async def serving(queue, handle, workers):
    """Yields the keys as their handlers start."""
    begun = asyncio.Queue()

    async def recorded(key):
        begun.put_nowait(key)
        return await handle(key)

    task = asyncio.create_task(queue.run(recorded, workers))
    try:
        async with asyncio.timeout(10):
            yield begun
    finally:
        task.cancel()


async def test_a_busy_key_runs_once_more_and_blocks_no_other():
    queue, finish = WorkQueue(), asyncio.Event()

    async def handle(key):
        if key == A:
            await finish.wait()

    async with serving(queue, handle, workers=4) as begun:
        queue.add(A)
        assert await begun.get() == A
        for key in (A, A, B):
            queue.add(key)
        assert await begun.get() == B
        finish.set()
        queue.add(C)
        assert [await begun.get(), await begun.get()] == [A, C]


async def test_edits_go_ahead_of_resyncs():
    queue = WorkQueue()
    for key, urgency in ((A, Urgency.RESYNC), (B, Urgency.EVENT), (C, Urgency.EDIT)):
        queue.add(key, urgency, delay=0)
    await asyncio.sleep(0.01)
    async with serving(queue, lambda key: asyncio.sleep(0), workers=1) as begun:
        assert [await begun.get() for _ in range(3)] == [C, B, A]


async def test_a_key_is_retried_whatever_it_raised():
    queue, errors = WorkQueue(), [TransientError("down"), ZeroDivisionError()]

    async def handle(key):
        if errors:
            raise errors.pop()

    async with serving(queue, handle, workers=1) as begun:
        queue.add(A)
        assert [await begun.get() for _ in range(3)] == [A, A, A]
