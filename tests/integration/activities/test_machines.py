"""The activities of self-managed clusters, through Compute's and Network's SDK clients."""

import base64
import hashlib
import json

import pytest

from activities.aks.region import get_region_capabilities
from activities.machines.backends import find_backend
from activities.machines.bootstrap_data import hash_secret
from activities.machines.instances import list_instances
from activities.resources.submit import submit
from cluster_model.contract.calls import GetRegionCapabilities, Submit, Verb
from cluster_model.contract.credentials import SecretRef
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.machine_calls import FindBackend, HashSecret, ListInstances
from cluster_model.resources import live
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind
from cluster_model.resources.resource_type import Role
from cluster_model.resources.types import with_role
from tests.support.activities.fixtures import failure_of, vnet_body
from tests.support.sim.network import (
    balancer_body,
    inbound_rule,
    named,
    nic_body,
    resource,
    security_rule,
)

SIZE, DATA = "Standard_D2s_v3", b"\xff#cloud-config\nca-key: MARKER-0123456789\n" * 3
ENCODED = base64.b64encode(DATA).decode()
IMAGE = "/CommunityGalleries/gallery/Images/node/Versions/1.33.0"
BOOTSTRAP = SecretInput(
    path="properties/virtualMachineProfile/osProfile/customData",
    secret=SecretRef(namespace="team", name="bootstrap"),
    key="value",
    as_base64=True,
    hash_tag="hash",
)


def profile(**os_profile):
    return {
        "osProfile": {"adminUsername": "capi", "adminPassword": "Pa55-word-1234", **os_profile},
        "storageProfile": {
            "imageReference": {"communityGalleryImageId": IMAGE},
            "osDisk": {"createOption": "FromImage"},
        },
    }


class Network:
    def __init__(self, harness):
        harness.given_group()
        harness.given(harness.vnet, vnet_body("nodes"))
        self.subnet = harness.vnet.child(Kind.SUBNET, "nodes")
        self.address = harness.group.child(Kind.PUBLIC_IP, "api")
        self.balancer = harness.group.child(Kind.LOAD_BALANCER, "api")
        self.nic = harness.group.child(Kind.NETWORK_INTERFACE, "nic")
        self.scale_set = harness.group.child(Kind.SCALE_SET, "pool")
        self.pool = f"{self.balancer.id}/backendAddressPools/pool"
        static = resource(publicIPAllocationMethod="Static") | {"sku": {"name": "Standard"}}
        self.bodies = {
            self.address: static,
            self.balancer: balancer_body(self.balancer.id, self.address.id),
        }

    def scale_set_body(self, capacity):
        addresses = [named("main", subnet={"id": self.subnet.id}, primary=True)]
        interfaces = [named("nic", primary=True, ipConfigurations=addresses)]
        model = profile(computerNamePrefix="pool")
        model["networkProfile"] = {"networkInterfaceConfigurations": interfaces}
        body = resource(
            overprovision=False, upgradePolicy={"mode": "Manual"}, virtualMachineProfile=model
        )
        return body | {"sku": {"name": SIZE, "capacity": capacity}}

    def nat_rule(self, name, port):
        rule = inbound_rule(self.balancer.id, name, port, 22)
        return self.balancer.child(Kind.INBOUND_NAT_RULE, name), {"properties": rule["properties"]}


@pytest.fixture
def network(harness):
    return Network(harness)


@pytest.fixture
async def balanced(harness, network):
    for ref, body in network.bodies.items():
        await harness.do(ref, Verb.PUT, body)
    return network


