"""ASO patches and armOverlay: what they may set, and what they may not."""

import json

import pytest

from tests.support.api.examples import desired, manifest

ID = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/a"
OWNED = "sigs.k8s.io_cluster-api-provider-azure_cluster_demo"


def control_plane(*patches, overlay=None):
    m = manifest()
    texts = [p if isinstance(p, str) else json.dumps({"spec": p}) for p in patches]
    m.control_plane["spec"] |= {"asoManagedClusterPatches": texts, "armOverlay": overlay}
    return desired(m).primary


def test_patches_apply_in_order_and_the_overlay_last():
    part = control_plane(
        "spec:\n  sku: {tier: Premium}\n  supportPlan: a\n  fqdnSubdomain: a",
        {"supportPlan": "b", "fqdnSubdomain": "b", "tags": {"myReference": "kept"}},
        overlay={"properties": {"supportPlan": "c"}},
    )
    assert part.cluster.body == {
        "sku": {"tier": "Premium"},
        "tags": {"myReference": "kept", OWNED: "owned"},
        "properties": {"supportPlan": "c", "fqdnSubdomain": "b"},
    }
    assert part.cluster.defaults["sku"] == {"name": "Base"}


def test_a_stored_patch_keeps_its_strings():
    body = control_plane("spec: {a: y, b: 08, c: 1e3, n: x}").cluster.body
    assert body["properties"] == {"a": "y", "b": "08", "c": "1e3", "n": "x"}
    assert control_plane('\t{"spec": {"a": 1}}\n\t').cluster.body["properties"] == {"a": 1}


def test_a_key_in_another_case_replaces_the_field_but_labels_are_case_sensitive():
    overlay = {"properties": {"vnetSubnetId": ID, "NodeLabels": {"Team": "b"}}}
    m = manifest(pools={"pool0": {"nodeLabels": {"team": "a"}, "armOverlay": overlay}})
    pool = desired(m).pools["demo-pool0"].resource
    assert pool.body["properties"]["vnetSubnetID"] == ID
    assert pool.model_dump_json().lower().count("vnetsubnetid") == 1
    assert pool.body["properties"]["nodeLabels"] == {"team": "a", "Team": "b"}


def test_references_become_ids():
    identities = [{"reference": {"armId": ID}}]
    body = control_plane({"identity": {"userAssignedIdentities": identities}}).cluster.body
    assert body["identity"] == {"userAssignedIdentities": {ID: {}}}

    patch = json.dumps({"spec": {"podSubnetReference": {"armId": ID}, "tags": {"a": "b"}}})
    m = manifest(pools={"pool0": {"asoManagedClustersAgentPoolPatches": [patch]}})
    properties = desired(m).pools["demo-pool0"].resource.body["properties"]
    assert (properties["podSubnetID"], properties["tags"]) == (ID, {"a": "b"})


def test_null_removes_from_every_layer_but_not_the_ownership_tag():
    removed = {"dnsPrefix": None, "enableRBAC": None, "oidcIssuerProfile": {"enabled": None}}
    cluster = control_plane(overlay={"tags": None, "properties": removed}).cluster
    assert cluster.body == {"tags": {OWNED: "owned"}}
    assert not [key for key in removed if key in cluster.model_dump_json(exclude={"omitted"})]
    assert "properties/oidcIssuerProfile/enabled" in cluster.omitted


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ("{hunter2: [", "neither JSON nor YAML"),
        ("[]", "must be an object"),
        ("metadata: {name: a}", "metadata has no counterpart"),
        ("spec: {a: &x [1], b: *x}", "alias"),
        ("spec: {a: 2030-01-01}", "properties.a holds a key or value that JSON cannot"),
        ("spec: {}\n---\nspec: {}", "neither JSON nor YAML"),
        ("[" * 9000, "neither JSON nor YAML"),
        ("spec: " + "{a: " * 20 + "1" + "}" * 20, "nested more than 16 deep"),
        ({"azureName": "other"}, "spec.azureName"),
        ({"operatorSpec": {}}, "spec.operatorSpec"),
        ({"location": "eastus"}, "use spec.location"),
        ({"KubernetesVersion": "1.30"}, "use spec.version"),
        ({"agentPoolProfiles": []}, "AzureManagedMachinePool"),
        ({"tags": {OWNED: None}}, "who owns the resource"),
        ({"nodeResourceGroup": "../other"}, "properties.nodeResourceGroup must be"),
        ({"windowsProfile": {"adminPassword": "hunter2"}}, "windowsProfile.adminPassword"),
        ({"a": {"protectedSettings": {"b": "hunter2"}}}, "a secret"),
        ({"a": {"subnetReference": {"name": "b"}}}, "spec.a.subnetReference must give"),
        ({"a": [{"newReference": {"armId": ID}}]}, "spec.a[0].newReference cannot be translated"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_invalid_patch_is_a_problem_with_its_path(patch, expected):
    part = control_plane({"supportPlan": "a"}, patch)
    [problem] = part.problems
    assert "spec.asoManagedClusterPatches[1]" in problem.message
    assert expected in problem.message
    assert part.resources == control_plane({"supportPlan": "a"}).resources
    assert "hunter2" not in part.model_dump_json()


@pytest.mark.parametrize(
    ("overlay", "expected"),
    [
        ({"supportPlan": "a"}, "go under properties"),
        ({"Tags": {"aksflow-owner": "me"}}, "go under properties"),
        ({"properties": None}, "must be an object"),
        ({"properties": {"ServicePrincipalProfile": {"SECRET": "hunter2"}}}, "a secret"),
        ({"properties": {"a": "x" * 40000}}, "larger than 32 KiB"),
    ],
)
def test_an_overlay_that_the_schema_cannot_catch_is_a_problem(overlay, expected):
    part = control_plane(overlay=overlay)
    [problem] = part.problems
    assert "spec.armOverlay" in problem.message
    assert expected in problem.message
    assert part.resources == control_plane().resources
    assert "hunter2" not in part.model_dump_json()
