"""When a workflow sends a report, and when it needs a timer for that."""

import asyncio
from datetime import timedelta

import pytest

from cluster_model.contract import bridge_calls
from cluster_model.engine.steps import PlannedEvent
from cluster_model.planning.aks.runbook import ENGINE
from tests.unit.model.test_runbook import Harness, desired
from workflows.runtime import activity_calls
from workflows.runtime.publisher import Publisher
from workflows.runtime.state_store import StateStore


class ManualTimer:
    at, fired = None, False

    def set(self, at, summary):
        self.at, self.fired = at, False


class Publishing(Harness):
    def __init__(self, monkeypatch, **replaced):
        super().__init__(**replaced)
        self.reports = []
        self.publisher = Publisher(StateStore(self.state))
        self.timer = self.publisher.timer = ManualTimer()
        monkeypatch.setattr(activity_calls, "attempt", self._record)

    async def _record(self, signature, report, *_):
        self.reports.append(report)
        return bridge_calls.Presence(exists=True)

    async def publish(self, after=0):
        """Returns whether a report was sent."""
        self.advance(after)
        self.timer.fired = self.timer.at is not None and self.now >= self.timer.at
        self.publisher.publish(self.plan, self.now)
        if sent := self.publisher.task is not None:
            await asyncio.wait([self.publisher.task])
            self.publisher.collect()
        return sent


@pytest.fixture
async def reported(monkeypatch):
    """A workflow that has reported on its checks of the region, which are still running."""
    harness = Publishing(monkeypatch)
    harness.find_nothing()
    assert not await harness.publish()
    assert await harness.publish(after=5)
    return harness


async def test_progress_needs_no_timer_and_is_sent_with_the_first_plan_after_its_delay(reported):
    reported.state.emit(PlannedEvent("Creating", "Creating something"), reported.now)
    assert not await reported.publish()
    assert reported.timer.at is None
    assert await reported.publish(after=2)


async def test_a_warning_does_not_wait_for_a_step_that_hangs(reported):
    reported.state.emit(PlannedEvent("Kept", "Something stays", warning=True), reported.now)
    assert not await reported.publish()
    assert reported.timer.at == reported.now + timedelta(seconds=2)


async def test_the_answer_to_an_edit_does_not_wait_for_a_step_that_hangs(reported):
    reported.manifest.control_plane["spec"]["additionalTags"] = {"team": "a"}
    ENGINE.on_desired_state(reported.state, edited := desired(reported.manifest))
    assert not await reported.publish()
    assert reported.timer.at == reported.now + timedelta(seconds=2)
    assert await reported.publish(after=2)
    assert reported.reports[-1].primary.digest == edited.primary.digest


async def test_a_first_report_waits_for_the_rest_of_the_manifest(monkeypatch):
    harness = Publishing(monkeypatch, identity=None)
    assert harness.running == {}
    assert not await harness.publish()
    assert await harness.publish(after=5)
    assert harness.reports[0].primary.conditions[0].reason == "IdentityNotFound"
