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
from cluster_model.resources.resource_type import Role
from cluster_model.resources.types import with_role
from tests.support.activities.fixtures import cluster_body, failure_of, vnet_body

READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
POOL = {"properties": {"mode": "User", "count": 1}}
WINDOW = {"properties": {"timeInWeek": [{"day": "Sunday", "hourSlots": [1]}]}}


async def test_every_kind_is_created_read_and_deleted_without_errors(harness):
    subnet = harness.vnet.child(Kind.SUBNET, "nodes")
    member = harness.group.model_copy(update={"kind": Kind.FLEET_MEMBER, "names": ("fleet", "one")})
    link = {"name": "link", "properties": {"privateLinkServiceId": harness.cluster.id}}
    endpoint = {"subnet": {"id": subnet.id}, "privateLinkServiceConnections": [link]}
    identity = harness.group.child(Kind.IDENTITY, "app")
    trust = {"issuer": "https://issuer.example", "subject": "web", "audiences": ["azure"]}
    role = harness.group.child(Kind.ROLE_ASSIGNMENT, READER)
    grant = {"principalId": READER, "roleDefinitionId": f"/roleDefinitions/{READER}"}
    jump = harness.vnet.child(Kind.SUBNET, "AzureBastionSubnet")
    address = f"{harness.group.id}/providers/Microsoft.Network/publicIPAddresses/jump"
    attached = {"subnet": {"id": jump.id}, "publicIPAddress": {"id": address}}
    bodies = {
        harness.group: {"location": "eastus"},
        harness.vnet: vnet_body(),
        subnet: {"properties": {"addressPrefix": "10.240.0.0/16"}},
        harness.cluster: cluster_body(),
        harness.cluster.child(Kind.POOL, "work"): POOL,
        harness.cluster.child(Kind.MAINTENANCE, "default"): WINDOW,
        harness.cluster.child(Kind.EXTENSION, "flux"): {"properties": {"extensionType": "flux"}},
        harness.group.child(Kind.PRIVATE_ENDPOINT, "e1"): {
            "location": "eastus",
            "properties": endpoint,
        },
        member: {"properties": {"clusterResourceId": harness.cluster.id}},
        identity: {"location": "eastus"},
        identity.child(Kind.FEDERATED_CREDENTIAL, "web"): {"properties": trust},
        role.model_copy(update={"scope": identity.id}): {"properties": grant},
        harness.group.child(Kind.NAT_GATEWAY, "nat"): {"location": "eastus"},
        jump: {"properties": {"addressPrefix": "10.241.0.0/26"}},
        harness.group.child(Kind.BASTION, "jump"): {
            "location": "eastus",
            "properties": {"ipConfigurations": [{"name": "main", "properties": attached}]},
        },
    }
    assert {ref.kind for ref in bodies} == set(ROUTES) - set(with_role(Role.SELF_MANAGED))
    for ref, body in bodies.items():
        if ref is member:
            harness.sim.call("PUT", member.id.removesuffix("/members/one"), {"location": "eastus"})
        if ref is jump:
            static = {"publicIPAllocationMethod": "Static"}
            standard = {"location": "eastus", "sku": {"name": "Standard"}, "properties": static}
            harness.sim.call("PUT", address, standard)
        assert await harness.read(ref) is None
        assert live.has_succeeded((await harness.do(ref, Verb.PUT, body)).readings[0].body), ref
    for ref in reversed(bodies):
        assert (await harness.do(ref, Verb.DELETE)).readings == (Reading(ref=ref),)
        assert await harness.read(ref) is None
    assert [r for r in harness.requests() if r["status"] >= 400 and r["method"] != "GET"] == []
    assert harness.requests("GET", "/agentPools") == harness.requests("GET", "/subnets") == []
    (delete,) = harness.requests("DELETE", "/agentPools")
    assert delete["query"]["ignore-pod-disruption-budget"] == "false"


async def test_tags_stop_and_start(harness):
    harness.given_cluster()
    for ref in harness.group, harness.cluster:
        await harness.do(ref, Verb.TAG, {"tags": {"team": "a"}})
        assert live.tags(ref, await harness.read(ref)) == {"team": "a"}
    assert live.is_stopped((await harness.do(harness.cluster, Verb.STOP)).readings[0].body)
    assert not live.is_stopped((await harness.do(harness.cluster, Verb.START)).readings[0].body)


async def test_preview_changes_the_api_version_of_clusters_and_pools_only(harness):
    harness.given_cluster()
    harness.access = harness.access.model_copy(update={"preview": True})
    await harness.submit(harness.cluster.child(Kind.POOL, "work"), Verb.PUT, POOL)
    assert {r["query"]["api-version"] for r in harness.requests()} == {PREVIEW_API_VERSION}
    await harness.read(harness.cluster.child(Kind.MAINTENANCE, "default"))
    assert harness.requests()[-1]["query"]["api-version"] != PREVIEW_API_VERSION


