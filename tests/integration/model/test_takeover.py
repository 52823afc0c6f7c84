"""A cluster that another object has taken over, and whose tags are then replaced."""

import random

import pytest

from cluster_model.names import OWNER_TAG, TAKE_OVER_ANNOTATION
from tests.support.manifests import Manifest
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver


class Lost:
    """Another object has taken the cluster over, and then someone has replaced its tags."""

    async def arrange(self, sim, azure, **control_plane):
        self.azure = subscription_in(sim)
        self.manifest = Manifest("team", self.azure.id, control_plane=control_plane)
        self.driver = Driver(sim, azure, self.manifest, random.Random(1))
        assert await self.driver.run()
        theirs = Manifest("other", self.azure.id)
        theirs.control_plane["metadata"]["annotations"] = {TAKE_OVER_ANNOTATION: self.owner()}
        assert await Driver(sim, azure, theirs, random.Random(1)).run()
        self.taker = self.owner()
        await self.look()
        self.replace_tags()
        self.driver.forget()
        self.before = len(self.azure.requests())
        return self

    def owner(self):
        return self.azure.get(self.azure.cluster_id())["tags"].get(OWNER_TAG)

    def replace_tags(self):
        self.azure.patch(self.azure.cluster_id(), {"tags": {"cost": "1"}})

    async def look(self):
        self.driver.check_for_drift()
        return await self.driver.run(turns=60)


@pytest.mark.parametrize("adopts", [False, True])
async def test_a_lost_cluster_is_neither_retaken_nor_deleted_once_untagged(sim, azure, adopts):
    lost = await Lost().arrange(sim, azure, adoptExisting=adopts)

    await lost.look()
    assert lost.azure.writes(lost.before) == []
    assert lost.driver.plan.overall.reason == "OwnershipConflict"
    assert f"{TAKE_OVER_ANNOTATION}={lost.taker}" in lost.driver.plan.overall.message

    lost.driver.delete()
    assert await lost.driver.run()
    assert lost.azure.writes(lost.before) == []


async def test_a_lost_cluster_that_is_taken_back_is_owned_as_before(sim, azure):
    lost = await Lost().arrange(sim, azure)
    lost.manifest.control_plane["metadata"]["annotations"] = {TAKE_OVER_ANNOTATION: lost.taker}
    lost.driver.signal()
    assert await lost.driver.run()
    assert lost.taker in lost.driver.state.ledger.former_owners

    lost.replace_tags()
    assert await lost.look()
    assert lost.owner() == lost.driver.state.ledger.owner

    lost.driver.delete()
    assert await lost.driver.run()
    assert lost.azure.resources() == {}
