"""A ClusterOperation runs once, whatever is lost on the way, and only when it is admitted."""

import itertools
import random

import pytest

from activities.resources.submit import submit
from cluster_model.contract import ledger
from cluster_model.contract.cluster_operations import Progress
from cluster_model.planning.aks.cluster_operations import records
from cluster_model.resources import live
from cluster_model.status import derive
from tests.support.cluster_operations import (
    NEW_IMAGE,
    NODE_IMAGE,
    ROTATION,
    ROUTES,
    operation,
    started,
)
from tests.support.model.cluster import BIGGER, ROTATES, Cluster

TARGETS = {NODE_IMAGE: ["pool0", "pool1"], ROTATION: ["demo"]}
each_type = pytest.mark.parametrize("type", TARGETS)
_uids = itertools.count()


@pytest.fixture
async def demo(cluster):
    """Has a System pool and a User pool, both on an outdated image."""
    made = await cluster(**ROTATES)
    made.add_pool("pool1")
    await made.settles()
    made.configure(node_image=NEW_IMAGE)
    return made


def add(demo, name="op", type=NODE_IMAGE, **spec):
    number = f"{next(_uids):06}"
    item = operation(name, type, **spec)
    item["metadata"] |= {"uid": number, "creationTimestamp": number}
    demo.driver.operations.append(item)
    demo.driver.signal()


def delete(demo, name="op", lost=False):
    driver = demo.driver
    driver.operations = [each for each in driver.operations if each["metadata"]["name"] != name]
    driver.signal(lost)


def status(demo, name="op"):
    return next(each for each in demo.report().primary.operations if each.name == name)


def outcome(demo, name="op"):
    found = status(demo, name)
    return found.phase, found.conditions[0].reason


def progress(demo, name="op"):
    return {each.pool: each.progress for each in status(demo, name).pools}


def phase(demo):
    return derive.phase(demo.driver.state, demo.driver.plan)


async def ends(demo, name="op"):
    await demo.driver.run_until(lambda: status(demo, name).phase.is_final)
    return outcome(demo, name)


async def is_sent(demo):
    await demo.driver.run_until(lambda: started(demo.azure))


async def test_system_pools_go_first_and_user_pools_side_by_side(demo):
    demo.configure(node_image="202601.01.0")
    demo.add_pool("apps")
    await demo.settles()
    demo.configure(node_image=NEW_IMAGE)
    add(demo)

    await is_sent(demo)
    assert (started(demo.azure), phase(demo)) == (["pool0"], "Updating")
    assert demo.result("pool1").reason == "WaitingForSystemPools"
    await demo.driver.run_until(
        lambda: [p for p, s in progress(demo).items() if s is Progress.SENDING] == ["apps", "pool1"]
    )
    assert demo.pools()["pool0"]["nodeImageVersion"].endswith(NEW_IMAGE)

    await demo.settles()
    assert sorted(started(demo.azure)) == ["apps", "pool0", "pool1"]
    assert outcome(demo) == ("Succeeded", "Succeeded")
    assert demo.azure.refused() == []


async def test_a_pool_on_the_newest_image_gets_no_write(demo):
    demo.add_pool("fresh")
    await demo.settles()
    add(demo, pools=["fresh", "demo-pool1"])
    await demo.settles()
    assert progress(demo) == {"fresh": "UpToDate", "pool1": "Succeeded"}

    add(demo, "again", pools=["pool1"])
    await demo.settles_with_no_write()
    assert outcome(demo, "again") == ("Succeeded", "Succeeded")


async def test_a_later_operation_finds_a_later_image(demo):
    add(demo)
    await ends(demo)
    demo.configure(node_image="202701.05.0")
    add(demo, "later")
    await demo.settles()
    assert started(demo.azure) == ["pool0", "pool1"] * 2


@pytest.mark.parametrize(
    "edit", [lambda demo: demo.upgrade("v1.34.5"), lambda demo: demo.edit(sku=BIGGER)]
)
async def test_an_edit_that_rolls_the_pool_goes_first_and_leaves_nothing_to_do(demo, edit):
    add(demo, pools=["pool0"])
    edit(demo)
    await demo.settles()
    assert (outcome(demo)[0], started(demo.azure)) == ("Succeeded", [])
    assert demo.pools()["pool0"]["nodeImageVersion"].endswith(NEW_IMAGE)


async def test_an_unknown_pool_fails_it_before_any_write(demo):
    add(demo, pools=["pool0", "gpu"])
    await demo.settles_with_no_write()
    assert outcome(demo) == ("Failed", "PoolNotFound")
    message = status(demo).conditions[0].message
    assert "names gpu, but cluster demo declares only pool0, pool1" in message


