"""AzureMachines from creation to deletion, beside their AzureCluster."""

import base64

import pytest

from cluster_model.contract import bridge_calls, calls, machine_calls
from cluster_model.resources import live
from tests.support.manifests import merged

BALANCER = "demo-public-lb"
EVERYTHING = {
    "allocatePublicIP": True,
    "identity": "SystemAssigned",
    "dataDisks": [{"nameSuffix": "etcd", "diskSizeGB": 64, "lun": 0}],
    "vmExtensions": [
        {"name": "CustomScript", "publisher": "Microsoft.Azure.Extensions", "version": "2.1"}
    ],
}


def ports(world):
    rules = world.live(BALANCER)["properties"]["inboundNatRules"]
    return sorted(rule["properties"]["frontendPort"] for rule in rules)


def pools_of(world, nic):
    (configuration,) = world.live(nic)["properties"]["ipConfigurations"]
    pools = configuration["properties"].get("loadBalancerBackendAddressPools", ())
    return sorted(pool["id"].rpartition("/")[2] for pool in pools)


async def test_a_machine_with_everything_comes_stays_quiet_and_goes(world):
    await world.settles()
    before = world.resources().keys()
    machine = world.add_machine("md-0", zone="2", spec=EVERYTHING)
    driver = world.driver(machine)
    await world.settles()

    vm, report = world.live("md-0"), driver.report()
    assert (report.provisioned, report.resource_id) == (True, vm["id"])
    assert report.self_managed.provider_id == f"azure://{vm['id']}"
    assert {each.type: each.address for each in report.self_managed.addresses} == {
        "InternalDNS": "md-0",
        "InternalIP": "10.1.0.4",
        "ExternalIP": world.live("pip-md-0")["properties"]["ipAddress"],
    }
    principals = [body["properties"].get("principalId") for body in world.resources().values()]
    assert vm["identity"]["principalId"] in principals
    assert {"md-0_osdisk", "md-0_etcd", "customscript"} < world.resources().keys()
    assert world.azure.refused() == []
    assert await world.sweep() == {}

    driver.forget()
    await world.settles_with_no_write()
    world.delete(machine)
    await world.settles()
    assert world.resources().keys() == before
    assert world.azure.refused() == []


async def test_all_but_the_vm_is_ready_when_the_bootstrap_data_comes(world):
    machine = world.objects.add_machine("cp-0", control_plane=True)
    driver = world.driver(machine)
    await driver.run()
    assert driver.condition().reason == "WaitingForClusterInfrastructure"
    assert world.azure.writes() == []

    ready = await world.reaches("WaitingForBootstrapData", machine)
    assert (ready.reason, driver.condition("Reconciling").status) == (
        "WaitingForBootstrapData",
        "True",
    )
    assert [name for name in world.resources() if name.startswith("cp-0")] == ["cp-0-nic"]
    assert ports(world) == [22]

    world.objects.bootstrap(machine, "#cloud-config\nMARKER-0123456789")
    seen = len(driver.payloads)
    await world.run_until(lambda: any(step.is_write for step in driver.plan.steps))
    steps = {type(each) for each in driver.payloads[seen::2]}
    assert steps - {calls.Observe, calls.Submit} == {bridge_calls.SaveLedger}

    await world.settles()
    data = world.objects.bootstrap_secrets["cp-0"]["data"]["value"]
    assert data in str(world.azure.received_secrets())
    history = repr([driver.payloads, driver.state, driver.report()])
    assert data not in history
    assert base64.b64decode(data).decode()[-16:] not in history


async def test_the_wait_for_bootstrap_data_has_a_deadline(world):
    machine = world.objects.add_machine("md-0")
    await world.reaches("WaitingForBootstrapData", machine)
    world.driver(machine).wait(hours=3)

    assert "over 3 hours" in await world.stalls("WaitingForBootstrapData", machine)


