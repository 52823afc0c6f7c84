"""An AzureMachinePool, from its creation to its deletion."""

import base64
import hashlib
import random
from itertools import permutations

import pytest

from cluster_model import names
from cluster_model.arm import bodies
from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.desired import Options
from cluster_model.contract.gates import Gate
from cluster_model.contract.step_class import StepClass
from cluster_model.nested import dig, merged
from cluster_model.resources.scale_sets import IMAGE_REFERENCE, PROFILE
from tests.support.model.scale_set import pools
from tests.support.self_managed import annotated, deleted

LARGER = {"vmSize": "Standard_D4s_v3"}
PATCH = ("PATCH", "pool")


def deletes(*ids):
    return [("DELETE", f"pool/virtualMachines/{each}") for each in ids]


def tag_for(data):
    return hashlib.sha256(base64.b64encode(data.encode())).hexdigest()


def strategy(**update):
    return {"strategy": {"type": "RollingUpdate", "rollingUpdate": update}}


@pytest.fixture
async def new_pool(sim, azure):
    async with pools(sim, azure) as make:
        yield make


@pytest.fixture
def running(new_pool):
    async def create(**options):
        pool = new_pool(**options)
        pool.provision()
        pool.bootstrap()
        assert (await pool.settles())[0] == ("PUT", "pool")
        for record in (pool.classes, pool.ready_counts, pool.capacities, pool.reports, pool.steps):
            record.clear()
        return pool

    return create


async def test_a_pool_is_created_reported_and_deleted(running):
    pool = await running(zones=["1", "2"], spec={"identity": "SystemAssigned"})
    body = pool.in_azure("GET")
    assert body["tags"]["capz-custom-data-hash"] == tag_for("token: one")
    (nic,) = dig(body, *PROFILE, "networkProfile", "networkInterfaceConfigurations")
    assert nic["properties"]["enableAcceleratedNetworking"]
    assert pool.plan.provisioned and pool.plan.parts["RoleAssignmentReady"].is_done
    assert [each.provider_id for each in pool.instances.values()] == [
        f"azure://{pool.ref.id}/virtualMachines/{number}" for number in "01"
    ]
    assert "token: one" not in pool.state.model_dump_json()

    deleted(pool.own)
    pool.signal()
    assert await pool.run() and pool.plan.released
    assert [each["method"] for each in pool.writes()] == ["PUT", "PUT", "DELETE", "DELETE"]
    assert {step_class for _, step_class in pool.classes} == {StepClass.DELETE}
    assert len(pool.plan.self_managed.released_machines) == 2


@pytest.mark.parametrize(
    "order", list(permutations(["owner", "infrastructure", "name", "secret"])), ids="-".join
)
async def test_the_write_goes_out_as_soon_as_the_last_object_arrives(new_pool, order):
    pool = new_pool()
    pool.bootstrap()
    objects, template = pool.objects, pool.owner["spec"]["template"]["spec"]
    owner, secret = objects.owners.pop("pool"), objects.bootstrap_secrets.pop("pool")
    name, template["bootstrap"] = template["bootstrap"], {}
    arrive = {
        "owner": lambda: objects.owners.update(pool=owner),
        "infrastructure": pool.provision,
        "name": lambda: template.update(bootstrap=name),
        "secret": lambda: objects.bootstrap_secrets.update(pool=secret),
    }
    pool.forget()
    for each in order:
        await pool.rests()
        assert pool.writes() == []
        arrive[each]()
        pool.signal()

    # No timer fires from here on, and with the owner known, no read of Azure is even answered.
    is_prepared, steps = order[-1] != "owner", []
    while not any(step.is_write for step in steps):
        plan = pool.engine.advance(pool.state, pool.now())
        answered = [s for s in plan.steps if not (is_prepared and s.signature is calls.OBSERVE)]
        assert answered
        steps += answered
        for step in answered:
            outcome = await pool._carry_out(step)
            pool.engine.on_step_finished(pool.state, step, outcome, pool.now())
    assert [each["method"] for each in pool.writes()] == ["PUT"]
    if is_prepared:
        assert [step.signature for step in steps] == [bridge_calls.READ_INTENT, calls.SUBMIT]


