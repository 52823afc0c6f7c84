"""What an AzureMachine and an AzureMachinePool declare."""

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from cluster_model.frontends.selfmanaged.identities import CONTRIBUTOR
from cluster_model.frontends.selfmanaged.pool_machines import is_node_ready
from cluster_model.frontends.selfmanaged.unsafe_defaults import warnings
from cluster_model.nested import dig
from cluster_model.resources.paths import from_id
from cluster_model.resources.refs import Kind
from tests.support.api.self_managed_cases import (
    GROUP,
    GUID,
    KEY,
    LEFT_BY_CAPZ,
    MACHINE,
    POOL,
    TEMPLATE,
    example,
    minimal,
    network,
)
from tests.support.markers import marker
from tests.support.self_managed import SUBSCRIPTION, SelfManagedCluster, annotated, deleted
from tests.unit.selfmanaged.assembling import assembled, bodies, errors, graph, last

INTERNAL = network(apiServerLB={"type": "Internal"}, controlPlaneOutboundLB={})
NO_GATEWAY = network(subnets=[{"name": "nodes", "role": "node", "id": "a"}], nodeOutboundLB={})
SYSTEM = {"identity": "SystemAssigned"}


def machine(cluster_spec=None, zones=("1",), **arguments):
    cluster = SelfManagedCluster(spec=cluster_spec)
    cluster.provision(zones)
    return cluster.desired(cluster.add_machine("m", **arguments))


def pool(cluster_spec=None, **arguments):
    cluster = SelfManagedCluster(spec=cluster_spec)
    return cluster.desired(cluster.add_pool("p", **arguments))


def vm(state):
    return bodies(state, Kind.VIRTUAL_MACHINE)["m"]


def profile(state):
    return bodies(state, Kind.SCALE_SET)["p"]["properties"]["virtualMachineProfile"]


def test_a_control_plane_machine_s_resources_and_their_order():
    spec = SYSTEM | {
        "roleAssignmentName": GUID,
        "disableVMBootstrapExtension": False,
        "dataDisks": [{"nameSuffix": "etcd", "diskSizeGB": 256}],
    }
    assert graph(machine(zones=(), control_plane=True, spec=spec)) == {
        "inbound NAT rule m": [],
        "network interface m-nic": ["m"],
        "availability set demo_control-plane-as": [],
        "virtual machine m": ["demo_control-plane-as", "m-nic"],
        "disk m_OSDisk": [],
        "disk m_etcd": [],
        f"role assignment {GUID}": ["m"],
        "VM extension CAPZ.Linux.Bootstrapping": ["m"],
    }


@pytest.mark.parametrize(
    ("cluster", "arguments", "expected"),
    [
        ({}, {"control_plane": True}, ["control-plane-subnet", "demo-public-lb-backendPool", "m"]),
        (
            INTERNAL,
            {"control_plane": True},
            [
                "control-plane-subnet",
                "demo-internal-lb-backendPool",
                "demo-outbound-lb-outboundBackendPool",
            ],
        ),
        (network(nodeOutboundLB={}), {}, ["node-subnet"]),
        (NO_GATEWAY, {}, ["nodes", "demo-outboundBackendPool"]),
        (NO_GATEWAY, {"spec": {"allocatePublicIP": True}}, ["nodes", "pip-m"]),
        (network(subnets=[{"role": "cluster"}]), {}, ["demo-subnet"]),
    ],
)
def test_what_the_primary_interface_joins(cluster, arguments, expected):
    interface = bodies(machine(cluster, **arguments), Kind.NETWORK_INTERFACE)["m-nic"]
    found = interface["properties"]["ipConfigurations"][0]["properties"]
    links = [
        found["subnet"],
        *found.get("loadBalancerBackendAddressPools", ()),
        *found.get("loadBalancerInboundNatRules", ()),
        found.get("publicIPAddress"),
    ]
    assert list(map(last, filter(None, links))) == expected


