"""A cluster follows its power schedule, under either drift policy and under a change policy."""

from datetime import timedelta

import pytest

from cluster_model.contract.conditions import MANAGED_CLUSTER
from cluster_model.status import derive


async def by_day(cluster, **spec):
    """Returns a running cluster whose day has six hours left."""
    demo = await cluster()
    start = demo.driver.now() - timedelta(hours=6)
    window = {"start": f"{start:%H:%M}", "duration": "12h"}
    demo.edit_control_plane(powerSchedule={"running": [window]}, **spec)
    await demo.settles_with_no_write()
    return demo


def half_a_day_passes(demo):
    demo.driver.wait(hours=12)
    demo.driver.signal()


def power(demo):
    return demo.live()["properties"]["powerState"]["code"]


@pytest.mark.parametrize("policy", ["Correct", "Report"])
async def test_it_stops_every_night_and_starts_every_morning(cluster, policy):
    demo = await by_day(cluster, driftPolicy=policy)
    writes = demo.writes_from_now()
    for _ in range(4):
        half_a_day_passes(demo)
        await demo.settles()
    assert writes() == ["POST stop", "POST start"] * 2


async def test_an_edit_at_night_waits_for_the_morning(cluster):
    demo = await by_day(cluster)
    half_a_day_passes(demo)
    await demo.settles()
    until = f"by its schedule until {demo.driver.state.desired.primary.power_until:%FT%TZ}"
    assert until in demo.driver.plan.parts[MANAGED_CLUSTER].message

    demo.edit(replicas=3)
    await demo.driver.run(turns=20)
    assert until in demo.result("pool0").message
    half_a_day_passes(demo)
    await demo.settles()
    assert demo.pools()["pool0"]["count"] == 3


@pytest.mark.parametrize(("policy", "after"), [("Correct", "Stopped"), ("Report", "Running")])
async def test_a_start_in_azure_at_night_is_drift(cluster, policy, after):
    demo = await by_day(cluster, driftPolicy=policy)
    half_a_day_passes(demo)
    await demo.settles()

    assert demo.azure.call("POST", f"{demo.azure.cluster_id()}/start").ok
    demo.driver.check_for_drift()
    await demo.settles()
    assert power(demo) == after

    for expected in ("Running", "Stopped"):
        half_a_day_passes(demo)
        await demo.settles()
        assert power(demo) == expected


async def test_a_gated_stop_is_held_and_is_dropped_in_the_morning(cluster):
    demo = await by_day(cluster)
    demo.gate("Stop")
    half_a_day_passes(demo)
    assert await demo.is_held() == [("Stop", "Stop managed cluster demo")]

    half_a_day_passes(demo)
    await demo.settles_with_no_write()
    assert (demo.held(), power(demo)) == ([], "Running")


async def test_a_stop_that_azure_keeps_refusing_backs_off_and_stalls(cluster):
    demo = await by_day(cluster)
    demo.azure.fault("POST", "/stop$", times=None, status=403, code="AuthorizationFailed")
    half_a_day_passes(demo)

    await demo.stall_message("AuthorizationFailed")

    assert len(demo.azure.refused()) == 5
    assert derive.phase(demo.driver.state, demo.driver.plan) == "Stalled"


async def test_the_evening_does_not_release_what_a_restore_holds(cluster):
    demo = await by_day(cluster)
    snapshot = demo.driver.snapshot_objects()
    demo.edit(nodeLabels={"a": "b"})
    await demo.settles()
    demo.manifest.control_plane["spec"]["version"] = "v1.34.5"
    demo.driver.restore_objects(snapshot)
    await demo.stall_message("Restored")
    writes = demo.writes_from_now()

    half_a_day_passes(demo)
    await demo.driver.run(turns=40)

    assert "PUT demo" not in writes()


async def test_the_nodes_are_listed_again_in_the_morning(cluster):
    demo = await by_day(cluster)
    before = demo.report().pools["demo-pool0"].nodes.provider_ids()
    for _ in range(2):
        half_a_day_passes(demo)
        await demo.settles()
    after = demo.report().pools["demo-pool0"].nodes.provider_ids()
    assert (len(after), set(after) & set(before)) == (2, set())