async def test_scaling_up_writes_the_capacity_and_scaling_down_deletes_machines(running):
    pool = await running(spec=strategy(deletePolicy="Newest"))
    pool.edit(replicas=4)
    assert await pool.settles() == [PATCH]
    assert pool.classes == [("Scale scale set pool to 4 instances", StepClass.CREATE)]

    pool.classes.clear()
    annotated(pool.machine_of("0"), {"cluster.x-k8s.io/delete-machine": ""})
    pool.drains_end = False
    pool.edit(replicas=1)
    assert await pool.rests() == {"ScaleSetScalingDown"}
    assert len(pool.listed()) == 4
    pool.drains_end = True
    assert sorted(await pool.settles()) == deletes(0, 2, 3)
    assert {step_class for _, step_class in pool.classes} == {StepClass.SCALE_DOWN}
    assert (list(pool.instances), pool.capacities) == (["1"], [4])


@pytest.mark.parametrize(
    ("seed", "surge", "unavailable", "edit"),
    [
        (1, 1, 0, {"template": LARGER}),
        (2, 0, 1, {"version": "v1.34.1"}),
        (3, 2, 1, {"template": {"osDisk": {"diskSizeGB": 200}}}),
        (4, 3, 0, {"template": {"dataDisks": [{"nameSuffix": "data", "diskSizeGB": 64}]}}),
    ],
)
async def test_a_new_model_replaces_every_instance_within_the_limits(
    running, seed, surge, unavailable, edit
):
    spec = strategy(maxSurge=surge, maxUnavailable=unavailable)
    pool = await running(seed=seed, replicas=3, spec=spec)
    pool.edit(**edit)
    await pool.run(turns=25 + seed * 7)
    pool.bootstrap("token: two")
    if seed % 2:
        pool.forget()
    await pool.settles()
    assert list(pool.listed()) == list(pool.instances) == ["3", "4", "5"]
    assert (min(pool.ready_counts), max(pool.capacities)) == (3 - unavailable, 3 + surge)
    assert pool.classes[0] == ("Update scale set pool", StepClass.ROLL_NODES)


async def test_another_kind_of_image_and_a_size_without_accelerated_networking(running):
    pool = await running(replicas=1)
    image = {"publisher": "p", "offer": "o", "sku": "s", "version": "1.2.3"}
    pool.edit(template={"vmSize": "Standard_B2s", "image": {"marketplace": image}})
    assert await pool.settles() == [PATCH, PATCH, *deletes(0)]
    assert dig(pool.in_azure("GET"), *IMAGE_REFERENCE) == image


async def test_a_roll_stops_while_new_nodes_do_not_join_and_an_undo_removes_them(running):
    pool = await running()
    size, pool.nodes_join = pool.own["spec"]["template"]["vmSize"], False
    pool.edit(template=LARGER)
    assert await pool.rests() == {"WaitingForNodes", "ScaleSetModelOutOfDate"}
    pool.edit(template={"vmSize": size})
    assert sorted(await pool.settles()) == [*deletes(2), PATCH]


async def test_a_new_token_takes_one_write_and_a_new_version_alone_takes_none(running):
    pool = await running()
    pool.bootstrap()
    assert await pool.settles() == []
    for token in ("two", "three", "four"):
        pool.bootstrap(token)
        assert await pool.settles() == [PATCH]
        assert pool.in_azure("GET")["tags"]["capz-custom-data-hash"] == tag_for(token)
    assert not pool.listed()["0"]["properties"]["latestModelApplied"]
    assert {step_class for _, step_class in pool.classes} == {StepClass.UPDATE}
    assert {c.status for r in pool.reports for c in r.conditions if c.type == "Ready"} == {"True"}