async def test_a_lost_reply_is_uncertain_and_the_write_is_not_repeated(harness):
    harness.given_group()
    harness.fault("PUT", "managedClusters/demo$", drop=True, times=1)
    failure = await failure_of(harness.submit(harness.cluster, Verb.PUT, cluster_body(), "absent"))
    assert (failure.error_class, failure.refused) == (ErrorClass.TRANSIENT, False)
    again = await harness.submit(harness.cluster, Verb.PUT, cluster_body(), "absent")
    assert not again.sent
    assert again.readings[0].body["name"] == "demo"
    assert len(harness.requests("PUT")) == 1


@pytest.mark.parametrize(
    ("status", "code"), [(503, "Busy"), (409, "MissingSubscriptionRegistration")]
)
async def test_the_sdk_does_not_retry(harness, status, code):
    harness.fault("PUT", "/group$", status=status, code=code, retry_after=1)
    failure = await failure_of(harness.submit(harness.group, Verb.PUT, {"location": "x"}, "absent"))
    assert failure.code == code
    assert failure.request_id
    assert [request["method"] for request in harness.requests()] == ["GET", "PUT"]


async def test_a_create_cannot_overwrite_what_the_read_missed(harness):
    harness.given_cluster()
    harness.given(harness.vnet, vnet_body())
    for ref, body in (harness.cluster, cluster_body()), (harness.vnet, vnet_body()):
        harness.fault("GET", f"{ref.name}$", status=404, code="ResourceNotFound", times=1)
        failure = await failure_of(harness.submit(ref, Verb.PUT, body, "absent"))
        assert (failure.code, failure.error_class) == ("PreconditionFailed", ErrorClass.CONFLICT)


@pytest.mark.parametrize("kind", [Kind.VNET, Kind.GROUP])
async def test_of_two_creates_at_once_only_one_is_sent(harness, kind):
    harness.control(vnet_ignores_if_none_match=True)
    ref, body = harness.group, {"location": "eastus"}
    if kind is Kind.VNET:
        harness.given_group()
        ref, body = harness.vnet, vnet_body()
    creates = (harness.submit(ref, Verb.PUT, body | {"tags": {"by": n}}, "absent") for n in "ab")
    assert [each.sent for each in await asyncio.gather(*creates)] == [True, False]
    assert (await harness.read(ref))["tags"] == {"by": "a"}


async def test_a_busy_pool_blocks_the_cluster_but_not_its_siblings_or_a_deletion(harness):
    harness.given_cluster()
    harness.fault("PUT", "agentPools", hold=True)
    for name in "one", "two":
        assert (await harness.submit(harness.cluster.child(Kind.POOL, name), Verb.PUT, POOL)).sent
    assert not (await harness.submit(harness.cluster, Verb.TAG, {"tags": {}})).sent
    assert (await harness.submit(harness.cluster, Verb.DELETE)).sent


async def test_a_busy_cluster_blocks_its_children_until_aborted(harness):
    harness.given_cluster()
    harness.fault("PATCH", "demo$", hold=True)
    tagging = await harness.submit(harness.cluster, Verb.TAG, {"tags": {"a": "b"}})
    for kind, body in (Kind.POOL, POOL), (Kind.MAINTENANCE, WINDOW):
        blocked = await harness.submit(harness.cluster.child(kind, "default"), Verb.PUT, body)
        assert not blocked.sent
        assert blocked.readings[-1].ref == harness.cluster
    assert (await harness.do(harness.cluster, Verb.ABORT)).ended
    assert (await harness.wait(harness.cluster, tagging.operation)).failure
    assert (
        await failure_of(harness.submit(harness.cluster, Verb.ABORT))
    ).error_class is ErrorClass.CONFLICT


async def test_updating_a_network_keeps_its_subnets(harness):
    harness.given_group()
    harness.given(harness.vnet, vnet_body("theirs"))
    await harness.do(harness.vnet, Verb.PUT, vnet_body() | {"tags": {"a": "b"}})
    assert list(live.subnets_of(harness.requests("PUT")[0]["body"])) == ["theirs"]


def test_a_subnets_users_are_truncated_with_foreign_ones_first():
    users = [{"id": f"/subscriptions/s/resourceGroups/MC_x/{n}"} for n in range(500)]
    foreign = {"id": "/subscriptions/s/resourceGroups/theirs/nic"}
    subnet = {"name": "a", "properties": {"ipConfigurations": [*users, foreign]}}
    short = subnets.shorten(Kind.VNET, {"properties": {"subnets": [subnet]}})
    assert live.subnets_of(short)["a"]["properties"] == {
        "ipConfigurations": [foreign, *users[:19]],
        "ipConfigurationCount": 501,
    }
    assert live.subnets_of(subnets.writable(Kind.VNET, short))["a"]["properties"] == {}


@pytest.mark.parametrize("node_group", ["demo-nodes", "MC_demo"])
def test_truncating_a_subnets_users_hides_no_resource_group(node_group):
    groups = [node_group, node_group.upper()] * 15 + ["MC_other"] * 5
    users = [{"id": f"/subscriptions/s/resourceGroups/{g}/{n}"} for n, g in enumerate(groups)]
    short = subnets.shorten(Kind.SUBNET, {"properties": {"ipConfigurations": users}})
    kept = live.prop(short, "ipConfigurations")
    assert (kept[:2], len(kept)) == ([users[0], users[30]], 20)


