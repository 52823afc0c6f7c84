"""When the bridge signals, raises a priority, and reports that no worker has answered."""

from datetime import timedelta

import pytest

from cluster_model.frontends.metadata import key_of
from k8s_bridge.cluster import conditions, provider_status, reports
from k8s_bridge.standalone import status
from k8s_bridge.temporal.signal_state import DEADLINE, NO_ANSWER_AFTER, RESEND_AFTER, SignalState
from k8s_bridge.temporal.tuning import PRIORITIZE_AFTER, Tuning
from tests.support.bridge.scene import AMMP, CL, CP, MP, NOW, Scene, manifest

LATER = NOW + timedelta(hours=1)
STATES = {
    "ready": conditions.ready(),
    "working": conditions.waiting("Updating", "Updating the pool"),
    "stalled": conditions.stalled("ScopeLocked", "The group is locked"),
    "drifted": [*conditions.ready(), conditions.false("InSync", "Drifted")],
}


@pytest.fixture
def scene():
    return Scene().settle().publish()


@pytest.mark.parametrize(
    ("target", "change", "sends"),
    [
        (CP, {}, False),
        (CP, {"status": {"desiredDigest": "other options"}}, True),
        (AMMP, {"status": {"specDigest": None}}, True),
        (MP, {"spec": {"replicas": 3}}, True),
    ],
)
def test_a_restart_signals_only_if_status_is_outdated(scene, target, change, sends):
    scene.patch(CP, {"status": {"desiredDigest": scene.scope().desired.digest}})
    scene.patch(target, change)
    scope = scene.scope()
    signal_state = SignalState.resume(scope.desired.key, scope)
    assert signal_state.should_send(scope.desired.digest, scope, NOW) is sends


def with_pools(scene, state):
    return scene.publish(scene.report(pool={"conditions": STATES[state]})).scope()


def signals(signal_state, scope):
    """How many the bridge sends before it is content."""
    count, digest = 0, scope.desired.digest
    while count < 5 and signal_state.should_send(digest, scope, NOW):
        signal_state.record_sent(digest)
        count += 1
    return count


@pytest.mark.parametrize("state", STATES)
def test_a_restart_signals_if_status_is_unsettled(scene, state):
    scene.patch(CP, {"status": {"desiredDigest": scene.scope().desired.digest}})
    scope = with_pools(scene, state)
    assert signals(SignalState.resume(scope.desired.key, scope), scope) == (state != "ready")


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize(("lost_a_signal", "needed"), [(False, 1), (True, 2)])
def test_after_an_outage_an_unsettled_status_gets_a_repeated_signal(
    scene, state, lost_a_signal, needed
):
    scope = with_pools(scene, state)
    sent = None if lost_a_signal else scope.desired.digest
    signal_state = SignalState(scope.desired.key, sent=sent)
    signal_state.on_listed(scope.reported, NOW, after_outage=True)
    assert signals(signal_state, scope) == needed - (state == "ready")
    assert not signal_state.resent


@pytest.mark.parametrize(
    ("listings", "minutes", "expected"),
    [
        ("ready ready ready", 5, [0, 0, 0]),
        ("stalled stalled stalled stalled", 5, [0, 1, 0, 0]),
        ("stalled stalled stalled stalled", 1, [0, 0, 0, 0]),
        ("working stalled working ready", 5, [0, 0, 0, 0]),
        ("working working ready drifted drifted", 5, [0, 1, 0, 0, 1]),
    ],
)
def test_a_status_that_stays_unsettled_is_asked_for_again_once(scene, listings, minutes, expected):
    desired, found = scene.scope().desired, []
    signal_state = SignalState(desired.key, sent=desired.digest)
    for index, state in enumerate(listings.split()):
        scope, now = with_pools(scene, state), NOW + timedelta(minutes=index * minutes)
        signal_state.on_listed(scope.reported, now, after_outage=False)
        found.append(signals(signal_state, scope))
    assert found == expected


@pytest.mark.parametrize(
    ("ready", "waited", "prioritized"),
    [
        (True, PRIORITIZE_AFTER, True),
        (True, PRIORITIZE_AFTER / 2, False),
        (False, RESEND_AFTER, False),
    ],
)
def test_only_an_edit_of_a_running_cluster_is_prioritized(scene, ready, waited, prioritized):
    scene.patch(MP, {"spec": {"replicas": 3}})
    scene.patch(CP, {"status": {"ready": ready}})
    scope = scene.scope()
    signal_state = SignalState(scope.desired.key)
    signal_state.observe(scope, NOW)
    assert (
        signal_state.tuning.should_prioritize(scope, signal_state.waits(NOW + waited))
        is prioritized
    )