async def test_an_autoscalers_capacity_is_followed_and_never_written(running):
    pool = await running()
    annotated(pool.owner, {names.REPLICAS_MANAGED_BY_ANNOTATION: "cluster-autoscaler"})
    pool.signal()
    await pool.settles()
    pool.in_azure("PATCH", {"sku": {"capacity": 4}})
    pool.wait(seconds=60)
    assert await pool.settles() == []
    assert (pool.owner["spec"]["replicas"], len(pool.machines)) == (4, 4)

    pool.edit(template=LARGER)
    await pool.run_until(lambda: "ledger" in pool.state.running)
    pool.in_azure("PATCH", {"sku": {"capacity": 3}})
    assert await pool.settles() == [PATCH]
    assert (pool.owner["spec"]["replicas"], len(pool.listed()), pool.capacities) == (3, 3, [])
    assert pool.plan.parts["ScaleSetModelUpdated"].reason == "ExternallyManaged"


async def test_an_instance_that_vanishes_is_released_and_replaced(running):
    pool = await running()
    pool.options = Options(resync_seconds=300)
    pool.signal()
    await pool.settles()
    assert pool.plan.wake_at is None and not await pool.sweep()

    # The scale set's own body is the same afterwards, but for its ETag.
    pool.in_azure("DELETE", path=f"{pool.ref.id}/virtualMachines/0")
    pool.in_azure("PATCH", {"sku": {"capacity": 2}})
    assert await pool.sweep()
    assert await pool.settles() == []
    pool.in_azure("DELETE", path=f"{pool.ref.id}/virtualMachines/1")
    assert await pool.sweep()
    assert await pool.settles() == [PATCH]
    assert sorted(obj["spec"]["instanceID"] for obj in pool.machines) == ["2", "3"]


async def test_an_empty_list_removes_no_instance_from_status(running):
    pool = await running()
    pool.fault("GET", "/virtualMachines$", empty=True, times=20)
    pool.forget()
    assert await pool.settles() == []
    shown = [report.self_managed for report in pool.reports]
    assert {each.instances and len(each.instances) for each in shown} == {None, 2}
    assert not any(each.released_machines for each in shown)


async def test_a_scale_set_that_is_deleted_in_azure_is_created_again(running):
    pool = await running()
    pool.in_azure("DELETE")
    pool.check_for_drift()
    assert await pool.settles() == [("PUT", "pool")]
    assert [each.state for each in pool.instances.values()] == ["Succeeded"] * 2


async def test_a_failed_instance_is_reported_and_retried_and_never_deleted_for_that(running):
    pool = await running()
    pool.fault("PATCH", "/pool$", fail="OSProvisioningTimedOut", times=3)
    pool.edit(replicas=3)
    await pool.run_until(lambda: "InstanceFailed" in {each.reason for each in pool.unfinished()})
    assert await pool.settles() == [PATCH] * 3
    assert list(pool.listed()) == ["0", "1", "2"]


async def test_a_deleted_machine_is_replaced_and_an_unverified_one_keeps_its_instance(running):
    pool = await running()
    deleted(pool.machine_of("0"))
    pool.unverified.add(deleted(pool.object_of("1"))["metadata"]["uid"])
    pool.signal()
    assert await pool.settles() == [*deletes(0), PATCH]
    assert list(pool.listed()) == ["1", "2"]
    assert "deletionTimestamp" not in pool.object_of("1")["metadata"]


