"""What a release stored opens whole. Its histories need not replay, but they must be readable."""

import json
import re

import pytest

from aksflow.clusters import history, timeline
from cluster_model import names
from cluster_model.api import validate
from cluster_model.contract import bridge_calls, calls, ledger, machine_calls
from cluster_model.contract.desired import Desired
from cluster_model.contract.failure import ERROR_TYPE, Failure
from cluster_model.contract.rollouts import Advance, Position
from cluster_model.contract.sweeps import Passes, SweepOutcome
from cluster_model.resources import live
from k8s_bridge.kinds import cluster_key
from plumbing.converter import DATA_CONVERTER, unpack
from tests.compat.losses import lost, stored_json, stored_ledger
from tests.compat.release import RELEASES
from tests.replay.record import FOLDER
from tests.support import recordings
from tests.support.histories import Run, decode
from workflows import interface
from workflows.runtime.state_store import StateStore

# The current recordings are included because the next release freezes them.
HISTORIES = {
    f"{owner}-{path.name.partition('.')[0]}": path
    for owner, paths in (
        *((release.commit, release.histories()) for release in RELEASES),
        ("current", sorted(FOLDER.glob("*.json.gz"))),
    )
    for path in paths
}
ACTIVITIES = {
    signature.name: (signature.takes, signature.gives)
    for module in (calls, machine_calls, bridge_calls)
    for signature in vars(module).values()
    if isinstance(signature, calls.Signature)
} | {
    interface.ROLLOUT_ACTIVITY: (Advance, Position),
    interface.SWEEP_ACTIVITY: (Passes, SweepOutcome),
}
SIGNALS = {
    interface.DESIRE_SIGNAL: Desired,
    interface.RECHECK_SIGNAL: interface.Recheck,
    interface.DRIFT_SIGNAL: interface.Drift,
}
OTHER_STARTS = {
    interface.ROLLOUT_TYPE: interface.StartRollout,
    interface.SWEEP_TYPE: interface.StartSweep,
}


def each(kind):
    cases = [(release, name) for release in RELEASES for name in release.names(kind)]
    ids = [f"{release.commit}-{name}" for release, name in cases]
    return pytest.mark.parametrize(("release", "name"), cases, ids=ids)


def runs_of(name):
    return [Run(each.run_id, list(each.events)) for each in recordings.load(HISTORIES[name])]


def start_type(run):
    (started,) = run.attributes("workflow_execution_started")
    return OTHER_STARTS.get(started.workflow_type.name, interface.Start)


CLUSTER_HISTORIES = [name for name in HISTORIES if not name.endswith(("-rollout", "-sweep"))]


def read_ledger(release, name):
    text = release.ledger(name)
    objects = (each for each in release.objects(name) if "annotations" in each["metadata"])
    (owner,) = (each for each in objects if text in each["metadata"]["annotations"].values())
    return ledger.decode(text, cluster_key(owner))


def typed_payloads(run):
    """Each input, result and failure, with the type that today's code reads it as."""
    for kind in ("started", "continued_as_new"):
        for attributes in run.attributes(f"workflow_execution_{kind}"):
            yield attributes.input, start_type(run)
    for signal in run.attributes("workflow_execution_signaled"):
        yield signal.input, SIGNALS[signal.signal_name]
    for scheduled in run.attributes("activity_task_scheduled"):
        yield scheduled.input, ACTIVITIES[scheduled.activity_type.name][0]
    for completed in run.attributes("activity_task_completed"):
        event = run.events[completed.scheduled_event_id - 1]
        activity = event.activity_task_scheduled_event_attributes.activity_type.name
        yield completed.result, ACTIVITIES[activity][1]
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


@pytest.mark.parametrize("name", HISTORIES)
def test_every_payload_decodes_whole(name):
    typed = [pair for run in runs_of(name) for pair in typed_payloads(run)]
    assert len({kind for _, kind in typed}) >= 3  # A start, and an activity's input and result.
    for payloads, kind in typed:
        stored = json.loads(unpack(payloads.payloads[0]).data)
        assert lost(stored, decode(payloads, kind).model_dump(mode="json")) == [], kind.__name__


@pytest.mark.parametrize("owner", [*(release.commit for release in RELEASES), "current"])
def test_carried_state_decodes_whole(owner):
    runs = [r for name in CLUSTER_HISTORIES if name.startswith(owner) for r in runs_of(name)[1:]]
    assert runs
    for run in runs:
        (started,) = run.attributes("workflow_execution_started")
        carried = decode(started.input, interface.Start).carried
        assert lost(stored_json(carried), StateStore(carried).state.model_dump(mode="json")) == []


@pytest.mark.parametrize("name", CLUSTER_HISTORIES)
async def test_the_timeline_reads_a_history(name):
    async def newest_first():
        for run in reversed(runs_of(name)):
            yield run.events

    operation = timeline.last_operation(await history.spans_in(newest_first(), DATA_CONVERTER))
    owners = {step["owner"] for step in operation["steps"]}
    if name.endswith("-stalled"):  # It may have been recorded as another try began.
        assert operation["result"] in ("Running", "Stalled") and owners
        return
    is_deleted = bool(runs_of(name)[-1].attributes("workflow_execution_completed"))
    is_idle = not is_deleted and not name.endswith("-mid-rotation")
    assert operation["result"] == ("Ready" if is_idle else "Running")
    assert timeline.AZURE in owners


@pytest.mark.parametrize("name", HISTORIES)
def test_a_history_does_not_name_the_machine_that_made_it(name):
    for run in recordings.load(HISTORIES[name]):
        assert not re.findall(r'\d+@[\w.-]+|File \\"', run.to_json())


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
