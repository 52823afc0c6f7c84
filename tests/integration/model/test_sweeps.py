"""A sweep wakes the clusters that have changed, and no other, with few reads of Azure."""

import asyncio
import random
from collections import Counter

import pytest
from prometheus_client import REGISTRY

from activities.sweep.fleet import sweep
from cluster_model.contract import calls
from cluster_model.contract.sweeps import Passes
from cluster_model.engine.state import reducer
from cluster_model.engine.state.watch import watch_of
from cluster_model.nested import merged
from cluster_model.resources.resource_type import Kind
from tests.support.manifests import Manifest
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver

NAMES = ("one", "two", "three")
CLUSTERS = "/providers/Microsoft.ContainerService/managedClusters$"


class Fleet:
    """Converged clusters that share a subscription and an identity."""

    def __init__(self, sim, connection):
        self.sim, self.connection, self.azure = sim, connection, subscription_in(sim)
        self.drivers = {}

    async def add(self, name, identity_of=None):
        manifest = Manifest("team", self.azure.id, name)
        manifest.control_plane["metadata"]["annotations"] = {
            "aksflow.io/drift-check-seconds": "300"
        }
        if identity_of:
            manifest.identity, manifest.secret = identity_of.identity, identity_of.secret
            reference = identity_of.control_plane["spec"]["identityRef"]
            manifest.control_plane["spec"]["identityRef"] = reference
        self.drivers[name] = Driver(self.sim, self.connection, manifest, random.Random(1))
        assert await self.drivers[name].run()
        return manifest

    def watches(self):
        """Without the kubeconfigs, for which these drivers write no Secrets."""
        for driver in self.drivers.values():
            watch = watch_of(driver.state, driver.replan())
            kept = [each for each in watch.checks if each.activity != calls.WRITE_KUBECONFIGS.name]
            yield watch.model_copy(update={"checks": kept})

    async def sweep(self, number=None, seconds=60):
        """Makes one pass, or only the checks of every pass. Returns the steps woken, by cluster."""
        watches, woken = list(self.watches()), {}
        if number is None:
            watches = [
                watch.model_copy(update={"checks": [c for c in watch.checks if c.every == 1]})
                for watch in watches
            ]

        async def wake(key, steps):
            assert key.name not in woken
            woken[key.name] = steps
            reducer.on_drift(self.drivers[key.name].state, steps)

        passes = Passes(seconds=300, first=number or 0, last=number or 0)
        before = len(self.azure.requests())
        self.swept = await sweep(self.connection, None, watches, passes, wake, seconds)
        self.reads = [request.path.rpartition("/")[2] for request in self.azure.requests(before)]
        assert self.azure.writes(before) == []
        return woken

    async def sweep_for_two_hours(self):
        """Returns how often each cluster was woken."""
        woken, self.total_reads = Counter(), 0
        for number in range(1, 25):
            woken.update(list(await self.sweep(number)))
            self.total_reads += len(self.reads)
            await self.settle()
        return woken

    async def settle(self):
        for driver in self.drivers.values():
            assert await driver.run()

    def change(self, path, patch):
        self.sim.finish(self.sim.call("PUT", path, merged(self.azure.get(path), patch)))


@pytest.fixture
async def fleet(sim, azure):
    fleet = Fleet(sim, azure)
    first = await fleet.add(NAMES[0])
    for name in NAMES[1:]:
        await fleet.add(name, identity_of=first)
    return fleet


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"aksflow_{name}_total", labels) or 0


async def test_clusters_at_rest_have_no_timer_and_cost_only_the_lists(fleet):
    fleet.azure.configure(shuffle_lists=True)
    assert [driver.plan.wake_at for driver in fleet.drivers.values()] == [None] * 3
    assert await fleet.sweep() == {}
    assert set(fleet.reads) == {"resourcegroups", "virtualNetworks", "managedClusters"}
    assert fleet.swept.read_one_by_one == 0

    lists = len(fleet.reads)
    assert await fleet.sweep_for_two_hours() == {}
    assert (fleet.total_reads - 24 * lists) / (24 * len(NAMES)) < 0.8


