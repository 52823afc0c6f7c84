"""What an AzureCluster declares."""

import json

import pytest

from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.selfmanaged.layout import fnv
from cluster_model.frontends.selfmanaged.unsafe_defaults import warnings
from cluster_model.names import CAPZ_TAG_PREFIX, EXTERNALLY_MANAGED_ANNOTATION, capz_owned_tag
from cluster_model.resources.refs import Kind
from tests.support.api.examples import TRUSTING
from tests.support.api.self_managed_cases import (
    CLUSTER,
    GROUP,
    LEFT_BY_CAPZ,
    MACHINE,
    example,
    minimal,
    network,
    rule,
    with_rules,
)
from tests.support.self_managed import SUBSCRIPTION, SelfManagedCluster, annotated, deleted
from tests.unit.selfmanaged.assembling import assembled, bodies, cluster_with, errors, graph, last

LABEL = "demo-" + fnv(f"{SUBSCRIPTION}/demo/pip-demo-apiserver")


def desired(spec=None):
    return SelfManagedCluster(spec=spec).desired()


def infrastructure(state):
    return state.primary.self_managed.infrastructure


def test_the_default_resources_wait_only_for_what_they_name():
    assert graph(desired()) == {
        "resource group demo": [],
        "virtual network demo-vnet": ["demo"],
        "network security group demo-controlplane-nsg": ["demo"],
        "network security group demo-node-nsg": ["demo"],
        "route table demo-node-routetable": ["demo"],
        "public IP address pip-demo-apiserver": ["demo"],
        "public IP address pip-demo-node-natgw-1": ["demo"],
        "NAT gateway demo-node-natgw-1": ["demo", "pip-demo-node-natgw-1"],
        "subnet control-plane-subnet": [
            "demo-controlplane-nsg",
            "demo-node-routetable",
            "demo-vnet",
        ],
        "subnet node-subnet": [
            "demo-node-natgw-1",
            "demo-node-nsg",
            "demo-node-routetable",
            "demo-vnet",
        ],
        "load balancer demo-public-lb": ["demo", "pip-demo-apiserver"],
    }


CONTROL_PLANE = ("10.0.0.0/16", "demo-controlplane-nsg", "demo-node-routetable")
NODES = ("demo-node-nsg", "demo-node-routetable")


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (
            network(subnets=None),
            {
                "demo-controlplane-subnet": CONTROL_PLANE,
                "demo-node-subnet": ("10.1.0.0/16", *NODES, "demo-node-natgw"),
            },
        ),
        (
            network(subnets=[{"role": "node"}, {"role": "node", "id": "exists"}]),
            {
                "demo-controlplane-subnet": CONTROL_PLANE,
                "demo-node-subnet-1": ("10.1.0.0/16", *NODES, "demo-node-natgw-1"),
                "demo-node-subnet-2": ("10.2.0.0/16", *NODES),
            },
        ),
        (
            network(subnets=[{"role": "cluster"}]),
            {"demo-subnet": ("10.0.0.0/16", "demo-nsg", "demo-routetable", "demo-natgw")},
        ),
        (
            network(subnets=None) | {"controlPlaneEnabled": False},
            {"demo-node-subnet": ("10.1.0.0/16", *NODES, "demo-node-natgw")},
        ),
    ],
)
def test_subnets_get_capzs_defaults(spec, expected):
    def outline(properties):
        uses = map(properties.get, ("networkSecurityGroup", "routeTable", "natGateway"))
        return (properties["addressPrefix"], *map(last, filter(None, uses)))

    subnets = bodies(desired(spec), Kind.SUBNET)
    assert {name: outline(body["properties"]) for name, body in subnets.items()} == expected


def test_the_dns_label_has_capzs_hash():
    assert (fnv(""), fnv("a"), fnv("foobar")) == ("811c9dc5", "e40c292c", "bf9cf968")
    state = desired()
    address = bodies(state, Kind.PUBLIC_IP)[infrastructure(state).api_address.name]
    assert address["properties"]["dnsSettings"] == {"domainNameLabel": LABEL}


def test_an_object_as_capz_leaves_it_declares_the_same():
    left = json.loads(json.dumps(LEFT_BY_CAPZ[CLUSTER]).replace("demo-HASH", LABEL))
    written, bare = desired(left), desired()
    # Only a gateway that is named may be added to a subnet that exists.
    assert (
        len(infrastructure(bare).default_gateways),
        infrastructure(written).default_gateways,
    ) == (1, ())
    but_for_that = {"primary": {"self_managed": {"infrastructure": {"default_gateways"}}}}
    assert written.model_dump(exclude=but_for_that) == bare.model_dump(exclude=but_for_that)


