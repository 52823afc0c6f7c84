"""The rules of security groups, route tables, public IPs, NICs and private DNS."""

from ipaddress import ip_address

import pytest

from tests.support.sim.harness import Simulator
from tests.support.sim.network import GROUPS, IPS, NICS, TABLES, named, nic_body, resource
from tests.support.sim.network import security_rule as rule
from tests.support.sim.subscription import Subscription, vnet_body

ZONES = "Network/privateDnsZones"


def labelled(label, **top):
    return resource(dnsSettings={"domainNameLabel": label}) | top


def route(name="out", **changes):
    return named(name, **{"addressPrefix": "0.0.0.0/0", "nextHopType": "Internet"} | changes)


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ([rule(), rule("other")], "SecurityRuleConflict"),
        ([rule(), rule("other", direction="outbound")], None),
        ([rule(), rule("SSH", priority=100)], "DuplicateResourceName"),
        ([rule(priority=4097)], "SecurityRuleInvalidPriority"),
        ([rule(priority="high")], "SecurityRuleInvalidPriority"),
        ([rule(protocol=None)], "SecurityRuleInvalidProtocol"),
        ([rule(destinationPortRange="30-20")], "SecurityRuleInvalidPortRange"),
        ([rule(sourceAddressPrefix="10.0.0.0/33")], "SecurityRuleInvalidAddressPrefix"),
        ([rule(sourceAddressPrefix=None)], "SecurityRuleParametersMissing"),
        ([rule(sourceAddressPrefix="", sourceAddressPrefixes=["10.0.0.0/8", "10.1.1.1"])], None),
        ([rule(sourcePortRanges=["1"])], "SecurityRuleParameterContainsUnsupportedValue"),
        ("none", "InvalidRequestFormat"),
    ],
)
def test_security_rules(azure, rules, code):
    assert azure.call("PUT", azure.path(GROUPS, "nsg"), resource(securityRules=rules)).code == code


@pytest.mark.parametrize(
    ("kind", "body", "code"),
    [
        (TABLES, resource(routes=[route(), route("same")]), "RouteConflict"),
        (TABLES, resource(routes=[route(addressPrefix=8)]), "InvalidAddressPrefixFormat"),
        (
            TABLES,
            resource(routes=[route(nextHopType="VirtualAppliance")]),
            "MissingNextHopIpAddress",
        ),
        (IPS, labelled("1st"), "InvalidDomainNameLabel"),
        (IPS, resource() | {"zones": ["4"]}, "InvalidAvailabilityZone"),
        (IPS, {"location": "westus", "zones": ["1"]}, "LocationNotSupportAvailabilityZones"),
        (IPS, resource() | {"sku": {"name": "Basic"}}, "IPv4BasicSkuPublicIpCountLimitReached"),
        (
            IPS,
            resource(publicIPAllocationMethod="Dynamic"),
            "StandardAndStandardV2SkuPublicIPAddressesMustBeStatic",
        ),
        (NICS, resource(), "NetworkInterfaceMustHaveOnePrimaryIpConfiguration"),
        (NICS, nic_body("/missing"), "InvalidResourceReference"),
        (ZONES, resource(), "BadRequest"),
    ],
)
def test_an_invalid_resource_is_refused_and_not_stored(azure, kind, body, code):
    refused = azure.call("PUT", azure.path(kind, "one"), body)
    assert (refused.status, refused.code) == (400, code)
    assert azure.call("GET", azure.path(kind, "one")).status == 404


@pytest.mark.parametrize(
    ("field", "kind"), [("networkSecurityGroup", GROUPS), ("routeTable", TABLES)]
)
def test_a_subnet_names_only_what_exists_and_frees_what_it_stops_naming(azure, field, kind):
    azure.do("PUT", azure.vnet, vnet_body())
    target = azure.path(kind, "one")
    body = resource(addressPrefix="10.240.0.0/16", **{field: {"id": target}})
    assert azure.call("PUT", azure.subnet, body).code == "InvalidResourceReference"
    azure.add(kind, "one")
    azure.do("PUT", azure.subnet, body)
    assert azure.call("DELETE", target).status == 400
    azure.do("PUT", azure.vnet, vnet_body())
    assert azure.do("DELETE", target)["status"] == "Succeeded"


def test_a_resource_and_its_children_take_one_write_at_a_time(azure):
    group = azure.add(GROUPS, "nsg", securityRules=[rule()])
    ssh = f"{group}/securityRules/ssh"
    with azure.holding():
        deletion = azure.call("DELETE", ssh)
        states = [azure.props(path)["provisioningState"] for path in (group, ssh)]
        assert states == ["Updating", "Deleting"]
        for request in (
            ("PUT", group, resource()),
            ("PATCH", group, {"tags": {}}),
            ("DELETE", group),
            ("PUT", f"{group}/securityRules/other", rule(priority=100)),
        ):
            refused = azure.call(*request)
            assert (refused.status, refused.code) == (409, "AnotherOperationInProgress")
    azure.sim.finish(deletion)
    assert azure.call("DELETE", ssh).status == 204


def test_a_public_ip_gets_its_address_once_it_succeeds_and_keeps_it(azure):
    path = azure.path(IPS, "api")
    with azure.holding():
        created = azure.call("PUT", path, resource())
        assert (created.status, "ipAddress" in azure.props(path)) == (201, False)
    azure.sim.finish(created)
    address = azure.props(path)["ipAddress"]
    azure.do("PUT", path, resource(idleTimeoutInMinutes=10, ipAddress="192.0.2.1"))
    assert azure.props(path)["ipAddress"] == address
    assert ip_address(address).is_loopback
    moved = azure.call("PUT", path, resource() | {"zones": ["1"]})
    assert moved.code == "ResourceAvailabilityZonesCannotBeModified"