async def test_only_a_changed_cluster_is_woken_and_only_once(fleet):
    fleet.change(fleet.azure.pool_id("pool1", "two"), {"properties": {"count": 7}})
    fleet.azure.patch(fleet.azure.group_id("three"), {"tags": {}})
    assert await fleet.sweep() == {"two": ("read",), "three": ("read",)}
    await fleet.settle()
    assert fleet.azure.get(fleet.azure.pool_id("pool1", "two"))["properties"]["count"] != 7
    assert await fleet.sweep() == {}


async def test_a_cluster_that_is_gone_is_woken(fleet):
    fleet.sim.finish(fleet.sim.call("DELETE", fleet.azure.cluster_id("one")))
    assert list(await fleet.sweep()) == ["one"]


@pytest.mark.parametrize(
    ("effect", "failures"),
    [
        ({"status": 403, "code": "AuthorizationFailed"}, 1),
        ({"status": 500}, 1),
        ({"empty": True}, 0),
    ],
    ids=["not permitted", "failing", "filtered"],
)
async def test_without_a_list_each_cluster_is_read(fleet, effect, failures):
    fleet.azure.fault("GET", CLUSTERS, times=None, **effect)
    before = metric("sweeps", outcome="failed"), metric("sweep_fallbacks")
    assert await fleet.sweep() == {}
    assert set(NAMES) <= set(fleet.reads)
    after = metric("sweeps", outcome="failed"), metric("sweep_fallbacks")
    assert after == (before[0] + failures, before[1] + len(NAMES))

    fleet.change(fleet.azure.pool_id("pool0", "one"), {"properties": {"count": 7}})
    assert list(await fleet.sweep()) == ["one"]


async def test_a_cluster_that_cannot_be_read_is_woken_to_report_that(fleet):
    fleet.azure.fault("GET", "/managedClusters(/two)?$", times=None, status=403, code="Denied")
    assert await fleet.sweep() == {"two": ("read",)}


async def test_clusters_that_a_pass_has_no_time_for_check_themselves(fleet, monkeypatch):
    async def hang(*_):
        await asyncio.Event().wait()

    monkeypatch.setattr("activities.sweep.fleet.list_resources", hang)
    assert await fleet.sweep(seconds=0.01) == dict.fromkeys(NAMES, ("read",))
    assert fleet.swept.read_one_by_one == len(NAMES)


async def test_one_identity_never_reads_for_another(fleet):
    other = await fleet.add("four")
    before = len(fleet.azure.requests())
    assert await fleet.sweep() == {}
    own = [r.path for r in fleet.azure.requests(before) if r.client_id == other.client_id]
    assert [path.rpartition("/")[2] for path in own] == ["four"] * 3


async def test_what_no_list_shows_is_found_by_a_slower_check(fleet):
    driver = fleet.drivers["one"]
    pool = driver.state.desired.primary.cluster.ref.child(Kind.POOL, "pool0")
    fleet.azure.control("PATCH", pool.id, {"in_load_balancer": False})
    (role,) = (key for key in fleet.azure.resources() if "/two/" in key and "/roleassign" in key)
    fleet.azure.delete(role)

    assert await fleet.sweep() == {}
    woken = Counter()
    for number in range(1, 25):
        woken.update(
            step.partition(":")[0]
            for steps in (await fleet.sweep(number)).values()
            for step in steps
        )
    assert woken == {"read": 2, "subnet-access": 1}
    await fleet.drivers["two"].run()
    assert role in fleet.azure.resources()


async def test_a_paused_cluster_is_not_swept(fleet):
    manifest = await fleet.add("four")
    manifest.cluster["spec"]["paused"] = True
    driver = fleet.drivers["four"]
    driver.signal()
    assert watch_of(driver.state, driver.replan()) is None