def test_the_endpoint_s_port_is_forwarded_to_the_api_server_s():
    cluster = SelfManagedCluster(spec={"controlPlaneEndpoint": {"port": 443}})
    cluster.cluster["spec"]["clusterNetwork"] = {"apiServerPort": 8443}
    state = cluster.desired()
    balancer = bodies(state, Kind.LOAD_BALANCER)["demo-public-lb"]["properties"]
    forwarded = balancer["loadBalancingRules"][0]["properties"]
    rules = bodies(state, Kind.SECURITY_GROUP)["demo-controlplane-nsg"]["properties"]

    assert (forwarded["frontendPort"], forwarded["backendPort"]) == (443, 8443)
    assert balancer["probes"][0]["properties"]["port"] == 8443
    assert [r["properties"]["destinationPortRange"] for r in rules["securityRules"]] == [
        "22",
        "8443",
    ]
    assert infrastructure(state).api_port == 443


def test_an_internal_load_balancer_gets_a_private_zone():
    state = desired(network(apiServerLB={"type": "Internal"}))
    waits = graph(state)

    assert (infrastructure(state).api_host, infrastructure(state).api_address) == (
        "apiserver.demo.capz.io",
        None,
    )
    assert waits["load balancer demo-internal-lb"] == ["control-plane-subnet", "demo"]
    assert waits["private DNS link demo-vnet-link"] == ["demo-vnet", "demo.capz.io"]
    record = bodies(state, Kind.PRIVATE_DNS_RECORD)["apiserver"]
    assert record["properties"]["aRecords"] == [{"ipv4Address": "10.0.0.100"}]
    assert (
        "outboundRules" not in bodies(state, Kind.LOAD_BALANCER)["demo-internal-lb"]["properties"]
    )

    own_dns = desired(network(apiServerLB={"type": "Internal"}, privateDNSZone="None"))
    assert not bodies(own_dns, Kind.PRIVATE_DNS_ZONE)


def test_an_outbound_load_balancer_has_numbered_addresses():
    left = [{"name": "demo-frontEnd", "publicIP": {"name": "pip-demo-node-outbound"}}]
    state = desired(network(nodeOutboundLB={"frontendIPsCount": 2, "frontendIPs": left}))
    assert errors(state) == ""
    assert graph(state)["load balancer demo"] == [
        "demo",
        "pip-demo-node-outbound-1",
        "pip-demo-node-outbound-2",
    ]


def test_a_network_in_another_group_takes_its_security_groups_and_tables_along():
    refs = bodies(assembled(example(CLUSTER, "public")))
    assert {ref.kind for ref in refs if ref.group == "networks"} == {
        Kind.GROUP,
        Kind.VNET,
        Kind.SUBNET,
        Kind.SECURITY_GROUP,
        Kind.ROUTE_TABLE,
    }


def test_tags_are_capzs_and_a_shared_resource_gets_them_only_at_creation():
    state = desired({"additionalTags": {"team": "web", "name": "mine"}})
    owned, role = {capz_owned_tag("demo"): "owned"}, f"{CAPZ_TAG_PREFIX}role"
    table = bodies(state, Kind.ROUTE_TABLE)["demo-node-routetable"]
    assert table["tags"] == owned | {"team": "web", "Name": "demo-node-routetable"}
    balancer = bodies(state, Kind.LOAD_BALANCER)["demo-public-lb"]
    assert balancer["tags"] == owned | {"team": "web", "name": "mine", role: "apiserver"}
    for kind in (Kind.GROUP, Kind.VNET):
        (resource,) = state.primary.of_kind(kind)
        assert resource.body == {"tags": {"team": "web"}}
        assert resource.initial["tags"] == owned | {"Name": resource.ref.name, role: "common"}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (network(vnet={"cidrBlocks": ["10.0.0.0/16"]}), "subnets[1].cidrBlocks: 10.1.0.0/16 of"),
        (network(subnets=[{"role": "node", "cidrBlocks": ["10.0.1.0/24"]}]), "overlap"),
        (network(subnets=[{"name": n, "role": "node"} for n in "aA"]), "declares subnet A twice"),
        (with_rules(rule(priority=2200), role="control-plane"), "inbound priority 2200"),
        (network(additionalAPIServerLBPorts=[{"name": "a", "port": 6443}]), "LBPorts[0]"),
        (
            network(apiServerLB={"type": "Internal", "frontendIPs": [{"privateIP": "10.1.0.4"}]}),
            "privateIP: 10.1.0.4 is outside subnet control-plane-subnet",
        ),
        (network(nodeOutboundLB={"name": "demo-public-lb"}), "twice"),
        ({"subscriptionID": None}, "SubscriptionRequired"),
    ],
)
def test_what_azure_would_refuse_is_a_problem(spec, expected):
    assert expected in errors(desired(spec))


