"""Assembling desired state: its layers, its problems, and what must not change its digest."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cluster_model.api import validate
from cluster_model.frontends import capi
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.resources.refs import Kind
from tests.support.api.examples import CONTROL_PLANE, POOL, desired, full, manifest, reasons

OWNED = {"sigs.k8s.io_cluster-api-provider-azure_cluster_demo": "owned"}
ROLE = {"sigs.k8s.io_cluster-api-provider-azure_role": "common"}
MANAGED_BY = "cluster.x-k8s.io/replicas-managed-by"


def control_plane(**spec):
    return desired(manifest(control_plane=spec)).primary


def pool(annotations=None, **spec):
    m = manifest(pools={"pool0": {}, "pool1": spec})
    m.machine_pools["pool1"]["metadata"]["annotations"] = annotations
    return desired(m).pools["demo-pool1"]


def test_a_plain_cluster_declares_little_and_defaults_the_rest():
    part = control_plane(additionalTags={"team": "blue"}, location="West Europe")
    group, vnet, subnet, cluster = part.resources
    assert (part.problems, part.version, part.location) == ((), "1.33.5", "westeurope")
    assert group.body == {"tags": {"team": "blue"}}
    assert group.initial == {"location": "westeurope", "tags": OWNED | ROLE | {"Name": "demo"}}
    assert (vnet.body, vnet.initial["tags"]) == (group.body, group.initial["tags"])
    assert subnet.initial == {"properties": {"addressPrefix": "10.240.0.0/16"}}
    assert cluster.body == {"tags": {"team": "blue"} | OWNED}
    assert cluster.defaults == {
        "tags": ROLE | {"Name": "demo"},
        "sku": {"name": "Base", "tier": "Free"},
        "identity": {"type": "SystemAssigned"},
        "properties": {
            "dnsPrefix": "demo",
            "nodeResourceGroup": "MC_demo_demo_westeurope",
            "networkProfile": {"networkPlugin": "azure", "loadBalancerSku": "standard"},
            "oidcIssuerProfile": {"enabled": False},
        },
    }
    assert cluster.initial == {
        "location": "westeurope",
        "properties": {"enableRBAC": True, "servicePrincipalProfile": {"clientId": "msi"}},
    }


def test_resources_come_in_the_order_of_creation():
    kinds = [r.ref.kind for r in control_plane(**full(CONTROL_PLANE)["spec"]).resources]
    assert kinds == [
        *(Kind.GROUP, Kind.GROUP, Kind.VNET, Kind.SUBNET, Kind.CLUSTER, Kind.PRIVATE_ENDPOINT),
        *(Kind.FLEET_MEMBER, Kind.EXTENSION, *[Kind.MAINTENANCE] * 2),
    ]


def test_conversions():
    cluster = control_plane(
        sku={"tier": "Paid"}, sshPublicKey="c3NoLWVkMjU1\nMTkgQUFBQQ==\n"
    ).cluster
    assert cluster.body["sku"] == {"tier": "Standard"}
    keys = cluster.initial["properties"]["linuxProfile"]["ssh"]["publicKeys"]
    assert keys == [{"keyData": "ssh-ed25519 AAAA"}]
    assert control_plane(sku={"tier": "Free"}).cluster.body["sku"] == {"tier": "Free"}
    taints = [{"key": "a", "value": "", "effect": "NoExecute"}]
    properties = pool(
        scaleSetPriority="Spot", spotMaxPrice="500m", taints=taints, osDiskSizeGB=0
    ).resource.body["properties"]
    assert (properties["spotMaxPrice"], properties["nodeTaints"]) == (0.5, ["a=:NoExecute"])
    assert "osDiskSizeGB" not in properties


def test_a_network_that_aks_manages_leaves_no_trace():
    m = manifest(control_plane={"virtualNetwork": {"managedByAKS": True}})
    m.pools["pool1"]["spec"]["subnetName"] = "other"
    state = desired(m)
    assert [r.ref.kind for r in state.primary.resources] == [Kind.GROUP, Kind.CLUSTER]
    assert "vnetSubnetID" not in state.model_dump_json()
    assert [reasons(p) for p in state.pools.values()] == [[], ["InvalidSpec"]]


def test_the_control_plane_may_be_named_differently_from_the_cluster():
    fleet = {"managerName": "fleet", "managerResourceGroup": "g"}
    m = manifest(control_plane={"resourceGroupName": None, "fleetsMember": fleet})
    m.control_plane["metadata"]["name"] = "aks"
    part = desired(m).primary
    [member] = part.of_kind(Kind.FLEET_MEMBER)
    assert (part.cluster.ref.group, part.cluster.ref.name, member.ref.name) == (
        "demo",
        "aks",
        "demo",
    )
    assert member.body["properties"]["clusterResourceId"] == part.cluster.ref.id
    assert part.cluster.body["tags"] == OWNED


def test_a_cluster_that_exists_ignores_a_new_default_subscription():
    m = manifest(control_plane={"subscriptionID": None})
    assert reasons(desired(m).primary) == ["SubscriptionRequired"]
    ref = desired(m, OperatorPolicy(default_subscription="old")).primary.cluster.ref
    m.control_plane["status"] = {"resourceID": ref.id}
    assert desired(m, OperatorPolicy(default_subscription="new")).primary.cluster.ref == ref


@pytest.mark.parametrize(
    ("spec", "managed_by", "layer", "count"),
    [
        ({"replicas": 0}, None, "body", 0),
        ({"replicas": None}, None, "initial", 1),
        ({"replicas": 3}, "false", "body", 3),
        ({"replicas": 3}, "aksflow", "body", 3),
        ({"replicas": 3}, "", "initial", 3),
        ({"replicas": 9, "scaling": {"minSize": 2, "maxSize": 4}}, None, "initial", 4),
        ({"replicas": 0, "scaling": {"minSize": 2, "maxSize": 4}}, None, "initial", 2),
        ({"armOverlay": {"properties": {"enableAutoScaling": True}}}, None, "initial", 2),
    ],
)
def test_the_count_is_enforced_only_when_nothing_else_manages_it(spec, managed_by, layer, count):
    resource = pool({MANAGED_BY: managed_by}, **spec).resource
    counts = {n: getattr(resource, n)["properties"].get("count") for n in ("body", "initial")}
    assert counts == {"body": None, "initial": None, layer: count}


def test_outputs_and_bookkeeping_change_no_digest():
    m = manifest()
    before = desired(m)
    m.control_plane["spec"]["controlPlaneEndpoint"] = {"host": "a", "port": 443}
    m.control_plane["status"] = {"resourceID": before.primary.cluster.ref.id.upper()}
    m.cluster["spec"]["controlPlaneEndpoint"] = {"host": "a", "port": 443}
    for item in (*m.pools.values(), *m.machine_pools.values()):
        item["spec"]["providerIDList"] = ["azure:///a"]
        item["metadata"] |= {"generation": 2, "resourceVersion": "9"}
    after = desired(m, pools=list(m.pools.values())[::-1])
    assert after.digest == before.digest
    assert after.pools["demo-pool0"].sources[0].resource_version == 9


def test_flags():
    m = manifest(control_plane={"deletionProtection": True})
    m.cluster["spec"]["paused"] = True
    m.cluster["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    m.pools["pool0"]["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    m.machine_pools["pool1"]["metadata"]["annotations"] = {"cluster.x-k8s.io/paused": ""}
    state = desired(m)
    part = state.primary
    assert (part.orphan, part.paused, part.going, part.deleting) == (True, True, True, False)
    assert part.problems == ()
    flags = {uid: (pool.deleting, pool.paused) for uid, pool in state.pools.items()}
    assert flags == {"demo-pool0": (True, False), "demo-pool1": (False, True)}


@pytest.mark.parametrize(
    ("missing", "reason"),
    [
        ({"cluster": None}, "ClusterNotFound"),
        ({"managed_cluster": None}, "ManagedClusterNotFound"),
        ({"identity": None}, "IdentityNotFound"),
        ({"secret": None}, "SecretNotFound"),
        ({"pools": []}, "NoSystemPool"),
    ],
)
def test_a_missing_object_is_awaited_and_deletion_still_knows_the_resources(missing, reason):
    part = desired(**missing).primary
    assert [(p.reason, p.awaited) for p in part.problems] == [(reason, True)]
    assert part.resources == control_plane().resources


@pytest.mark.parametrize(
    ("services", "dns", "sent"),
    [
        (["192.168.0.0/16"], None, "192.168.0.10"),
        (["192.168.0.0/16"], "192.168.7.10", "192.168.7.10"),
        (["192.168.0.0/16"], "10.0.0.10", None),
        (None, "10.0.0.10", None),
        (["192.168.0.64/26"], None, None),
        (["192.168.0.0/16", "10.0.0.0/16"], None, None),
        (["wide"], None, None),
    ],
)
def test_the_dns_address_lies_in_the_service_range(services, dns, sent):
    m = manifest(control_plane={"dnsServiceIP": dns})
    m.cluster["spec"]["clusterNetwork"] = {"services": {"cidrBlocks": services}}
    part = desired(m).primary
    assert reasons(part) == ([] if sent else ["InvalidClusterNetwork"])
    if sent:
        layer = part.cluster.body if dns else part.cluster.defaults
        assert layer["properties"]["networkProfile"]["dnsServiceIP"] == sent


def test_an_unreadable_field_never_widens_what_deletion_may_do():
    assert control_plane(resourceGroupName="a/b").resources == ()
    part = control_plane(deletionPolicy="orphan", dnsPrefix="-")
    assert (part.orphan, reasons(part)) == (True, ["InvalidSpec"] * 2)
    assert part.cluster.ref == control_plane().cluster.ref


def test_names_that_differ_only_in_case_are_one_resource():
    extensions = [{"name": name, "extensionType": "x"} for name in ("flux", "Flux")]
    assert reasons(control_plane(extensions=extensions)) == ["InvalidSpec"]


def test_an_invalid_pool_does_not_affect_the_others():
    m = manifest(pools={"a": {}, "b": {}, "c": {"version": "new"}, "d": {"replicas": 1001}})
    m.add_pool("e", mode="System", replicas=0)
    del m.machine_pools["b"]
    state = desired(m)
    assert reasons(state.primary) == []
    found = [reasons(p) for p in state.pools.values()]
    assert found == [[], ["MachinePoolNotFound"], *[["InvalidSpec"]] * 3]
    assert all(p.resource for p in state.pools.values())


def test_of_two_pools_with_one_name_the_one_in_azure_wins_and_then_the_older():
    m = manifest(pools={"a": {"name": "same"}, "b": {"name": "same"}})
    m.pools["a"]["metadata"]["creationTimestamp"] = "2030-01-02T00:00:00Z"
    m.pools["b"]["metadata"]["creationTimestamp"] = "2030-01-01T00:00:00Z"

    def losers():
        return {p.object_name: reasons(p) for p in desired(m).pools.values() if not p.resource}

    assert losers() == {"demo-a": ["DuplicatePoolName"]}
    m.pools["a"]["status"] = {"resourceID": "/some/id"}
    assert losers() == {"demo-b": ["DuplicatePoolName"]}


def test_only_the_pools_beyond_a_hundred_are_refused():
    pools = desired(manifest(pools={f"p{n:03}": {} for n in range(102)})).pools
    refused = {name: reasons(p) for name, p in pools.items() if p.problems}
    assert refused == {"demo-p100": ["TooManyPools"], "demo-p101": ["TooManyPools"]}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"infrastructureRef": {"kind": "AzureASOManagedCluster", "name": "a"}}, "AzureASOManaged"),
        ({"infrastructureRef": {"kind": "AzureCluster", "name": "a"}}, "self-managed"),
        (
            {"infrastructureRef": {"kind": "AzureManagedCluster", "name": "a", "namespace": "b"}},
            "another namespace",
        ),
    ],
)
def test_unsupported_references_that_core_accepts_are_reported(spec, expected):
    m = manifest()
    m.cluster["spec"] |= spec
    [problem] = desired(m).primary.problems
    assert (problem.reason, expected in problem.message) == ("Unsupported", True)


def test_the_clusters_name_outlives_the_cluster():
    metadata = {"name": "aks", "ownerReferences": [{"kind": "Cluster", "name": "owner"}]}
    assert capi.cluster_name_of({"metadata": metadata}, None) == "owner"
    metadata["labels"] = {"cluster.x-k8s.io/cluster-name": "label"}
    assert capi.cluster_name_of({"metadata": metadata}, None) == "label"


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=2)
    ),
    max_leaves=3,
)


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=6))
def test_nothing_in_an_object_makes_it_raise(random, junk):
    m = manifest(control_plane=full(CONTROL_PLANE)["spec"])
    m.pools["pool1"]["spec"] = copy.deepcopy(full(POOL)["spec"])
    places = [slot for item in m for slot in slots(item)]
    for value in junk:
        container, key = random.choice(places)
        container[key] = value
    assert desired(m).digest
    assert all(violation.message for item in m for violation in validate(item))


def test_a_copy_of_a_part_has_its_own_digest():
    part, fresh = pool(), pool()
    before = part.digest
    assert part.model_copy(update={"paused": True}).digest != before
    assert (part, part.model_dump()) == (fresh, fresh.model_dump())
