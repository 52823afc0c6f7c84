"""A rotation under a disruption budget that lets pods go slowly, or no longer at all."""

import random

import pytest

from azure_sim.kube import workloads
from cluster_model.contract import calls
from tests.support.manifests import Manifest
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver

PODS = 18
"""More than the number of tries after which any failure stalls."""


class Budgeted(Driver):
    """Its budget lets one pod off pool0 in every so many drain attempts, `evictions` times."""

    every, evictions = 1, 0
    _attempts, _may_evict = 0, False

    def is_blocked(self, cluster, pod):
        if pod["app"] != "app" or "-pool0-" not in pod["node"]:
            return False
        blocked, self._may_evict = not self._may_evict, False
        return blocked

    async def _carry_out(self, step):
        if step.signature is calls.DRAIN:
            self._attempts += 1
            self._may_evict = self.evictions > 0 and self._attempts % self.every == 0
            self.evictions -= self._may_evict
        return await super()._carry_out(step)


@pytest.fixture
async def rotating(sim, azure, monkeypatch):
    subscription = subscription_in(sim)
    manifest = Manifest("team", subscription.id, pools={"pool0": {"replacementPolicy": "Rotate"}})
    driver = Budgeted(sim, azure, manifest, random.Random(1))
    assert await driver.run()
    subscription.patch(f"/_sim{subscription.pool_id('pool0')}", {"pods": PODS})
    monkeypatch.setattr(workloads, "is_blocked", driver.is_blocked)
    manifest.pools["pool0"]["spec"]["sku"] = "Standard_D4s_v3"
    driver.signal()
    return driver


def stalls(driver):
    return [*driver.events("DrainBlocked"), *driver.events("DrainUnfinished")]


@pytest.mark.parametrize("every", [1, 3])
async def test_a_drain_that_makes_progress_never_stalls(rotating, every):
    rotating.every, rotating.evictions = every, PODS

    assert await rotating.run(), rotating.unfinished()

    assert rotating.evictions == 0
    assert stalls(rotating) == []


async def test_a_drain_that_stops_making_progress_stalls(rotating):
    rotating.evictions = 3

    await rotating.run(turns=90)

    assert rotating.evictions == 0
    assert "disruption budget" in stalls(rotating)[0]
