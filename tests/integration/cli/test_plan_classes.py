"""The class of each planned step, and steps that resume a failed operation."""

import pytest

from tests.support.cli.running import notes, summaries
from tests.support.model.cluster import BIGGER, ROTATES

ROLL_SECONDS = 434


def classes(plan):
    return {step["summary"]: step["class"] for step in plan["steps"]}


async def test_every_step_shows_its_class(running):
    demo = await running(**ROTATES)
    files = demo.files()
    files.control_plane["spec"] |= {"version": "v1.34.5", "powerState": "Stopped"}
    files.machine_pools["apps"]["spec"]["replicas"] = 1
    files.add_pool("web")
    assert classes(await demo.plan(files)) == {
        "Upgrade managed cluster demo to 1.34.5": "Upgrade",
        "Upgrade pool pool0 to 1.34.5": "RollNodes",
        "Scale pool apps to 1": "ScaleDown",
        "Upgrade pool apps to 1.34.5": "RollNodes",
        "Create pool web": "Create",
        "Stop managed cluster demo": "Stop",
    }
    assert "~ Scale pool apps to 1  [ScaleDown]  removes nodes" in await demo.printed(files)

    files = demo.files()
    files.pools["pool0"]["spec"]["sku"] = BIGGER
    rotation = (await demo.plan(files))["steps"]
    assert {step["class"] for step in rotation if step["action"] != "Create"} == {"RollNodes"}
    assert set(classes(await demo.plan(files, "--destroy")).values()) == {"Delete"}


@pytest.mark.parametrize(
    ("labels", "summary"),
    [
        (None, "Resume the upgrade of pool pool0 to 1.34.5"),
        ({"team": "a"}, "Update pool pool0, and resume its upgrade to 1.34.5"),
    ],
)
async def test_a_blocked_upgrade_is_shown_and_timed_as_the_upgrade_that_resumes(
    running, labels, summary
):
    demo = await running()
    demo.control(drain_blocked=True)
    demo.upgrade("v1.34.5")
    await demo.stalls("PodDrainFailure")
    demo.store()
    files = demo.files()
    files.pools["pool0"]["spec"] |= {"nodeLabels": labels} if labels else {}

    resumed, after = (await demo.plan(files))["steps"]
    assert (resumed["summary"], resumed["class"]) == (summary, "RollNodes")
    assert (resumed["nodes"], resumed["typicalSeconds"]) == ("rolls", ROLL_SECONDS)
    version = resumed["changes"][-1]
    assert (version["before"], version["after"]) == ("1.33.5", "1.34.5")
    assert after["startsAfterSeconds"] == ROLL_SECONDS


async def test_a_running_upgrade_counts_towards_the_time(running):
    demo = await running()
    demo.azure.fault("PUT", "/agentPools/apps$", hold=True)
    pool = demo.azure.get(demo.azure.pool_id("apps"))
    cluster = demo.azure.get(demo.azure.cluster_id())
    cluster["properties"] |= {"kubernetesVersion": "1.34.5", "agentPoolProfiles": None}
    demo.azure.put(demo.azure.cluster_id(), cluster)
    upgrade = {"properties": pool["properties"] | {"orchestratorVersion": "1.34.5"}}
    assert demo.azure.call("PUT", demo.azure.pool_id("apps"), upgrade).ok
    files = demo.files()
    files.pools["apps"]["spec"]["nodeLabels"] = {"team": "a"}

    plan = await demo.plan(files)
    assert summaries(plan) == ["Update pool apps"]
    assert plan["steps"][0]["startsAfterSeconds"] == ROLL_SECONDS
    assert "pool apps, which is Upgrading" in notes(plan)["OperationRunning"]