@pytest.mark.parametrize(
    ("zones", "arguments", "expected"),
    [
        ((), {"deployment": "md-0"}, ["demo_md-0-as"]),
        ((), {}, []),
        ((), {"deployment": "md-0", "spec": {"spotVMOptions": {}}}, []),
        ((), {"deployment": "md-0", "zone": "1"}, []),
        (("1",), {"deployment": "md-0"}, []),
    ],
)
def test_an_availability_set_is_only_for_a_region_without_zones(zones, arguments, expected):
    state = machine(zones=zones, **arguments)
    assert list(bodies(state, Kind.AVAILABILITY_SET)) == expected
    assert ("availabilitySet" in vm(state)["properties"]) == bool(expected)


def test_the_machine_s_zone_takes_precedence():
    assert vm(machine(zone="3", spec={"failureDomain": "2"}))["zones"] == ["3"]


def test_disks_take_the_lowest_free_luns_and_go_with_the_machine():
    ultra = {"managedDisk": {"storageAccountType": "UltraSSD_LRS"}}
    disks = [{"nameSuffix": "a"}, {"nameSuffix": "b", "lun": 0}, {"nameSuffix": "c", **ultra}]
    spec = {"dataDisks": [disk | {"diskSizeGB": 8} for disk in disks]}
    properties = vm(machine(spec=spec))["properties"]
    storage = properties["storageProfile"]

    assert [(d["name"], d["lun"], d["caching"]) for d in storage["dataDisks"]] == [
        ("m_a", 1, "ReadWrite"),
        ("m_b", 0, "ReadWrite"),
        ("m_c", 2, "None"),
    ]
    assert {d["deleteOption"] for d in (storage["osDisk"], *storage["dataDisks"])} == {"Delete"}
    assert properties["additionalCapabilities"] == {"ultraSSDEnabled": True}


def test_a_machine_as_capz_leaves_it_has_the_same_digest():
    manifest = {"dataDisks": [{"nameSuffix": "a", "diskSizeGB": 8}]}
    assert machine(spec=LEFT_BY_CAPZ[MACHINE]).digest == machine(spec=manifest).digest

    definitions = f"/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions"
    role = {
        "scope": f"/subscriptions/{SUBSCRIPTION}/",
        "definitionID": f"{definitions}/{CONTRIBUTOR}",
    }
    left = SYSTEM | {"systemAssignedIdentityRole": role | {"name": GUID}}
    assert machine(spec=left).digest == machine(spec=SYSTEM | {"roleAssignmentName": GUID}).digest


def test_a_derived_role_name_is_stable_and_the_machine_s_own():
    def name(state):
        return next(iter(bodies(state, Kind.ROLE_ASSIGNMENT)))

    scoped = SYSTEM | {"systemAssignedIdentityRole": {"scope": GROUP}}
    states = [machine(spec=SYSTEM), machine(spec=SYSTEM), machine(spec=scoped), pool(spec=SYSTEM)]
    assert len(set(map(name, states))) == 3


def test_without_a_key_there_is_a_valid_one_that_replaces_no_other():
    path = ("osProfile", "linuxConfiguration", "ssh", "publicKeys")
    (key,) = dig(vm(machine())["properties"], *path)
    assert isinstance(load_ssh_public_key(key["keyData"].encode()), Ed25519PublicKey)
    assert dig(profile(pool()), *path) == [key]
    assert key["keyData"] not in str(pool().primary.resources[0].body)

    declared = pool(spec={"template": {"sshPublicKey": KEY}}).primary.resources[0]
    assert "ssh-ed25519 AAAA'" in str(declared.body)
    assert not declared.defaults


def test_the_default_image_follows_the_kubernetes_version():
    image = profile(pool(version="v1.34.1"))["storageProfile"]["imageReference"]
    assert image["communityGalleryImageId"].endswith("/Images/capi-ubun2-2404/Versions/1.34.1")
    for version in (None, "v1.30.3"):
        assert "spec.template.image: is required" in errors(pool(version=version))
        assert "spec.image: is required" in errors(machine(version=version))
    assert errors(machine(version="v1.30.3", spec={"providerID": "azure:///a"})) == ""


