"""The bridge process, against Kubernetes and Temporal."""

import pytest

from cluster_model.contract.desired import Desired
from cluster_model.names import SECRET_FINALIZER
from k8s_bridge.kinds import cluster_key
from tests.support import edits
from workflows import interface
from workflows.interface import DESIRE_SIGNAL, RECHECK_SIGNAL


@pytest.fixture
def env(shared_stack, kube_env):
    shared_stack.need("bridge")
    return kube_env


@pytest.fixture
def no_worker(stack, disrupt):
    """A workflow's live read can cause a resend, or find first that the object is gone."""
    disrupt.terminate("worker")


def on_workflow(env, workflow_id, call):
    return env.stack.temporal(lambda client: call(client.get_workflow_handle(workflow_id)))


def signals(env, workflow_id, name):
    history = on_workflow(env, workflow_id, lambda handle: handle.fetch_history())
    sent = (event.workflow_execution_signaled_event_attributes for event in history.events)
    return [one.input.payloads[0].data for one in sent if one.signal_name == name]


def desired_states(env, workflow_id):
    return [Desired.model_validate_json(one) for one in signals(env, workflow_id, DESIRE_SIGNAL)]


def start(env):
    """Applies the control plane last, so that the first signal is the whole cluster."""
    manifest = env.manifest()
    env.apply(manifest.without(manifest.control_plane))
    for pool in manifest.pools.values():
        env.wait_condition("ammp", pool["metadata"]["name"], status=False, reason="NoControlPlane")
    env.apply(manifest.control_plane)
    # With no worker, status would name the workflow only once its report is overdue.
    started = interface.workflow_id(cluster_key(env.get("amcp", "demo")))
    query = f"WorkflowId = '{started}'"
    env.wait_for(lambda: env.stack.temporal(lambda client: client.count_workflows(query)).count)
    return started


def test_each_real_change_is_one_signal(env, no_worker):
    workflow_id = start(env)
    assert env.get("Secret", "demo-secret")["metadata"]["finalizers"] == [SECRET_FINALIZER]

    env.annotate("amcp", "demo", {"note": "changes nothing"})
    env.patch("aci", "demo-identity", {"metadata": {"labels": {"also": "nothing"}}})
    env.patch_spec("mp", "demo-pool1", replicas=7)
    pool = env.get("ammp", "demo-pool1")["metadata"]["uid"]

    def counts():
        sent = desired_states(env, workflow_id)
        return [desired.pools[pool].resource.body["properties"]["count"] for desired in sent]

    env.wait_for(lambda: counts()[-1] == 7)
    env.patch_spec("mp", "demo-pool1", replicas=3)
    env.wait_for(lambda: counts()[-1] == 3)
    assert counts() == [2, 7, 3]
    assert not env.log_lines("bridge", levels=("warning", "error"))


def test_a_terminated_workflow_is_started_again(env):
    workflow_id = start(env)

    def run():
        return on_workflow(env, workflow_id, lambda handle: handle.describe()).run_id

    first = run()
    on_workflow(env, workflow_id, lambda handle: handle.terminate())
    env.wait_for(lambda: run() != first)
    assert len(desired_states(env, workflow_id)[0].pools) == 2


def test_a_control_plane_that_is_force_deleted_releases_the_other_objects(env, no_worker):
    workflow_id = start(env)
    env.patch_spec("Cluster", "demo", paused=True)
    env.wait_for(lambda: desired_states(env, workflow_id)[-1].primary.paused)
    env.patch("amcp", "demo", {"metadata": {"finalizers": None}})
    env.delete("amcp", "demo")

    env.wait_for(lambda: b'"object_gone":true' in signals(env, workflow_id, RECHECK_SIGNAL)[-1])
    others = [("ammp", "demo-pool1"), ("aci", "demo-identity"), ("Secret", "demo-secret")]
    env.wait_for(lambda: not any(env.get(*one)["metadata"].get("finalizers") for one in others))


@pytest.mark.long
def test_an_edit_that_waits_is_prioritized_until_it_is_reported(stack, env, disrupt):
    env.create(pools=edits.ONE_POOL)
    workflow_id = env.workflow_id()

    def priority():
        described = on_workflow(env, workflow_id, lambda handle: handle.describe())
        return described.raw_description.workflow_execution_info.priority.priority_key

    assert priority() == 0
    disrupt.terminate("worker")
    env.patch_spec("amcp", "demo", additionalTags={"edit": "1"})
    env.wait_for(lambda: priority() == 1, "the highest priority")
    disrupt.start("worker")
    env.wait_condition("amcp", "demo")
    env.wait_for(lambda: priority() == 0, "the default priority")
