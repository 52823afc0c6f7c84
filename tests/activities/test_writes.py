"""Submit and Wait, for every kind of resource."""

import asyncio

import pytest

from activities.arm.routes import PREVIEW_API_VERSION, ROUTES
from activities.resources import subnets
from cluster_model.contract.calls import Verb
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources import live
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind
from tests.activities.conftest import cluster_body, failure_of, vnet_body

POOL = {"properties": {"mode": "User", "count": 1}}
WINDOW = {"properties": {"timeInWeek": [{"day": "Sunday", "hourSlots": [1]}]}}


async def test_every_kind_is_created_read_and_deleted_with_no_refusal(world):
    subnet = world.vnet.child(Kind.SUBNET, "nodes")
    member = world.group.model_copy(update={"kind": Kind.FLEET_MEMBER, "names": ("fleet", "one")})
    link = {"name": "link", "properties": {"privateLinkServiceId": world.cluster.id}}
    endpoint = {"subnet": {"id": subnet.id}, "privateLinkServiceConnections": [link]}
    bodies = {
        world.group: {"location": "eastus"},
        world.vnet: vnet_body(),
        subnet: {"properties": {"addressPrefix": "10.240.0.0/16"}},
        world.cluster: cluster_body(),
        world.cluster.child(Kind.POOL, "work"): POOL,
        world.cluster.child(Kind.MAINTENANCE, "default"): WINDOW,
        world.cluster.child(Kind.EXTENSION, "flux"): {"properties": {"extensionType": "flux"}},
        world.group.child(Kind.PRIVATE_ENDPOINT, "e1"): {
            "location": "eastus",
            "properties": endpoint,
        },
        member: {"properties": {"clusterResourceId": world.cluster.id}},
    }
    assert {ref.kind for ref in bodies} == set(ROUTES) == set(Kind)
    for ref, body in bodies.items():
        if ref is member:
            world.sim.call("PUT", member.id.removesuffix("/members/one"), {"location": "eastus"})
        assert await world.read(ref) is None
        assert live.has_succeeded((await world.do(ref, Verb.PUT, body)).readings[0].body), ref
    for ref in reversed(bodies):
        assert (await world.do(ref, Verb.DELETE)).readings == (Reading(ref=ref),)
        assert await world.read(ref) is None
    assert [r for r in world.requests() if r["status"] >= 400 and r["method"] != "GET"] == []
    assert world.requests("GET", "/agentPools") == world.requests("GET", "/subnets") == []
    (delete,) = world.requests("DELETE", "/agentPools")
    assert delete["query"]["ignore-pod-disruption-budget"] == "false"


async def test_tags_stop_and_start(world):
    world.given_cluster()
    for ref in world.group, world.cluster:
        await world.do(ref, Verb.TAG, {"tags": {"team": "a"}})
        assert live.tags(ref, await world.read(ref)) == {"team": "a"}
    assert live.is_stopped((await world.do(world.cluster, Verb.STOP)).readings[0].body)
    assert not live.is_stopped((await world.do(world.cluster, Verb.START)).readings[0].body)


async def test_preview_changes_the_api_version_of_clusters_and_pools_only(world):
    world.given_cluster()
    world.access = world.access.model_copy(update={"preview": True})
    await world.submit(world.cluster.child(Kind.POOL, "work"), Verb.PUT, POOL)
    assert {r["query"]["api-version"] for r in world.requests()} == {PREVIEW_API_VERSION}
    await world.read(world.cluster.child(Kind.MAINTENANCE, "default"))
    assert world.requests()[-1]["query"]["api-version"] != PREVIEW_API_VERSION


async def test_a_lost_reply_is_uncertain_and_the_write_is_not_repeated(world):
    world.given_group()
    world.fault("PUT", "managedClusters/demo$", drop=True, times=1)
    failure = await failure_of(world.submit(world.cluster, Verb.PUT, cluster_body(), "absent"))
    assert (failure.error_class, failure.refused) == (ErrorClass.TRANSIENT, False)
    again = await world.submit(world.cluster, Verb.PUT, cluster_body(), "absent")
    assert not again.sent
    assert again.readings[0].body["name"] == "demo"
    assert len(world.requests("PUT")) == 1


