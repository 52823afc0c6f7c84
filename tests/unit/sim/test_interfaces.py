"""What Compute and a cluster's API server ask of Network, on a clock that the test moves."""

import json

import pytest

from azure_sim import gateway, operations
from azure_sim.cloud import Cloud
from azure_sim.network import balancers, interfaces
from azure_sim.settings import Subscription
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Call
from tests.support.sim.compute import SIZE
from tests.support.sim.network import (
    balancer_body,
    inbound_rule,
    named,
    nic_body,
    resource,
    security_rule,
)
from tests.support.sim.subscription import vnet_body

GROUP = "/subscriptions/sub/resourceGroups/rg"
NETWORK, COMPUTE = (f"{GROUP}/providers/Microsoft.{name}" for name in ("Network", "Compute"))
VNET, BALANCER = f"{NETWORK}/virtualNetworks/net", f"{NETWORK}/loadBalancers/lb"
ADDRESS, NIC = f"{NETWORK}/publicIPAddresses/api", f"{NETWORK}/networkInterfaces/cp"
SUBNET, POOL = f"{VNET}/subnets/nodes", f"{BALANCER}/backendAddressPools/pool"
CONFIGURATIONS = [named("eth0", **nic_body(SUBNET, pools=[POOL])["properties"])]


def send(cloud, method, path, body=None):
    """Returns the reply's body, after a minute has passed."""
    query, headers = {"api-version": "2024-07-01"}, {"Authorization": "Bearer operator"}
    content = json.dumps(body).encode() if body else b""
    reply = gateway.serve(
        cloud, Call(method, "https://sim", path, query, headers, content, cloud.now)
    )
    operations.advance(cloud, cloud.now + 60)
    return reply.body


def refusal(cloud, *request):
    return (send(cloud, *request) or {}).get("error", {}).get("code")


def machine(path):
    return Resource(f"{COMPUTE}/{path}", resource())


@pytest.fixture
def cloud(tmp_path):
    cloud = Cloud(tmp_path, speed=1, operator_token="operator", ca_pem=b"", public_url="")
    for path, body in {
        GROUP: resource(),
        VNET: vnet_body("10.0.0.0/29"),
        ADDRESS: resource(dnsSettings={"domainNameLabel": "api"}),
        BALANCER: balancer_body(BALANCER, ADDRESS),
    }.items():
        assert refusal(cloud, "PUT", path, body) is None
    yield cloud
    cloud.close()


def test_a_nic_belongs_to_one_vm_until_that_is_removed(cloud):
    send(cloud, "PUT", NIC, nic_body(SUBNET))
    vm = machine("virtualMachines/cp")
    [nic] = interfaces.attach(cloud, vm, [{"id": NIC.upper()}])
    cloud.resources.save(vm)
    assert (interfaces.of_machine(cloud, vm), interfaces.address(nic)) == ([nic], "10.0.0.4")
    shown = send(cloud, "GET", NIC)["properties"]
    assert (shown["virtualMachine"], shown["primary"]) == ({"id": vm.id}, True)
    assert refusal(cloud, "DELETE", NIC) == "NicInUse"
    with pytest.raises(ApiError, match="is used by"):
        interfaces.attach(cloud, machine("virtualMachines/other"), [{"id": NIC}])
    cloud.resources.remove(vm)
    assert "macAddress" not in send(cloud, "GET", NIC)["properties"]
    assert refusal(cloud, "DELETE", NIC) is None
    assert refusal(cloud, "GET", NIC) == "ResourceNotFound"


def test_a_nic_is_reached_through_its_pools_rules_once_the_pool_shows_it(cloud):
    host = send(cloud, "GET", ADDRESS)["properties"]["dnsSettings"]["fqdn"]
    cloud.subscriptions.put("sub", Subscription(backend_pool_delay=90))
    send(cloud, "PUT", NIC, nic_body(SUBNET, pools=[POOL]))
    assert balancers.endpoints(cloud, cloud.resources.get(NIC)) == []
    send(cloud, "PUT", NIC, nic_body(SUBNET, pools=[POOL]))
    nic = cloud.resources.get(NIC)
    assert balancers.endpoints(cloud, nic, 6443, "main") == [(host, 443)]
    assert balancers.endpoints(cloud, nic, 22) == balancers.endpoints(cloud, nic, 6443, "b") == []
    send(cloud, "DELETE", BALANCER)
    assert balancers.endpoints(cloud, nic) == []


