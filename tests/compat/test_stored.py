"""What a release stored opens whole. Its histories need not replay, but they must be readable."""

import json
import re

import pytest
from temporalio.client import WorkflowHistory

from aksflow.fleet import history, timeline
from cluster_model import calls, ledger, live, names
from cluster_model.api import validate
from cluster_model.desired import Desired
from cluster_model.failure import ERROR_TYPE, Failure
from k8s_bridge.kinds import cluster_key
from plumbing.converter import DATA_CONVERTER, unpack
from tests.compat.losses import lost, stored_json, stored_ledger
from tests.compat.release import RELEASES
from tests.support.histories import decode
from workflows import interface
from workflows.memory import Memory


def each(kind):
    cases = [(release, name) for release in RELEASES for name in release.names(kind)]
    ids = [f"{release.commit}-{name}" for release, name in cases]
    return pytest.mark.parametrize(("release", "name"), cases, ids=ids)


def read_ledger(release, name):
    (owner,) = (o for o in release.objects(name) if o["kind"] == "AzureManagedControlPlane")
    return ledger.decode(release.ledger(name), cluster_key(owner))


def typed_payloads(run):
    """Each input, result and failure, with the type that today's code reads it as."""
    signatures = {s.name: s for s in vars(calls).values() if isinstance(s, calls.Signature)}
    signals = {interface.DESIRE_SIGNAL: Desired, interface.RECHECK_SIGNAL: interface.Recheck}
    for kind in ("started", "continued_as_new"):
        yield from (
            (a.input, interface.Start) for a in run.attributes(f"workflow_execution_{kind}")
        )
    for signal in run.attributes("workflow_execution_signaled"):
        yield signal.input, signals[signal.signal_name]
    for scheduled in run.attributes("activity_task_scheduled"):
        yield scheduled.input, signatures[scheduled.activity_type.name].takes
    for completed in run.attributes("activity_task_completed"):
        event = run.events[completed.scheduled_event_id - 1]
        activity = event.activity_task_scheduled_event_attributes.activity_type.name
        yield completed.result, signatures[activity].gives
    for failed in run.attributes("activity_task_failed"):
        if (info := failed.failure.application_failure_info).type == ERROR_TYPE:
            yield info.details, Failure


@each("ledgers")
def test_a_ledger_decodes_whole(release, name):
    read = read_ledger(release, name)
    assert lost(stored_ledger(release.ledger(name)), read.model_dump(mode="json")) == []


@each("ledgers")
def test_azure_tags_still_name_their_owner(release, name):
    read, tags = read_ledger(release, name), release.azure_tags(name)
    refs = [entry.ref for entry in read.entries.values() if entry.ref.id.lower() in tags]
    bodies = ({"tags": tags[ref.id.lower()]} for ref in refs)
    owners = {live.owner(r, b | {"properties": b}) for r, b in zip(refs, bodies, strict=True)}
    assert owners - {""} == {read.owner}
    ours = {key for found in tags.values() for key in found if key.startswith("aksflow-")}
    assert ours <= {value for value in vars(names).values() if isinstance(value, str)}


@each("objects")
def test_stored_objects_are_still_valid(release, name):
    assert [found for item in release.objects(name) for found in validate(item)] == []


@each("histories")
def test_every_payload_decodes_whole(release, name):
    typed = [pair for run in release.runs(name) for pair in typed_payloads(run)]
    assert {interface.Start, Desired, calls.SUBMIT.takes} <= {kind for _, kind in typed}
    for payloads, kind in typed:
        stored = json.loads(unpack(payloads.payloads[0]).data)
        assert lost(stored, decode(payloads, kind).model_dump(mode="json")) == [], kind.__name__


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.commit)
def test_carried_state_decodes_whole(release):
    runs = [run for name in release.names("histories") for run in release.runs(name)[1:]]
    assert runs
    for run in runs:
        (started,) = run.attributes("workflow_execution_started")
        carried = decode(started.input, interface.Start).carried
        assert lost(stored_json(carried), Memory(carried).facts.model_dump(mode="json")) == []


@each("histories")
async def test_the_timeline_reads_a_history(release, name):
    async def newest_first():
        for run in reversed(release.runs(name)):
            yield run.events

    operation = timeline.last_operation(await history.spans_in(newest_first(), DATA_CONVERTER))
    # A stalled cluster may have been recorded during another try.
    unfinished = name in ("stalled", "mid-rotation", "delete")
    assert operation["result"] in (("Running", "Stalled") if unfinished else ("Ready",))
    assert any(step["owner"] == timeline.AZURE for step in operation["steps"])


@each("histories")
def test_a_history_does_not_name_the_machine_that_made_it(release, name):
    for run in release.runs(name):
        text = WorkflowHistory(name, run.events).to_json()
        assert not re.findall(r'\d+@[\w.-]+|File \\"', text)


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ({"a": [{"b": 1, "new": 2}], "new": 3}, []),
        ({}, [".a"]),
        ({"a": []}, [".a"]),
        ({"a": [{}]}, [".a.0.b"]),
        ({"a": [{"b": "1"}]}, [".a.0.b"]),
    ],
)
def test_a_loss_is_noticed(read, expected):
    assert lost({"a": [{"b": 1}]}, read) == expected
