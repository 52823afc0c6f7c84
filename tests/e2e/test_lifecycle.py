"""A manifest becomes a ready cluster, gains and loses a pool, and goes away again."""

import base64
import re
import uuid

import pytest
import yaml

from tests.support.manifests import TENANT_ID

PROVIDER_ID = re.compile(
    r"azure:///subscriptions/[-0-9a-f]+/resourceGroups/mc_[^A-Z/]+/providers/Microsoft\.Compute"
    r"/virtualMachineScaleSets/aks-\w+-\d{8}-vmss/virtualMachines/\d+"
)


def written(env, since=0):
    """Each write as its method and the type of its resource."""
    return [(w.method, w.path.split("/")[-2].lower()) for w in env.azure.writes(since)]


def filled_in(template, env):
    """As `clusterctl generate` would, but in the test's own namespace."""
    values = {
        "CLUSTER_NAME": "demo",
        "CLUSTER_IDENTITY_NAME": "identity",
        "AZURE_LOCATION": "westeurope",
        "AZURE_SUBSCRIPTION_ID": env.subscription,
        "AZURE_TENANT_ID": TENANT_ID,
        "AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY": str(uuid.uuid4()),
        "AZURE_NODE_MACHINE_TYPE": "Standard_D2s_v3",
        "KUBERNETES_VERSION": "v1.33.5",
        "BUILD_PROVENANCE": "ci",
        "JOB_NAME": "nightly",
        "TIMESTAMP": '"2026-01-01T00:00:00Z"',
    }
    text = template.read_text().replace("namespace: default", f"namespace: {env.namespace}")
    text = text.replace("${CLUSTER_NAME}", values["CLUSTER_NAME"])
    return re.sub(r"\$\{(\w+)(?::=([^}]*))?\}", lambda m: values.get(m[1], m[2]), text)


@pytest.mark.parametrize("template", ["cluster-template-aks", "cluster-template-prow-aks"])
def test_capz_templates_go_from_apply_to_ready_to_deleted(env, reference_dir, template):
    manifest = filled_in(reference_dir / "capz" / f"{template}.yaml", env)

    env.kubectl("apply", "-f", "-", stdin=manifest)
    env.wait_ready(manifest)
    env.kubectl("wait", "--for=condition=Ready", "cl,amcp,amc,mp,ammp", "--all", "--timeout=60s")
    env.assert_quiet()
    env.kubectl("delete", "-f", "-", stdin=manifest)

    assert env.azure.resources() == {}
    assert env.azure.refused() == []
    assert env.warnings() == []
    assert env.kubectl("get", "cluster-api", "-o", "name").stdout == ""


def test_a_create_reports_everything_back(env, tmp_path):
    env.create()

    cluster = env.azure.get(env.azure.cluster_id())["properties"]
    endpoint = {"host": cluster["fqdn"], "port": 443}
    for kind in ("amcp", "amc", "cl"):
        assert env.get(kind, "demo")["spec"]["controlPlaneEndpoint"] == endpoint
    status = env.status("amcp", "demo")
    assert (status["ready"], status["initialized"], status["version"]) == (True, True, "v1.33.5")
    assert env.status("cl", "demo")["phase"] == "Provisioned"
    for condition in ("ResourceGroupReady", "VNetReady", "SubnetsReady", "ManagedClusterRunning"):
        assert env.condition("amcp", "demo", condition)["status"] == "True"

    kubeconfig = tmp_path / "kubeconfig"
    kubeconfig.write_text(env.secret("demo-kubeconfig")["value"])
    nodes = yaml.safe_load(env.kubectl("get", "nodes", "-o", "json", kubeconfig=kubeconfig).stdout)
    listed = []
    for pool in ("demo-pool0", "demo-pool1"):
        ids = env.get("ammp", pool)["spec"]["providerIDList"]
        assert len(ids) == 2 and all(map(PROVIDER_ID.fullmatch, ids))
        assert env.get("mp", pool)["spec"]["providerIDList"] == ids
        machine_pool = env.status("mp", pool)
        assert (machine_pool["phase"], machine_pool["readyReplicas"]) == ("Running", 2)
        listed += ids
    assert sorted(node["spec"]["providerID"] for node in nodes["items"]) == sorted(listed)

    steps = [event["message"] for event in env.events("amcp", "demo")]
    assert [step for step in steps if step.startswith("Creating")] == [
        "Creating resource group demo",
        "Creating virtual network demo",
        "Creating managed cluster demo",
    ]
    ca = yaml.safe_load(kubeconfig.read_text())["clusters"][0]["cluster"]
    assert (
        env.secret("demo-ca")["tls.crt"]
        == base64.b64decode(ca["certificate-authority-data"]).decode()
    )
    env.assert_quiet()


def test_a_pool_is_added_and_removed(env):
    manifest = env.create(pools={"pool0": {}})
    before = len(env.azure.requests())

    extra = manifest.add_pool("extra", replicas=3)
    env.apply(extra)
    env.wait_ready(extra)
    assert env.status("ammp", "demo-extra")["replicas"] == 3
    env.delete("mp", "demo-extra")
    env.wait_all_gone(extra)

    assert written(env, before) == [("PUT", "agentpools"), ("DELETE", "agentpools")]
    assert env.azure.get(env.azure.pool_id("extra")) is None
    assert env.azure.refused() == []
    env.assert_quiet()


def test_a_manifest_may_leave_out_what_real_ones_do(env):
    """No bootstrap, pool version, subscription or identity, and a control plane named apart."""
    name, group = f"aks-{uuid.uuid4().hex[:8]}", env.namespace
    omitted = {"subscriptionID": None, "identityRef": None, "resourceGroupName": group}
    manifest = env.manifest(pools={"pool0": {}}, control_plane=omitted)
    del manifest.machine_pools["pool0"]["spec"]["template"]["spec"]["bootstrap"]
    manifest.control_plane["metadata"]["name"] = name
    manifest.cluster["spec"]["controlPlaneRef"]["name"] = name
    objects = manifest.without(manifest.identity, manifest.secret)

    env.apply(objects)
    env.wait_ready(objects)

    resource_id = env.status("amcp", name)["resourceID"]
    assert resource_id.endswith(
        f"/{group}/providers/Microsoft.ContainerService/managedClusters/{name}"
    )
    tags = env.azure.get(resource_id)["tags"]
    assert tags["sigs.k8s.io_cluster-api-provider-azure_cluster_demo"] == "owned"
    assert env.status("ammp", "demo-pool0")["version"] == "v1.33.5"
    assert env.secret("demo-kubeconfig")["value"]
    env.delete("cl", "demo")
    env.wait_all_gone(objects)
    assert env.azure.get(resource_id) is None
