"""Sets that grant access, when someone changes them in Azure."""

import random

import pytest

from tests.support.manifests import Manifest, merged
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver

OFFICE, HOME, ANYWHERE = "203.0.113.0/24", "198.51.100.7/32", "0.0.0.0/0"
IDENTITIES = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ManagedIdentity/identities"


def ranges(*allowed):
    return {"apiServerAccessProfile": {"authorizedIPRanges": list(allowed)}}


def admins(*groups):
    return {"aadProfile": {"managed": True, "adminGroupObjectIDs": list(groups)}}


class Cluster:
    def __init__(self, sim, azure, spec):
        self.azure = subscription_in(sim)
        self.manifest = Manifest("team", self.azure.id, control_plane=spec, pools={"pool0": {}})
        self.driver = Driver(sim, azure, self.manifest, random.Random(1))

    def live(self):
        return self.azure.get(self.azure.cluster_id())

    def ranges(self):
        return sorted(self.live()["properties"]["apiServerAccessProfile"]["authorizedIPRanges"])

    async def settles(self):
        assert await self.driver.run(), self.driver.unfinished()

    async def is_changed_in_azure(self, patch):
        self.azure.put(self.azure.cluster_id(), merged(self.live(), patch))
        self.driver.check_for_drift()
        await self.settles()

    async def is_edited(self, spec):
        self.manifest.control_plane["spec"] |= spec
        self.driver.signal()
        await self.settles()


@pytest.mark.parametrize("members", [ranges, admins])
async def test_an_entry_that_is_added_in_azure_is_removed(sim, azure, members):
    demo = Cluster(sim, azure, members(OFFICE))
    await demo.settles()

    await demo.is_changed_in_azure({"properties": members(OFFICE, ANYWHERE)})

    ((block, declared),) = members(OFFICE).items()
    assert demo.live()["properties"][block].items() >= declared.items()
    (event,) = demo.driver.events("Drift")
    assert ANYWHERE in event


async def test_under_report_an_added_range_is_listed_and_outlives_an_edit(sim, azure):
    demo = Cluster(sim, azure, ranges(OFFICE) | {"driftPolicy": "Report"})
    await demo.settles()

    await demo.is_changed_in_azure({"properties": ranges(OFFICE, ANYWHERE)})
    await demo.is_edited(ranges(HOME))

    assert demo.ranges() == [ANYWHERE, HOME]
    assert [drift.actual for drift in demo.driver.plan.drift] == [ANYWHERE]


async def test_declaring_ranges_replaces_those_in_azure_under_report_too(sim, azure):
    demo = Cluster(sim, azure, {"driftPolicy": "Report"})
    await demo.settles()
    await demo.is_changed_in_azure({"properties": ranges(OFFICE, ANYWHERE)})
    assert demo.ranges() == [ANYWHERE, OFFICE]

    await demo.is_edited(ranges(OFFICE))

    assert demo.ranges() == [OFFICE]


async def test_an_identity_that_is_swapped_in_azure_is_swapped_back(sim, azure):
    ours, theirs = f"{IDENTITIES}/ours", f"{IDENTITIES}/theirs"
    identity = {"type": "UserAssigned", "userAssignedIdentityResourceID": ours}
    demo = Cluster(sim, azure, {"identity": identity})
    await demo.settles()

    await demo.is_changed_in_azure(
        {"identity": {"userAssignedIdentities": {ours: None, theirs: {}}}}
    )

    assert list(demo.live()["identity"]["userAssignedIdentities"]) == [ours]
    assert demo.azure.refused() == []