def test_a_scale_sets_instances_hold_addresses_and_the_set_keeps_its_network_in_use(cloud):
    def add(number):
        instance = cloud.resources.save(Resource(f"{scale_set.id}/virtualMachines/{number}", {}))
        [nic] = interfaces.allocate(cloud, instance.id, "eastus", CONFIGURATIONS)
        return interfaces.address(nic)

    scale_set = machine("virtualMachineScaleSets/pool")
    with pytest.raises(ApiError, match="capacity for 4 IP"):
        interfaces.link_scale_set(cloud, scale_set, CONFIGURATIONS, adding=4)
    interfaces.link_scale_set(cloud, scale_set, CONFIGURATIONS, adding=3)
    cloud.resources.save(scale_set)
    assert refusal(cloud, "DELETE", SUBNET) == "InUseSubnetCannotBeDeleted"
    for request in (("DELETE", BALANCER), ("PUT", BALANCER, resource())):
        assert refusal(cloud, *request) == "LoadBalancerInUseByVirtualMachineScaleSet"

    assert [add(0), add(1)] == ["10.0.0.4", "10.0.0.5"]
    cloud.resources.remove(cloud.resources.get(f"{scale_set.id}/virtualMachines/0"))
    assert [add(1), add(2)] == ["10.0.0.5", "10.0.0.4"]
    nics = send(cloud, "GET", f"{scale_set.id}/networkInterfaces")["value"]
    members = send(cloud, "GET", POOL)["properties"]["backendIPConfigurations"]
    assert members == [{"id": f"{nic['id']}/ipConfigurations/main"} for nic in nics]
    assert len(members) == 2

    cloud.resources.remove(scale_set)
    assert [refusal(cloud, "DELETE", path) for path in (BALANCER, VNET)] == [None, None]


def test_a_resource_that_an_earlier_release_stored_as_sent_can_be_read_and_written(cloud):
    table = f"{NETWORK}/routeTables/old"
    cloud.resources.save(Resource(table, resource(provisioningState="Succeeded") | {"id": table}))
    assert send(cloud, "GET", table)["id"] == table
    assert send(cloud, "PUT", table, resource())["properties"]["routes"] == []


def corruptions(value):
    """Yields copies of a body, each with one value replaced by one of another type."""
    yield from (None, "x", 7, [None], {"id": []})
    if isinstance(value, dict):
        for name, item in value.items():
            yield from (value | {name: other} for other in corruptions(item))
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in corruptions(value[0]))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (NIC, nic_body(SUBNET, pools=[POOL], static="10.0.0.5")),
        (NIC, resource(**nic_body(SUBNET)["properties"], dnsSettings={}, networkSecurityGroup={})),
        (BALANCER, balancer_body(BALANCER, ADDRESS)),
        (f"{BALANCER}/inboundNatRules/ssh", inbound_rule(BALANCER, "ssh", 22, 22)),
        (POOL, resource(loadBalancerBackendAddresses=[named("one", ipAddress="10.0.0.4")])),
        (ADDRESS, resource(dnsSettings={"domainNameLabel": "api"}) | {"zones": [], "sku": {}}),
        (f"{NETWORK}/networkSecurityGroups/nsg", resource(securityRules=[security_rule()])),
        (
            f"{NETWORK}/routeTables/table",
            resource(routes=[named("out", addressPrefix="0.0.0.0/0", nextHopType="None")]),
        ),
    ],
    ids=lambda value: value.rpartition("/")[2] if isinstance(value, str) else "",
)
def test_a_malformed_write_is_refused_or_leaves_a_readable_resource(cloud, path, body):
    assert refusal(cloud, "PUT", path, body) is None
    for corrupted in corruptions(body):
        if refusal(cloud, "PUT", path, corrupted) is None:
            assert send(cloud, "GET", path)["properties"]["provisioningState"] == "Succeeded"


def test_a_vm_that_is_over_quota_reserves_its_nic_for_three_minutes(cloud):
    body = resource(
        hardwareProfile={"vmSize": SIZE},
        storageProfile={"imageReference": {"id": f"{COMPUTE}/images/ubuntu"}},
        osProfile={"computerName": "cp", "adminUsername": "capi", "adminPassword": "Pa55-word"},
        networkProfile={"networkInterfaces": [{"id": NIC}]},
    )
    vm, other = (f"{COMPUTE}/virtualMachines/{name}" for name in ("cp", "other"))
    cloud.subscriptions.put("sub", Subscription(quotas={"cores": 0}))
    send(cloud, "PUT", NIC, nic_body(SUBNET))
    assert refusal(cloud, "PUT", vm, body) == "OperationNotAllowed"
    assert refusal(cloud, "PUT", other, body) == "NicReservedForAnotherVm"
    assert [refusal(cloud, "DELETE", NIC) for _ in range(2)] == ["NicReservedForAnotherVm", None]


def test_a_private_endpoint_with_malformed_groups_is_refused(cloud):
    connections = [named("vault", groupIds=[1])]
    body = resource(subnet={"id": SUBNET}, privateLinkServiceConnections=connections)
    assert refusal(cloud, "PUT", f"{NETWORK}/privateEndpoints/e", body) == "InvalidRequestFormat"
