"""Preflight for what only entries can declare: subnets by ID, and settings that no CRD checks."""

import pytest

from tests.support.base_env import DRIFT_CHECKS
from tests.support.edits import ONE_POOL
from tests.support.entries import condition, settle, stall
from tests.support.messages import assert_mentions
from tests.support.outsider import make_group, make_vnet, tear_down, written


def in_their_subnet(env, block):
    make_group(env, "shared")
    subnet = f"{make_vnet(env, 'hub', {'nodes': block}, group='shared')}/subnets/nodes"
    pools = {"pool0": {"vnetSubnetReference": {"armId": subnet}}}
    return env.aso_manifest(pools=pools), subnet


@pytest.mark.parametrize(
    ("block", "reason"),
    [("10.0.0.0/22", "AddressRangesOverlap"), ("10.8.0.0/28", "InsufficientSubnetAddresses")],
)
def test_a_subnet_that_is_named_by_id_is_checked_until_it_is_fixed(env, block, reason):
    manifest, subnet = in_their_subnet(env, block)
    assert_mentions(stall(env, manifest, reason).lower(), "nodes")
    assert env.azure.writes() == []
    env.azure.put(subnet, {"properties": {"addressPrefix": "10.8.0.0/24"}})
    env.wait_ready(manifest)
    condition(env, manifest, "SubnetAccessGranted", "False", "RoleAssignmentMissing")

    env.patch_spec("mp", "demo-pool0", replicas=9)
    env.wait_condition("asomp", "demo-pool0", "Stalled", reason="InsufficientSubnetAddresses")
    tear_down(env, manifest)
    assert {write.split()[1] for write in written(env)} == {
        "resourcegroups/demo",
        "managedClusters/demo",
    }
    assert env.azure.refused() == []


def test_a_network_that_may_not_be_read_is_asked_for_once_and_blocks_nothing(env):
    manifest, _ = in_their_subnet(env, "10.8.0.0/22")
    env.azure.fault("GET", "/virtualNetworks/hub$", None, status=403, code="AuthorizationFailed")
    # Drift checks are on from the start, since an edit would have the network asked for again.
    manifest.control_plane["metadata"]["annotations"] = {DRIFT_CHECKS: str(env.drift_interval)}
    env.bring_up(manifest)
    assert not [event for event in env.events() if event["type"] == "Warning"]
    refused = len(env.azure.refused())
    env.await_drift_checks(count=3)
    assert len(env.azure.refused()) == refused > 0
    env.assert_quiet()


def test_settings_that_need_each_other_stall_before_any_write(env):
    manifest = env.aso_manifest(pools={"pool0": {"scaleSetPriority": "Spot"}})
    assert_mentions(stall(env, manifest, "IncompatibleSettings"), "pool0", "Spot", "mode: User")
    assert env.azure.writes() == []
    del manifest.pool_entries["pool0"]["spec"]["scaleSetPriority"]
    settle(env, manifest)

    before = len(env.azure.requests())
    manifest.cluster_entry["spec"]["disableLocalAccounts"] = True
    assert_mentions(stall(env, manifest, "IncompatibleSettings"), "aadProfile")
    assert env.azure.writes(before) == []


def test_advice_names_no_field_of_the_other_api(env):
    network = {"networkProfile": {"outboundType": "userDefinedRouting"}}
    manifest = env.aso_manifest(pools=ONE_POOL, control_plane=network)
    message = stall(env, manifest, "IncompatibleSettings")
    assert "has no `vnetSubnetReference` in its pools" in message