async def test_pools_that_are_undeclared_or_deleted_are_skipped(demo):
    demo.azure.put(demo.azure.pool_id("theirs"), {"properties": {"count": 1, "vmSize": BIGGER}})
    demo.driver.check_for_drift()
    await demo.settles()
    add(demo)
    await is_sent(demo)
    demo.delete_pool("pool1")
    await demo.settles()
    assert progress(demo) == {"pool0": "Succeeded", "pool1": "Skipped", "theirs": "Skipped"}


@each_type
async def test_it_is_in_the_saved_ledger_before_it_is_sent(demo, type):
    demo.driver.saves_are_refused = True
    add(demo, type=type)
    await demo.driver.run(turns=60)
    assert started(demo.azure) == []

    demo.driver.saves_are_refused = False
    await demo.settles()
    assert started(demo.azure) == TARGETS[type]


@each_type
@pytest.mark.parametrize("fault", [{"drop": True}, {"status": 503}])
async def test_a_request_that_is_lost_either_way_runs_once(demo, type, fault):
    demo.azure.fault("POST", ROUTES[type], times=2, **fault)
    add(demo, type=type)
    await demo.settles()
    assert (outcome(demo)[0], started(demo.azure)) == ("Succeeded", TARGETS[type])


@each_type
@pytest.mark.parametrize("loss", ["wipe", "restore", "new run"])
async def test_it_runs_once_wherever_temporal_is_lost(sim, azure, type, loss):
    demo, turns = Cluster(sim, azure), itertools.count(1, 2)
    await demo.settles()
    driver, is_over = demo.driver, False
    while not is_over:
        turn, before = next(turns), len(started(demo.azure))
        demo.configure(node_image=f"203001.01.{turn}")
        driver.operations.clear()
        add(demo, f"op{turn}", type)
        await driver.run(turns=turn)
        is_over = status(demo, f"op{turn}").phase.is_final
        if loss == "wipe":
            driver.forget()
        elif loss == "restore":
            backup = driver.backup()
            await driver.run(turns=random.Random(turn).choice([3, 8, 200]))
            driver.restore(backup)
        else:
            await driver.continue_as_new()
        await demo.settles()
        assert outcome(demo, f"op{turn}")[0] == "Succeeded", turn
        assert len(started(demo.azure)) == before + 1, turn
    assert demo.azure.refused() == []


@each_type
async def test_an_object_that_comes_back_shows_its_outcome_and_does_not_run(demo, type):
    add(demo, type=type)
    await demo.settles()
    first = status(demo)
    delete(demo)
    await demo.settles()
    demo.configure(node_image="202701.05.0")

    demo.driver.forget()
    add(demo, type=type)
    await demo.settles_with_no_write()

    again = status(demo)
    assert (again.phase, again.finished_at) == ("Succeeded", first.finished_at)
    assert again.conditions[0].message.endswith("create it under another name.")


async def test_the_ledger_stays_small_and_still_knows_old_operations(demo, monkeypatch):
    monkeypatch.setattr(records, "MAX_IN_BRIEF", 4)
    for number in range(12):
        demo.driver.operations.clear()
        add(demo, f"op{number}", ROTATION)
        await demo.settles()
    delete(demo, "op11")
    await demo.settles()
    saved = demo.driver.state.saved
    assert (len(saved.operations), len(saved.earlier_operations)) == (records.MAX_IN_FULL, 4)
    assert ledger.decode(ledger.encode(saved), demo.driver.state.key) == saved

    add(demo, "op3", ROTATION)
    await demo.settles_with_no_write()
    assert outcome(demo, "op3") == ("Succeeded", "AlreadyEnded")


async def test_several_run_one_at_a_time_in_order(demo):
    add(demo, "z", ROTATION)
    for number in range(7):
        add(demo, f"a{number}")
    await is_sent(demo)
    assert outcome(demo, "a0") == outcome(demo, "a6") == ("Pending", "WaitingForOperation")

    await demo.settles()
    assert started(demo.azure) == ["demo", "pool0", "pool1"]
    assert {each.phase for each in demo.report().primary.operations} == {"Succeeded"}


@each_type
async def test_the_guard_stops_one_whose_deletion_the_workflow_has_not_heard_of(demo, type):
    add(demo, type=type)
    delete(demo, lost=True)
    await demo.settles_with_no_write()
    assert demo.driver.state.saved.operations == ()


