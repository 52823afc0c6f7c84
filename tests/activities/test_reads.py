"""Observe, Survey, FindNodes, GrantSubnet and ListGroup."""

import asyncio

import pytest

from activities.aks.load_balancer import membership_condition
from activities.aks.nodes import find_nodes
from activities.aks.region import get_region_capabilities, parse_size
from activities.aks.roles import covers, grant_subnet
from activities.observe import observe
from activities.resources.groups import list_group
from cluster_model.contract.calls import (
    FindNodes,
    GetRegionCapabilities,
    GrantSubnet,
    ListGroup,
    NodeQuery,
    Observe,
)
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.report import Nodes
from cluster_model.resources.refs import Kind, Ref
from tests.activities.conftest import NODE_GROUP, failure_of, vnet_body

SIZE = "standard_d2s_v3"
PRINCIPAL = "11111111-1111-1111-1111-111111111111"


def query(world, count=2, **more):
    return NodeQuery(pool=world.pool, node_group=NODE_GROUP, count=count, **more)


def nodes(world, count=2, **more):
    return find_nodes(
        world.azure, FindNodes(access=world.access, query=query(world, count, **more))
    )


def region(world, **wanted):
    return get_region_capabilities(
        world.azure,
        GetRegionCapabilities(access=world.access, subscription=world.subscription, **wanted),
    )


@pytest.mark.parametrize(
    ("status", "code"), [(404, "SubscriptionNotFound"), (403, "X"), (500, "X")]
)
async def test_an_error_is_not_absence(world, status, code):
    world.fault("GET", "demo$", status=status, code=code)
    call = Observe(access=world.access, refs=(world.group, world.cluster))
    assert (await failure_of(observe(world.azure, call))).code == code


async def test_absence_is_not_remembered(world):
    assert await world.read(world.group) is None
    world.given_group()
    assert await world.read(world.group)


@pytest.mark.parametrize("name", ["..", ".", "", "a/b", "a\\b"])
@pytest.mark.parametrize("field", ["group", "subscription"])
async def test_a_name_that_would_leave_its_segment_is_refused(world, field, name):
    failure = await failure_of(world.read(world.cluster.model_copy(update={field: name})))
    assert (failure.code, failure.error_class) == ("InvalidName", ErrorClass.INVALID_SPEC)


@pytest.mark.parametrize("kind", [Kind.MAINTENANCE, Kind.EXTENSION])
async def test_odd_names_stay_in_the_path(world, kind):
    name = "a b?x=1#{y}%2E"
    await world.read(world.cluster.child(kind, name))
    (request,) = world.requests()
    assert request["path"].endswith(f"/{name}")
    assert list(request["query"]) == ["api-version"]


async def test_nodes_are_listed_whole_across_pages(world):
    world.given_cluster()
    world.given(world.pool, {"properties": {"count": 250}})
    found = await nodes(world, 250)
    assert len(set(found.provider_ids())) == 250
    assert f"/resourceGroups/{NODE_GROUP.lower()}/providers/" in found.provider_ids()[0]
    assert found.in_load_balancer.status == "True"
    assert len(world.requests("GET", "/virtualMachines")) > 2


async def test_an_empty_scale_set_list_falls_back_on_machines(world):
    world.given_cluster()
    expected = await nodes(world)
    world.fault("GET", "virtualMachineScaleSets$", empty=True)
    assert await nodes(world) == expected
    world.fault("GET", "machines$", empty=True)
    failure = await failure_of(nodes(world))
    assert (failure.code, failure.error_class) == ("NodesNotFound", ErrorClass.SLOW_RETRY)
    assert NODE_GROUP in failure.message
    assert "machines" in failure.message


async def test_a_stale_count_is_confirmed_against_the_cluster(world):
    world.given_cluster()
    assert (await nodes(world, 5)).count == 2
    assert world.requests("GET", "/machines") == []


async def test_no_nodes_needs_no_call(world):
    assert await nodes(world, 0, load_balancer=False) == Nodes()
    assert world.requests() == []


async def test_the_load_balancer_is_read_each_time(world):
    world.given_cluster()
    world.control(world.pool, in_load_balancer=False)
    missing = (await nodes(world)).in_load_balancer
    assert missing.status == "False"
    assert "pool system" in missing.message
    assert "backend pool kubernetes" in missing.message
    world.control(world.pool, in_load_balancer=True)
    assert (await nodes(world)).in_load_balancer.status == "True"
    world.fault("GET", "loadBalancers", status=403)
    assert (await nodes(world)).in_load_balancer.status == "Unknown"


def test_a_backend_pool_of_addresses_is_matched_by_node_name():
    addresses = {"loadBalancerBackendAddresses": [{"name": "aks-a-1-vmss000010"}]}
    balancer = {
        "properties": {"backendAddressPools": [{"name": "kubernetes", "properties": addresses}]}
    }
    assert (
        membership_condition(balancer, "a", Nodes(scale_sets={"/x/aks-a-1-vmss": ("36",)})).status
        == "True"
    )
    assert (
        membership_condition(balancer, "a", Nodes(scale_sets={"/x/aks-a-1-vmss": ("10",)})).status
        == "False"
    )


