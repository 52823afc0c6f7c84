"""Deleting a pool's objects: renames, replacements, and ways to keep the pool."""

import pytest

from cluster_model.engine.results import Status


@pytest.fixture
async def demo(cluster):
    made = await cluster()
    made.add_pool("apps")
    await made.settles()
    return made


@pytest.mark.parametrize("first", ["apply", "prune"])
async def test_renaming_a_pool_s_objects_writes_nothing(demo, first):
    writes = demo.writes_from_now()
    if first == "apply":
        demo.add_pool("renamed", name="apps")
        result = await demo.is_stalled("renamed", "DuplicatePoolName")
        assert "delete that object to hand its pool over" in result.message
        demo.delete_pool("apps")
    else:
        demo.delete_pool("apps")
        await demo.driver.run_until(lambda: not demo.driver.state.running)
        demo.add_pool("renamed", name="apps")
    await demo.settles()

    assert writes() == []
    assert demo.resource_id("renamed") == demo.azure.pool_id("apps")
    demo.delete_pool("renamed")
    await demo.settles()
    assert writes() == ["DELETE apps"]


async def test_a_pool_goes_only_after_its_replacement_is_ready(demo):
    writes = demo.writes_from_now()
    demo.azure.fault("PUT", "/agentPools/web$", times=None, fail="AllocationFailed")
    demo.delete_pool("apps")
    demo.add_pool("web")

    result = await demo.is_stalled("apps", "WaitingForNewPools")
    assert "web" in result.message
    assert "aksflow.io/delete-now=true" in result.message
    demo.driver.forget()
    await demo.driver.run(turns=60)
    assert set(writes()) == {"PUT web"}

    demo.azure.clear_faults()
    await demo.driver.run_until(lambda: "DELETE apps" in writes())
    assert demo.result("web").is_done


@pytest.mark.parametrize(
    ("annotation", "pools"),
    [({"deletion_policy": "Orphan"}, ["pool0", "apps"]), ({"delete_now": "true"}, ["pool0"])],
)
async def test_reverting_a_failed_replacement_keeps_the_old_pool(demo, annotation, pools):
    demo.azure.fault("PUT", "/agentPools/web$", times=None, fail="AllocationFailed")
    demo.delete_pool("apps")
    demo.add_pool("web")
    await demo.is_stalled("apps", "WaitingForNewPools")

    demo.delete_pool("web")
    await demo.driver.run_until(lambda: "demo-web" not in demo.driver.plan.pools)
    demo.driver.forget()
    await demo.driver.run(turns=60)
    assert demo.result("apps").reason == "ReplacementRemoved"

    demo.annotate_pool("apps", **annotation)
    await demo.settles()
    assert sorted(demo.pools()) == sorted(pools)


async def test_a_pool_is_replaced_during_an_upgrade_of_two_minor_versions(demo):
    demo.add_pool("web")
    demo.manifest.machine_pools["web"]["spec"]["template"]["spec"]["version"] = "v1.35.1"
    demo.delete_pool("apps")
    demo.upgrade("v1.35.1")
    await demo.settles()

    versions = {name: pool["orchestratorVersion"] for name, pool in demo.pools().items()}
    assert versions == {"pool0": "1.35.1", "web": "1.35.1"}


@pytest.mark.parametrize(
    "new_pool",
    [{"sku": "Standard_NoSuchSize"}, {"replicas": -1}, {"name": "pool0"}],
    ids=["preflight", "invalid", "duplicate name"],
)
async def test_a_deletion_can_be_told_not_to_wait(demo, new_pool):
    demo.add_pool("web", **new_pool)
    demo.delete_pool("apps")
    await demo.is_stalled("apps", "WaitingForNewPools")

    demo.annotate_pool("apps", delete_now="true")
    await demo.driver.run_until(lambda: "demo-apps" not in demo.driver.plan.pools)

    assert list(demo.pools()) == ["pool0"]


async def test_an_established_pool_that_has_failed_holds_up_no_deletion(demo):
    demo.azure.fault("PUT", "/agentPools/pool0$", times=None, fail="AllocationFailed")
    demo.edit(replicas=3)
    await demo.is_stalled("pool0", "AllocationFailed")

    demo.delete_pool("apps")
    await demo.driver.run_until(lambda: "demo-apps" not in demo.driver.plan.pools)

    assert list(demo.pools()) == ["pool0"]


async def test_the_last_system_pool_is_kept_by_following_its_message(demo):
    writes = demo.writes_from_now()
    demo.delete_pool("pool0")
    result = await demo.is_stalled("pool0", "LastSystemPool")
    assert "aksflow.io/deletion-policy=Orphan" in result.message

    demo.annotate_pool("pool0", deletion_policy="Orphan")
    await demo.driver.run_until(lambda: "demo-pool0" not in demo.driver.plan.pools)
    demo.add_pool("pool0", mode="System")
    await demo.settles()

    assert writes() == []
    assert demo.driver.events("Orphaned")


async def test_a_misspelt_deletion_policy_stalls_the_pool_and_deletes_nothing(demo):
    demo.annotate_pool("apps", deletion_policy="orphan")
    result = await demo.is_stalled("apps", "InvalidSpec")
    assert "aksflow.io/deletion-policy]: must be Delete or Orphan" in result.message
    assert demo.result("pool0").status is Status.DONE

    demo.delete_pool("apps")
    await demo.settles()

    assert "apps" in demo.pools()


async def test_a_deletion_waits_for_a_new_machine_pool_whose_pool_object_was_refused(demo):
    demo.driver.refused.add("demo-web")
    demo.add_pool("web")
    demo.delete_pool("apps")
    result = await demo.is_stalled("apps", "WaitingForNewPools")
    assert "demo-web" in result.message

    demo.driver.refused.clear()
    demo.driver.signal()
    await demo.settles()
    assert sorted(demo.pools()) == ["pool0", "web"]


@pytest.mark.parametrize("deleted", ["pool", "control plane"])
async def test_an_unverified_deletion_leaves_azure_alone_and_warns(demo, deleted):
    writes = demo.writes_from_now()
    demo.driver.unverified = frozenset({"demo", "demo-apps"})
    if deleted == "pool":
        demo.delete_pool("apps")
    else:
        demo.driver.delete()
    await demo.settles()

    assert writes() == []
    (warning,) = demo.driver.events("UnverifiedDeletion")
    assert "--paused | kubectl create" in warning
