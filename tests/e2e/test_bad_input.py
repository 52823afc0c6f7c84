"""An error in one object is refused at apply. One across objects waits, says why, and recovers."""

import pytest

from tests.support.edits import ONE_POOL
from tests.support.marks import long_case


def test_kubectl_refuses_a_wrong_object_with_the_field_and_the_fix(kube_env):
    env = kube_env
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


@pytest.mark.parametrize(
    "break_manifest",
    [missing_secret, long_case(no_system_pool), long_case(dangling_infrastructure)],
)
def test_an_error_across_objects_stops_all_writes_until_it_is_fixed(env, break_manifest):
    broken = env.manifest(pools=ONE_POOL)
    reason, named = break_manifest(broken)
    env.apply(broken)

    condition = env.wait_condition("amcp", "demo", "Ready", False, reason)
    assert named in condition["message"]
    assert env.azure.writes() == []

    env.create(pools=ONE_POOL)


@pytest.mark.long
def test_a_wait_that_lasts_becomes_a_stall_and_delays_no_other_cluster(env):
    broken = env.manifest("broken", pools=ONE_POOL)
    env.apply(broken.without(broken.secret))

    env.create(pools=ONE_POOL)
    env.wait_condition("amcp", "broken", "Stalled", True, "SecretNotFound")
    env.wait_for(lambda: [e for e in env.events("amcp", "broken") if e["type"] == "Warning"])

    env.delete_all(broken)
    env.wait_all_gone(broken)
    assert not any("broken" in request.path for request in env.azure.requests())
