"""`aksflow validate` for self-managed clusters."""

import copy
import random

import pytest

from aksflow.manifests.writing import to_yaml
from tests.support.cli.self_managed import OWN_SSH, Kubeadm, with_rules
from tests.support.cluster_operations import operation
from tests.support.clusterctl import filled_in
from tests.support.manifests import SKU, TENANT_ID, VERSION, Manifest, merged
from tests.support.self_managed import SUBSCRIPTION

SSH = "spec.networkSpec.subnets[0].securityGroup.securityRules"
USER_IDENTITY = (
    f"azure:///subscriptions/{SUBSCRIPTION}/resourceGroups/shared/providers"
    "/Microsoft.ManagedIdentity/userAssignedIdentities/nodes"
)


@pytest.fixture
def files():
    return Kubeadm(stored=False)


def faults(offline, objects, *, exits=1, warning=False):
    text = to_yaml(*copy.deepcopy(list(objects)))
    found = offline.data("validate", "-f", "-", stdin=text, exits=exits)["faults"]
    for each in found:
        each["text"] = text.splitlines()[each["line"] - 1]
    return [each for each in found if each["warning"] == warning]


def places(found):
    return [(each["object"], each["field"]) for each in found]


def patch(obj, *path, **fields):
    for key in path:
        obj = obj[key]
    obj.update(merged(obj, fields))


def of_template(index, **fields):
    return lambda f: patch(f.templates[index], "spec", "template", "spec", **fields)


def test_the_unsafe_defaults_get_warnings_until_they_are_fixed(offline, files):
    assert places(faults(offline, files.declared(), exits=0, warning=True)) == [
        ("AzureCluster demo", SSH),
        ("AzureMachineTemplate cp", "spec.template.spec.identity"),
        ("AzureMachineTemplate md", "spec.template.spec.identity"),
        ("AzureMachinePool pool", "spec.identity"),
    ]
    patch(files.azure_cluster, "spec", **with_rules(OWN_SSH))
    for spec in (files.pool["spec"], *(t["spec"]["template"]["spec"] for t in files.templates)):
        patch(spec, identity="UserAssigned", userAssignedIdentities=[{"providerID": USER_IDENTITY}])
    advice, result = offline("validate", "-f", "-", stdin=files.declared()).stdout.splitlines()
    assert "need core Cluster API" in advice
    assert result == "No errors in 9 objects."


@pytest.mark.parametrize(
    ("edit", "obj", "field", "says"),
    [
        (
            of_template(1, subnetName="other"),
            "AzureMachineTemplate md",
            "spec.template.spec.subnetName",
            "one of control-plane-subnet, node-subnet",
        ),
        (
            of_template(0, osDisk={"osType": "Windows"}),
            "AzureMachineTemplate cp",
            "spec.template.spec.osDisk.osType",
            "Windows is not supported",
        ),
        (
            of_template(0, vmSize=None, vmsize=SKU),
            "AzureMachineTemplate cp",
            "spec.template.spec.vmsize",
            "did you mean vmSize?",
        ),
        (
            lambda f: patch(f.azure_cluster, "spec", bastionSpec={"azureBastion": {}}),
            "AzureCluster demo",
            "spec.bastionSpec.azureBastion",
            "not supported",
        ),
        (
            lambda f: patch(f.azure_cluster, "spec", subscriptionID="${AZURE_SUBSCRIPTION_ID}"),
            "AzureCluster demo",
            "spec.subscriptionID",
            "unfilled variable",
        ),
        (
            lambda f: patch(
                f.azure_cluster["metadata"], annotations={"aksflow.io/power-state": "Stopped"}
            ),
            "AzureCluster demo",
            "metadata.annotations[aksflow.io/power-state]",
            "only for AKS",
        ),
        (
            lambda f: patch(f.pool, "spec", location="eastus"),
            "AzureMachinePool pool",
            "spec.location",
            "the AzureCluster's, westeurope",
        ),
        (
            lambda f: patch(
                f.deployment, "spec", "template", "spec", infrastructureRef={"name": "m"}
            ),
            "MachineDeployment md",
            "spec.template.spec.infrastructureRef.name",
            "AzureMachineTemplate m, which is missing",
        ),
        (
            lambda f: patch(f.cluster, "spec", controlPlaneRef={"name": "cp2"}),
            "Cluster demo",
            "spec.controlPlaneRef.name",
            "did you mean cp?",
        ),
        (
            of_template(1, dataDisks=[{"nameSuffix": "d" * 70, "diskSizeGB": 8}]),
            "MachineDeployment md",
            "metadata.name",
            "at most 80",
        ),
        (
            lambda f: patch(f.identity, "spec", allowedNamespaces={"list": ["other"]}),
            "AzureClusterIdentity demo-identity",
            "spec.allowedNamespaces",
            "team",
        ),
    ],
)
def test_an_error_is_at_its_field(offline, files, edit, obj, field, says):
    edit(files)
    (error,) = faults(offline, files.declared())
    assert places([error]) == [(obj, field)]
    assert says in error["message"]
    assert field.rpartition(".")[2].rstrip("]") in error["text"]