@pytest.mark.parametrize(
    ("status", "code"), [(503, "Busy"), (409, "MissingSubscriptionRegistration")]
)
async def test_the_sdk_repeats_nothing(world, status, code):
    world.fault("PUT", "/group$", status=status, code=code, retry_after=1)
    failure = await failure_of(world.submit(world.group, Verb.PUT, {"location": "x"}, "absent"))
    assert failure.code == code
    assert failure.request_id
    assert [request["method"] for request in world.requests()] == ["GET", "PUT"]


async def test_a_create_cannot_overwrite_what_the_read_missed(world):
    world.given_cluster()
    world.given(world.vnet, vnet_body())
    for ref, body in (world.cluster, cluster_body()), (world.vnet, vnet_body()):
        world.fault("GET", f"{ref.name}$", status=404, code="ResourceNotFound", times=1)
        failure = await failure_of(world.submit(ref, Verb.PUT, body, "absent"))
        assert (failure.code, failure.error_class) == ("PreconditionFailed", ErrorClass.CONFLICT)


async def test_a_busy_pool_holds_the_cluster_but_not_its_siblings_or_a_deletion(world):
    world.given_cluster()
    world.fault("PUT", "agentPools", hold=True)
    for name in "one", "two":
        assert (await world.submit(world.cluster.child(Kind.POOL, name), Verb.PUT, POOL)).sent
    assert not (await world.submit(world.cluster, Verb.TAG, {"tags": {}})).sent
    assert (await world.submit(world.cluster, Verb.DELETE)).sent


async def test_a_busy_cluster_holds_its_children_until_aborted(world):
    world.given_cluster()
    world.fault("PATCH", "demo$", hold=True)
    tagging = await world.submit(world.cluster, Verb.TAG, {"tags": {"a": "b"}})
    for kind, body in (Kind.POOL, POOL), (Kind.MAINTENANCE, WINDOW):
        held = await world.submit(world.cluster.child(kind, "default"), Verb.PUT, body)
        assert not held.sent
        assert held.readings[-1].ref == world.cluster
    assert (await world.do(world.cluster, Verb.ABORT)).ended
    assert (await world.wait(world.cluster, tagging.operation)).failure
    assert (
        await failure_of(world.submit(world.cluster, Verb.ABORT))
    ).error_class is ErrorClass.CONFLICT


async def test_updating_a_network_keeps_its_subnets(world):
    world.given_group()
    world.given(world.vnet, vnet_body("theirs"))
    await world.do(world.vnet, Verb.PUT, vnet_body() | {"tags": {"a": "b"}})
    assert list(live.subnets_of(world.requests("PUT")[0]["body"])) == ["theirs"]


def test_a_subnets_users_are_cut_with_foreign_ones_first():
    users = [{"id": f"/subscriptions/s/resourceGroups/MC_x/{n}"} for n in range(500)]
    foreign = {"id": "/subscriptions/s/resourceGroups/theirs/nic"}
    subnet = {"name": "a", "properties": {"ipConfigurations": [*users, foreign]}}
    short = subnets.shorten(Kind.VNET, {"properties": {"subnets": [subnet]}})
    assert live.subnets_of(short)["a"]["properties"] == {
        "ipConfigurations": [foreign, *users[:19]],
        "ipConfigurationCount": 501,
    }
    assert live.subnets_of(subnets.writable(Kind.VNET, short))["a"]["properties"] == {}


@pytest.mark.parametrize("ours", ["demo-nodes", "MC_demo"])
def test_cutting_a_subnets_users_hides_no_resource_group(ours):
    groups = [ours, ours.upper()] * 15 + ["MC_other"] * 5
    users = [{"id": f"/subscriptions/s/resourceGroups/{g}/{n}"} for n, g in enumerate(groups)]
    short = subnets.shorten(Kind.SUBNET, {"properties": {"ipConfigurations": users}})
    kept = live.prop(short, "ipConfigurations")
    assert (kept[:2], len(kept)) == ([users[0], users[30]], 20)