async def test_every_kind_is_created_tagged_read_and_deleted_without_errors(harness, network):
    group = harness.group
    zone, vm = group.child(Kind.PRIVATE_DNS_ZONE, "a.io"), group.child(Kind.VIRTUAL_MACHINE, "vm")
    machine = profile(computerName="vm", customData=ENCODED)
    machine["storageProfile"]["osDisk"]["name"] = "os"
    link = {"registrationEnabled": False, "virtualNetwork": {"id": harness.vnet.id}}
    extension = {"publisher": "A.B", "type": "C", "typeHandlerVersion": "1.0"}
    bodies = network.bodies | {
        group.child(Kind.SECURITY_GROUP, "nsg"): resource(securityRules=[security_rule()]),
        group.child(Kind.ROUTE_TABLE, "routes"): resource(),
        **dict([network.nat_rule("vm", 22)]),
        zone: {"location": "global"},
        zone.child(Kind.PRIVATE_DNS_LINK, "link"): {"location": "global", "properties": link},
        zone.child(Kind.PRIVATE_DNS_RECORD, "api"): {
            "properties": {"ttl": 300, "aRecords": [{"ipv4Address": "10.0.0.100"}]}
        },
        network.nic: nic_body(network.subnet.id, pools=[network.pool]),
        group.child(Kind.AVAILABILITY_SET, "set"): resource(platformFaultDomainCount=2)
        | {"sku": {"name": "Aligned"}},
        vm: resource(
            hardwareProfile={"vmSize": SIZE},
            networkProfile={"networkInterfaces": [{"id": network.nic.id}]},
            **machine,
        ),
        vm.child(Kind.VM_EXTENSION, "agent"): resource(**extension),
        network.scale_set: network.scale_set_body(1),
    }
    implied = [group.child(Kind.DISK, "os"), network.scale_set.child(Kind.INSTANCE, "0")]
    assert {ref.kind for ref in (*bodies, *implied)} == set(with_role(Role.SELF_MANAGED))
    for ref, body in bodies.items():
        assert await harness.read(ref) is None
        assert live.has_succeeded((await harness.do(ref, Verb.PUT, body)).readings[0].body), ref
        if ref.type.patches_tags:
            await harness.do(ref, Verb.TAG, {"tags": {"team": "a"}})
            assert live.tags(ref, await harness.read(ref)) == {"team": "a"}, ref
    for ref in (implied[1], *reversed(bodies), implied[0]):
        assert (await harness.do(ref, Verb.DELETE)).readings[0] == Reading(ref=ref), ref
    assert [r for r in harness.requests() if r["status"] >= 400 and r["method"] != "GET"] == []
    assert harness.requests("DELETE", "/virtualMachines/vm")[-1]["query"]["forceDeletion"] == "true"


async def test_a_nat_rule_keeps_its_port_and_outlasts_a_write_of_its_balancer(harness, balanced):
    first, body = balanced.nat_rule("one", 22)
    await harness.do(first, Verb.PUT, body)
    second, body = balanced.nat_rule("two", 22)
    refused = await harness.submit(second, Verb.PUT, body)
    assert not refused.sent
    assert refused.readings[0].ref == balanced.balancer

    await harness.do(balanced.balancer, Verb.PUT, balanced.bodies[balanced.balancer])
    assert live.prop(await harness.read(first), "frontendPort") == 22


async def test_a_machine_that_is_missing_from_its_pool_is_found_once_azure_shows_it(
    harness, balanced
):
    await harness.do(balanced.nic, Verb.PUT, nic_body(balanced.subnet.id, pools=[balanced.pool]))
    harness.control(balanced.nic, in_load_balancer=False)
    call = FindBackend(
        access=harness.access,
        load_balancer=balanced.balancer,
        pool="POOL",
        ip_configuration=f"{balanced.nic.id}/ipConfigurations/main".upper(),
    )
    assert not (await find_backend(harness.azure, call)).found
    harness.control(balanced.nic, in_load_balancer=True)
    assert (await find_backend(harness.azure, call)).found
    assert json.dumps(await harness.read(balanced.balancer)).lower().count(balanced.nic.key) == 1


async def send(harness, ref, verb, body):
    harness.secret["value"] = DATA
    access = harness.access.model_copy(update={"secrets": (BOOTSTRAP,)})
    expect = live.fingerprint(await harness.read(ref))
    call = Submit(access=access, ref=ref, verb=verb, expect=expect, body=body, secrets=(BOOTSTRAP,))
    return await submit(harness.azure, call)


async def test_bootstrap_data_is_sent_in_base64_with_its_hash_and_never_returned(harness, network):
    sent = await send(harness, network.scale_set, Verb.PUT, network.scale_set_body(0))
    expected = hashlib.sha256(ENCODED.encode()).hexdigest()
    assert sent.readings[0].body["tags"] == {"hash": expected}
    hashed = await hash_secret(harness.azure, HashSecret(access=harness.access, secret=BOOTSTRAP))
    assert hashed.value == expected
    assert ENCODED not in sent.model_dump_json()


