"""The AzureMachinePoolMachines follow the instances that their pool's workflow reports."""

import pytest

from cluster_model.frontends.metadata import is_deleting, name_of
from cluster_model.names import DELETION_POLICY_ANNOTATION, POOL_MACHINE_FINALIZER
from k8s_bridge.selfmanaged import pool_machines
from tests.support.bridge.scene import CL, key
from tests.support.bridge.self_managed_scene import (
    AMP,
    SelfManagedScene,
    instances,
    manifest,
    owner,
)

FIRST, SECOND = (key("AzureMachinePoolMachine", f"pool-{id}") for id in range(2))
NODE = {"nodeRef": {"name": "node-0"}, "nodeInfo": {"kubeletVersion": "v1.33.5"}}


@pytest.fixture
def scene():
    return SelfManagedScene().settle().publish(AMP, instances=instances(1, 0))


def names(scene):
    return sorted(map(name_of, scene.store.all(FIRST.kind)))


def test_each_instance_gets_an_object_that_core_can_find(scene):
    assert names(scene) == ["pool-0", "pool-1"]
    assert scene[AMP]["spec"]["providerIDList"] == ["azure:///vms/0", "azure:///vms/1"]
    assert scene[AMP]["status"]["replicas"] == 2
    assert scene[AMP]["status"]["infrastructureMachineKind"] == FIRST.kind
    assert scene[FIRST]["spec"] == {"providerID": "azure:///vms/0", "instanceID": "0"}
    assert scene.metadata(FIRST, "finalizers") == [POOL_MACHINE_FINALIZER]
    assert scene.metadata(FIRST, "ownerReferences")[0].items() >= owner(scene[AMP]).items()
    assert scene.metadata(FIRST, "labels") == {
        "cluster.x-k8s.io/cluster-name": "demo",
        "cluster.x-k8s.io/pool-name": "pool",
        "azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool": "pool",
        "demo": "owned",
    }


def test_a_name_that_is_too_long_for_a_label_is_hashed_as_core_does():
    name = "machineSetName" * 12
    assert pool_machines.label_value(name) == "hash_FR_ghQ_z"


@pytest.mark.parametrize(
    ("state", "ready", "reason"),
    [
        ("Creating", False, "WaitingForInstance"),
        ("Failed", False, "InstanceFailed"),
        ("Succeeded", True, "Ready"),
    ],
)
def test_ready_is_about_the_instance_and_needs_no_node(state, ready, reason):
    scene = SelfManagedScene().settle().publish(AMP, instances=instances(0, state=state))
    assert (scene[FIRST]["status"]["ready"], scene.condition(FIRST)["reason"]) == (ready, reason)
    assert scene.condition(FIRST, "NodeHealthy")["reason"] == "WaitingForNode"


def test_a_ready_node_wakes_the_pool_and_leaves_its_status_current(scene):
    before = scene.scope(AMP).desired
    ready = [{"type": "NodeReady", "status": "True"}]
    assert scene.woken_by(lambda: scene.add_machine_of(FIRST, **NODE, conditions=ready)) == {AMP}

    scope = scene.settle().scope(AMP)
    assert [each.is_ready for each in scope.desired.machines] == [True, False]
    assert scope.desired.digest != before.digest and scope.all_current
    status = scene[FIRST]["status"]
    assert (status["nodeRef"]["name"], status["version"]) == ("node-0", "v1.33.5")
    assert scene.condition(FIRST, "NodeHealthy")["status"] == "True"


def test_an_instance_that_has_gone_loses_its_object_and_its_machine(scene):
    machines = [scene.add_machine_of(each) for each in (FIRST, SECOND)]
    asked = []
    scene.store.on_change = lambda old, new: asked.extend(
        each for each in scene.scope(AMP).desired.machines if each.deleting
    )
    scene.publish(AMP, instances=instances(1))
    assert names(scene) == ["pool-1"] and not asked
    assert [is_deleting(scene[each]) for each in machines] == [True, False]


def test_a_machine_that_core_makes_for_an_object_that_has_just_gone_is_deleted(scene):
    scene.publish(AMP, instances=instances(1))
    machine = scene.add_machine_of(FIRST)
    assert is_deleting(scene.settle()[machine])


def test_a_released_object_comes_back_only_once_its_machine_has_gone(scene):
    machine, uid = scene.add_machine_of(FIRST), scene[FIRST]["metadata"]["uid"]
    scene.delete(machine)
    scene.delete(FIRST)
    assert scene.settle()[FIRST]

    scene.publish(AMP, instances=instances(0, 1), released_machines=[uid])
    assert names(scene) == ["pool-1"]
    scene.patch(machine, {"metadata": {"finalizers": []}})
    assert names(scene.settle()) == ["pool-0", "pool-1"]


def test_an_object_that_was_removed_by_force_wakes_the_pool_and_comes_back(scene):
    machine, uid = scene.add_machine_of(FIRST), scene[FIRST]["metadata"]["uid"]
    scene.patch(FIRST, {"metadata": {"finalizers": []}})
    assert scene.woken_by(lambda: scene.delete(FIRST)) == {AMP}
    assert scene.settle()[FIRST]["metadata"]["uid"] != uid
    assert not is_deleting(scene[machine])


@pytest.mark.parametrize("policy", ["Delete", "Orphan"])
def test_machines_go_with_the_pool_unless_its_scale_set_stays(scene, policy):
    machine = scene.add_machine_of(FIRST)
    scene.patch(AMP, {"metadata": {"annotations": {DELETION_POLICY_ANNOTATION: policy}}})
    scene.delete(AMP)
    scene.publish(AMP, {"released": True})
    assert scene[AMP] is None
    assert is_deleting(scene[machine]) == (policy == "Delete")
    assert not any(each["metadata"]["finalizers"] for each in scene.store.all(FIRST.kind))


def test_an_object_whose_pool_was_removed_by_force_can_be_deleted(scene):
    scene.patch(AMP, {"metadata": {"finalizers": []}})
    scene.delete(AMP)
    assert scene.woken_by(lambda: scene.delete(FIRST)) == {AMP}
    assert names(scene.settle()) == ["pool-1"]


def test_nothing_is_created_or_deleted_during_a_move(scene):
    machine = scene.add_machine_of(SECOND)
    scene.patch(CL, {"spec": {"paused": True}})
    for each in (FIRST, SECOND):
        scene.patch(each, {"metadata": {"finalizers": []}})
    scene.delete(FIRST)
    scene.publish(AMP, instances=instances(0))
    assert names(scene) == ["pool-1"] and not scene.metadata(SECOND, "finalizers")
    assert not is_deleting(scene[machine])


def test_objects_that_capz_left_are_adopted_and_only_a_report_removes_one():
    objects = manifest()
    left = objects.add_pool_machine(objects.pools[0], 0)
    left["metadata"] |= {"name": "older-name", "ownerReferences": [owner(_copy(objects.pools[0]))]}
    objects.owners.pop("pool-0")
    objects.pools[0]["status"] = {"workflowID": "another", "replicas": 0, "instances": []}
    scene, adopted = SelfManagedScene(objects).settle(), key(FIRST.kind, "older-name")
    assert names(scene) == ["older-name"]

    scene.publish(AMP, instances=instances(0))
    assert names(scene) == ["older-name"]
    assert [each["uid"] for each in scene.metadata(adopted, "ownerReferences")] == [
        scene[AMP]["metadata"]["uid"]
    ]
    assert scene.metadata(adopted, "finalizers") == [POOL_MACHINE_FINALIZER]


def _copy(obj):
    return obj | {"metadata": obj["metadata"] | {"uid": "an-earlier-one"}}
