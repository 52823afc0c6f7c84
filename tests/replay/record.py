"""Records the histories that test_replay.py replays. `make histories` runs it."""

from pathlib import Path

import pytest

from k8s_bridge.temporal.tuning import priority_request
from tests.support import edits, histories, recordings
from tests.support.bridge.self_managed_core import installed_with_machines
from tests.support.change_policies import stage
from tests.support.cluster_operations import NEW_IMAGE, operation, wait_phase
from tests.support.held_cluster import STEP_CASES
from tests.support.policies import forbidding_nodes
from tests.support.recordings import MACHINE, POOL, SELF_MANAGED
from workflows import interface

FOLDER = Path(__file__).parent / "current"


@pytest.mark.parametrize("name", ["create", "upgrade", "rotation", "delete"])
def test_record(env, name):
    manifest = env.create(pools={"pool0": {"replacementPolicy": "Rotate"}, "pool1": {}})
    workflow_id = env.workflow_id()
    if edit := STEP_CASES[name].edit:
        edit(env)
    if name == "delete":
        _await_end(env, workflow_id)
    else:
        env.wait_ready(manifest)
        env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Ready", "the pools")
    if name == "create":  # Go on into a second run, which starts from carried state.
        env.continue_as_new()
        env.check_for_drift()
        env.await_drift_checks(count=2)
        edits.change_pool_in_azure(env, "pool1", count=5)
        env.wait_for(lambda: edits.pool(env, "pool1")["count"] != 5, "a sweep to find the drift")
        env.assert_quiet()
    _save(env, name, workflow_id)


def test_record_a_refusal(env):
    """With a failed activity, its back-off, and a change of priority."""
    manifest = env.manifest()
    with forbidding_nodes(env, manifest):
        env.apply_at_once(manifest)
        env.wait_condition("amcp", "demo", "Stalled", reason="WriteRefused")
        request = priority_request("default", env.workflow_id(), first=True)
        env.stack.temporal(lambda c: c.workflow_service.update_workflow_execution_options(request))
    env.wait_ready(manifest)
    _save(env, "refusal", env.workflow_id())


def test_record_a_rollout(env, policies):
    """A policy's workflow, and that of a cluster which it holds and then admits."""
    policies.create({"dev": "dev", "demo": "prod"})
    policies.apply(stage("dev", soak="1s"), stage("prod", approval="Required"), settle="1s")
    for name in ("dev", "demo"):
        env.patch_spec("amcp", name, version="v1.34.5")
    policies.wait_held("demo", "WaitingForApproval")
    policies.decide("demo")
    workflow_id = policies.status()["workflowID"]
    _await_end(env, workflow_id)
    _save(env, "rollout", workflow_id)
    _save(env, "held", env.workflow_id())


def test_record_the_aso_kinds(env):
    """With an embedded resource, and a ClusterOperation."""
    manifest = env.aso_manifest(pools=edits.ONE_POOL)
    manifest.add(manifest.managed_cluster, "UserAssignedIdentity", "app", owner="demo")
    env.bring_up(manifest)
    env.azure.configure(node_image=NEW_IMAGE)
    env.apply(operation())
    wait_phase(env, "op", "Succeeded")
    workflow_id = env.workflow_id()
    env.delete("Cluster", "demo")
    _await_end(env, workflow_id)
    _save(env, "aso", workflow_id)


def test_record_a_self_managed_cluster(env, disrupt):
    """Its pool gets a new token, is rolled and is scaled down. Then all of it is deleted."""
    with installed_with_machines(env, disrupt):
        _, core = recordings.start_self_managed(env)
        ids = {name: env.status(*of)["workflowID"] for name, of in SELF_MANAGED.items()}
        for workflow_id in ids.values():
            env.continue_as_new(workflow_id=workflow_id)

        before = len(env.azure.requests())
        env.apply(core.secret(f"{POOL}-bootstrap", f"{core.bootstrap_data}token: renewed\n"))
        env.wait_for(lambda: env.azure.writes(since=before), "the new token to reach Azure")

        old = set(core.running_machines()) - {MACHINE}
        env.patch_spec("AzureMachinePool", POOL, template={"vmSize": "Standard_D4s_v3"})
        core.until(lambda: not old & set(core.running_machines()), "the old instances to go")
        core.await_running(3)

        env.patch_spec("mp", POOL, replicas=1)
        core.await_running(2)

        env.delete("Cluster", "demo")
        core.until(lambda: not env.get("Cluster", "demo"), "the cluster to go")
        for name, workflow_id in ids.items():
            _await_end(env, workflow_id)
            _save(env, name, workflow_id)


def test_record_a_sweep(env):
    env.create(pools=edits.ONE_POOL)
    env.check_for_drift(every=0.43)
    env.await_drift_checks()
    queue = histories.describe(env.stack, env.workflow_id()).task_queue
    workflow_id = interface.sweep_id(queue, 0.43)
    env.wait_for(lambda: len(histories.runs(env.stack, workflow_id)) > 1, "a second run")
    _save(env, "sweep", workflow_id)


def _await_end(env, workflow_id):
    env.wait_for(lambda: histories.describe(env.stack, workflow_id).close_time, "the end")


def _save(env, name, workflow_id):
    text = recordings.dumps(workflow_id, histories.runs(env.stack, workflow_id))
    (FOLDER / f"{name}.json.gz").write_bytes(recordings.compress(text))
