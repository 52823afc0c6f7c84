"""The procedures of docs/how-to/backup.md work, and a restore destroys nothing in Azure."""

import json

import pytest

from tests.support import backups, edits
from tests.support.backups import aksflow
from tests.support.edits import ONE_POOL
from tests.support.outsider import OWNER_TAG, tear_down, written
from tests.support.stack import NOTICEABLE_OUTAGE

pytestmark = pytest.mark.long


def planned(env, manifest):
    """The steps that `aksflow plan` shows, for all clusters."""
    plan = json.loads(aksflow(env, "plan", "-f", "-", "-o", "json", stdin=manifest))
    return [step for cluster in plan["clusters"] for step in cluster["steps"]]


def scale(env, name, pool, replicas):
    env.patch_spec("mp", f"{name}-{pool}", replicas=replicas)
    await_count(env, name, pool, replicas)


def await_count(env, name, pool, replicas):
    env.wait_for(
        lambda: env.status("mp", f"{name}-{pool}")["readyReplicas"] == replicas,
        f"{replicas} nodes in {name}-{pool}",
    )
    env.wait_condition("ammp", f"{name}-{pool}")


def test_a_lost_management_cluster_is_restored_from_an_older_export(env, disrupt):
    manifest = env.create()
    backup = aksflow(env, "export")
    manifest.machine_pools["pool1"]["spec"]["replicas"] = 5
    scale(env, "demo", "pool1", 5)
    before = len(env.azure.requests())

    backups.lose_management_cluster(env, disrupt, manifest.secret)
    paused = aksflow(env, "export", "-f", "-", "--paused", stdin=backup)
    env.kubectl("create", "-f", "-", stdin=paused)
    env.wait_condition("amcp", "demo", status=False, reason="PausedBeforeStart")
    assert len(planned(env, backup)) == 1  # The backup would take the pool back to two nodes.
    env.kubectl("apply", "-f", "-", stdin=manifest)
    assert planned(env, manifest.yaml()) == []
    aksflow(env, "resume", "demo")
    aksflow(env, "wait", "demo", "--timeout", "90s")

    env.assert_quiet()
    assert written(env, before) == []
    assert env.secret("demo-kubeconfig")
    # The restored objects own all that the lost ones made.
    tear_down(env, manifest)
    assert env.azure.resources() == {}


def test_restoring_a_backup_with_stale_owner_references_writes_nothing(env, disrupt):
    manifests = [env.manifest("running"), env.manifest("paused")]
    for manifest in manifests:
        env.apply_at_once(manifest)
    env.wait_ready(*manifests)
    aksflow(env, "pause", "paused")
    raw = backups.raw_backup(env)
    before, resources = len(env.azure.requests()), env.azure.resources()

    backups.lose_management_cluster(env, disrupt, [manifest.secret for manifest in manifests])
    env.kubectl("apply", "-f", "-", stdin=raw)
    env.wait_for(lambda: env.status("Cluster", "paused"), "the bridge to see the paused cluster")
    env.patch_spec("Cluster", "paused", paused=False)
    backups.await_garbage_collection(env)
    assert written(env, before) == []

    forget = "annotate", "-f", "-", "kubectl.kubernetes.io/last-applied-configuration-"
    for manifest in manifests:
        env.patch_spec("Cluster", manifest.name, paused=True)
        env.kubectl(*forget, stdin=manifest, check=False)  # Some of them no longer exist.
    export = aksflow(env, "export", "-f", "-", "--paused", stdin=raw)
    while backups.create_missing(env, export):
        backups.await_garbage_collection(env)
    for manifest in manifests:
        env.kubectl("apply", "-f", "-", stdin=manifest)
        assert env.get("Cluster", manifest.name)["spec"]["paused"]
        aksflow(env, "resume", manifest.name)
    env.wait_ready(*manifests)
    for manifest in manifests:
        env.assert_quiet(manifest.name)
    assert written(env, before) == []
    assert env.azure.resources() == resources


def test_an_edit_after_an_etcd_restore_needs_no_manual_step(env, disrupt):
    env.create(pools=ONE_POOL)
    snapshot = disrupt.snapshot("etcd")
    for revision in range(1500):
        env.annotate("Namespace", env.namespace, {"revision": str(revision)})
    # The bridge's watches and the workflow have now seen versions that the restore takes back.
    env.annotate("mp", "demo-pool0", {"seen": "true"})
    env.assert_quiet()
    before = len(env.azure.requests())

    disrupt.restore_from(snapshot)
    scale(env, "demo", "pool0", 3)

    assert written(env, before) == ["PUT agentPools/pool0"]


