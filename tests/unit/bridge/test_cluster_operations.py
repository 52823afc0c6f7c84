"""Which ClusterOperations reach a workflow, and their status while it has not reported."""

from dataclasses import replace
from datetime import timedelta

from cluster_model.contract.gates import HELD, HoldReason
from cluster_model.contract.report import OperationReport
from cluster_model.frontends.cluster_operations import MAX_UNFINISHED
from cluster_model.rollout.rollout import Hold
from k8s_bridge.cluster import conditions, provider_status, relations
from tests.support.bridge.scene import CL, CP, NAMESPACE, NOW, Scene, key, manifest
from tests.support.cluster_operations import operation

OP = key("ClusterOperation", "op")


def scene_with(*names, **spec):
    scene = Scene().settle().publish()
    scene.add(*(operation(name, namespace=NAMESPACE, **spec) for name in names))
    return scene


def signalled(scene):
    return [(each.name, each.failed) for each in scene.scope().desired.primary.operations]


def report(scene, phase, state):
    uid = scene[OP]["metadata"]["uid"]
    reported = OperationReport(uid=uid, name="op", phase=phase, conditions=state)
    scene.publish(scene.report({"operations": [reported]}))


def test_the_workflow_gets_those_that_have_not_succeeded_oldest_first():
    scene = scene_with("d", "c", "b", "a")
    scene.add(operation("other", cluster="other", namespace=NAMESPACE))
    for name, phase in (("c", "Succeeded"), ("b", "Failed"), ("a", "Running")):
        scene.patch(key("ClusterOperation", name), {"status": {"phase": phase}})
    assert signalled(scene) == [("d", False), ("b", True), ("a", False)]


def test_the_signal_has_a_bound():
    scene = scene_with(*(f"op{number}" for number in range(MAX_UNFINISHED + 2)))
    assert signalled(scene)[-1] == (f"op{MAX_UNFINISHED - 1}", False)


def test_a_new_one_queues_its_cluster_which_then_awaits_a_report():
    scene = scene_with("op")
    assert relations.touched(scene.store, None, scene[OP]) == {CL, CP}
    assert not scene.scope().all_current
    assert scene.settle().condition(OP)["reason"] == "WaitingForWorkflow"
    assert scene[OP]["status"]["phase"] == "Pending"


def test_one_with_no_cluster_stalls_after_a_grace_and_recovers():
    scene = Scene([operation(namespace=NAMESPACE)]).settle()
    for now, stalled in ((NOW, "False"), (NOW + timedelta(minutes=1), "True")):
        scene.apply(provider_status.needed(scene.scope(CL), {}, now))
        assert scene.condition(OP, "Stalled")["status"] == stalled
    assert "Cluster demo does not exist in this namespace" in scene.condition(OP)["message"]

    scene.add(*manifest())
    assert scene.settle().condition(OP, "Stalled")["status"] == "False"


def test_an_invalid_one_fails_and_leaves_its_cluster_alone():
    scene = scene_with("op", type="Reboot").settle()
    assert (scene[OP]["status"]["phase"], signalled(scene)) == ("Failed", [])
    assert "spec.type: must be" in scene.condition(OP)["message"]


def test_a_late_report_does_not_undo_a_final_phase():
    scene = scene_with("op")
    report(scene, "Succeeded", conditions.ready())
    report(scene, "Running", conditions.waiting("UpgradingNodeImage", ""))
    assert (scene[OP]["status"]["phase"], scene.condition(OP)["status"]) == ("Succeeded", "True")


def test_a_held_one_follows_the_reason_of_the_hold():
    scene = scene_with("op")
    report(scene, "Pending", conditions.waiting(HELD, "Held by a change policy"))
    for hold in (Hold(HoldReason.APPROVAL, "Approve it"), Hold(HoldReason.WINDOW, "On Saturday")):
        scene.apply(provider_status.needed(replace(scene.scope(), hold=hold), {}, NOW))
        ready = scene.condition(OP)
        assert (ready["reason"], ready["message"]) == (hold.reason, hold.message)
