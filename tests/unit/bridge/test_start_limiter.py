import asyncio

import pytest

from cluster_model.frontends.metadata import Key
from cluster_model.names import CONTROL_PLANE_FINALIZER, LEDGER_ANNOTATION
from k8s_bridge.temporal.start_limiter import StartLimiter, is_new
from tests.support.bridge.scene import CONTROL_PLANE


def keys(*names):
    return [Key(CONTROL_PLANE, name[0], name) for name in names]


async def test_namespaces_are_served_round_robin():
    admitted = []
    limiter = StartLimiter(1, admitted.append)
    first, *others = keys("a1", "a2", "a3", "a4", "b1")
    assert limiter.admits(first)
    assert not any(map(limiter.admits, others))
    limiter.finish(first)
    for _ in others:
        assert limiter.admits(admitted[-1])
        limiter.finish(admitted[-1])
    assert admitted == keys("a2", "b1", "a3", "a4")


async def test_a_cluster_that_is_deleted_while_queued_gets_no_slot():
    admitted = []
    limiter = StartLimiter(1, admitted.append)
    first, gone, last = keys("a1", "b1", "c1")
    assert [limiter.admits(key) for key in (first, gone, last)] == [True, False, False]
    limiter.finish(gone)
    assert not admitted
    limiter.finish(first)
    assert admitted == [last]


async def test_a_slot_that_is_never_freed_expires():
    admitted = asyncio.Queue()
    limiter = StartLimiter(1, admitted.put_nowait, slot_seconds=0.01)
    stuck, waiting = keys("a1", "a2")
    assert limiter.admits(stuck) and not limiter.admits(waiting)
    assert await asyncio.wait_for(admitted.get(), 10) == waiting


@pytest.mark.parametrize(
    ("metadata", "status", "new"),
    [
        ({}, {"observedGeneration": -1}, True),
        ({"finalizers": [CONTROL_PLANE_FINALIZER]}, {}, False),
        ({"annotations": {LEDGER_ANNOTATION: ""}}, {}, False),
        ({"deletionTimestamp": "2030-01-01T00:00:00Z"}, {}, False),
        ({}, {"conditions": [{"type": "Ready"}]}, False),
        ({}, {"conditions": [{"type": "Ready", "reason": "Queued"}]}, True),
    ],
)
def test_only_a_cluster_that_was_never_reconciled_is_queued(metadata, status, new):
    assert is_new({"metadata": metadata, "status": status}) is new
