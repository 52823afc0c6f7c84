"""Change policies on the whole stack: stages, approvals, halts, and what they survive."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import histories
from tests.support.change_policies import approval, most_at_once, stage, summaries
from tests.support.kube import RefusedError

NEXT = "v1.34.5"


def upgrade(env, *clusters, version=NEXT):
    for name in clusters:
        env.patch_spec("amcp", name, version=version)


def wait_upgraded(env, *clusters):
    for name in clusters:
        env.wait_for(lambda name=name: env.status("ammp", f"{name}-pool0")["version"] == NEXT)
        env.wait_for(lambda name=name: env.is_ready(name), f"{name} to be Ready")


def test_an_upgrade_goes_through_dev_and_then_through_prod_once_approved(env, policies):
    policies.create({"dev": "dev", "prod": "prod", "lab": "none"})
    policies.apply(stage("dev", soak="1s"), stage("prod", approval="Required"), settle="2s")
    before = len(env.azure.requests())

    upgrade(env, "prod", "dev", "lab")

    held = policies.wait_held("prod", "WaitingForApproval")
    assert f"aksflow approve prod -n {env.namespace}" in held["message"]
    assert env.status("amcp", "dev")["version"] == NEXT
    assert not [write for write in env.azure.writes(before) if "/prod" in write.path]
    for kind, name in (("amcp", "prod"), ("ammp", "prod-pool0"), ("mp", "prod-pool0")):
        env.wait_condition(kind, name, "Ready", "False", "WaitingForApproval")
    wait_upgraded(env, "lab")
    assert "change" not in env.status("amcp", "lab")

    policies.decide("prod")

    wait_upgraded(env, "prod")
    env.wait_for(lambda: policies.status()["phase"] == "Idle", "the rollout to end")
    assert env.condition("amcp", "prod", "Held")["status"] == "False"
    (admitted,) = (e["message"] for e in env.events("amcp", "prod") if e["reason"] == "Admitted")
    assert admitted.endswith(f"approved by {policies.whoami()}")
    shown = summaries(env.stack, policies.status()["workflowID"])
    stages = ["Roll out to stage dev", "Soak stage dev", "Roll out to stage prod"]
    assert [each for each in dict.fromkeys(shown) if each in stages] == stages
    env.assert_quiet("prod")


def test_a_held_cluster_adds_no_history_while_its_reason_changes(env, policies):
    policies.create({"demo": "prod"})
    env.check_for_drift()
    policies.apply(stage("prod", approval="Required"))
    upgrade(env, "demo")
    policies.wait_held("demo", "WaitingForApproval")
    events, before = len(env.events_at_rest()), len(env.azure.requests())
    tomorrow = (datetime.now(UTC) + timedelta(hours=12)).strftime("%H:%M")

    policies.apply(stage("prod", windows=[{"start": tomorrow, "duration": "1h"}]))

    policies.wait_held("demo", "WaitingForWindow")
    env.await_drift_checks(count=3)
    assert (len(env.history_events()), env.azure.writes(before)) == (events, [])
    env.check_for_drift(every=None)
    policies.apply(stage("prod", windows=[{"start": tomorrow, "duration": "24h"}]))
    wait_upgraded(env, "demo")


def test_a_stall_in_dev_halts_prod_until_it_is_fixed(env, policies):
    policies.create({"dev": "dev", "prod": "prod"})
    policies.apply(stage("dev"), stage("prod"), settle="2s")
    controls = f"/_sim{env.azure.pool_id('pool0', 'dev')}"
    env.azure.patch(controls, {"drain_blocked": True})

    upgrade(env, "dev", "prod")

    assert f"{env.namespace}/dev" in policies.wait_held("prod", "RolloutHalted")["message"]
    env.wait_for(lambda: policies.status()["phase"] == "Halted")
    conditions = {each["type"]: each for each in policies.status()["conditions"]}
    assert conditions["Stalled"]["message"] == f"The change failed in {env.namespace}/dev"
    env.azure.patch(controls, {"drain_blocked": False})
    env.annotate("amcp", "dev", {"aksflow.io/retry": "1"})
    wait_upgraded(env, "dev", "prod")
    assert f"Halted by {env.namespace}/dev" in summaries(env.stack, policies.status()["workflowID"])


def test_a_rejected_deletion_leaves_azure_and_the_manifests_pick_it_up_again(env, policies):
    (manifest,) = policies.create({"demo": "prod"}, pools={"pool0": {}, "pool1": {}}).values()
    policies.apply(stage("prod", approval="Required"))
    before = len(env.azure.requests())
    pool = manifest.machine_pools["pool1"], manifest.pools["pool1"]

    for deleted in (pool, manifest.without(manifest.secret, manifest.identity)):
        env.delete_all(deleted)
        policies.wait_held("demo", "WaitingForApproval")
        policies.decide("demo", "Rejected")
        env.wait_all_gone(deleted)
        env.apply(manifest)
        env.wait_ready(manifest)

    # Only the owner tag may be written.
    assert {write.method for write in env.azure.writes(before)} <= {"PATCH"}
    env.wait_for(lambda: "rejections" not in policies.status(), "the rejections to be dropped")


def test_the_deletion_of_a_namespace_is_approved_from_another(env, policies):
    policies.create({"demo": "prod"})
    policies.apply(stage("prod", approval="Required"))
    other = env.neighbour()

    env.delete("Namespace", env.namespace)
    policies.wait_held("demo", "WaitingForApproval")
    assert env.azure.get(env.azure.cluster_id())
    digest, me = policies.change("demo")["digest"], policies.whoami()
    other.apply(approval(other.namespace, "demo", digest, me, clusterNamespace=env.namespace))

    env.wait_gone("amcp", "demo")
    assert env.azure.resources() == {}


def test_an_approval_names_its_real_author_and_cannot_be_changed(kube_env):
    env = kube_env
    role = ("role", "approver", "--verb=create,get,patch", "--resource=approvals.aksflow.io")
    env.kubectl("create", *role)
    env.kubectl("create", "rolebinding", "approver", "--role=approver", "--user=bob")

    def refusal(approver, **spec):
        made = approval(env.namespace, "demo", "a" * 16, approver, **spec)
        return env.kubectl("apply", "--as=bob", "-f", "-", stdin=made, check=False).stderr

    env.wait_for(lambda: "your own user name" in refusal("alice"), "the role to take effect")
    assert "in which you may create Approvals" in refusal("bob", clusterNamespace="default")
    assert refusal("bob") == ""
    with pytest.raises(RefusedError, match="cannot change"):
        env.patch_spec("Approval", f"demo-{'a' * 16}-approved", digest="b" * 16)


@pytest.mark.long
def test_a_rollout_keeps_its_limit_with_two_of_each_process_through_kills(env, policies, disrupt):
    names = [f"c{number}" for number in range(6)]
    policies.create(dict.fromkeys(names, "prod"))
    policies.apply(stage("prod", maxConcurrent=2))
    disrupt.second("worker")
    disrupt.second("bridge")
    started = time.time()

    def upgraded():
        return sum(env.status("amcp", name)["version"] == NEXT for name in names)

    upgrade(env, *names)
    env.wait_for(lambda: policies.status()["admissions"], "the first admissions")
    for name in ("bridge", "worker"):
        disrupt.kill(name)
        disrupt.start(name)
    env.wait_for(lambda: upgraded() >= 3, "half of the fleet")
    disrupt.wipe_temporal()

    wait_upgraded(env, *names)
    assert most_at_once(env.azure.operations(), since=started) == 2
    assert env.azure.refused() == []
    workflow_id = policies.status()["workflowID"]
    env.wait_for(lambda: histories.describe(env.stack, workflow_id).status.name == "COMPLETED")


def test_gated_steps_wait_while_the_policies_cannot_be_read(env, policies, disrupt):
    policies.create({"demo": "prod"})
    name = "aksflow-local-bridge"
    rules = env.get("ClusterRole", name)["rules"]
    env.patch("ClusterRole", name, {"rules": [r for r in rules if "changepolicies" not in str(r)]})
    try:
        disrupt.restart("bridge")
        upgrade(env, "demo")
        env.patch_spec("mp", "demo-pool0", replicas=3)

        assert "cannot be read" in policies.wait_held("demo", "RolloutHalted")["message"]
        env.wait_for(lambda: env.status("ammp", "demo-pool0")["replicas"] == 3)
        assert env.status("amcp", "demo")["version"] != NEXT
    finally:
        env.patch("ClusterRole", name, {"rules": rules})
    wait_upgraded(env, "demo")
