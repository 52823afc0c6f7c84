"""Entries of `spec.resources`: addresses, bodies, order, and what is wrong with one."""

import uuid

import pytest

from cluster_model import names
from cluster_model.contract.desired import AWAITING_EXPORT
from tests.support.api import examples
from tests.support.aso import entry, reference
from tests.support.manifests import merged
from tests.unit.entries.assembling import (
    GROUP,
    data_object,
    desired,
    embedded,
    manifest,
    messages,
    problems,
)

NETWORK, AKS = (f"{GROUP}/providers/Microsoft.{name}" for name in ("Network", "ContainerService"))
APP = f"{GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/app"
REGISTRY = f"{GROUP}/providers/Microsoft.ContainerRegistry/registries/images"
PRINCIPAL = {"name": "app", "key": "principal"}
READER = {"wellKnownName": "Reader"}


def with_entries(*entries, **overrides):
    m = manifest(**overrides)
    for item in entries:
        added = m.add(m.managed_cluster, "ResourceGroup", "")
        added["spec"] = {}
        added |= merged(added, item)
    return m


def identity(**spec):
    exports = {"configMaps": {"principalId": PRINCIPAL}}
    return entry("UserAssignedIdentity", "app", owner="demo", operatorSpec=exports, **spec)


def role(owner, name="role"):
    spec = {"principalIdFromConfig": PRINCIPAL, "roleDefinitionReference": READER}
    return entry("RoleAssignment", name, owner=owner, **spec)


VNET = entry("VirtualNetwork", "net", owner="demo", azureName="Main")


@pytest.mark.parametrize(
    ("item", "resource_id", "body"),
    [
        (
            entry(
                "VirtualNetworksSubnet",
                "it",
                owner="net",
                natGateway={"reference": {"armId": f"{NETWORK}/natGateways/out"}},
                delegations=[{"name": "d", "serviceName": "Microsoft.Web/serverFarms"}],
            ),
            f"{NETWORK}/virtualNetworks/Main/subnets/it",
            {
                "properties": {
                    "natGateway": {"id": f"{NETWORK}/natGateways/out"},
                    "delegations": [
                        {"name": "d", "properties": {"serviceName": "Microsoft.Web/serverFarms"}}
                    ],
                }
            },
        ),
        (
            entry("NatGateway", "it", owner={"armId": GROUP}, sku={"name": "Standard"}, tags=None),
            f"{NETWORK}/natGateways/it",
            {"location": "westeurope", "sku": {"name": "Standard"}},
        ),
        (
            entry(
                "FleetsMember",
                "it",
                owner={"armId": f"{AKS}/fleets/all"},
                clusterResourceReference=reference("ManagedCluster", "demo"),
            ),
            f"{AKS}/fleets/all/members/it",
            {"properties": {"clusterResourceId": f"{AKS}/managedClusters/demo"}},
        ),
        (
            entry(
                "Extension",
                "it",
                owner=reference("ManagedCluster", "demo"),
                configurationSettings={"aReference": "kept"},
            ),
            f"{AKS}/managedClusters/demo/providers/Microsoft.KubernetesConfiguration/extensions/it",
            {"properties": {"configurationSettings": {"aReference": "kept"}}},
        ),
        (
            entry("MaintenanceConfiguration", "it", owner="demo", azureName="default"),
            f"{AKS}/managedClusters/demo/maintenanceConfigurations/default",
            {},
        ),
    ],
)
def test_an_entry_becomes_its_arm_resource(item, resource_id, body):
    state = desired(with_entries(VNET, item))
    assert problems(state) == []
    assert (embedded(state, "it").resource.ref.id, embedded(state, "it").resource.body) == (
        resource_id,
        body,
    )


@pytest.mark.parametrize(
    ("owner", "seed", "scope"),
    [
        ({"armId": REGISTRY}, REGISTRY, REGISTRY),
        ({"armId": "/subscriptions/sub"}, "/subscriptions/sub", "/subscriptions/sub"),
        (reference("ResourceGroup", "demo"), "resources.azure.com/ResourceGroup:team/demo", GROUP),
    ],
)
def test_a_role_assignment_has_the_name_that_aso_derives(owner, seed, scope):
    found = embedded(desired(with_entries(identity(), role(owner))), "role")
    name = uuid.uuid5(
        uuid.UUID("9a329043-7ad7-4b1c-812f-9c7a93d6392a"),
        f"{seed}:RoleAssignment/authorization.azure.com:team/role",
    )
    assert (
        found.resource.ref.id == f"{scope}/providers/Microsoft.Authorization/roleAssignments/{name}"
    )
    assert found.role_name == "Reader"


