"""When the bridge lists all workflows, and when it asks them to report again."""

from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest

from cluster_model.contract.desired import ClusterKey, Options
from k8s_bridge.cluster import conditions
from k8s_bridge.controllers.resync import WorkflowResync
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.temporal.client import Run
from k8s_bridge.temporal.errors import TemporalError
from k8s_bridge.temporal.signal_state import SignalState
from tests.support.bridge.scene import CONTROL_PLANE, CP, NAMESPACE, NOW, Scene, key
from workflows.interface import REVISION, workflow_id


class Fleet:
    def __init__(self):
        self._workflows = AsyncMock(options=Options())
        self._workflows.list_runs.return_value = {}
        self._states = {}
        settings = BridgeSettings.model_construct()
        self._resync = WorkflowResync(
            SimpleNamespace(
                workflows=self._workflows, settings=settings, signal_states=self._states
            )
        )

    async def lists(self, signalled, counted):
        for name in map(str, range(len(self._states), signalled)):
            state = SignalState(ClusterKey(namespace=NAMESPACE, name=name, uid=name))
            state.sent = "digest"
            self._states[key(CONTROL_PLANE, name)] = state
        self._workflows.count_running.return_value = counted
        self._workflows.list_runs.reset_mock()
        await self._resync.run_once()
        return self._workflows.list_runs.called


@pytest.mark.parametrize(
    ("signalled", "counted", "lists"),
    [(10, 10, False), (10, 9, True), (10, 11, True), (13, 10, False), (13, 9, True)],
)
async def test_only_runs_that_have_just_started_may_be_uncounted(signalled, counted, lists):
    fleet = Fleet()
    assert await fleet.lists(signalled=10, counted=10)
    assert await fleet.lists(signalled, counted) == lists


async def test_a_new_run_that_is_never_counted_is_looked_for_in_the_next_round():
    fleet = Fleet()
    await fleet.lists(signalled=10, counted=10)
    assert [await fleet.lists(signalled=11, counted=10) for _ in range(2)] == [False, True]


@pytest.mark.parametrize(("failing", "asks"), [("count_running", True), ("recheck", False)])
async def test_only_an_outage_of_temporal_makes_a_stalled_cluster_report_again(failing, asks):
    scene = Scene().settle()
    scope = scene.publish(scene.report(state=conditions.stalled("ScopeLocked", "Locked"))).scope()
    state = SignalState(scope.desired.key, sent="digest")
    state.observe(scope, NOW)
    orphan = ClusterKey(namespace=NAMESPACE, name="orphan", uid="orphan")
    workflows = AsyncMock(options=Options(), **{"count_running.return_value": 2})
    runs = [Run(each, REVISION, "digest") for each in (state.key, orphan)]
    workflows.list_runs.return_value = {workflow_id(run.key): run for run in runs}
    manager = Mock(
        workflows=workflows,
        settings=BridgeSettings.model_construct(),
        store=scene.store,
        signal_states={CP: state},
        serves=lambda key: False,
    )
    resync = WorkflowResync(manager)

    getattr(workflows, failing).side_effect = TemporalError("no response")
    with pytest.raises(TemporalError):
        await resync.run_once()
    getattr(workflows, failing).side_effect = None
    await resync.run_once()

    assert (state.wants_report, manager.queue.add.called) == (asks, asks)
