"""Ways in which tools delete, rename or overwrite objects without anyone meaning to destroy."""

import pytest

from cluster_model import names
from cluster_model.contract import ledger
from k8s_bridge.kinds import cluster_key
from tests.support import edits, histories


def terminate_workflow(env):
    workflow_id = env.workflow_id()
    env.stack.temporal(lambda client: client.get_workflow_handle(workflow_id).terminate())


def stored_ledger(env):
    control_plane = env.get("amcp", "demo")
    annotation = control_plane["metadata"].get("annotations", {}).get(names.LEDGER_ANNOTATION)
    return ledger.decode(annotation, cluster_key(control_plane))


def test_orphaning_dependents_leaves_them_and_azure_alone(env):
    manifest = env.create()
    before = len(env.azure.requests())

    env.kubectl("delete", "machinepool", "demo-pool1", "--cascade=orphan")
    env.kubectl("delete", "cluster", "demo", "--cascade=orphan")

    env.wait_condition("amcp", "demo", status="False", reason="ClusterNotFound")
    for item in manifest.without(manifest.cluster, manifest.machine_pools["pool1"]):
        assert (
            "deletionTimestamp" not in env.get(item["kind"], item["metadata"]["name"])["metadata"]
        )
    env.apply(manifest)
    env.wait_ready(manifest)
    assert env.azure.writes(before) == []


@pytest.mark.long
def test_renaming_a_pools_objects_hands_it_over_and_pruned_pools_can_be_kept(env):
    manifest = env.create()
    before = len(env.azure.requests())

    old = manifest.machine_pools.pop("pool1"), manifest.pools.pop("pool1")
    env.apply(manifest.add_pool("renamed", name="pool1"))
    env.delete_all(old)
    env.wait_all_gone(old)
    env.wait_ready(manifest)
    assert env.status("ammp", "demo-renamed")["resourceID"] == env.azure.pool_id("pool1")

    system = manifest.machine_pools["pool0"], manifest.pools["pool0"]
    env.delete_all(system)
    blocked = env.wait_condition("ammp", "demo-pool0", status="False", reason="LastSystemPool")
    assert f"{names.DELETION_POLICY_ANNOTATION}=Orphan" in blocked["message"]
    env.annotate("ammp", "demo-pool0", {names.DELETION_POLICY_ANNOTATION: "Orphan"})
    env.wait_all_gone(system)
    env.apply(manifest)
    env.wait_ready(manifest)

    assert env.azure.writes(before) == []


@pytest.mark.parametrize("workflow", ["running", "terminated"])
@pytest.mark.long
def test_a_stalled_cluster_that_is_replaced_is_still_deleted_with_its_object(env, workflow):
    manifest = env.create(pools=edits.ONE_POOL)
    manifest.control_plane["spec"]["version"] = "v1.99.0"
    env.apply(manifest)
    env.wait_condition("amcp", "demo", "Stalled", reason="VersionNotOffered")
    first = stored_ledger(env)

    if workflow == "terminated":
        terminate_workflow(env)
    replacement = env.get("amcp", "demo")
    replacement["metadata"] = manifest.control_plane["metadata"]
    env.kubectl("replace", "-f", "-", stdin=replacement)
    env.wait_for(lambda: stored_ledger(env).owner == first.owner, "the ledger to come back")
    env.delete("Cluster", "demo")
    env.wait_gone("amcp", "demo")

    assert env.azure.get(env.azure.cluster_id()) is None
    # Only the ledger said that aksflow made the subnet, so without it the network may have to stay.
    kept = [event["message"] for event in env.events() if event["reason"] == "Kept"]
    assert bool(env.azure.resources()) == bool(kept)
    assert workflow == "terminated" or not kept


@pytest.mark.long
def test_a_thawed_bridge_overwrites_neither_ledger_nor_status(env, disrupt):
    manifest = env.create(pools=edits.ONE_POOL)
    # A frozen bridge still receives the tasks for which its polls are open.
    env.azure.fault("PUT", "/agentPools/pool0$", hold=True)
    env.patch_spec("ammp", "demo-pool0", nodeLabels={"first": "edit"})
    env.wait_condition("ammp", "demo-pool0", status="False", reason="Updating")
    disrupt.freeze("bridge")
    env.azure.clear_faults()
    disrupt.second("bridge")
    env.apply(manifest.add_pool("pool1"))
    env.wait_ready(manifest)
    env.wait_for(lambda: "" not in stored_ledger(env).entries[pool_key(env)].applied.values())
    newest, seen = stored_ledger(env), len(env.stack.log_lines("bridge"))
    timed_out = [
        started
        for run in histories.runs(env.stack, env.workflow_id())
        for started in run.attributes("activity_task_started")
        if started.attempt > 1
    ]
    assert timed_out, "the frozen bridge was handed no task"

    disrupt.thaw("bridge")
    env.wait_for(
        lambda: any("not found" in str(line) for line in env.stack.log_lines("bridge")[seen:]),
        "the thawed bridge to finish a task that had timed out",
    )
    env.assert_quiet()

    assert stored_ledger(env) == newest
    env.wait_ready(manifest)


def pool_key(env):
    return env.azure.pool_id("pool1").lower()
