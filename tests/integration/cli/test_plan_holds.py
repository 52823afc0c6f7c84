"""Plans of clusters that are paused or stopped."""

import pytest

from tests.support.cli.running import notes, summaries

PAUSED = {"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}}


def held(plan):
    return [(step["summary"], step["heldBy"]) for step in plan["steps"]]


async def stopped_as_declared(running):
    demo = await running()
    demo.manifest.control_plane["spec"]["powerState"] = "Stopped"
    demo.driver.signal()
    await demo.settles()
    return demo


async def test_an_edit_to_a_stopped_cluster_is_planned_as_if_it_were_started(running):
    demo = await stopped_as_declared(running)
    files = demo.files()
    unchanged = await demo.plan(files, "--detailed-exitcode")
    assert (unchanged["steps"], unchanged["findings"]) == ([], [])

    files.control_plane["spec"]["sku"] = {"tier": "Standard"}
    files.machine_pools["apps"]["spec"]["replicas"] = 5
    plan = await demo.plan(files, "--detailed-exitcode", exits=2)
    assert held(plan) == [
        ("Update managed cluster demo", ["Stopped"]),
        ("Scale pool apps to 5", ["Stopped"]),
    ]
    assert [(c["before"], c["after"]) for c in plan["steps"][1]["changes"]] == [(2, 5)]
    assert (
        "set spec.powerState of AzureManagedControlPlane demo to Running" in notes(plan)["Stopped"]
    )
    assert "in Azure" not in notes(plan)["Stopped"]

    files.control_plane["spec"]["powerState"] = "Running"
    followed = await demo.plan(files)
    assert held(followed) == [("Start managed cluster demo", [])] + [
        (summary, []) for summary in summaries(plan)
    ]


async def test_status_does_not_advise_a_start_that_would_be_undone(running):
    demo = await stopped_as_declared(running)
    demo.edit(replicas=3)
    await demo.driver.run(turns=20)
    (waiting,) = demo.driver.unfinished()
    assert waiting.message.endswith("wait. Set `powerState: Running` on the control plane")


async def test_a_maintenance_window_waits_for_a_stopped_cluster_too(running):
    demo = await stopped_as_declared(running)
    files = demo.files()
    window = {"type": "NodeOSUpgrade", "frequency": "Daily", "startTime": "03:00"}
    files.control_plane["spec"]["maintenanceWindows"] = [window]
    ((summary, holds),) = held(await demo.plan(files))
    assert (summary.split()[:2], holds) == (["Create", "maintenance"], ["Stopped"])


async def test_a_cluster_that_was_stopped_in_azure_may_be_started_there(running):
    demo = await running()
    assert demo.azure.call("POST", f"{demo.azure.cluster_id()}/stop").ok
    files = demo.files()
    files.pools["apps"]["spec"]["nodeLabels"] = {"team": "a"}
    plan = await demo.plan(files)
    assert held(plan) == [("Update pool apps", ["Stopped"])]
    assert "or start it in Azure" in notes(plan)["Stopped"]


async def test_the_control_plane_upgrades_immediately_while_paused_pools_are_held(running):
    demo = await running()
    demo.patch(demo.manifest.machine_pools["pool0"], PAUSED)
    files = demo.files()
    files.pools["apps"]["metadata"] |= PAUSED["metadata"]
    files.control_plane["spec"]["version"] = "v1.34.5"

    plan = await demo.plan(files)
    assert held(plan) == [
        ("Upgrade managed cluster demo to 1.34.5", []),
        ("Upgrade pool pool0 to 1.34.5", ["PoolPaused"]),
        ("Upgrade pool apps to 1.34.5", ["PoolPaused"]),
    ]
    manual, in_a_file = (finding["message"] for finding in plan["findings"])
    assert "kubectl annotate machinepools.cluster.x-k8s.io demo-pool0 -n team" in manual
    assert "remove the annotation cluster.x-k8s.io/paused from its file" in in_a_file

    printed = await demo.printed(files)
    assert "pool0 to 1.34.5  [RollNodes]  rolls nodes  held: pool paused" in printed
    assert "2 are held." in printed
    assert "aksflow resume" not in printed


@pytest.mark.parametrize(
    ("in_the_file", "advice"),
    [(False, "run `aksflow resume demo -n team`"), (True, "remove spec.paused from its file")],
)
async def test_every_step_of_a_paused_cluster_is_held(running, in_the_file, advice):
    demo = await running()
    demo.patch(demo.manifest.cluster, {"spec": {"paused": True}})
    demo.patch(demo.manifest.pools["apps"], PAUSED)
    files = demo.files()
    files.cluster["spec"] |= {"paused": True} if in_the_file else {}
    for machine_pool in files.machine_pools.values():
        machine_pool["spec"]["replicas"] = 3

    plan = await demo.plan(files)
    assert held(plan) == [
        ("Scale pool pool0 to 3", ["Paused"]),
        ("Scale pool apps to 3", ["Paused", "PoolPaused"]),
    ]
    assert advice in plan["findings"][0]["message"]


async def test_the_commands_that_resume_reach_the_planned_context(running):
    demo = await running()
    demo.patch(demo.manifest.cluster, {"spec": {"paused": True}})
    demo.patch(demo.manifest.pools["apps"], PAUSED)
    plan = await demo.plan(demo.files(), "--context", "memory")
    of_cluster, of_pool = (finding["message"].split("`")[1] for finding in plan["findings"])
    assert of_cluster == "aksflow resume demo -n team --context memory"
    assert of_pool.endswith("/paused- --context memory")
