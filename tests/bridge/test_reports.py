from datetime import timedelta

import pytest

from cluster_model.failure import Failure, Remedy
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.report import Notice
from k8s_bridge import conditions, provider_status, relations, reports
from k8s_bridge.conversation import DEADLINE, HURRY, PATIENCE, REMINDER, Conversation
from k8s_bridge.kinds import SECRET
from tests.bridge.scene import AMC, AMMP, CL, CP, MP, NOW, Scene, key, manifest, nodes

LATER = NOW + timedelta(hours=1)
REFUSAL = Failure(remedy=Remedy.PERSON, code="WriteRefused", message="No")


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
    before = scene.family().desired.digest
    scene.publish(scene.report({"resource_id": "/cluster", "version": "v1.33.5"}))
    assert scene.family().desired.digest == before
    assert all(observed(scene, one) for one in (CL, CP, AMC, MP, AMMP))
    assert {scene.condition(one)["status"] for one in (CL, CP, AMC, MP, AMMP)} == {"True"}
    assert {scene[one]["spec"]["controlPlaneEndpoint"]["port"] for one in (CL, CP, AMC)} == {443}
    assert scene[MP]["spec"]["providerIDList"] == nodes(2).provider_ids()


def test_a_repeated_report_writes_nothing(scene):
    family, report = scene.family(), scene.report()
    assert reports.outputs(family, report) == reports.statuses(family, report, LATER) == []


def test_a_report_on_an_earlier_spec_does_not_answer_the_new_one(scene):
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


def test_what_a_report_does_not_know_is_kept(scene):
    scene.publish(scene.report({"version": "v1.33.5"}))
    unknown = {"provisioned": False}
    scene.publish(scene.report({"host": "", **unknown}, {"nodes": None, **unknown}))
    control_plane, pool = scene[CP]["status"], scene[AMMP]["status"]
    assert control_plane["version"] == "v1.33.5"
    assert control_plane["ready"] and control_plane["initialized"] and pool["ready"]
    assert pool["replicas"] == len(scene[AMMP]["spec"]["providerIDList"]) == 2


def test_a_condition_keeps_its_time_until_its_status_changes(scene):
    state = [conditions.true("Ready", "Other"), conditions.true("Stalled", "Big", "é" * 20000)]
    scene.apply(reports.statuses(scene.family(), scene.report(state=state), LATER))
    ready, stalled = scene[CP]["status"]["conditions"]
    assert ready["lastTransitionTime"] == conditions.timestamp(NOW)
    assert stalled["lastTransitionTime"] == conditions.timestamp(LATER)
    assert len(stalled["message"].encode()) <= conditions.MAX_MESSAGE


def test_the_autoscaler_s_count_is_written_once_for_each_move():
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


def test_an_event_is_named_after_its_notice_and_sits_on_its_pool(scene):
    uid = scene[AMMP]["metadata"]["uid"]
    notices = [Notice(id=id, time=NOW, reason="Did", message="It", pool_uid=uid) for id in "aab"]
    first, again, other = reports.events(
        scene.family(), scene.report().model_copy(update={"notices": notices})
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
    ("target", "change", "sends"),
    [
        (CP, {}, False),
        (CP, {"status": {"desiredDigest": "other options"}}, True),
        (AMMP, {"status": {"specDigest": None}}, True),
        (MP, {"spec": {"replicas": 3}}, True),
    ],
)
def test_a_restart_signals_only_what_status_does_not_answer(scene, target, change, sends):
    scene.patch(CP, {"status": {"desiredDigest": scene.family().desired.digest}})
    scene.patch(target, change)
    family = scene.family()
    conversation = Conversation.resume(family.desired.key, family)
    assert conversation.should_send(family.desired.digest, family, NOW) is sends


@pytest.mark.parametrize(
    ("ready", "waited", "hurries"),
    [(True, HURRY, True), (True, HURRY / 2, False), (False, REMINDER, False)],
)
def test_only_a_running_cluster_s_edit_is_hurried(scene, ready, waited, hurries):
    scene.patch(MP, {"spec": {"replicas": 3}})
    scene.patch(CP, {"status": {"ready": ready}})
    family = scene.family()
    conversation = Conversation(family.desired.key)
    conversation.observe(family, NOW)
    assert conversation.should_hurry(family, NOW + waited) is hurries


def test_an_edit_that_waited_for_the_bridge_is_hurried_at_once(scene):
    scene.patch(MP, {"spec": {"replicas": 3}})
    family = scene.family()
    conversation = Conversation.resume(family.desired.key, family)
    conversation.observe(family, NOW)
    assert conversation.missed and conversation.should_hurry(family, NOW)


def test_silence_is_told_after_a_while_and_asked_about_once(scene):
    scene.patch(MP, {"spec": {"replicas": 3}})
    family = scene.family()
    digest, conversation = family.desired.digest, Conversation(family.desired.key)
    conversation.note_sent(digest)
    conversation.observe(family, NOW)
    assert conversation.silences(family, None, NOW) == {}
    assert conversation.next_look(NOW) == HURRY.total_seconds()
    assert conversation.next_look(NOW + HURRY) == (PATIENCE - HURRY).total_seconds()

    silences = conversation.silences(family, None, NOW + PATIENCE)
    scene.apply(provider_status.needed(family, silences, NOW))
    assert scene.condition(AMMP, "Reconciling")["reason"] == "WaitingForWorker"
    assert scene.condition(AMMP)["status"] == "True"
    assert scene.condition(CP, "Reconciling")["status"] == "False"

    assert not conversation.should_send(digest, family, NOW + PATIENCE)
    assert conversation.should_send(digest, family, NOW + REMINDER)
    conversation.note_sent(digest)
    assert not conversation.should_send(digest, family, LATER)

    scene.patch(MP, {"spec": {"replicas": 2}})
    assert provider_status.hides_report(scene.family())


def test_a_priority_that_may_not_have_been_taken_back_gets_another_look(scene):
    conversation = Conversation(scene.family().desired.key, hurried=None)
    assert conversation.next_look(NOW) == REMINDER.total_seconds()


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
    told = reports.without_outputs(scene.family(), scene.report(state=state), REFUSAL)
    scene.apply(reports.statuses(scene.family(), told, NOW))
    for each in (CP, AMMP):
        assert scene.condition(each)["reason"] == reason
        assert not scene[each]["status"]["ready"]


def test_a_refused_release_stays_told_while_it_is_tried_again(scene):
    scene.delete(CP)
    scene.delete(AMMP)
    report = scene.report({"released": True}, state=conditions.waiting("Deleted", "Done"))
    held = reports.without_releases(scene.family(), report, REFUSAL)
    for told in (report, held, report):
        scene.apply(reports.statuses(scene.family(), told, NOW))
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


def test_an_edit_that_no_worker_answers_stalls_and_stays_stalled_through_a_restart(scene):
    scene.patch(MP, {"spec": {"replicas": 5}})

    def stalled_after(conversation, wait):
        conversation.observe(scene.family(), NOW)
        silences = conversation.silences(scene.family(), None, NOW + wait)
        scene.apply(provider_status.needed(scene.family(), silences, NOW + wait))
        return scene.condition(AMMP, "Stalled")["status"]

    first, restarted = (Conversation(scene.family().desired.key) for _ in range(2))
    assert stalled_after(first, PATIENCE) == "False"
    assert stalled_after(first, DEADLINE) == "True"
    assert stalled_after(restarted, PATIENCE) == "True"
    assert reports.reported_stalls(scene.family()) == {}