@pytest.mark.parametrize("seed", range(2))
async def test_three_control_plane_machines_race_for_ports_and_one_availability_set(
    new_world, seed
):
    world = await new_world(seed, spec={"location": "westcentralus"})
    machines = [world.add_machine(f"cp-{n}", control_plane=True) for n in range(3)]
    await world.settles()

    assert (ports(world), await world.sweep()) == ([22, 2201, 2202], {})
    shared = "demo_control-plane-as"
    assert len(world.live(shared)["properties"]["virtualMachines"]) == 3
    assert [w.method for w in world.azure.writes() if w.path.endswith(shared)] == ["PUT"]

    world.delete(machines[0])
    await world.settles()
    assert shared in world.resources()
    world.delete(*machines[1:])
    await world.settles()
    assert (shared in world.resources(), ports(world)) == (False, [])


async def test_an_interface_is_not_written_while_another_machine_adds_its_nat_rule(world):
    await world.settles()
    first = world.driver(world.add_machine("cp-0", control_plane=True))
    await first.run_until(lambda: first.state.operations)
    await first.run_until(lambda: not first.state.operations)  # Its interface is next.
    second = world.driver(world.add_machine("cp-1", control_plane=True))
    await second.run_until(lambda: second.state.operations)
    assert world.live(BALANCER)["properties"]["provisioningState"] == "Updating"

    await first.run(turns=2)
    await world.settles()

    assert (ports(world), world.azure.refused()) == ([22, 2201], [])


async def test_a_node_that_the_pool_lacks_at_first_is_found_as_soon_as_azure_shows_it(world):
    machine = world.objects.add_machine("cp-0", control_plane=True)
    driver = world.driver(machine)
    await world.reaches("WaitingForBootstrapData", machine)
    control = f"/_sim{world.live('cp-0-nic')['id']}"
    world.azure.patch(control, {"in_load_balancer": False})
    world.objects.bootstrap(machine)

    await world.run_until(lambda: machine_calls.Backend(found=False) in driver.payloads)
    await world.run_until(lambda: driver.plan.steps)
    report = driver.report()
    assert (driver.condition().reason, report.provisioned) == ("WaitingForLoadBalancer", False)
    assert driver.state.desired.drift_check_seconds == 0

    world.azure.patch(control, {"in_load_balancer": True})
    shown_at = driver.now()
    await world.settles()
    assert driver.report().provisioned
    assert (driver.now() - shown_at).total_seconds() < 1  # Only steps ran, and no timer.


@pytest.mark.parametrize(
    ("settings", "spec", "zone", "reason"),
    [
        ({"restricted_sizes": ["Standard_D4s_v3"]}, "Standard_D4s_v3", None, "VMSizeNotAvailable"),
        ({"quotas": {"cores": 3}}, "Standard_D4s_v3", None, "InsufficientQuota"),
        ({}, "Standard_D4s_v3", "4", "ZoneNotAvailable"),
    ],
)
async def test_preflight_comes_before_any_write(world, settings, spec, zone, reason):
    world.azure.configure(**settings)
    world.objects.provision()
    machine = world.add_machine("md-0", zone=zone, spec={"vmSize": spec})
    driver = world.driver(machine)

    await driver.run_until(lambda: driver.has(reason) and driver.is_idle)
    assert spec in driver.condition("Stalled").message
    world.delete(machine)
    driver.signal()
    assert await driver.run()
    assert (driver.plan.released, world.azure.writes()) == (True, [])


async def test_it_goes_on_once_the_quota_is_raised(world):
    world.azure.configure(quotas={"cores": 1})
    machine = world.add_machine("md-0")
    await world.stalls("InsufficientQuota", machine)
    world.azure.configure(quotas={})

    await world.settles()
    assert world.driver(machine).report().provisioned


async def test_only_the_tags_of_a_vm_are_ever_written(world):
    machine = world.add_machine("md-0")
    await world.settles()
    writes = world.writes_from_now()

    world.edit(machine, vmSize="Standard_D4s_v3", additionalTags={"team": "a"})
    world.objects.bootstrap(machine, "#cloud-config\n# a new token\n")
    await world.settles()

    assert sorted(writes()) == ["PATCH md-0", "PATCH md-0-nic"]
    assert world.live("md-0")["tags"]["team"] == "a"