async def test_a_scale_set_as_capz_leaves_it_is_taken_over_with_no_node_touched(new_pool):
    pool = new_pool(spec={"template": LARGER})
    pool.provision()
    pool.bootstrap()
    # CAPZ has replaced one instance after a change of size, and never sent the disk's new size.
    older = {"storageProfile": {"osDisk": {"diskSizeGB": 64}}}
    created = {
        "sku": {"name": "Standard_D2s_v3", "capacity": 1},
        "tags": {"capz-custom-data-hash": tag_for("expired")},
        "properties": {"virtualMachineProfile": older},
    }
    pool.in_azure("PUT", merged(bodies.for_creation(pool.state.desired.primary.main), created))
    pool.in_azure("PATCH", {"sku": {"name": LARGER["vmSize"], "capacity": 2}})
    assert await pool.settles() == [PATCH]
    assert pool.classes == [("Update scale set pool", StepClass.UPDATE)]
    pool.forget()
    assert await pool.settles() == []

    pool.edit(template={"osDisk": {"diskSizeGB": 200}})
    await pool.settles()
    assert list(pool.listed()) == ["2", "3"]


async def test_what_others_change_in_the_model_is_kept_or_corrected_but_not_rolled_out(running):
    pool = await running()
    network = dig(pool.in_azure("GET"), *PROFILE, "networkProfile")
    network["networkInterfaceConfigurations"][0]["properties"]["dnsSettings"] = {
        "dnsServers": ["10.0.0.4"]
    }
    changes = {"networkProfile": network, "storageProfile": {"osDisk": {"diskSizeGB": 300}}}
    pool.in_azure("PATCH", {"properties": {"virtualMachineProfile": changes}})
    pool.check_for_drift()
    assert await pool.settles() == [PATCH]
    profile = dig(pool.in_azure("GET"), *PROFILE)
    assert profile["networkProfile"] == network
    assert profile["storageProfile"]["osDisk"]["diskSizeGB"] == 128


async def test_settings_are_added_and_removed_without_a_roll(running):
    pool = await running(replicas=1)
    template = {"terminateNotificationTimeout": 5, "disableVMBootstrapExtension": False}
    pool.edit(template=template, additionalTags={"team": "a"})
    assert await pool.settles() == [PATCH]
    pool.edit(template=dict.fromkeys(template), additionalTags=None)
    assert await pool.settles() == [PATCH]
    body = pool.in_azure("GET")
    assert "team" not in body["tags"] and not dig(body, *PROFILE, "extensionProfile", "extensions")


async def test_extensions_that_others_have_added_stay(running):
    ours = {"name": "ours", "publisher": "A.B", "version": "1.0"}
    pool = await running(replicas=1, spec={"template": {"vmExtensions": [ours]}})

    def extensions():
        return dig(pool.in_azure("GET"), *PROFILE, "extensionProfile", "extensions")

    agent = {"publisher": "Microsoft.Azure.Monitor", "type": "Agent", "typeHandlerVersion": "1.0"}
    listed = {"extensions": [{"name": "policy", "properties": agent}, *extensions()]}
    pool.in_azure("PATCH", {"properties": {"virtualMachineProfile": {"extensionProfile": listed}}})
    pool.check_for_drift()
    assert await pool.settles() == []

    other = ours | {"name": "other", "protectedSettings": {"key": "value"}}
    for declared, names_after in (([other], ["other", "policy"]), (None, ["policy"])):
        pool.edit(template={"vmExtensions": declared})
        assert await pool.settles() == [PATCH]
        assert [each["name"] for each in extensions()] == names_after


async def test_the_role_stays_when_the_name_that_capz_generated_is_dropped(running):
    role = {"name": "7d4f3c1e-0000-4000-8000-000000000001"}
    pool = await running(spec={"identity": "SystemAssigned", "systemAssignedIdentityRole": role})
    pool.edit(systemAssignedIdentityRole=None)
    assert await pool.settles() == []

    deleted(pool.own)
    pool.signal()
    assert await pool.run()
    assert pool.deleted_instances() == {"pool", role["name"]}


