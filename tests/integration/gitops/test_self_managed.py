"""examples/gitops/, against what the bridge writes from the engine's reports on these kinds."""

from datetime import UTC, datetime

import pytest

from cluster_model.contract.gates import Gate, HoldReason
from cluster_model.contract.report import Report
from cluster_model.contract.step_class import StepClass
from cluster_model.rollout.rollout import Hold
from k8s_bridge.selfmanaged import reports
from k8s_bridge.selfmanaged.scope import SelfManagedScope
from tests.integration.gitops.test_examples import BUSY, FAILED, HEALTHY, WAITING
from tests.support import gitops
from tests.support.manifests import merged
from tests.support.model.fixtures import new_world, sim  # noqa: F401
from tests.support.model.whole_cluster import WholeCluster


@pytest.fixture
async def world(new_world):  # noqa: F811
    world = await new_world(of=WholeCluster)
    world.add_machine("cp-0", control_plane=True)
    world.objects.bootstrap(world.objects.add_pool("workers"))
    return world


def writes(driver, hold=None):
    """The bridge's patches to the spec, and to the status."""
    desired, objects = driver.state.desired, driver.world.objects
    report = Report(key=desired.key, primary=driver.report())
    scope = SelfManagedScope(
        cluster=objects.cluster,
        control_plane=driver.obj,
        desired=desired,
        objects=objects.objects(driver.obj),
        hold=hold,
    )
    return reports.outputs(scope, report), reports.statuses(scope, report, datetime.now(UTC))


def stored(driver, hold=None):
    return merged(driver.obj, *(patch.body for patch in writes(driver, hold)[1]))


def health(world):
    return {each.obj["kind"]: gitops.health(stored(each)) for each in world.drivers()}


async def test_each_kind_is_healthy_only_once_it_is_ready(world):
    seen = set()

    def record():
        for driver in (each for each in world.drivers() if each.state.published):
            is_ready = driver.condition().status == "True"
            seen.add((driver.obj["kind"], is_ready, gitops.health(stored(driver))))
        return all(driver.is_settled for driver in world.drivers())

    await world.run_until(record)
    kinds = ("AzureCluster", "AzureMachine", "AzureMachinePool")
    assert seen == {(kind, *each) for kind in kinds for each in ((False, BUSY), (True, HEALTHY))}


async def test_a_pool_is_in_progress_until_its_nodes_are_ready(world):
    [pool] = world.objects.pools
    world.driver(pool).nodes_join = False
    await world.run_until(lambda: world.driver(pool).has("WaitingForNodes"))
    assert gitops.health(stored(world.driver(pool))) == BUSY


@pytest.mark.parametrize(
    ("pool_spec", "owner_spec"),
    [({"template": {"vmSize": "Standard_D4s_v3"}}, {}), ({}, {"replicas": 1})],
    ids=["roll", "scale-down"],
)
async def test_a_held_pool_is_not_waited_for(world, pool_spec, owner_spec):
    await world.settles()
    [pool] = world.objects.pools
    driver = world.driver(pool)
    driver.gate = Gate(classes=(StepClass.ROLL_NODES, StepClass.SCALE_DOWN))
    world.edit(pool, **pool_spec)
    world.edit(world.objects.owner_of(pool), **owner_spec)
    await world.run_until(lambda: driver.report().phase == "Waiting" and driver.is_idle)
    for reason in HoldReason:
        assert gitops.health(stored(driver, Hold(reason, "Why it waits"))) == WAITING


async def test_a_stall_fails_with_its_message(world):
    await world.settles()
    world.annotate(drift_policy="Never")
    message = await world.stalls("InvalidSpec")
    assert health(world)["AzureCluster"] == FAILED
    assert gitops.argo_health(stored(world.driver()))[1] == message


async def test_a_paused_cluster_is_not_waited_for(world):
    await world.settles()
    world.edit(world.objects.cluster, paused=True)
    world.edit(additionalTags={"a": "b"})
    await world.run_until(lambda: all(each.report().phase == "Paused" for each in world.drivers()))
    assert set(health(world).values()) == {WAITING}


async def test_the_ignored_fields_are_those_that_aksflow_writes(world):
    declared = {each.obj["kind"]: dict(each.obj["spec"]) for each in world.drivers()}
    await world.settles()
    for driver in world.drivers():
        obj = driver.obj
        obj["spec"] = declared[obj["kind"]]
        [patch], _ = writes(driver)
        written = {f"/spec/{field}" for field in patch.body["spec"]}
        assert gitops.ignored_by_flux(obj) == written == gitops.ignored_by_argo(obj)
        assert gitops.documented_fields(obj["kind"]) == written
