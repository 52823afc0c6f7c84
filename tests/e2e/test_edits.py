"""Edits as the API server, the bridge and the workflow pass them on.

tests/integration/scenarios covers what the planner makes of them.
"""

import pytest

from tests.support import edits
from tests.support.edits import ONE_POOL
from tests.support.kube import RefusedError
from tests.support.timeline import Timeline

PAUSED = "cluster.x-k8s.io/paused"


def test_an_edit_of_an_immutable_field_is_refused_once_the_cluster_exists(ready_env):
    def assert_refused(kind, name, why, **fields):
        with pytest.raises(RefusedError, match=why):
            ready_env.patch(kind, name, {"spec": fields}, dry_run=True)

    assert_refused("ammp", "demo-pool1", "replacementPolicy: Rotate", maxPods=50)
    assert_refused("amcp", "demo", r"spec\.location", location="northeurope")
    assert_refused("amcp", "demo", "does not downgrade", version="v1.32.9")


def test_a_paused_cluster_is_not_started_and_immutable_fields_can_still_be_fixed(env):
    manifest = env.manifest(pools=ONE_POOL, version="v1.99.0")
    manifest.control_plane["metadata"]["annotations"] = {PAUSED: ""}
    env.apply(manifest)
    env.wait_condition("amcp", "demo", status=False, reason="PausedBeforeStart")
    assert env.azure.requests() == []

    env.annotate("amcp", "demo", {PAUSED: None})
    env.wait_condition("amcp", "demo", "Stalled", reason="VersionNotOffered")
    env.patch_spec("ammp", "demo-pool0", sku="Standard_D4s_v3", availabilityZones=["1"])
    env.patch_spec("amcp", "demo", resourceGroupName="other", version="v1.33.5")
    env.wait_ready(manifest)


def test_status_shows_an_upgrade_drift_and_the_autoscalers_count(env):
    pools = {"pool0": {"scaling": {"minSize": 1, "maxSize": 9}, "nodeLabels": {"team": "a"}}}
    manifest = env.create(pools=pools, control_plane={"driftPolicy": "Report"})
    azure = Timeline(env)

    release = azure.hold("PUT", "demo")
    env.patch_spec("amcp", "demo", version="v1.34.2")
    route = {"route": ["1.33.5", "1.34.2"], "position": 1}
    env.wait_for(lambda: env.status("amcp", "demo")["upgrade"] == route, "the route")
    release()
    env.wait_for(lambda: env.status("ammp", "demo-pool0")["version"] == "v1.34.2", "the upgrade")
    env.wait_for(lambda: not env.status("amcp", "demo").get("upgrade"), "the route to be cleared")
    env.wait_ready(manifest)

    edits.change_pool_in_azure(env, "pool0", nodeLabels={"team": "b"})
    azure.control("pool0", count=5)
    env.check_for_drift()
    drift = {"resource": "pool pool0", "field": "nodeLabels.team", "declared": "a", "actual": "b"}
    env.wait_for(lambda: env.status("amcp", "demo")["drift"] == [drift], "the drift")
    env.wait_for(lambda: env.get("mp", "demo-pool0")["spec"]["replicas"] == 5, "the count")
    env.check_for_drift(every=None)
    env.assert_quiet()
    assert azure.steps() == [("control_plane_upgrade", "demo"), ("pool_upgrade", "pool0")]
