"""Self-managed clusters on the whole stack, beside a fake of core Cluster API."""

import base64
import json

import pytest

from aksflow.install import CAPZ
from cluster_model.contract.self_managed import KINDS
from cluster_model.frontends.metadata import finalizers_of, name_of, status_of, uid_of
from cluster_model.names import (
    AZURE_CLUSTER_FINALIZER,
    CONTROL_PLANE_FINALIZER,
    PROVIDER_LABEL,
    RETRY_ANNOTATION,
    WATCH_FILTER_LABEL,
)
from k8s_bridge.core import AZURE_CLUSTER_CRD
from tests.e2e.test_handover import start_on
from tests.support import histories
from tests.support.base_env import DRIFT_CHECKS
from tests.support.bridge.core_cluster_api import is_verified
from tests.support.bridge.self_managed_core import (
    KUBEADM_SECRETS,
    SelfManagedCore,
    installed_with_machines,
    is_ready,
)
from tests.support.change_policies import approval, stage
from tests.support.kube import SELF_MANAGED_KINDS, RefusedError
from tests.support.markers import assert_absent, marker
from tests.support.self_managed import SelfManagedCluster
from workflows import interface

POOL = "demo-mp-0"


@pytest.fixture
def core(env, disrupt):
    with installed_with_machines(env, disrupt):
        yield SelfManagedCore(env)


def manifest_for(env, replicas=2):
    manifest = SelfManagedCluster(env.namespace, env.subscription, stored=False)
    manifest.add_template("demo-control-plane")
    manifest.add_pool(POOL, replicas=replicas)
    return manifest


def with_workflows(env):
    return [each for kind in KINDS for each in env.list(kind)]


def scale_set_writes(env, since=0):
    return [each for each in env.azure.writes(since) if "/virtualMachineScaleSets/" in each.path]


def run_ids(env):
    def run_id(obj):
        return histories.describe(env.stack, obj["status"]["workflowID"]).run_id

    return {name_of(obj): run_id(obj) for obj in with_workflows(env)}


def remove_and_await_return(env, kind, name):
    uid = uid_of(env.get(kind, name))
    env.delete(kind, name)
    env.wait_for(lambda: (new := env.get(kind, name)) and uid_of(new) != uid, f"a new {name}")


def check_each_for_drift(env, seconds):
    """Editing the interval makes each workflow read Azure, and report that it has."""
    before = {name_of(each): each["status"]["specDigest"] for each in with_workflows(env)}
    since = len(env.azure.requests())
    env.annotate("AzureCluster", "demo", {DRIFT_CHECKS: str(seconds)})

    def has_checked(obj):
        reads = (each.path.lower() for each in env.azure.requests(since))
        has_reported = obj["status"]["specDigest"] != before[name_of(obj)] and is_ready(obj)
        return has_reported and obj["status"]["resourceID"].lower() in reads

    env.wait_for(lambda: all(map(has_checked, with_workflows(env))), "every workflow to check")