def test_an_edit_that_waited_for_the_bridge_is_prioritized_at_once(scene):
    scene.patch(MP, {"spec": {"replicas": 3}})
    scope = scene.scope()
    signal_state = SignalState.resume(scope.desired.key, scope)
    signal_state.observe(scope, NOW)
    assert signal_state.tuning.reset_sticky_queue
    assert signal_state.tuning.should_prioritize(scope, signal_state.waits(NOW))


def test_a_missing_report_shows_in_status_and_the_signal_is_resent_once(scene):
    scene.patch(MP, {"spec": {"replicas": 3}})
    scope = scene.scope()
    digest, signal_state = scope.desired.digest, SignalState(scope.desired.key)
    signal_state.record_sent(digest)
    signal_state.observe(scope, NOW)
    assert signal_state.pending_reasons(scope, None, NOW) == {}
    assert signal_state.requeue_after(NOW) == PRIORITIZE_AFTER.total_seconds()
    assert (
        signal_state.requeue_after(NOW + PRIORITIZE_AFTER)
        == (NO_ANSWER_AFTER - PRIORITIZE_AFTER).total_seconds()
    )

    pending_reasons = signal_state.pending_reasons(scope, None, NOW + NO_ANSWER_AFTER)
    scene.apply(provider_status.needed(scope, pending_reasons, NOW))
    assert scene.condition(AMMP, "Reconciling")["reason"] == "WaitingForWorker"
    assert scene.condition(AMMP)["status"] == "True"
    assert scene.condition(CP, "Reconciling")["status"] == "False"

    assert not signal_state.should_send(digest, scope, NOW + NO_ANSWER_AFTER)
    assert signal_state.should_send(digest, scope, NOW + RESEND_AFTER)
    signal_state.record_sent(digest)
    assert not signal_state.should_send(digest, scope, LATER)

    scene.patch(MP, {"spec": {"replicas": 2}})
    assert provider_status.hides_report(scene.scope())


def test_a_priority_that_is_unknown_causes_a_requeue(scene):
    signal_state = SignalState(scene.scope().desired.key, tuning=Tuning(prioritized=None))
    assert signal_state.requeue_after(NOW) == RESEND_AFTER.total_seconds()


def test_an_edit_that_no_worker_answers_stalls_and_stays_stalled_through_a_restart(scene):
    scene.patch(MP, {"spec": {"replicas": 5}})

    def stalled_after(signal_state, wait):
        signal_state.observe(scene.scope(), NOW)
        pending_reasons = signal_state.pending_reasons(scene.scope(), None, NOW + wait)
        scene.apply(provider_status.needed(scene.scope(), pending_reasons, NOW + wait))
        return scene.condition(AMMP, "Stalled")["status"]

    first, restarted = (SignalState(scene.scope().desired.key) for _ in range(2))
    assert stalled_after(first, NO_ANSWER_AFTER) == "False"
    assert stalled_after(first, DEADLINE) == "True"
    assert stalled_after(restarted, NO_ANSWER_AFTER) == "True"
    assert reports.reported_stalls(scene.scope()) == {}


def first_statuses(scene):
    scope = scene.scope()
    return provider_status.needed(scope, {}, NOW) + status.needed(scope, NOW)


def test_a_new_cluster_is_starting_until_its_first_report_comes_or_is_overdue():
    scene = Scene()
    signal_state = SignalState(scene.scope().desired.key)
    signal_state.observe(scene.scope(), NOW)
    assert signal_state.is_starting(NOW + NO_ANSWER_AFTER / 2)
    assert not signal_state.is_starting(NOW + NO_ANSWER_AFTER)
    assert signal_state.requeue_after(NOW + PRIORITIZE_AFTER) is not None

    scene.settle().publish().patch(CP, {"spec": {"version": "v1.34"}})
    signal_state.observe(scene.scope(), NOW)
    assert signal_state.waits(NOW) and not signal_state.is_starting(NOW)


def test_while_starting_only_a_status_that_names_a_problem_is_written():
    assert first_statuses(Scene())
    assert provider_status.without_placeholders(first_statuses(Scene())) == []

    scene = Scene(obj for obj in manifest() if key_of(obj) != AMMP)
    (dangling,) = provider_status.without_placeholders(first_statuses(scene))
    assert key_of(dangling.target) == MP


def test_while_starting_a_problem_that_is_gone_leaves_status():
    scene = Scene(obj for obj in manifest() if key_of(obj) != CP).settle()
    assert scene.condition(CL)["reason"] == "DanglingReference"
    scene.add(manifest().control_plane)
    scene.apply(provider_status.without_placeholders(first_statuses(scene)))
    assert scene.condition(CL)["reason"] == "WaitingForControlPlane"
