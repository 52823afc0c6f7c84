import asyncio

import pytest

from cluster_model.names import CONTROL_PLANE_FINALIZER, LEDGER_ANNOTATION
from k8s_bridge.kinds import CONTROL_PLANE, Key
from k8s_bridge.temporal.start_limiter import StartLimiter, is_new
from tests.support import edits


def keys(*names):
    return [Key(CONTROL_PLANE, name[0], name) for name in names]


async def test_namespaces_take_turns():
    called = []
    intake = StartLimiter(1, called.append)
    first, *others = keys("a1", "a2", "a3", "a4", "b1")
    assert intake.admits(first)
    assert not any(map(intake.admits, others))
    intake.finish(first)
    for _ in others:
        assert intake.admits(called[-1])
        intake.finish(called[-1])
    assert called == keys("a2", "b1", "a3", "a4")


async def test_one_that_goes_while_it_waits_gets_no_turn():
    called = []
    intake = StartLimiter(1, called.append)
    first, gone, last = keys("a1", "b1", "c1")
    assert [intake.admits(key) for key in (first, gone, last)] == [True, False, False]
    intake.finish(gone)
    assert not called
    intake.finish(first)
    assert called == [last]


async def test_a_turn_that_nobody_ends_runs_out():
    called = asyncio.Queue()
    intake = StartLimiter(1, called.put_nowait, slot_seconds=0.01)
    stuck, waiting = keys("a1", "a2")
    assert intake.admits(stuck) and not intake.admits(waiting)
    assert await asyncio.wait_for(called.get(), 10) == waiting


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
def test_only_a_cluster_that_was_never_served_waits(metadata, status, new):
    assert is_new({"metadata": metadata, "status": status}) is new


@pytest.mark.long
def test_a_long_wait_for_a_turn_is_told_and_ends(env, disrupt):
    disrupt.terminate("worker")  # so that every turn runs out
    disrupt.restart("bridge", AKSFLOW_STARTING_CLUSTERS=1)
    manifests = [env.manifest(f"c{number}", pools=edits.ONE_POOL) for number in range(6)]
    for manifest in manifests:
        env.apply_at_once(manifest)

    queued = env.wait_condition("amcp", "c5", status=False, reason="Queued")
    assert "AKSFLOW_STARTING_CLUSTERS" in queued["message"]
    assert "Queued" in env.stack.aksflow("list", "-n", env.namespace).stdout
    assert "workflowID" not in env.status("amcp", "c5")
    disrupt.start("worker")
    env.wait_ready(*manifests)
