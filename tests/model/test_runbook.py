"""The planner's own rules, on facts made by hand: order, the ledger, back-off and status."""

from datetime import UTC, datetime, timedelta

import pytest
from pydantic import create_model

from cluster_model.contract import calls, ledger
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.contract.region import Region
from cluster_model.engine.state import reducer
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.registry import assemble
from cluster_model.planning.aks.runbook import plan
from cluster_model.resources.live import Reading
from cluster_model.status import derive
from tests.api.examples import objects_of
from tests.support.manifests import Manifest

START = datetime(2030, 1, 1, tzinfo=UTC)
SUBSCRIPTION = "11111111-1111-4111-8111-111111111111"
READ = "Read managed cluster demo and what it rests on"
RECORD = "Record what is made and applied"
CREATE_GROUP = "Create resource group demo"


def desired(manifest, **replaced):
    return assemble(objects_of(manifest, **replaced), OperatorPolicy())


class Life:
    """A workflow whose steps end when the test says, with what the test says."""

    def __init__(self, **replaced):
        self.manifest, self.now = Manifest("team", SUBSCRIPTION), START
        first = desired(self.manifest, **replaced)
        self.state = ClusterState(key=first.key, fresh_owner=ledger.owner_prefix(first.key) + "1")
        reducer.on_desired_state(self.state, first)
        self.turn()
        self.end("Read what was made before", calls.LoadedLedger(exists=True))

    @property
    def running(self):
        return {running.step.summary: running.step for running in self.state.running.values()}

    def turn(self, seconds=0):
        self.now += timedelta(seconds=seconds)
        self.plan = plan(self.state, self.now)
        reducer.apply_plan(self.state, self.plan, self.now)
        for step in self.plan.steps:
            reducer.on_step_started(self.state, step, self.now)

    def end(self, summary, outcome):
        reducer.on_step_finished(self.state, self.running[summary], outcome, self.now)
        self.turn()

    def find_nothing(self):
        refs = self.running[READ].call.refs
        self.end(READ, calls.Observation(readings=[Reading(ref=ref) for ref in refs]))

    def up_to_the_first_write(self):
        self.find_nothing()
        for summary in list(self.running):
            self.end(summary, Region())
        self.end(RECORD, calls.Presence(exists=True))
        return self

    def delete(self):
        self.manifest.control_plane["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
        reducer.on_desired_state(self.state, desired(self.manifest))
        self.turn()

    def conditions(self):
        self.state.published.clear()
        report = derive.unpublished(self.state, self.plan).control_plane
        return {condition.type: condition for condition in report.conditions}


def failure(error_class, **more):
    return Failure(
        error_class=error_class, code="SomeCode", message="It broke", request_id="r-1", **more
    )


def test_nothing_is_written_before_the_ledger_claims_the_whole_creation():
    life = Life()
    life.find_nothing()
    for summary in list(life.running):
        life.end(summary, Region())

    assert list(life.running) == [RECORD]
    claimed = life.running[RECORD].call.ledger.entries.values()
    assert sorted(str(entry.ref) for entry in claimed if entry.made) == [
        "managed cluster demo",
        "pool pool0",
        "pool pool1",
        "resource group demo",
        "subnet demo",
        "virtual network demo",
    ]
    life.end(RECORD, calls.Presence(exists=True))
    assert list(life.running) == [CREATE_GROUP]


def test_a_read_that_failed_is_not_absence():
    life = Life()
    life.end(READ, failure(ErrorClass.TRANSIENT))
    life.turn(seconds=60)

    assert list(life.running) == [READ]
    assert life.plan.ledger.entries == {}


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
    life = Life().up_to_the_first_write()
    life.end(CREATE_GROUP, failure(error_class, refused=True))
    life.find_nothing()

    found = life.conditions()
    assert (found["Ready"].status, found["Ready"].reason) == ("False", "SomeCode")
    assert "request ID r-1" in found["Ready"].message
    assert (found["Reconciling"].status, found["Stalled"].status) == (reconciling, stalled)
    assert CREATE_GROUP not in life.running
    life.now = life.state.backoffs[next(iter(life.state.backoffs))].retry_at
    life.turn()
    while RECORD in life.running:  # The refusal is recorded, and then the next try.
        life.end(RECORD, calls.Presence(exists=True))
    assert CREATE_GROUP in life.running


@pytest.mark.parametrize(("refused", "released"), [(True, True), (False, False)])
def test_deletion_needs_azure_only_if_a_write_may_have_landed(refused, released):
    life = Life().up_to_the_first_write()
    life.end(CREATE_GROUP, failure(ErrorClass.TRANSIENT, refused=refused))

    life.delete()

    assert life.plan.released is released


def test_deletion_waits_for_a_write_that_is_on_its_way():
    life = Life().up_to_the_first_write()

    life.delete()

    assert not life.plan.released


def test_something_missing_is_awaited_at_first_and_stalls_later():
    life = Life(identity=None)
    assert life.running == {}
    assert life.conditions()["Reconciling"].status == "True"

    life.now = life.plan.wake_at
    life.turn()

    stalled = life.conditions()["Stalled"]
    assert (stalled.status, stalled.reason) == ("True", "IdentityNotFound")
    assert stalled.message.endswith("(since 2030-01-01T00:00:00Z)")
    assert [event.reason for event in life.state.events if event.warning] == [stalled.reason]


def test_status_that_has_not_changed_is_not_written_again():
    life = Life().up_to_the_first_write()
    derive.mark_published(life.state, derive.unpublished(life.state, life.plan))

    life.turn(seconds=30)

    assert derive.unpublished(life.state, life.plan) is None


def test_the_workflow_ends_when_its_object_is_found_gone():
    life = Life()
    life.find_nothing()
    for summary in list(life.running):
        life.end(summary, Region())

    reducer.on_step_finished(
        life.state, life.running[RECORD], calls.Presence(exists=False), life.now
    )

    assert life.state.gone


@pytest.mark.parametrize("field", ["availabilityZones", "nodeTaints"])
def test_an_overlay_list_that_the_planner_could_not_read_is_its_pool_s_problem(field):
    manifest = Manifest("team", SUBSCRIPTION)
    manifest.pools["pool1"]["spec"]["armOverlay"] = {"properties": {field: [1, 2]}}

    (problem,) = [each for pool in desired(manifest).pools.values() for each in pool.problems]

    assert f"properties.{field} must be a list of text" in problem.message


@pytest.mark.parametrize("operation", [None, "https://arm.example/operation"])
def test_a_write_that_leaves_its_resource_failed_is_a_setback(operation):
    life = Life().up_to_the_first_write()
    group = life.running[CREATE_GROUP].call.ref
    body = life.running[CREATE_GROUP].call.body | {"properties": {"provisioningState": "Failed"}}
    failed = (Reading(ref=group, body=body),)

    def answer_every_step():
        while life.running:
            summary, step = next(iter(life.running.items()))
            if step.is_write:
                life.end(summary, calls.Submitted(sent=True, readings=failed, operation=operation))
            elif step.is_wait:
                life.end(summary, calls.Waited(ended=True, readings=failed))
            elif step.signature is calls.GET_REGION_CAPABILITIES:
                life.end(summary, Region())
            else:
                life.end(summary, calls.Presence(exists=True))
            assert "Succeeded" not in [event.reason for event in life.state.events]

    delays = []
    for _ in range(5):
        answer_every_step()
        delays.append((life.state.backoffs[group.key].retry_at - life.now).total_seconds())
        life.turn(seconds=delays[-1])

    assert delays == [20, 40, 80, 160, 300]
    stalled = life.conditions()["Stalled"]
    assert (stalled.status, stalled.reason) == ("True", "OperationFailed")


def test_a_new_field_with_a_default_changes_no_carried_digest(monkeypatch):
    life = Life().up_to_the_first_write()
    derive.mark_published(life.state, derive.unpublished(life.state, life.plan))

    for name in ("ControlPlaneReport", "PoolReport"):
        later = create_model(name, __base__=getattr(derive, name), added=(str, ""))
        monkeypatch.setattr(derive, name, later)

    assert derive.unpublished(life.state, life.plan) is None
