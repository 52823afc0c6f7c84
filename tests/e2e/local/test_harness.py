"""Other tests trust these helpers to isolate them and to leave the stack as they found it."""

import psutil
import pytest
import requests
from temporalio.service import RPCError

from tests.support.env import Env


def test_faults_and_their_removal_stay_in_one_subscription(shared_stack, kube_env):
    shared_stack.need("simulator")
    own, other = kube_env.azure, kube_env.neighbour().azure
    other.fault("GET", "/resourcegroups/demo$", times=9, status=403, code="AuthorizationFailed")
    own.fault("PUT", "/resourcegroups/demo$", times=9, status=403, code="AuthorizationFailed")
    own.clear_faults()

    own.put(own.group_id(), {"location": "westeurope"})

    assert own.get(own.group_id())["name"] == "demo"
    assert other.call("GET", other.group_id()).status_code == 403
    assert own.requests() == []


def test_the_api_server_accepts_the_built_manifest(kube_env):
    manifest = kube_env.manifest(control_plane={"location": "eastus"}, pools={"a": {"maxPods": 50}})
    assert kube_env.apply(manifest, dry_run=True)["spec"]["maxPods"] == 50


def test_a_wait_that_times_out_describes_the_objects(kube_env):
    kube_env.apply(kube_env.manifest().managed_cluster)
    with pytest.raises(pytest.fail.Exception, match=r"AzureManagedCluster/demo \(generation 1\)"):
        kube_env.wait_condition("amc", "demo", timeout=0)


@pytest.mark.long
def test_disruptions_are_undone(stack, disrupt):
    def bridge_resync():
        return psutil.Process(stack.local.process("bridge").pid).environ()["AKSFLOW_RESYNC_SECONDS"]

    disrupt.restart("bridge", AKSFLOW_RESYNC_SECONDS=7)
    assert bridge_resync() == "7"

    disrupt.restore()

    assert bridge_resync() == "0"


@pytest.mark.long
def test_a_frozen_process_does_not_respond_until_the_disruptions_are_undone(stack, disrupt):
    url = f"{stack.info['bridge_url']}/healthz"
    disrupt.freeze("bridge")
    with pytest.raises(requests.Timeout):
        stack.http.get(url, timeout=0.5)

    disrupt.restore()

    assert stack.http.get(url, timeout=30).ok


@pytest.mark.long
def test_snapshots_restore_etcd_and_temporal(env, disrupt):
    def note(name):
        env.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})
        options = {"id": f"{env.namespace}-{name}", "task_queue": "unserved"}
        env.stack.temporal(lambda client: client.start_workflow("Note", **options))

    def describe(name):
        workflow_id = f"{env.namespace}-{name}"
        return env.stack.temporal(lambda client: client.get_workflow_handle(workflow_id).describe())

    note("early")
    snapshots = [disrupt.snapshot("etcd"), disrupt.snapshot("temporal")]
    note("late")
    bridge = env.stack.local.process("bridge")

    for snapshot in snapshots:
        disrupt.restore_from(snapshot)

    assert [item["metadata"]["name"] for item in env.list("ConfigMap")] == ["early"]
    assert describe("early").workflow_type == "Note"
    with pytest.raises(RPCError, match="not found"):
        describe("late")
    assert env.stack.local.process("bridge") == bridge


@pytest.mark.long
def test_the_stack_serves_later_tests_after_etcd_is_lost(env, disrupt):
    disrupt.lose_etcd()
    assert env.get("Namespace", env.namespace) is None

    disrupt.restore()

    Env(env.stack, namespace=env.namespace, subscription=env.subscription).create()


@pytest.mark.long
def test_a_created_cluster_shows_in_every_view(env):
    manifest = env.create()

    writes = env.azure.writes()
    assert ("PUT", env.azure.cluster_id()) in [(write.method, write.path) for write in writes]
    assert {write.client_id for write in writes} == {manifest.client_id}
    assert not any(write.method == "POST" for write in writes)
    assert env.azure.get(env.azure.pool_id("pool1"))["properties"]["count"] == 2
    assert "clusters:" in env.secret("demo-kubeconfig")["value"]
    assert env.history().events
    assert env.wait_for(lambda: env.events("amcp", "demo"))
    assert {line["component"] for line in env.log_lines()} == {"worker", "bridge"}

    env.kubectl("delete", "--wait=false", "-f", "-", stdin=manifest)
    env.wait_all_gone(manifest)
    assert env.azure.get(env.azure.cluster_id()) is None
