"""Deletion ends, in any order and at any moment, with no finalizer and nothing paid for left."""

import random

import pytest

from cluster_model.contract.desired import Desired
from tests.support import outsider
from tests.support.edits import ONE_POOL
from tests.support.outsider import OWNER_TAG, tear_down, written
from workflows import interface

CLUSTER = "/managedClusters/demo$"


def workflow_status(env, workflow_id):
    return env.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).describe()).status.name


@pytest.mark.parametrize(("seed", "already_gone"), [(1, False), (2, False), (3, False), (4, True)])
def test_objects_go_in_any_order(env, seed, already_gone):
    manifest = env.create()
    if already_gone:
        outsider.delete_cluster(env)
    before = len(env.azure.requests())
    for item in random.Random(seed).sample(list(manifest), len(list(manifest))):
        env.delete_all(item)
        # Let the bridge answer each deletion, or every order would be "all at once".
        kind, name = item["kind"], item["metadata"]["name"]
        if kind in ("AzureManagedControlPlane", "AzureManagedMachinePool"):
            env.wait_for(lambda: not env.get(kind, name) or env.condition(kind, name))  # noqa: B023
    env.wait_all_gone(manifest)
    assert env.azure.resources() == {}
    assert {write.method for write in env.azure.writes(before)} == {"DELETE"}
    assert env.azure.refused() == []
    env.wait_gone("Secret", "demo-kubeconfig")


def test_the_last_system_pool_is_held_until_the_cluster_goes(env):
    manifest = env.create(pools={"pool0": {}, "pool1": {"mode": "System"}, "pool2": {}})
    before = len(env.azure.requests())
    env.delete_all(manifest.machine_pools.values())
    env.wait_for(lambda: len(env.list("ammp")) == 1, "two pools to go")
    last = env.list("ammp")[0]["metadata"]["name"]
    held = env.wait_condition("ammp", last, status="False", reason="LastSystemPool")
    assert "add another System pool, or delete the cluster" in held["message"]
    assert len(written(env, before)) == 2
    assert env.azure.refused() == []

    env.delete("Cluster", "demo")
    env.wait_all_gone(manifest.without(manifest.secret, manifest.identity))
    assert written(env, before)[2:] == ["DELETE managedClusters/demo", "DELETE resourcegroups/demo"]
    assert env.azure.resources() == {}


@pytest.mark.parametrize("fault", [{"hold": True}, {"drop": True}], ids=["running", "reply-lost"])
def test_during_a_create(env, fault):
    env.azure.fault("PUT", CLUSTER, **fault)
    env.apply(manifest := env.manifest(pools=ONE_POOL))
    env.wait_for(lambda: env.azure.get(env.azure.cluster_id()), "the create")
    tear_down(env, manifest)
    assert env.azure.resources() == {}
    assert outsider.operation_kinds(env).count("cluster_create") == 1


def test_during_an_upgrade_and_through_refusals(env):
    manifest = env.create(pools=ONE_POOL)
    env.azure.fault("PUT", CLUSTER, hold=True)
    env.patch_spec("amcp", "demo", version="v1.34.1")
    env.wait_provisioned(env.azure.cluster_id(), "Upgrading")
    env.azure.fault("DELETE", CLUSTER, fail="InternalOperationError")
    env.azure.fault("DELETE", "/resourcegroups/demo$", times=None, status=409, code="ScopeLocked")
    env.delete_all(manifest)
    locked = env.wait_condition("amcp", "demo", "Stalled", reason="ScopeLocked")
    assert "Remove the management lock" in locked["message"]
    assert env.azure.get(env.azure.cluster_id()) is None
    env.azure.clear_faults()
    env.wait_all_gone(manifest)
    assert env.azure.resources() == {}


def test_with_its_namespace(env):
    env.create()
    before = len(env.azure.requests())
    env.delete("Namespace", env.namespace)
    env.wait_gone("Namespace", env.namespace)
    assert written(env, before) == ["DELETE managedClusters/demo", "DELETE resourcegroups/demo"]
    assert env.azure.resources() == {}


def test_when_the_group_vanishes_while_it_is_being_checked(env):
    manifest = env.create(pools=ONE_POOL)
    env.azure.fault("GET", "/demo/resources$", times=None, status=500, code="InternalServerError")
    env.delete_all(manifest)
    env.wait_condition("amcp", "demo", status="False", reason="InternalServerError")
    env.azure.delete(env.azure.group_id())
    env.wait_for(lambda: env.azure.resources() == {}, "the group to go")
    env.azure.clear_faults()
    env.wait_all_gone(manifest)


def test_what_azure_never_accepted_needs_no_call(env):
    env.azure.fault(None, "", times=None, status=403, code="AuthorizationFailed")
    env.apply(manifest := env.manifest(pools=ONE_POOL))
    env.wait_condition("amcp", "demo", status="False", reason="AuthorizationFailed")
    tear_down(env, manifest)
    assert written(env) == []


def test_a_late_signal_rebuilds_nothing_and_a_namesake_is_new(env):
    manifest = env.create(pools=ONE_POOL)
    workflow_id, first = env.workflow_id(), env.azure.get(env.azure.cluster_id())
    signals = (e.workflow_execution_signaled_event_attributes for e in env.history_events())
    last = [s for s in signals if s.signal_name == interface.DESIRE_SIGNAL][-1]
    late = Desired.model_validate_json(last.input.payloads[0].data)

    def signal_late():
        env.wait_for(lambda: workflow_status(env, workflow_id) == "COMPLETED", "the end")
        env.stack.temporal(
            lambda client: client.start_workflow(
                interface.WORKFLOW_TYPE,
                interface.Start(key=late.key),
                id=workflow_id,
                task_queue=interface.revision_queue("aksflow"),
                start_signal=interface.DESIRE_SIGNAL,
                start_signal_args=[late],
            )
        )
        env.wait_for(lambda: workflow_status(env, workflow_id) == "COMPLETED", "the late one's end")

    # First while somebody else's finalizer keeps the object, then beside a namesake.
    theirs = {"op": "add", "path": "/metadata/finalizers/-", "value": "example.com/backup"}
    env.patch("amcp", "demo", [theirs])
    env.delete("Cluster", "demo")
    env.wait_for(lambda: env.get("amcp", "demo")["metadata"]["finalizers"] == [theirs["value"]])
    before = len(env.azure.requests())
    signal_late()
    assert env.azure.requests(before) == []
    assert env.azure.resources() == {}
    env.patch("amcp", "demo", {"metadata": {"finalizers": None}})
    tear_down(env, manifest)

    env.create(pools=ONE_POOL)
    before = len(env.azure.requests())
    signal_late()
    second = env.azure.get(env.azure.cluster_id())
    assert env.workflow_id() != workflow_id
    assert second["tags"][OWNER_TAG] != first["tags"][OWNER_TAG]
    assert written(env, before) == []
    env.assert_quiet()