async def test_a_failure_is_found_with_or_without_the_operation(world):
    world.given_cluster()
    world.fault("PUT", "agentPools", fail="Wrapper", message='Code="AllocationFailed"')
    pool = world.cluster.child(Kind.POOL, "work")
    for waited in await world.do(pool, Verb.PUT, POOL), await world.wait(pool):
        assert live.has_failed(waited.readings[0].body)
        assert (waited.failure.code, waited.failure.error_class) == (
            "AllocationFailed",
            ErrorClass.SLOW_RETRY,
        )


async def test_a_group_that_cannot_be_deleted_says_why(world):
    world.given_group()
    world.fault("DELETE", "/group$", fail="ResourceGroupDeletionBlocked")
    assert (await world.do(world.group, Verb.DELETE)).failure.code == "ResourceGroupDeletionBlocked"


async def test_a_wait_rides_out_passing_errors(world):
    world.given_group()
    submitted = await world.submit(world.cluster, Verb.PUT, cluster_body())
    world.fault("GET", "demo$", status=502, times=2)
    world.fault("GET", "/operations/", status=502, times=1)
    waited = await world.wait(world.cluster, submitted.operation)
    assert (waited.ended, waited.failure) == (True, None)
    assert [r["status"] for r in world.requests("GET", "/operations/")] == [502, 200]


async def test_a_resource_at_rest_has_not_ended_while_its_operation_runs(world, monkeypatch):
    world.given_cluster()
    world.fault("PUT", "agentPools", hold=True)
    running = await world.submit(world.cluster.child(Kind.POOL, "work"), Verb.PUT, POOL)
    monkeypatch.setattr("activities.resources.wait.TURN_SECONDS", 0.7)
    assert not (await world.wait(world.pool, running.operation)).ended


async def test_an_expired_operation_leaves_the_state_to_decide(world):
    world.given_group()
    world.fault("GET", "/operations/", status=404, code="NotFound")
    waited = await world.do(world.cluster, Verb.PUT, cluster_body())
    assert (waited.ended, waited.failure) == (True, None)


async def test_a_pool_whose_cluster_vanished_says_so(world):
    waited = await world.wait(world.pool)
    assert waited.readings == (Reading(ref=world.pool), Reading(ref=world.cluster))


async def test_many_waiting_pools_share_one_poll(world):
    names = [f"p{number}" for number in range(99)]
    world.given_cluster(names)
    pools = [world.cluster.child(Kind.POOL, name) for name in names]
    results = await asyncio.gather(*map(world.wait, pools))
    assert [waited.readings[0].ref for waited in results] == pools
    assert len(world.requests()) == 1


@pytest.mark.parametrize("kind", [Kind.CLUSTER, Kind.POOL, Kind.VNET])
async def test_an_update_loses_to_a_change_made_after_its_read(world, monkeypatch, kind):
    world.given_cluster()
    world.given(world.vnet, vnet_body())
    ref, ours, theirs = {
        Kind.CLUSTER: (world.cluster, cluster_body(), cluster_body() | {"tags": {"a": "b"}}),
        Kind.POOL: (world.pool, {"properties": {"count": 3}}, {"properties": {"count": 4}}),
        Kind.VNET: (world.vnet, vnet_body(), vnet_body("theirs")),
    }[kind]

    async def cut_in(self, scopes, *, urgent):
        if scopes[-1].limit.name == "ARM writes":
            world.given(ref, theirs)

    monkeypatch.setattr("activities.arm.rate_limits.Budgets.spend", cut_in)
    failure = await failure_of(world.submit(ref, Verb.PUT, ours))
    assert (failure.code, failure.error_class) == ("PreconditionFailed", ErrorClass.CONFLICT)