@pytest.mark.parametrize(
    ("size", "version"), [("Standard_D2ps_v5", "1.1"), ("Standard_D2s_v3", "1.0")]
)
def test_the_bootstrap_extension_suits_the_processor(size, version):
    spec = {"vmSize": size, "disableVMBootstrapExtension": False}
    (extension,) = bodies(machine(spec=spec), Kind.VM_EXTENSION).values()
    assert extension["properties"]["typeHandlerVersion"] == version
    assert not bodies(
        machine({"azureEnvironment": "AzureChinaCloud"}, spec=spec), Kind.VM_EXTENSION
    )


def test_protected_settings_are_passed_by_reference():
    def states(secret):
        extension = {"name": "b", "publisher": "p", "version": "1"}
        spec = {
            "vmExtensions": [
                extension | {"name": "a"},
                extension | {"protectedSettings": {"k": secret}},
            ]
        }
        return machine(spec=spec), pool(spec={"template": spec})

    for state, other, kind in zip(states(marker()), states(marker()), (MACHINE, POOL), strict=True):
        assert state == other
        ((resource, reference),) = ((r, s) for r in state.resources.values() for s in r.secrets)
        assert (reference.holder_kind, reference.secret.name, reference.extension) == (
            kind,
            state.key.name,
            "b",
        )
        properties = resource.body
        for step in from_id(reference.path)[:-1]:
            properties = properties[int(step) if step.isdecimal() else step]
        assert properties["type"] == "b"


@pytest.mark.parametrize("kind", [MACHINE, POOL])
def test_bootstrap_data_is_an_input_once_its_secret_is_named_and_exists(kind):
    cluster = SelfManagedCluster()
    own = (cluster.add_pool if kind == POOL else cluster.add_machine)("a")

    def inputs(**changes):
        state = cluster.desired(own, **changes)
        found = [each for resource in state.resources.values() for each in resource.secrets]
        assert state.primary.self_managed.compute.has_bootstrap_data == bool(found)
        return found

    assert inputs() == []
    cluster.bootstrap(own)
    assert inputs(bootstrap_secret=None) == []
    (data,) = inputs()
    assert (data.secret.name, data.key, data.as_base64) == ("a-bootstrap", "value", True)
    assert data.path.endswith("/osProfile/customData")
    assert data.hash_tag == ("capz-custom-data-hash" if kind == POOL else "")
    cluster.bootstrap(own, "a new token")
    assert (inputs() != [data]) == (kind == POOL)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (lambda: machine(network(subnets=[{"role": "node"}] * 2)), "[0].subnetName: must name"),
        (lambda: machine(spec={"subnetName": "typo"}), "spec.subnetName: must name a subnet"),
        (lambda: pool(spec={"location": "eastus"}), "spec.location: must be the AzureCluster's"),
        (lambda: pool(spec={"zoneBalance": True}), "spec.zoneBalance"),
        (lambda: assembled(minimal(MACHINE, name="a" * 65)), "at most 64"),
    ],
)
def test_what_azure_would_refuse_is_a_problem(state, expected):
    assert expected in errors(state())


def test_only_a_machine_that_is_no_clone_has_its_own_azure_json():
    cluster = SelfManagedCluster()
    own = cluster.add_machine("m")
    assert cluster.desired(own).primary.self_managed.cloud_configs[0].secret == "m-azure-json"
    origin = "AzureMachineTemplate.infrastructure.cluster.x-k8s.io"
    annotated(own, {"cluster.x-k8s.io/cloned-from-groupkind": origin})
    assert cluster.desired(own).primary.self_managed.cloud_configs == ()


def test_a_scale_set_has_the_pool_s_zones_and_no_capacity():
    state = pool(network(nodeOutboundLB={}), replicas=7, zones=["2", "1"])
    body = bodies(state, Kind.SCALE_SET)["p"]
    (interface,) = profile(state)["networkProfile"]["networkInterfaceConfigurations"]
    (address,) = interface["properties"]["ipConfigurations"]

    assert (body["sku"], body["zones"]) == (
        {"name": "Standard_D2s_v3", "tier": "Standard"},
        ["1", "2"],
    )
    assert (interface["name"], address["name"]) == ("p-nic-0", "ipConfig0")
    assert (
        last(address["properties"]["loadBalancerBackendAddressPools"][0])
        == "demo-outboundBackendPool"
    )