def test_a_value_from_a_config_map_waits_for_its_export():
    m = with_entries(identity(), role({"armId": REGISTRY}))
    waiting = embedded(desired(m), "role")
    assert [problem.reason for problem in waiting.problems] == [AWAITING_EXPORT]
    assert waiting.resource.depends_on == (APP.lower(),)
    assert desired(m).holders

    ready = embedded(desired(m, data_object("ConfigMap", "app", principal="p")), "role")
    assert (ready.problems, ready.resource.body) == ((), {"properties": {"principalId": "p"}})
    assert ready.resource.depends_on == (APP.lower(),)


def test_a_secret_field_is_passed_by_reference():
    password = {"adminUsername": "a", "adminPassword": {"name": "windows", "key": "password"}}
    m = manifest(control_plane={"windowsProfile": password})
    assert "SecretNotFound" in messages(desired(m))
    state = desired(m, data_object("Secret", "windows", password="hunter2"))
    (secret,) = state.primary.cluster.secrets
    assert (secret.path, secret.secret.name, secret.key) == (
        "properties/windowsProfile/adminPassword",
        "windows",
        "password",
    )
    assert problems(state) == []
    assert "hunter2" not in state.model_dump_json()


@pytest.mark.parametrize(
    "spec",
    [
        {"windowsProfile": {"adminPassword": "hunter2"}},
        {"windowsprofile": {"AdminPassword": "hunter2"}},
        {"servicePrincipalProfile": {"secret": "hunter2"}},
        {"aadProfile": {"serverAppSecret": "hunter2"}},
        {"configurationProtectedSettings": {"password": "hunter2"}},
    ],
)
def test_a_secret_in_plain_text_is_refused_and_goes_no_further(spec):
    state = desired(manifest(control_plane=spec))
    assert state.primary.problems
    assert "hunter2" not in state.model_dump_json()


def test_the_cluster_waits_for_the_roles_of_its_identity_that_can_come_first():
    own = {"userAssignedIdentities": [{"reference": reference("UserAssignedIdentity", "app")}]}
    before, after = role({"armId": REGISTRY}), role(reference("ManagedCluster", "demo"), "after")
    state = desired(with_entries(identity(), before, after, control_plane={"identity": own}))
    cluster = state.primary.cluster
    assert cluster.body["identity"]["userAssignedIdentities"] == {APP: {}}
    needed = {GROUP.lower(), APP.lower(), embedded(state, "role").resource.ref.key}
    assert set(cluster.depends_on) == needed
    assert cluster.ref.key in embedded(state, "after").resource.depends_on


def test_a_declared_resource_that_is_named_by_id_comes_first_too():
    subnet = entry("VirtualNetworksSubnet", "nodes", owner="net")
    by_id = {"armId": f"{NETWORK}/virtualNetworks/main/subnets/nodes"}
    state = desired(with_entries(VNET, subnet, pools={"pool0": {"vnetSubnetReference": by_id}}))
    assert by_id["armId"].lower() in state.pools["demo-pool0"].resource.depends_on


def changed(patch):
    return merged(entry("UserAssignedIdentity", "it", owner="demo"), patch)


CEL = {"configMapExpressions": [{"name": "a", "key": "b", "value": "self.status.id"}]}
ELSEWHERE = "/subscriptions/other/resourceGroups/a"