def test_cluster_api_shortens_the_names_of_a_groups_machines(offline, files):
    files.deployment["metadata"]["name"] = "m" * 63
    assert faults(offline, files.declared(), exits=0) == []


def test_an_identity_that_is_not_in_the_files_gets_one_warning(offline, files):
    files.identity = None
    found = faults(offline, files.declared(), exits=0, warning=True)
    assert places(found).count(("AzureCluster demo", "spec.identityRef")) == 1


def test_objects_that_do_not_go_together(offline, files):
    aks = Manifest("team", SUBSCRIPTION, "aks")
    files.deployment["spec"]["clusterName"] = "aks"
    objects = [o for o in files.declared() if o is not files.machine_pool]
    assert places(faults(offline, [*objects, *aks, operation("once", namespace="team")])) == [
        ("MachineDeployment md", "spec.clusterName"),
        ("AzureMachinePool pool", "metadata.name"),
        ("ClusterOperation once", "spec.clusterName"),
    ]


def test_no_value_in_any_field_causes_a_traceback(offline, files):
    def fields(value):
        for key in range(len(value)) if isinstance(value, list) else value:
            yield value, key
            if isinstance(value[key], dict | list):
                yield from fields(value[key])

    rng = random.Random(1)
    files.add_machine("alone")
    for _ in range(40):
        objects = copy.deepcopy(list(files))
        for parent, key in rng.sample([each for obj in objects for each in fields(obj)], 3):
            parent[key] = rng.choice([None, 7, "", "x", [], [1], {}, {"a": []}, True])
        offline("validate", "-f", "-", stdin=to_yaml(*objects), exits=None)


@pytest.mark.parametrize(
    ("flavor", "workers"),
    [
        ("default", ("AzureMachineTemplate demo-md-0", "spec.template.spec.identity")),
        ("machinepool", ("AzureMachinePool demo-mp-0", "spec.identity")),
    ],
)
def test_capzs_templates_have_warnings_and_no_error(
    offline, reference_dir, flavor, workers, tmp_path
):
    text = (reference_dir / "capz" / f"cluster-template-{flavor}.yaml").read_text()
    (tmp_path / "stock.yaml").write_text(text.replace(":-", ":="))
    objects = filled_in(
        tmp_path / "stock.yaml",
        CLUSTER_NAME="demo",
        CLUSTER_IDENTITY_NAME="identity",
        AZURE_LOCATION="westeurope",
        AZURE_SUBSCRIPTION_ID=SUBSCRIPTION,
        AZURE_TENANT_ID=TENANT_ID,
        AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY="client",
        AZURE_CONTROL_PLANE_MACHINE_TYPE=SKU,
        AZURE_NODE_MACHINE_TYPE=SKU,
        KUBERNETES_VERSION=VERSION,
    )
    found = faults(offline, objects, exits=0, warning=True)
    assert places(found) == [("AzureCluster demo", SSH), workers]


@pytest.mark.parametrize("which", ["cluster", "control_plane", "deployment"])
def test_an_object_of_cluster_api_needs_a_name(offline, files, which):
    obj = getattr(files, which)
    del obj["metadata"]["name"]
    assert (obj["kind"], "metadata.name") in places(faults(offline, files))


@pytest.mark.parametrize("replicas", ["2", "${WORKER_MACHINE_COUNT}", -1, 1.5, True])
def test_replicas_that_a_plan_could_not_count_are_an_error(offline, files, replicas):
    files.deployment["spec"]["replicas"] = replicas
    assert places(faults(offline, files)) == [("MachineDeployment md", "spec.replicas")]
