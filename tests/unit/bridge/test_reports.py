"""How a workflow's report becomes status, outputs and Events."""

from datetime import timedelta

import pytest

from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.contract.report import Event
from cluster_model.names import LEDGER_ANNOTATION
from k8s_bridge.cluster import conditions, relations, reports
from k8s_bridge.kinds import SECRET
from tests.support.bridge.scene import AMC, AMMP, CL, CP, MP, NOW, Scene, key, manifest, nodes

LATER = NOW + timedelta(hours=1)
REFUSAL = Failure(error_class=ErrorClass.NEEDS_OPERATOR, code="WriteRefused", message="No")


@pytest.fixture
def scene():
    return Scene().settle().publish()


def observed(scene, key):
    """Whether the status, and each of its conditions, claims to be about the current spec."""
    status, generation = scene[key]["status"], scene[key]["metadata"]["generation"]
    claims = {one["observedGeneration"] == generation for one in (status, *status["conditions"])}
    assert len(claims) == 1
    return claims.pop()


def test_our_own_writes_change_no_digest():
    scene = Scene().settle()
    before = scene.scope().desired.digest
    scene.publish(scene.report({"resource_id": "/cluster", "version": "v1.33.5"}))
    assert scene.scope().desired.digest == before
    assert all(observed(scene, one) for one in (CL, CP, AMC, MP, AMMP))
    assert {scene.condition(one)["status"] for one in (CL, CP, AMC, MP, AMMP)} == {"True"}
    assert {scene[one]["spec"]["controlPlaneEndpoint"]["port"] for one in (CL, CP, AMC)} == {443}
    assert scene[MP]["spec"]["providerIDList"] == nodes(2).provider_ids()


def test_a_repeated_report_writes_nothing(scene):
    scope, report = scene.scope(), scene.report()
    assert reports.outputs(scope, report) == reports.statuses(scope, report, LATER) == []


def test_a_report_on_an_earlier_spec_does_not_advance_the_observed_generation(scene):
    late = scene.report()
    scene.patch(CP, {"spec": {"additionalTags": {"team": "a"}}})
    scene.patch(MP, {"spec": {"replicas": 3}})
    scene.publish(late)
    assert not observed(scene, CP)
    assert not observed(scene, MP)
    assert scene.condition(CL, "WorkersAvailable")["status"] == "False"
    scene.publish(scene.report(pool={"nodes": nodes(3)}))
    assert observed(scene, CP)
    assert observed(scene, MP)
    assert scene[MP]["status"]["readyReplicas"] == 3


def test_fields_that_a_report_omits_are_kept(scene):
    scene.publish(scene.report({"version": "v1.33.5"}))
    unknown = {"provisioned": False}
    scene.publish(scene.report({"host": "", **unknown}, {"nodes": None, **unknown}))
    control_plane, pool = scene[CP]["status"], scene[AMMP]["status"]
    assert control_plane["version"] == "v1.33.5"
    assert control_plane["ready"] and control_plane["initialized"] and pool["ready"]
    assert pool["replicas"] == len(scene[AMMP]["spec"]["providerIDList"]) == 2


def test_a_condition_keeps_its_time_until_its_status_changes(scene):
    state = [conditions.true("Ready", "Other"), conditions.true("Stalled", "Big", "é" * 20000)]
    scene.apply(reports.statuses(scene.scope(), scene.report(state=state), LATER))
    ready, stalled = scene[CP]["status"]["conditions"]
    assert ready["lastTransitionTime"] == conditions.timestamp(NOW)
    assert stalled["lastTransitionTime"] == conditions.timestamp(LATER)
    assert len(stalled["message"].encode()) <= conditions.MAX_MESSAGE


def test_an_autoscaled_count_is_written_once_for_each_change():
    pools = {"pool0": {}, "pool1": {"scaling": {"minSize": 1, "maxSize": 9}}}
    scene = Scene(manifest(pools=pools)).settle()

    def follow(count):
        return scene.publish(scene.report(pool={"follow_count": count}))[MP]["spec"]["replicas"]

    assert follow(4) == 4
    scene.patch(MP, {"spec": {"replicas": 2}})
    assert follow(4) == 2
    assert follow(5) == 5
    follow(None)
    assert "followedCount" not in scene[AMMP]["status"]


def test_a_late_count_does_not_undo_an_edit(scene):
    late = scene.report(pool={"follow_count": 4})
    scene.patch(MP, {"spec": {"replicas": 7}})
    assert scene.publish(late)[MP]["spec"]["replicas"] == 7


def test_an_event_is_named_after_its_id_and_refers_to_its_pool(scene):
    uid = scene[AMMP]["metadata"]["uid"]
    events = [Event(id=id, time=NOW, reason="Did", message="It", pool_uid=uid) for id in "aab"]
    first, again, other = reports.events(
        scene.scope(), scene.report().model_copy(update={"events": events})
    )
    assert first["metadata"] == again["metadata"] != other["metadata"]
    assert first["involvedObject"]["uid"] == uid


def test_a_missing_secret_or_ledger_is_noticed(scene):
    scene.publish(scene.report({"secrets": ["demo-kubeconfig"], "resource_id": "/cluster"}))
    assert relations.lost_outputs(scene.store, CP) == {key(SECRET, "demo-kubeconfig"), CP}
    scene.add({"kind": SECRET, "metadata": {"namespace": CP.namespace, "name": "demo-kubeconfig"}})
    scene.patch(CP, {"metadata": {"annotations": {LEDGER_ANNOTATION: "{}"}}})
    assert relations.lost_outputs(scene.store, CP) == set()


@pytest.mark.parametrize(
    ("state", "deleted", "reason"),
    [
        (conditions.ready(), False, "WriteRefused"),
        (conditions.stalled("QuotaExceeded", "No cores"), False, "QuotaExceeded"),
        (conditions.waiting("Deleting", "Deleting the cluster"), True, "Deleting"),
    ],
)
def test_a_refused_output_hides_neither_another_stall_nor_a_deletion(state, deleted, reason):
    scene = Scene().settle()
    if deleted:
        scene.delete(CP)
    reported = reports.without_outputs(scene.scope(), scene.report(state=state), REFUSAL)
    scene.apply(reports.statuses(scene.scope(), reported, NOW))
    for each in (CP, AMMP):
        assert scene.condition(each)["reason"] == reason
        assert not scene[each]["status"]["ready"]


def test_a_refused_finalizer_removal_stays_in_status_while_it_is_retried(scene):
    scene.delete(CP)
    scene.delete(AMMP)
    report = scene.report({"released": True}, state=conditions.waiting("Deleted", "Done"))
    refused = reports.without_releases(scene.scope(), report, REFUSAL)
    for reported in (report, refused, report):
        scene.apply(reports.statuses(scene.scope(), reported, NOW))
    for each in (CP, AMMP):
        assert scene.condition(each, "Stalled")["reason"] == "WriteRefused"


@pytest.mark.parametrize(("seconds", "written"), [(-1, False), (1, True)])
def test_a_report_never_replaces_a_later_one(scene, seconds, written):
    def sent_at(time, reason):
        report = scene.report(state=conditions.waiting(reason, "..."), pool={"nodes": nodes(7)})
        return report.model_copy(update={"time": time})

    scene.publish(sent_at(NOW, "First"))
    scene.publish(sent_at(NOW + timedelta(seconds=seconds), "Second"))

    assert {scene.condition(one)["reason"] for one in (CP, AMMP)} == {
        "Second" if written else "First"
    }
