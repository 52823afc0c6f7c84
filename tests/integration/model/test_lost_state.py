"""What a workflow learns is in the ledger if it matters, and is dropped once it does not."""

import pytest

from cluster_model import names
from cluster_model.contract import ledger
from cluster_model.engine.state import reducer
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from tests.support.manifests import SKU
from tests.support.model.cluster import BIGGER, ROTATES, TEMP_POOL, Cluster
from workflows.runtime.state_store import StateStore

FORBIDDEN = {"times": None, "status": 403, "code": "AuthorizationFailed"}
SUBNET = {"properties": {"addressPrefix": "10.240.0.0/16"}}


def in_a_foreign_network(sim, azure):
    network = {"name": "shared", "resourceGroup": "theirs", "subnet": {"name": "ours"}}
    demo = Cluster(sim, azure, control_plane={"virtualNetwork": network})
    group = demo.azure.group_id("theirs")
    vnet = f"{group}/providers/Microsoft.Network/virtualNetworks/shared"
    ranges = {"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}}
    demo.azure.put(group, {"location": "westeurope"})
    demo.azure.put(vnet, {"location": "westeurope", "properties": ranges})
    return demo, f"{vnet}/subnets/ours"


@pytest.mark.parametrize("lost", ["at rest", "before the refusal is recorded"])
async def test_a_subnet_whose_creation_was_refused_is_not_deleted(sim, azure, lost):
    demo, subnet = in_a_foreign_network(sim, azure)
    driver = demo.driver
    demo.azure.fault("PUT", "/subnets/ours$", **FORBIDDEN)
    await driver.run_until(lambda: driver.state.backoffs)
    if lost != "at rest":
        driver.forget()
        await driver.run_until(lambda: driver.state.backoffs)
    await driver.run_until(lambda: driver.state.saved.entries[subnet.lower()].unsent)

    driver.forget()
    demo.azure.clear_faults()
    demo.azure.put(subnet, SUBNET)
    driver.delete()
    await demo.settles()

    assert demo.azure.get(subnet)


async def test_a_subnet_whose_creation_was_refused_under_revision_1_is_not_deleted(sim, azure):
    demo, subnet = in_a_foreign_network(sim, azure)
    demo.azure.fault("PUT", "/subnets/ours$", **FORBIDDEN)
    await demo.driver.run_until(lambda: any(c.status == "True" for _, c in demo.driver.stalled))

    demo.driver.downgrade_ledger()
    demo.azure.clear_faults()
    demo.azure.put(subnet, SUBNET)
    demo.driver.forget()
    demo.driver.delete()
    await demo.settles()

    assert demo.azure.get(subnet)


async def test_a_subnet_that_we_made_after_a_refusal_is_deleted(sim, azure):
    demo, subnet = in_a_foreign_network(sim, azure)
    demo.azure.fault("PUT", "/subnets/ours$", **FORBIDDEN | {"times": 2})
    await demo.driver.run_until(lambda: demo.azure.get(subnet))

    demo.driver.forget()
    await demo.settles()
    demo.driver.delete()
    await demo.settles()

    assert demo.azure.get(subnet) is None


async def test_a_pool_whose_creation_was_refused_is_not_deleted(cluster):
    demo = await cluster()
    driver, pool = demo.driver, demo.azure.pool_id("apps")
    demo.azure.fault("PUT", "/agentPools/apps$", **FORBIDDEN)
    demo.add_pool("apps")
    await driver.run_until(lambda: any(e.unsent for e in driver.state.saved.entries.values()))

    demo.azure.clear_faults()
    subnet = demo.pools()["pool0"]["vnetSubnetID"]
    demo.azure.put(pool, {"properties": {"count": 1, "vmSize": SKU, "vnetSubnetID": subnet}})
    demo.delete_pool("apps")
    driver.forget()
    await demo.settles()

    assert "apps" in demo.pools()


@pytest.mark.parametrize("forgets", [False, True])
async def test_cordons_are_lifted_when_a_rotation_loses_its_temporary_pool(cluster, forgets):
    demo = await cluster(**ROTATES)
    demo.control(drain_blocked=True)
    demo.edit(sku=BIGGER)
    await demo.stalls("DrainBlocked")
    demo.manifest.cluster["spec"]["paused"] = True
    demo.driver.signal()
    await demo.driver.run(turns=30)
    assert len(await demo.cordoned_nodes()) == 2

    demo.azure.delete(demo.azure.pool_id(TEMP_POOL))
    demo.manifest.cluster["spec"]["paused"] = False
    demo.edit(sku=SKU)
    if forgets:
        demo.driver.forget()
    await demo.settles()

    assert await demo.cordoned_nodes() == []


async def test_pools_that_come_and_go_leave_nothing_behind(cluster):
    demo = await cluster()
    for number in range(3):
        demo.add_pool(f"brief{number}")
        await demo.settles()
        demo.delete_pool(f"brief{number}")
        await demo.settles()

    state = StateStore(StateStore(demo.driver.state).pack()).state
    assert "brief" not in state.model_dump_json()
    assert not [key for key in demo.driver.state.comparisons if "brief" in key]


async def test_an_abort_request_that_is_set_again_later_does_nothing(cluster):
    demo = await cluster()
    for value in "12":
        demo.annotate_control_plane(abort=value)
        await demo.settles()
    demo.edit(replicas=3)
    await demo.driver.run_until(lambda: demo.driver.state.operations)

    demo.annotate_control_plane(abort="1")
    demo.driver.forget()
    await demo.settles()

    assert not [summary for summary, _ in demo.driver.classes if summary.startswith("Abort")]


async def test_a_rebuild_request_that_is_set_again_later_does_nothing(cluster):
    demo = await cluster()
    for value in "12":
        demo.annotate_control_plane(rebuild=value)
        await demo.settles()
    demo.azure.delete(demo.azure.cluster_id())

    demo.annotate_control_plane(rebuild="1")
    await demo.stalls("ClusterMissing")
    await demo.driver.run(turns=30)

    assert demo.azure.get(demo.azure.cluster_id()) is None


async def test_a_late_save_does_not_replace_a_newer_ledger(cluster):
    demo = await cluster()
    backup = demo.driver.backup()
    demo.add_pool("apps")
    await demo.settles()
    newer = demo.driver.state.saved

    demo.driver.restore(backup)
    demo.driver.state.ledger = demo.driver.state.ledger.model_copy(update={"abort": "unsaved"})
    await demo.settles()

    assert ledger.fingerprint(demo.driver.state.saved) == ledger.fingerprint(newer)


async def test_a_reading_that_was_restored_with_the_workflow_starts_no_rotation(cluster):
    demo = await cluster(**ROTATES)
    demo.edit(sku=BIGGER)
    await demo.driver.run_until(lambda: demo.driver.has_result(MAIN_READ_KEY))
    backup = demo.driver.backup()
    await demo.settles()

    for _ in range(12):  # The old reading arrives before or after the newer ledger is found.
        demo.driver.restore(backup)
        demo.driver.signal()
        await demo.settles_with_no_write()


async def test_an_export_that_the_bridge_reports_as_deleted_is_written_again(sim, azure):
    demo = Cluster(sim, azure)
    exporting = {names.EXPORT_KUBELET_IDENTITY_ANNOTATION: "ids"}
    demo.manifest.control_plane["metadata"]["annotations"] = exporting
    demo.driver.signal()
    await demo.settles()
    assert demo.report().primary.config_maps == ("ids",)

    before = demo.driver.trace.count("Write ConfigMap ids: ok")
    reducer.on_recheck(demo.driver.state, outputs_lost=True)
    await demo.settles()
    assert demo.driver.trace.count("Write ConfigMap ids: ok") == before + 1