async def test_a_deletion_lets_the_running_pool_finish_and_a_return_goes_on(demo):
    add(demo)
    await is_sent(demo)
    delete(demo)
    await demo.settles()
    assert started(demo.azure) == ["pool0"]

    demo.configure(node_image="202701.05.0")
    add(demo)
    await demo.settles()
    assert started(demo.azure) == ["pool0", "pool1"]


@each_type
async def test_it_waits_while_the_cluster_is_paused_or_stopped_and_delays_a_stop(demo, type):
    async def waits(reason):
        await demo.driver.run(turns=40)
        assert (outcome(demo), started(demo.azure)) == (("Pending", reason), [])

    demo.edit_control_plane(powerState="Stopped")
    await demo.settles()
    add(demo, type=type)
    await waits("Stopped")
    demo.manifest.cluster["spec"]["paused"] = True
    demo.edit_control_plane(powerState="Running")
    await waits("Stopped")
    assert demo.azure.call("POST", f"{demo.azure.cluster_id()}/start").ok
    demo.driver.forget()
    await waits("Paused")

    demo.manifest.cluster["spec"]["paused"] = False
    demo.edit_control_plane(powerState="Stopped")
    await demo.settles()
    assert (started(demo.azure), phase(demo)) == (TARGETS[type], "Stopped")
    assert (outcome(demo)[0], demo.azure.refused()) == ("Succeeded", [])


@each_type
@pytest.mark.parametrize("reply", [{}, {"drop": True}], ids=["answered", "lost"])
async def test_a_failure_in_azure_is_final_and_the_cluster_recovers(demo, type, reply):
    demo.azure.fault("POST", ROUTES[type], fail="InternalOperationError", message="It broke.")
    if reply:
        demo.azure.fault("POST", ROUTES[type], **reply)
    add(demo, type=type)
    await demo.settles()

    assert outcome(demo) == ("Failed", "InternalOperationError")
    assert "It broke" in status(demo).conditions[0].message
    assert (started(demo.azure), phase(demo)) == (TARGETS[type][:1], "Ready")
    assert progress(demo) == ({"pool0": "Failed", "pool1": "Skipped"} if type == NODE_IMAGE else {})
    assert len(demo.driver.events("OperationFailed")) == 1


@each_type
@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        ({"status": 400, "code": "BadRequest"}, 1),
        ({"status": 403, "code": "AuthorizationFailed"}, 5),
    ],
)
async def test_a_refusal_that_lasts_fails_it(demo, type, fault, tries):
    demo.azure.fault("POST", ROUTES[type], times=None, **fault)
    add(demo, type=type)
    assert await ends(demo) == ("Failed", fault["code"])
    await demo.settles()
    assert len(demo.azure.refused()) == tries


async def test_a_success_that_changes_nothing_is_a_failure(demo):
    demo.gate()
    add(demo)
    await demo.is_held()
    old = demo.pools()["pool0"]["nodeImageVersion"].rpartition("-")[2]
    demo.configure(node_image=old)  # Azure has withdrawn the new image.
    demo.admit()
    assert (await ends(demo), started(demo.azure)) == (("Failed", "NothingChanged"), ["pool0"])


async def test_a_repeated_request_is_not_sent_even_if_the_cluster_looks_the_same(demo, azure):
    add(demo, type=ROTATION)
    await demo.driver.run_until(demo.driver.state.being_written)
    (call,) = (step.call for step in demo.driver.state.running_steps() if step.is_write)
    await demo.settles()

    # With no ETag, the fingerprint would be the same by itself.
    again = call.model_copy(update={"expect": live.fingerprint(demo.live())})
    assert not (await submit(azure, again)).sent


async def test_certificates_are_rotated_on_a_cluster_that_cannot_recover(demo):
    demo.azure.fault("PUT", "/managedClusters/demo$", times=None, fail="QuotaExceeded")
    demo.edit_control_plane(sku={"tier": "Standard"})
    await demo.stall_message("QuotaExceeded")
    add(demo, type=ROTATION)
    await is_sent(demo)
    demo.azure.clear_faults()
    assert await ends(demo) == ("Succeeded", "Succeeded")


@pytest.mark.parametrize("part", ["edit", "edit_control_plane"])
async def test_it_waits_while_a_spec_has_an_error(demo, part):
    getattr(demo, part)(armOverlay={"name": "other"})
    add(demo)
    await demo.driver.run(turns=40)
    ready, _, stalled = status(demo).conditions
    assert ("armOverlay" in ready.message, stalled.status, started(demo.azure)) == (
        True,
        "True",
        [],
    )

    getattr(demo, part)(armOverlay=None)
    await demo.settles()
    assert outcome(demo)[0] == "Succeeded"