@pytest.mark.parametrize("quoted", [ENCODED, ENCODED[20:70], "ca-key: MARKER-0123456789"])
async def test_an_error_that_quotes_bootstrap_data_is_redacted(harness, network, quoted):
    harness.fault("PUT", "/pool$", status=400, code="InvalidParameter", message=f"Bad {quoted}.")
    failure = await failure_of(
        send(harness, network.scale_set, Verb.PUT, network.scale_set_body(0))
    )
    assert failure.message == "Bad [redacted]."


async def test_an_error_that_quotes_stored_bootstrap_data_is_redacted(harness, network):
    ref = network.scale_set
    created = await send(harness, ref, Verb.PUT, network.scale_set_body(0))
    (reading,) = (await harness.wait(ref, created.operation)).readings
    harness.fault("PATCH", "/pool$", status=400, code="InvalidParameter", message=f"Bad {ENCODED}.")
    call = Submit(
        access=harness.access.model_copy(update={"secrets": (BOOTSTRAP,)}),
        ref=ref,
        verb=Verb.PATCH,
        expect=live.fingerprint(reading.body),
        body={"sku": {"capacity": 1}},
    )
    assert (await failure_of(submit(harness.azure, call))).message == "Bad [redacted]."


async def test_a_new_size_outdates_instances_and_new_bootstrap_data_does_not(harness, network):
    ref = network.scale_set
    await harness.do(ref, Verb.PUT, network.scale_set_body(2))
    call = ListInstances(access=harness.access, scale_set=ref)
    await harness.wait(ref, (await send(harness, ref, Verb.PATCH, {})).operation)
    before = await list_instances(harness.azure, call)
    assert [(each.instance_id, each.outdated) for each in before.each] == [("0", ()), ("1", ())]

    await harness.do(ref, Verb.PATCH, {"sku": {"name": "Standard_D4s_v3", "capacity": 3}})
    after = await list_instances(harness.azure, call)
    assert [each.outdated for each in after.each] == [("size",), ("size",), ()]
    assert after.model != before.model


async def test_a_list_that_stays_short_is_an_error_and_one_that_lags_is_not(harness, network):
    await harness.do(network.scale_set, Verb.PUT, network.scale_set_body(2))
    call = ListInstances(access=harness.access, scale_set=network.scale_set)
    harness.fault("GET", "/virtualMachines$", empty=True, times=2)
    assert len((await list_instances(harness.azure, call)).each) == 2
    harness.fault("GET", "/virtualMachines$", empty=True, times=99)
    failure = await failure_of(list_instances(harness.azure, call))
    assert failure.code == "NodesNotFound"
    assert "0 instances of scale set pool, whose capacity is 2" in failure.message


async def test_instances_are_deleted_side_by_side(harness, network):
    await harness.do(network.scale_set, Verb.PUT, network.scale_set_body(3))
    harness.fault("DELETE", r"/virtualMachines/\d$", hold=True, times=2)
    for number in "01":
        instance = network.scale_set.child(Kind.INSTANCE, number)
        assert len(json.dumps(await harness.read(instance))) < 400
        assert (await harness.submit(instance, Verb.DELETE)).sent
    call = ListInstances(access=harness.access, scale_set=network.scale_set)
    listed = await list_instances(harness.azure, call)
    assert [each.state for each in listed.each] == ["Deleting", "Deleting", "Succeeded"]


async def test_placement_has_the_zones_and_fault_domains_and_fails_if_unreadable(harness):
    call = GetRegionCapabilities(
        access=harness.access, subscription=harness.subscription, placement=True
    )
    harness.fault("GET", "/skus$", status=403, code="AuthorizationFailed", times=1)
    failure = await failure_of(get_region_capabilities(harness.azure, call))
    assert failure.code == "AuthorizationFailed"
    region = await get_region_capabilities(harness.azure, call.model_copy(update={"sizes": [SIZE]}))
    assert (region.zones, region.fault_domains) == (("1", "2", "3"), 3)
    size = region.sizes[SIZE.lower()]
    assert (size.memory_gib, size.is_arm64, size.accelerated_networking) == (8, False, True)
