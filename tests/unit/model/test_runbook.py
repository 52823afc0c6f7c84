"""The planner's own rules, on state built by hand: order, the ledger, backoff and status."""

from datetime import UTC, datetime, timedelta

import pytest
from pydantic import create_model

from cluster_model.contract import bridge_calls, calls, ledger
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.contract.region import Region
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.registry import assemble
from cluster_model.planning.aks.runbook import ENGINE
from cluster_model.resources.live import Reading
from cluster_model.status import derive
from tests.support.api.examples import objects_of
from tests.support.manifests import Manifest

START = datetime(2030, 1, 1, tzinfo=UTC)
SUBSCRIPTION = "11111111-1111-4111-8111-111111111111"
READ = "Read managed cluster demo and its dependencies"
RECORD = "Save the ledger"
CREATE_GROUP = "Create resource group demo"


def desired(manifest, **replaced):
    return assemble(objects_of(manifest, **replaced), OperatorPolicy())


class Harness:
    """A workflow whose steps end when the test says, with what the test says."""

    def __init__(self, **replaced):
        self.manifest, self.now = Manifest("team", SUBSCRIPTION), START
        first = desired(self.manifest, **replaced)
        self.state = ClusterState(key=first.key, fresh_owner=ledger.owner_prefix(first.key) + "1")
        ENGINE.on_desired_state(self.state, first)
        self.advance()
        self.end("Read the ledger", bridge_calls.LoadedLedger(exists=True))

    @property
    def running(self):
        return {running.step.summary: running.step for running in self.state.running.values()}

    def advance(self, seconds=0):
        self.now += timedelta(seconds=seconds)
        self.plan = ENGINE.advance(self.state, self.now)

    def end(self, summary, outcome):
        ENGINE.on_step_finished(self.state, self.running[summary], outcome, self.now)
        self.advance()

    def find_nothing(self):
        refs = self.running[READ].call.refs
        self.end(READ, calls.Observation(readings=[Reading(ref=ref) for ref in refs]))

    def up_to_the_first_write(self):
        self.find_nothing()
        for summary in list(self.running):
            self.end(summary, Region())
        self.end(RECORD, bridge_calls.Presence(exists=True))
        return self

    def delete(self):
        self.manifest.control_plane["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
        ENGINE.on_desired_state(self.state, desired(self.manifest))
        self.advance()

    def conditions(self):
        self.state.published.clear()
        report = derive.unpublished(self.state, self.plan).primary
        return {condition.type: condition for condition in report.conditions}


def failure(error_class, **more):
    return Failure(
        error_class=error_class, code="SomeCode", message="It broke", request_id="r-1", **more
    )


def test_nothing_is_written_before_the_ledger_claims_the_whole_creation():
    harness = Harness()
    harness.find_nothing()
    for summary in list(harness.running):
        harness.end(summary, Region())

    assert list(harness.running) == [RECORD]
    claimed = harness.running[RECORD].call.ledger.entries.values()
    assert sorted(str(entry.ref) for entry in claimed if entry.made) == [
        "managed cluster demo",
        "pool pool0",
        "pool pool1",
        "resource group demo",
        "subnet demo",
        "virtual network demo",
    ]
    harness.end(RECORD, bridge_calls.Presence(exists=True))
    assert list(harness.running) == [CREATE_GROUP]


def test_a_read_that_failed_is_not_absence():
    harness = Harness()
    harness.end(READ, failure(ErrorClass.TRANSIENT))
    harness.advance(seconds=60)

    assert list(harness.running) == [READ]
    assert harness.plan.ledger.entries == {}


@pytest.mark.parametrize(
    ("error_class", "reconciling", "stalled"),
    [
        (ErrorClass.CONFLICT, "True", "False"),
        (ErrorClass.TRANSIENT, "True", "False"),
        (ErrorClass.SLOW_RETRY, "True", "False"),
        (ErrorClass.NEEDS_OPERATOR, "False", "True"),
        (ErrorClass.INVALID_SPEC, "False", "True"),
    ],
)
def test_a_failure_shows_its_code_and_is_tried_again_at_its_time(error_class, reconciling, stalled):
    harness = Harness().up_to_the_first_write()
    harness.end(CREATE_GROUP, failure(error_class, refused=True))
    harness.find_nothing()

    found = harness.conditions()
    assert (found["Ready"].status, found["Ready"].reason) == ("False", "SomeCode")
    assert "request ID r-1" in found["Ready"].message
    assert (found["Reconciling"].status, found["Stalled"].status) == (reconciling, stalled)
    assert CREATE_GROUP not in harness.running
    harness.now = harness.state.backoffs[next(iter(harness.state.backoffs))].retry_at
    harness.advance()
    while RECORD in harness.running:  # The refusal is recorded, and then the next try.
        harness.end(RECORD, bridge_calls.Presence(exists=True))
    assert CREATE_GROUP in harness.running


@pytest.mark.parametrize(("refused", "released"), [(True, True), (False, False)])
def test_deletion_needs_azure_only_if_a_write_may_have_landed(refused, released):
    harness = Harness().up_to_the_first_write()
    harness.end(CREATE_GROUP, failure(ErrorClass.TRANSIENT, refused=refused))

    harness.delete()

    assert harness.plan.released is released


def test_deletion_waits_for_a_write_in_flight():
    harness = Harness().up_to_the_first_write()

    harness.delete()

    assert not harness.plan.released


def test_something_missing_is_awaited_at_first_and_stalls_later():
    harness = Harness(identity=None)
    assert harness.running == {}
    assert harness.conditions()["Reconciling"].status == "True"

    harness.now = harness.plan.wake_at
    harness.advance()

    stalled = harness.conditions()["Stalled"]
    assert (stalled.status, stalled.reason) == ("True", "IdentityNotFound")
    assert stalled.message.endswith("(since 2030-01-01T00:00:00Z)")
    assert [event.reason for event in harness.state.events if event.warning] == [stalled.reason]


def test_status_that_has_not_changed_is_not_written_again():
    harness = Harness().up_to_the_first_write()
    derive.mark_published(harness.state, derive.unpublished(harness.state, harness.plan))

    harness.advance(seconds=30)

    assert derive.unpublished(harness.state, harness.plan) is None


def test_the_workflow_ends_when_its_object_is_found_gone():
    harness = Harness()
    harness.find_nothing()
    for summary in list(harness.running):
        harness.end(summary, Region())

    ENGINE.on_step_finished(
        harness.state, harness.running[RECORD], bridge_calls.Presence(exists=False), harness.now
    )

    assert harness.state.gone


@pytest.mark.parametrize("field", ["availabilityZones", "nodeTaints"])
def test_an_overlay_list_that_the_planner_could_not_read_is_its_pool_s_problem(field):
    manifest = Manifest("team", SUBSCRIPTION)
    manifest.pools["pool1"]["spec"]["armOverlay"] = {"properties": {field: [1, 2]}}

    (problem,) = [each for pool in desired(manifest).pools.values() for each in pool.problems]

    assert f"properties.{field} must be a list of text" in problem.message


@pytest.mark.parametrize("operation", [None, "https://arm.example/operation"])
def test_a_write_that_leaves_its_resource_failed_is_a_backoff(operation):
    harness = Harness().up_to_the_first_write()
    group = harness.running[CREATE_GROUP].call.ref
    body = harness.running[CREATE_GROUP].call.body | {"properties": {"provisioningState": "Failed"}}
    failed = (Reading(ref=group, body=body),)

    def answer_every_step():
        while harness.running:
            summary, step = next(iter(harness.running.items()))
            if step.is_write:
                harness.end(
                    summary, calls.Submitted(sent=True, readings=failed, operation=operation)
                )
            elif step.is_wait:
                harness.end(summary, calls.Waited(ended=True, readings=failed))
            elif step.signature is calls.GET_REGION_CAPABILITIES:
                harness.end(summary, Region())
            else:
                harness.end(summary, bridge_calls.Presence(exists=True))
            assert "Succeeded" not in [event.reason for event in harness.state.events]

    delays = []
    for _ in range(5):
        answer_every_step()
        delays.append((harness.state.backoffs[group.key].retry_at - harness.now).total_seconds())
        harness.advance(seconds=delays[-1])

    assert delays == [20, 40, 80, 160, 300]
    stalled = harness.conditions()["Stalled"]
    assert (stalled.status, stalled.reason) == ("True", "OperationFailed")


def test_a_new_field_with_a_default_changes_no_carried_digest(monkeypatch):
    harness = Harness().up_to_the_first_write()
    derive.mark_published(harness.state, derive.unpublished(harness.state, harness.plan))

    for name in ("PrimaryReport", "PoolReport"):
        later = create_model(name, __base__=getattr(derive, name), added=(str, ""))
        monkeypatch.setattr(derive, name, later)

    assert derive.unpublished(harness.state, harness.plan) is None