def test_a_cluster_is_created_survives_crashes_and_is_deleted_without_leaking(env, core, disrupt):
    secrets, canary = {"bootstrap data": marker(), "client secret": marker()}, marker()
    manifest = manifest_for(env)
    manifest.secret["stringData"] = {"clientSecret": secrets["client secret"]}
    core.bootstrap_data = f"#cloud-config\nca: {secrets['bootstrap data']}\n"
    core.control_plane_machines = [f"demo-cp-{index}" for index in range(3)]
    env.apply(manifest)
    core.await_running(5)

    assert env.azure.refused() == []
    assert secrets["client secret"] in env.secret(f"{POOL}-azure-json")["azure.json"]
    assert env.status("AzureMachineTemplate", "demo-control-plane")["capacity"]["cpu"]
    for machine in env.list("AzureMachine"):
        assert machine["spec"]["providerID"].endswith(f"/virtualMachines/{name_of(machine)}")
        assert "InternalIP" in [each["type"] for each in machine["status"]["addresses"]]
    provider_ids = sorted(e["spec"]["providerID"] for e in env.list("AzureMachinePoolMachine"))
    assert env.get("AzureMachinePool", POOL)["spec"]["providerIDList"] == provider_ids
    kubeadms = {name: env.get("Secret", f"demo-{name}") for name in KUBEADM_SECRETS}
    assert all(
        each["metadata"]["managedFields"][-1]["manager"] == "test" for each in kubeadms.values()
    )

    # Azure refuses new bootstrap data, and quotes it. The canary shows where errors go.
    renewed = f"{core.bootstrap_data}token: renewed\n"
    quoted = f"{canary}: {base64.b64encode(renewed.encode()).decode()}"
    refusal = {"status": 403, "code": "AuthorizationFailed", "message": quoted}
    env.azure.fault("PATCH", f"/{POOL}$", times=None, **refusal)
    env.apply(core.secret(f"{POOL}-bootstrap", renewed))
    env.wait_condition("AzureMachinePool", POOL, "Stalled", reason="AuthorizationFailed")
    objects = [each for kind in SELF_MANAGED_KINDS for each in env.list(kind)]
    workflows = [each["status"]["workflowID"] for each in with_workflows(env)]
    runs = [run for each in workflows for run in histories.runs(env.stack, each)]
    env.azure.clear_faults()
    env.annotate("AzureMachinePool", POOL, {RETRY_ANNOTATION: "now"})
    core.await_running(5)

    before, first_runs = len(env.azure.requests()), run_ids(env)
    for component in ("worker", "bridge"):
        disrupt.kill(component)
    disrupt.wipe_temporal()
    for component in ("worker", "bridge"):
        disrupt.start(component)
    for seconds in (7200, 7201):
        check_each_for_drift(env, seconds)
    assert not first_runs.items() & run_ids(env).items()
    assert env.azure.writes(since=before) == []

    env.delete_all(manifest)
    core.until(lambda: not env.get("Cluster", "demo"), "the cluster to go")
    env.wait_all_gone(manifest)
    assert env.azure.resources() == {} and not env.list("AzureMachinePoolMachine")
    assert kubeadms == {name: env.get("Secret", f"demo-{name}") for name in KUBEADM_SECRETS}
    runs += [run for each in workflows for run in histories.runs(env.stack, each)]
    logs = (env.stack.folder.log(name).read_bytes() for name in ("worker", "bridge", "temporal"))
    places = {
        "history": histories.stored(runs),
        "objects": json.dumps(objects).encode(),
        "Events": json.dumps(env.events()).encode(),
        "logs": b"\n".join(logs),
    }
    assert_absent(secrets, canary, places)


def test_a_pool_is_woken_by_its_secret_moved_and_held_by_a_policy(env, core, policies):
    """Drift checks are off, so only an event can start a write."""
    manifest, core.bootstraps_pools = manifest_for(env), False
    manifest.cluster["metadata"]["labels"] = {"env": "prod"}
    manifest.owners[POOL]["spec"]["template"]["spec"]["bootstrap"] = {"dataSecretName": "data"}
    env.apply(manifest)
    core.until(lambda: env.get("Secret", "demo-kubeconfig"), "the infrastructure")
    env.wait_condition("AzureMachinePool", POOL, "Ready", "False", "WaitingForBootstrapData")
    assert scale_set_writes(env) == []

    env.apply(core.secret("data", "#cloud-config\n"))
    env.wait_for(lambda: scale_set_writes(env), "the scale set's write")
    core.await_running(2)

    before = len(env.azure.requests())
    for owner in ("demo-control-plane", POOL):
        remove_and_await_return(env, "Secret", f"{owner}-azure-json")
    core.move()
    core.await_running(2)
    assert env.azure.writes(since=before) == []
    await_verified(env)

    def approve(summary):
        def held():
            change = env.status("AzureCluster", "demo")["change"]
            reason = (env.condition("AzureCluster", "demo", "Held") or {})["reason"]
            is_listed = [summary in each["summary"] for each in change["steps"]] == [True]
            return is_listed and reason == "WaitingForApproval" and change["digest"]

        digest = core.until(held, f"the step to wait for an approval: {summary}")
        assert env.azure.writes(since=before) == []
        env.apply(approval(env.namespace, "demo", digest, policies.whoami()))

    policies.apply(stage("prod", approval="Required"), gate=["ScaleDown", "Delete"])
    env.patch_spec("mp", POOL, replicas=1)
    approve("to 1 instances")
    core.await_running(1)
    assert len(env.list("AzureMachinePoolMachine")) == 1

    before = len(env.azure.requests())
    env.delete("Cluster", "demo")
    approve("Delete cluster demo")
    core.until(lambda: not env.get("Cluster", "demo"), "the cluster to go")
    assert env.azure.resources() == {}
    assert env.warnings() == []