@pytest.mark.parametrize("ending", ["ready", "delete-now", "cluster"])
async def test_a_deletion_waits_for_a_new_pool(running, ending):
    pool = await running()
    new = pool.objects.add_pool("new")
    new["metadata"]["creationTimestamp"] = "2026-02-01T00:00:00Z"
    deleted(pool.own)
    for status in ({}, {"ready": True, "conditions": [{"type": "Ready", "status": "False"}]}):
        new["status"] = status
        pool.signal()
        assert await pool.rests() == {"WaitingForNewPools"}
    assert len(pool.listed()) == 2

    if ending == "ready":
        new["status"]["conditions"][0]["status"] = "True"
    elif ending == "delete-now":
        annotated(pool.own, {names.DELETE_NOW_ANNOTATION: "true"})
    else:
        deleted(pool.objects.cluster)
    pool.signal()
    assert await pool.run() and pool.plan.released
    assert pool.deleted_instances() == {"pool"}


async def test_an_extensions_protected_settings_reach_azure_and_not_the_workflow(running):
    def with_settings(name, **protected):
        extension = {"name": name, "publisher": "A.B", "version": "1.0"}
        return extension | {"protectedSettings": protected}

    first = with_settings("first", key="MARKER-1")
    pool = await running(replicas=1, spec={"template": {"vmExtensions": [first]}})
    pool.bootstrap("two")
    assert await pool.settles() == [PATCH]

    # Azure gets both, as the list is written whole.
    pool.fault("PATCH", "/pool$", status=500, message="MARKER-1, MARKER-2", times=1)
    pool.edit(template={"vmExtensions": [first, with_settings("second", key="MARKER-2")]})
    await pool.run_until(lambda: pool.state.backoffs)
    assert pool.state.backoffs[pool.ref.key].failure.message == "[redacted], [redacted]"
    assert await pool.settles() == [PATCH]

    pool.edit(template={"vmExtensions": [first, with_settings("second", other="MARKER-3")]})
    assert await pool.settles() == [PATCH]
    assert "MARKER" not in f"{pool.state.model_dump_json()} {pool.steps} {pool.reports}"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"template": {"subnetName": "control-plane-subnet"}}, "ImmutableFieldDiffers"),
        ({"template": {"spotVMOptions": {}, **LARGER}}, "ImmutableFieldDiffers"),
        ({"template": {"vmSize": "Standard_Unknown"}}, "VMSizeNotAvailable"),
        ({"replicas": 9}, "InsufficientQuota"),
    ],
)
async def test_an_edit_that_cannot_work_stalls_and_the_token_stays_current(running, edit, reason):
    pool = await running()
    pool.control(quotas={"cores": 10})
    pool.edit(**edit)
    assert reason in await pool.rests()
    assert len(pool.writes()) == 1
    pool.bootstrap("two")
    assert reason in await pool.rests()
    assert pool.classes == [("Update scale set pool with new bootstrap data", StepClass.UPDATE)]


async def test_with_the_quota_used_up_a_pool_gets_a_smaller_size_as_the_message_advises(running):
    pool = await running(spec={"template": LARGER})
    pool.control(quotas={"cores": 8})
    pool.edit(template={"vmSize": "Standard_D2s_v3"})
    assert "InsufficientQuota" in await pool.rests()
    assert any("maxSurge" in each.message for each in pool.unfinished())

    pool.edit(**strategy(maxSurge=0, maxUnavailable=1))
    await pool.settles()
    assert [each["sku"]["name"] for each in pool.listed().values()] == ["Standard_D2s_v3"] * 2


async def test_no_node_is_given_up_for_a_size_that_would_not_fit_in_its_place(running):
    pool = await running(spec=strategy(maxSurge=0, maxUnavailable=1))
    pool.control(quotas={"cores": 5})
    pool.edit(template=LARGER)
    assert "InsufficientQuota" in await pool.rests()
    assert pool.classes == []