def test_a_dns_label_is_unique_in_its_region_and_has_a_lasting_loopback_address(azure, tmp_path):
    def fqdn(subscription, name, **top):
        subscription.do("PUT", subscription.path(IPS, name), labelled(label, **top))
        return subscription.props(subscription.path(IPS, name))["dnsSettings"]["fqdn"]

    label, sim = f"api-{azure.id}", Simulator(tmp_path, speed=100_000)
    with sim:
        mine, theirs = Subscription(sim), Subscription(sim)
        host = fqdn(mine, "api")
        assert ip_address(host).is_loopback
        assert fqdn(theirs, "far", location="westus2") != host
    with sim:
        assert theirs.call("PUT", theirs.path(IPS, "api"), labelled(label)).code == "DnsRecordInUse"
        assert fqdn(mine, "api") == host
        mine.do("DELETE", mine.group)
        assert fqdn(theirs, "api") == host
    assert fqdn(azure, "api") != host


def test_nics_get_the_lowest_free_address_and_keep_it(azure):
    def send(name, **options):
        reply = azure.call("PUT", azure.path(NICS, name), nic_body(azure.subnet, **options))
        if reply.code:
            return reply.code
        assert reply.json["properties"]["provisioningState"] == "Succeeded"
        return reply.json["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"]

    azure.do("PUT", azure.vnet, vnet_body("10.0.0.0/29"))
    assert send("a", static="10.0.0.5") == "10.0.0.5"
    assert [send(name) for name in "bcd"] == ["10.0.0.4", "10.0.0.6", "SubnetIsFull"]
    assert [send("d", static=f"10.0.0.{last}") for last in (3, 4, 7, 8)] == [
        "PrivateIPAddressInReservedRange",
        "PrivateIPAddressIsAllocated",
        "PrivateIPAddressInReservedRange",
        "PrivateIPAddressNotInSubnet",
    ]
    assert azure.call("DELETE", azure.path(NICS, "b")).status == 200
    assert [send(name) for name in "cad"] == ["10.0.0.6", "10.0.0.5", "10.0.0.4"]


def test_a_fault_reaches_a_write_that_would_end_at_once(azure):
    azure.do("PUT", azure.vnet, vnet_body())
    nic = azure.path(NICS, "cp")
    azure.fault(method="PUT", times=1, fail="InternalServerError")
    assert azure.do("PUT", nic, nic_body(azure.subnet))["status"] == "Failed"
    assert azure.props(nic)["provisioningState"] == "Failed"
    assert azure.do("PUT", nic, nic_body(azure.subnet))["properties"] == azure.props(nic)
    assert azure.props(nic)["provisioningState"] == "Succeeded"


def test_a_nic_elsewhere_keeps_a_subnet_and_what_that_uses_in_a_deleted_group(azure):
    group, spare = azure.add(GROUPS, "nsg"), azure.add(GROUPS, "spare")
    azure.do("PUT", azure.vnet, vnet_body())
    guarded = resource(addressPrefix="10.240.0.0/16", networkSecurityGroup={"id": group})
    azure.do("PUT", azure.subnet, guarded)
    azure.do("PUT", f"{azure.root}/resourceGroups/other", {"location": "eastus"})
    azure.do("PUT", azure.path(NICS, "cp").replace("/rg/", "/other/"), nic_body(azure.subnet))
    assert azure.do("DELETE", azure.group)["code"] == "ResourceGroupDeletionBlocked"
    assert [azure.call("GET", p).status for p in (azure.subnet, group, spare)] == [200, 200, 404]


def test_private_dns_links_and_records(azure):
    def link(zone, name, vnet=azure.vnet):
        properties = {"virtualNetwork": {"id": vnet}, "registrationEnabled": True}
        body = {"location": "global", "properties": properties}
        return azure.call("PUT", f"{zone}/virtualNetworkLinks/{name}", body)

    azure.do("PUT", azure.vnet, vnet_body())
    zone, other = azure.path(ZONES, "one.example"), azure.path(ZONES, "two.example")
    with azure.holding():
        created = azure.call("PUT", zone, {"location": "global"})
        assert (created.status, created.json) == (202, {})
        assert link(zone, "net").code == "ParentResourceNotFound"
        assert azure.call("PUT", zone, {"location": "global"}).code == "Conflict"
    azure.sim.finish(created)
    azure.do("PUT", other, {"location": "global"})
    assert link(zone, "net", azure.vnet + "2").code == "BadRequest"
    azure.sim.finish(link(zone, "net"))
    assert [link(zone, "again").code, link(other, "net").code] == ["BadRequest", "Conflict"]

    record = f"{zone}/A/api"
    bad, good = (resource(TTL=5, aRecords=[{"ipv4Address": a}]) for a in ("::1", "10.0.0.9"))
    assert [azure.call("PUT", record, body).status for body in (bad, good, good)] == [400, 201, 200]
    assert azure.call("PUT", record, good, headers={"If-None-Match": "*"}).status == 412
    assert [azure.call("DELETE", record).status for _ in range(2)] == [200, 204]
    azure.do("DELETE", f"{zone}/virtualNetworkLinks/net")
    assert azure.do("DELETE", zone)["status"] == "Succeeded"
    assert link(other, "net").status == 202