def test_a_cluster_stays_in_its_subscription_when_the_default_changes():
    cluster = SelfManagedCluster(spec={"subscriptionID": None})
    cluster.azure_cluster["status"] = {"resourceID": GROUP}
    state = cluster.desired(policy=OperatorPolicy(default_subscription="other"))
    assert {ref.subscription for ref in bodies(state)} == {SUBSCRIPTION}


def test_an_invalid_address_declares_nothing():
    state = desired({"resourceGroup": "a/b"})
    assert "spec.resourceGroup" in errors(state)
    assert not state.resources


def test_each_template_gets_an_azure_json():
    cluster, _ = cluster_with(example(CLUSTER, "public"))
    cluster.add_template("plain")
    cluster.add_template("spot", spec=example(MACHINE, "spot")["spec"])
    cluster.add_template("typo", spec={"identity": "userAssigned"})
    deleted(cluster.add_template("old"))
    state = cluster.desired()
    plain, spot = state.primary.self_managed.cloud_configs

    assert [each.name for each in infrastructure(state).templates] == ["plain", "spot", "typo"]
    assert (plain.secret, plain.owner.kind) == ("plain-azure-json", "AzureMachineTemplate")
    assert (plain.with_credential, plain.user_identity) == (True, None)
    assert (spot.with_credential, spot.user_identity.name) == (False, "nodes")
    expected = {
        "vnetResourceGroup": "networks",
        "subnetName": "nodes",
        "routeTableName": "routes",
        "loadBalancerName": "egress",
        "useManagedIdentityExtension": True,
        "cloudProviderBackoffExponent": 1.5,
        "cloudProviderRateLimitQPS": 1.2,
        "diskRateLimit": {"cloudProviderRateLimit": True},
    }
    assert {key: spot.settings[key] for key in expected} == expected
    assert infrastructure(state).worker_zones == ("3",)


def test_the_worker_s_own_credentials_go_to_no_node():
    cluster = SelfManagedCluster(spec={"identityRef": None})
    cluster.add_template("plain")
    (config,) = cluster.desired(policy=TRUSTING).primary.self_managed.cloud_configs
    assert not config.with_credential


def test_an_externally_managed_cluster_declares_only_azure_json():
    cluster = SelfManagedCluster(spec={"bastionSpec": {"azureBastion": {}}})
    annotated(cluster.azure_cluster, {EXTERNALLY_MANAGED_ANNOTATION: ""})
    cluster.add_template("plain")
    state = cluster.desired()

    assert (state.resources, errors(state), infrastructure(state).is_external) == ({}, "", True)
    assert len(state.primary.self_managed.cloud_configs) == 1
    assert warnings(cluster.azure_cluster) == []


def test_a_deleted_cluster_lists_what_still_uses_it():
    cluster = SelfManagedCluster()
    users = [cluster.add_pool("a"), cluster.add_machine("b")]
    assert infrastructure(cluster.desired(users=users)).users == ()
    deleted(cluster.azure_cluster)
    assert infrastructure(cluster.desired()).users == ("AzureMachine b", "AzureMachinePool a")


@pytest.mark.parametrize(
    ("spec", "is_open"),
    [
        ({}, True),
        (LEFT_BY_CAPZ[CLUSTER], True),
        (with_rules(rule(port="22", source="192.0.2.0/24"), role="control-plane"), False),
        (with_rules(rule(port="22", action="Deny"), role="cluster"), False),
        (with_rules(rule(port="22", source="192.0.2.0/24")), True),
        ({"controlPlaneEnabled": False}, False),
    ],
)
def test_ssh_from_anywhere_gets_a_warning_until_its_fix_is_made(spec, is_open):
    assert ["allow_ssh" in each.message for each in warnings(minimal(CLUSTER, spec))] == [
        True
    ] * is_open
    assert ("allow_ssh" in desired(spec).model_dump_json()) == is_open