def test_an_etcd_restore_blocks_destructive_steps_until_the_specs_are_current(env, disrupt):
    demo = env.create()
    snapshot = disrupt.snapshot("etcd")
    demo.machine_pools["pool1"]["spec"]["replicas"] = 5
    env.apply(demo.machine_pools["pool1"], demo.add_pool("added"))
    later = env.create("later", pools=ONE_POOL)
    await_count(env, "demo", "pool1", 5)
    env.wait_ready(demo)
    before = len(env.azure.requests())

    disrupt.restore_from(snapshot)
    env.wait_condition("ammp", "demo-pool1", "Stalled", reason="Restored")
    aksflow(env, "pause", "demo")
    env.apply(demo)
    assert planned(env, demo.yaml()) == []
    aksflow(env, "retry", "demo")
    aksflow(env, "resume", "demo")
    env.wait_ready(demo)
    env.assert_quiet()
    assert written(env, before) == []

    # The snapshot has no ledger for a cluster that was created after it.
    env.apply_at_once(later)
    stalled = env.wait_condition("amcp", "later", "Stalled", reason="OwnershipConflict")
    owner = edits.cluster(env, "later")["tags"][OWNER_TAG]
    assert owner in stalled["message"]
    env.annotate("amcp", "later", {"aksflow.io/take-over-from": owner})
    env.wait_ready(later)
    assert written(env, before) == ["PATCH managedClusters/later"]


def test_an_older_temporal_database_causes_no_write(env, disrupt):
    demo, other = env.manifest(), env.manifest("other", pools=ONE_POOL)
    for manifest in (demo, other):
        env.apply_at_once(manifest)
    env.wait_ready(demo, other)
    pool = [demo.machine_pools["pool1"], demo.pools["pool1"]]
    env.azure.fault("DELETE", "/agentPools/pool1$", times=None, status=409, code="ScopeLocked")
    env.delete_all(pool)
    env.wait_for(env.azure.refused, "Azure to refuse the pool's deletion")
    for name in ("demo", "other"):
        env.check_for_drift(name, 1)  # So that the old workflows act without being signalled.
        env.await_drift_checks(name, 2)
    snapshot = disrupt.snapshot("temporal")

    env.azure.clear_faults()
    aksflow(env, "retry", "demo")
    env.wait_all_gone(pool)
    env.apply(pool)
    scale(env, "other", "pool0", 9)
    env.wait_ready(demo, other)
    before = len(env.azure.requests())

    disrupt.terminate("worker")
    disrupt.restore_from(snapshot)
    disrupt.start("worker")

    for name in ("demo", "other"):
        env.await_drift_checks(name, 3)
        env.assert_quiet(name)
    assert written(env, before) == []
    env.wait_ready(demo, other)
    scale(env, "other", "pool0", 10)
    assert written(env, before) == ["PUT agentPools/pool0"]


def test_status_from_after_a_temporal_backup_is_replaced(env, disrupt):
    """The restored workflow finds what it last reported, so it sees no need for a report."""
    manifest = env.create(pools=ONE_POOL)
    declared = env.azure.get(env.azure.pool_id("pool0"))["properties"]
    env.check_for_drift("demo", 1)
    env.await_drift_checks("demo", 3)
    snapshot = disrupt.snapshot("temporal")

    refusal = {"status": 409, "code": "ScopeLocked", "client_id": manifest.client_id}
    env.azure.fault("PUT", "/agentPools/pool0$", times=None, **refusal)
    edits.change_pool_in_azure(env, "pool0", **declared | {"count": declared["count"] + 1})
    env.wait_condition("ammp", "demo-pool0", "Ready", "False", "ScopeLocked")
    disrupt.terminate("worker")
    edits.change_pool_in_azure(env, "pool0", **declared)
    before = len(env.azure.requests())

    disrupt.restore_from(snapshot, downtime=NOTICEABLE_OUTAGE)
    disrupt.start("worker")

    env.wait_ready(manifest)
    assert written(env, before) == []


def test_when_both_databases_go_back_a_pause_keeps_the_old_specs_from_acting(env, disrupt):
    manifest = env.create(pools=ONE_POOL)
    snapshots = [disrupt.snapshot("etcd"), disrupt.snapshot("temporal")]
    manifest.machine_pools["pool0"]["spec"]["replicas"] = 5
    scale(env, "demo", "pool0", 5)
    before = len(env.azure.requests())

    disrupt.terminate("worker")
    for snapshot in snapshots:
        disrupt.restore_from(snapshot)
    env.kubectl("patch", "cluster", "demo", "--type=merge", "-p", '{"spec":{"paused":true}}')
    disrupt.start("worker")
    env.wait_condition("amcp", "demo", "Paused")
    env.apply(manifest)
    assert planned(env, manifest.yaml()) == []
    aksflow(env, "resume", "demo")

    env.wait_ready(manifest)
    env.assert_quiet()
    assert written(env, before) == []
