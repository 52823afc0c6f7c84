"""CheckNodes and Drain, against a simulated cluster's API server."""

import asyncio

import pytest

from activities.workload import client
from activities.workload.drain import drain, must_move
from activities.workload.health import check_nodes, unready_nodes
from cluster_model.contract.calls import CheckNodes, Drain
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources.refs import Kind
from tests.activities.conftest import failure_of


def health(world, pool=None, **more):
    call = CheckNodes(access=world.access, cluster=world.cluster, pool=pool, **more)
    return check_nodes(world.azure, call)


def move(world, pool, onto):
    ref = world.cluster.child(Kind.POOL, pool)
    return drain(world.azure, Drain(access=world.access, pool=ref, onto=onto))


def api_server(world):
    return client.connect(world.azure.arm(world.access, world.subscription), world.cluster)


async def cordoned(world):
    async with api_server(world) as kube:
        nodes = await client.list_nodes(kube, None)
    return [n["metadata"]["labels"]["agentpool"] for n in nodes if n["spec"].get("unschedulable")]


@pytest.mark.parametrize(
    "properties", [{}, {"aadProfile": {"managed": True}, "disableLocalAccounts": True}]
)
async def test_nodes_that_are_not_ready_are_named(world, properties):
    world.given_cluster(["work"], **properties)
    world.control(world.pool, nodes_ready=False)
    found = await health(world)
    assert found.reachable
    assert [name.split("-")[1] for name in found.not_ready] == ["system", "system"]
    assert (await health(world, "work")).not_ready == ()


@pytest.mark.parametrize(
    ("pool", "ready", "expected"),
    [
        ({"count": 2}, [True, True], []),
        ({"count": 2}, [], ["2 of 2 missing from pool a"]),
        ({"count": 2}, [False], ["1 of 2 missing from pool a", "node0"]),
        ({"count": 0}, [], []),
        ({"count": 2, "powerState": {"code": "Stopped"}}, [], []),
        ({"count": 1}, [True, False], ["node1"]),
        ({"count": 1, "scaleDownMode": "Deallocate"}, [True, False], []),
        ({"count": 2, "scaleDownMode": "Deallocate"}, [True, False], ["node1"]),
    ],
)
def test_a_pool_is_healthy_with_as_many_ready_nodes_as_azure_counts(pool, ready, expected):
    nodes = [
        {
            "metadata": {"name": f"node{index}", "labels": {client.POOL_LABEL: "a"}},
            "status": {"conditions": [{"type": "Ready", "status": str(status)}]},
        }
        for index, status in enumerate(ready)
    ]
    assert unready_nodes({"a": {"properties": pool}}, nodes) == expected


async def test_a_cluster_out_of_reach_is_no_failure(world):
    world.given_cluster(["work"])
    world.control(world.cluster, api_unreachable=True)
    assert not (await health(world, last_try=True)).reachable
    assert not (await move(world, "work", "system")).reachable
    world.control(world.cluster, api_unreachable=False)
    world.fault("POST", "Credential$", status=403, code="AuthorizationFailed")
    assert not (await health(world)).reachable


async def test_an_api_server_that_answers_503_is_to_be_asked_again(world):
    world.given_cluster()
    world.control(world.cluster, api_unreachable=True)
    failure = await failure_of(health(world))
    assert (failure.code, failure.error_class) == ("ClusterApiUnavailable", ErrorClass.TRANSIENT)


async def test_a_drain_back_lifts_only_our_own_cordons(world):
    world.given_cluster(["work"])
    world.control(world.pool, pods=4)
    async with api_server(world) as kube:
        name = (await client.list_nodes(kube, "system"))[0]["metadata"]["name"]
        await kube.merge_patch(client.NODES, None, name, {"spec": {"unschedulable": True}})
    assert (await move(world, "system", "work")).reachable
    assert await cordoned(world) == ["system", "system"]
    async with api_server(world) as kube:
        pods = (await kube.request("GET", "/api/v1/namespaces/default/pods"))["items"]
    assert [pod["spec"]["nodeName"].split("-")[1] for pod in pods] == ["work"] * 4
    await move(world, "work", "system")
    assert sorted(await cordoned(world)) == ["system", "work"]


async def test_a_disruption_budget_blocks_the_drain(world):
    world.given_cluster(["work"])
    world.control(world.pool, drain_blocked=True)
    failure = await failure_of(move(world, "system", "work"))
    assert (failure.code, failure.error_class) == ("DrainBlocked", ErrorClass.SLOW_RETRY)
    assert "default/guarded-system" in failure.message
    world.control(world.pool, drain_blocked=False)
    assert (await move(world, "system", "work")).reachable


@pytest.mark.parametrize(
    ("pod", "moves"),
    [
        ({"metadata": {}, "status": {"phase": "Running"}}, True),
        ({"metadata": {}, "status": {"phase": "Succeeded"}}, False),
        ({"metadata": {"ownerReferences": [{"kind": "DaemonSet"}]}}, False),
        ({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}}, False),
    ],
)
def test_which_pods_move(pod, moves):
    assert must_move(pod) == moves


async def test_losing_the_cluster_after_a_cordon_is_a_failure(world):
    await world.configure(azure_speed=15)
    world.given_cluster(["work"])
    world.control(world.pool, drain_blocked=True)
    draining = asyncio.ensure_future(move(world, "system", "work"))
    while len(await cordoned(world)) < 2:
        assert not draining.done()
    world.control(world.cluster, api_unreachable=True)
    assert (await failure_of(draining)).code == "ClusterApiUnavailable"