@pytest.mark.parametrize(
    ("item", "field", "words"),
    [
        (changed({"kind": "StorageAccount"}), "kind", "refer to it by armId"),
        (changed({"kind": "UserAssignedIdentities"}), "kind", "did you mean UserAssignedIdentity"),
        (changed({"apiVersion": "network.azure.com/v1api20230131"}), "apiVersion", "such as"),
        (changed({"location": "a"}), "location", "settings go under spec"),
        (changed({"spec": {"location": None}}), "spec.location", "is required"),
        (changed({"spec": {"operatorSpec": CEL}}), "spec.operatorSpec.configMapExpressions", "CEL"),
        (changed({"spec": {"owner": {"name": "none"}}}), "spec.owner.name", "no entry"),
        (changed({"spec": {"owner": {"armId": GROUP}}}), "spec.owner", "either name or armId"),
        (changed({"spec": {"owner": {"name": None, "armId": APP}}}), "spec.owner.armId", "Group"),
        (changed({"spec": {"owner": {"name": None, "armId": ELSEWHERE}}}), "spec.owner", "other"),
        (changed({"spec": {"azureName": "../a"}}), "spec.azureName", "letters"),
        (changed({"spec": {"azureName": "APP"}}), "", "same resource in Azure"),
        (changed({"spec": {"tags": {"aksflow-owner": "a"}}}), "spec.tags", "who owns"),
        (changed({"spec": {"aReference": {"armId": APP}}}), "spec.aReference", "correct its name"),
        (changed({"spec": {"aFromConfig": {"name": "a"}}}), "spec.aFromConfig", "and the key"),
        (
            changed({"spec": {"a": "b", "aFromConfig": PRINCIPAL}}),
            "spec.aFromConfig",
            "together with a",
        ),
        (
            changed({"spec": {"operatorSpec": identity()["spec"]["operatorSpec"]}}),
            "spec.operatorSpec.configMaps.principalId",
            "use another key",
        ),
        (
            changed({"metadata": {"annotations": {names.ADOPT_ANNOTATION: True}}}),
            f"metadata.annotations[{names.ADOPT_ANNOTATION}]",
            "in quotes",
        ),
        (entry("ManagedClustersAgentPool", "it", owner="demo"), "kind", "object of its own"),
        (
            entry("MaintenanceConfiguration", "it", owner={"armId": f"{AKS}/managedClusters/b"}),
            "spec.owner",
            "own ManagedCluster",
        ),
        (role(reference("RoleAssignment", "it"), "it"), "spec.owner.name", "cycle"),
    ],
)
def test_a_bad_entry_is_named_with_the_fix_and_holds_back_only_deletions(item, field, words):
    state = desired(with_entries(identity(), item))
    (problem,) = problems(state)
    path = f"spec.resources[2].{field}".rstrip(".")
    assert problem.message.startswith(f"AzureASOManagedCluster demo: {path} ({item['kind']} it): ")
    assert words in problem.message
    assert embedded(state, "it").problems
    assert state.holders == set()


def test_a_cycle_is_spelt_out_on_each_entry_in_it():
    gateway = entry("NatGateway", "out", owner="demo", reference=reference("VirtualNetwork", "net"))
    network = merged(VNET, {"spec": {"reference": reference("NatGateway", "out")}})
    found = messages(desired(with_entries(gateway, network)))
    assert "NatGateway out needs VirtualNetwork net needs NatGateway out" in found
    assert "VirtualNetwork net needs NatGateway out needs VirtualNetwork net" in found


def test_no_entry_counts_as_removed_while_its_object_is_missing():
    m = manifest(control_plane={"owner": {"armId": GROUP}})
    assert "infrastructure" in {holder.role for holder in desired(m).holders if holder.name}
    assert desired(m, managed_cluster=None).holders == set()
    del m.cluster["spec"]["infrastructureRef"]
    holders = desired(m, managed_cluster=None).holders
    assert "infrastructure" not in {holder.role for holder in holders if holder.name}


def test_an_azure_managed_control_plane_takes_the_same_entries():
    issuer = {"name": "demo-aso-oidc-issuer-profile", "key": "oidc-issuer-profile-url"}
    kubelet = {"name": "kubelet", "key": "principalId"}
    entries = [
        identity(),
        entry("FederatedIdentityCredential", "trust", owner="app", issuerFromConfig=issuer),
        merged(role({"armId": ELSEWHERE}), {"spec": {"principalIdFromConfig": kubelet}}),
    ]
    m = examples.manifest(control_plane={"resources": entries})
    m.control_plane["metadata"]["annotations"] = {
        names.EXPORT_KUBELET_IDENTITY_ANNOTATION: "kubelet"
    }
    state = desired(m)
    cluster = state.primary.cluster
    assert {problem.reason for problem in problems(state)} == {AWAITING_EXPORT}
    assert embedded(state, "app").resource.depends_on == (GROUP.lower(),)
    assert embedded(state, "app").resource.credential is None
    assert embedded(state, "trust").resource.depends_on == (cluster.ref.key, APP.lower())
    assert embedded(state, "role").resource.depends_on == (cluster.ref.key,)
    assert {export.key for export in cluster.exports} == {"principalId", "clientId"}


def test_an_entry_cannot_declare_what_the_control_planes_fields_do():
    m = examples.manifest(
        control_plane={"resources": [entry("ResourceGroup", "b", azureName="DEMO")]}
    )
    assert "is the same resource in Azure as ResourceGroup demo" in messages(desired(m))