@pytest.mark.parametrize(
    ("replicas", "update", "expected"),
    [
        (None, None, (1, 1, 0)),
        (5, {"maxSurge": "25%", "maxUnavailable": "25%"}, (5, 2, 1)),
        (3, {"maxSurge": 0, "maxUnavailable": "10%"}, (3, 0, 1)),
        (0, {"maxSurge": 3}, (0, 3, 0)),
    ],
)
def test_percentages_are_resolved_so_that_an_update_can_start(replicas, update, expected):
    state = pool(replicas=replicas, spec={"strategy": {"rollingUpdate": update}})
    scaling = state.primary.self_managed.scaling
    assert (scaling.replicas, scaling.max_surge, scaling.max_unavailable) == expected


@pytest.mark.parametrize(("value", "expected"), [("", True), ("aksflow", True), ("false", False)])
def test_an_autoscaler_owns_the_capacity_by_annotation(value, expected):
    cluster = SelfManagedCluster()
    own = cluster.add_pool("p")
    annotated(cluster.owner_of(own), {"cluster.x-k8s.io/replicas-managed-by": value})
    assert cluster.desired(own).primary.self_managed.scaling.is_external == expected


def test_pool_machines_show_their_machines_and_leave_the_spec_s_digest_alone():
    cluster = SelfManagedCluster()
    own = cluster.add_pool("p")
    before = cluster.desired(own)
    ready, marked, going, new = (cluster.add_pool_machine(own, n, ready=n == 0) for n in range(4))
    annotated(cluster.owner_of(marked), {"cluster.x-k8s.io/delete-machine": ""})
    deleted(going), deleted(cluster.owner_of(going))
    del cluster.owners["p-3"], new["spec"]["instanceID"]
    own["spec"] |= {"providerID": "azure:///a", "providerIDList": [ready["spec"]["providerID"]]}
    state = cluster.desired(own, unverified=frozenset([going["metadata"]["uid"]]))

    flags = ("is_ready", "is_marked", "is_draining", "deleting", "unverified", "machine")
    assert {m.instance_id: [f for f in flags if getattr(m, f)] for m in state.machines} == {
        "0": ["is_ready", "machine"],
        "1": ["is_marked", "machine"],
        "2": ["is_draining", "deleting", "unverified", "machine"],
        "3": [],
    }
    assert state.primary.digest == before.primary.digest


def test_a_node_is_ready_by_either_contract():
    def conditions(**found):
        return {
            "conditions": [
                {"type": name, "status": str(is_true)} for name, is_true in found.items()
            ]
        }

    node = {"nodeRef": {"name": "a"}}
    assert is_node_ready({"status": node | conditions(NodeHealthy=True)})
    assert is_node_ready(
        {"status": node | conditions(NodeHealthy=False) | {"v1beta2": conditions(NodeReady=True)}}
    )
    assert not is_node_ready({"status": node | conditions(NodeReady=False, NodeHealthy=True)})
    assert not is_node_ready({"status": conditions(NodeReady=True)})


@pytest.mark.parametrize("kind", [MACHINE, TEMPLATE, POOL])
@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, ["identity"]),
        (SYSTEM, ["systemAssignedIdentityRole"]),
        (
            SYSTEM | {"systemAssignedIdentityRole": {"scope": "/subscriptions/a/"}},
            ["systemAssignedIdentityRole"],
        ),
        (SYSTEM | {"systemAssignedIdentityRole": {"scope": GROUP}}, []),
        (SYSTEM | {"systemAssignedIdentityRole": {"definitionID": "/roles/reader"}}, []),
        ({k: v for k, v in example(MACHINE, "spot")["spec"].items() if "dentit" in k}, []),
    ],
)
def test_an_unsafe_identity_gets_a_warning_until_its_fix_is_made(kind, spec, expected):
    assert [each.field.rpartition(".")[2] for each in warnings(minimal(kind, spec))] == expected