async def test_an_empty_pool_needs_no_quota_for_another_size(running):
    pool = await running(replicas=0)
    pool.control(quotas={"cores": 1})
    pool.edit(template=LARGER)
    assert await pool.settles() == [PATCH]


async def test_a_pool_of_an_invalid_cluster_is_deleted_under_a_change_policy(running):
    pool = await running()
    pool.gate = Gate(classes=(StepClass.ROLL_NODES,))
    pool.objects.azure_cluster["spec"]["resourceGroup"] = "not/valid"
    deleted(pool.own)
    pool.signal()
    assert pool.state.desired.primary.main is None

    assert await pool.run(), pool.unfinished()
    assert pool.deleted_instances() == {"pool"}


async def test_one_admission_covers_a_whole_roll_and_ungated_steps_do_not_wait(running):
    pool = await running()
    classes = (StepClass.ROLL_NODES, StepClass.SCALE_DOWN, StepClass.DELETE)
    pool.gate = Gate(classes=classes)
    pool.edit(template=LARGER, replicas=3)
    pool.bootstrap("two")
    assert await pool.rests() == {"Held"}
    assert [each["sku"]["name"] for each in pool.listed().values()].count(LARGER["vmSize"]) == 0
    assert len(pool.listed()) == 3
    (step,) = pool.plan.change.steps
    assert pool.plan.change.complete

    pool.gate = Gate(classes=classes, admitted=(step.id,))
    pool.signal()
    await pool.settles()
    assert list(pool.listed()) == ["3", "4", "5"]


async def test_a_closed_window_ends_a_roll_where_the_capacity_is_whole(running):
    pool = await running()
    pool.gate = Gate(classes=(StepClass.ROLL_NODES,))
    pool.edit(template=LARGER)
    await pool.rests()
    ids = tuple(step.id for step in pool.plan.change.steps)
    pool.gate = pool.gate.model_copy(update={"admitted": ids})
    pool.signal()
    await pool.run_until(lambda: len(pool.instances) == 3)
    pool.gate = Gate(classes=(StepClass.ROLL_NODES,), finishing=ids)
    pool.signal()
    assert await pool.rests() == {"Held"}
    assert list(pool.listed()) == ["1", "2"]


async def test_a_scale_down_that_the_objects_no_longer_ask_for_deletes_nothing(running):
    pool = await running()
    pool.edit(replicas=1)
    pool.owner["spec"]["replicas"] = 2
    pool.signal(lost=True)
    pool._moves = lambda shown: ()
    assert await pool.settles() == []
    assert pool.classes == []


@pytest.mark.parametrize("seed", range(3))
async def test_any_edits_and_restarts_end_in_the_declared_pool(running, seed):
    rng, pool = random.Random(seed), await running(seed=seed, replicas=3)
    pool.has_faults = True  # A write may meet an operation that a lost workflow began.
    for number in range(8):
        match rng.choice(["replicas", "size", "token", "machine", "forget", "continue"]):
            case "replicas":
                pool.edit(replicas=rng.choice([2, 3, 4]))
            case "size":
                pool.edit(template={"vmSize": f"Standard_D{rng.choice('248')}s_v3"})
            case "token":
                pool.bootstrap(f"token: {number}")
            case "machine":
                if machine := pool.objects.owner_of(rng.choice(pool.machines)):
                    deleted(machine)
                pool.signal(lost=rng.random() < 0.5)
            case "forget":
                pool.forget()
            case "continue":
                await pool.continue_as_new()
        await pool.run(turns=rng.randrange(1, 40))
    await pool.settles()
    listed, size = pool.listed(), pool.own["spec"]["template"]["vmSize"]
    assert [each["sku"]["name"] for each in listed.values()] == [size] * pool.owner["spec"][
        "replicas"
    ]
    assert {obj["spec"]["instanceID"] for obj in pool.machines} == listed.keys()
    assert max(pool.capacities, default=0) <= 5
    assert pool.deleted_instances() <= pool.drained