async def test_a_drift_check_spares_the_shared_aks_budgets_and_skips_partial_nodes(world):
    world.given_cluster()
    call = Observe(access=world.access, refs=(world.cluster,), nodes=(query(world, 0),))
    assert (await observe(world.azure, call)).nodes[world.pool.key].count == 2
    world.fault("GET", "virtualMachines$", empty=True)
    assert (await observe(world.azure, call)).nodes == {}
    drawn = {bucket for request in world.requests() for bucket in request["bucket"]}
    assert {bucket for bucket in drawn if bucket.startswith("aks")} == {"aks-get-cluster"}


async def test_a_survey_remembers_only_what_says_yes(world):
    await world.configure(azure_speed=1)
    world.control(quotas={"cores": 10}, restricted_sizes=["Standard_D4s_v3"])
    for _ in range(2):
        found = await region(world, versions=True, sizes=(SIZE.upper(),))
    assert "1.34.0" in found.versions["1.33.9"]
    assert (found.sizes[SIZE].vcpus, found.sizes[SIZE].zones) == (2, ("1", "2", "3"))
    assert set(found.quotas) == {"cores", "lowprioritycores", found.sizes[SIZE].family.lower()}
    assert found.quotas["cores"].limit == 10
    assert len(world.requests("GET", "kubernetesVersions")) == 1
    assert len(world.requests("GET", "usages")) == 2

    unready_nodes = await region(world, sizes=("Standard_D4s_v3", "Nonsense"))
    assert [size.offered for size in unready_nodes.sizes.values()] == [False, False]
    world.control(restricted_sizes=[])
    assert (await region(world, sizes=("Standard_D4s_v3",))).sizes["standard_d4s_v3"].offered


async def test_cached_region_capabilities_expire(world):
    await region(world, versions=True)
    world.control(versions=["1.33.2"])
    await asyncio.sleep(world.azure.scaled(61))
    assert list((await region(world, versions=True)).versions) == ["1.33.2"]


async def test_cached_region_capabilities_are_not_shared_between_identities(world):
    await world.configure(azure_speed=1)
    await region(world, versions=True)
    world.use(name="other")
    await region(world, versions=True)
    assert len(world.requests("GET", "kubernetesVersions")) == 2


@pytest.mark.parametrize("effect", [{"status": 403}, {"empty": True}])
async def test_a_survey_that_cannot_see_blocks_nothing(world, effect):
    world.fault("GET", "", **effect)
    found = await region(world, versions=True, sizes=(SIZE,))
    assert (found.versions, found.sizes, found.quotas) == (None, None, {})


async def test_only_versions_are_worth_a_retry(world):
    world.fault("GET", "", status=503)
    assert (await region(world, sizes=(SIZE,))).sizes is None
    assert (await failure_of(region(world, versions=True))).error_class is ErrorClass.TRANSIENT


def test_a_restricted_zone_is_not_offered():
    sku = {
        "locationInfo": [{"location": "EastUS", "zones": ["3", "1", "2"]}],
        "restrictions": [{"type": "Zone", "restrictionInfo": {"zones": ["2"]}}],
    }
    size = parse_size(sku, "eastus")
    assert (size.offered, size.zones) == (True, ("1", "3"))


async def test_a_subnet_is_granted_once_and_only_if_allowed(world):
    world.given_group()
    world.given(world.vnet, vnet_body("nodes"))

    async def state(may_grant):
        subnet = world.vnet.child(Kind.SUBNET, "nodes")
        call = GrantSubnet(
            access=world.access, subnet=subnet, principal_id=PRINCIPAL, may_grant=may_grant
        )
        return (await grant_subnet(world.azure, call)).state

    assert await state(False) == "Missing"
    world.control(denied_actions=["Microsoft.Authorization/*/write"])
    assert await state(True) == "Missing"
    world.control(denied_actions=["Microsoft.Authorization/*"])
    assert await state(True) == "Unknown"
    world.control(denied_actions=[])
    assert [await state(True), await state(True), await state(False)] == ["Granted"] * 3
    assert [request["status"] for request in world.requests("PUT")] == [403, 403, 201]
    world.fault("GET", "roleAssignments", empty=True)
    world.fault("PUT", "roleAssignments", status=409, code="RoleAssignmentExists")
    assert await state(True) == "Granted"


@pytest.mark.parametrize(
    ("scope", "role", "expected"),
    [
        ("/subscriptions/s/resourceGroups/GG", "b24988ac-6180-42a0-ab88-20f7382dd24c", True),
        ("/", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", True),
        ("/subscriptions/s/resourceGroups/g", "b24988ac-6180-42a0-ab88-20f7382dd24c", False),
        ("/subscriptions/s", "acdd72a7-3385-48ef-bd42-f606fba81ae7", False),
    ],
)
def test_which_assignments_cover_a_subnet(scope, role, expected):
    subnet = Ref(kind=Kind.SUBNET, subscription="s", group="gg", names=("v", "n"))
    properties = {"scope": scope, "roleDefinitionId": f"/x/{role}", "principalId": PRINCIPAL}
    assert covers({"properties": properties}, subnet, PRINCIPAL) == expected


async def test_a_group_is_listed_twice_or_not_at_all(world):
    world.given_group()
    world.given(world.vnet, vnet_body())
    call = ListGroup(access=world.access, group=world.group)
    assert (await list_group(world.azure, call)).listings == ((world.vnet.key,),) * 2
    world.fault("GET", "/resources$", status=500, after=1)
    assert (await failure_of(list_group(world.azure, call))).error_class is ErrorClass.TRANSIENT