@pytest.mark.parametrize("memory", ["the ledger", "the provider ID"])
async def test_a_vm_that_has_gone_is_never_created_again(world, memory):
    machine = world.add_machine("md-0")
    await world.settles()
    driver, writes = world.driver(machine), world.writes_from_now()
    world.azure.delete(world.live("md-0")["id"])
    if memory == "the ledger":
        del machine["spec"]["providerID"]
    else:
        driver.forge_ledger(driver.state.desired.primary.main.ref, applied={})
    driver.forget()

    await world.stalls("VMDeleted", machine)
    assert (driver.report().self_managed.failure_reason, writes()) == ("UpdateError", [])
    world.delete(machine)
    await world.settles()
    assert writes() == ["DELETE md-0-nic"]


async def test_a_failed_creation_is_tried_again_and_has_no_provider_id_meanwhile(world):
    world.azure.fault("PUT", "/virtualMachines/md-0$", times=None, fail="AllocationFailed")
    machine = world.add_machine("md-0")

    await world.stalls("AllocationFailed", machine)
    assert "providerID" not in machine["spec"]
    world.azure.clear_faults()
    await world.settles()
    assert machine["spec"]["providerID"]


async def test_a_role_assignment_whose_name_is_taken_is_left_alone(world):
    role = {"name": "0b0e1c8e-6f0b-4c52-9d5e-0d6f3f1c2a77"}
    spec = {"identity": "SystemAssigned", "systemAssignedIdentityRole": role}
    world.add_machine("md-0", spec=spec)
    await world.settles()
    before = world.live(role["name"])

    second = world.add_machine("md-1", spec=spec)
    await world.stalls("RoleAssignmentConflict", second)
    world.delete(second)
    await world.settles()
    assert world.live(role["name"]) == before


async def test_lost_replies_create_nothing_twice(world):
    await world.settles()
    before = world.resources().keys()
    for method in ("PUT", "DELETE"):
        for path in ("inboundNatRules/cp-0", "cp-0-nic", "virtualMachines/cp-0", "Assignments/.*"):
            world.azure.fault(method, f"{path}$", drop=True)
    machine = world.add_machine("cp-0", control_plane=True, spec={"identity": "SystemAssigned"})
    await world.settles()
    world.delete(machine)
    await world.settles()

    writes = [(write.method, write.path) for write in world.azure.writes()]
    assert len(writes) == len(set(writes))
    assert world.resources().keys() == before


async def test_an_interface_is_put_back_in_its_pool_and_stays_in_those_of_others(world):
    world.add_machine("cp-0", control_plane=True)
    await world.settles()
    balancer, nic = world.live(BALANCER), world.live("cp-0-nic")
    balancer["properties"]["backendAddressPools"].append({"name": "theirs"})
    world.azure.put(balancer["id"], balancer)
    theirs = [{"id": f"{balancer['id']}/backendAddressPools/theirs"}]
    configuration = nic["properties"]["ipConfigurations"][0]["properties"]
    configuration["loadBalancerBackendAddressPools"] = theirs
    world.azure.put(nic["id"], nic)
    assert (await world.sweep())["cp-0"] == ["read"]

    world.check_for_drift()
    await world.settles()

    assert pools_of(world, "cp-0-nic") == [f"{BALANCER}-backendPool", "theirs"]


async def test_an_availability_set_that_is_no_longer_declared_keeps_no_machine_waiting(new_world):
    world = await new_world(spec={"location": "westcentralus"})
    machine = world.add_machine("md-0", deployment="md")
    await world.settles()

    world.objects.provision(zones=("1",))
    await world.settles_with_no_write()
    world.delete(machine)
    await world.settles()
    assert "demo_md-as" not in world.resources()


async def test_a_volume_that_a_pod_has_attached_outlives_the_vm(world):
    world.add_machine("md-0")
    await world.settles()
    vm = world.live("md-0")
    volume = {"lun": 5, "name": "pvc-1", "createOption": "Empty", "diskSizeGB": 8}
    world.azure.put(
        vm["id"], merged(vm, {"properties": {"storageProfile": {"dataDisks": [volume]}}})
    )

    world.delete()
    await world.settles()

    assert world.resources().keys() == {"demo", "pvc-1"}
    assert any("pvc-1 is in it" in message for message in world.driver().events("Kept"))


