"""The group and the network through a deletion or a rebuild, with what others put in them."""

import random

import pytest

from cluster_model.names import REBUILD_ANNOTATION
from tests.support.manifests import Manifest
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver

NO_NETWORK = {"managedByAKS": True}


def network_at(prefix):
    return {
        "cidrBlock": f"{prefix}/16",
        "name": "net",
        "subnet": {"name": "nodes", "cidrBlock": f"{prefix}/20"},
    }


class Site:
    def __init__(self, sim, azure, network=None):
        self.azure = subscription_in(sim)
        self.manifest = Manifest(
            "team", self.azure.id, control_plane={"virtualNetwork": network}, pools={"pool0": {}}
        )
        self.driver = Driver(sim, azure, self.manifest, random.Random(1))
        self.group = self.azure.group_id()
        self.vnet = f"{self.group}/providers/Microsoft.Network/virtualNetworks/net"

    def ranges(self):
        return sorted(self.azure.get(self.vnet)["properties"]["addressSpace"]["addressPrefixes"])

    def set_ranges(self, *ranges):
        body = self.azure.get(self.vnet)
        body["properties"]["addressSpace"]["addressPrefixes"] = list(ranges)
        self.azure.put(self.vnet, body)

    def ask_for_a_rebuild(self):
        self.manifest.control_plane["metadata"]["annotations"] = {REBUILD_ANNOTATION: "1"}
        self.driver.signal()

    def add_storage(self):
        storage = f"{self.group}/providers/Microsoft.Storage/storageAccounts/logs"
        self.azure.put(storage, {"location": "westeurope"})

    def break_listings(self):
        self.azure.fault("GET", "/resources$", times=None, empty=True)

    async def settles(self):
        assert await self.driver.run(), self.driver.unfinished()

    async def runs_until(self, holds):
        for _ in range(200):
            if holds():
                return
            await self.driver.run(turns=1)
        pytest.fail("\n".join(self.driver.trace))

    async def deletes(self, name):
        """Up to the moment when Azure has been told to."""
        await self.runs_until(lambda: f"Delete {name}: ok" in self.driver.trace)


async def test_an_empty_listing_alone_never_deletes_a_group(sim, azure):
    site = Site(sim, azure, NO_NETWORK)
    await site.settles()
    site.add_storage()
    site.azure.delete(site.azure.cluster_id())
    site.break_listings()

    site.driver.delete()
    await site.settles()

    assert site.azure.get(site.group)
    (event,) = site.driver.events("Kept")
    assert "its listing is empty" in event


@pytest.mark.parametrize(
    ("network", "last"), [(NO_NETWORK, "managed cluster demo"), (None, "virtual network demo")]
)
async def test_a_kept_group_is_still_kept_after_temporal_is_wiped(sim, azure, network, last):
    site = Site(sim, azure, network)
    await site.settles()
    site.add_storage()
    site.driver.delete()
    await site.deletes(last)

    site.break_listings()
    site.driver.forget()
    await site.settles()

    assert site.azure.get(site.group)
    assert len(site.azure.resources()) == 2


@pytest.mark.parametrize("busy", [False, True], ids=["at rest", "during an upgrade"])
async def test_a_verified_group_is_still_deleted_after_temporal_is_wiped(sim, azure, busy):
    site = Site(sim, azure, NO_NETWORK)
    await site.settles()
    if busy:
        site.manifest.control_plane["spec"]["version"] = "v1.34.5"
        site.driver.signal()
        await site.runs_until(lambda: any(s.is_wait for s in site.driver.state.running_steps()))
    site.driver.delete()
    await site.deletes("managed cluster demo")

    site.driver.forget()
    await site.settles()

    assert site.azure.resources() == {}


@pytest.mark.parametrize(
    "ranges", [["10.8.0.0/16", "10.9.0.0/16"], ["10.8.0.0/15"]], ids=["added", "widened"]
)
async def test_a_rebuild_keeps_the_ranges_that_others_gave_our_network(sim, azure, ranges):
    site = Site(sim, azure, network_at("10.8.0.0"))
    await site.settles()
    site.set_ranges(*ranges)
    site.azure.delete(site.azure.cluster_id())
    site.driver.forget()
    await site.driver.run(turns=20)

    site.ask_for_a_rebuild()
    await site.settles()

    assert site.ranges() == ranges


async def test_our_own_range_can_be_corrected_until_the_cluster_exists(sim, azure):
    site = Site(sim, azure, network_at("10.8.0.0"))
    site.azure.fault("PUT", "/managedClusters/", times=None, status=400, code="InvalidParameter")
    await site.driver.run(turns=60)
    site.set_ranges("10.8.0.0/16", "10.9.0.0/16")

    for prefix in ("10.6.0.0", "10.7.0.0"):
        site.manifest.control_plane["spec"]["virtualNetwork"] = network_at(prefix)
        site.driver.forget()
        await site.driver.run(turns=60)
        assert site.ranges() == [f"{prefix}/16", "10.9.0.0/16"]

    site.azure.clear_faults()
    await site.settles()


async def test_a_rebuild_that_is_asked_for_before_the_loss_is_seen_is_not_used_up(sim, azure):
    site = Site(sim, azure)
    await site.settles()
    site.azure.delete(site.azure.cluster_id())

    site.ask_for_a_rebuild()
    await site.settles()

    assert site.azure.get(site.azure.cluster_id())


async def test_a_rebuild_that_is_asked_for_while_the_cluster_exists_is_used_up(sim, azure):
    site = Site(sim, azure)
    await site.settles()
    site.ask_for_a_rebuild()
    await site.settles()

    site.azure.delete(site.azure.cluster_id())
    site.driver.forget()
    await site.driver.run(turns=20)

    assert site.driver.plan.overall.reason == "ClusterMissing"


async def test_a_rebuild_does_not_begin_on_an_old_reading(sim, azure):
    site = Site(sim, azure)
    await site.settles()
    site.azure.delete(site.azure.cluster_id())
    site.driver.check_for_drift()
    await site.driver.run(turns=10)

    site.ask_for_a_rebuild()
    await site.driver.run(turns=1)

    assert site.driver.state.ledger.rebuild == ""
    await site.settles()


@pytest.mark.parametrize("tags", [{}, {"never": "saved"}])
async def test_a_ledger_that_cannot_be_saved_holds_up_no_deletion(sim, azure, tags):
    site = Site(sim, azure, NO_NETWORK)
    await site.settles()
    site.driver.saves_are_refused = True
    site.manifest.control_plane["spec"]["additionalTags"] = tags
    site.driver.signal()
    await site.driver.run(turns=20)

    site.driver.delete()
    await site.settles()

    assert site.azure.resources() == {}


async def test_a_refused_ledger_stalls_even_with_no_write_waiting(sim, azure):
    site = Site(sim, azure, NO_NETWORK)
    await site.runs_until(lambda: site.azure.get(site.azure.cluster_id()))
    site.driver.saves_are_refused = True
    await site.driver.run(turns=200)
    assert [result.reason for result in site.driver.unfinished()] == ["WriteRefused"]

    site.driver.saves_are_refused = False
    await site.settles()
    assert site.driver.state.saved.cluster_uid
