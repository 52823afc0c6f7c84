"""An admission policy refuses one of the bridge's writes. Status says so, and nothing hangs."""

import pytest

from cluster_model.names import LEDGER_ANNOTATION
from tests.support import edits
from tests.support.policies import WHY, forbidding, forbidding_nodes


@pytest.mark.long
def test_a_refused_output_shows_in_status_and_does_not_block_deletion(env):
    manifest = env.manifest(pools=edits.ONE_POOL)
    (pool,) = manifest.pools.values()
    with forbidding_nodes(env, manifest):
        env.apply_at_once(manifest)
        for kind, name in (("ammp", pool["metadata"]["name"]), ("amcp", "demo")):
            assert (
                WHY in env.wait_condition(kind, name, "Stalled", reason="WriteRefused")["message"]
            )
        assert not env.status("ammp", pool["metadata"]["name"])["ready"]

        env.delete_all(manifest)
        env.wait_all_gone(manifest)
    assert env.azure.get(env.azure.group_id("demo")) is None


def test_a_refused_ledger_stalls_before_any_write_and_recovers(env):
    manifest = env.manifest(pools=edits.ONE_POOL)
    metadata = manifest.control_plane["metadata"] | {"annotations": {LEDGER_ANNOTATION: ""}}
    has_ledger = f"object.metadata.?annotations[?'{LEDGER_ANNOTATION}'].hasValue()"
    with forbidding(env, has_ledger, manifest.control_plane | {"metadata": metadata}):
        env.apply_at_once(manifest)
        stall = env.wait_condition("amcp", "demo", "Stalled", reason="WriteRefused")
        assert WHY in stall["message"]
        assert env.azure.writes() == []
    env.wait_ready(manifest)


@pytest.mark.long
def test_a_refused_finalizer_removal_shows_in_status_and_recovers(env):
    manifest = env.create(pools=edits.ONE_POOL)
    (pool,) = manifest.pools.values()
    offender = pool | {"metadata": pool["metadata"] | {"name": "no-finalizer"}}
    with forbidding(env, "object.metadata.?finalizers.orValue([]).size() == 0", offender):
        env.delete_all(manifest)
        for kind, name in (("ammp", pool["metadata"]["name"]), ("amcp", "demo")):
            stall = env.wait_condition(kind, name, "Stalled", reason="WriteRefused")
            assert WHY in stall["message"]
        assert env.azure.get(env.azure.group_id("demo")) is None
    env.wait_all_gone(manifest)
