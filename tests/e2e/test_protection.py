"""`deletionPolicy: Orphan` and `deletionProtection` are honoured, for the pools too."""

import pytest

from tests.support import outsider
from tests.support.edits import ONE_POOL
from tests.support.kube import CLUSTER_KINDS, RefusedError
from tests.support.outsider import wait_event, written


@pytest.mark.long
def test_orphan_leaves_everything_even_when_the_pools_go_first(env):
    manifest = env.create(control_plane={"deletionPolicy": "Orphan"})
    before, resources = len(env.azure.requests()), env.azure.resources()
    env.delete_all(manifest.machine_pools.values())
    env.wait_all_gone(manifest.machine_pools.values(), manifest.pools.values())
    wait_event(env, "Orphaned", "Pool pool1 stays")
    env.kubectl("delete", "-f", "-", "--ignore-not-found", stdin=manifest)
    wait_event(env, "Orphaned", "Everything stays")
    assert written(env, before) == []
    assert env.azure.resources() == resources


@pytest.mark.long
def test_a_policy_set_a_moment_before_the_deletion_counts(env):
    manifest = env.create()
    before = len(env.azure.requests())
    env.patch_spec("amcp", "demo", deletionPolicy="Orphan")
    env.delete_all(reversed(list(manifest)))
    env.wait_all_gone(manifest)
    assert written(env, before) == []


def test_protection_refuses_every_delete_and_outlives_the_namespace(env):
    manifest = env.create(control_plane={"deletionProtection": True})
    before, resources = len(env.azure.requests()), env.azure.resources()
    members = [item for item in manifest if item["kind"] in CLUSTER_KINDS]
    refused = env.kubectl("delete", "-f", "-", "--wait=false", stdin=manifest, check=False)
    assert refused.stderr.count("spec.deletionProtection") == len(members)
    for item in members:
        live = env.get(item["kind"], item["metadata"]["name"])
        assert "deletionTimestamp" not in live["metadata"]

    # The identity and its Secret are Terminating by now, and go on working.
    env.assert_quiet()
    env.wait_ready(manifest)
    env.delete("Namespace", env.namespace)
    env.wait_gone("Namespace", env.namespace)
    assert written(env, before) == []
    assert env.azure.resources() == resources


@pytest.mark.long
def test_protection_can_be_lifted(env):
    manifest = env.create(pools=ONE_POOL, control_plane={"deletionProtection": True})
    with pytest.raises(RefusedError, match="protected cluster"):
        env.delete("Cluster", "demo")
    env.patch_spec("amcp", "demo", deletionProtection=False)
    env.wait_ready(manifest)
    outsider.tear_down(env, manifest)
    assert env.azure.resources() == {}
