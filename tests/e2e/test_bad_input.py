"""What one object shows is refused at apply. What spans objects waits, says why, and recovers."""

import pytest

from tests.support.edits import ONE_POOL


def test_kubectl_refuses_a_wrong_object_with_the_field_and_the_fix(env):
    manifest = env.manifest(pools={"Pool_0": {}})
    manifest.pools["Pool_0"]["metadata"]["name"] = "demo-pool0"

    refused = env.kubectl("apply", "-f", "-", stdin=manifest.pools["Pool_0"], check=False)

    assert refused.returncode == 1
    assert "spec.name" in refused.stderr and "lower-case" in refused.stderr


def no_system_pool(manifest):
    manifest.pools["pool0"]["spec"]["mode"] = "User"
    return "NoSystemPool", "mode: System"


def dangling_infrastructure(manifest):
    manifest.cluster["spec"]["infrastructureRef"]["name"] = "typo"
    return "ManagedClusterNotFound", "typo"


def missing_secret(manifest):
    manifest.identity["spec"]["clientSecret"]["name"] = "typo"
    return "SecretNotFound", "typo"


@pytest.mark.parametrize("spoil", [no_system_pool, dangling_infrastructure, missing_secret])
def test_a_fault_across_objects_stops_all_writes_until_it_is_mended(env, spoil):
    broken = env.manifest(pools=ONE_POOL)
    reason, named = spoil(broken)
    env.apply(broken)

    condition = env.wait_condition("amcp", "demo", "Ready", False, reason)
    assert named in condition["message"]
    assert env.azure.writes() == []

    env.create(pools=ONE_POOL)


def test_a_wait_that_lasts_becomes_a_stall_and_holds_up_no_other_cluster(env):
    broken = env.manifest("broken", pools=ONE_POOL)
    env.apply(broken.without(broken.secret))

    env.create(pools=ONE_POOL)
    env.wait_condition("amcp", "broken", "Stalled", True, "SecretNotFound")
    env.wait_for(lambda: [e for e in env.events("amcp", "broken") if e["type"] == "Warning"])

    env.delete_all(broken)
    env.wait_all_gone(broken)
    assert not any("broken" in request.path for request in env.azure.requests())


def test_a_pool_that_azure_refuses_costs_only_itself(env):
    """A Windows pool needs Azure CNI, which nothing but Azure checks."""
    pools = {"pool0": {}, "pool1": {}, "win": {"osType": "Windows"}}
    manifest = env.manifest(pools=pools, control_plane={"networkPlugin": "kubenet"})
    env.apply_at_once(manifest)

    for kind, name in [("amcp", "demo"), ("mp", "demo-pool0"), ("mp", "demo-pool1")]:
        env.wait_condition(kind, name)
    stalled = env.wait_condition("ammp", "demo-win", "Stalled", True)
    assert "request ID" in stalled["message"]

    env.delete("mp", "demo-win")
    env.wait_gone("ammp", "demo-win")
    env.assert_quiet()
