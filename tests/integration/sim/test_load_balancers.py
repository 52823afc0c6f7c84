"""Load balancers, and the NICs in their backend pools and NAT rules."""

import pytest

from tests.support.sim.network import (
    BALANCERS,
    IPS,
    NICS,
    balancer_body,
    inbound_rule,
    named,
    nic_body,
    resource,
)
from tests.support.sim.subscription import vnet_body


class Balancer:
    def __init__(self, azure, name="lb"):
        self.azure, self.id = azure, azure.path(BALANCERS, name)
        self.pool, self.ssh = (
            f"{self.id}/backendAddressPools/pool",
            f"{self.id}/inboundNatRules/ssh",
        )
        self.address = azure.add(IPS, name)
        assert self.put().status == 201

    def put(self, **changes):
        return self.azure.call("PUT", self.id, balancer_body(self.id, self.address, **changes))

    def rule(self, *arguments, **changes):
        return inbound_rule(self.id, *arguments, **changes)

    def join(self, name, *pools, rules=()):
        body = nic_body(self.azure.subnet, pools=[self.pool, *pools], rules=rules)
        return self.azure.call("PUT", self.azure.path(NICS, name), body)

    def members(self):
        listed = self.azure.props(self.pool).get("backendIPConfigurations", [])
        return [member["id"].split("/")[-3] for member in listed]


@pytest.fixture
def lb(azure):
    azure.do("PUT", azure.vnet, vnet_body())
    return Balancer(azure)


def test_an_empty_load_balancer_is_ready_in_its_reply_and_shows_its_defaults(azure, lb):
    reply = lb.put()
    assert reply.json == azure.get(lb.id)
    assert azure.props(f"{lb.id}/loadBalancingRules/api") == {
        "provisioningState": "Succeeded",
        "protocol": "Tcp",
        "frontendPort": 443,
        "backendPort": 6443,
        "idleTimeoutInMinutes": 4,
        "loadDistribution": "Default",
        "disableOutboundSnat": True,
        "enableFloatingIP": False,
        "enableTcpReset": False,
        "enableDestinationServiceEndpoint": False,
        "allowBackendPortConflict": False,
        "frontendIPConfiguration": {"id": f"{lb.id}/frontendIPConfigurations/front"},
        "backendAddressPool": {"id": lb.pool},
        "backendAddressPools": [{"id": lb.pool}],
        "probe": {"id": f"{lb.id}/probes/ready"},
    }
    assert azure.call("PUT", f"{lb.id}/probes/other", {}).code == "UnsupportedRoute"


def test_conflicts_and_dangling_references_are_refused(azure, lb):
    def to_pool(name, port, **changes):
        changes = {"backendAddressPool": {"id": lb.pool}, "disableOutboundSnat": True} | changes
        return lb.rule(name, port, 80, **changes)

    public = named("front", publicIPAddress={"id": lb.address})
    private = named("inside", subnet={"id": azure.subnet})
    ranged = lb.rule("many", 0, 22, frontendPortRangeStart=400, frontendPortRangeEnd=500)
    before = azure.get(lb.id)
    for field, children, code in (
        ("inboundNatRules", [lb.rule("ssh", 443, 22)], "RulesUseSameFrontendPort"),
        ("inboundNatRules", [ranged], "RulesUseSameFrontendPort"),
        ("inboundNatRules", [lb.rule("ssh", 65535, 22)], "PortValueOutOfRange"),
        ("loadBalancingRules", [to_pool("a", 1), to_pool("b", 2)], "RulesUseSameBackendPort"),
        (
            "loadBalancingRules",
            [to_pool("a", 1, disableOutboundSnat=False)],
            "LoadBalancingRuleMust",
        ),
        ("loadBalancingRules", [to_pool("a", 0, protocol="All")], "HAPortsRuleNotAllowed"),
        ("probes", [named("ready", protocol="Http", port=80)], "ProbeRequestPathIsRequired"),
        ("probes", [], "InvalidResourceReference"),
        ("backendAddressPools", None, "InvalidResourceReference"),
        ("frontendIPConfigurations", [], "InvalidResourceReference"),
        (
            "frontendIPConfigurations",
            [public, public | {"name": "b"}],
            "PublicIPReferencedByMultiple",
        ),
        ("frontendIPConfigurations", [public, private], "LoadBalancerHasPublicAndPrivate"),
        (
            "frontendIPConfigurations",
            [named("front")],
            "FrontendIPConfigurationHasNoSubnetOrPublicIPAddressOr",
        ),
    ):
        refused = lb.put(**{field: children})
        assert (refused.status, refused.code[: len(code)]) == (400, code)
    assert azure.call("DELETE", lb.pool).code == "BackendAddressPoolInUseByRule"
    assert azure.get(lb.id) == before
    assert lb.put(inboundNatRules=[lb.rule("dns", 443, 53, protocol="Udp")]).status == 200


