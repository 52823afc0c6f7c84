"""`validate` on the entries of `spec.resources`, in either API."""

import pytest

from aksflow import validation
from aksflow.manifests.reader import Manifests
from aksflow.manifests.writing import to_yaml
from cluster_model import names
from tests.support.aso import AsoManifest, entry, reference
from tests.support.manifests import Manifest, merged
from tests.support.sim.limit_cases import tags
from tests.unit.cli.test_validate import parse_documents, with_junk
from tests.unit.entries.assembling import GROUP, data_object

PRINCIPAL = {"name": "app", "key": "principal"}
CREDENTIAL = f"metadata.annotations[{names.CREDENTIAL_FROM_ANNOTATION}]"


def identity(name="app", **spec):
    return entry("UserAssignedIdentity", name, **{"owner": "demo", **spec})


def role(**spec):
    usual = {"owner": {"armId": GROUP}, "roleDefinitionReference": {"wellKnownName": "Reader"}}
    return entry("RoleAssignment", "reader", **usual | spec)


EXPORTING = identity(operatorSpec={"configMaps": {"principalId": PRINCIPAL}})


@pytest.fixture(params=[Manifest, AsoManifest], ids=["AzureManaged", "AzureASOManaged"])
def holding(request):
    """A manifest whose control plane has these entries too."""

    def make(*entries):
        manifest = request.param("team", "sub")
        manifest.control_plane["spec"].setdefault("resources", []).extend(entries)
        return manifest

    return make


@pytest.fixture
def faults(offline):
    """Each fault, with the text of its line as `at`."""

    def run(*objects):
        text = to_yaml(*objects)
        result = offline.data("validate", "-f", "-", stdin=text, exits=None)
        assert result["valid"] == all(fault["warning"] for fault in result["faults"])
        lines = text.splitlines()
        return [fault | {"at": lines[fault["line"] - 1].strip(" -")} for fault in result["faults"]]

    return run


def network(**profile):
    return {"networkProfile": profile}


DUAL_STACK, ON = ["IPv4", "IPv6"], {"enabled": True}
PREFIX = {"armId": f"{GROUP}/providers/Microsoft.Network/publicIPPrefixes/nodes"}


@pytest.mark.parametrize(
    ("of_cluster", "of_pool", "advice"),
    [
        (network(networkPlugin="kubenet", networkPluginMode="overlay"), {}, "networkPlugin: azure"),
        (network(networkDataplane="cilium", networkPolicy="calico"), {}, "Use cilium"),
        (network(networkPolicy="cilium"), {}, "networkDataplane: cilium"),
        (network(ipFamilies=DUAL_STACK), {}, "networkPluginMode: overlay"),
        (
            network(networkPolicy="calico") | {"nodeProvisioningProfile": {"mode": "Auto"}},
            {},
            "mode: Manual",
        ),
        ({"disableLocalAccounts": True}, {}, "Add an `aadProfile`"),
        ({"securityProfile": {"azureKeyVaultKms": ON}}, {}, "UserAssigned"),
        (
            {"securityProfile": {"workloadIdentity": ON}, "oidcIssuerProfile": {"enabled": False}},
            {},
            "oidcIssuerProfile.enabled: true",
        ),
        ({}, {"osType": "Windows"}, "cannot run Windows"),
        ({}, {"scaleSetPriority": "Spot"}, "cannot be a Spot pool"),
        ({}, {"enableAutoScaling": True, "minCount": 0, "maxCount": 3}, "cannot scale to zero"),
        ({}, {"nodePublicIPPrefixReference": PREFIX}, "enableNodePublicIP: true"),
        ({}, {"linuxOSConfig": {"swapFileSizeMB": 100}}, "failSwapOn: false"),
    ],
)
def test_settings_that_aks_refuses_together_are_an_error(faults, of_cluster, of_pool, advice):
    (fault,) = faults(*AsoManifest("team", "sub", control_plane=of_cluster, pools={"a": of_pool}))
    entry = "ManagedClustersAgentPool demo-a" if of_pool else "ManagedCluster demo"
    assert (fault["entry"], fault["warning"]) == (entry, False)
    assert advice in fault["message"]


def test_a_value_that_another_entry_exports_is_no_finding(holding, faults):
    assert faults(*holding(EXPORTING, role(principalIdFromConfig=PRINCIPAL))) == []


