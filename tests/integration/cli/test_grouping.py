"""The command line and the bridge put every object in the same cluster."""

from tests.support.bridge.scene import (
    manifest,
)
from tests.support.manifests import merged
from tests.unit.cli.test_grouping import naming_pool


async def test_plan_refuses_a_machine_pool_that_names_a_pool_of_a_live_cluster(running):
    demo = await running()
    other = manifest("next")
    second_referrer = merged(other.machine_pools["pool1"], naming_pool("demo-apps"))
    files = [other.without(other.machine_pools["pool1"], other.pools["pool1"]), second_referrer]
    (error,) = (await demo.printed(files, exits=1)).splitlines()
    assert "MachinePool next-pool1: spec.template.spec.infrastructureRef.name" in error
    assert "AzureManagedMachinePool demo-apps, which belongs to Cluster demo" in error
