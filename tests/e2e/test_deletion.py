"""Deletion ends, in any order, with no finalizer and no paid resource left."""

import random

import pytest

from cluster_model.contract.desired import Desired
from tests.support import outsider
from tests.support.edits import ONE_POOL
from tests.support.marks import long_case
from tests.support.outsider import OWNER_TAG, tear_down, written
from workflows import interface


def workflow_status(env, workflow_id):
    return env.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).describe()).status.name


@pytest.mark.parametrize(
    ("seed", "already_gone"),
    [(1, False), long_case(2, False), long_case(3, False), long_case(4, True)],
)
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


@pytest.mark.long
def test_with_its_namespace(env):
    env.create()
    before = len(env.azure.requests())
    env.delete("Namespace", env.namespace)
    env.wait_gone("Namespace", env.namespace)
    assert written(env, before) == ["DELETE managedClusters/demo", "DELETE resourcegroups/demo"]
    assert env.azure.resources() == {}


@pytest.mark.long
def test_a_late_signal_rebuilds_nothing_and_a_recreated_cluster_is_new(env):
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

    # First while somebody else's finalizer keeps the object, then beside a recreated one.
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
