"""Following a message's advice ends the stall. The API tests check that apply takes these edits."""

import json
import re

import pytest

from tests.support.manifests import SKU
from tests.support.model.cluster import BIGGER, ROTATES, Cluster

RANGES = {"services": {"cidrBlocks": ["192.168.0.0/24"]}}


def overlay_in(message):
    return json.loads(re.search(r"merge `(.*)` into `spec.armOverlay`", message)[1])


async def test_a_migration_in_azure_can_be_declared(cluster):
    demo = await cluster(control_plane={"networkPlugin": "kubenet"})
    network = {"networkPlugin": "azure", "networkPluginMode": "overlay"}
    demo.change_in_azure({"properties": {"networkProfile": network}})

    message = await demo.stall_message("ImmutableFieldDiffers")
    assert "undo" not in message
    demo.edit_control_plane(armOverlay=overlay_in(message))

    await demo.settles_with_no_write()


async def test_an_edit_to_the_service_range_can_be_overridden(cluster):
    demo = await cluster()
    demo.manifest.cluster["spec"]["clusterNetwork"] = RANGES
    demo.driver.signal()

    message = await demo.stall_message("ImmutableFieldDiffers")
    assert "undo the edit" in message
    demo.edit_control_plane(armOverlay=overlay_in(message))

    await demo.settles_with_no_write()


@pytest.mark.parametrize(
    "edit",
    [
        {"subnetName": "another"},
        {"availabilityZones": ["1"], "enableUltraSSD": True, "kubeletConfig": {"podMaxPids": 9}},
        {"scaleSetPriority": "Regular", "maxPods": 20, "kubeletConfig": {"podMaxPids": 99}},
    ],
)
async def test_a_pool_can_be_kept_as_it_is(cluster, edit):
    demo = await cluster()
    demo.edit(**edit)

    message = await demo.stall_message("ImmutableFieldDiffers")
    demo.manifest.pools["pool0"]["spec"]["armOverlay"] = overlay_in(message)
    demo.driver.signal()

    await demo.settles_with_no_write()


async def test_a_pool_that_is_not_adopted_is_told_to_edit_its_field(cluster):
    demo = await cluster()
    subnet = demo.pools()["pool0"]["vnetSubnetID"]
    theirs = {"count": 1, "vmSize": BIGGER, "vnetSubnetID": subnet}
    demo.azure.put(demo.azure.pool_id("theirs"), {"properties": theirs})
    demo.manifest.add_pool("theirs", sku=SKU)
    demo.driver.signal()

    assert "declare the value that Azure has" in await demo.stall_message("ImmutableFieldDiffers")
    assert demo.resource_id("theirs") == ""


async def test_the_address_of_a_moved_cluster_is_not_frozen(cluster):
    demo = await cluster()
    demo.edit_control_plane(resourceGroupName="elsewhere")
    await demo.stall_message("ClusterMoved")
    assert demo.report().primary.resource_id == ""

    demo.edit_control_plane(resourceGroupName="demo")

    await demo.settles_with_no_write()
    assert demo.report().primary.resource_id


async def test_the_former_owner_of_a_cluster_is_told_to_delete_its_object(cluster):
    demo = await cluster()
    demo.change_in_azure({"tags": {"aksflow-owner": "other/demo/1"}})
    assert "Delete this control plane" in await demo.stall_message("OwnershipConflict")

    demo.driver.delete()

    await demo.settles_with_no_write()


@pytest.mark.parametrize(
    ("offered", "advice"),
    [
        (
            ["1.32.1", "1.33.5", "1.33.7", "1.35.1"],
            "1.33.5, or to one that it can be upgraded to: 1.33.7.",
        ),
        (["1.32.1", "1.33.5"], "back to 1.33.5."),
    ],
)
async def test_only_versions_that_can_be_reached_are_advised(cluster, offered, advice):
    demo = await cluster()
    demo.configure(versions=offered)
    demo.upgrade("v1.35.1")

    assert (await demo.stall_message("VersionNotOffered")).endswith(advice)


async def test_a_pool_that_azure_had_no_capacity_for_can_get_another_size(cluster):
    demo = await cluster()
    demo.azure.fault("PUT", "/agentPools/web$", times=None, fail="AllocationFailed")
    _, web = demo.manifest.add_pool("web")
    demo.driver.signal()
    assert "replacementPolicy: Rotate" in await demo.stall_message("AllocationFailed")

    demo.azure.clear_faults()
    web["spec"] |= {"sku": BIGGER, **ROTATES}
    demo.driver.signal()

    await demo.settles()
    assert demo.pools()["web"]["vmSize"] == BIGGER


async def test_a_cluster_that_azure_had_no_capacity_for_can_get_another_size(sim, azure):
    demo = Cluster(sim, azure)
    demo.azure.fault("PUT", "/managedClusters/demo$", times=None, fail="AllocationFailed")
    assert "replacementPolicy: Rotate" in await demo.stall_message("AllocationFailed")

    demo.edit(sku=BIGGER, **ROTATES)
    stall = await demo.is_stalled("pool0", "DrainNotPossible")  # Its API server never came up.
    assert "`drainPolicy: BestEffort`" in stall.message

    demo.edit(drainPolicy="BestEffort")
    for _ in range(50):  # The cluster's write goes on failing until the old size has gone.
        await demo.driver.run(turns=10)
        if (sizes := {pool["vmSize"] for pool in demo.pools().values()}) == {BIGGER}:
            break

    assert sizes == {BIGGER}
    demo.azure.clear_faults()
    await demo.settles()


async def test_a_subnet_name_with_no_network_can_be_removed_with_no_rotation(cluster):
    demo = await cluster(control_plane={"virtualNetwork": {"managedByAKS": True}})
    demo.edit(subnetName="nodes")
    assert "replacementPolicy: Rotate" in await demo.stall_message("InvalidSpec")

    demo.edit(subnetName=None, **ROTATES)

    await demo.settles_with_no_write()


async def test_a_stop_that_is_only_reported_is_undone_by_the_drift_policy(cluster):
    demo = await cluster(control_plane={"powerState": "Running", "driftPolicy": "Report"})
    demo.azure.call("POST", demo.azure.cluster_id() + "/stop")
    demo.driver.check_for_drift()
    await demo.stalls("Stopped")
    assert "`driftPolicy: Correct`" in demo.driver.unfinished()[0].message

    demo.edit_control_plane(driftPolicy="Correct")

    await demo.settles()
