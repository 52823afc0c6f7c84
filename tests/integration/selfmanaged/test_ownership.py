"""What the objects of a self-managed cluster may change and delete, and what they leave alone."""

import pytest

from cluster_model import names
from cluster_model.contract import calls
from cluster_model.contract.ledger import Entry
from cluster_model.resources.refs import Kind, Ref
from tests.support.self_managed import LOCATION

NETWORK = "/providers/Microsoft.Network"
THEIR_NETWORK = {"networkSpec": {"vnet": {"name": "theirs", "resourceGroup": "net"}}}
SUBNETS = {"control-plane-subnet": "10.0.0.0/16", "node-subnet": "10.1.0.0/16"}
IDENTIFIED = {"identity": "SystemAssigned", "dataDisks": [{"nameSuffix": "a", "diskSizeGB": 8}]}


def put(world, path, group="demo", **body):
    if not world.azure.get(world.azure.group_id(group)):
        world.azure.put(world.azure.group_id(group), {"location": LOCATION})
    resource_id = world.azure.group_id(group) + NETWORK + path
    world.azure.put(resource_id, {"location": LOCATION, **body})
    return resource_id


def put_network(world, subnets=SUBNETS, **more):
    listed = [{"name": name, "properties": {"addressPrefix": c}} for name, c in subnets.items()]
    properties = {"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}, "subnets": listed}
    return put(world, "/virtualNetworks/theirs", "net", properties=properties, **more)


def put_interface(world, subnet):
    configuration = {"name": "a", "properties": {"subnet": {"id": world.live(subnet)["id"]}}}
    put(world, "/networkInterfaces/nic", "other", properties={"ipConfigurations": [configuration]})


def owners(world):
    tagged = (body.get("tags") or {} for body in world.resources().values())
    return {tags[names.OWNER_TAG].partition("/")[0] for tags in tagged if names.OWNER_TAG in tags}


async def test_an_existing_network_is_used_and_never_changed(new_world):
    world = await new_world(spec=THEIR_NETWORK)
    put_network(world)
    before = world.resources()
    world.add_machine("cp-0", control_plane=True)
    await world.settles()

    assert world.driver().condition("NATGatewaysReady").reason == "NotManaged"
    assert not [name for name in world.resources() if "nsg" in name or "natgw" in name]
    world.delete()
    await world.settles()
    assert world.resources().keys() == before.keys()
    assert [w for w in world.azure.writes() if "/net/" in w.path or w.path.endswith("/net")] == []


async def test_a_missing_subnet_stalls_by_name_until_it_is_there(new_world):
    world = await new_world(spec=THEIR_NETWORK)
    put_network(world, {"control-plane-subnet": "10.0.0.0/16"})

    assert "subnet node-subnet does not exist" in await world.stalls("SubnetNotFound")
    assert world.azure.writes() == []
    put_network(world)
    await world.settles()


@pytest.mark.parametrize(
    ("subnets", "location", "reason"),
    [
        (SUBNETS, "eastus", "NetworkInOtherRegion"),
        (SUBNETS | {"control-plane-subnet": "10.9.0.0/16"}, LOCATION, "AddressNotInSubnet"),
    ],
)
async def test_an_existing_network_is_checked_before_any_write(
    new_world, subnets, location, reason
):
    world = await new_world(spec=THEIR_NETWORK)
    world.edit(networkSpec={"apiServerLB": {"type": "Internal"}})
    put_network(world, subnets, location=location)

    await world.stalls(reason)
    assert world.azure.writes() == []


async def test_a_network_of_ours_in_a_second_group_goes_too(new_world):
    world = await new_world(spec=THEIR_NETWORK)
    await world.settles()
    world.delete()
    await world.settles()

    assert (world.resources(), world.azure.refused()) == ({}, [])


@pytest.mark.parametrize("balancer", ["Public", "Internal"])
async def test_in_an_existing_group_each_resource_goes_after_its_users(new_world, balancer):
    world = await new_world(spec={"networkSpec": {"apiServerLB": {"type": balancer}}})
    world.azure.put(world.azure.group_id(), {"location": LOCATION})
    await world.settles()
    assert not world.live("demo").get("tags")

    world.delete()
    await world.settles()
    assert (list(world.resources()), world.azure.refused()) == (["demo"], [])


async def test_the_teardown_waits_for_the_machines(world):
    machine = world.add_machine("md-0")
    await world.settles()
    writes = world.writes_from_now()

    world.delete(world.objects.azure_cluster)
    ready = await world.reaches("WaitingForMachines")
    assert ("AzureMachine md-0" in ready.message, writes()) == (True, [])
    world.delete(machine)
    await world.settles()
    assert world.resources() == {}


async def test_a_subnet_in_use_stays_with_all_that_it_needs(world):
    await world.settles()
    put_interface(world, "node-subnet")
    world.delete()
    await world.settles()

    assert world.resources().keys() == {
        *("other", "nic", "demo", "demo-vnet", "node-subnet", "demo-node-nsg"),
        *("demo-node-routetable", "demo-node-natgw-1", "pip-demo-node-natgw-1"),
    }
    assert any("networkInterfaces/nic" in each for each in world.driver().events("Kept"))
    assert world.azure.refused() == []


async def test_a_group_goes_after_all_if_what_else_was_in_it_has_gone_by_then(world):
    await world.settles()
    other = put(world, "/routeTables/other")
    world.delete()
    await world.run_until(lambda: world.driver().state.being_written())
    world.azure.delete(other)

    await world.settles()
    assert world.resources() == {}


async def test_a_group_whose_listing_is_broken_stays(world):
    await world.settles()
    world.azure.fault("GET", "/demo/resources$", times=None, empty=True)
    world.delete()
    await world.settles()

    assert list(world.resources()) == ["demo"]


async def test_someone_elses_load_balancer_blocks_every_write_until_it_is_adopted(world):
    put(world, "/loadBalancers/demo-public-lb", sku={"name": "Standard"})

    assert "demo-public-lb" in await world.stalls("AdoptionRequired")
    assert world.azure.writes() == []
    world.annotate(adopt="true")
    await world.settles()
    world.delete()
    await world.settles()
    assert list(world.resources()) == ["demo"]


async def test_an_address_that_exists_is_used_if_it_matches(world):
    properties = {"publicIPAllocationMethod": "Static", "dnsSettings": {"domainNameLabel": "own"}}
    put(world, "/publicIPAddresses/own", sku={"name": "Standard"}, properties=properties)

    def use(label):
        address = {"name": "own", "dnsName": f"{label}.{LOCATION}.cloudapp.azure.com"}
        frontend = {"name": "front", "publicIP": address}
        world.edit(networkSpec={"apiServerLB": {"frontendIPs": [frontend]}})

    use("another")
    assert "domainNameLabel is" in await world.stalls("AdoptionRequired")
    use("own")
    await world.settles()
    world.delete()
    await world.settles()
    assert world.resources().keys() == {"demo", "own"}
    assert not [write for write in world.azure.writes() if write.path.endswith("/own")]


async def test_tags_that_were_replaced_are_put_back(world):
    world.annotate(drift_policy="Report")
    world.add_machine("md-0")
    await world.settles()
    for name in ("md-0", "demo-public-lb"):
        world.azure.patch(world.live(name)["id"], {"tags": {"theirs": "1"}})

    world.check_for_drift()
    await world.settles()
    for name in ("md-0", "demo-public-lb"):
        assert {names.OWNER_TAG, "theirs"} < world.live(name)["tags"].keys()


async def test_a_take_over_moves_everything_once(new_world):
    first = await new_world()
    await first.settles()
    second = await new_world(2, azure=first.azure, namespace="other")
    owner = first.driver().report().owner

    assert owner in await second.stalls("OwnershipConflict")
    writes = second.writes_from_now()
    second.annotate(take_over_from=owner)
    await second.settles()
    assert ({write.split()[0] for write in writes()}, owners(second)) == ({"PATCH"}, {"other"})

    first.annotate(take_over_from=second.driver().report().owner)
    await first.settles()
    second.check_for_drift()
    await second.stalls("OwnershipConflict")
    second.delete()
    await second.settles()
    assert (len(first.resources()), owners(first)) == (11, {"team"})


@pytest.mark.parametrize("why", ["Orphaned", "UnverifiedDeletion"])
async def test_some_deletions_leave_azure_alone(world, why):
    machine = world.add_machine("md-0")
    await world.settles()
    if why == "Orphaned":
        world.annotate(deletion_policy="Orphan")
    else:
        world.unverified = frozenset(each.obj["metadata"]["uid"] for each in world.drivers())

    world.delete()
    await world.settles_with_no_write()
    for driver in (world.driver(), world.driver(machine)):
        [message] = driver.events(why)
        assert ("clusterctl move --from-directory" in message) == (why == "UnverifiedDeletion")
        assert "aksflow export" not in message


async def test_a_forged_ledger_deletes_nothing_of_others(new_world):
    world = await new_world(spec=THEIR_NETWORK)
    put_network(world, SUBNETS | {"spare": "10.2.0.0/16"})
    await world.settles()
    driver, writes = world.driver(), world.writes_from_now()
    vnet = Ref(kind=Kind.VNET, subscription=world.azure.id, group="net", names=("theirs",))
    for ref in (vnet, vnet.child(Kind.SUBNET, "spare"), vnet.parent):
        driver.state.ledger.entries[ref.key] = Entry(ref=ref, made=True)

    world.delete()
    await world.settles()
    assert writes() == ["DELETE demo"]


async def left_by_capz(new_world):
    """Returns new objects for resources that have only CAPZ's tags, and disks that outlive a VM."""
    capz = await new_world()
    original = capz.add_machine("cp-0", control_plane=True, spec=IDENTIFIED)
    await capz.settles()
    for body in capz.azure.resources().values():
        if (body.get("tags") or {}).pop(names.OWNER_TAG, None):
            capz.azure.patch(body["id"], {"tags": body["tags"]})
        if storage := body["properties"].get("storageProfile"):
            for disk in (storage["osDisk"], *storage["dataDisks"]):
                disk["deleteOption"] = "Detach"
            capz.azure.put(body["id"], body)
    assert owners(capz) == set()
    world = await new_world(2, azure=capz.azure, namespace="moved")
    world.objects.provision()
    spec = IDENTIFIED | {"providerID": original["spec"]["providerID"]}
    return world, world.objects.add_machine("cp-0", control_plane=True, spec=spec)


async def test_what_capz_created_is_inherited_with_only_tags_written(new_world):
    world, machine = await left_by_capz(new_world)
    writes = world.writes_from_now()
    await world.settles()

    assert ({write.split()[0] for write in writes()}, owners(world)) == ({"PATCH"}, {"moved"})
    assert world.driver().report().provisioned and world.driver(machine).report().provisioned
    world.delete()
    await world.settles()
    assert world.resources() == {}


async def test_the_disks_of_capzs_vm_go_even_if_the_workflow_is_lost_after_the_vm(new_world):
    world, machine = await left_by_capz(new_world)
    world.delete(machine)
    driver = world.driver(machine)

    def is_deleting_vm():
        sent = (each for each in driver.payloads if isinstance(each, calls.Submit))
        return any(call.ref.kind is Kind.VIRTUAL_MACHINE for call in sent)

    await world.run_until(is_deleting_vm)
    world.end_operations()
    driver.forget()
    await world.settles()
    assert [name for name in world.resources() if name.startswith("cp-0")] == []