@pytest.mark.parametrize("seed", range(2))
async def test_any_workflow_can_lose_its_state_at_any_time(new_world, seed):
    world = await new_world(seed)
    world.add_machine("cp-0", control_plane=True, spec={"identity": "SystemAssigned"})

    async def run_with_losses():
        for _ in range(6):
            await world.run_for(world.rng.randrange(40))
            for driver in world.drivers():
                if world.rng.random() < 0.3:
                    await driver.continue_as_new()
                else:
                    driver.forget()
        await world.settles()

    await run_with_losses()
    assert ports(world) == [22]
    world.delete()
    await run_with_losses()

    assert world.resources() == {}
    accepted = [(w.method, w.path) for w in world.azure.writes() if w.status < 300]
    assert len(accepted) == len(set(accepted))


async def test_a_sweep_reads_the_machines_from_lists(world):
    for name in ("md-0", "md-1"):
        world.add_machine(name)
    await world.settles()
    before = len(world.azure.requests())

    assert await world.sweep() == {}

    reads = [request.path.rpartition("/")[2] for request in world.azure.requests(before)]
    assert {"virtualMachines", "networkInterfaces"} < set(reads)
    # Only by the slow check, which does not trust the lists.
    assert (reads.count("md-0"), reads.count("md-0-nic")) == (1, 1)


@pytest.mark.parametrize("meanwhile", ["nothing", "an edit", "a loss of state"])
@pytest.mark.parametrize("change", [{"team": "web"}, {"old": None}], ids=["added", "removed"])
@pytest.mark.parametrize("code", ["InternalOperationError", "OutboundConnFailVMExtensionError"])
async def test_a_write_of_tags_that_leaves_the_vm_failed_is_sent_again(
    world, code, change, meanwhile
):
    machine = world.add_machine("cp-0", control_plane=True)
    world.edit(machine, additionalTags={"old": "x"})
    await world.settles()

    world.azure.fault("PATCH", "/virtualMachines/cp-0$", fail=code)
    world.edit(machine, additionalTags=change)
    if code == "InternalOperationError":  # It is retried without a stall.
        await world.run_until(lambda: world.driver(machine).state.backoffs)
    else:
        await world.stalls(code, machine)
    if meanwhile == "an edit":
        world.edit(machine, additionalTags={"new": "y"})
    if meanwhile == "a loss of state":
        world.driver(machine).forget()
    await world.settles()

    vm = world.live("cp-0")
    assert vm["properties"]["provisioningState"] == "Succeeded"
    assert {name: vm["tags"].get(name) for name in change} == change


async def test_a_correction_of_tags_that_leaves_the_vm_failed_outlasts_an_edit(world):
    machine = world.add_machine("cp-0", control_plane=True)
    world.edit(machine, additionalTags={"team": "web"})
    await world.settles()
    vm = world.live("cp-0")
    world.azure.patch(vm["id"], {"tags": vm["tags"] | {"team": "theirs"}})

    world.azure.fault("PATCH", "/virtualMachines/cp-0$", fail="OutboundConnFailVMExtensionError")
    world.check_for_drift()
    await world.stalls("OutboundConnFailVMExtensionError", machine)
    world.edit(machine, additionalTags={"new": "y"})
    await world.settles()

    vm = world.live("cp-0")
    assert (vm["properties"]["provisioningState"], vm["tags"]["team"]) == ("Succeeded", "web")


async def test_a_vm_that_someone_else_left_failed_is_not_written_to(world):
    machine = world.add_machine("cp-0", control_plane=True)
    await world.settles()
    vm = world.live("cp-0")
    world.azure.fault("PATCH", "/virtualMachines/cp-0$", fail="AllocationFailed")
    world.azure.fault("PATCH", "/virtualMachines/cp-0$", hold=True)
    world.azure.patch(vm["id"], {"tags": vm["tags"] | {"theirs": "1"}})
    writes = world.writes_from_now()

    world.check_for_drift()
    bodies = world.driver(machine).state.bodies
    await world.run_until(lambda: "Updating" in map(live.state, bodies.values()))
    world.azure.clear_faults()

    assert "az vm reapply" in await world.stalls("VMProvisionFailed", machine)
    assert writes() == []