async def test_it_waits_for_room_to_surge(demo):
    demo.configure(quotas={"cores": 8})
    add(demo)
    await demo.is_stalled("pool0", "InsufficientQuota")
    assert (outcome(demo), started(demo.azure)) == (("Pending", "InsufficientQuota"), [])

    demo.configure(quotas={"cores": 10})
    await demo.settles()
    assert (outcome(demo)[0], demo.azure.refused()) == ("Succeeded", [])


@each_type
async def test_one_that_is_older_than_its_cluster_is_not_needed(sim, azure, type):
    demo = Cluster(sim, azure)
    add(demo, type=type)
    await demo.settles()
    assert (outcome(demo), started(demo.azure)) == (("Succeeded", "NotNeeded"), [])


@each_type
async def test_one_that_is_older_than_a_take_over_does_not_run(sim, azure, demo, type):
    heir = Cluster(sim, azure)
    heir.azure = demo.azure
    heir.manifest.control_plane["spec"]["subscriptionID"] = demo.azure.id
    heir.driver.state.fresh_owner += "-heir"
    heir.annotate_control_plane(take_over_from=demo.driver.state.ledger.owner)
    add(heir, type=type)
    await heir.settles()
    assert (outcome(heir), started(demo.azure)) == (("Failed", "PredatesAdoption"), [])


async def test_one_admission_covers_every_pool_and_every_operation(demo):
    demo.gate()
    writes = demo.writes_from_now()
    add(demo)
    add(demo, "keys", ROTATION)

    held = await demo.is_held()
    assert held == [
        ("RollNodes", "Upgrade pool pool0 to the newest node image, for ClusterOperation op"),
        ("RollNodes", "Upgrade pool pool1 to the newest node image, for ClusterOperation op"),
        (
            "RollNodes",
            "Rotate the certificates of managed cluster demo and replace every node, for "
            "ClusterOperation keys",
        ),
    ]
    assert (writes(), phase(demo), outcome(demo)) == ([], "Waiting", ("Pending", "Held"))

    demo.admit()
    await demo.settles()
    assert started(demo.azure) == ["pool0", "pool1", "demo"]


async def test_an_admission_does_not_cover_the_next_operation(demo):
    demo.gate()
    add(demo, type=ROTATION)
    await demo.is_held()
    demo.admit()
    await demo.settles()
    add(demo, "next", ROTATION)
    await demo.is_held()
    assert started(demo.azure) == ["demo"]


async def test_no_pool_starts_after_the_window_has_closed(demo):
    demo.gate()
    add(demo)
    await demo.is_held()
    demo.admit()
    await is_sent(demo)
    demo.close_window()
    await demo.driver.run_until(lambda: progress(demo)["pool0"] == "Succeeded")

    assert [summary.split()[2] for _, summary in await demo.is_held()] == ["pool1"]
    assert (started(demo.azure), outcome(demo)) == (["pool0"], ("Running", "Held"))


@pytest.mark.parametrize("fix", ["delete", "repeat"])
async def test_under_a_policy_a_failure_stalls_the_cluster_until_it_is_dealt_with(demo, fix):
    demo.gate()
    demo.azure.fault("POST", ROUTES[NODE_IMAGE], fail="InternalOperationError")
    add(demo)
    await demo.is_held()
    demo.admit()
    await ends(demo)
    demo.driver.operations[0]["status"] = {"phase": "Failed"}
    demo.driver.forget()
    await demo.driver.run(turns=60)

    assert demo.pools()["pool0"]["provisioningState"] == "Succeeded"
    assert phase(demo) == "Stalled"
    assert "delete this one" in await demo.stall_message("OperationFailed")
    if fix == "delete":
        delete(demo)
    else:
        add(demo, "again")
        await demo.is_held()
        assert phase(demo) == "Stalled"
        demo.admit()
    await demo.settles()


async def test_one_that_a_restore_of_etcd_brings_back_is_held(demo):
    driver = demo.driver
    snapshot = driver.snapshot_objects()
    demo.edit(nodeLabels={"a": "b"})
    await demo.settles()

    driver.operations.append(operation(type=ROTATION))
    driver.restore_objects(snapshot)
    await demo.stall_message("Restored")

    assert (outcome(demo), started(demo.azure)) == (("Pending", "Restored"), [])
    demo.annotate_control_plane(retry="1")
    await demo.settles()
    assert started(demo.azure) == ["demo"]