def test_a_private_frontend_holds_an_address_in_its_subnet(azure, lb):
    static = {"privateIPAllocationMethod": "Static", "privateIPAddress": "10.240.0.4"}
    frontends = [named("front", subnet={"id": azure.subnet}, **static)]
    internal = azure.add(
        BALANCERS, "in", frontendIPConfigurations=frontends, backendAddressPools=[named("pool")]
    )
    assert azure.call("DELETE", azure.vnet).code == "InUseSubnetCannotBeDeleted"
    nic = lb.join("cp", f"{internal}/backendAddressPools/pool").json["properties"]
    assert nic["ipConfigurations"][0]["properties"]["privateIPAddress"] == "10.240.0.5"
    second = lb.join("cp", Balancer(azure, "second").pool)
    assert second.code == "NetworkInterfaceUsesMultipleLoadBalancersOfSameType"

    azure.do("PUT", azure.vnet + "2", vnet_body())
    far = nic_body(f"{azure.vnet}2/subnets/nodes", pools=[lb.pool])
    refused = azure.call("PUT", azure.path(NICS, "far"), far)
    assert refused.code == "BackendIPConfigurationsDontUseSameVnet"


def test_a_put_that_omits_a_nat_rule_takes_it_from_its_nic_for_good(azure, lb):
    assert lb.join("cp", rules=[lb.ssh]).code == "InvalidResourceReference"
    azure.do("PUT", lb.ssh, lb.rule("ssh", 22, 22))
    main = lb.join("cp", rules=[lb.ssh]).json["id"] + "/ipConfigurations/main"
    assert lb.join("other", rules=[lb.ssh]).code == "InboundNatRuleInUse"
    azure.do("PUT", lb.ssh + "2", lb.rule("ssh2", 2201, 22))
    both = lb.join("cp", rules=[lb.ssh, lb.ssh + "2"])
    assert both.code == "RulesOfSameLoadBalancerTypeUseSameBackendPortProtocolAndIPConfig"

    azure.sim.finish(lb.put())
    assert azure.call("GET", lb.ssh).code == "NotFound"
    azure.do("PUT", lb.ssh, lb.rule("ssh", 22, 22))
    assert "loadBalancerInboundNatRules" not in azure.props(main)
    assert "backendIPConfiguration" not in azure.props(lb.ssh)
    assert lb.members() == ["cp"]
    azure.do("DELETE", lb.id)
    assert "loadBalancerBackendAddressPools" not in azure.props(main)


def test_a_busy_load_balancer_takes_no_second_rule_and_no_new_member(azure, lb):
    lb.join("cp")
    with azure.holding():
        azure.call("PUT", lb.ssh, lb.rule("ssh", 22, 22))
        second = azure.call("PUT", lb.ssh + "2", lb.rule("ssh2", 2201, 22))
        assert (second.status, second.code) == (409, "AnotherOperationInProgress")
        assert lb.join("new").code == "ReferencedResourceNotProvisioned"
        assert lb.join("cp").status == 200


def test_a_pool_can_be_made_to_leave_out_a_nic_that_has_joined_it(azure, lb):
    azure.control(azure.root, backend_pool_delay=1e12)
    nic = lb.join("cp").json
    [joined] = nic["properties"]["ipConfigurations"][0]["properties"][
        "loadBalancerBackendAddressPools"
    ]
    assert (joined["id"], lb.members()) == (lb.pool, [])
    azure.control(azure.root, backend_pool_delay=0)
    assert lb.members() == ["cp"]
    azure.control(nic["id"], in_load_balancer=False)
    lb.join("cp")
    lb.join("other")
    assert lb.members() == ["other"]


def test_a_load_balancer_named_like_that_of_aks_is_an_ordinary_one(azure):
    path = azure.add(BALANCERS, "kubernetes", backendAddressPools=[named("pool")])
    assert azure.props(f"{path}/backendAddressPools/pool")["provisioningState"] == "Succeeded"
    azure.do("PUT", path, resource())
    assert azure.get(f"{path}/backendAddressPools")["value"] == []
