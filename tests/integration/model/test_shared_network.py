"""Deleting a cluster whose subnet is used by something that the subnet does not list."""

import random

import pytest

from tests.support.manifests import SKU, Manifest
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver

OWN_GROUP, THEIR_GROUP, THEIR_NETWORK = "our group", "their group", "their network"
PLACES = [OWN_GROUP, THEIR_GROUP, THEIR_NETWORK]
IN_USE = {"status": 400, "code": "InUseSubnetCannotBeDeleted"}


class Site:
    """A subnet that we created. Its network and its group may each be owned or foreign."""

    def __init__(self, sim, azure, place):
        self.azure = subscription_in(sim)
        group = "demo" if place == OWN_GROUP else "net"
        self.vnet = f"{self.azure.group_id(group)}/providers/Microsoft.Network/virtualNetworks/demo"
        self.subnet = f"{self.vnet}/subnets/demo"
        if place != OWN_GROUP:
            self.azure.put(self.azure.group_id(group), {"location": "westeurope"})
        if place == THEIR_NETWORK:
            space = {"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}}
            self.azure.put(self.vnet, {"location": "westeurope", "properties": space})
        spec = {"virtualNetwork": {"resourceGroup": group}}
        manifest = Manifest("team", self.azure.id, control_plane=spec, pools={"pool0": {}})
        self.driver = Driver(sim, azure, manifest, random.Random(1))

    def add_stopped_cluster(self):
        pool = {"name": "a", "mode": "System", "count": 1, "vmSize": SKU}
        properties = {"dnsPrefix": "b", "agentPoolProfiles": [pool | {"vnetSubnetID": self.subnet}]}
        body = {"location": "westeurope", "identity": {"type": "SystemAssigned"}}
        self.azure.put(self.azure.group_id("other"), {"location": "westeurope"})
        self.azure.put(self.azure.cluster_id("other"), body | {"properties": properties})
        assert self.azure.call("POST", self.azure.cluster_id("other") + "/stop").ok
        assert "mc_other" not in str(self.azure.get(self.subnet)).lower()

    async def is_deleted(self):
        self.driver.delete()
        assert await self.driver.run(), self.driver.unfinished()
        assert self.driver.plan.released

    def deletes_of_the_subnet(self):
        """Also by way of its network or its group."""
        deletes = [w.path.lower() for w in self.azure.writes() if w.method == "DELETE"]
        return [path for path in deletes if self.subnet.lower().startswith(path)]


@pytest.fixture
def site(sim, azure):
    async def create(place):
        made = Site(sim, azure, place)
        assert await made.driver.run(), made.driver.unfinished()
        return made

    return create


@pytest.mark.parametrize("place", PLACES)
async def test_a_subnet_that_a_stopped_cluster_uses_is_kept(site, place):
    demo = await site(place)
    demo.add_stopped_cluster()

    await demo.is_deleted()

    assert demo.deletes_of_the_subnet() == []
    assert any("managedclusters/other uses it" in event for event in demo.driver.events("Kept"))


@pytest.mark.parametrize("place", PLACES)
async def test_one_refusal_keeps_a_subnet_whose_user_cannot_be_listed(site, place):
    demo = await site(place)
    demo.add_stopped_cluster()
    demo.azure.fault("GET", "/managedClusters$", times=None, status=403, code="AuthorizationFailed")

    await demo.is_deleted()

    assert len(demo.deletes_of_the_subnet()) == 1
    assert demo.azure.get(demo.subnet)
    assert any("MC_other_other" in event for event in demo.driver.events("Kept"))


async def test_a_subnet_that_our_own_nodes_leave_slowly_is_still_deleted(site):
    demo = await site(THEIR_NETWORK)
    node = f"{demo.azure.group_id('MC_demo_demo_westeurope')}/providers/a/b/c"
    message = f"Subnet demo is in use by {node} and cannot be deleted."
    demo.azure.fault("DELETE", "/subnets/demo$", times=3, message=message, **IN_USE)

    await demo.is_deleted()

    assert demo.azure.get(demo.subnet) is None


@pytest.mark.parametrize(
    ("place", "path", "fault"),
    [
        (THEIR_NETWORK, "/subnets/demo$", IN_USE),
        (OWN_GROUP, "/resourcegroups/demo$", {"fail": "ResourceGroupDeletionBlocked"}),
    ],
)
async def test_a_refusal_that_names_no_user_ends_after_five_tries(site, place, path, fault):
    demo = await site(place)
    demo.azure.fault("DELETE", path, times=None, **fault)

    await demo.is_deleted()

    assert len(demo.deletes_of_the_subnet()) == 5
    assert demo.driver.events("Kept")


async def test_a_network_is_kept_if_the_listing_of_clusters_keeps_failing(site):
    demo = await site(OWN_GROUP)
    demo.azure.fault("GET", "/managedClusters$", times=None, status=500, code="InternalError")

    await demo.is_deleted()

    assert demo.deletes_of_the_subnet() == []
    assert any("cannot be listed" in event for event in demo.driver.events("Kept"))


async def test_a_delete_that_leaves_the_resource_in_place_backs_off_and_stalls(site):
    demo = await site(OWN_GROUP)
    # With no operation to read, the group merely reads as Succeeded again.
    demo.azure.fault("DELETE", "/resourcegroups/demo$", times=None, fail="InternalError")
    demo.azure.fault("GET", "/operationresults/", times=None, status=404, code="NotFound")

    demo.driver.delete()
    for _ in range(300):
        await demo.driver.run(turns=1)
        if stalls := demo.driver.events("NotDeleted"):
            break

    assert "resource group demo" in stalls[0]
    assert len(demo.deletes_of_the_subnet()) == 5