@pytest.mark.long
def test_each_workflow_moves_to_the_current_revision_and_follows_the_watch_filter(
    env, core, disrupt
):
    def label(colour, objects):
        for each in objects:
            labels = {WATCH_FILTER_LABEL: colour}
            env.patch(each["kind"], name_of(each), {"metadata": {"labels": labels}})

    def await_runs_on(task_queue):
        def has_moved(obj):
            run = histories.describe(env.stack, obj["status"]["workflowID"])
            return (run.task_queue, run.close_time) == (interface.revision_queue(task_queue), None)

        env.wait_for(lambda: all(map(has_moved, with_workflows(env))), f"runs on {task_queue}")

    disrupt.restart("bridge", AKSFLOW_WATCH_FILTER="blue")
    manifest, core.control_plane_machines = manifest_for(env, replicas=1), ["demo-cp-0"]
    env.apply(manifest)
    label("blue", [manifest.azure_cluster])
    core.until(lambda: env.get("AzureMachine", "demo-cp-0"), "the control plane's machine")
    unlabelled = [*env.list("AzureMachine"), *env.list("AzureMachinePool")]
    assert not any(finalizers_of(each) or status_of(each).get("conditions") for each in unlabelled)
    label("blue", unlabelled)
    core.await_running(2)
    await_verified(env)  # The Cluster and the MachinePool follow the AzureCluster's label.
    before = len(env.azure.requests())

    for each in with_workflows(env):
        start_on(env, interface.REVISION - 1, each["status"]["workflowID"])
    await_runs_on("aksflow")

    disrupt.second("worker", AKSFLOW_TASK_QUEUE="green")
    disrupt.second("bridge", AKSFLOW_TASK_QUEUE="green", AKSFLOW_WATCH_FILTER="green")
    label("green", with_workflows(env))
    await_runs_on("green")
    check_each_for_drift(env, 7200)
    (pool_machine,) = env.list("AzureMachinePoolMachine")
    assert pool_machine["metadata"]["labels"][WATCH_FILTER_LABEL] == "green"
    assert env.azure.writes(since=before) == []

    env.delete_all(manifest)
    core.until(lambda: not env.get("Cluster", "demo"), "the cluster to go")
    env.wait_all_gone(manifest)
    assert env.azure.resources() == {}


@pytest.mark.long
def test_objects_are_left_to_capz_until_the_crd_is_ours_and_then_need_core(env, disrupt):
    manifest, ours = manifest_for(env), env.get("crd", AZURE_CLUSTER_CRD)["metadata"]["labels"]
    capzs, unused = (f"{name}/0123" for name in (AZURE_CLUSTER_FINALIZER, CONTROL_PLANE_FINALIZER))
    manifest.identity["metadata"]["finalizers"] = [capzs, unused]
    env.patch("crd", AZURE_CLUSTER_CRD, {"metadata": {"labels": {PROVIDER_LABEL: CAPZ}}})
    try:
        disrupt.restart("bridge")
        applied = env.apply(manifest.azure_cluster)
        env.apply(manifest.secret, manifest.identity)
        env.wait_for(lambda: finalizers_of(env.get("aci", "demo-identity")) == [capzs])
        assert env.get("AzureCluster", "demo") == applied
    finally:
        env.patch("crd", AZURE_CLUSTER_CRD, {"metadata": {"labels": ours}})

    env.wait_condition("AzureCluster", "demo", "Stalled", reason="ClusterAPIRequired")
    with pytest.raises(RefusedError, match="need core Cluster API"):
        env.apply(manifest.cluster)
    env.delete_all(manifest.secret, manifest.identity, manifest.azure_cluster)
    env.wait_all_gone(manifest.secret, manifest.identity, manifest.azure_cluster)
    assert env.azure.writes() == []


def await_verified(env):
    """A copy that is deleted within seconds of its arrival would be taken for a restored backup."""
    kinds = ("Cluster", "MachinePool", *KINDS, "AzureMachinePoolMachine")
    env.wait_for(lambda: all(is_verified(each) for kind in kinds for each in env.list(kind)))