@pytest.mark.parametrize(
    ("item", "at", "advice"),
    [
        (identity() | {"kind": "Vault"}, "kind: Vault", "refer to it by armId"),
        (identity() | {"apiVersion": "v1"}, "apiVersion: v1", "managedidentity.azure.com/"),
        (identity(owner="other"), "name: other", "add such an entry"),
        (identity(location="${REGION}"), "location: ${REGION}", "unfilled variable"),
        (identity(tags=tags(50)), "tags:", "Remove 1 from"),
        (
            identity(operatorSpec={"configMapExpressions": [{"value": "self"}]}),
            "configMapExpressions:",
            "use secrets.clientId",
        ),
        (
            identity(annotations={names.RECONCILE_POLICY_ANNOTATION: "detach"}),
            f"{names.RECONCILE_POLICY_ANNOTATION}: detach",
            "must be manage or",
        ),
        (
            identity(annotations={names.CREDENTIAL_FROM_ANNOTATION: "${SECRET}"}),
            f"{names.CREDENTIAL_FROM_ANNOTATION}: ${{SECRET}}",
            "unfilled variable ${SECRET}",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_has_its_line_its_entry_and_the_fix(holding, faults, item, at, advice):
    (error,) = faults(*holding(item))
    assert (error["at"], error["entry"], error["warning"]) == (at, f"{item['kind']} app", False)
    assert advice in error["message"]


def test_the_entry_is_printed_after_the_field(offline):
    manifest = AsoManifest("team", "sub", pools={"pool0": {"count": 3}})
    printed = offline("validate", "-f", "-", stdin=manifest, exits=1).stdout
    assert (
        "AzureASOManagedMachinePool demo-pool0: spec.resources[0].spec.count "
        "(ManagedClustersAgentPool demo-pool0): is 3, but spec.replicas of MachinePool demo-pool0 "
        "is 2; remove it from the entry\n1 error in 5 objects."
    ) in printed


def test_each_invalid_entry_of_an_object_is_reported(holding, faults):
    found = faults(*holding(identity("a", owner="other"), identity("b", location=None)))
    assert [fault["entry"][-1] for fault in found] == ["a", "b"]


def test_a_cycle_is_one_error(holding, faults):
    def gateway(name, other):
        addresses = [{"reference": reference("NatGateway", other)}]
        return entry("NatGateway", name, owner="demo", publicIpAddresses=addresses)

    (error,) = faults(*holding(gateway("a", "b"), gateway("b", "a")))
    assert "NatGateway a needs NatGateway b needs NatGateway a; replace" in error["message"]


def test_an_invalid_entry_is_not_reported_again_by_those_that_name_it(faults):
    manifest = AsoManifest("team", "sub")
    manifest.group_entry["spec"]["azureName"] = "a/b"
    assert [fault["at"] for fault in faults(*manifest)] == ["azureName: a/b"]


@pytest.mark.parametrize(
    ("pool", "at", "advice"),
    [
        ({"azureName": None}, "name: demo-pool0", "rename it, or set spec.azureName"),
        ({"nodeLabels": {"kubernetes.io/role": "a"}}, "kubernetes.io/role: a", "nodeLabels"),
    ],
)
def test_what_azure_refuses_in_a_pool_is_found_in_its_entry(faults, pool, at, advice):
    (error,) = faults(*AsoManifest("team", "sub", pools={"pool0": pool}))
    assert (error["at"], error["entry"]) == (at, "ManagedClustersAgentPool demo-pool0")
    assert advice in error["message"]
    assert "patch" not in error["message"]


def test_a_limit_on_a_name_is_found_at_the_field_that_would_shorten_it(faults):
    manifest = AsoManifest("team", "sub")
    manifest.group_entry["spec"]["azureName"] = "g" * 70
    (error,) = faults(*manifest)
    assert error["field"] == "spec.resources[0].spec.nodeResourceGroup"


def test_a_setting_of_the_control_plane_is_found_at_its_annotation(faults):
    manifest = AsoManifest("team", "sub")
    manifest.control_plane["metadata"]["annotations"] = {names.POWER_STATE_ANNOTATION: "Off"}
    (error,) = faults(*manifest)
    assert (error["at"], error["message"]) == (
        'aksflow.io/power-state: "Off"',
        "must be Running or Stopped",
    )


def test_a_missing_credential_is_one_warning_and_hides_no_error(faults):
    manifest = AsoManifest("team", "sub", control_plane={"kubernetesVersion": "1.31.1"})
    manifest.add(manifest.control_plane, "UserAssignedIdentity", "app", owner={"armId": GROUP})
    warning, error = faults(*manifest.without(manifest.secret))
    assert (warning["field"], warning["warning"]) == (f"spec.resources[0].{CREDENTIAL}", True)
    assert "Secret team/demo-secret is not in the files" in warning["message"]
    assert (error["at"], error["warning"]) == ("kubernetesVersion: 1.31.1", False)


@pytest.mark.parametrize(
    ("patch", "says"),
    [
        ({"stringData": {"AZURE_TENANT_ID": None}}, ["under the key AZURE_TENANT_ID"]),
        ({"stringData": {"AZURE_CLIENT_ID": "${CLIENT}"}}, ["unfilled variable ${CLIENT}"]),
        ({"stringData": {"AZURE_CLIENT_ID": "ENC[AES256_GCM,data:a=]"}, "sops": {}}, []),
    ],
    ids=["incomplete", "unfilled", "encrypted"],
)
def test_a_credential_that_every_entry_uses_is_reported_once(faults, patch, says):
    manifest = AsoManifest("team", "sub")
    manifest.secret = merged(manifest.secret, patch)
    for fault, text in zip(faults(*manifest), says, strict=True):
        assert text in fault["message"]


def test_a_config_map_may_be_elsewhere_but_one_in_the_files_needs_the_key(holding, faults):
    manifest = holding(role(principalIdFromConfig=PRINCIPAL))
    (warning,) = faults(*manifest)
    assert (warning["at"], warning["warning"]) == ("principalIdFromConfig:", True)
    (error,) = faults(*manifest, data_object("ConfigMap", "app", other="a"))
    assert "has no value for the key principal" in error["message"]
    assert faults(*manifest, data_object("ConfigMap", "app", principal="a", run="${HOME}")) == []


@pytest.mark.parametrize(
    ("item", "at", "advice"),
    [
        (role(principalID="a", principleType="User"), "principleType: User", "principalType?"),
        (entry("ResourceGroup", "other", tag={}), "tag: {}", "did you mean tags?"),
        (entry("ResourceGroup", "other", properties={}), "properties: {}", "up to spec"),
        (
            entry("VirtualNetwork", "net", owner="demo", addressSpace={"addressPrefix": ["a"]}),
            "addressPrefix:",
            "did you mean addressPrefixes?",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_field_that_azure_lacks_is_a_warning(holding, faults, item, at, advice):
    (warning,) = faults(*holding(item))
    assert (warning["at"], warning["warning"]) == (at, True)
    assert advice in warning["message"]


@pytest.mark.parametrize(
    ("cluster", "pool", "advice"),
    [
        ({"keda": {}}, {}, "did you mean workloadAutoScalerProfile.keda?"),
        ({"qqq": 1}, {}, "use a preview apiVersion"),
        ({"fqdn": "a"}, {}, "read-only"),
        ({}, {"vnetSubnet": "a"}, "did you mean vnetSubnetReference?"),
    ],
)
def test_the_advice_for_a_field_is_in_the_terms_of_an_entry(faults, cluster, pool, advice):
    (warning,) = faults(*AsoManifest("team", "sub", control_plane=cluster, pools={"pool0": pool}))
    assert advice in warning["message"]


def test_v1alpha1_is_valid_but_deprecated(faults):
    manifest = AsoManifest("team", "sub")
    manifest.managed_cluster["apiVersion"] = "infrastructure.cluster.x-k8s.io/v1alpha1"
    (warning,) = faults(*manifest)
    assert (warning["field"], warning["warning"]) == ("apiVersion", True)
    assert "use infrastructure.cluster.x-k8s.io/v1beta1" in warning["message"]


def test_an_object_that_should_be_an_entry_gets_advice(offline, holding, faults):
    unrelated = {"apiVersion": "kpt.dev/v1alpha1", "kind": "ResourceGroup"}
    (warning,) = faults(*holding(), identity(), unrelated)
    assert (warning["object"], warning["warning"]) == ("UserAssignedIdentity app", True)
    alone = offline("validate", "-f", "-", stdin=identity(), exits=1)
    assert "move it into spec.resources" in alone.stderr


def test_a_pool_of_the_other_api_is_an_error(faults):
    other = Manifest("team", "sub").add_pool("more")
    (error,) = faults(*AsoManifest("team", "sub"), *other)
    assert error["at"] == "kind: AzureManagedMachinePool"
    assert "use an AzureASOManagedMachinePool" in error["message"]


@pytest.mark.parametrize("junk", [None, 7, [{"a": None}]])
def test_no_value_in_an_entry_crashes_validation(junk):
    manifest = AsoManifest("team", "sub", pools={"pool0": {}})
    others = parse_documents(*manifest.without(manifest.managed_cluster))
    for item in (EXPORTING, role(principalIdFromConfig=PRINCIPAL)):
        for changed in with_junk(item, junk):
            resources = {"spec": {"resources": [manifest.group_entry, changed]}}
            documents = [*others, *parse_documents(manifest.managed_cluster | resources)]
            found = validation.all_errors(Manifests(documents))
            assert all(error.line >= 1 and error.message for error in found)