async def test_a_failure_is_found_with_or_without_the_operation(harness):
    harness.given_cluster()
    harness.fault("PUT", "agentPools", fail="Wrapper", message='Code="AllocationFailed"')
    pool = harness.cluster.child(Kind.POOL, "work")
    for waited in await harness.do(pool, Verb.PUT, POOL), await harness.wait(pool):
        assert live.has_failed(waited.readings[0].body)
        assert (waited.failure.code, waited.failure.error_class) == (
            "AllocationFailed",
            ErrorClass.SLOW_RETRY,
        )


async def test_a_group_that_cannot_be_deleted_says_why(harness):
    harness.given_group()
    harness.fault("DELETE", "/group$", fail="ResourceGroupDeletionBlocked")
    assert (
        await harness.do(harness.group, Verb.DELETE)
    ).failure.code == "ResourceGroupDeletionBlocked"


async def test_a_wait_retries_transient_errors(harness):
    harness.given_group()
    submitted = await harness.submit(harness.cluster, Verb.PUT, cluster_body())
    harness.fault("GET", "demo$", status=502, times=2)
    harness.fault("GET", "/operations/", status=502, times=1)
    waited = await harness.wait(harness.cluster, submitted.operation)
    assert (waited.ended, waited.failure) == (True, None)
    assert [r["status"] for r in harness.requests("GET", "/operations/")] == [502, 200]


async def test_a_wait_outlasts_an_idle_resource_while_its_operation_runs(harness, monkeypatch):
    harness.given_cluster()
    harness.fault("PUT", "agentPools", hold=True)
    running = await harness.submit(harness.cluster.child(Kind.POOL, "work"), Verb.PUT, POOL)
    monkeypatch.setattr("activities.resources.wait.MAX_WAIT_SECONDS", 0.7)
    assert not (await harness.wait(harness.pool, running.operation)).ended


async def test_an_expired_operation_falls_back_to_the_resource_state(harness):
    harness.given_group()
    harness.fault("GET", "/operations/", status=404, code="NotFound")
    waited = await harness.do(harness.cluster, Verb.PUT, cluster_body())
    assert (waited.ended, waited.failure) == (True, None)


async def test_a_wait_on_a_pool_reports_its_deleted_cluster(harness):
    waited = await harness.wait(harness.pool)
    assert waited.readings == (Reading(ref=harness.pool), Reading(ref=harness.cluster))


async def test_many_waiting_pools_share_one_poll(harness):
    names = [f"p{number}" for number in range(99)]
    harness.given_cluster(names)
    pools = [harness.cluster.child(Kind.POOL, name) for name in names]
    results = await asyncio.gather(*map(harness.wait, pools))
    assert [waited.readings[0].ref for waited in results] == pools
    assert len(harness.requests()) == 1


@pytest.mark.parametrize("kind", [Kind.CLUSTER, Kind.POOL, Kind.VNET])
async def test_an_update_loses_to_a_change_made_after_its_read(harness, monkeypatch, kind):
    harness.given_cluster()
    harness.given(harness.vnet, vnet_body())
    ref, update, concurrent = {
        Kind.CLUSTER: (harness.cluster, cluster_body(), cluster_body() | {"tags": {"a": "b"}}),
        Kind.POOL: (harness.pool, {"properties": {"count": 3}}, {"properties": {"count": 4}}),
        Kind.VNET: (harness.vnet, vnet_body(), vnet_body("theirs")),
    }[kind]

    async def write_first(self, scopes, *, urgent):
        if scopes[-1].limit.name == "ARM writes":
            harness.given(ref, concurrent)

    monkeypatch.setattr("activities.arm.rate_limits.RateLimiter.acquire", write_first)
    failure = await failure_of(harness.submit(ref, Verb.PUT, update))
    assert (failure.code, failure.error_class) == ("PreconditionFailed", ErrorClass.CONFLICT)


async def test_a_limit_lowers_an_entrys_own_version_too(harness):
    harness.given_cluster()
    await harness.configure(max_api_versions=("Microsoft.ContainerService=2025-01-01",))
    own_version = (harness.pool.kind, "2025-08-01")
    harness.access = harness.access.model_copy(update={"own_version": own_version})
    await harness.do(harness.pool, body={"properties": {"count": 3}})
    assert [each["api_version"] for each in harness.requests("PUT")] == ["2025-01-01"]


@pytest.mark.parametrize(
    ("own", "read_with"), [("2024-11-30", "2024-11-30"), ("2018-11-30", "2023-01-31")]
)
async def test_a_resource_is_read_with_its_entrys_version_if_that_is_newer(harness, own, read_with):
    harness.given_group()
    ref = harness.group.child(Kind.IDENTITY, "app")
    harness.access = harness.access.model_copy(update={"own_version": (ref.kind, own)})
    submitted = await harness.submit(ref, Verb.PUT, {"location": "eastus"})
    assert submitted.readings[0].body == await harness.read(ref)
    versions = {(each["method"], each["api_version"]) for each in harness.requests(None, "/app")}
    assert versions == {("PUT", own), ("GET", read_with)}
