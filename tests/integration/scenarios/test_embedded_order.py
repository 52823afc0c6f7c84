"""The entries of `spec.resources` are created and deleted in the order of their dependencies."""

import pytest

from tests.support import entries
from tests.support.aso import reference
from tests.support.edits import ONE_POOL, subnet_id, written_types
from tests.support.entries import add, add_network, add_subnet, condition, in_subnet, settle, stall
from tests.support.messages import assert_mentions
from tests.support.outsider import tear_down, written

NAT = {"natGateway": {"reference": reference("NatGateway", "nat")}}


def in_order(made, *expected):
    return [write for write in made if write in expected] == list(expected)


def own_network(env, block="10.8.0.0/22", **overrides):
    manifest = env.aso_manifest(pools={"pool0": in_subnet("nodes")}, **overrides)
    vnet = add_network(manifest, holder=manifest.managed_cluster)
    return manifest, vnet, add_subnet(manifest, "nodes", block, holder=manifest.managed_cluster)


def test_the_stock_template_takes_two_writes_each_way(env):
    manifest = env.create_aso(pools=ONE_POOL)
    assert written_types(env) == [("PUT", "resourcegroups"), ("PUT", "managedclusters")]
    reasons = {
        name: condition(env, manifest, name)["reason"]
        for name in ("ResourcesReady", "ResourceGroupReady", "VNetReady")
    }
    assert list(reasons.values()) == ["Succeeded", "Succeeded", "ManagedByAKS"]
    env.assert_quiet()
    tear_down(env, manifest)
    assert written_types(env)[2:] == [("DELETE", "managedclusters"), ("DELETE", "resourcegroups")]
    assert env.azure.resources() == {}


def test_a_network_with_a_nat_gateway_comes_and_goes_in_order(env):
    manifest, vnet, nodes = own_network(env)
    nodes["spec"] |= NAT
    add_subnet(manifest, "spare", "10.8.4.0/24")
    add(manifest, "NatGateway", "nat", owner="demo", sku={"name": "Standard"})
    env.bring_up(manifest)
    cluster = "managedClusters/demo"
    assert in_order(written(env), "PUT natGateways/nat", "PUT subnets/nodes", f"PUT {cluster}")
    assert condition(env, manifest, "SubnetAccessGranted")
    assert condition(env, manifest, "VNetReady")["reason"] == "Succeeded"

    vnet["spec"]["addressSpace"]["addressPrefixes"].append("10.64.0.0/16")
    add_subnet(manifest, "more", "10.64.0.0/22")
    manifest.add_pool("pool1", **in_subnet("more"))
    made = settle(env, manifest)
    assert made[:3] == ["PUT virtualNetworks/net", "PUT subnets/more", "PUT agentPools/pool1"]
    assert env.azure.get(subnet_id(env, "spare", "net"))
    env.assert_quiet()

    before = len(env.azure.requests())
    tear_down(env, manifest)
    made = written(env, before)
    assert in_order(made, f"DELETE {cluster}", "DELETE subnets/nodes", "DELETE natGateways/nat")
    assert (env.azure.resources(), env.azure.refused()) == ({}, [])


@pytest.mark.parametrize(
    ("block", "reason"),
    [("10.99.0.0/24", "AddressRangesOverlap"), ("10.8.0.0/28", "InsufficientSubnetAddresses")],
)
def test_preflight_sees_embedded_subnets_before_any_write(env, block, reason):
    manifest, _, nodes = own_network(env, block)
    assert_mentions(stall(env, manifest, reason).lower(), "nodes")
    assert env.azure.writes() == []
    nodes["spec"]["addressPrefix"] = "10.8.0.0/22"
    settle(env, manifest)


def test_the_cluster_waits_only_for_what_it_and_its_system_pool_need(env):
    manifest, _, _ = own_network(env)
    entries.add_identity(manifest)
    add_subnet(manifest, "users", "10.8.4.0/22")
    manifest.add_pool("pool1", **in_subnet("users"))
    denied = {"times": None, "status": 403, "code": "RequestDisallowedByPolicy"}
    env.azure.fault("PUT", "/(userAssignedIdentities/app|subnets/users)$", **denied)
    env.apply(manifest)
    env.wait_condition("asomp", "demo-pool0")
    waiting = env.wait_condition("asomp", "demo-pool1", "Stalled", reason="WaitingForResource")
    assert_mentions(waiting["message"], "subnet users", "RequestDisallowedByPolicy")
    assert condition(env, manifest, "ResourcesReady", "False", "RequestDisallowedByPolicy")
    env.azure.clear_faults()
    env.wait_ready(manifest)


def test_a_cluster_that_waits_for_a_stalled_entry_says_why(env):
    manifest = env.aso_manifest(pools=ONE_POOL)
    env.azure.fault("PUT", "/resourcegroups/demo$", None, status=409, code="ScopeLocked")
    assert_mentions(stall(env, manifest, "WaitingForResource"), "resource group demo", "lock")
    tear_down(env, manifest)
    assert env.azure.resources() == {}


def test_attachments_wait_for_a_running_cluster_and_drop_past_dates(env):
    manifest = env.aso_manifest(pools=ONE_POOL)
    schedule = {"daily": {"intervalDays": 1}}
    window = {"schedule": schedule, "durationHours": 4, "startTime": "02:00"}
    name, window["startDate"] = "aksManagedNodeOSUpgradeSchedule", "2020-01-01"
    add(
        manifest,
        "MaintenanceConfiguration",
        "os",
        owner="demo",
        azureName=name,
        maintenanceWindow=window,
    )
    flux = add(manifest, "Extension", "flux", owner="demo", extensionType="microsoft.flux")
    env.bring_up(manifest)
    env.assert_quiet()

    flux["spec"]["extensionType"] = "contoso.db"
    assert_mentions(stall(env, manifest, "ImmutableFieldDiffers"), "extensionType")
    entries.remove(manifest, flux)
    assert settle(env, manifest) == ["DELETE extensions/flux"]
    tear_down(env, manifest)
    assert (env.azure.resources(), env.azure.refused()) == ({}, [])


def test_a_malformed_utc_offset_is_no_internal_error(env):
    manifest = env.aso_manifest(pools=ONE_POOL)
    window = {"schedule": {"daily": {"intervalDays": 1}}, "durationHours": 4, "startTime": "02:00"}
    entry = add(
        manifest,
        "MaintenanceConfiguration",
        "os",
        owner="demo",
        azureName="aksManagedNodeOSUpgradeSchedule",
        maintenanceWindow=window | {"utcOffset": "UTC"},
    )
    assert_mentions(stall(env, manifest, "InvalidSpec"), "utcOffset", "01:00")

    entry["spec"]["maintenanceWindow"]["utcOffset"] = "-05:30"
    settle(env, manifest)


def test_edits_that_no_crd_refuses_stall_before_any_write(env):
    manifest = env.create_aso(pools=ONE_POOL)
    before, spec = len(env.azure.requests()), manifest.cluster_entry["spec"]
    spec["location"] = "northeurope"
    message = stall(env, manifest, "ImmutableFieldDiffers")
    assert_mentions(message, "location", "westeurope", "undo the edit")
    assert "merge" not in message
    spec["location"] = "westeurope"
    manifest.control_plane["spec"]["version"] = "v1.31.1"
    assert_mentions(stall(env, manifest, "VersionDowngrade"), "1.31.1", "spec.version")
    manifest.control_plane["spec"]["version"] = manifest.version
    settle(env, manifest)
    assert env.azure.writes(before) == []
